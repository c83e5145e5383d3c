//! The formatter, run as a program.

mod errors;
mod inputs;
mod lists;
mod paths;
mod secrets;
mod settings;
mod text;
mod tree;
mod values;
