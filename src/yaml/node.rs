//! The one tree type.

use std::hash::{BuildHasher, Hash, Hasher};
use std::sync::{Arc, OnceLock};

use foldhash::quality::FixedState;
use foldhash::{HashMap, HashMapExt};
use serde::{Serialize, Serializer};

use super::outline::Part;

/// A string that is cheap to clone.
pub type Text = smol_str::SmolStr;

/// Up to this many entries, a linear search beats building a hash table.
const SMALL_MAP: usize = 16;

/// What a node holds: the JSON data model, which is all that Kubernetes keeps of YAML.
#[derive(Clone, Debug, PartialEq)]
pub enum Value {
    /// `null`, `~` or nothing.
    Null,
    /// `true` or `false`, in any of YAML 1.1's spellings.
    Bool(bool),
    /// A whole number, however it was written.
    Int(i64),
    /// A number that no `Int` can hold.
    Float(f64),
    /// Text.
    String(Text),
    /// Items in order.
    List(Arc<[Node]>),
    /// Entries with distinct keys.
    Map(Map),
}

impl Value {
    /// The value of a number once it has passed through JSON, where `3.0` is `3`.
    pub fn number(number: f64) -> Self {
        if number.fract() == 0.0
            && let Ok(whole) = number.to_string().parse()
        {
            return Self::Int(whole);
        }
        Self::Float(number)
    }
}

/// An immutable tree whose clones share their data. It may still be unparsed text.
#[derive(Clone)]
pub struct Node(Stage);

#[derive(Clone)]
enum Stage {
    Ready(Value),
    Deferred(Arc<(Part, OnceLock<Value>)>),
}

impl Node {
    pub(super) fn deferred(part: Part) -> Self {
        Self(Stage::Deferred(Arc::new((part, OnceLock::new()))))
    }

    /// The value, parsed one level deep on first use.
    pub fn value(&self) -> &Value {
        match &self.0 {
            Stage::Ready(value) => value,
            Stage::Deferred(deferred) => deferred.1.get_or_init(|| deferred.0.parse()),
        }
    }

    /// Whether both nodes are known to be equal without parsing either.
    pub fn has_same_source(&self, other: &Self) -> bool {
        match (&self.0, &other.0) {
            (Stage::Deferred(ours), Stage::Deferred(theirs)) => ours.0.has_same_text(&theirs.0),
            _ => false,
        }
    }

    /// The entries, if this is a mapping.
    pub fn as_map(&self) -> Option<&Map> {
        match self.value() {
            Value::Map(map) => Some(map),
            _ => None,
        }
    }

    /// The items, if this is a list.
    pub fn as_list(&self) -> Option<&[Node]> {
        match self.value() {
            Value::List(items) => Some(items),
            _ => None,
        }
    }

    /// The text, if this is a string.
    pub fn as_str(&self) -> Option<&str> {
        match self.value() {
            Value::String(text) => Some(text),
            _ => None,
        }
    }

    /// The value under `key`, if this is a mapping that has it.
    pub fn get(&self, key: &str) -> Option<&Node> {
        self.as_map()?.get(key)
    }

    /// The value below a chain of keys.
    pub fn at(&self, keys: &[&str]) -> Option<&Node> {
        keys.iter().try_fold(self, |node, key| node.get(key))
    }

    /// The string below a chain of keys.
    pub fn str_at(&self, keys: &[&str]) -> Option<&str> {
        self.at(keys)?.as_str()
    }

    /// The items of the list below a chain of keys. Anything else has none.
    pub fn items_at(&self, keys: &[&str]) -> &[Node] {
        self.at(keys).and_then(Node::as_list).unwrap_or_default()
    }

    /// The entries of the mapping below a chain of keys. Anything else has none.
    pub fn entries_at(&self, keys: &[&str]) -> &[(Text, Node)] {
        self.at(keys).and_then(Node::as_map).map_or(&[], Map::entries)
    }

    /// Whether this is neither a list nor a mapping.
    pub fn is_scalar(&self) -> bool {
        match &self.0 {
            Stage::Ready(value) => !matches!(value, Value::List(_) | Value::Map(_)),
            Stage::Deferred(deferred) => deferred.0.is_scalar(),
        }
    }

    /// Whether this is `null`.
    pub fn is_null(&self) -> bool {
        matches!(self.0, Stage::Ready(Value::Null))
    }

    /// Whether this is `true`.
    pub fn is_true(&self) -> bool {
        matches!(self.0, Stage::Ready(Value::Bool(true)))
    }

    /// Whether this is `null`, `false`, `0` or empty.
    pub fn is_zero(&self) -> bool {
        match self.value() {
            Value::Null | Value::Bool(false) | Value::Int(0) => true,
            Value::String(text) => text.is_empty(),
            Value::List(_) | Value::Map(_) => !self.has_children(),
            _ => false,
        }
    }

