//! The change tree.

use crate::yaml::Node;

/// Two nodes that differ, and how. The values are the real ones, secrets included.
#[derive(Clone, Debug)]
pub struct Change {
    /// The node before.
    pub old: Node,
    /// The node after.
    pub new: Node,
    /// What happened in between.
    pub detail: Detail,
}

impl Change {
    /// The children, if this is a change to a mapping or a list.
    pub fn children(&self) -> &[Child] {
        match &self.detail {
            Detail::Children(children) => children,
            _ => &[],
        }
    }
}

/// How two nodes differ.
#[derive(Clone, Debug)]
pub enum Detail {
    /// They are different scalars, or of different types.
    Replaced,
    /// They are two mappings or two lists. The children of both are in reading order.
    Children(Vec<Child>),
    /// They are strings that hold JSON, and this is how their trees differ.
    Json(Box<Change>),
    /// They are strings that hold equal JSON, written differently.
    Reformatted,
}

/// What became of one entry or item. `old` and `new` are its places in its two parents.
#[derive(Clone, Debug)]
#[allow(missing_docs, reason = "the fields are the same throughout")]
pub enum Child {
    /// It is only on the old side.
    Removed { old: usize },
    /// It is only on the new side.
    Added { new: usize },
    /// It is on both sides.
    Kept { old: usize, new: usize, change: Option<Box<Change>> },
    /// An item left this place in its list. A `MovedHere` says the rest.
    MovedAway { old: usize, new: usize },
    /// An item came here from elsewhere in its list.
    MovedHere { old: usize, new: usize, change: Option<Box<Change>> },
}

impl Child {
    /// Whether this child is a difference.
    pub fn differs(&self) -> bool {
        !matches!(self, Self::Kept { change: None, .. })
    }
}
