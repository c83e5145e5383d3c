//! Server-side apply. What Helm sends is merged in; what it held and no longer sends is removed,
//! unless someone else holds it too; and to change what someone else holds is a conflict.

use foldhash::HashMap;

use super::patch::by_key;
use crate::kinds::secret_text::without_secrets;
use crate::kinds::{FieldSets, Holder, ItemKey, Schema};
use crate::yaml::path::{Path, Step};
use crate::yaml::{Node, Text, Value};

pub struct Apply {
    /// Whether Helm's client-side entry counts as its applied set.
    is_migrated: bool,
    steps: Vec<Step>,
    pub conflicts: Vec<(Path, Vec<Holder>)>,
    pub refusals: Vec<String>,
}

/// How a value merges.
enum Shape<'a> {
    /// It is one value, whatever is in it.
    Atomic,
    Mapping,
    /// A list whose items are named by these fields, or by themselves if there are none.
    Keyed(Vec<&'a str>),
}

impl<'a> Shape<'a> {
    fn of(value: &Node, schema: Option<Schema<'a>>) -> Self {
        let text = |name| schema.map_or("", |schema| schema.text(name));
        let keys = schema.and_then(|schema| schema.attribute("x-kubernetes-list-map-keys"));
        match (value.value(), text("x-kubernetes-list-type")) {
            (Value::Map(_), _) if text("x-kubernetes-map-type") != "atomic" => Self::Mapping,
            (Value::List(_), "map" | "set") => {
                let keys = keys.into_iter().flat_map(|keys| keys.items_at(&[]));
                Self::Keyed(keys.filter_map(Node::as_str).collect())
            }
            // Before 1.30, many lists had only the older attributes.
            (Value::List(_), "") if text("x-kubernetes-patch-strategy").starts_with("merge") => {
                Self::Keyed(text("x-kubernetes-patch-merge-key").split_terminator(',').collect())
            }
            _ => Self::Atomic,
        }
    }
}

impl Apply {
    pub fn new(is_migrated: bool) -> Self {
        Self { is_migrated, steps: Vec::new(), conflicts: Vec::new(), refusals: Vec::new() }
    }

    pub fn merge(
        &mut self,
        new: &Node,
        live: Option<&Node>,
        sets: &FieldSets,
        schema: Option<Schema>,
    ) -> Node {
        // A null sends nothing for a mapping or a keyed list, and clears anything else.
        match Shape::of(live.filter(|_| new.is_null()).unwrap_or(new), schema) {
            Shape::Mapping => self.entries(new, live, sets, schema),
            Shape::Keyed(keys) => {
                let lives = live.and_then(Node::as_list).unwrap_or_default();
                self.items(&keys, new.items_at(&[]), lives, sets, schema.and_then(Schema::item))
            }
            Shape::Atomic => {
                self.check_fields(new, schema);
                let others: Vec<Holder> =
                    sets.holders().filter(|it| !self.is_ours(it)).cloned().collect();
                if live.is_some_and(|live| live != new) && !others.is_empty() {
                    self.conflicts.push((self.path(), others));
                }
                new.clone()
            }
        }
    }

    fn entries(
        &mut self,
        new: &Node,
        live: Option<&Node>,
        sets: &FieldSets,
        schema: Option<Schema>,
    ) -> Node {
        let (news, lives) = (by_key(Some(new)), by_key(live));
        let mut entries: Vec<(Text, Node)> = Vec::new();
        let added = new.entries_at(&[]).iter().filter(|(key, _)| !lives.contains_key(key));
        for (key, value) in live.iter().flat_map(|live| live.entries_at(&[])).chain(added) {
            let (sets, below) = (sets.key(key), schema.and_then(|schema| schema.key(key)));
            self.steps.push(Step::Key(key.clone()));
            self.check_key(schema);
            let value = match news.get(key) {
                Some(new) => Some(self.merge(new, lives.get(key).copied(), &sets, below)),
                None => self.pruned(value, &sets, below, false),
            };
            self.steps.pop();
            entries.extend(value.map(|value| (key.clone(), value)));
        }
        entries.into_iter().collect()
    }

