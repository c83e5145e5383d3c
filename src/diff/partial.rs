//! Applies only some of a change. Comparing the old side with the result shows just those leaves.

use foldhash::HashMap;

use super::{Change, Child, Detail, Leaf};
use crate::yaml::{Node, Text, Value};

/// For each leaf in order, what to apply in its place, if anything.
type Choices<'a, 'l> = &'a mut dyn Iterator<Item = Option<&'l Leaf>>;

impl Change {
    /// The old side with the chosen leaves applied. `choices` answers for each of [`Self::leaves`].
    pub fn partly_applied<'l>(&self, mut choices: impl Iterator<Item = Option<&'l Leaf>>) -> Node {
        applied(self, true, &mut choices)
    }
}

fn applied(change: &Change, is_entry: bool, choices: Choices) -> Node {
    match (&change.detail, change.old.value(), change.new.value()) {
        (Detail::Children(children), Value::Map(olds), Value::Map(news)) => {
            entries(children, olds.entries(), news.entries(), choices)
        }
        (Detail::Children(children), Value::List(olds), Value::List(news)) => {
            items(children, olds, news, choices)
        }
        _ => {
            let [old, new] =
                [&change.old, &change.new].map(|it| Some(it).filter(|it| !it.is_null()));
            value(old, new, is_entry, choices).unwrap_or(Value::Null.into())
        }
    }
}

fn entries(
    children: &[Child],
    olds: &[(Text, Node)],
    news: &[(Text, Node)],
    choices: Choices,
) -> Node {
    let entry = |child: &Child| match *child {
        Child::Removed { old } => {
            Some((olds[old].0.clone(), value(Some(&olds[old].1), None, true, choices)?))
        }
        Child::Added { new } => {
            Some((news[new].0.clone(), value(None, Some(&news[new].1), true, choices)?))
        }
        Child::Kept { old, change: Some(ref change), .. } => {
            Some((olds[old].0.clone(), applied(change, true, choices)))
        }
        Child::Kept { old, .. } => Some(olds[old].clone()),
        Child::MovedAway { .. } | Child::MovedHere { .. } => None,
    };
    children.iter().filter_map(entry).collect()
}

fn items(children: &[Child], olds: &[Node], news: &[Node], choices: Choices) -> Node {
    let kept = |old: usize, change: &Option<Box<Change>>, choices: Choices| match change {
        Some(change) => applied(change, false, choices),
        None => olds[old].clone(),
    };
    // By their old places, the items whose move is not applied.
    let mut staying: HashMap<usize, Node> = HashMap::default();
    let mut slots: Vec<Option<Node>> = Vec::new();
    for child in children {
        slots.push(match *child {
            Child::Removed { old } => value(Some(&olds[old]), None, false, choices),
            Child::Added { new } => value(None, Some(&news[new]), false, choices),
            Child::Kept { old, ref change, .. } => Some(kept(old, change, choices)),
            Child::MovedAway { .. } => None,
            Child::MovedHere { old, ref change, .. } => {
                let moves = choices.next().flatten().is_some();
                let item = kept(old, change, choices);
                if moves { Some(item) } else { staying.insert(old, item) }
            }
        });
    }
    let item = |(child, slot): (&Child, Option<Node>)| match child {
        Child::MovedAway { old, .. } => staying.remove(old),
        _ => slot,
    };
    children.iter().zip(slots).filter_map(item).collect()
}

fn value(old: Option<&Node>, new: Option<&Node>, is_entry: bool, choices: Choices) -> Option<Node> {
    match (old, new) {
        (Some(only), None) | (None, Some(only)) if is_entry && !only.entries_at(&[]).is_empty() => {
            let entry = |(key, it): &(Text, Node)| {
                Some((key.clone(), value(old.and(Some(it)), new.and(Some(it)), true, choices)?))
            };
            Some(only.entries_at(&[]).iter().filter_map(entry).collect()).filter(Node::has_children)
        }
        _ => choices.next().flatten().map_or_else(|| old.cloned(), |leaf| leaf.new.clone()),
    }
}
