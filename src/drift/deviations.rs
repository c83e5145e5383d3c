//! The fields in which a live object departs from its declaration, each with its class.

use super::classify::{Classifier, Evidence};
use crate::diff::{Change, Leaf, Sides, compare};
use crate::kinds::{Identity, as_stored, without_server_fields};
use crate::report::{Class, Finding, Remark, Remarks};
use crate::yaml::Node;
use crate::yaml::path::Path;

/// One field that is not as declared.
#[derive(Clone, Debug)]
pub struct Deviation {
    /// From its declared value to its live one.
    pub leaf: Leaf,
    pub class: Class,
    pub remark: Remark,
}

/// One object's deviations.
#[derive(Debug)]
pub struct Deviations {
    /// The declared object, in the form that the server stores.
    pub declared: Node,
    change: Option<Change>,
    /// One for each leaf of `change`. A leaf that only shows the server's ways has none.
    pub all: Vec<Option<Deviation>>,
}

impl Deviations {
    pub fn of(identity: &Identity, manifest: &Node, live: &Node, evidence: Evidence) -> Self {
        let declared = as_stored(manifest, identity);
        let change = compare(&declared, &without_server_fields(live), &[]);
        let classifier = Classifier::new(identity, &declared, live, evidence);
        let leaves = change.iter().flat_map(|change| change.leaves(Vec::new()));
        let all = leaves.map(|leaf| classifier.deviation(leaf)).collect();
        Self { declared, change, all }
    }

    pub fn iter(&self) -> impl Iterator<Item = &Deviation> {
        self.all.iter().flatten()
    }

    /// The deviations of `class` that lie outside `excludes`, if there are any.
    pub fn finding(&self, class: Class, identity: &Identity, excludes: &[Path]) -> Option<Finding> {
        self.iter().find(|deviation| deviation.class == class)?;
        let chosen = || self.all.iter().map(|it| it.as_ref().filter(|it| it.class == class));
        let leaves = chosen().map(|deviation| Some(&deviation?.leaf));
        let sides =
            Sides::Both(self.declared.clone(), self.change.as_ref()?.partly_applied(leaves));
        let mut remarks = Remarks::default();
        chosen().flatten().for_each(|it| remarks.add(&it.leaf.steps, it.remark.clone()));
        Some(Finding { remarks, ..Finding::of(class, identity, sides, excludes)? })
    }
}
