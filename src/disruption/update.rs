//! Two versions of a built-in object, and the questions that the rules ask of them.

use crate::diff::{Leaf, compare_field};
use crate::kinds::is_as_if_absent;
use crate::yaml::Node;
use crate::yaml::path::{Path, Step};

#[derive(Clone, Copy)]
pub struct Update<'a> {
    pub kind: &'a str,
    pub old: &'a Node,
    pub new: &'a Node,
    pub excludes: &'a [Path],
}

impl<'a> Update<'a> {
    /// What the server would store differently under the dotted `field`, if anything.
    pub fn changes(&self, field: &str) -> Option<Vec<Leaf>> {
        let keys: Vec<&str> = field.split('.').collect();
        let change = compare_field(self.old, self.new, &keys, self.excludes)?;
        let mut leaves = change.leaves(keys.iter().map(|&key| Step::Key(key.into())).collect());
        leaves.retain(|leaf| !is_void(leaf));
        (!leaves.is_empty()).then_some(leaves)
    }

    /// The old and the new string under the dotted `field`.
    pub fn texts(&self, field: &str) -> [Option<&'a str>; 2] {
        [self.old, self.new].map(|side| field.split('.').try_fold(side, Node::get)?.as_str())
    }
}

/// Whether both sides of `leaf` only spell out what its absence means.
fn is_void(leaf: &Leaf) -> bool {
    let mut keys = leaf.keys().rev();
    let (key, parent) = (keys.next().unwrap_or_default(), keys.next().unwrap_or_default());
    leaf.steps.last().is_some_and(|step| step.as_key().is_some())
        && leaf.old.iter().chain(&leaf.new).all(|value| is_as_if_absent(parent, key, value))
}
