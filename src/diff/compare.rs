//! The one comparison. It alone decides what is equal; alignment only proposes the pairs.

use super::order::{Slot, interleave};
use super::{Change, Child, Detail, align};
use crate::kinds::{Identity, Quantity, holds_quantity};
use crate::yaml::path::{Cursor, Path};
use crate::yaml::{Map, Node, Text, Value, embedded_json};

/// JSON may hold a string that holds JSON. Each level may nest to the limit, so there are few.
const MAX_JSON_LEVELS: u8 = 3;

/// How two versions of a document differ outside `excludes`, if they do.
pub fn compare(old: &Node, new: &Node, excludes: &[Path]) -> Option<Change> {
    compare_field(old, new, &[], excludes)
}

/// The same for only what lies under `keys`. A field that is absent counts as `null`.
pub fn compare_field(old: &Node, new: &Node, keys: &[&str], excludes: &[Path]) -> Option<Change> {
    let null = Node::from(Value::Null);
    let [old_field, new_field] = [old, new].map(|root| root.at(keys).unwrap_or(&null));
    if old_field.has_same_source(new_field) || (old_field.is_null() && new_field.is_null()) {
        return None;
    }
    let identity = Identity::of(new);
    let mut place = Place {
        excludes: Cursor::new(excludes, old).intersection(&Cursor::new(excludes, new)),
        built_in_kind: identity.as_ref().and_then(Identity::built_in_kind),
        keys: [""; 3],
        json_level: 0,
    };
    for key in keys {
        place = (!place.excludes.is_match()).then(|| place.under(key))?;
    }
    place.compare(old_field, new_field).map(|change| *change)
}

/// What the comparison must know of where it is.
struct Place<'a> {
    excludes: Cursor<'a>,
    built_in_kind: Option<&'a str>,
    /// The last keys on the way here.
    keys: [&'a str; 3],
    json_level: u8,
}

impl<'a> Place<'a> {
    fn compare(&self, old: &Node, new: &Node) -> Option<Box<Change>> {
        if self.excludes.is_match() || old.has_same_source(new) {
            return None;
        }
        let children = |children: Vec<Child>| {
            children.iter().any(Child::differs).then_some(Detail::Children(children))
        };
        let detail = match (old.value(), new.value()) {
            (Value::Map(old), Value::Map(new)) => children(self.entries(old, new))?,
            (Value::List(old), Value::List(new)) => children(self.items(old, new))?,
            (old, new) if old == new => return None,
            _ if self.are_equal_quantities(old, new) => return None,
            (Value::String(old), Value::String(new)) => self.strings(old, new)?,
            // Excludes leave nothing of `annotations: {checksum/a: b}`, and so does `annotations:`.
            (Value::Null, _) if self.excludes.remove_from(new).is_none() => return None,
            (_, Value::Null) if self.excludes.remove_from(old).is_none() => return None,
            _ => Detail::Replaced,
        };
        Some(Box::new(Change { old: old.clone(), new: new.clone(), detail }))
    }

    fn are_equal_quantities(&self, old: &Node, new: &Node) -> bool {
        self.built_in_kind.is_some_and(|kind| holds_quantity(kind, self.keys))
            && Quantity::of(old).is_some_and(|amount| Some(amount) == Quantity::of(new))
    }

    fn strings(&self, old: &str, new: &str) -> Option<Detail> {
        let tree = |text| (self.json_level < MAX_JSON_LEVELS).then(|| embedded_json(text))?;
        let Some((old, new)) = tree(old).and_then(|old| Some((old, tree(new)?))) else {
            return Some(Detail::Replaced);
        };
        let (excludes, json_level) = (self.excludes.clone(), self.json_level + 1);
        match (Self { excludes, built_in_kind: None, json_level, ..*self }).compare(&old, &new) {
            Some(change) => Some(Detail::Json(change)),
            // If the trees differ after all, then only in what is excluded.
            None => (old == new).then_some(Detail::Reformatted),
        }
    }

    fn under(&self, key: &'a str) -> Self {
        Self { excludes: self.excludes.key(key), keys: [self.keys[1], self.keys[2], key], ..*self }
    }

    fn entries(&self, old_map: &'a Map, new_map: &'a Map) -> Vec<Child> {
        let (olds, news) = (old_map.entries(), new_map.entries());
        let kept = |old: usize, new: usize| {
            let change = self.under(&news[new].0).compare(&olds[old].1, &news[new].1);
            Child::Kept { old, new, change }
        };
        if olds.iter().map(|(key, _)| key).eq(news.iter().map(|(key, _)| key)) {
            return (0..olds.len()).map(|place| kept(place, place)).collect();
        }
        let counts =
            |(key, node): &(Text, Node)| self.excludes.key(key).remove_from(node).is_some();
        let slots = interleave(&old_map.places_in(new_map), news.len());
        let children = slots.into_iter().filter_map(|slot| match slot {
            Slot::Old(old) => counts(&olds[old]).then_some(Child::Removed { old }),
            Slot::New(new) => counts(&news[new]).then_some(Child::Added { new }),
            // The order of keys means nothing.
            Slot::Both(old, new) | Slot::MovedHere(old, new) => Some(kept(old, new)),
            Slot::MovedAway(..) => None,
        });
        children.collect()
    }

    fn items(&self, olds: &[Node], news: &[Node]) -> Vec<Child> {
        let without_excludes = |items: &[Node]| -> (Vec<usize>, Vec<Node>) {
            let rest =
                |(place, item)| Some((place, self.excludes.item(place, item).remove_from(item)?));
            items.iter().enumerate().filter_map(rest).unzip()
        };
        let ((old_places, old_items), (new_places, new_items)) =
            (without_excludes(olds), without_excludes(news));
        let change = |old: usize, new: usize| {
            // `[0].name` excludes nothing from an item that is not first on both sides.
            let excludes = (self.excludes.item(old, &olds[old]))
                .intersection(&self.excludes.item(new, &news[new]));
            Self { excludes, ..*self }.compare(&olds[old], &news[new])
        };
        let partners = align::partners(self.keys[2], &old_items, &new_items);
        let slots = interleave(&partners, new_items.len()).into_iter();
        let children = slots.map(|slot| match slot.renumbered(&old_places, &new_places) {
            Slot::Old(old) => Child::Removed { old },
            Slot::New(new) => Child::Added { new },
            Slot::Both(old, new) => Child::Kept { old, new, change: change(old, new) },
            Slot::MovedAway(old, new) => Child::MovedAway { old, new },
            Slot::MovedHere(old, new) => Child::MovedHere { old, new, change: change(old, new) },
        });
        children.collect()
    }
}
