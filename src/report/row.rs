//! The masked tree that every format is printed from.

use super::Remark;
use crate::yaml::path::Step;
use crate::yaml::{Node, Value};

/// What stands for a secret.
pub const MASK: &str = "***";

/// Which sides something is on.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Mark {
    Same,
    Removed,
    Added,
}

/// An entry of a mapping or an item of a list.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Row {
    /// A [`Step::Key`] for an entry, and any other step for an item.
    pub step: Step,
    pub body: Body,
    /// Whether an include path ends here or below.
    pub is_header: bool,
    pub remark: Option<Box<Remark>>,
}

impl Row {
    pub fn new(step: Step, body: Body, is_header: bool) -> Self {
        Self { step, body, is_header, remark: None }
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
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
    Text(ChangedText),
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

/// Every line of both versions of a text.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct ChangedText {
    pub lines: Vec<TextLine>,
    /// Whether the old and the new text end in a newline.
    pub final_newlines: [bool; 2],
}

impl ChangedText {
    /// The old and the new text.
    pub fn versions(&self) -> [String; 2] {
        [(0, Mark::Added), (1, Mark::Removed)].map(|(side, other)| {
            let lines = self.lines.iter().filter(|line| line.mark != other);
            let text = lines.map(|line| line.text.as_str()).collect::<Vec<_>>().join("\n");
            text + if self.final_newlines[side] { "\n" } else { "" }
        })
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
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

    /// Whether there is a change in this body.
    pub fn differs(&self) -> bool {
        match self {
            Self::Whole(Mark::Same, _) | Self::Glance(_) => false,
            Self::Fields(rows) | Self::Items(rows) => rows.iter().any(|row| row.body.differs()),
            Self::Json(tree) => tree.differs(),
            _ => true,
        }
    }

    /// Whether a mask stands for some of what changed.
    pub fn has_mask(&self) -> bool {
        match self {
            Self::Whole(_, node) | Self::Moved { item: node, .. } => holds_mask(node),
            Self::Replaced(old, new) => holds_mask(old) || holds_mask(new),
            Self::Text(text) => {
                text.lines.iter().any(|it| it.mark != Mark::Same && it.text.contains(MASK))
            }
            Self::Json(tree) => tree.has_mask(),
            _ => self.rows().iter().any(|row| row.body.has_mask()),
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

fn holds_mask(node: &Node) -> bool {
    match node.value() {
        Value::String(text) => text.contains(MASK),
        Value::List(items) => items.iter().any(holds_mask),
        Value::Map(map) => map.entries().iter().any(|(_, value)| holds_mask(value)),
        _ => false,
    }
}
