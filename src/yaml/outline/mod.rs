//! The shortcut: find where each entry of a document starts and ends, and parse it only on use.
//!
//! Most of two versions of an object is the same text, and equal text needs no parsing to be
//! compared. Cutting at indentation alone would be unsound, though. Here `b` is no key:
//!
//! ```yaml
//! a: "one
//! b: two"
//! ```
//!
//! So [`scan`] checks every line against the plain block style that Kubernetes prints, and
//! declines any other document, which the YAML library then reads whole.

mod scan;
mod unfold;

use std::ops::Range;
use std::sync::Arc;

use super::{Node, Text, Value, events, scalar};

/// A `key: value` or a `- value`, with all that is nested in it. Offsets are into the document.
#[derive(Clone, Copy)]
struct Entry {
    /// Where the key or the dash is.
    start: u32,
    /// Where the key ends, which is `start` for a list item.
    key_end: u32,
    /// Where the text ends: after a one-line scalar, or before the next entry's line.
    end: u32,
    /// The index of the first entry that is not nested in this one.
    next: u32,
    column: u16,
    shape: Shape,
}

#[derive(Clone, Copy, PartialEq)]
enum Shape {
    Map,
    List,
    /// An unquoted scalar on one line, or no value at all.
    Plain,
    /// A quoted scalar on one line, without escapes.
    Quoted,
    /// `{}`
    EmptyMap,
    /// `[]`
    EmptyList,
    /// Any other scalar: on several lines, or with escapes.
    Encoded,
}

struct Outline {
    input: Arc<String>,
    /// Where the document starts in `input`.
    offset: usize,
    /// In the order of the text. The first stands for the whole document.
    entries: Vec<Entry>,
}

impl Outline {
    fn text(&self, from: u32, to: u32) -> &str {
        &self.input[self.offset + from as usize..self.offset + to as usize]
    }
}

/// The document in `input[range]` as a deferred node, if it is in the plain block style.
pub fn read(input: &Arc<String>, range: Range<usize>) -> Option<Node> {
    let entries = scan::scan(&input[range.clone()])?;
    let outline = Arc::new(Outline { input: input.clone(), offset: range.start, entries });
    Some(Node::deferred(Part { outline, index: 0 }))
}

/// The unparsed value of one entry.
pub struct Part {
    outline: Arc<Outline>,
    index: usize,
}

impl Part {
    fn entry(&self) -> Entry {
        self.outline.entries[self.index]
    }

    fn text(&self) -> &str {
        self.outline.text(self.entry().start, self.entry().end)
    }

    /// Whether this is a string. Any other part is a list or a mapping with something in it.
    pub fn is_scalar(&self) -> bool {
        self.entry().shape == Shape::Encoded
    }

    /// Whether both parts are the same text in the same column, and so the same value.
    pub fn has_same_text(&self, other: &Self) -> bool {
        // The text of an entry includes its key or dash, and that of a document has none.
        (self.index == 0) == (other.index == 0)
            && self.entry().column == other.entry().column
            && self.text() == other.text()
    }

    /// The value, whose lists, mappings and long strings are deferred in turn.
    pub fn parse(&self) -> Value {
        let entries = &self.outline.entries;
        let children = std::iter::successors(Some(self.index + 1), |&index| {
            entries.get(index).map(|entry| entry.next as usize)
        })
        .take_while(|&index| index < self.entry().next as usize);
        match self.entry().shape {
            Shape::Map => {
                Value::Map(children.map(|index| (self.key(index), self.child(index))).collect())
            }
            Shape::List => Value::List(children.map(|index| self.child(index)).collect()),
            _ => self.decode_scalar().expect("the scan admits only scalars that libyaml reads"),
        }
    }

    fn key(&self, index: usize) -> Text {
        let entry = self.outline.entries[index];
        let written = self.outline.text(entry.start, entry.key_end);
        if written.starts_with(['"', '\'']) {
            return written[1..written.len() - 1].into();
        }
        scalar::resolve_key(written).expect("the scan admits only valid keys")
    }

    fn child(&self, index: usize) -> Node {
        let entry = self.outline.entries[index];
        let written = || self.outline.text(entry.key_end + 1, entry.end).trim_ascii_start();
        match entry.shape {
            Shape::Plain => {
                scalar::resolve(written()).expect("the scan admits only valid scalars").into()
            }
            Shape::Quoted => written()[1..written().len() - 1].into(),
            Shape::EmptyMap => std::iter::empty::<(Text, Node)>().collect(),
            Shape::EmptyList => std::iter::empty::<Node>().collect(),
            Shape::Map | Shape::List | Shape::Encoded => {
                Node::deferred(Self { outline: self.outline.clone(), index })
            }
        }
    }

    fn decode_scalar(&self) -> Option<Value> {
        let entry = self.entry();
        let written = self.outline.text(entry.key_end + 1, entry.end).trim_ascii_start();
        if let Some(text) = unfold::common_scalar(written, entry.column.into()) {
            return Some(Value::String(text.into()));
        }
        let holder = events::parse_fragment(self.text(), self.entry().column.into())?;
        match holder.value() {
            Value::Map(map) => Some(map.entries().first()?.1.value().clone()),
            Value::List(items) => Some(items.first()?.value().clone()),
            _ => None,
        }
    }
}