    /// Whether this is a list or a mapping with something in it.
    pub fn has_children(&self) -> bool {
        match &self.0 {
            Stage::Ready(Value::List(items)) => !items.is_empty(),
            Stage::Ready(Value::Map(map)) => !map.entries().is_empty(),
            Stage::Ready(_) => false,
            Stage::Deferred(deferred) => !deferred.0.is_scalar(),
        }
    }
}

impl From<Value> for Node {
    fn from(value: Value) -> Self {
        Self(Stage::Ready(value))
    }
}

impl From<&str> for Node {
    fn from(text: &str) -> Self {
        Value::String(text.into()).into()
    }
}

impl FromIterator<Node> for Node {
    fn from_iter<I: IntoIterator<Item = Node>>(items: I) -> Self {
        Value::List(items.into_iter().collect()).into()
    }
}

impl FromIterator<(Text, Node)> for Node {
    fn from_iter<I: IntoIterator<Item = (Text, Node)>>(entries: I) -> Self {
        Value::Map(entries.into_iter().collect()).into()
    }
}

impl PartialEq for Node {
    fn eq(&self, other: &Self) -> bool {
        self.has_same_source(other) || self.value() == other.value()
    }
}

/// No value is NaN.
impl Eq for Node {}

impl Hash for Node {
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        match self.value() {
            Value::Null => {}
            Value::Bool(flag) => flag.hash(hasher),
            Value::Int(number) => number.hash(hasher),
            Value::Float(number) => number.to_bits().hash(hasher),
            Value::String(text) => text.hash(hasher),
            Value::List(items) => items.hash(hasher),
            // A sum, since the order of keys plays no part in equality.
            Value::Map(map) => {
                let hashes = map.0.iter().map(|entry| FixedState::default().hash_one(entry));
                hashes.fold(0, u64::wrapping_add).hash(hasher);
            }
        }
    }
}

impl std::fmt::Debug for Node {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        self.value().fmt(formatter)
    }
}

impl Serialize for Node {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match self.value() {
            Value::Null => serializer.serialize_unit(),
            Value::Bool(flag) => serializer.serialize_bool(*flag),
            Value::Int(number) => serializer.serialize_i64(*number),
            Value::Float(number) => serializer.serialize_f64(*number),
            Value::String(text) => serializer.serialize_str(text),
            Value::List(items) => serializer.collect_seq(items.iter()),
            Value::Map(map) => {
                serializer.collect_map(map.entries().iter().map(|(key, node)| (key.as_str(), node)))
            }
        }
    }
}

/// A mapping in the order of its input. Order plays no part in equality.
#[derive(Clone, Debug)]
pub struct Map(Arc<[(Text, Node)]>);

impl Map {
    /// The entries in order.
    pub fn entries(&self) -> &[(Text, Node)] {
        &self.0
    }

    /// The value under `key`.
    pub fn get(&self, key: &str) -> Option<&Node> {
        self.0.iter().find(|(name, _)| name == key).map(|(_, node)| node)
    }

    /// For each of our entries, the place of its key in `other`.
    pub fn places_in(&self, other: &Self) -> Vec<Option<usize>> {
        let ours = self.0.iter().map(|(key, _)| key);
        let theirs = || other.0.iter().map(|(key, _)| key);
        if other.0.len() <= SMALL_MAP {
            return ours.map(|key| theirs().position(|name| name == key)).collect();
        }
        let places: HashMap<&Text, usize> = theirs().zip(0..).collect();
        ours.map(|key| places.get(key).copied()).collect()
    }
}

impl PartialEq for Map {
    fn eq(&self, other: &Self) -> bool {
        self.0.len() == other.0.len()
            && (self.0.iter().zip(self.places_in(other)))
                .all(|((_, node), place)| place.is_some_and(|place| *node == other.0[place].1))
    }
}

/// A repeated key keeps its last value, as in kubectl.
impl FromIterator<(Text, Node)> for Map {
    fn from_iter<I: IntoIterator<Item = (Text, Node)>>(entries: I) -> Self {
        let entries: Vec<_> = entries.into_iter().collect();
        if has_plainly_distinct_keys(&entries) {
            return Self(entries.into());
        }
        let mut places = HashMap::with_capacity(entries.len());
        let mut distinct = Vec::with_capacity(entries.len());
        for (key, node) in entries {
            let place = *places.entry(key.clone()).or_insert(distinct.len());
            if place == distinct.len() {
                distinct.push((key, node));
            } else {
                distinct[place].1 = node;
            }
        }
        Self(distinct.into())
    }
}

fn has_plainly_distinct_keys(entries: &[(Text, Node)]) -> bool {
    if entries.len() > SMALL_MAP {
        return entries.is_sorted_by(|before, after| before.0 < after.0);
    }
    (1..entries.len()).all(|place| entries[..place].iter().all(|(key, _)| *key != entries[place].0))
}
