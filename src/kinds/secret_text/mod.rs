//! Finds the secrets inside a string: a configuration file, a script, an argument or a URL.

mod known;
mod manifests;
mod named;
mod shapes;

use std::ops::Range;

pub use known::Known;

/// The byte ranges of `text` that must not be printed, in order and apart.
pub fn secrets_in(text: &str) -> Vec<Range<usize>> {
    secrets_and_copies_in(text, &Known::default())
}

/// The same, with each place where one of the `known` secrets stands.
pub fn secrets_and_copies_in(text: &str, known: &Known) -> Vec<Range<usize>> {
    let mut found = known.places_in(text);
    // Most values are one short word, which has no room for a name and a secret.
    if found.is_empty()
        && text.len() < shapes::MIN_TOKEN_BYTES
        && !text.bytes().any(|byte| byte <= b' ' || b":=>\"'[,".contains(&byte))
    {
        return found;
    }
    shapes::find(text, &mut found);
    named::find(text, &mut found);
    manifests::find(text, &mut found);

    found.retain(|range| !range.is_empty());
    found.sort_by_key(|range| range.start);
    found.dedup_by(|next, kept| {
        let overlaps = next.start <= kept.end;
        if overlaps {
            kept.end = kept.end.max(next.end);
        }
        overlaps
    });
    found
}

/// A message from another program, with `***` for each secret in it.
pub fn without_secrets(text: &str) -> String {
    let mut shown = text.to_owned();
    secrets_in(text).into_iter().rev().for_each(|secret| shown.replace_range(secret, "***"));
    shown
}

/// One line of a text, without its line break.
#[derive(Clone, Copy)]
struct Line<'t> {
    start: usize,
    text: &'t str,
}

impl<'t> Line<'t> {
    /// The lines of `text` from the offset `start` on.
    fn all_from(text: &'t str, start: usize) -> impl Iterator<Item = Self> {
        text[start..].split_inclusive('\n').scan(start, |next, line| {
            let start = std::mem::replace(next, *next + line.len());
            Some(Self { start, text: line.trim_ascii_end() })
        })
    }

    fn end(self) -> usize {
        self.start + self.text.len()
    }

    fn indent(self) -> usize {
        self.text.len() - self.text.trim_ascii_start().len()
    }

    /// The line after its indentation and any list dashes.
    fn content(self) -> &'t str {
        let mut content = self.text.trim_ascii_start();
        while let Some(rest) = content.strip_prefix("- ") {
            content = rest.trim_ascii_start();
        }
        content
    }

    fn content_column(self) -> usize {
        self.text.len() - self.content().len()
    }

    /// The lines of `text` that are nested under this one, or continue it.
    fn nested(self, text: &'t str) -> impl Iterator<Item = Self> {
        let column = self.content_column();
        let below = Self::all_from(text, self.start).skip(1).filter(|line| !line.text.is_empty());
        below.take_while(move |line| line.indent() > column)
    }
}