    fn items(
        &mut self,
        keys: &[&str],
        news: &[Node],
        lives: &[Node],
        sets: &FieldSets,
        schema: Option<Schema>,
    ) -> Node {
        let id = |item: &Node| -> Node {
            let default = |key| schema?.key(key)?.attribute("default");
            let fields = keys.iter().filter_map(|key| item.get(key).or_else(|| default(key)));
            if keys.is_empty() { item.clone() } else { fields.cloned().collect() }
        };
        let [new_places, live_places] =
            [news, lives].map(|items| items.iter().map(id).zip(0..).collect::<HashMap<_, usize>>());
        if new_places.len() < news.len() {
            self.refuse("has two items with one key");
        }
        let partners: Vec<_> = lives.iter().map(|it| new_places.get(&id(it)).copied()).collect();
        let item = |slot| match slot {
            Slot::Live(place) => {
                self.pruned(&lives[place], &sets.item(&lives[place]), schema, true)
            }
            Slot::New(place) => {
                let live = live_places.get(&id(&news[place])).map(|&place| &lives[place]);
                let sets = sets.item(live.unwrap_or(&news[place]));
                self.steps.push(ItemKey::step(&self.steps, &news[place], place));
                let item = self.merge(&news[place], live, &sets, schema);
                self.steps.pop();
                Some(item)
            }
        };
        order(&partners, news.len()).into_iter().filter_map(item).collect()
    }

    /// What is left of `live`, which Helm does not send.
    fn pruned(
        &self,
        live: &Node,
        sets: &FieldSets,
        schema: Option<Schema>,
        is_item: bool,
    ) -> Option<Node> {
        if !sets.holders().any(|holder| self.is_ours(holder)) {
            return Some(live.clone());
        }
        // To hold a field keeps the mappings around it alive, but not a list item.
        let is_theirs = |holder| !self.is_ours(holder);
        let is_kept = if is_item {
            sets.outright_holders().any(is_theirs)
        } else {
            sets.holders().any(is_theirs)
        };
        is_kept.then(|| match Shape::of(live, schema) {
            Shape::Atomic => live.clone(),
            Shape::Mapping => (live.entries_at(&[]).iter())
                .filter_map(|(key, value)| {
                    let schema = schema.and_then(|schema| schema.key(key));
                    Some((key.clone(), self.pruned(value, &sets.key(key), schema, false)?))
                })
                .collect(),
            Shape::Keyed(_) => (live.items_at(&[]).iter())
                .filter_map(|it| {
                    self.pruned(it, &sets.item(it), schema.and_then(Schema::item), true)
                })
                .collect(),
        })
    }

    /// Refuses any field inside an atomic value that the server does not know.
    fn check_fields(&mut self, value: &Node, schema: Option<Schema>) {
        let Some(schema) = schema else { return };
        for (key, value) in value.entries_at(&[]) {
            self.steps.push(Step::Key(key.clone()));
            self.check_key(Some(schema));
            self.check_fields(value, schema.key(key));
            self.steps.pop();
        }
        for (place, item) in value.items_at(&[]).iter().enumerate() {
            self.steps.push(Step::Index(place));
            self.check_fields(item, schema.item());
            self.steps.pop();
        }
    }

    fn check_key(&mut self, parent: Option<Schema>) {
        if parent.is_some_and(|schema| schema.lacks(&self.steps[self.steps.len() - 1..])) {
            self.refuse("is a field that the server does not know");
        }
    }

    fn is_ours(&self, holder: &Holder) -> bool {
        holder.manager == "helm"
            && holder.subresource.is_none()
            && (holder.operation == "Apply" || self.is_migrated)
    }

    fn refuse(&mut self, problem: &str) {
        self.refusals.push(format!("{} {problem}", without_secrets(&self.path().to_string())));
    }

    fn path(&self) -> Path {
        Path { scope: None, steps: self.steps.clone() }
    }
}

enum Slot {
    /// An item that only the live list has.
    Live(usize),
    New(usize),
}

/// The server's order for a merged list. `partners` has the new place of each live item.
fn order(partners: &[Option<usize>], new_count: usize) -> Vec<Slot> {
    let mut shared: Vec<usize> = partners.iter().flatten().copied().collect();
    shared.sort_unstable();
    let (mut slots, mut next) = (Vec::new(), 0);
    for (place, partner) in partners.iter().enumerate() {
        let next_shared = shared.get(shared.partition_point(|&it| it < next));
        match partner {
            None => slots.push(Slot::Live(place)),
            // New items come in just before the shared one that follows them.
            Some(partner) if Some(partner) == next_shared => {
                slots.extend((next..=*partner).map(Slot::New));
                next = partner + 1;
            }
            Some(_) => {}
        }
    }
    slots.extend((next..new_count).map(Slot::New));
    slots
}
