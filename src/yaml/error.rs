//! Why text could not be read. No cause holds any of that text, since it may be a secret.

use super::{MAX_ALIAS_NODES, MAX_BYTES, MAX_DEPTH};

/// A cause and its place.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[error("line {line}: {cause}")]
pub struct ReadError {
    /// The line, counted from one.
    pub line: usize,
    /// What is wrong there.
    pub cause: Cause,
}

impl ReadError {
    pub(super) fn at_offset(text: &str, offset: usize, cause: Cause) -> Self {
        let before = &text.as_bytes()[..offset.min(text.len())];
        Self { line: memchr::memchr_iter(b'\n', before).count() + 1, cause }
    }

    /// The same error, in a text that has `lines` more lines at its start.
    pub(super) fn below(mut self, lines: usize) -> Self {
        self.line += lines;
        if let Cause::Syntax { inside: Some((_, line)), .. } = &mut self.cause {
            *line += lines;
        }
        self
    }
}

/// What is wrong with the text.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[allow(missing_docs, reason = "each message describes its variant")]
pub enum Cause {
    #[error("{problem}{}", .inside.map(|(what, line)| format!(" ({what} from line {line})")).unwrap_or_default())]
    Syntax { problem: &'static str, inside: Option<(&'static str, usize)> },
    #[error("invalid JSON: {0}")]
    Json(String),
    #[error("the text is neither UTF-8 nor UTF-16 with a byte order mark; save it as UTF-8")]
    Encoding,
    #[error("a control character is not allowed here; if this is text, save it as UTF-8")]
    ControlCharacter,
    #[error("`---` runs into the text after it; a template may have swallowed a line break")]
    Separator,
    #[error("an alias names no earlier anchor; quote a string that starts with `*`")]
    UnknownAlias,
    #[error("`<<` takes a mapping or a list of mappings")]
    Merge,
    #[error("a key must be a string, a number or a boolean; is this an unrendered template?")]
    Key,
    #[error("the value does not fit its tag")]
    Tag,
    #[error("JSON, and so Kubernetes, has no infinity or NaN; quote it if it is a string")]
    NotFinite,
    #[error("lists and mappings nest deeper than the limit of {MAX_DEPTH}")]
    TooDeep,
    #[error("aliases expand past the limit of {MAX_ALIAS_NODES} nodes or {} MiB", MAX_BYTES >> 20)]
    AliasExpansion,
    #[error("the input is larger than the limit of {} MiB", MAX_BYTES >> 20)]
    TooLarge,
}
