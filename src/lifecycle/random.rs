//! Blanks what differs between two renders of the same source, so that it is never a change.

use base64::prelude::{BASE64_STANDARD, Engine};

use crate::yaml::{Node, Value};

const RANDOM: &str = "(random)";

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

/// Less than a line will not do: two times of one day share their date, and the next day's has another.
fn common_lines(ours: &str, theirs: &str) -> String {
    let [our_lines, their_lines] = [ours, theirs].map(|text| text.split('\n').collect::<Vec<_>>());
    // Two certificates share some lines by chance.
    if our_lines.len() != their_lines.len() || ours.contains("-----BEGIN") {
        return RANDOM.into();
    }
    let lines = our_lines.into_iter().zip(their_lines);
    lines
        .map(|(ours, theirs)| if ours == theirs { ours } else { RANDOM })
        .collect::<Vec<_>>()
        .join("\n")
}
