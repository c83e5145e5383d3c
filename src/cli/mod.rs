//! Arguments, settings, streams and exit codes.

#[cfg(feature = "cluster")]
pub mod chant;
mod config_file;
pub mod formatter;
mod kubectl;
mod output;
mod settings;
mod stored;
mod streams;

#[cfg(feature = "cluster")]
pub use settings::config_schema;
