//! Covers the secrets and certificates inside values.
//!
//! Text is compared before it is covered, so a changed password still shows as a changed line:
//!
//! ```text
//! -  password: *** (before)
//! +  password: *** (after)
//! ```

use std::borrow::Cow;
use std::ops::Range;

use similar::DiffTag;

use super::blobs;
use super::mask::Mask;
use super::row::{Body, ChangedText, MASK, Mark, TextLine};
use crate::diff::edit_script;
use crate::kinds::secret_text::secrets_and_copies_in;
use crate::yaml::{Node, Value, embedded_json};

const BEFORE: &str = "*** (before)";
const AFTER: &str = "*** (after)";

/// A copy of `node` with every secret in it covered. It keeps no unparsed input alive.
pub fn masked(node: &Node, mask: &Mask) -> Node {
    match node.value() {
        _ if mask.hides(node) => MASK.into(),
        Value::Map(map) => (map.entries().iter())
            .map(|(key, value)| (key.clone(), masked(value, &mask.field(key, &[map]))))
            .collect(),
        Value::List(items) => (items.iter().enumerate())
            .map(|(place, item)| masked(item, &mask.item(&[(items, place)])))
            .collect(),
        Value::String(text) => {
            let covered = Covered::new(text, mask);
            if covered.covers.is_empty() && covered.text == text.as_str() {
                return node.value().clone().into();
            }
            covered.shown().as_str().into()
        }
        scalar => scalar.clone().into(),
    }
}

/// How a value that was replaced is shown.
pub fn replaced(old: &Node, new: &Node, mask: &Mask) -> Body {
    match (old.as_str(), new.as_str(), mask.hides(old), mask.hides(new)) {
        (_, _, true, true) => Body::Replaced(BEFORE.into(), AFTER.into()),
        (Some(old), Some(new), false, false) => {
            changed_string(&Covered::new(old, mask), &Covered::new(new, mask))
        }
        // What is left of a secret annotation that has become short may be secret too.
        (Some(old), Some(new), _, _)
            if old.contains(new) && !new.is_empty() || new.contains(old) && !old.is_empty() =>
        {
            Body::Replaced(BEFORE.into(), AFTER.into())
        }
        _ => Body::Replaced(masked(old, mask), masked(new, mask)),
    }
}

/// A stretch of text that is not printed as it is.
struct Cover {
    range: Range<usize>,
    /// What to print instead, unless it is a secret.
    summary: Option<String>,
}

/// A string with its covers, which are in order and apart.
struct Covered<'t> {
    text: Cow<'t, str>,
    covers: Vec<Cover>,
}

impl<'t> Covered<'t> {
    fn new(text: &'t str, mask: &Mask) -> Self {
        let text = if mask.abridges { blobs::decode_certificates(text) } else { text.into() };
        if let Some(tree) = mask.may_open_json().then(|| embedded_json(&text)).flatten() {
            let masked = masked(&tree, &mask.json(&[&tree]));
            if masked == tree {
                return Self { text, covers: Vec::new() };
            }
            let summary = serde_json::to_string(&masked).ok();
            return Self { covers: vec![Cover { range: 0..text.len(), summary }], text };
        }
        let binary = blobs::binary(&text, mask.is_binary());
        let is_described =
            |bytes: &Vec<u8>| mask.abridges || (mask.is_on() && blobs::may_hold_key(bytes));
        if let Some(summary) =
            binary.filter(is_described).map(|bytes| blobs::describe_binary(&bytes))
        {
            return Self {
                covers: vec![Cover { range: 0..text.len(), summary: Some(summary) }],
                text,
            };
        }
        let secrets =
            if mask.is_on() { secrets_and_copies_in(&text, mask.secrets) } else { Vec::new() };
        let is_in_the_clear = |(range, _): &(Range<usize>, String)| {
            let next = secrets.partition_point(|secret| secret.end <= range.start);
            secrets.get(next).is_none_or(|secret| secret.start >= range.end)
        };
        let certificates = if mask.abridges { blobs::certificates(&text) } else { Vec::new() };
        let mut covers: Vec<Cover> = (certificates.into_iter().filter(is_in_the_clear))
            .map(|(range, summary)| Cover { range, summary: Some(summary) })
            .chain(secrets.iter().map(|range| Cover { range: range.clone(), summary: None }))
            .collect();
        covers.sort_by_key(|cover| cover.range.start);
        Self { text, covers }
    }

    fn shown(&self) -> String {
        self.show(0..self.text.len(), &mut |_| MASK)
    }

    fn covers_in(&self, range: &Range<usize>) -> &[Cover] {
        let first = self.covers.partition_point(|cover| cover.range.start < range.start);
        let count = self.covers[first..].partition_point(|cover| cover.range.start < range.end);
        &self.covers[first..][..count]
    }

    /// The text in `range` as it is printed, with `mask_of` each secret in its place.
    fn show(&self, range: Range<usize>, mask_of: &mut dyn FnMut(&str) -> &'static str) -> String {
        let (mut shown, mut at) = (String::new(), range.start);
        for cover in self.covers_in(&range) {
            shown += &self.text[at..cover.range.start];
            shown += cover
                .summary
                .as_deref()
                .unwrap_or_else(|| mask_of(&self.text[cover.range.clone()]));
            at = cover.range.end;
        }
        shown + &self.text[at.min(range.end)..range.end]
    }

