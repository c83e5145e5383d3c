//! From what the server is given to what it stores: empty and unknown fields vanish, and a field
//! that is left out takes its default. Only fields that differ from the live object are looked at,
//! so the defaults of a new container stay unspoken.

use super::Write;
use crate::diff::{Leaf, compare};
use crate::kinds::{
    Field, Holders, Identity, as_stored, has_known_defaults, without_server_fields,
};
use crate::yaml::Node;
use crate::yaml::path::Path;

/// What a Service loses when it is no longer of one of these types.
const ONLY_FOR_TYPES: &[(&str, &[&str])] = &[
    ("allocateLoadBalancerNodePorts", &["LoadBalancer"]),
    ("externalTrafficPolicy", &["LoadBalancer", "NodePort"]),
    ("healthCheckNodePort", &["LoadBalancer"]),
    ("nodePort", &["LoadBalancer", "NodePort"]),
];

/// `object` in the one form in which it is compared.
pub fn tidy(identity: &Identity, object: &Node) -> Node {
    let object = without_server_fields(object).without_nulls();
    identity
        .built_in_kind()
        .map_or(object.clone(), |kind| Field::root(kind).without_empties(&object))
}

/// What the tidy `live` object becomes when `write` has come to `sent`, and what fell back.
pub fn stored(write: Write, live: Node, sent: &Node) -> (Node, Vec<Path>) {
    let sent = as_stored(sent, write.identity);
    let Some(change) = compare(&live, &sent, &[]) else { return (live, Vec::new()) };
    let server = Server { write, live: &live, sent: &sent, holders: Holders::of(write.live) };
    let mut fallbacks = Vec::new();
    let mut settled = |leaf: Leaf| {
        let new = server.stores(&leaf);
        if leaf.new.is_none() && new.is_some() && new != leaf.old {
            fallbacks.push(Path { scope: None, steps: leaf.steps.clone() });
        }
        (new != leaf.old || leaf.is_move).then_some(Leaf { new, ..leaf })
    };
    let leaves: Vec<_> = change.leaves(Vec::new()).into_iter().map(&mut settled).collect();
    let object = tidy(write.identity, &change.partly_applied(leaves.iter().map(Option::as_ref)));
    let spec_type = |service: &Node| service.str_at(&["spec", "type"]).map(String::from);
    match spec_type(&object).filter(|_| spec_type(&object) != spec_type(&live)) {
        Some(new_type) if write.identity.built_in_kind() == Some("Service") => {
            (without_other_types_fields(&object, &new_type), fallbacks)
        }
        _ => (object, fallbacks),
    }
}

struct Server<'a> {
    write: Write<'a>,
    live: &'a Node,
    sent: &'a Node,
    holders: Holders<'a>,
}

impl Server<'_> {
    /// The value that ends up at `leaf`, which goes from the live value to the one that is sent.
    fn stores(&self, leaf: &Leaf) -> Option<Node> {
        let Some(parent) = leaf.parent() else { return leaf.new.clone() };
        if leaf.old.is_none() && self.write.schema.is_some_and(|it| it.lacks(&leaf.steps)) {
            return None;
        }
        // Even an empty field makes the mapping around it, which may mean something.
        let makes_parent =
            || parent.find_in(self.live).is_none() && !self.is_void(&parent, &Node::empty_map());
        match (&leaf.old, &leaf.new) {
            (_, Some(new)) if !(new.is_zero() && self.is_void(leaf, new)) => Some(new.clone()),
            (None, new) => new.clone().filter(|_| makes_parent()),
            (Some(live), _) => {
                let siblings = self.value_at(&parent)?;
                let default = self.default(leaf, &siblings).filter(|it| *it != Node::empty_map());
                let stays = self.is_void(leaf, live) || self.is_servers_own(leaf);
                if stays { Some(live.clone()) } else { default }
            }
        }
    }

    /// The mapping at `place`, as it is sent or as the server makes it.
    fn value_at(&self, place: &Leaf) -> Option<Node> {
        let made = || self.default(place, &self.value_at(&place.parent()?)?);
        place.on_new_side(self.sent).cloned().or_else(made)
    }

    fn default(&self, leaf: &Leaf, siblings: &Node) -> Option<Node> {
        match self.built_in_kind(leaf) {
            Some(kind) => leaf.field(kind).refill(siblings),
            None => {
                let own = || self.write.schema?.at(&leaf.steps)?.attribute("default");
                siblings.get(leaf.keys().next_back()?).or_else(own).cloned()
            }
        }
    }

    fn is_void(&self, leaf: &Leaf, value: &Node) -> bool {
        !leaf.is_item()
            && self.built_in_kind(leaf).is_some_and(|it| leaf.field(it).is_as_if_absent(value))
    }

    /// Whether the live value is one that the server chose, and will choose again.
    fn is_servers_own(&self, leaf: &Leaf) -> bool {
        let is_nobodys = leaf.find_in(self.write.old).is_none()
            && self.holders.at(&leaf.steps, &leaf.items).strangers().next().is_none();
        // A schema is published a little after its CRD is made.
        let Some(kind) = self.built_in_kind(leaf) else {
            return is_nobodys && self.write.schema.is_none();
        };
        let field = leaf.field(kind);
        field.is_copy()
            || (field.is_assigned() && (is_nobodys || kind == "Service"))
            || (is_nobodys && !has_known_defaults(kind) && !field.is_free_form())
    }

    /// The kind whose rules hold at `leaf`. Every object's metadata is built in.
    fn built_in_kind(&self, leaf: &Leaf) -> Option<&str> {
        let is_metadata = leaf.keys().next() == Some("metadata");
        self.write.identity.built_in_kind().or(is_metadata.then_some(""))
    }
}

fn without_other_types_fields(service: &Node, own_type: &str) -> Node {
    let lost = ONLY_FOR_TYPES.iter().filter(|(_, types)| !types.contains(&own_type));
    lost.fold(service.clone(), |service, (field, _)| {
        let ports: Node =
            service.items_at(&["spec", "ports"]).iter().map(|it| it.without(&[field])).collect();
        let service = service.without(&["spec", field]);
        if ports.has_children() { service.with(&["spec", "ports"], ports) } else { service }
    })
}
