//! Blanks what differs between two renders of the same source, so that it is never a change.

use base64::prelude::{BASE64_STANDARD, Engine};

use crate::yaml::{Node, Value};

const RANDOM: &str = "(random)";
/// No random word of letters, digits or base64 holds any of these.
const WORD_ENDS: [char; 8] = [' ', '"', '\'', ',', ';', '@', '&', '?'];

/// The object `first`, without what came out differently in `second`.
pub fn blanked(first: &Node, second: &Node) -> Node {
    let object = common(first, second);
    if first.str_at(&["kind"]) != Some("Secret") || first.get("data") == second.get("data") {
        return object;
    }
    // A file in a Secret may have one random line, and the others still count.
    let decoded =
        |node: &Node| String::from_utf8(BASE64_STANDARD.decode(node.as_str()?).ok()?).ok();
    first.entries_at(&["data"]).iter().fold(object, |object, (key, value)| {
        match decoded(value).zip(second.at(&["data", key]).and_then(decoded)) {
            Some((ours, theirs)) if ours != theirs => {
                let text = BASE64_STANDARD.encode(common_lines(&ours, &theirs));
                object.with(&["data", key], text.as_str().into())
            }
            _ => object,
        }
    })
}

fn common(first: &Node, second: &Node) -> Node {
    match (first.value(), second.value()) {
        _ if first == second => first.clone(),
        (Value::Map(ours), Value::Map(theirs)) => {
            let entry = |((key, value), place): (&(_, Node), Option<usize>)| match place {
                Some(place) => (Clone::clone(key), common(value, &theirs.entries()[place].1)),
                None => (RANDOM.into(), RANDOM.into()),
            };
            ours.entries().iter().zip(ours.places_in(theirs)).map(entry).collect()
        }
        (Value::List(ours), Value::List(theirs)) if ours.len() == theirs.len() => {
            ours.iter().zip(theirs.iter()).map(|(ours, theirs)| common(ours, theirs)).collect()
        }
        (Value::String(ours), Value::String(theirs)) => common_lines(ours, theirs).as_str().into(),
        _ => RANDOM.into(),
    }
}

fn common_lines(ours: &str, theirs: &str) -> String {
    let [ours, theirs] = [ours, theirs].map(lines);
    if ours.len() != theirs.len() {
        return RANDOM.into();
    }
    ours.into_iter().zip(theirs).map(|(ours, theirs)| common_words(ours, theirs)).collect()
}

/// A PEM block counts as one line, since two certificates share some lines by chance.
fn lines(mut text: &str) -> Vec<&str> {
    let mut lines = Vec::new();
    while let Some(line) = text.split_inclusive('\n').next() {
        let end = line.contains("-----BEGIN").then(|| text.find("-----END")).flatten();
        let (line, rest) = text.split_at(end.unwrap_or(0).max(line.len()));
        lines.push(line);
        text = rest;
    }
    lines
}

/// The words before the first that differs, and those after the last.
fn common_words(ours: &str, theirs: &str) -> String {
    if ours == theirs {
        return ours.into();
    }
    let line_break = if ours.ends_with('\n') { "\n" } else { "" };
    let [our_words, their_words] =
        [ours, theirs].map(|line| line.split_inclusive(WORD_ENDS).collect::<Vec<_>>());
    let before = our_words.iter().zip(&their_words).take_while(|(a, b)| a == b).count();
    let (rest, their_rest) = (&our_words[before..], &their_words[before..]);
    let after = rest.iter().rev().zip(their_rest.iter().rev()).take_while(|(a, b)| a == b).count();
    let (random, after) = rest.split_at(rest.len() - after);
    // Two times of one day share the date beside them, and the next day's has another.
    let is_time =
        |word: &&str| word.split_once(':').is_some_and(|(hour, _)| hour.parse::<u8>().is_ok());
    if random.iter().any(is_time) || ours.contains("-----BEGIN") {
        return [RANDOM, line_break].concat();
    }
    let end = if after.is_empty() { &[line_break] } else { after };
    [&our_words[..before], &[RANDOM], end].concat().concat()
}
