//! Arguments, settings, streams and exit codes.

mod config_file;
pub mod formatter;
mod kubectl;
mod settings;
mod streams;
