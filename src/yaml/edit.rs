//! Walks over a tree, and edited copies of it. What is not edited stays shared, and unparsed.

use super::path::Step;
use super::{Node, Text, Value};

impl Node {
    /// This tree with `value` below `keys`. Whatever is not a mapping on the way becomes one.
    pub fn with(&self, keys: &[&str], value: Node) -> Node {
        let Some((&key, rest)) = keys.split_first() else { return value };
        let child = self.get(key).unwrap_or(&Value::Null.into()).with(rest, value);
        // A repeated key keeps its place and takes the last value.
        self.entries_at(&[]).iter().cloned().chain([(key.into(), child)]).collect()
    }

    /// What stands at the end of `steps`, which are keys and indices.
    pub fn below(&self, steps: &[Step]) -> Option<&Node> {
        steps.iter().try_fold(self, |node, step| match step {
            Step::Index(place) => node.as_list()?.get(*place),
            _ => node.get(step.as_key()?),
        })
    }

    /// This tree with `value` at the end of `steps`. An item that a list lacks is added at its end.
    pub fn with_below(&self, steps: &[Step], value: Node) -> Node {
        let Some((step, rest)) = steps.split_first() else { return value };
        let child = self.below(&steps[..1]).unwrap_or(&Value::Null.into()).with_below(rest, value);
        let mut items = self.items_at(&[]).to_vec();
        match step {
            Step::Key(key) => return self.with(&[key], child),
            Step::Index(place) if *place < items.len() => items[*place] = child,
            _ => items.push(child),
        }
        items.into_iter().collect()
    }

    /// This tree under `other`, as Helm lays one values file over another.
    pub fn merged(&self, other: &Node) -> Node {
        let Some((ours, theirs)) = self.as_map().zip(other.as_map()) else { return other.clone() };
        let overlaid =
            theirs.entries().iter().zip(theirs.places_in(ours)).map(|((key, value), place)| {
                (
                    key.clone(),
                    place.map_or(value.clone(), |place| ours.entries()[place].1.merged(value)),
                )
            });
        ours.entries().iter().cloned().chain(overlaid).collect()
    }

    /// Visits this node and then each below it, with the keys and indices that lead there.
    pub fn walk(&self, visit: &mut dyn FnMut(&[Step], &Node)) {
        fn descend(node: &Node, steps: &mut Vec<Step>, visit: &mut dyn FnMut(&[Step], &Node)) {
            visit(steps, node);
            let entries = node.entries_at(&[]).iter().map(|(key, it)| (Step::Key(key.clone()), it));
            let items = node.items_at(&[]).iter().enumerate().map(|(at, it)| (Step::Index(at), it));
            for (step, child) in entries.chain(items) {
                steps.push(step);
                descend(child, steps, visit);
                steps.pop();
            }
        }
        descend(self, &mut Vec::new(), visit);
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
