//! Decides what one difference between a declared and a live object means.
//!
//! | The field is | Held by Helm | Held by another, or by nobody |
//! |---|---|---|
//! | declared, and differs or is gone | rewritten | drift |
//! | only live | the server's default | unclaimed, or routine |
//!
//! A field that was handed over is held, whoever holds it.

use super::deviations::Deviation;
use super::hand_over::{HandOver, HeldField};
use super::routine::is_routine;
use crate::diff::Leaf;
use crate::kinds::{
    Field, Grip, Holder, Holders, Holding, Identity, Quantity, Schema, has_known_defaults,
};
use crate::report::Class::{self, Drifted, Held, Rewritten, Routine, Unclaimed};
use crate::report::{Remark, Side};
use crate::yaml::path::Step;
use crate::yaml::{Node, Value};

/// What is known beyond the two objects.
#[derive(Clone, Copy, Default)]
pub struct Evidence<'a> {
    /// When Helm finished with the revision.
    pub settled: Option<&'a str>,
    /// The schema of the object's kind.
    pub schema: Option<Schema<'a>>,
    /// The name of an autoscaler that targets the object.
    pub autoscaler: Option<&'a str>,
    /// The object in each revision that Helm began and did not finish, the newest first.
    pub unfinished: &'a [Unfinished],
    /// What `chant.yaml` hands over in the object's release.
    pub held: &'a [HeldField],
}

/// An object as an unfinished revision declares it, in the form that the server stores.
pub struct Unfinished {
    pub revision: u32,
    /// Whether no revision has been deployed since.
    pub is_recent: bool,
    pub root: Node,
}

pub struct Classifier<'a> {
    /// The kind, unless it is a custom resource.
    built_in_kind: Option<&'a str>,
    declared: &'a Node,
    live: &'a Node,
    holders: Holders<'a>,
    hand_over: HandOver<'a>,
    evidence: Evidence<'a>,
}

