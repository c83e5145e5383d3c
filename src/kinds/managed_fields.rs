//! Who holds a field, by the object's `managedFields`:
//!
//! ```yaml
//! - manager: kubectl-set
//!   fieldsV1:
//!     f:spec:
//!       f:containers:
//!         k:{"name":"app"}:
//!           f:image: {}    # this field
//!           f:args: {}     # this list, which is atomic: its items have no holders of their own
//! ```

use std::fmt;

use serde::Serialize;

use crate::yaml::path::Step;
use crate::yaml::{Node, Text, print, read_json};

/// One entry of `managedFields`: a client that set some fields.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, schemars::JsonSchema)]
pub struct Holder {
    /// The name that the client gave, such as `kubectl-edit`.
    #[schemars(with = "String")]
    pub manager: Text,
    /// `Apply` for server-side apply, and else `Update`.
    #[schemars(with = "String")]
    pub operation: Text,
    /// Such as `scale`.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schemars(with = "Option<String>")]
    pub subresource: Option<Text>,
    /// When this client last changed any field of the object.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schemars(with = "Option<String>")]
    pub time: Option<Text>,
}

impl Holder {
    /// Whether this is Helm, or Flux's controller, which runs it as a library.
    pub fn is_helm(&self) -> bool {
        matches!(self.manager.as_str(), "helm" | "helm-controller")
    }

    /// Whether this is one of kubectl's commands, and so most likely a person.
    pub fn is_kubectl(&self) -> bool {
        self.manager.starts_with("kubectl")
    }
}

/// `kubectl-edit, 2027-01-05T09:30:00Z` or `kubectl (scale)`.
impl fmt::Display for Holder {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(&print::harmless(&self.manager))?;
        self.subresource.iter().try_for_each(|it| write!(out, " ({})", print::harmless(it)))?;
        self.time.iter().try_for_each(|time| write!(out, ", {}", print::harmless(time)))
    }
}

/// The holders of all of one object's fields.
pub struct Holders<'a> {
    object: &'a Node,
    /// Each holder with its `fieldsV1`.
    entries: Vec<(Holder, &'a Node)>,
}

/// The holders that have a part in one field or in anything below it, each with that part.
#[derive(Clone)]
pub struct FieldSets<'a>(Vec<(&'a Holder, &'a Node)>);

/// The holders of one field.
#[derive(Debug, Default)]
pub struct Holding {
    /// Several may hold it, if they set the same value.
    pub holders: Vec<Holder>,
    /// What they hold.
    pub grip: Grip,
}

/// How a field is held.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Grip {
    /// For itself.
    #[default]
    Own,
    /// As part of an atomic list above it.
    List,
    /// As part of a mapping above it, which is atomic or was empty.
    Mapping,
}

impl<'a> Holders<'a> {
    /// The holders that `object` records.
    pub fn of(object: &'a Node) -> Self {
        let entry = |entry: &'a Node| {
            let text = |key| entry.str_at(&[key]).filter(|it| !it.is_empty()).map(Text::from);
            let holder = Holder {
                // The server gives this name to whatever it found when it began to keep track.
                manager: Some(text("manager").unwrap_or("unknown".into()))
                    .filter(|manager| manager != "before-first-apply")?,
                operation: text("operation").unwrap_or_default(),
                subresource: text("subresource"),
                time: text("time"),
            };
            Some((holder, entry.get("fieldsV1")?))
        };
        let entries = object.items_at(&["metadata", "managedFields"]).iter().filter_map(entry);
        Self { object, entries: entries.collect() }
    }

    /// Everyone who holds anything.
    pub fn all(&self) -> impl Iterator<Item = &Holder> {
        self.entries.iter().map(|(holder, _)| holder)
    }

    /// Whether every write since the object was made has been recorded.
    pub fn are_complete(&self) -> bool {
        let recorded = self.object.items_at(&["metadata", "managedFields"]).len();
        recorded > 0 && recorded == self.entries.len()
    }

    /// The sets at the object's root.
    pub fn sets(&self) -> FieldSets<'_> {
        FieldSets(self.entries.iter().map(|(holder, set)| (holder, *set)).collect())
    }

    /// Who holds the field at `steps`, or anything in it. `items` are the list items on the way.
    pub fn at(&self, steps: &[Step], items: &[Node]) -> Holding {
        let (mut sets, mut value, mut items) = (self.sets(), Some(self.object), items.iter());
        for (depth, step) in steps.iter().enumerate() {
            if sets.0.iter().all(|(_, set)| !set.has_children()) {
                // A keyed list that has lost all its items looks the same, but it is empty.
                let is_item = |step: &Step| step.as_key().is_none();
                let grip = match (is_item(step), value.is_some_and(Node::has_children)) {
                    (true, false) => return Holding::default(),
                    _ if steps[depth..].iter().any(is_item) && value.is_some() => Grip::List,
                    _ => Grip::Mapping,
                };
                return Holding { holders: sets.holders().cloned().collect(), grip };
            }
            (sets, value) = match step.as_key().ok_or_else(|| items.next()) {
                Ok(key) => (sets.key(key), value.and_then(|value| value.get(key))),
                Err(Some(item)) => (sets.item(item), Some(item)),
                Err(None) => return Holding::default(),
            };
        }
        Holding { holders: sets.holders().cloned().collect(), grip: Grip::Own }
    }
}

impl<'a> FieldSets<'a> {
    /// The sets under `key`.
    pub fn key(&self, key: &str) -> Self {
        let name = format!("f:{key}");
        self.below(|set| set.get(&name))
    }

    /// The sets at `item` of this list.
    pub fn item(&self, item: &Node) -> Self {
        self.below(|set| member(set, item))
    }

    /// Those who hold this field or anything in it.
    pub fn holders(&self) -> impl Iterator<Item = &'a Holder> {
        self.0.iter().map(|(holder, _)| *holder)
    }

    /// Those who hold this field itself, and not only something in it.
    pub fn outright_holders(&self) -> impl Iterator<Item = &'a Holder> {
        let sets = self.0.iter().filter(|(_, set)| !set.has_children() || set.get(".").is_some());
        sets.map(|(holder, _)| *holder)
    }

    fn below(&self, part: impl Fn(&'a Node) -> Option<&'a Node>) -> Self {
        Self(self.0.iter().filter_map(|&(holder, set)| Some((holder, part(set)?))).collect())
    }
}

impl Holding {
    /// The holders other than Helm.
    pub fn strangers(&self) -> impl Iterator<Item = &Holder> {
        self.holders.iter().filter(|holder| !holder.is_helm())
    }
}

/// The part of the field set of a list that is about `item`.
fn member<'s>(set: &'s Node, item: &Node) -> Option<&'s Node> {
    let names_item = |name: &str| match name.split_at_checked(2) {
        Some(("v:", value)) => read_json(value).is_ok_and(|value| value == *item),
        Some(("k:", key)) => read_json(key).is_ok_and(|key| {
            key.entries_at(&[]).iter().all(|(field, value)| match item.get(field) {
                Some(own) => own == value,
                None => field == "protocol" && value.as_str() == Some("TCP"),
            })
        }),
        _ => false,
    };
    set.entries_at(&[]).iter().find(|(name, _)| names_item(name)).map(|(_, below)| below)
}
