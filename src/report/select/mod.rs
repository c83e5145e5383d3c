//! Chooses what is shown of a document: its changes, the way to them, its header and context.

mod context;
mod sibling;

use super::mask::Mask;
use super::options::{Extent, Style};
use super::row::{Body, Mark, Row};
use super::strings::{self, masked};
use super::{Options, inline};
use crate::diff::{Change, Detail, Difference, Fate, Subject};
use crate::kinds::SERVER_FILLED;
use crate::yaml::path::{Cursor, Path, Step};
use crate::yaml::{Node, Text, Value};
use context::{identify, near_changes};
use sibling::Sibling;

/// What is shown of `difference`.
pub fn body(difference: &Difference, options: &Options) -> Body {
    let (state, roots) = match &difference.fate {
        Fate::Added(new) => (State::Whole(Mark::Added, new), [new, new]),
        Fate::Removed(old) => (State::Whole(Mark::Removed, old), [old, old]),
        Fate::Changed(change) => (State::Changed(change), [&change.old, &change.new]),
    };
    match difference.subject {
        Subject::OtherFile(_) => Body::Fields(Vec::new()),
        Subject::Object(_) => body_of(state, roots, true, options),
        Subject::Yaml(_) => body_of(state, roots, false, options),
    }
}

/// The header of `object`, and nothing else.
pub fn header(object: &Node, options: &Options) -> Body {
    body_of(State::Whole(Mark::Same, object), [object, object], true, options)
}

fn body_of(state: State, roots: [&Node; 2], is_object: bool, options: &Options) -> Body {
    let server_filled;
    let mut excludes = Cursor::new(&options.excludes, roots[0])
        .intersection(&Cursor::new(&options.excludes, roots[1]));
    if let (true, State::Whole(_, root)) = (is_object, state) {
        server_filled = SERVER_FILLED.iter().map(|keys| Path::of_keys(keys)).collect::<Vec<_>>();
        excludes = excludes.union(&Cursor::new(&server_filled, root));
    }
    let style = options.style();
    let includes = if style.extent == Extent::Document { &[][..] } else { &options.includes };
    let place = Place {
        mask: Mask::new(options, &roots),
        excludes,
        header: Cursor::new(includes, roots[1]),
        is_in_header: false,
        is_in_whole_object: matches!(state, State::Whole(..)),
        key: Text::default(),
        style,
    };
    place.body(state, Role::Entry).unwrap_or(Body::Fields(Vec::new()))
}

/// A node with its part in the change.
#[derive(Clone, Copy)]
enum State<'a> {
    Whole(Mark, &'a Node),
    Changed(&'a Change),
}

impl<'a> State<'a> {
    fn of_kept(change: &'a Option<Box<Change>>, node: &'a Node) -> Self {
        change.as_deref().map_or(Self::Whole(Mark::Same, node), Self::Changed)
    }

    /// The old and the new version, which are one node unless it changed.
    fn versions(self) -> [&'a Node; 2] {
        match self {
            Self::Whole(_, node) => [node, node],
            Self::Changed(change) => [&change.old, &change.new],
        }
    }

    fn is_same(self) -> bool {
        matches!(self, Self::Whole(Mark::Same, _))
    }
}

/// What a node is to its parent.
#[derive(Clone, Copy, PartialEq)]
enum Role {
    Entry,
    /// A list item, with the fields that name it.
    Item(&'static [&'static str]),
}

/// The settings, as they stand at one node.
#[derive(Clone)]
struct Place<'p> {
    mask: Mask<'p>,
    excludes: Cursor<'p>,
    header: Cursor<'p>,
    /// Whether an include path ends here or above.
    is_in_header: bool,
    is_in_whole_object: bool,
    /// The nearest key above.
    key: Text,
    style: Style,
}

