//! Decides which old document is which new one.

use std::fmt;

use foldhash::{HashMap, HashMapExt};

use super::align;
use super::order::{Slot, interleave};
use crate::kinds::Identity;
use crate::yaml::{Node, Text, print};

/// What a document is, as far as pairing goes.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Subject {
    /// A Kubernetes object.
    Object(Identity),
    /// Other YAML, in the file of this name.
    Yaml(Text),
    /// A file of this name that is not YAML. Its node is a digest, which is never shown.
    OtherFile(Text),
}

impl Subject {
    /// Its name in a plan: `Kind/namespace/name`, `cluster:Kind/name`, or a file's.
    pub fn key(&self) -> String {
        match self {
            Self::Object(identity) => identity.key(),
            _ => self.to_string(),
        }
    }
}

impl fmt::Display for Subject {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Object(identity) => identity.fmt(out),
            Self::Yaml(file) | Self::OtherFile(file) => out.write_str(&print::harmless(file)),
        }
    }
}

/// One document of one side.
#[derive(Clone, Debug)]
pub struct Document {
    /// What it is.
    pub subject: Subject,
    /// What it holds.
    pub root: Node,
}

impl Document {
    /// `root` as a Kubernetes object, or else as YAML in the file named `file`.
    pub fn new(root: Node, file: &Text) -> Self {
        let subject =
            Identity::of(&root).map_or_else(|| Subject::Yaml(file.clone()), Subject::Object);
        Self { subject, root }
    }
}

/// The versions of a document that exist.
#[derive(Clone, Debug)]
pub enum Sides {
    /// Only the new one.
    Added(Node),
    /// Only the old one.
    Removed(Node),
    /// The old and the new one, which may be equal.
    Both(Node, Node),
}

/// One document, before and after.
#[derive(Clone, Debug)]
pub struct Pair {
    /// What it is, on the new side if it has one.
    pub subject: Subject,
    /// Which one it is, counted from one, if several documents have this subject.
    pub ordinal: Option<usize>,
    /// Its versions.
    pub sides: Sides,
}

/// The old and the new documents that have one subject.
struct Group {
    subject: Subject,
    olds: Vec<Node>,
    news: Vec<Node>,
}

/// Pairs every document, in the order of `news`. What only `olds` has comes last.
pub fn pair(olds: Vec<Document>, news: Vec<Document>) -> Vec<Pair> {
    let mut groups: Vec<Group> = Vec::with_capacity(news.len());
    let mut places = HashMap::with_capacity(news.len());
    let sided =
        news.into_iter().map(|new| (new, true)).chain(olds.into_iter().map(|old| (old, false)));
    for (Document { subject, root }, is_new) in sided {
        let place = *places.entry(subject).or_insert_with_key(|subject| {
            groups.push(Group { subject: subject.clone(), olds: Vec::new(), news: Vec::new() });
            groups.len() - 1
        });
        if is_new { &mut groups[place].news } else { &mut groups[place].olds }.push(root);
    }
    join_rehashed(&mut groups);
    groups.into_iter().flat_map(Group::into_pairs).collect()
}

/// Makes one object of a removed and an added one whose names differ only in a hash, where there
/// is no doubt about which goes with which.
fn join_rehashed(groups: &mut [Group]) {
    let mut strays: HashMap<(Identity, usize), Vec<(usize, Identity)>> = HashMap::new();
    for (place, group) in groups.iter().enumerate() {
        if let Subject::Object(identity) = &group.subject
            && group.olds.len() + group.news.len() == 1
            && let Some((stem, suffix)) = identity.split_suffix()
        {
            strays.entry((stem, suffix.len())).or_default().push((place, identity.clone()));
        }
    }
    for candidates in strays.into_values() {
        if let [(added, new), (removed, old)] = &candidates[..]
            && groups[*added].olds.is_empty()
            && old.differs_only_in_hash(new)
        {
            groups[*added].olds = std::mem::take(&mut groups[*removed].olds);
        }
    }
}

impl Group {
    fn into_pairs(self) -> Vec<Pair> {
        let Self { subject, olds, news } = self;
        let is_alone = olds.len() <= 1 && news.len() <= 1;
        let is_object = matches!(subject, Subject::Object(_));
        // Of two objects with one identity the last is applied, so their order is a difference.
        let partners = if olds.len() == news.len() && (is_object || is_alone) {
            (0..olds.len()).map(Some).collect()
        } else {
            let wrapped = |roots: &[Node]| -> Vec<Node> {
                // In a list of its own, a document's `name` does not count as its key.
                roots.iter().map(|root| std::iter::once(root.clone()).collect()).collect()
            };
            align::partners("", &wrapped(&olds), &wrapped(&news))
        };
        let pairs = interleave(&partners, news.len()).into_iter().filter_map(|slot| {
            let (place, sides) = match slot {
                Slot::Old(old) => (old, Sides::Removed(olds[old].clone())),
                Slot::New(new) => (new, Sides::Added(news[new].clone())),
                Slot::MovedAway(old, _) if is_object => (old, Sides::Removed(olds[old].clone())),
                Slot::MovedHere(_, new) if is_object => (new, Sides::Added(news[new].clone())),
                Slot::MovedAway(..) => return None,
                Slot::Both(old, new) | Slot::MovedHere(old, new) => {
                    (new, Sides::Both(olds[old].clone(), news[new].clone()))
                }
            };
            Some(Pair {
                subject: subject.clone(),
                ordinal: (!is_alone).then_some(place + 1),
                sides,
            })
        });
        pairs.collect()
    }
}
