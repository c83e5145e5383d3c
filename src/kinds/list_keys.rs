//! Which fields tell the items of a list apart.

use crate::yaml::path::Step;
use crate::yaml::{Node, Text, Value, print};

type Fields = &'static [&'static str];

/// Kubernetes' own keys, by the name of the list. Custom resources embed the same types.
const KUBERNETES_KEYS: &[(&str, Fields)] = &[
    ("conditions", &["type"]),
    ("hostAliases", &["ip"]),
    ("hostIPs", &["ip"]),
    ("ownerReferences", &["uid"]),
    ("podIPs", &["ip"]),
    ("ports", &["containerPort", "protocol"]),
    ("ports", &["port", "protocol"]),
    ("resizePolicy", &["resourceName"]),
    ("topologySpreadConstraints", &["topologyKey", "whenUnsatisfiable"]),
    ("volumeDevices", &["devicePath"]),
    ("volumeMounts", &["mountPath"]),
];

/// What names an item in any other list, best first.
const COMMON_KEYS: &[Fields] = &[&["name"], &["alert"], &["record"], &["key"], &["id"], &["title"]];

/// The fields that name one list item, with their values.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct ItemKey {
    fields: Fields,
    values: [Text; 2],
}

impl ItemKey {
    /// The key of `item` in a list that stands under the key `list`.
    pub fn of(list: &str, item: &Node) -> Option<Self> {
        let item = item.as_map()?;
        let text = |field: &str| match item.get(field).map(|node| (node, node.value())) {
            None | Some((_, Value::Null | Value::List(_) | Value::Map(_))) => None,
            Some((_, Value::String(text))) => Some(text.clone()),
            Some((node, _)) => Some(print::one_line(node).into()),
        };
        let own_keys = KUBERNETES_KEYS.iter().filter(|(name, _)| *name == list);
        own_keys.map(|(_, fields)| fields).chain(COMMON_KEYS).find_map(|&fields| {
            let first = text(fields[0])?;
            let second = match fields.get(1) {
                Some(&"protocol") => text("protocol").or(Some("TCP".into())),
                field => field.and_then(|field| text(field)),
            };
            Some(Self { fields, values: [first, second.unwrap_or_default()] })
        })
    }

    /// The step to `item`, which has `place` in the list at the end of `way`.
    pub fn step(way: &[Step], item: &Node, place: usize) -> Step {
        let list = way.iter().rev().find_map(Step::as_key).unwrap_or_default();
        Self::of(list, item).map_or(Step::Index(place), |key| key.selector(item))
    }

    /// `[name=app]`, for the `item` that this is the key of.
    pub fn selector(&self, item: &Node) -> Step {
        let fields = self.fields.iter().zip(&self.values).filter(|(it, _)| item.get(it).is_some());
        Step::Select(fields.map(|(&field, value)| (field.into(), value.clone())).collect())
    }

    /// The names of the key's fields.
    pub fn fields(&self) -> Fields {
        self.fields
    }
}
