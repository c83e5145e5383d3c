//! The verdict on one pair of documents.

use super::{Change, Pair, Sides, Subject, compare};
use crate::yaml::Node;
use crate::yaml::path::{Cursor, Path};

/// A document that is not the same on both sides.
#[derive(Clone, Debug)]
pub struct Difference {
    /// What it is.
    pub subject: Subject,
    /// Which one it is, counted from one, if several documents have this subject.
    pub ordinal: Option<usize>,
    /// What became of it.
    pub fate: Fate,
}

/// What became of a document.
#[derive(Clone, Debug)]
pub enum Fate {
    /// It is new.
    Added(Node),
    /// It is gone.
    Removed(Node),
    /// It has changed.
    Changed(Change),
}

impl Difference {
    /// How the sides of `pair` differ outside `excludes`, if they do.
    pub fn of(pair: &Pair, excludes: &[Path]) -> Option<Self> {
        let unless_excluded =
            |root: &Node| Cursor::new(excludes, root).remove_from(root).map(|_| root.clone());
        let fate = match &pair.sides {
            Sides::Added(new) => Fate::Added(unless_excluded(new)?),
            Sides::Removed(old) => Fate::Removed(unless_excluded(old)?),
            Sides::Both(old, new) => Fate::Changed(compare(old, new, excludes)?),
        };
        Some(Self { subject: pair.subject.clone(), ordinal: pair.ordinal, fate })
    }
}
