//! Counts and lists, in words.

use std::fmt;

/// How many of a list are named.
const MAX_NAMED: usize = 3;

/// `2 rolling, 1 unknown`, without what there is none of.
pub fn counts(parts: impl IntoIterator<Item = (usize, impl fmt::Display)>) -> String {
    let parts = parts.into_iter().filter(|(count, _)| *count > 0);
    parts.map(|(count, what)| format!("{count} {what}")).collect::<Vec<_>>().join(", ")
}

/// `1 object` or `2 objects`.
pub fn plural(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

/// `a, b, c and 2 more`.
pub fn some_of(names: Vec<String>) -> String {
    match names.split_at(names.len().min(MAX_NAMED)) {
        (named, []) => named.join(", "),
        (named, rest) => format!("{} and {} more", named.join(", "), rest.len()),
    }
}
