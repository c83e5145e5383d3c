//! Kubernetes diffs that name the object and the field.
//!
//! Documents are read into [`yaml::Node`] trees, paired and compared by [`diff`], and masked into
//! a [`report::Report`], which can then be printed.

pub mod cli;
#[cfg(feature = "cluster")]
mod cluster;
pub mod diff;
pub mod disruption;
#[cfg(feature = "cluster")]
mod drift;
#[cfg(feature = "cluster")]
mod helm;
mod input;
pub mod kinds;
#[cfg(feature = "cluster")]
mod lifecycle;
#[cfg(feature = "cluster")]
mod merge;
#[cfg(feature = "cluster")]
mod origin;
mod parallel;
#[cfg(feature = "cluster")]
mod preview;
pub mod report;
pub mod yaml;

/// What only the fuzzer may reach.
#[cfg(feature = "fuzzing")]
#[doc(hidden)]
pub mod fuzzing {
    pub use crate::drift::{Deviations, Evidence};
    pub use crate::helm::Release;
}
