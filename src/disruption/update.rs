//! Two versions of a built-in object, and the questions that the rules ask of them.

use crate::diff::{Leaf, compare_field};
use crate::yaml::Node;
use crate::yaml::path::Path;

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
        let mut leaves = change.leaves(Path::of_keys(&keys).steps);
        leaves.retain(|leaf| !is_void(self.kind, leaf));
        (!leaves.is_empty()).then_some(leaves)
    }

    /// The old and the new string under the dotted `field`.
    pub fn texts(&self, field: &str) -> [Option<&'a str>; 2] {
        [self.old, self.new].map(|side| field.split('.').try_fold(side, Node::get)?.as_str())
    }
}

/// Whether both sides of `leaf` only spell out what its absence means.
fn is_void(kind: &str, leaf: &Leaf) -> bool {
    let mut values = leaf.old.iter().chain(&leaf.new);
    !leaf.is_item() && values.all(|value| leaf.field(kind).is_as_if_absent(value))
}
