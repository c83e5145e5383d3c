//! Predicts what an upgrade or a rollback will do to the live cluster, and compares revisions.

mod definitions;
mod hooks;
mod object;
mod proposal;
mod random;
mod revisions;
mod stored;
mod update;
mod upgrade;

pub use proposal::Proposal;
pub use revisions::Revisions;

use crate::cluster::Unobserved;
use crate::helm::{HelmError, StoreError};

/// Why nothing can be predicted.
#[derive(Debug, thiserror::Error)]
#[allow(missing_docs, reason = "each message describes its variant")]
pub enum PreviewError {
    #[error(transparent)]
    Store(#[from] StoreError),
    #[error(transparent)]
    Helm(#[from] HelmError),
    #[error("cannot read the cluster: {0}")]
    Cluster(#[from] Unobserved),
    #[error("there is no release {0} in the namespace {1}; see -n, or add --install")]
    NoRelease(String, String),
    #[error("release {0} has no revision {1}; it has {2}")]
    NoRevision(String, u32, String),
    #[error("release {0} is {1}, so Helm refuses to upgrade it; see `helm chant diff --rollback`")]
    Pending(String, String),
    #[error("the rendered manifest cannot be read: {0}")]
    Manifest(String),
    #[error("{0}")]
    Flags(&'static str),
}
