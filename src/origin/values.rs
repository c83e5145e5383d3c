//! The values that a chart was rendered with, and edits to them.

use super::library::Vocabulary;
use crate::report::Edit;
use crate::yaml::path::Step;
use crate::yaml::{Node, Text, Value};

const GLOBAL: &str = "global";

pub type Key = Vec<Step>;

pub struct Values {
    pub tree: Node,
    /// Every key, at any depth.
    all: Vec<(Key, Node)>,
}

impl Values {
    pub fn new(tree: Node) -> Self {
        let mut all = Vec::new();
        tree.walk(&mut |key, value| {
            // Helm copies the globals into each subchart, over its own.
            let copy =
                key.iter().rposition(|step| step.as_key() == Some(GLOBAL)).filter(|at| *at > 0);
            if !key.is_empty() && copy.is_none_or(|at| tree.below(&key[at..]).is_none()) {
                all.push((key.to_vec(), value.clone()));
            }
        });
        Self { tree, all }
    }

    /// The keys that the subchart at `scope` sees, each with its own name for it and the value.
    pub fn within<'v>(
        &'v self,
        scope: &'v [Text],
    ) -> impl Iterator<Item = (&'v Key, &'v [Step], &'v Node)> {
        self.all.iter().filter_map(move |(key, value)| {
            let is_own = key.len() > scope.len()
                && scope.iter().zip(key).all(|(it, step)| step.as_key() == Some(it));
            let start = if is_own {
                Some(scope.len())
            } else {
                (key[0].as_key() == Some(GLOBAL)).then_some(0)
            };
            Some((key, &key[start?..], value))
        })
    }

    /// The keys that `words` may read in the subchart at `scope`, and that nobody has set.
    pub fn unset(&self, words: &Vocabulary, scope: &[Text]) -> Vec<Key> {
        let steps = |names: &[Text]| names.iter().cloned().map(Step::Key).collect::<Key>();
        let mut keys: Vec<Key> = Vec::new();
        for chain in &words.chains {
            match chain.iter().position(|name| name == "Values").map(|at| &chain[at + 1..]) {
                Some(names @ [first, ..]) if first == GLOBAL => keys.push(steps(names)),
                Some(names) => keys.push(steps(&[scope, names].concat())),
                // `.tag`, inside `with .Values.image`.
                None if chain[0].starts_with(char::is_lowercase) => {
                    let maps = self
                        .within(scope)
                        .filter(|(_, own, it)| it.as_map().is_some() && words.names(own));
                    keys.extend(maps.map(|(key, ..)| [key.clone(), steps(chain)].concat()));
                }
                None => {}
            }
        }
        let is_free = |key: &Key| {
            let mut above = (0..key.len()).filter_map(|length| self.tree.below(&key[..length]));
            self.tree.below(key).is_none()
                && above.next_back().is_some_and(|it| it.is_null() || it.as_map().is_some())
        };
        let is_above_another =
            |key: &Key| keys.iter().any(|it| it.len() > key.len() && it.starts_with(key));
        keys.iter().filter(|key| is_free(key) && !is_above_another(key)).cloned().collect()
    }

    /// Whether `key` lies in an object of `kind` that the values spell out whole.
    pub fn holds_object(&self, key: &[Step], kind: &str) -> bool {
        let is_object = |value: &Node| match value.as_str() {
            Some(text) => text.contains("apiVersion:") && text.contains(&format!("kind: {kind}")),
            None => value.get("apiVersion").is_some() && value.str_at(&["kind"]) == Some(kind),
        };
        (1..=key.len()).filter_map(|length| self.tree.below(&key[..length])).any(is_object)
    }

    /// The values file that makes `edits`. Helm replaces a list whole, so it repeats the other items.
    pub fn patch<'e>(&self, edits: impl IntoIterator<Item = &'e Edit>) -> Node {
        let mut patch = Node::empty_map();
        for Edit { key, value } in edits {
            let list = key.iter().position(|step| step.as_key().is_none()).map(|at| &key[..at]);
            if let Some(list) = list.filter(|list| patch.below(list).is_none()) {
                patch = patch
                    .with_below(list, self.tree.below(list).cloned().unwrap_or(Value::Null.into()));
            }
            patch = patch.with_below(key, value.clone());
        }
        without_removed(&patch)
    }
}

/// Inside a list, `null` stands for what an edit removes. Outside, Helm does the removing.
fn without_removed(patch: &Node) -> Node {
    match patch.value() {
        Value::List(items) => items
            .iter()
            .filter(|it| !it.is_null())
            .map(|it| without_removed(&it.without_nulls()))
            .collect(),
        Value::Map(map) => {
            map.entries().iter().map(|(key, it)| (key.clone(), without_removed(it))).collect()
        }
        _ => patch.clone(),
    }
}
