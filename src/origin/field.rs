//! One drifted field, and how to find it again in a render whose names and order may differ.

use base64::prelude::{BASE64_STANDARD, Engine};

use crate::diff::{Leaf, compare};
use crate::helm::Rendered;
use crate::kinds::{Identity, ItemKey, Quantity, as_stored};
use crate::yaml::path::Step;
use crate::yaml::{Node, Text, print};

pub struct Field {
    pub identity: Identity,
    /// The object as the chart rendered it, in the form that the server stores.
    pub declared: Node,
    /// What Helm calls its template.
    pub source: Text,
    /// Its place among the objects of its kind from that template, and their number.
    pub ordinal: (usize, usize),
    pub leaf: Leaf,
    /// The keys and indices that lead to it in `declared`, as far as that has it.
    pub address: Vec<Step>,
}

impl Field {
    /// The field at `leaf` of the object `identity`, if the `stored` render has that.
    pub fn new(identity: &Identity, leaf: &Leaf, stored: &[Rendered]) -> Option<Self> {
        let own = stored.iter().find(|it| is_object(&it.root, identity))?;
        let peers = peers(stored, &own.source, identity);
        let ordinal = (peers.iter().position(|(_, it)| is_object(it, identity))?, peers.len());
        let declared = as_stored(&own.root, identity);
        let address = address_of(leaf, &declared, 0)?;
        Some(Self {
            identity: identity.clone(),
            declared,
            source: own.source.clone(),
            ordinal,
            leaf: leaf.clone(),
            address,
        })
    }

    /// The addresses of what shows where it comes from: itself, or scalars in it if it has any.
    pub fn witnesses(&self) -> Vec<Vec<Step>> {
        let mut scalars: Vec<Vec<Step>> = Vec::new();
        if let Some(old) = &self.leaf.old {
            old.walk(&mut |steps, it| {
                scalars.extend(it.is_scalar().then(|| [&self.address, steps].concat()))
            });
        }
        // An item that is gone has mostly had its key changed, such as a Service's `port`.
        let key = match self.leaf.steps.last() {
            Some(Step::Select(fields)) => fields.first().map_or("name", |(field, _)| field),
            _ => "name",
        };
        let is_name = |it: &Vec<Step>| it[self.address.len()..] == [Step::Key(key.into())];
        scalars.sort_by_key(|scalar| !is_name(scalar));
        match &scalars[..] {
            [] => vec![self.address.clone()],
            [first, .., last] => vec![first.clone(), last.clone()],
            [_] => scalars,
        }
    }

    /// Its object in `render`.
    pub fn object_in(&self, render: &[Rendered]) -> Option<Node> {
        Some(as_stored(self.place_in(render)?.1, &self.identity))
    }

    /// The same as it was rendered, with its place.
    pub fn place_in<'r>(&self, render: &'r [Rendered]) -> Option<(usize, &'r Node)> {
        let peers = peers(render, &self.source, &self.identity);
        let by_place = || peers.get(self.ordinal.0).filter(|_| peers.len() == self.ordinal.1);
        peers.iter().find(|(_, it)| is_object(it, &self.identity)).or_else(by_place).copied()
    }

    /// What stands in `object` for what the declared one has at `address`.
    pub fn find<'o>(&self, object: &'o Node, address: &[Step]) -> Option<&'o Node> {
        let (mut list, mut declared, mut node) = ("", &self.declared, object);
        for step in address {
            let child = declared.below(std::slice::from_ref(step))?;
            node = match step {
                Step::Index(place) => {
                    let (ours, theirs) = (declared.as_list()?, node.as_list()?);
                    let key = ItemKey::of(list, child);
                    let has_key = |item: &&Node| key.is_some() && ItemKey::of(list, item) == key;
                    let is_unique = ours.iter().filter(has_key).count() == 1;
                    (theirs.iter().find(has_key).filter(|_| is_unique))
                        .or_else(|| theirs.get(*place).filter(|_| theirs.len() == ours.len()))
                        .or_else(|| theirs.iter().find(|item| *item == child))?
                }
                _ => {
                    list = step.as_key()?;
                    node.get(list)?
                }
            };
            declared = child;
        }
        Some(node)
    }

    /// Whether `render` has it as the release declared it.
    pub fn is_declared_in(&self, render: &[Rendered]) -> bool {
        self.value_in(render).as_ref() == self.declared.below(&self.address)
    }

    /// Whether the list items on the way to `address` are the same ones in `render`.
    pub fn is_in_place(&self, render: &[Rendered], address: &[Step]) -> bool {
        let Some(object) = self.object_in(render) else { return false };
        let mut items = (1..address.len()).filter(|length| address[length - 1].as_key().is_none());
        items.all(|length| {
            let (way, list) =
                (&address[..length], address[..length].iter().rev().find_map(Step::as_key));
            let key = |item: Option<&Node>| ItemKey::of(list?, item?);
            key(self.declared.below(way)) == key(self.find(&object, way))
        })
    }

    pub fn value_in(&self, render: &[Rendered]) -> Option<Node> {
        self.find(&self.object_in(render)?, &self.address).cloned()
    }

    /// Whether `render` has it as it is live.
    pub fn is_live_in(&self, render: &[Rendered]) -> bool {
        let Some(object) = self.object_in(render).filter(|it| is_object(it, &self.identity)) else {
            return false;
        };
        if self.is_removed_block() {
            return self.find(&object, &self.address).is_none();
        }
        let is_replaced = self.leaf.old.is_some() && self.leaf.new.is_some();
        if is_replaced && are_equal(self.find(&object, &self.address), self.leaf.new.as_ref()) {
            return true;
        }
        let leaves = compare(&self.declared, &object, &[]).map(|it| it.leaves(Vec::new()));
        leaves.iter().flatten().any(|leaf| self.is(leaf))
    }

    /// Whether `leaf`, of the same object, is this same change.
    pub fn is(&self, leaf: &Leaf) -> bool {
        if self.is_removed_block() {
            return leaf.new.is_none() && leaf.steps.starts_with(&self.leaf.steps);
        }
        leaf.keys().eq(self.leaf.keys())
            && leaf.old == self.leaf.old
            && are_equal(leaf.new.as_ref(), self.leaf.new.as_ref())
    }

    /// Whether `leaf` is its own item coming or going, as it does when this field is the item's key.
    pub fn is_its_item(&self, leaf: &Leaf) -> bool {
        let Some((Step::Key(key), item)) = self.leaf.steps.split_last() else { return false };
        let [old, new] =
            [&leaf.old, &leaf.new].map(|side| side.as_ref().and_then(|it| it.get(key)));
        leaf.is_item()
            && leaf.keys().eq(item.iter().filter_map(Step::as_key))
            && [(self.leaf.old.as_ref(), None), (None, self.leaf.new.as_ref())]
                .contains(&(old, new))
    }

    fn is_removed_block(&self) -> bool {
        let has_entries = self.leaf.old.as_ref().is_some_and(|old| !old.entries_at(&[]).is_empty());
        has_entries && self.leaf.new.is_none() && !self.leaf.is_item()
    }

    /// A scalar of this field as a template would have been given it.
    pub fn text_of(&self, scalar: &Node) -> String {
        let is_encoded = self.identity.built_in_kind() == Some("Secret")
            && self.leaf.keys().next() == Some("data");
        let decoded = || String::from_utf8(BASE64_STANDARD.decode(scalar.as_str()?).ok()?).ok();
        is_encoded.then(decoded).flatten().unwrap_or_else(|| text_of(scalar))
    }
}

