//! What a look at the live cluster found, on its way into a report.

use serde::Serialize;

use super::{Origin, Remarks};
use crate::diff::{Difference, Pair, Sides, Subject};
use crate::kinds::Identity;
use crate::yaml::path::Path;
use crate::yaml::{Node, Text};

/// What a finding is. The first three are verdicts on an object; the others are asides, which
/// are shown but are no difference.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, schemars::JsonSchema,
)]
#[serde(rename_all = "lowercase")]
pub enum Class {
    /// It could not be read.
    Unobserved,
    /// The server says that it is not there.
    Missing,
    /// What was declared is now different or gone.
    Drifted,
    /// The chart drops it, but Helm leaves it in the cluster.
    Retained,
    /// The chart has something that will not be written: a CRD in `crds/`, or an unknown field.
    Skipped,
    /// It is not as the chart declares, and the upgrade will not make it so.
    Surviving,
    /// It is drift that a baseline accepts.
    Accepted,
    /// It is live, but was never declared.
    Unclaimed,
    /// It was handed over to someone else.
    Held,
    /// It has differed ever since Helm wrote it.
    Rewritten,
    /// It is a controller's or a tool's bookkeeping.
    Routine,
}

impl Class {
    /// Every class, in the order of a report.
    pub const ALL: [Self; 11] = [
        Self::Unobserved,
        Self::Missing,
        Self::Drifted,
        Self::Retained,
        Self::Skipped,
        Self::Surviving,
        Self::Accepted,
        Self::Unclaimed,
        Self::Held,
        Self::Rewritten,
        Self::Routine,
    ];

    /// Whether it is only shown, and is no difference.
    pub fn is_aside(self) -> bool {
        self > Self::Drifted
    }

    /// Whether it is counted in fields, and not in objects.
    pub(super) fn is_about_fields(self) -> bool {
        self >= Self::Surviving
    }

    /// Its name in every format.
    pub fn name(self) -> &'static str {
        match self {
            Self::Unobserved => "unobserved",
            Self::Missing => "missing",
            Self::Drifted => "drifted",
            Self::Retained => "retained",
            Self::Skipped => "skipped",
            Self::Surviving => "surviving",
            Self::Accepted => "accepted",
            Self::Unclaimed => "unclaimed",
            Self::Held => "held",
            Self::Rewritten => "rewritten",
            Self::Routine => "routine",
        }
    }
}

/// One object of a release, held against the cluster. Its values are the real ones.
#[derive(Debug)]
pub struct Inspection {
    /// Which object it is.
    pub identity: Identity,
    /// Its declared version, or else its live one.
    pub root: Node,
    /// Its release, as `namespace/name`.
    pub release: Text,
    /// The address that was asked for it.
    pub queried: String,
    /// At most one of each class. Without any, it is unchanged.
    pub findings: Vec<Finding>,
}

/// All of one class that was found in one object.
#[derive(Debug)]
pub struct Finding {
    /// What it is.
    pub class: Class,
    /// From the declared object to the live one, as far as this class goes.
    pub difference: Option<Difference>,
    /// Comments on its fields.
    pub remarks: Remarks,
    /// Comments on all of it, in words that hold no value.
    pub notes: Vec<String>,
    /// Where each drifted field comes from, if that was asked.
    pub origins: Vec<Origin>,
    /// Why it is unobserved: the kind of failure, and the server's words.
    pub failure: Option<(&'static str, String)>,
}

impl Finding {
    /// A finding that has no fields to show.
    pub fn new(class: Class) -> Self {
        let remarks = Remarks::default();
        Self {
            class,
            difference: None,
            remarks,
            notes: Vec::new(),
            origins: Vec::new(),
            failure: None,
        }
    }

    /// The finding that an object could not be read, for this kind of failure and in these words.
    pub fn unobserved(reason: &'static str, words: &str) -> Self {
        Self { failure: Some((reason, words.to_owned())), ..Self::new(Class::Unobserved) }
    }

    /// The finding that `sides` differ, unless they only do so within `excludes`.
    pub fn of(class: Class, identity: &Identity, sides: Sides, excludes: &[Path]) -> Option<Self> {
        let pair = Pair { subject: Subject::Object(identity.clone()), ordinal: None, sides };
        Some(Self { difference: Some(Difference::of(&pair, excludes)?), ..Self::new(class) })
    }
}

impl Inspection {
    /// An object of `release` in which nothing has been found yet.
    pub fn new(identity: Identity, manifest: &Node, release: &str, queried: String) -> Self {
        let root = match identity.namespace.as_str() {
            "" => manifest.without(&["metadata", "namespace"]),
            namespace => manifest.with(&["metadata", "namespace"], namespace.into()),
        };
        Self { identity, root, release: release.into(), queried, findings: Vec::new() }
    }

    /// The finding that is its verdict, unless it is unchanged.
    pub fn verdict(&self) -> Option<&Finding> {
        self.findings.iter().find(|finding| !finding.class.is_aside())
    }
}
