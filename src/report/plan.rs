//! A plan's own formats: typed JSON, and the counts for GitLab's merge requests.

use schemars::JsonSchema;
use serde::Serialize;

use super::block::Block;
use super::json::{self, Change};
use super::{Class, Operation, Ownership, ReleaseState, Report, UnusedValue};
use crate::disruption::Disruption;
use crate::yaml::Text;

const VERSION: u32 = 1;

/// What an upgrade would do, with one action for each object. Secret values are masked.
#[derive(Serialize, JsonSchema)]
#[schemars(title = "helm chant plan")]
struct Document<'r> {
    /// The version of this format. Within a version, fields are only added.
    #[schemars(extend("const" = VERSION))]
    version: u32,
    releases: &'r [ReleaseState],
    entries: Vec<Row<'r>>,
    /// The fields that are someone else's to change, and that the upgrade leaves alone.
    held: Vec<Held>,
    /// The hooks that will fire, in order.
    hooks: &'r [Firing],
    /// Why the upgrade will fail, if it will.
    failures: &'r [String],
    /// The user's values that the chart does not declare, and that change nothing.
    #[serde(rename = "unusedValues")]
    unused_values: &'r [UnusedValue],
    /// What else to know of this plan.
    notes: &'r [String],
    /// What could not be read. If there is any, the plan is incomplete.
    errors: &'r [String],
    warnings: &'r [String],
}

/// An object's part in a plan.
#[derive(Clone, Serialize, JsonSchema)]
pub struct Planned {
    /// `Kind/namespace/name`, or `cluster:Kind/name`.
    pub name: String,
    /// Its release, as `namespace/name`.
    #[schemars(with = "String")]
    pub release: Text,
    pub action: Operation,
    pub ownership: Ownership,
    /// What the action rests on.
    pub evidence: String,
    /// The address that was asked.
    pub queried: String,
    /// Why it is unobserved: `no-credentials`, `forbidden`, `read-failed` or `timed-out`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub reason: Option<&'static str>,
    /// On updates, deletes and adoptions, whatever is excluded.
    #[serde(flatten)]
    pub cost: Option<json::Cost>,
}

#[derive(Serialize, JsonSchema)]
struct Row<'r> {
    #[serde(flatten)]
    planned: &'r Planned,
    /// From the live object to the predicted one, outside the excludes.
    deltas: Vec<Change>,
    #[serde(skip_serializing_if = "Option::is_none")]
    notes: Option<&'r [String]>,
}

#[derive(Serialize, JsonSchema)]
struct Held {
    name: String,
    /// From the declared value to the live one.
    #[serde(flatten)]
    change: Change,
}

/// One run of a hook.
#[derive(Serialize, JsonSchema)]
pub struct Firing {
    #[serde(skip)]
    pub turn: usize,
    /// Such as `pre-upgrade`.
    pub event: &'static str,
    pub name: String,
}

/// The JSON Schema of a plan.
pub fn plan_schema() -> String {
    json::text(&schemars::schema_for!(Document))
}

pub fn json(report: &Report) -> String {
    let changes = |block: &Block| block.body.leaves().iter().filter_map(json::change).collect();
    let shown = report.blocks.iter().filter_map(|block| {
        let notes = Some(&block.notes[..]).filter(|notes| !notes.is_empty());
        Some(Row { planned: block.planned.as_ref()?, deltas: changes(block), notes })
    });
    let idle = report.idle.iter().map(|planned| Row { planned, deltas: Vec::new(), notes: None });
    let held = report.blocks.iter().filter(|block| block.class() == Some(Class::Held));
    let held = held.flat_map(|block| {
        let changes: Vec<Change> = changes(block);
        changes.into_iter().map(|change| Held { name: block.key(), change })
    });
    json::text(&Document {
        version: VERSION,
        releases: report.preamble.as_ref().map_or(&[], |preamble| &preamble.releases),
        entries: shown.chain(idle).collect(),
        held: held.collect(),
        hooks: &report.hooks,
        failures: &report.failures,
        unused_values: report.preamble.as_ref().map_or(&[], |preamble| &preamble.unused_values),
        notes: report.preamble.as_ref().map_or(&[], |preamble| &preamble.notes),
        errors: &report.errors,
        warnings: &report.warnings,
    })
}

/// The report that GitLab shows in a merge request's Terraform widget.
pub fn gitlab(report: &Report) -> String {
    let [create, update, delete] = [Operation::Create, Operation::Update, Operation::Delete]
        .map(|operation| report.tally.of_operation(operation));
    format!("{{\"create\": {create}, \"update\": {update}, \"delete\": {delete}}}\n")
}

impl Planned {
    /// What must be said even where a format has no room for it.
    pub fn announcement(&self) -> Option<String> {
        match (&self.cost, self.reason) {
            (_, Some(reason)) => Some(format!("{} is unobserved: {reason}", self.name)),
            (Some(cost), _) if cost.disruption >= Disruption::Replace => Some(format!(
                "{} is {}: {}",
                self.name,
                cost.disruption.name(),
                cost.disruption_detail
            )),
            _ => None,
        }
    }
}
