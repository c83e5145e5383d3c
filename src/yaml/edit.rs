//! Edited copies of a tree. What is not edited stays shared, and unparsed.

use super::{Node, Text, Value};

impl Node {
    /// This tree with `value` below `keys`. Whatever is not a mapping on the way becomes one.
    pub fn with(&self, keys: &[&str], value: Node) -> Node {
        let Some((&key, rest)) = keys.split_first() else { return value };
        let child = self.get(key).unwrap_or(&Value::Null.into()).with(rest, value);
        // A repeated key keeps its place and takes the last value.
        self.entries_at(&[]).iter().cloned().chain([(key.into(), child)]).collect()
    }

    /// This tree without what is below `keys`.
    pub fn without(&self, keys: &[&str]) -> Node {
        match keys.split_last() {
            Some((last, above)) if self.at(keys).is_some() => {
                let rest = self.entries_at(above).iter().filter(|(key, _)| key != last);
                self.with(above, rest.cloned().collect())
            }
            _ => self.clone(),
        }
    }

    /// This tree without the entries that are `null`, at any depth.
    pub fn without_nulls(&self) -> Node {
        match self.value() {
            Value::List(items) => items.iter().map(Node::without_nulls).collect(),
            Value::Map(map) => (map.entries().iter().filter(|(_, value)| !value.is_null()))
                .map(|(key, value)| (key.clone(), value.without_nulls()))
                .collect(),
            _ => self.clone(),
        }
    }

    /// A mapping without entries.
    pub fn empty_map() -> Node {
        std::iter::empty::<(Text, Node)>().collect()
    }
}
