//! The drifted fields of an object, as whoever edited it would count them.

use crate::diff::{Change, Fate, Leaf};
use crate::report::{Class, Inspection};
use crate::yaml::path::Step;

/// Mappings whose entries have nothing to do with each other.
const COLLECTIONS: &[&str] = &["annotations", "data", "labels", "metadata", "spec"];

/// The fields to find origins for.
pub fn drifted(inspection: &Inspection) -> Vec<Leaf> {
    let change_of = |class| match &inspection
        .findings
        .iter()
        .find(|it| it.class == class)?
        .difference
        .as_ref()?
        .fate
    {
        Fate::Changed(change) => Some(change),
        Fate::Added(_) | Fate::Removed(_) => None,
    };
    let Some(change) = change_of(Class::Drifted) else { return Vec::new() };
    let unclaimed = change_of(Class::Unclaimed).map(|it| it.leaves(Vec::new())).unwrap_or_default();
    let as_edited = |leaf: Leaf| {
        changed_key(&leaf, &unclaimed).or_else(|| removed_block(&leaf, change)).unwrap_or(leaf)
    };
    let mut leaves: Vec<Leaf> = change.leaves(Vec::new()).into_iter().map(as_edited).collect();
    leaves.dedup_by(|next, kept| !next.is_item() && next.steps == kept.steps);
    leaves
}

/// To Kubernetes, a port with another number is another item. Its name shows that it was edited.
fn changed_key(leaf: &Leaf, unclaimed: &[Leaf]) -> Option<Leaf> {
    let (old, list) = (
        leaf.old.as_ref().filter(|_| leaf.new.is_none() && leaf.is_item())?,
        leaf.steps.split_last()?.1,
    );
    let mut added =
        unclaimed.iter().filter(|it| it.is_item() && it.steps[..it.steps.len() - 1] == *list);
    let new =
        added.find_map(|it| it.new.as_ref().filter(|new| new.get("name") == old.get("name")))?;
    let (key, value) =
        old.entries_at(&[]).iter().find(|(key, it)| new.get(key).is_some_and(|new| new != it))?;
    let steps = [&leaf.steps[..], &[Step::Key(key.clone())]].concat();
    Some(Leaf { steps, old: Some(value.clone()), new: new.get(key).cloned(), ..leaf.clone() })
}

/// The mapping that `leaf` was removed with, such as a probe. No edit can keep half of its removal.
fn removed_block(leaf: &Leaf, change: &Change) -> Option<Leaf> {
    let is_block = |it: &Leaf| it.keys().next_back().is_some_and(|key| !COLLECTIONS.contains(&key));
    let above = std::iter::successors(leaf.parent(), Leaf::parent);
    let block =
        above.take_while(|it| is_block(it) && it.on_new_side(&change.new).is_none()).last()?;
    Some(Leaf { old: Some(block.find_in(&change.old)?.clone()), ..block })
}
