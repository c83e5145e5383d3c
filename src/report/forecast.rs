//! What an upgrade will do to one object, on its way into a report.

use serde::Serialize;

use super::{Inspection, Remarks};
use crate::diff::Pair;
use crate::disruption::{Assessment, Disruption, Verdict, judge};
use crate::yaml::Text;
use crate::yaml::path::Path;

/// What Helm will do with an object.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, schemars::JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Operation {
    /// It is not there, and will be made.
    Create,
    /// It will change.
    Update,
    /// The chart drops it, and it will be deleted.
    Delete,
    /// The chart drops it, but it is kept.
    Retain,
    /// It is there already, and is not this release's.
    Adopt,
    /// It is a hook that will fire.
    Effect,
    /// A controller made it, and Helm does not touch it.
    Runtime,
    /// It will stay as it is.
    Noop,
    /// It could not be read, so nothing is proposed.
    Unobserved,
}

/// Whose a live object is, by Helm's label and annotations.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, schemars::JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Ownership {
    /// This release's, or it will be once it is made.
    Owned,
    /// Another release's, or a controller's.
    Foreign,
    /// It bears no marks, or could not be read.
    Unknown,
}

impl Operation {
    pub(super) const ALL: [Self; 9] = [
        Self::Create,
        Self::Update,
        Self::Delete,
        Self::Retain,
        Self::Adopt,
        Self::Effect,
        Self::Runtime,
        Self::Noop,
        Self::Unobserved,
    ];

    /// Its name in every format.
    pub fn name(self) -> &'static str {
        match self {
            Self::Create => "create",
            Self::Update => "update",
            Self::Delete => "delete",
            Self::Retain => "retain",
            Self::Adopt => "adopt",
            Self::Effect => "effect",
            Self::Runtime => "runtime",
            Self::Noop => "noop",
            Self::Unobserved => "unobserved",
        }
    }

    /// Whether it changes or removes something that is running.
    pub(super) fn may_disrupt(self) -> bool {
        matches!(self, Self::Update | Self::Delete | Self::Adopt)
    }
}

/// The prediction for one object. Its values are the real ones, and its sentences hold none.
#[derive(Debug)]
pub struct Forecast {
    /// The object, with what is shown beside its change.
    pub inspection: Inspection,
    /// What Helm will do.
    pub operation: Operation,
    /// Whose it is.
    pub ownership: Ownership,
    /// The `uid` of the live object.
    pub uid: Option<Text>,
    /// Why we say so.
    pub evidence: String,
    /// The object now and afterwards. For a hook, as the two revisions declare it.
    pub pair: Option<Pair>,
    /// Comments on its changed fields.
    pub remarks: Remarks,
    /// Comments on all of its change.
    pub notes: Vec<String>,
    /// Why the upgrade will fail on it.
    pub failures: Vec<String>,
    /// If it is a hook, each turn at which it fires, with the event.
    pub firings: Option<Vec<(usize, &'static str)>>,
    /// If it is a hook, the data that is lost when Helm makes it anew.
    pub loss: Option<Verdict>,
}

impl Forecast {
    /// The forecast that `operation` is all there is to say.
    pub fn new(inspection: Inspection, operation: Operation, evidence: impl Into<String>) -> Self {
        Self {
            inspection,
            operation,
            ownership: Ownership::Owned,
            uid: None,
            evidence: evidence.into(),
            pair: None,
            remarks: Remarks::default(),
            notes: Vec::new(),
            failures: Vec::new(),
            firings: None,
            loss: None,
        }
    }

    /// What it costs whatever is excluded, if it changes or removes something.
    pub fn disruption(&self) -> Option<Disruption> {
        let pair = self.pair.as_ref().filter(|_| self.operation.may_disrupt());
        Some(pair.map(|pair| judge(pair, &[])).or(self.loss.clone())?.disruption)
    }

    pub(super) fn assessment(&self, excludes: &[Path]) -> Option<Assessment<'_>> {
        let assessment = Assessment::of(self.pair.as_ref()?, excludes);
        Some(match self.firings {
            None => assessment,
            Some(_) => Assessment {
                verdict: (self.loss.clone()).unwrap_or(Verdict::new(
                    Disruption::Unknown,
                    "it is a hook, which is made anew",
                )),
                is_cause_excluded: false,
                configuration: None,
                ..assessment
            },
        })
    }
}
