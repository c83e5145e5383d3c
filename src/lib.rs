//! Kubernetes diffs that name the object and the field.
//!
//! Documents are read into [`yaml::Node`] trees, paired and compared by [`diff`], and masked into
//! a [`report::Report`], which can then be printed. [`disruption`] says what a change costs, and
//! [`kinds`] is what we know of Kubernetes. [`cli`] is the two programs.
//!
//! ```
//! use structured_yaml_diff::diff::{Document, pair};
//! use structured_yaml_diff::disruption::Assessment;
//! use structured_yaml_diff::report::{Entry, Format, Options, Report};
//! use structured_yaml_diff::yaml::{Reading, read_stream};
//!
//! let side = |password: &str| -> Vec<Document> {
//!     let text = format!("{{apiVersion: v1, kind: Secret, metadata: {{name: db}}, stringData: {{key: {password}}}}}");
//!     let stream = read_stream(text.into(), Reading::Deferred);
//!     assert!(stream.unreadable.is_empty());
//!     stream.documents.into_iter().map(|root| Document::new(root, &"db.yaml".into())).collect()
//! };
//! let options = Options { format: Format::Tree, ..Options::default() };
//! let pairs = pair(side("walnut"), side("cherry"));
//! let entries = pairs.iter().map(|it| Entry::new(&Assessment::of(it, &options.excludes), &options));
//! let text = Report::new(entries.collect(), Vec::new(), &options).render(None)?;
//! assert!(text.contains("+  key: '*** (after)'") && !text.contains("cherry"));
//! # Ok::<(), structured_yaml_diff::report::TooFewTokens>(())
//! ```

pub mod cli;
#[cfg(feature = "cluster")]
mod cluster;
pub mod diff;
pub mod disruption;
#[cfg(feature = "cluster")]
#[cfg_attr(feature = "fuzzing", doc(hidden))]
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