    /// Masks for one side of a change, whose other side is `range` of this text. A secret that is
    /// not the same as its counterpart there gets `changed`.
    fn masks_against(
        &self,
        range: Range<usize>,
        changed: &'static str,
    ) -> impl FnMut(&str) -> &'static str {
        let mut secrets = self.covers_in(&range).iter().filter(|cover| cover.summary.is_none());
        move |secret| match secrets.next() {
            Some(other) if self.text[other.range.clone()] != *secret => changed,
            _ => MASK,
        }
    }

    /// The lines, without their line breaks. A cover makes one line of all that it spans.
    fn lines(&self) -> Vec<Range<usize>> {
        let mut covers = self.covers.iter().peekable();
        let mut is_uncovered = |at: &usize| {
            while covers.next_if(|cover| cover.range.end <= *at).is_some() {}
            covers.peek().is_none_or(|cover| cover.range.start > *at)
        };
        let breaks = memchr::memchr_iter(b'\n', self.text.as_bytes()).filter(|at| is_uncovered(at));
        let mut start = 0;
        let mut lines: Vec<_> =
            breaks.map(|end| std::mem::replace(&mut start, end + 1)..end).collect();
        lines.extend((start < self.text.len()).then_some(start..self.text.len()));
        lines
    }
}

fn changed_string(old: &Covered, new: &Covered) -> Body {
    let (old_lines, new_lines) = (old.lines(), new.lines());
    let has_secrets = || old.covers.iter().chain(&new.covers).any(|cover| cover.summary.is_none());
    if old.text == new.text
        || (old.text.contains("-----BEGIN") && !has_secrets() && old.shown() == new.shown())
    {
        return Body::Reformatted("certificate");
    }
    if old_lines.len() > 1 || new_lines.len() > 1 {
        let lines = changed_lines(old, &old_lines, new, &new_lines);
        let final_newlines = [old, new].map(|side| side.text.ends_with('\n'));
        return Body::Text(ChangedText { lines, final_newlines });
    }
    let (mut old_range, mut new_range) = (0..old.text.len(), 0..new.text.len());
    // The newline after a key or a certificate would only put its one line in quotes.
    if [old, new].iter().all(|side| !side.covers.is_empty() && side.text.ends_with("-----\n")) {
        (old_range.end, new_range.end) = (old_range.end - 1, new_range.end - 1);
    }
    let before = old.show(old_range.clone(), &mut new.masks_against(new_range.clone(), BEFORE));
    let after = new.show(new_range, &mut old.masks_against(old_range, AFTER));
    Body::Replaced(before.as_str().into(), after.as_str().into())
}

fn changed_lines(
    old: &Covered,
    old_lines: &[Range<usize>],
    new: &Covered,
    new_lines: &[Range<usize>],
) -> Vec<TextLine> {
    let newline_changed = !old.text.is_empty()
        && !new.text.is_empty()
        && old.text.ends_with('\n') != new.text.ends_with('\n');
    let lacks_newline =
        |side: &Covered, line: &Range<usize>| newline_changed && line.end == side.text.len();
    let old_units: Vec<_> =
        old_lines.iter().map(|line| (&old.text[line.clone()], lacks_newline(old, line))).collect();
    let new_units: Vec<_> =
        new_lines.iter().map(|line| (&new.text[line.clone()], lacks_newline(new, line))).collect();
    let span = |lines: &[Range<usize>]| {
        lines.first().map_or(0, |line| line.start)..lines.last().map_or(0, |line| line.end)
    };

    let (mut shown, mut number) = (Vec::new(), 1);
    for step in edit_script(&old_units, &new_units) {
        let (olds, news) = (&old_lines[step.old_range()], &new_lines[step.new_range()]);
        let is_same = step.tag() == DiffTag::Equal;
        let mut before = new.masks_against(span(news), BEFORE);
        for line in olds.iter().filter(|_| !is_same) {
            let (text, lacks_newline) =
                (old.show(line.clone(), &mut before), lacks_newline(old, line));
            shown.push(TextLine { mark: Mark::Removed, number, text, lacks_newline });
        }
        let mut after = old.masks_against(span(olds), AFTER);
        for (place, line) in news.iter().enumerate() {
            let (mark, text) = match olds.get(place).filter(|_| is_same) {
                // An unchanged line may be a secret by what used to be above it.
                Some(old_line) if new.covers_in(line).is_empty() => {
                    (Mark::Same, old.show(old_line.clone(), &mut |_| MASK))
                }
                Some(_) => (Mark::Same, new.show(line.clone(), &mut |_| MASK)),
                None => (Mark::Added, new.show(line.clone(), &mut after)),
            };
            shown.push(TextLine { mark, number, text, lacks_newline: lacks_newline(new, line) });
            number += 1 + new.text[line.clone()].matches('\n').count();
        }
    }
    shown
}
