//! A change tree as a flat list, for code that asks which fields changed.

use super::{Change, Child, Detail};
use crate::kinds::{Field, ItemKey};
use crate::yaml::path::{Cursor, Path, Step};
use crate::yaml::{Node, Value};

/// A value or a list item that differs. A mapping that came or went counts as its entries.
#[derive(Clone, Debug)]
pub struct Leaf {
    /// The way to it.
    pub steps: Vec<Step>,
    /// The list items on that way, in their new versions where they have one.
    pub items: Vec<Node>,
    /// Its old version, if it has one.
    pub old: Option<Node>,
    /// Its new version, if it has one.
    pub new: Option<Node>,
    /// Whether it is an item whose place in its list differs. Changes in it are other leaves.
    pub is_move: bool,
}

impl Leaf {
    /// The keys on the way, without the list items between them.
    pub fn keys(&self) -> impl DoubleEndedIterator<Item = &str> {
        self.steps.iter().filter_map(Step::as_key)
    }

    /// Whether it is a list item, and not an entry of a mapping.
    pub fn is_item(&self) -> bool {
        self.steps.last().is_some_and(|step| step.as_key().is_none())
    }

    /// The place of the mapping that it is an entry of. That has no values of its own.
    pub fn parent(&self) -> Option<Self> {
        let (_, way) = self.steps.split_last().filter(|_| !self.is_item())?;
        Some(Self { steps: way.to_vec(), old: None, new: None, ..self.clone() })
    }

    /// What stands at this place in the `root` of the new side.
    pub fn on_new_side<'a>(&'a self, root: &'a Node) -> Option<&'a Node> {
        let past_items = self.steps.rsplit(|step| step.as_key().is_none()).next()?;
        let start = self.items.last().unwrap_or(root);
        past_items.iter().try_fold(start, |node, step| node.get(step.as_key()?))
    }

    /// What stands at this place in a third version of the document.
    pub fn find_in<'a>(&self, root: &'a Node) -> Option<&'a Node> {
        let (mut list, mut items) = ("", self.items.iter());
        self.steps.iter().try_fold(root, |node, step| match step {
            Step::Key(key) => {
                list = key;
                node.get(key)
            }
            _ => {
                let key = ItemKey::of(list, items.next()?);
                match step {
                    Step::Index(place) => node.as_list()?.get(*place),
                    _ => node.as_list()?.iter().find(|item| ItemKey::of(list, item) == key),
                }
            }
        })
    }

    /// Whether it lies at or below any of `paths`. `old` is the root of the old side.
    pub fn is_within(&self, paths: &[Path], old: &Node) -> bool {
        let (mut cursor, mut items) = (Cursor::new(paths, old), self.items.iter());
        let mut list = Some(old);
        for step in &self.steps {
            if cursor.is_match() {
                break;
            }
            (cursor, list) = match (step, step.as_key().map_or_else(|| items.next(), |_| None)) {
                (Step::Key(key), _) => (cursor.key(key), list.and_then(|node| node.get(key))),
                (_, Some(item)) => {
                    let place = place_of(step, list).unwrap_or(usize::MAX);
                    (cursor.item(place, item), list.and_then(|it| it.as_list()?.get(place)))
                }
                _ => return false,
            };
        }
        cursor.is_match()
    }

    /// The field that it is or is an item of, in an object of the built-in `kind`.
    pub fn field<'a>(&'a self, kind: &'a str) -> Field<'a> {
        let mut keys = self.keys().rev();
        let (key, parent) = (keys.next().unwrap_or_default(), keys.next().unwrap_or_default());
        let is_in_schema = self.keys().rev().skip(1).any(|it| it == "openAPIV3Schema");
        Field { kind, parent, key, item: self.items.last(), is_in_schema }
    }
}

/// Where the item that `step` names stands in `list`.
fn place_of(step: &Step, list: Option<&Node>) -> Option<usize> {
    let path = [Path { scope: None, steps: vec![step.clone()] }];
    let cursor = Cursor::new(&path, list?);
    list?.as_list()?.iter().enumerate().position(|(place, it)| cursor.item(place, it).is_match())
}

impl Change {
    /// The leaves of this change, which lies at the end of `steps`.
    pub fn leaves(&self, steps: Vec<Step>) -> Vec<Leaf> {
        let mut walk = Walk { steps, items: Vec::new(), leaves: Vec::new() };
        walk.change(self);
        walk.leaves
    }
}

struct Walk {
    steps: Vec<Step>,
    items: Vec<Node>,
    leaves: Vec<Leaf>,
}

impl Walk {
    fn change(&mut self, change: &Change) {
        let Detail::Children(children) = &change.detail else {
            let sides = [&change.old, &change.new];
            let [old, new] = sides.map(|node| Some(node).filter(|it| !it.is_null()));
            return self.leaf(old, new);
        };
        for child in children {
            match child {
                Child::Removed { old } => {
                    self.below(&change.old, *old, |walk, old| walk.leaf(Some(old), None));
                }
                Child::Added { new } => {
                    self.below(&change.new, *new, |walk, new| walk.leaf(None, Some(new)));
                }
                Child::MovedHere { new, change: inner, .. } => {
                    self.below(&change.new, *new, |walk, item| {
                        walk.push(Some(item), Some(item), true);
                        inner.iter().for_each(|inner| walk.change(inner));
                    });
                }
                Child::Kept { new, change: Some(inner), .. } => {
                    self.below(&change.new, *new, |walk, _| walk.change(inner));
                }
                Child::Kept { change: None, .. } | Child::MovedAway { .. } => {}
            }
        }
    }

    fn below(&mut self, parent: &Node, place: usize, visit: impl FnOnce(&mut Self, &Node)) {
        let (step, child) = match parent.value() {
            Value::Map(map) => (Step::Key(map.entries()[place].0.clone()), &map.entries()[place].1),
            Value::List(items) => (ItemKey::step(&self.steps, &items[place], place), &items[place]),
            _ => return,
        };
        let items_above = self.items.len();
        self.items.extend(step.as_key().is_none().then(|| child.clone()));
        self.steps.push(step);
        visit(self, child);
        self.items.truncate(items_above);
        self.steps.pop();
    }

    fn leaf(&mut self, old: Option<&Node>, new: Option<&Node>) {
        let is_entry = self.steps.last().is_none_or(|step| step.as_key().is_some());
        let entries = |node: &Node| node.as_map().map_or(0, |map| map.entries().len());
        match (old, new) {
            (Some(only), None) | (None, Some(only)) if is_entry && entries(only) > 0 => {
                for place in 0..entries(only) {
                    self.below(only, place, |walk, it| {
                        walk.leaf(old.and(Some(it)), new.and(Some(it)))
                    });
                }
            }
            _ => self.push(old, new, false),
        }
    }

    fn push(&mut self, old: Option<&Node>, new: Option<&Node>, is_move: bool) {
        let (steps, items) = (self.steps.clone(), self.items.clone());
        self.leaves.push(Leaf { steps, items, old: old.cloned(), new: new.cloned(), is_move });
    }
}
