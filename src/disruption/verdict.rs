//! What a change costs, and why.

use std::borrow::Cow;

use serde::Serialize;

use crate::diff::Leaf;
use crate::yaml::path::Path;

/// What applying a change does to what is running, from mildest to worst.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, schemars::JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Disruption {
    /// Nothing restarts.
    InPlace,
    /// We cannot tell.
    Unknown,
    /// Its pods are replaced.
    Rolling,
    /// The object must be made anew.
    Replace,
    /// Data goes with the object.
    Destroy,
}

impl Disruption {
    /// Whether something is known to stop.
    pub fn is_disruptive(self) -> bool {
        self >= Self::Rolling
    }

    /// Its name in every format.
    pub fn name(self) -> &'static str {
        match self {
            Self::InPlace => "in-place",
            Self::Unknown => "unknown",
            Self::Rolling => "rolling",
            Self::Replace => "replace",
            Self::Destroy => "destroy",
        }
    }
}

/// The disruption of one object.
#[derive(Clone, Debug)]
pub struct Verdict {
    /// How bad it is.
    pub disruption: Disruption,
    /// Why, in our own words. It quotes no value.
    pub reason: Cow<'static, str>,
    /// The changes that force it.
    pub paths: Vec<Path>,
    /// Whether the server refuses it as an update.
    pub is_refused: bool,
}

impl Verdict {
    /// A verdict that no field forces.
    pub fn new(disruption: Disruption, reason: impl Into<Cow<'static, str>>) -> Self {
        Self { disruption, reason: reason.into(), paths: Vec::new(), is_refused: false }
    }

    pub(super) fn forced_by(self, leaves: Vec<Leaf>) -> Self {
        let paths = leaves.into_iter().map(|leaf| Path { scope: None, steps: leaf.steps });
        Self { paths: paths.collect(), ..self }
    }
}

/// `rolling: the pod template changes (image)`.
impl std::fmt::Display for Verdict {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(out, "{}: {}", self.disruption.name(), self.reason)
    }
}
