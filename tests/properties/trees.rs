//! Random trees, and random edits to them. Few names and values are used, so that they collide.

use fastrand::Rng;
use structured_yaml_diff::yaml::{Node, Text, Value};

use super::pick;

const KEYS: &[&str] = &[
    "name", "name", "id", "port", "protocol", "ports", "env", "spec", "a", "b", "c", "on", "1",
    "null", "a b", "a: b", "-", "#", "<<", "é", "helm.sh/chart", "", "...", "description",
];
const WORDS: &[&str] = &[
    "app", "web", "TCP", "UDP", "x", "yes", "0644", "1e3", "~", "", " ", "a: b", "# no", "- x",
    "it's", "\"", "\\", "---", "...", "|", ">", "{}", "[", "*a", "&a", "!t", "%", "é", "日本", "=",
    "a#b", "a:b", "1_0", ".5", "-.inf", "?",
];
const RARE_WORDS: &[&str] =
    &["\t", "\r", "\u{2028}", "\u{85}", "\u{1b}[31m", "\u{202e}", "\u{feff}"];

pub fn text(rng: &mut Rng) -> String {
    let mut text = String::new();
    for place in 0..pick(rng, &[1, 1, 1, 2, 3, 8]) {
        if place > 0 {
            text += pick(rng, &[" ", " ", " ", "\n", "\n", "\n  ", "\n\n", "", " \n"]);
        }
        let words = if rng.u8(..60) == 0 { RARE_WORDS } else { WORDS };
        text += pick(rng, words);
    }
    text + pick(rng, &["", "", "", "", "", "\n", "\n", "\n\n"])
}

pub fn tree(rng: &mut Rng, depth: usize) -> Node {
    match rng.u8(if depth == 0 { 0..6 } else { 0..14 }) {
        0 => pick(rng, &[Value::Null, Value::Bool(true), Value::Float(0.5)]).into(),
        1 => Value::Int(rng.i64(-1..4)).into(),
        2..6 => text(rng).as_str().into(),
        6 => serde_json::to_string(&mapping(rng, depth - 1)).unwrap().as_str().into(),
        7 => (0..rng.u8(..5)).map(|_| tree(rng, depth - 1)).collect(),
        8..10 => (0..rng.u8(..6)).map(|_| mapping(rng, depth - 1)).collect(),
        _ => mapping(rng, depth - 1),
    }
}

pub fn mapping(rng: &mut Rng, depth: usize) -> Node {
    (0..rng.u8(..5)).map(|_| (Text::from(pick(rng, KEYS)), tree(rng, depth))).collect()
}

/// A mapping with something in it.
pub fn document(rng: &mut Rng) -> Node {
    (0..rng.u8(1..5)).map(|_| (Text::from(pick(rng, KEYS)), tree(rng, 3))).collect()
}

/// `node` with children added, removed, copied, moved and replaced throughout.
pub fn edited(rng: &mut Rng, node: &Node) -> Node {
    match node.value() {
        Value::Map(map) => {
            let fresh = |rng: &mut Rng| (Text::from(pick(rng, KEYS)), tree(rng, 1));
            let edit =
                |rng: &mut Rng, (key, value): &(Text, Node)| (key.clone(), edited(rng, value));
            edited_children(rng, map.entries(), fresh, edit).into_iter().collect()
        }
        Value::List(items) => {
            edited_children(rng, items, |rng| tree(rng, 2), edited).into_iter().collect()
        }
        Value::String(old) if rng.u8(..6) == 0 => {
            let (word, replacement) = (pick(rng, WORDS), pick(rng, WORDS));
            old.replacen(word, replacement, 1).as_str().into()
        }
        _ if rng.u8(..8) == 0 => tree(rng, 1),
        _ => node.clone(),
    }
}

fn edited_children<T: Clone>(
    rng: &mut Rng,
    children: &[T],
    fresh: impl Fn(&mut Rng) -> T,
    edit: impl Fn(&mut Rng, &T) -> T,
) -> Vec<T> {
    let mut children: Vec<T> = (children.iter())
        .map(|child| if rng.bool() { edit(rng, child) } else { child.clone() })
        .collect();
    let count = children.len();
    match rng.u8(..10) {
        0 => children.insert(rng.usize(..=count), fresh(rng)),
        1 if count > 0 => drop(children.remove(rng.usize(..count))),
        2 if count > 0 => children.insert(rng.usize(..=count), pick(rng, &children)),
        3 => rng.shuffle(&mut children),
        _ => {}
    }
    children
}

/// `node` with `plant` somewhere in it: as a new entry or item, or in place of a scalar.
pub fn planted(rng: &mut Rng, node: &Node, plant: &Node) -> Node {
    let descends = node.has_children() && rng.u8(..5) > 0;
    match node.value() {
        Value::Map(map) => {
            let mut entries = map.entries().to_vec();
            if descends {
                let place = rng.usize(..entries.len());
                entries[place].1 = planted(rng, &entries[place].1, plant);
            } else {
                entries.insert(rng.usize(..=entries.len()), ("planted".into(), plant.clone()));
            }
            entries.into_iter().collect()
        }
        Value::List(items) => {
            let mut items = items.to_vec();
            if descends {
                let place = rng.usize(..items.len());
                items[place] = planted(rng, &items[place], plant);
            } else {
                items.insert(rng.usize(..=items.len()), plant.clone());
            }
            items.into_iter().collect()
        }
        _ => plant.clone(),
    }
}