impl<'p> Place<'p> {
    /// What is shown of a node for its own sake, which is nothing if it is unchanged.
    fn body(&self, state: State, role: Role) -> Option<Body> {
        let (mark, node) = match state {
            State::Changed(change) => return Some(self.changed(change, role)),
            State::Whole(mark, node) => (mark, node),
        };
        let may_hold_header =
            state.is_same() || (self.is_in_whole_object && node.as_map().is_some());
        if self.is_in_header && (state.is_same() || self.is_in_whole_object) {
            return self.value(node).map(|value| Body::Whole(Mark::Same, value));
        }
        if may_hold_header
            && self.header.reaches_below()
            && node.has_children()
            && !self.mask.hides(node)
        {
            let body = self.children(state, role);
            if body.rows().iter().any(|row| row.is_header) {
                return Some(body);
            }
        }
        let is_shown = !state.is_same() || self.style.extent == Extent::Document;
        is_shown.then(|| self.value(node).map(|value| Body::Whole(mark, value)))?
    }

    /// `node`, masked and without what is excluded.
    fn value(&self, node: &Node) -> Option<Node> {
        // Masks come first, as they may depend on a sibling that is excluded.
        (!self.excludes.is_match()).then(|| self.excludes.remove_from(&masked(node, &self.mask)))?
    }

    fn changed(&self, change: &Change, role: Role) -> Body {
        let Change { old, new, detail } = change;
        let is_hidden = self.mask.hides(old) || self.mask.hides(new);
        match detail {
            Detail::Replaced if old.has_children() || new.has_children() => {
                self.both_values(change)
            }
            _ if is_hidden => strings::replaced(old, new, &self.mask),
            Detail::Replaced => strings::replaced(old, new, &self.mask),
            Detail::Reformatted => Body::Reformatted("JSON"),
            Detail::Json(trees) => {
                let mask = self.mask.json(&[&trees.old, &trees.new]);
                Body::Json(Box::new(Self { mask, ..self.clone() }.changed(trees, Role::Entry)))
            }
            // An item that was or is `{}` has no line to keep its dash on.
            Detail::Children(_)
                if role != Role::Entry && !(old.has_children() && new.has_children()) =>
            {
                self.both_values(change)
            }
            Detail::Children(_) => {
                // A masked item needs a line of its own, to say whether it changed.
                let is_short =
                    |list| inline::short_list(list).is_some() && masked(list, &self.mask) == *list;
                if is_short(old) && is_short(new) {
                    return self.both_values(change);
                }
                self.children(State::Changed(change), role)
            }
        }
    }

    fn both_values(&self, Change { old, new, .. }: &Change) -> Body {
        if self.mask.hides(old) && self.mask.hides(new) {
            return strings::replaced(old, new, &self.mask);
        }
        let value = |node: &Node| {
            self.value(node).unwrap_or_else(|| match node.value() {
                Value::Map(_) => Node::empty_map(),
                _ => std::iter::empty::<Node>().collect(),
            })
        };
        Body::Replaced(value(old), value(new))
    }

    /// The rows of a mapping or list.
    fn children(&self, state: State, role: Role) -> Body {
        let is_list = state.versions()[1].as_list().is_some();
        let siblings = if is_list { self.items(state) } else { self.entries(state) };
        let mut rows: Vec<Option<Row>> = siblings.iter().map(Sibling::row).collect();
        let key = match role {
            Role::Item(key) if !is_list => key,
            _ => &[],
        };
        if role == Role::Item(&[]) && !is_list && matches!(state, State::Changed(_)) {
            identify(&siblings, &mut rows);
        }
        let context = near_changes(&siblings, self.style.context);
        let key_rank =
            |step: &Step| key.iter().position(|field| matches!(step, Step::Key(it) if it == field));
        for ((sibling, row), is_context) in siblings.iter().zip(&mut rows).zip(context) {
            if row.is_none() && (is_context || key_rank(&sibling.step).is_some()) {
                *row = sibling.glance();
            }
        }
        let mut rows: Vec<Row> = rows.into_iter().flatten().collect();
        rows.shrink_to_fit();
        if is_list {
            return Body::Items(rows);
        }
        if !key.is_empty() || self.header.reaches_below() {
            rows.sort_by_cached_key(|row| match &row.step {
                Step::Key(name) if row.is_header => {
                    (key_rank(&row.step).unwrap_or(key.len()), self.header.rank_of(name))
                }
                step => (key_rank(step).unwrap_or(key.len()), usize::MAX),
            });
        }
        Body::Fields(rows)
    }
}
