//! Takes the documentation out of a change to a CRD's schema, where it is most of the bytes.
//!
//! ```yaml
//! openAPIV3Schema:
//!   description: Taken out.
//!   properties:
//!     description:              # a field of that name, which stays
//!       default: {description: data, which stays}
//! ```

use crate::diff::{Change, Child, Detail, Difference, Fate, Subject};
use crate::yaml::{Node, Text, Value};

/// `difference` without its descriptions and how many those were, if it is a CRD's and has any.
pub fn strip(difference: &Difference) -> Option<(Difference, usize)> {
    let Subject::Object(identity) = &difference.subject else { return None };
    (identity.built_in_kind()? == "CustomResourceDefinition").then_some(())?;
    let mut count = Count(0);
    let fate = match &difference.fate {
        Fate::Added(new) => Fate::Added(count.node(new, Place::Outside)),
        Fate::Removed(old) => Fate::Removed(count.node(old, Place::Outside)),
        Fate::Changed(change) => Fate::Changed(count.change(change, Place::Outside)),
    };
    let Difference { subject, ordinal, .. } = difference;
    (count.0 > 0)
        .then(|| (Difference { subject: subject.clone(), ordinal: *ordinal, fate }, count.0))
}

#[derive(Clone, Copy, PartialEq)]
enum Place {
    Outside,
    Schema,
    /// A mapping from the names of fields to their schemas.
    Fields,
    Description,
    /// Data, such as a default.
    Data,
}

impl Place {
    fn under(self, key: &str) -> Self {
        match (self, key) {
            (Self::Outside, "openAPIV3Schema") | (Self::Fields, _) => Self::Schema,
            (Self::Outside, _) => Self::Outside,
            (Self::Schema, "description") => Self::Description,
            (Self::Schema, "properties" | "patternProperties" | "definitions") => Self::Fields,
            (
                Self::Schema,
                "items" | "additionalProperties" | "not" | "allOf" | "anyOf" | "oneOf",
            ) => self,
            _ => Self::Data,
        }
    }
}

/// How many descriptions have been taken out.
struct Count(usize);

impl Count {
    fn takes(&mut self, place: Place, versions: &[&Node]) -> bool {
        let is_taken = place == Place::Description && versions.iter().all(|node| node.is_scalar());
        self.0 += usize::from(is_taken);
        is_taken
    }

    fn node(&mut self, node: &Node, place: Place) -> Node {
        if place == Place::Data || !node.has_children() {
            return node.clone();
        }
        match node.value() {
            Value::Map(map) => (map.entries().iter())
                .filter_map(|(key, value)| {
                    let place = place.under(key);
                    (!self.takes(place, &[value])).then(|| (key.clone(), self.node(value, place)))
                })
                .collect(),
            _ => node.as_list().into_iter().flatten().map(|item| self.node(item, place)).collect(),
        }
    }

    fn change(&mut self, change: &Change, place: Place) -> Change {
        let Change { old, new, detail } = change;
        match detail {
            Detail::Children(children) if place != Place::Data => {
                self.children(change, children, place)
            }
            // kubectl's copy of the last applied manifest.
            Detail::Json(trees) if place == Place::Outside => {
                let detail = Detail::Json(Box::new(self.change(trees, place)));
                Change { old: old.clone(), new: new.clone(), detail }
            }
            _ => change.clone(),
        }
    }

    fn children(&mut self, change: &Change, children: &[Child], place: Place) -> Change {
        let [mut olds, mut news] = [&change.old, &change.new].map(Side::of);
        let mut rest = Vec::with_capacity(children.len());
        for child in children {
            rest.extend(match *child {
                Child::Removed { old } => self.whole(&mut olds, old, place).then(|| child.clone()),
                Child::Added { new } => self.whole(&mut news, new, place).then(|| child.clone()),
                Child::Kept { old, new, change: Some(ref inner) } => {
                    let place = news.place_of(new, place);
                    (!self.takes(place, &[&inner.old, &inner.new])).then(|| {
                        let change =
                            Some(Box::new(self.change(inner, place))).filter(|it| remains(it));
                        Child::Kept { old, new, change }
                    })
                }
                _ => Some(child.clone()),
            });
        }
        Change { old: olds.into_node(), new: news.into_node(), detail: Detail::Children(rest) }
    }

    /// Strips a child that only `side` has. Returns whether it stays.
    fn whole(&mut self, side: &mut Side, index: usize, place: Place) -> bool {
        let (place, node) = (side.place_of(index, place), side.child(index));
        let is_taken = self.takes(place, &[node]);
        if node.has_children() {
            side.stripped.push((index, self.node(node, place)));
        }
        !is_taken
    }
}

fn remains(change: &Change) -> bool {
    match &change.detail {
        Detail::Children(children) => children.iter().any(Child::differs),
        Detail::Json(trees) => remains(trees),
        Detail::Replaced | Detail::Reformatted => true,
    }
}

/// One version of a mapping or list, and the children to replace in it.
struct Side<'a> {
    node: &'a Node,
    stripped: Vec<(usize, Node)>,
}

impl<'a> Side<'a> {
    fn of(node: &'a Node) -> Self {
        Self { node, stripped: Vec::new() }
    }

    fn place_of(&self, index: usize, place: Place) -> Place {
        self.node.as_map().map_or(place, |map| place.under(&map.entries()[index].0))
    }

    fn child(&self, index: usize) -> &'a Node {
        match self.node.as_map() {
            Some(map) => &map.entries()[index].1,
            None => &self.node.as_list().unwrap_or_default()[index],
        }
    }

    fn into_node(self) -> Node {
        match self.node.value() {
            _ if self.stripped.is_empty() => self.node.clone(),
            Value::Map(map) => {
                let mut entries: Vec<(Text, Node)> = map.entries().to_vec();
                self.stripped.into_iter().for_each(|(index, node)| entries[index].1 = node);
                entries.into_iter().collect()
            }
            _ => {
                let mut items = self.node.as_list().unwrap_or_default().to_vec();
                self.stripped.into_iter().for_each(|(index, node)| items[index] = node);
                items.into_iter().collect()
            }
        }
    }
}