pub fn text_of(scalar: &Node) -> String {
    scalar.as_str().map_or_else(|| print::one_line(scalar).into(), Into::into)
}

/// Whether `root` is the object `identity`, which it may leave Helm to put in its namespace.
pub fn is_object(root: &Node, identity: &Identity) -> bool {
    Identity::of(root).is_some_and(|own| {
        let is_unplaced = own.namespace.is_empty() || identity.namespace.is_empty();
        let namespace =
            if is_unplaced { identity.namespace.clone() } else { own.namespace.clone() };
        Identity { namespace, ..own } == *identity
    })
}

fn peers<'r>(render: &'r [Rendered], source: &str, identity: &Identity) -> Vec<(usize, &'r Node)> {
    let is_peer =
        |it: &Rendered| it.source == source && it.root.str_at(&["kind"]) == Some(&identity.kind);
    render
        .iter()
        .enumerate()
        .filter(|(_, it)| is_peer(it))
        .map(|(place, it)| (place, &it.root))
        .collect()
}

fn are_equal(rendered: Option<&Node>, live: Option<&Node>) -> bool {
    // The server writes 0.5 as 500m.
    let amount = |node: Option<&Node>| Quantity::of(node?);
    let has_unit = live.and_then(Node::as_str).is_some_and(|it| it.ends_with(char::is_alphabetic));
    rendered == live || (has_unit && amount(live).is_some() && amount(live) == amount(rendered))
}

/// The address below `node` of the steps of `leaf` from `level` on. A leaf's indices are live ones.
fn address_of(leaf: &Leaf, node: &Node, level: usize) -> Option<Vec<Step>> {
    let Some(step) = leaf.steps.get(level) else {
        return leaf.old.as_ref().is_none_or(|old| old == node || leaf.is_move).then(Vec::new);
    };
    let is_added = leaf.old.is_none();
    let steps: Vec<Step> = match step {
        _ if is_added && leaf.is_item() && level + 1 == leaf.steps.len() => return Some(Vec::new()),
        Step::Key(key) if is_added && node.get(key).is_none() => return Some(Vec::new()),
        Step::Key(_) => vec![step.clone()],
        Step::Index(place) => {
            [*place].into_iter().chain(0..node.as_list()?.len()).map(Step::Index).collect()
        }
        _ => {
            let above = &leaf.steps[..level];
            let list = above.iter().rev().find_map(Step::as_key).unwrap_or_default();
            let key = ItemKey::of(
                list,
                leaf.items.get(above.iter().filter(|it| it.as_key().is_none()).count())?,
            );
            let items =
                node.as_list()?.iter().enumerate().filter(|(_, it)| ItemKey::of(list, it) == key);
            items.map(|(place, _)| Step::Index(place)).collect()
        }
    };
    steps.into_iter().find_map(|step| {
        let rest = address_of(leaf, node.below(std::slice::from_ref(&step))?, level + 1)?;
        Some([vec![step], rest].concat())
    })
}
