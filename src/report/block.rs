//! What is shown of one document, once it is masked.

use serde::Serialize;

use super::Class;
use super::plan::Planned;
use super::reconcile::Reconcile;
use super::row::{Body, Mark};
use super::units::Unit;
use crate::diff::Subject;
use crate::disruption::{Disruption, Verdict};
use crate::yaml::{Node, Text};

pub struct Block {
    pub subject: Subject,
    pub api_version: Text,
    pub ordinal: Option<usize>,
    pub action: Action,
    /// What applying it costs, if it is a change to be made.
    pub verdict: Option<Verdict>,
    /// What it is, if it was found in a cluster.
    pub found: Option<Box<Found>>,
    /// Its part in a plan.
    pub planned: Option<Box<Planned>>,
    /// Where it belongs, such as `release shop/web`, if the report covers several such.
    pub within: Option<String>,
    pub body: Body,
    /// Comments that follow the body.
    pub notes: Vec<String>,
}

/// What became of a document.
#[derive(Clone, Copy, PartialEq, Serialize, schemars::JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Action {
    Changed,
    Added,
    Removed,
}

pub struct Found {
    pub class: Class,
    pub release: Text,
    pub queried: String,
    pub failure: Option<(&'static str, String)>,
    pub origins: Vec<Reconcile>,
}

impl Action {
    pub fn name(self) -> &'static str {
        match self {
            Self::Changed => "changed",
            Self::Added => "added",
            Self::Removed => "removed",
        }
    }
}

impl Found {
    /// What was asked and answered, if that is all there is to show.
    pub fn answer(&self) -> Option<String> {
        match (self.class, &self.failure) {
            (_, Some((_, words))) => Some(format!("GET {}: {words}", self.queried)),
            (Class::Missing, _) => Some(format!("GET {}: not found", self.queried)),
            _ => None,
        }
    }
}

impl Block {
    pub fn class(&self) -> Option<Class> {
        Some(self.found.as_ref()?.class)
    }

    pub fn release(&self) -> Option<&Text> {
        let planned = self.planned.as_ref().map(|planned| &planned.release);
        planned.or(self.found.as_ref().map(|found| &found.release))
    }

    pub fn disruption(&self) -> Option<Disruption> {
        Some(self.verdict.as_ref()?.disruption)
    }

    /// The verdict, if something is known to stop.
    pub fn disruptive_verdict(&self) -> Option<&Verdict> {
        self.verdict.as_ref().filter(|verdict| verdict.disruption.is_disruptive())
    }

    /// One word for it, such as `added` or `drifted`.
    pub fn word(&self) -> &'static str {
        let planned = self.planned.as_ref().map(|planned| planned.action.name());
        planned.or(self.class().map(Class::name)).unwrap_or(self.action.name())
    }

    /// The verdict, if the separator is to give it. A plan gives every one.
    pub fn stated_verdict(&self) -> Option<&Verdict> {
        match &self.planned {
            Some(planned) => self.verdict.as_ref().filter(|_| planned.cost.is_some()),
            None => self.disruptive_verdict(),
        }
    }

    pub fn origins(&self) -> &[Reconcile] {
        self.found.as_ref().map_or(&[], |found| &found.origins)
    }

    /// The comments that follow its body: its notes, and the origins of its fields.
    pub fn comments(&self) -> impl Iterator<Item = String> {
        let origins = self.origins().iter().map(|it| format!("{}: {}", it.path, it.summary));
        self.notes.iter().cloned().chain(origins)
    }

    pub fn key(&self) -> String {
        self.subject.key()
    }

    /// How many values and list items differ in it.
    pub fn field_count(&self) -> usize {
        fn values(node: &Node) -> usize {
            node.entries_at(&[]).iter().map(|(_, value)| values(value)).sum::<usize>().max(1)
        }
        let count = |leaf: &Unit| match leaf.body {
            Body::Whole(_, node) if leaf.steps.last().is_some_and(|it| it.as_key().is_some()) => {
                values(node)
            }
            Body::Moved { mark: Mark::Removed, .. } => 0,
            _ => 1,
        };
        self.body.leaves().iter().map(count).sum::<usize>().max(1)
    }
}
