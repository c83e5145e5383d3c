//! Comments on changed fields, such as who holds them:
//!
//! ```yaml
//! -  replicas: 2
//! +  replicas: 5  # by kubectl (scale)
//! ```

use std::fmt;

use foldhash::HashMap;

use super::row::{Body, Row};
use crate::diff::Change;
use crate::kinds::{Holder, Holders};
use crate::yaml::path::Step;
use crate::yaml::{Node, Text, print};

/// A comment on one field.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Remark {
    /// Who holds the live field.
    pub holders: Vec<Holder>,
    /// What else there is to say, in words that hold no value.
    pub notes: Vec<String>,
    /// The masked value that a baseline accepts in place of the live one; `null` for a removal.
    pub accepted: Option<Node>,
    /// Which side the live field is on.
    pub live: Side,
}

/// One side of a change.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Side {
    /// The lines marked `-`.
    Old,
    /// The lines marked `+`.
    #[default]
    New,
}

/// The remarks on one object, by path.
#[derive(Clone, Debug, Default)]
pub struct Remarks {
    here: Option<Remark>,
    below: HashMap<Step, Remarks>,
    /// The keys of `below`, in the order in which they came.
    order: Vec<Step>,
}

impl Remark {
    /// A remark on a field whose `live` side is held by `holders`.
    pub fn new(holders: Vec<Holder>, notes: Vec<String>, live: Side) -> Self {
        Self { holders, notes, accepted: None, live }
    }
}

impl Remarks {
    /// Puts `remark` on the field at `steps`, beside any that is there.
    pub fn add(&mut self, steps: &[Step], remark: Remark) {
        let Some((step, rest)) = steps.split_first() else {
            if !remark.holders.is_empty() || !remark.notes.is_empty() || remark.accepted.is_some() {
                merge(&mut self.here, &remark);
            }
            return;
        };
        let below = self.below.entry(unspelled(step)).or_insert_with_key(|step| {
            self.order.push(step.clone());
            Self::default()
        });
        below.add(rest, remark);
    }

    /// Puts `note` on the field at `steps` of a prediction, whose old side is the live one.
    pub fn note(&mut self, steps: &[Step], note: &str) {
        self.add(steps, Remark::new(Vec::new(), vec![note.into()], Side::Old));
    }

    /// Who holds each field that `change` touches, if its old side records that.
    pub(super) fn of_holders(change: &Change) -> Self {
        let (mut remarks, holders) = (Self::default(), Holders::of(&change.old));
        let leaves = holders.all().next().map(|_| change.leaves(Vec::new()));
        for leaf in leaves.iter().flatten().filter(|leaf| leaf.old.is_some()) {
            let mut holders = holders.at(&leaf.steps, &leaf.items).holders;
            // Helm's time is only that of the release, and would keep shared changes apart.
            holders.iter_mut().filter(|it| it.is_helm()).for_each(|it| it.time = None);
            remarks.add(&leaf.steps, Remark::new(holders, Vec::new(), Side::Old));
        }
        remarks
    }

    /// Puts the remarks on the changed rows of `body`.
    pub(super) fn attach(&self, body: &mut Body) {
        let (Body::Fields(rows) | Body::Items(rows)) = body else { return };
        for row in rows.iter_mut().filter(|row| !self.below.is_empty() && row.body.differs()) {
            let parts: Vec<&Self> = match self.below.get(&unspelled(&row.step)) {
                Some(below) => vec![below],
                // An item whose key is secret or repeated goes by its place.
                None if matches!(row.step, Step::Index(_)) => self.children().collect(),
                None => continue,
            };
            let remark = |all: fn(&Self, &mut Option<Remark>)| {
                let mut remark = None;
                parts.iter().for_each(|part| all(part, &mut remark));
                remark.map(Box::new)
            };
            if let [part] = parts[..] {
                part.split_up(row);
            }
            if matches!(row.body, Body::Fields(_) | Body::Items(_)) {
                row.remark = remark(|part, all| part.here.iter().for_each(|it| merge(all, it)));
                parts.iter().for_each(|part| part.attach(&mut row.body));
            } else {
                row.remark = remark(Self::merge_into);
            }
        }
    }

    /// Gives each entry of a mapping that came or went a row, if their remarks are not the same.
    fn split_up(&self, row: &mut Row) {
        let Body::Whole(mark, node) = &row.body else { return };
        let mut all = None;
        self.merge_into(&mut all);
        if node.as_map().is_some() && row.step.as_key().is_some() && !self.all_are(&all) {
            let entry = |(key, value): &(Text, _)| {
                Row::new(Step::Key(key.clone()), Body::Whole(*mark, Clone::clone(value)), false)
            };
            row.body = Body::Fields(node.entries_at(&[]).iter().map(entry).collect());
        }
    }

    fn children(&self) -> impl Iterator<Item = &Self> {
        self.order.iter().map(|step| &self.below[step])
    }

    fn all_are(&self, remark: &Option<Remark>) -> bool {
        if self.below.is_empty() {
            self.here == *remark
        } else {
            self.children().all(|below| below.all_are(remark))
        }
    }

    fn merge_into(&self, all: &mut Option<Remark>) {
        self.here.iter().for_each(|remark| merge(all, remark));
        self.children().for_each(|below| below.merge_into(all));
    }
}

fn merge(all: &mut Option<Remark>, remark: &Remark) {
    fn add_new<T: Clone + PartialEq>(known: &mut Vec<T>, more: &[T]) {
        for item in more {
            if !known.contains(item) {
                known.push(item.clone());
            }
        }
    }
    let all = all.get_or_insert_with(|| remark.clone());
    add_new(&mut all.holders, &remark.holders);
    add_new(&mut all.notes, &remark.notes);
}

/// `step` without what two versions of one item may spell differently: its place, or a default.
fn unspelled(step: &Step) -> Step {
    match step {
        Step::Index(_) => Step::AnyItem,
        Step::Select(fields) => {
            let is_default = |(field, value): &&(Text, Text)| field == "protocol" && value == "TCP";
            Step::Select(fields.iter().filter(|it| !is_default(it)).cloned().collect())
        }
        _ => step.clone(),
    }
}

/// `by kubectl-edit, 2027-01-05T09:30:00Z; handed over`.
impl fmt::Display for Remark {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let holders: Vec<String> = self.holders.iter().map(Holder::to_string).collect();
        let verb = if self.live == Side::Old { "held by" } else { "by" };
        let held = (!holders.is_empty()).then(|| format!("{verb} {}", holders.join(" and ")));
        let mut parts: Vec<String> = held.into_iter().chain(self.notes.clone()).collect();
        parts.extend(self.accepted.iter().map(|value| match value.is_null() {
            true => "accepted: its removal".to_owned(),
            false => format!("accepted: {}", print::one_line(value)),
        }));
        // The mark of a change that forces a disruption comes first.
        parts.sort_by_key(|part| part != "!");
        out.write_str(&parts.join("; ").replacen("!; ", "! ", 1))
    }
}
