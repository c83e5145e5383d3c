//! Client-side writes. Helm makes a patch of what the chart dropped and of what differs from a
//! base, and the server applies it. With a schema that is a strategic patch, in which some lists
//! merge by a key; without one it is a JSON merge patch.
//!
//! The patch is made and then applied, and not merged in one go, because the two steps pair items
//! differently. Of two ports with one number, the patch for the second lands on the first.

use foldhash::HashMap;

use crate::kinds::Schema;
use crate::yaml::{Node, Text, Value};

enum Patch {
    Delete,
    Set(Node),
    Map {
        entries: Vec<(Text, Patch)>,
        /// The only keys that stay, as when a volume changes its source.
        retained: Option<Vec<Text>>,
    },
    List {
        key: Text,
        deleted: Vec<Node>,
        edits: Vec<(Node, Patch)>,
        order: Vec<Node>,
    },
}

/// `live` after the patch that drops what `old` has and `new` lacks, and turns `base` into `new`.
pub fn patched(live: &Node, [old, new, base]: [&Node; 3], schema: Option<Schema>) -> Node {
    let patch = between(Some(old), new, Some(base), schema, "");
    patch.and_then(|patch| patch.applied_to(Some(live))).unwrap_or_else(|| live.clone())
}

fn between(
    old: Option<&Node>,
    new: &Node,
    base: Option<&Node>,
    schema: Option<Schema>,
    strategy: &str,
) -> Option<Patch> {
    match (new.value(), base.map(Node::value)) {
        (Value::Null, Some(Value::Null)) => None,
        (Value::Null, _) => Some(Patch::Delete),
        (Value::Map(_), _) if strategy != "replace" => map(old, new, base, schema, strategy),
        (Value::List(news), Some(Value::List(bases))) if strategy.starts_with("merge") => {
            let olds = old.and_then(Node::as_list).unwrap_or_default();
            Some(list([olds, news, bases], schema?, strategy))
        }
        _ => (base != Some(new)).then(|| Patch::Set(new.clone())),
    }
}

fn map(
    old: Option<&Node>,
    new: &Node,
    base: Option<&Node>,
    schema: Option<Schema>,
    strategy: &str,
) -> Option<Patch> {
    let [olds, news, bases] = [old, Some(new), base].map(by_key);
    let dropped = olds.keys().filter(|key| !news.contains_key(*key));
    let mut entries: Vec<_> = dropped.map(|&key| (key.clone(), Patch::Delete)).collect();
    entries.extend(new.entries_at(&[]).iter().filter_map(|(key, value)| {
        let schema = schema.and_then(|schema| schema.key(key));
        let strategy = schema.map_or("", |schema| schema.text("x-kubernetes-patch-strategy"));
        let [old, base] = [&olds, &bases].map(|side| side.get(key).copied());
        Some((key.clone(), between(old, value, base, schema, strategy)?))
    }));
    let kept = news.iter().filter(|(_, value)| !value.is_null()).map(|(&key, _)| key.clone());
    let retained = Some(kept.collect::<Vec<_>>())
        .filter(|keys| strategy.ends_with("retainKeys") && !keys.is_empty());
    let is_new = base.and_then(Node::as_map).is_none();
    (is_new || !entries.is_empty() || retained.is_some())
        .then_some(Patch::Map { entries, retained })
}

fn list([olds, news, bases]: [&[Node]; 3], schema: Schema, strategy: &str) -> Patch {
    let key = Text::from(schema.text("x-kubernetes-patch-merge-key"));
    // Go's sort turns items that share a key around, so they pair up and apply from the last.
    let [mut olds, mut bases] = [olds, bases].map(|items| {
        let mut stacks: HashMap<&Node, Vec<&Node>> = HashMap::default();
        items.iter().for_each(|item| stacks.entry(id(&key, item)).or_default().push(item));
        stacks
    });
    let edits = news.iter().rev().filter_map(|item| {
        let id = id(&key, item);
        let [old, base] = [&mut olds, &mut bases].map(|side| side.get_mut(id)?.pop());
        Some((id.clone(), between(old, item, base, schema.item(), strategy)?))
    });
    let mut edits: Vec<_> = edits.collect();
    edits.sort_by_cached_key(|(own, _)| news.iter().position(|item| id(&key, item) == own));
    let deleted = olds.into_iter().filter(|(_, left)| !left.is_empty()).map(|(id, _)| id.clone());
    let order = news.iter().map(|item| id(&key, item).clone()).collect();
    Patch::List { deleted: deleted.collect(), edits, order, key }
}

impl Patch {
    fn applied_to(&self, live: Option<&Node>) -> Option<Node> {
        match self {
            Self::Delete => None,
            Self::Set(value) => Some(value.clone()),
            Self::Map { entries, retained } => {
                let (lives, patches): (_, HashMap<_, _>) =
                    (by_key(live), entries.iter().map(|(key, patch)| (key, patch)).collect());
                let keys = live.iter().flat_map(|live| live.entries_at(&[])).map(|(key, _)| key);
                let keys =
                    keys.chain(entries.iter().map(|it| &it.0).filter(|it| !lives.contains_key(it)));
                let keys = keys.filter(|key| retained.as_ref().is_none_or(|it| it.contains(key)));
                let value = |key: &Text| match (patches.get(key), lives.get(key).copied()) {
                    (Some(patch), live) => patch.applied_to(live),
                    (None, live) => live.cloned(),
                };
                Some(keys.filter_map(|key| Some((key.clone(), value(key)?))).collect())
            }
            Self::List { key, deleted, edits, order } => {
                let mut items = live.and_then(Node::as_list).unwrap_or_default().to_vec();
                // Go reuses the slots of deleted items, so that as many new ones count as live.
                let live_count = items.len();
                items.retain(|item| !deleted.contains(id(key, item)));
                for (wanted, patch) in edits {
                    match items.iter_mut().find(|item| id(key, item) == wanted) {
                        Some(item) => *item = patch.applied_to(Some(item))?,
                        None => items.extend(patch.applied_to(None)),
                    }
                }
                Some(ordered(items, live_count, |item| {
                    order.iter().position(|it| it == id(key, item))
                }))
            }
        }
    }
}

/// The chart's items in the chart's order. Any other stays before those that it stood before.
fn ordered(items: Vec<Node>, live_count: usize, rank: impl Fn(&Node) -> Option<usize>) -> Node {
    let (mut ours, others): (Vec<_>, Vec<_>) =
        items.into_iter().enumerate().partition(|(_, item)| rank(item).is_some());
    ours.sort_by_cached_key(|(_, item)| rank(item));
    let (mut others, mut ordered) = (others.into_iter().peekable(), Vec::new());
    for (place, item) in ours {
        let stood_before = |(other, _): &(usize, Node)| *other < place && place < live_count;
        ordered.extend(std::iter::from_fn(|| others.next_if(stood_before)).map(|(_, it)| it));
        ordered.push(item);
    }
    ordered.into_iter().chain(others.map(|(_, item)| item)).collect()
}

/// What names `item` in its list: its value under `key`, or in a list of scalars itself.
fn id<'a>(key: &str, item: &'a Node) -> &'a Node {
    item.get(key).unwrap_or(item)
}

pub(super) fn by_key(map: Option<&Node>) -> HashMap<&Text, &Node> {
    map.into_iter().flat_map(|map| map.entries_at(&[])).map(|(key, value)| (key, value)).collect()
}