/// A class, and what there is to say beyond who holds the field.
type Ruling = (Class, Option<&'static str>);

impl<'a> Classifier<'a> {
    pub fn new(
        identity: &'a Identity,
        declared: &'a Node,
        live: &'a Node,
        evidence: Evidence<'a>,
    ) -> Self {
        let hand_over = HandOver::of(declared, evidence.autoscaler, evidence.held);
        let (built_in_kind, holders) = (identity.built_in_kind(), Holders::of(live));
        Self { built_in_kind, declared, live, holders, hand_over, evidence }
    }

    /// What `leaf` means, unless it only shows the server's own ways.
    pub fn deviation(&self, mut leaf: Leaf) -> Option<Deviation> {
        let is_void = |side: &Option<Node>| side.as_ref().is_none_or(|it| self.is_void(&leaf, it));
        if is_void(&leaf.old) && is_void(&leaf.new) && !self.went_with_parent(&leaf) {
            return None;
        }
        let mut holding = self.holding(&leaf);
        let leaver = self.evidence.unfinished.iter().find(|it| it.accounts_for(&leaf, &holding));
        let (class, note) = match (&leaf.old, &leaf.new) {
            _ if leaver.is_some() => (Drifted, None),
            _ if leaf.is_move && holding.grip != Grip::List => {
                // The order of a keyed list has no holder.
                holding.holders.clear();
                (Drifted, None)
            }
            (Some(declared), None) => self.gone(&leaf, declared, &mut holding)?,
            (None, Some(live)) => self.added(&leaf, live, &holding)?,
            (Some(declared), Some(live)) if declared.is_zero() && is_void(&leaf.old) => {
                match self.added(&leaf, live, &holding)? {
                    (Unclaimed, _) => self.changed(&holding),
                    ruling => ruling,
                }
            }
            _ => self.changed(&holding),
        };
        let (class, note) = match self.hand_over.reason(&leaf, &holding) {
            Some(reason) => (Held, Some(reason)),
            None => (class, leaver.map(|it| left_by(it.revision)).or(note.map(String::from))),
        };
        if let (Some(kind), None, Some(live)) = (self.built_in_kind, &leaf.old, &leaf.new) {
            leaf.new = Some(leaf.field(kind).without_defaults(live));
        }
        let remark = Remark::new(holding.holders, Vec::from_iter(note), Side::New);
        Some(Deviation { leaf, class, remark })
    }

    fn holding(&self, leaf: &Leaf) -> Holding {
        let holding = self.holders.at(&leaf.steps, &leaf.items);
        let is_secret_value = self.built_in_kind == Some("Secret")
            && leaf.keys().next() == Some("data")
            && leaf.new.is_some();
        match leaf.steps.split_first() {
            // A server-side apply holds the `stringData` that it sent, not the `data` that it made.
            Some((_, rest)) if is_secret_value && holding.holders.is_empty() => {
                let steps = [&[Step::Key("stringData".into())], rest].concat();
                self.holders.at(&steps, &[])
            }
            // Whoever holds a mapping that was empty has no part in what came into it.
            _ if holding.grip == Grip::Mapping && leaf.old.is_none() && !self.is_atomic(leaf) => {
                Holding::default()
            }
            _ => holding,
        }
    }

    fn is_atomic(&self, leaf: &Leaf) -> bool {
        self.built_in_kind.is_none()
            || leaf.keys().any(|key| key.ends_with("elector") || key.ends_with("Ref"))
    }

    /// Whether the mapping around `leaf` is gone too, and would have been stored even if empty.
    fn went_with_parent(&self, leaf: &Leaf) -> bool {
        leaf.parent().is_some_and(|parent| {
            parent.on_new_side(self.live).is_none() && !self.is_void(&parent, &Node::empty_map())
        })
    }

    /// A declared field has another value.
    fn changed(&self, holding: &Holding) -> Ruling {
        let is_later = |helm: &Holder| {
            helm.time.as_deref().zip(self.evidence.settled).is_some_and(|(it, end)| it > end)
        };
        let mut helms = holding.holders.iter().filter(|holder| holder.is_helm()).peekable();
        match (helms.peek().is_some(), helms.any(is_later)) {
            (true, false) => (Rewritten, None),
            (true, true) => (Drifted, Some("written after this revision")),
            (false, _) => (Drifted, None),
        }
    }

    /// A declared field is not there. Whoever removes a field leaves no trace in `managedFields`.
    fn gone(&self, leaf: &Leaf, declared: &Node, holding: &mut Holding) -> Option<Ruling> {
        if holding.grip == Grip::Mapping {
            holding.holders.retain(|holder| !holder.is_helm());
        }
        let is_unknown = self.evidence.schema.is_some_and(|schema| schema.lacks(&leaf.steps));
        let (class, note) = match self.changed(holding) {
            _ if is_unknown => (Rewritten, Some("the server knows no such field")),
            (Drifted, None) if self.is_unedited(leaf) => (Rewritten, None),
            ruling => ruling,
        };
        (class == Drifted || !declared.is_zero()).then_some((class, note))
    }

    /// Whether `leaf` lies in a spec that is still as Helm made it.
    fn is_unedited(&self, leaf: &Leaf) -> bool {
        let generation = self.live.at(&["metadata", "generation"]).map(Node::value);
        let holding = self.holders.at(&leaf.steps[..1], &[]);
        leaf.keys().next() != Some("metadata")
            && generation == Some(&Value::Int(1))
            && !holding.holders.is_empty()
            && holding.strangers().next().is_none()
    }

    /// A live field was not declared.
    fn added(&self, leaf: &Leaf, live: &Node, holding: &Holding) -> Option<Ruling> {
        if leaf.keys().eq(["metadata", "deletionTimestamp"]) {
            return Some((Drifted, Some("it is being deleted")));
        }
        let is_helms = holding.strangers().next().is_none();
        if self.field(leaf).is_some_and(Field::is_copy)
            || (is_helms && self.may_be_default(leaf, live))
        {
            return None;
        }
        Some(match holding.grip {
            _ if is_routine(leaf, holding) => (Routine, None),
            // The list was declared, and it is all one value.
            Grip::List => self.changed(holding),
            _ if self.narrows_selector(leaf) => self.changed(holding),
            _ if holding.holders.is_empty() => (Unclaimed, Some("no holder is recorded")),
            _ => (Unclaimed, None),
        })
    }

    /// Whether `leaf` adds to a declared selector, which then picks other objects.
    fn narrows_selector(&self, leaf: &Leaf) -> bool {
        let is_selector = |key: &str| key.ends_with("elector") && key != "nodeSelector";
        let mut places = std::iter::successors(leaf.parent(), Leaf::parent);
        places.any(|it| {
            it.keys().next_back().is_some_and(is_selector) && it.find_in(self.declared).is_some()
        })
    }

    /// Whether the server may have put in a value that nobody but Helm holds.
    fn may_be_default(&self, leaf: &Leaf, live: &Node) -> bool {
        let field = self.field(leaf);
        let is_count_or_item = leaf.is_item() || leaf.keys().eq(["spec", "replicas"]);
        let is_users_own = is_count_or_item
            || field.map_or(leaf.keys().next() == Some("metadata"), Field::is_free_form);
        let is_beyond_our_tables = match self.built_in_kind {
            // Admission adds volumes, tolerations and labels to every Pod.
            Some("Pod") => true,
            kind => !is_users_own && !kind.is_some_and(has_known_defaults),
        };
        let is_assigned = |field: Field| match field.key {
            // It goes by the first image, and stays when the image changes.
            "imagePullPolicy" => live.as_str() != Some("Never"),
            "serviceAccountName" => (leaf.parent()).is_some_and(|it| {
                it.find_in(self.declared).is_some_and(|spec| spec.get("serviceAccount").is_some())
            }),
            _ => field.is_assigned(),
        };
        field.is_some_and(is_assigned)
            || (self.holders.are_complete() && is_beyond_our_tables)
            || (self.holders.are_complete() && live.is_zero() && !is_count_or_item)
    }

    /// Whether `value` means the same at `leaf` as no value would.
    fn is_void(&self, leaf: &Leaf, value: &Node) -> bool {
        let schema = || self.evidence.schema?.at(&leaf.steps)?.attribute("default");
        match self.field(leaf) {
            _ if leaf.is_item() => false,
            _ if value.is_null() => true,
            Some(field) => field.is_as_if_absent(value),
            None if leaf.keys().next() == Some("metadata") => leaf.field("").is_as_if_absent(value),
            None => schema() == Some(value),
        }
    }

    fn field<'l>(&'l self, leaf: &'l Leaf) -> Option<Field<'l>> {
        Some(leaf.field(self.built_in_kind?))
    }
}

impl Unfinished {
    /// Whether this revision is why `leaf` is as it is.
    fn accounts_for(&self, leaf: &Leaf, holding: &Holding) -> bool {
        let is_helms = holding.strangers().next().is_none();
        match (leaf.find_in(&self.root), &leaf.new) {
            _ if leaf.is_move || !is_helms => false,
            // A later deployed revision would have put it back.
            (None, None) => self.is_recent,
            (Some(its), Some(live))
                if Some(its) != leaf.old.as_ref() && !holding.holders.is_empty() =>
            {
                // In a whole item or list, the server has filled in defaults.
                its == live
                    || (leaf.old.is_none() && its.has_children())
                    || Quantity::of(its).is_some_and(|amount| Some(amount) == Quantity::of(live))
            }
            _ => false,
        }
    }
}

pub fn left_by(revision: u32) -> String {
    format!("left by unfinished revision {revision}")
}
