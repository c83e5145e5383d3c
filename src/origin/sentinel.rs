//! Stand-ins for values. Where they come out in a field, they show how it is put together:
//!
//! ```text
//! rendered   zq7001qz:97.7002.89
//! declared   example.com/web:1.4
//! live       example.com/web:1.5     so the second key must be 1.5
//! ```

use std::ops::Range;

use foldhash::HashSet;

use super::field::text_of;
use super::values::Key;
use crate::report::Edit;
use crate::yaml::{Node, Reading, Value, read_stream};

/// Templates loop over counts, and print a million as `1e+06`, so our numbers stay small.
const FIRST_NUMBER: i64 = 7001;

/// A key that may have a part in a field.
#[derive(Clone, PartialEq)]
pub struct Suspect {
    pub key: Key,
    pub value: Node,
    /// The part of the value to replace, if that is YAML text which must stay whole.
    pub part: Option<Range<usize>>,
}

/// A field's text, cut at the sentinels in it.
pub struct Pattern<'t> {
    /// What stands before the first.
    opening: &'t str,
    /// The place of each among the suspects, and the text after it.
    slots: Vec<(usize, &'t str)>,
}

impl Suspect {
    /// The text that it puts into a field.
    pub fn text(&self) -> String {
        let whole = if self.value.is_null() { String::new() } else { text_of(&self.value) };
        self.part.clone().map_or(whole.clone(), |part| whole[part].into())
    }

    pub fn is_blank(&self) -> bool {
        self.text().trim().is_empty()
    }

    /// The edit that puts `value` in its place.
    pub fn set_to(&self, value: Node) -> Edit {
        let value = match (self.part.clone(), self.value.as_str()) {
            (Some(part), Some(whole)) => {
                [&whole[..part.start], &text_of(&value), &whole[part.end..]]
                    .concat()
                    .as_str()
                    .into()
            }
            _ => value,
        };
        Edit { key: self.key.clone(), value }
    }

    /// What it must be to come out as `text`. It now comes out as `now`.
    pub fn value_for(&self, text: &str, now: &str) -> Node {
        let parsed =
            read_stream(text.into(), Reading::Whole).documents.pop().filter(Node::is_scalar);
        match (self.value.as_str(), parsed) {
            _ if self.part.is_some() => text.into(),
            // `toYaml` has put quotes around it.
            (Some(own), Some(parsed)) if own != now && text.starts_with(['"', '\'']) => parsed,
            (None, Some(parsed)) if !self.value.is_null() && text_of(&parsed) == text => parsed,
            _ => text.into(),
        }
    }
}

/// For each of `suspects`, a value of its shape that does not stand in `text`.
pub fn sentinels(suspects: &[Suspect], text: &str) -> Vec<Node> {
    let numbers = (FIRST_NUMBER..).filter(|number| !text.contains(&number.to_string()));
    let sentinel = |(suspect, number): (&Suspect, i64)| {
        let name = suspect.key.last().and_then(|it| it.as_key()).unwrap_or_default().to_lowercase();
        match suspect.value.value() {
            Value::Int(_) | Value::Float(_) => Value::Int(number).into(),
            // `semverCompare` fails on anything else.
            _ if name.ends_with("tag") || name.contains("version") => {
                format!("97.{number}.89").as_str().into()
            }
            _ => format!("zq{number}qz").as_str().into(),
        }
    };
    suspects.iter().zip(numbers).map(sentinel).collect()
}

impl<'t> Pattern<'t> {
    pub fn of(text: &'t str, sentinels: &[Node]) -> Self {
        let mut found: Vec<(usize, usize, usize)> = Vec::new();
        let lowercase = text.to_ascii_lowercase();
        for (place, sentinel) in sentinels.iter().map(text_of).enumerate() {
            found.extend(
                lowercase.match_indices(&sentinel).map(|(at, it)| (at, at + it.len(), place)),
            );
        }
        found.sort();
        found.dedup_by(|next, kept| next.0 < kept.1);
        let starts = found.iter().skip(1).map(|it| it.0).chain([text.len()]);
        Self {
            opening: &text[..found.first().map_or(text.len(), |it| it.0)],
            slots: found
                .iter()
                .zip(starts)
                .map(|(&(_, end, place), next)| (place, &text[end..next]))
                .collect(),
        }
    }

    /// For each slot, the place of its suspect.
    pub fn places(&self) -> impl Iterator<Item = usize> {
        self.slots.iter().map(|(place, _)| *place)
    }

    /// What each slot must hold to give `text`. Where there is a choice, it keeps what it holds `now`.
    pub fn fill<'x>(&self, text: &'x str, now: &[&str]) -> Option<Vec<&'x str>> {
        let mut fillings = Vec::new();
        self.fill_from(
            text.strip_prefix(self.opening)?,
            now,
            &mut fillings,
            &mut HashSet::default(),
        )
        .then_some(fillings)
    }

    fn fill_from<'x>(
        &self,
        rest: &'x str,
        now: &[&str],
        fillings: &mut Vec<&'x str>,
        dead_ends: &mut HashSet<(usize, usize)>,
    ) -> bool {
        let slot = fillings.len();
        let Some((_, after)) = self.slots.get(slot) else { return rest.is_empty() };
        if !dead_ends.insert((slot, rest.len())) {
            return false;
        }
        let kept = now.get(slot).filter(|it| rest.starts_with(**it)).map(|it| it.len());
        // Only a slot that is alone may be empty, or take in further lines.
        let (least, most) = if self.slots.len() == 1 {
            (0, rest.len())
        } else {
            (1, rest.find('\n').unwrap_or(rest.len()))
        };
        kept.into_iter().chain(least..=most).any(|length| {
            let Some(next) = rest.get(length..).and_then(|it| it.strip_prefix(after)) else {
                return false;
            };
            fillings.push(&rest[..length]);
            self.fill_from(next, now, fillings, dead_ends) || fillings.pop().is_none()
        })
    }
}
