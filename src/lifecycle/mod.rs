//! Environments: the releases that `chant.yaml` declares, and their history in git.
//!
//! Nothing here compares or predicts by itself. It chooses what `drift`, `preview` and `diff` look
//! at, and keeps what they found.

mod affected;
mod baseline;
mod branch;
mod census;
mod checkout;
mod config;
mod environment;
mod git;
mod init;
mod patch;
mod pull_request;
mod random;
mod record;
mod rollback;
mod snapshot;
mod source;
mod splice;
mod standing;
mod strays;
mod teardown;

pub use affected::{Affected, Comparison, Touched};
pub use baseline::Baseline;
pub use branch::Branch;
pub use census::{Census, Installed};
pub use config::Stack;
pub use environment::{Declarations, Environment, Member};
pub use git::Git;
pub use init::Draft;
pub use record::{Record, Topic};
pub use rollback::Rollback;
pub use snapshot::{Depth, ObjectRecord, ReleaseRecord, Snapshot, Source, Trees};
pub use source::{Located, Renderer};
pub use standing::Changes;
pub use teardown::{Fate, Outcome, Teardown};

use crate::cluster::Unobserved;
use crate::helm::{HelmError, StoreError};

/// Why a command about an environment cannot go on.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("{file}: {problem}")]
    File { file: String, problem: String },
    #[error("git {command} failed: {message}")]
    Git { command: String, message: String },
    #[error(transparent)]
    Helm(#[from] HelmError),
    #[error(transparent)]
    Store(#[from] StoreError),
    #[error("cannot read the cluster: {0}")]
    Cluster(#[from] Unobserved),
    #[error("cannot write a temporary file: {0}")]
    Temporary(#[from] std::io::Error),
    #[error("{0}")]
    Refused(String),
}

impl Error {
    fn in_file(file: impl AsRef<std::path::Path>, problem: impl std::fmt::Display) -> Self {
        let harmless = |text: &str| crate::yaml::print::harmless(text).into_owned();
        let file = harmless(&crate::origin::shown_path(file.as_ref()));
        Self::File { file, problem: harmless(&problem.to_string()) }
    }
}

type Result<T> = std::result::Result<T, Error>;
