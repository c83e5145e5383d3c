//! The masked tree that every format is printed from.

use crate::yaml::Node;
use crate::yaml::path::Step;

/// Which sides something is on.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Mark {
    Same,
    Removed,
    Added,
}

/// An entry of a mapping or an item of a list.
#[derive(Clone, Debug)]
pub struct Row {
    /// A [`Step::Key`] for an entry, and any other step for an item.
    pub step: Step,
    pub body: Body,
    /// Whether an include path ends here or below.
    pub is_header: bool,
}

#[derive(Clone, Debug)]
pub enum Body {
    /// A value that is all unchanged, removed or added.
    Whole(Mark, Node),
    /// An unchanged value, cut to one line.
    Glance(String),
    Replaced(Node, Node),
    /// Some of a mapping's entries.
    Fields(Vec<Row>),
    /// Some of a list's items.
    Items(Vec<Row>),
    /// Every line of a changed text.
    Text(Vec<TextLine>),
    /// The tree of a string that holds JSON.
    Json(Box<Body>),
    /// A string whose meaning is the same, with what it holds: JSON or a certificate.
    Reformatted(&'static str),
    /// One end of a move: `Removed` where the item was, `Added` where it is.
    Moved {
        mark: Mark,
        item: Node,
        key: &'static [&'static str],
        from: usize,
        to: usize,
    },
}

#[derive(Clone, Debug)]
pub struct TextLine {
    pub mark: Mark,
    /// Counted from one in the new text. A removed line has the number of the line that follows.
    pub number: usize,
    pub text: String,
    /// Whether this ends a text that has no final newline, while the other side's has.
    pub lacks_newline: bool,
}

impl Body {
    /// The rows directly below.
    pub fn rows(&self) -> &[Row] {
        match self {
            Self::Fields(rows) | Self::Items(rows) => rows,
            Self::Json(tree) => tree.rows(),
            _ => &[],
        }
    }

    /// Whether the first line of this body has a marker.
    pub fn is_marked(&self) -> bool {
        matches!(
            self,
            Self::Whole(Mark::Added | Mark::Removed, _) | Self::Replaced(..) | Self::Moved { .. }
        )
    }
}
