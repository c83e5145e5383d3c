//! Edits of `chant.yaml` that leave its other lines and its comments as they are.

use std::ops::Range;

use crate::yaml::path::Path;
use crate::yaml::{Node, Positions, Reading, read_stream};

/// `text` with the entry at `keys` as `other` has it. If it lacks the entry, that becomes the first
/// of its mapping. A layout that this cannot handle, such as flow style, gives nothing.
pub fn with_entry_of(text: &str, other: &str, keys: &[&str]) -> Option<String> {
    let (theirs, their_indent) = entry(other, keys)?;
    let (place, indent) = entry(text, keys).or_else(|| match keys.split_last()? {
        (_, []) => Some((text.len()..text.len(), 0)),
        (_, above) => {
            let first = root(text)?.entries_at(above).first()?.0.clone();
            let (first, indent) = entry(text, &[above, &[first.as_str()]].concat())?;
            Some((first.start..first.start, indent))
        }
    })?;
    let line_break = if text.contains("\r\n") { "\r\n" } else { "\n" };
    let shifted = |line: &str| match line.trim().is_empty() {
        true => line_break.to_owned(),
        false => format!(
            "{}{}{line_break}",
            " ".repeat(indent),
            &line[their_indent.min(indent_of(line))..]
        ),
    };
    let lines: String = other[theirs].lines().map(shifted).collect();
    let gap = if text[..place.start].is_empty() || text[..place.start].ends_with('\n') {
        ""
    } else {
        line_break
    };
    let edited = format!("{}{gap}{lines}{}", &text[..place.start], &text[place.end..]);
    let expected =
        root(text).unwrap_or_else(Node::empty_map).with(keys, root(other)?.at(keys)?.clone());
    (root(&edited)? == expected).then_some(edited)
}

/// The lines of the entry at `keys`, and how far its key is indented.
fn entry(text: &str, keys: &[&str]) -> Option<(Range<usize>, usize)> {
    let position = Positions::of_documents(text).first()?.of(&Path::of_keys(keys).steps)?;
    let (indent, mut lines) = (position.column - 1, text.split_inclusive('\n'));
    let start: usize = lines.by_ref().take(position.line - 1).map(str::len).sum();
    let mut end = start + lines.next()?.len();
    let mut at = end;
    for line in lines {
        at += line.len();
        match line.trim() {
            content if content.is_empty() || content.starts_with('#') => {}
            content
                if indent_of(line) > indent
                    || (indent_of(line) == indent && content.split(' ').next() == Some("-")) =>
            {
                end = at
            }
            _ => break,
        }
    }
    Some((start..end, indent))
}

fn indent_of(line: &str) -> usize {
    line.len() - line.trim_start_matches(' ').len()
}

pub fn root(text: &str) -> Option<Node> {
    let stream = read_stream(text.into(), Reading::Whole);
    stream.documents.into_iter().next().filter(|_| stream.unreadable.is_empty())
}
