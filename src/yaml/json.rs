//! Reads JSON into the tree. libyaml cannot: it refuses escaped surrogate pairs.

use std::cell::Cell;

use serde::de::{Deserialize, DeserializeSeed, Deserializer, Error, MapAccess, SeqAccess, Visitor};

use super::{Cause, MAX_DEPTH, Map, Node, ReadError, Text, Value};

/// Whether `text` opens as a JSON object or array does.
pub fn may_be_json(text: &str) -> bool {
    text.trim_ascii_start().starts_with(['{', '['])
}

/// Parses one or more JSON values that follow each other.
pub fn parse(text: &str) -> Result<Vec<Node>, ReadError> {
    let roots = roots(text).map(|root| root.map(|root| root.node));
    roots.collect::<Result<_, _>>().map_err(|error| {
        let cause = if error.is_data() {
            Cause::TooDeep
        } else if text.trim_start().starts_with("{{") {
            Cause::Key
        } else {
            let message = error.to_string();
            Cause::Json(message.split(" at line ").next().unwrap_or_default().to_owned())
        };
        ReadError { line: error.line(), cause }
    })
}

/// Parses exactly one JSON value.
pub fn read_json(text: &str) -> Result<Node, ReadError> {
    let [root] = parse(text)?.try_into().map_err(|_| ReadError {
        line: 1,
        cause: Cause::Json("expected exactly one value".into()),
    })?;
    Ok(root)
}

/// The object or array that a string holds, unless a tree would lose some of it.
pub fn embedded_json(text: &str) -> Option<Node> {
    if !may_be_json(text) || !text.trim_ascii_end().ends_with(['}', ']']) {
        return None;
    }
    let mut roots = roots(text);
    let root = roots.next()?.ok()?;
    (!root.is_lossy && roots.next().is_none()).then_some(root.node)
}

fn roots(text: &str) -> impl Iterator<Item = serde_json::Result<Root>> {
    let mut deserializer = serde_json::Deserializer::from_str(text);
    // serde_json stops at 128 levels; `Builder` enforces our own limit.
    deserializer.disable_recursion_limit();
    deserializer.into_iter()
}

struct Root {
    node: Node,
    /// Whether the tree lacks a repeated key, or the last digits of a huge number.
    is_lossy: bool,
}

impl<'de> Deserialize<'de> for Root {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let lossy = Cell::new(false);
        let node = Builder { depth: 0, lossy: &lossy }.deserialize(deserializer)?;
        Ok(Self { node, is_lossy: lossy.get() })
    }
}

impl<'de> Deserialize<'de> for Node {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Ok(Root::deserialize(deserializer)?.node)
    }
}

#[derive(Clone, Copy)]
struct Builder<'a> {
    depth: usize,
    lossy: &'a Cell<bool>,
}

impl Builder<'_> {
    fn deeper<E: Error>(self) -> Result<Self, E> {
        if self.depth >= MAX_DEPTH {
            return Err(E::custom(Cause::TooDeep));
        }
        Ok(Self { depth: self.depth + 1, ..self })
    }
}

impl<'de> DeserializeSeed<'de> for Builder<'_> {
    type Value = Node;

    fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> Result<Node, D::Error> {
        deserializer.deserialize_any(self)
    }
}

impl<'de> Visitor<'de> for Builder<'_> {
    type Value = Node;

    fn expecting(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter.write_str("a JSON value")
    }

    fn visit_unit<E>(self) -> Result<Node, E> {
        Ok(Value::Null.into())
    }

    fn visit_bool<E>(self, flag: bool) -> Result<Node, E> {
        Ok(Value::Bool(flag).into())
    }

    fn visit_i64<E>(self, number: i64) -> Result<Node, E> {
        Ok(Value::Int(number).into())
    }

    fn visit_u64<E: Error>(self, number: u64) -> Result<Node, E> {
        match i64::try_from(number) {
            Ok(number) => self.visit_i64(number),
            Err(_) => self.visit_f64(number as f64),
        }
    }

    fn visit_f64<E>(self, number: f64) -> Result<Node, E> {
        if number.abs() >= 2f64.powi(f64::MANTISSA_DIGITS as i32) {
            self.lossy.set(true);
        }
        Ok(Value::number(number).into())
    }

    fn visit_str<E>(self, text: &str) -> Result<Node, E> {
        Ok(text.into())
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut access: A) -> Result<Node, A::Error> {
        let child = self.deeper()?;
        let mut items = Vec::new();
        while let Some(item) = access.next_element_seed(child)? {
            items.push(item);
        }
        Ok(Value::List(items.into()).into())
    }

    fn visit_map<A: MapAccess<'de>>(self, mut access: A) -> Result<Node, A::Error> {
        let child = self.deeper()?;
        let mut entries: Vec<(Text, Node)> = Vec::new();
        while let Some(key) = access.next_key()? {
            entries.push((key, access.next_value_seed(child)?));
        }
        let written = entries.len();
        let map: Map = entries.into_iter().collect();
        if map.entries().len() < written {
            self.lossy.set(true);
        }
        Ok(Value::Map(map).into())
    }
}
