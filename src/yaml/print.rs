//! YAML that Kubernetes reads back to the same value, and in which nothing
//! is invisible or can act on a terminal.

use std::borrow::Cow;
use std::fmt::Write;

use super::{Node, Value, scalar};

/// A scalar, `{}` or `[]`. A list or mapping with children is `[…]` or `{…}`.
pub fn one_line(node: &Node) -> Cow<'_, str> {
    match node.value() {
        Value::Null => "null".into(),
        Value::Bool(flag) => flag.to_string().into(),
        Value::Int(number) => number.to_string().into(),
        Value::Float(number) => format!("{number:?}").into(),
        Value::String(text) => string(text),
        Value::List(_) => if node.has_children() { "[…]" } else { "[]" }.into(),
        Value::Map(_) => if node.has_children() { "{…}" } else { "{}" }.into(),
    }
}

/// All of `node` in block style.
pub fn document(node: &Node) -> String {
    let indented = |text: &str| {
        text.lines()
            .map(|line| format!("  {line}").trim_end().to_owned() + "\n")
            .collect::<String>()
    };
    let entry = |(key, value): &(super::Text, Node)| match value.has_children() {
        true => format!("{}:\n{}", string(key), indented(&document(value))),
        false => format!("{}: {}", string(key), document(value)),
    };
    let item = |item: &Node| match item.has_children() {
        true => indented(&document(item)).replacen("  ", "- ", 1),
        false => format!("- {}", document(item)),
    };
    let is_tidy = |text: &str| {
        text.split('\n').all(|line| !needs_escapes(line) && !line.ends_with(' '))
            && !text.starts_with([' ', '\n'])
    };
    match node.value() {
        Value::String(text) if text.contains('\n') && !text.ends_with("\n\n") && is_tidy(text) => {
            format!("|{}\n{}", if text.ends_with('\n') { "" } else { "-" }, indented(text))
        }
        _ if !node.has_children() => format!("{}\n", one_line(node)),
        _ => node
            .entries_at(&[])
            .iter()
            .map(entry)
            .chain(node.items_at(&[]).iter().map(item))
            .collect(),
    }
}

/// A string, quoted only if it must be. The choice of quotes is kubectl's.
pub fn string(text: &str) -> Cow<'_, str> {
    if needs_escapes(text) || text == "<<" || scalar::resolve_non_string(text).is_some() {
        double_quoted(text).into()
    } else if is_plain(text) {
        text.into()
    } else {
        format!("'{}'", text.replace('\'', "''")).into()
    }
}

fn is_plain(text: &str) -> bool {
    let starts_well = match text.as_bytes() {
        [b'-' | b'?' | b':'] | [b'-' | b'?' | b':', b' ', ..] => false,
        [b'-', b'-', b'-', ..] | [b'.', b'.', b'.', ..] => false,
        [first, ..] => !b" #&*!|>'\"%@`,[]{}".contains(first),
        [] => false,
    };
    let breaks_off = |pair: &[u8]| pair == b": " || pair == b" #";
    starts_well && !text.ends_with([' ', ':']) && !text.as_bytes().windows(2).any(breaks_off)
}

/// A string in double quotes, with escapes.
pub fn double_quoted(text: &str) -> String {
    let mut quoted = String::with_capacity(text.len() + 2);
    quoted.push('"');
    for character in text.chars() {
        let code = u32::from(character);
        match character {
            '"' | '\\' => quoted.extend(['\\', character]),
            '\n' => quoted.push_str("\\n"),
            '\r' => quoted.push_str("\\r"),
            '\t' => quoted.push_str("\\t"),
            _ if !is_invisible(character) => quoted.push(character),
            _ if code <= 0xffff => _ = write!(quoted, "\\u{code:04X}"),
            _ => _ = write!(quoted, "\\U{code:08X}"),
        }
    }
    quoted.push('"');
    quoted
}

/// A name or file name inside a message: as it is, or quoted if it could disturb the line.
pub fn harmless(text: &str) -> Cow<'_, str> {
    if needs_escapes(text) { double_quoted(text).into() } else { text.into() }
}

/// Whether `text` holds a line break, a tab or anything else that is [invisible](is_invisible).
pub fn needs_escapes(text: &str) -> bool {
    let is_printable_ascii = |all, byte| all & (b' '..=b'~').contains(&byte);
    !text.bytes().fold(true, is_printable_ascii) && text.chars().any(is_invisible)
}

/// Whether a character controls the terminal, turns text around, has no width or poses as a space.
pub fn is_invisible(character: char) -> bool {
    character.is_control()
        || (character.is_whitespace() && character != ' ')
        || matches!(
            u32::from(character),
            0xad | 0x34f | 0x61c | 0x115f | 0x1160 | 0x17b4 | 0x17b5 | 0x180b..=0x180f
                | 0x200b..=0x200f | 0x202a..=0x202e | 0x2060..=0x206f | 0x2800 | 0x3164
                | 0xfe00..=0xfe0f | 0xfeff | 0xffa0 | 0xfff0..=0xfffb | 0xfffe | 0xffff
                | 0x1bca0..=0x1bca3 | 0x1d173..=0x1d17a | 0xe0000..=0xe0fff
        )
}
