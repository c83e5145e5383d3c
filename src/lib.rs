//! Kubernetes diffs that name the object and the field.
//!
//! Documents are read into [`yaml::Node`] trees, paired and compared by [`diff`], and masked into
//! a [`report::Report`], which can then be printed.

pub mod cli;
#[cfg(feature = "cluster")]
pub mod cluster;
pub mod diff;
pub mod disruption;
#[cfg(feature = "cluster")]
pub mod drift;
#[cfg(feature = "cluster")]
pub mod helm;
pub mod input;
pub mod kinds;
pub mod merge;
#[cfg(feature = "cluster")]
pub mod origin;
mod parallel;
#[cfg(feature = "cluster")]
pub mod preview;
pub mod report;
pub mod yaml;
