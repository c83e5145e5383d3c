//! Values on a single line: short lists, glances, and long scalars with their ends cut.

use std::borrow::Cow;

use super::options::Extent;
use crate::yaml::{Node, Text, Value, print};

/// The widest list of scalars that goes on one line.
const LIST_COLUMNS: usize = 60;
/// The most that is shown of a value that is only there for orientation.
const GLANCE_CHARS: usize = 100;
/// A changed scalar or line that is longer loses its unchanged ends.
const LONG_BYTES: usize = 200;
/// How much of those ends stays next to the change.
const MARGIN_BYTES: usize = 30;

/// `["pods", "services"]`, if `node` is a list of scalars that fits on a line.
pub fn short_list(node: &Node) -> Option<String> {
    let items = node.as_list()?;
    // Every item takes at least three columns and at most four bytes a column.
    let may_fit = |item: &Node| {
        item.is_scalar() && item.as_str().is_none_or(|text| text.len() <= 4 * LIST_COLUMNS)
    };
    if items.len() > LIST_COLUMNS / 3 || !items.iter().all(may_fit) {
        return None;
    }
    Some(flow(node)).filter(|line| line.chars().count() <= LIST_COLUMNS)
}

/// All of `node` in flow style.
fn flow(node: &Node) -> String {
    match node.value() {
        Value::String(text) => print::double_quoted(text),
        Value::List(items) => {
            format!("[{}]", items.iter().map(flow).collect::<Vec<_>>().join(", "))
        }
        Value::Map(map) => {
            let entry = |(key, value): &(_, _)| {
                format!("{}: {}", print::string(Text::as_str(key)), flow(value))
            };
            format!("{{{}}}", map.entries().iter().map(entry).collect::<Vec<_>>().join(", "))
        }
        _ => print::one_line(node).into_owned(),
    }
}

/// The start of a scalar, or `{…}` or `[…]`.
pub fn glance(node: &Node, extent: Extent) -> String {
    match node.as_str() {
        Some(text) => print::string(&cut(text, extent)).into_owned(),
        None => print::one_line(node).into_owned(),
    }
}

/// The line that says which item this is: its key, or else as much of it as fits.
pub fn item_label(item: &Node, key: &[&str], extent: Extent) -> String {
    let fields: Vec<_> = key.iter().filter_map(|field| Some((*field, item.get(field)?))).collect();
    match fields[..] {
        [(field, value)] => format!("{field}: {}", glance(value, extent)),
        [] if item.is_scalar() => glance(item, extent),
        [] => cut(&flow(item), extent).into_owned(),
        _ => flow(&fields.iter().map(|&(field, value)| (field.into(), value.clone())).collect()),
    }
}

/// `text`, or its start and `…`.
pub fn cut(text: &str, extent: Extent) -> Cow<'_, str> {
    match text.char_indices().nth(GLANCE_CHARS).filter(|_| extent == Extent::Short) {
        Some((end, _)) => format!("{}…", &text[..end]).into(),
        None => text.into(),
    }
}

/// How many bytes `old` and `new` share at their start and, apart from those, at their end.
pub fn shared_ends(old: &str, new: &str) -> (usize, usize) {
    let start = old.bytes().zip(new.bytes()).take_while(|(a, b)| a == b).count();
    let start = old.floor_char_boundary(start);
    let ends = old[start..].bytes().rev().zip(new[start..].bytes().rev());
    let end = ends.take_while(|(a, b)| a == b).count();
    (start, old.len() - old.ceil_char_boundary(old.len() - end))
}

/// Both versions of a text, with what they share at each end shrunk to `…` if they are very long.
pub fn shrink<'t>(old: &'t str, new: &'t str, extent: Extent) -> [Cow<'t, str>; 2] {
    if extent != Extent::Short || old.len().max(new.len()) <= LONG_BYTES {
        return [old.into(), new.into()];
    }
    let (start, end) = shared_ends(old, new);
    // Cutting a few characters would save nothing.
    let excess = |shared: usize| if shared > MARGIN_BYTES + 10 { shared - MARGIN_BYTES } else { 0 };
    [old, new].map(|text| {
        let from = text.floor_char_boundary(excess(start));
        let to = text.ceil_char_boundary(text.len() - excess(end));
        let dots = |is_cut| if is_cut { "…" } else { "" };
        [dots(from > 0), &text[from..to], dots(to < text.len())].concat().into()
    })
}
