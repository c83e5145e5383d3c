//! Traces drifted fields to the value or the line of a template that set them.
//!
//! A value that equals a field is no evidence. The words of a template only say which keys to try
//! first; every origin rests on a render by Helm, and so does every edit that we propose.

mod chart;
mod drifted;
mod effects;
mod field;
mod inquiry;
mod lab;
mod library;
mod line;
mod marks;
mod patch;
mod probe;
mod search;
mod sentinel;
mod site;
mod sources;
mod suspects;
mod template;
mod trace;
mod tracer;
mod unused;
mod values;

pub use library::dependence_of;
pub use patch::ValuesPatch;
pub use sources::{Sources, shown_path};
pub use tracer::Tracer;
pub use unused::unused_values;
