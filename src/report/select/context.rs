//! The unchanged siblings that are shown beside a change.

use super::State;
use super::sibling::Sibling;
use crate::report::inline;
use crate::report::row::{Body, Mark, Row};
use crate::yaml::path::Step;
use crate::yaml::{Node, Value};

/// How many lines of unchanged fields may say which item is meant, when it has no key.
const IDENTIFYING_LINES: usize = 8;

/// Adds the unchanged fields of an item without a key: those on one line first, then larger ones.
pub(super) fn identify(siblings: &[Sibling], rows: &mut [Option<Row>]) {
    let mut candidates: Vec<(usize, usize)> = (0..siblings.len())
        .filter(|&place| rows[place].is_none())
        .filter_map(|place| Some((place, line_count(siblings[place].unchanged()?))))
        .collect();
    candidates.sort_by_key(|&(_, lines)| lines > 1);
    let mut left = IDENTIFYING_LINES;
    for (place, lines) in candidates {
        let sibling = &siblings[place];
        let node = sibling.state.versions()[1];
        if left > 0 && (lines > left || node.is_scalar()) {
            (rows[place], left) = (sibling.glance(), left - 1);
        } else if lines <= left {
            let whole = sibling.place.value(node).map(|value| Body::Whole(Mark::Same, value));
            (rows[place], left) = (whole.map(|body| sibling.with_body(body)), left - lines);
        }
    }
}

/// How many lines `node` takes under a key. Past [`IDENTIFYING_LINES`] the count is rough.
fn line_count(node: &Node) -> usize {
    let sum = |lines: &mut dyn Iterator<Item = usize>| lines.take(IDENTIFYING_LINES).sum::<usize>();
    match node.value() {
        Value::Map(map) => 1 + sum(&mut map.entries().iter().map(|(_, value)| line_count(value))),
        Value::List(items) if inline::short_list(node).is_none() => {
            // The first entry of an item shares its line with the dash.
            let dash_lines =
                |item: &Node| usize::from(item.as_map().is_some() && item.has_children());
            1 + sum(&mut items.iter().map(|item| line_count(item) - dash_lines(item)))
        }
        Value::String(text) if text.trim_end().contains('\n') => 1 + text.lines().count(),
        _ => 1,
    }
}

/// For each sibling, whether it is among the `context` unchanged ones before or after a change.
pub(super) fn near_changes(siblings: &[Sibling], context: usize) -> Vec<bool> {
    let mut is_near = vec![false; siblings.len()];
    let mut sweep = |places: &mut dyn Iterator<Item = usize>| {
        let mut left = 0;
        for place in places {
            if !siblings[place].state.is_same() {
                left = context;
            } else if left > 0 && siblings[place].unchanged().is_some() {
                (is_near[place], left) = (true, left - 1);
            }
        }
    };
    sweep(&mut (0..siblings.len()));
    sweep(&mut (0..siblings.len()).rev());
    // A flag says what the argument after it is.
    for (place, pair) in siblings.windows(2).enumerate() {
        let is_flag = |text: &str| text.starts_with('-') && !text.contains(['=', ' ']);
        is_near[place] |= matches!(pair[1].state, State::Changed(it) if it.new.as_str().is_none_or(|it| !it.starts_with('-')) && it.new.is_scalar())
            && matches!(pair[0].step, Step::Index(_))
            && pair[0].unchanged().and_then(Node::as_str).is_some_and(is_flag);
    }
    is_near
}
