//! From the text of a path to its steps.

use std::str::FromStr;

use super::{Path, Scope, Step};
use crate::yaml::{Text, events, print};

/// Why some text is not a path.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[error("`{}` is not a path: {problem}", print::harmless(.text))]
pub struct PathError {
    text: String,
    problem: Problem,
}

type Problem = &'static str;

const UNCLOSED: Problem = "a `[` or a quote is not closed";

impl FromStr for Path {
    type Err = PathError;

    fn from_str(text: &str) -> Result<Self, PathError> {
        parse(text.trim()).map_err(|problem| PathError { text: text.to_owned(), problem })
    }
}

/// Cuts `a.b,c[x=1,y=2]` at the commas between paths.
pub fn split_list(text: &str) -> impl Iterator<Item = &str> {
    let mut start = 0;
    let ends = outside_brackets(text, ',').chain([text.len()]);
    let paths = ends.map(move |end| &text[std::mem::replace(&mut start, end + 1)..end]);
    paths.filter(|path| !path.trim().is_empty())
}

/// The offsets of `wanted` outside brackets and quotes.
fn outside_brackets(text: &str, wanted: char) -> impl Iterator<Item = usize> {
    let mut resume_at = 0;
    text.char_indices().filter_map(move |(at, character)| {
        if at >= resume_at && character == '[' {
            let rest = bracket(&text[at + 1..]).map_or("", |(_, rest)| rest);
            resume_at = text.len() - rest.len();
        }
        (at >= resume_at && character == wanted).then_some(at)
    })
}

fn parse(text: &str) -> Result<Path, Problem> {
    let start = text.strip_prefix('.').unwrap_or(text);
    if start.starts_with(['"', '\'']) {
        return Err("leave out the quotes around it");
    }
    if start.starts_with("$.") || start.starts_with("$[") || start.starts_with('/') {
        return Err("write it with dots and from the root, as in spec.replicas");
    }
    // The last colon ends the scope, since names such as `system:node` hold colons too.
    let (scope, mut rest) = match outside_brackets(text, ':').last() {
        Some(colon) => (Some(scope(&text[..colon])?), &text[colon + 1..]),
        None if text.is_empty() => return Err("it is empty"),
        None => (None, text),
    };
    let mut steps = Vec::new();
    while !rest.is_empty() {
        let after_dot = rest.strip_prefix('.');
        let step;
        (step, rest) = match after_dot.unwrap_or(rest).strip_prefix('[') {
            Some(inside) => bracket(inside)?,
            None if after_dot.is_some() || steps.is_empty() => word(after_dot.unwrap_or(rest))?,
            None => return Err("a `.` or a `[` must follow `]`"),
        };
        steps.push(step);
    }
    Ok(Path { scope, steps })
}

fn scope(text: &str) -> Result<Scope, Problem> {
    let parts: Vec<Text> = text.split('/').map(Text::from).collect();
    let is_kind = parts[0].chars().all(|c| c.is_ascii_alphanumeric() || c == '*');
    if !is_kind || parts.len() > 3 || parts.iter().any(Text::is_empty) {
        return Err("`Kind` or `Kind/name` goes before a colon; write a key with one as [\"a:b\"]");
    }
    let (kind, name) = (parts[0].clone(), parts[1..].last().cloned());
    Ok(Scope { kind, namespace: (parts.len() == 3).then(|| parts[1].clone()), name })
}

fn word(text: &str) -> Result<(Step, &str), Problem> {
    match text.split_at(text.find(['.', '[']).unwrap_or(text.len())) {
        ("", _) => Err("a key is missing; `**` stands for any depth"),
        (word, _) if word.contains([']', '"', ',']) => {
            Err("it holds a stray `]`, `\"` or `,`; write a key with one as [\"a,b\"]")
        }
        (word, _) if word.trim() != word => {
            Err("a key has a space at its edge; write that as [\" a\"]")
        }
        ("**", rest) => Ok((Step::AnyDepth, rest)),
        (word, rest) => Ok((Step::Word(word.into()), rest)),
    }
}

/// Reads what follows a `[`, through its `]`.
fn bracket(text: &str) -> Result<(Step, &str), Problem> {
    let (first, mut rest) = literal(text, &['=', ']'])?;
    if let Some(rest) = rest.strip_prefix(']') {
        let step = match (first.as_str(), first.parse()) {
            _ if text.starts_with(['"', '\'']) => Step::Key(first),
            ("*" | "", _) => Step::AnyItem,
            (_, Ok(index)) => Step::Index(index),
            // A shell has eaten the quotes.
            _ => Step::Key(first),
        };
        return Ok((step, rest));
    }
    let (mut fields, mut field) = (Vec::new(), first);
    loop {
        let value;
        (value, rest) = literal(rest.strip_prefix('=').ok_or(UNCLOSED)?, &[',', ']'])?;
        if !super::is_bare(&field, "_-") {
            return Err("an item is chosen as [0], [*] or [name=app]");
        }
        fields.push((field, value));
        if let Some(rest) = rest.strip_prefix(']') {
            return Ok((Step::Select(fields), rest));
        }
        (field, rest) = literal(rest.strip_prefix(',').ok_or(UNCLOSED)?, &['=', ']'])?;
    }
}

/// Reads a quoted string, or else the text before one of `stops`.
fn literal<'t>(text: &'t str, stops: &[char]) -> Result<(Text, &'t str), Problem> {
    let Some(quote) = text.chars().next().filter(|first| matches!(first, '"' | '\'')) else {
        let (bare, rest) = text.split_at(text.find(stops).ok_or(UNCLOSED)?);
        return Ok((bare.trim().into(), rest));
    };
    let mut is_escaped = false;
    let closes = |character| {
        let closes = character == quote && !is_escaped;
        is_escaped = character == '\\' && quote == '"' && !is_escaped;
        closes
    };
    let (quoted, rest) = text.split_at(text[1..].find(closes).ok_or(UNCLOSED)? + 2);
    let node = events::parse_fragment(quoted, 0).ok_or("a quoted key has an unknown escape")?;
    Ok((node.as_str().unwrap_or_default().into(), rest))
}
