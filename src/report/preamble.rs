//! What a report about releases says before and after its blocks.

use schemars::JsonSchema;
use serde::Serialize;

use super::{Class, Inventory, Report, UnusedValue};

/// The opening of a report about releases. Its text is printed as it is.
#[derive(Clone, Debug)]
pub struct Preamble {
    /// What the report is.
    pub purpose: Purpose,
    /// What is compared, such as `web revision 3`.
    pub title: String,
    /// The releases that were looked at.
    pub releases: Vec<ReleaseState>,
    /// What else the reader should know.
    pub notes: Vec<String>,
    /// In a plan, the user's values that have no effect.
    pub unused_values: Vec<UnusedValue>,
    /// For an environment, how each object and release stands.
    pub inventory: Option<Inventory>,
}

/// The kinds of report about releases.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Purpose {
    /// From what is declared to what is live.
    Drift,
    /// The same for an environment, which has a baseline.
    Environment,
    /// From one stored revision, snapshot or commit to another.
    Revisions,
    /// From what is live to what is predicted.
    Preview,
    /// The same, with an action for each object.
    Plan,
}

/// How a release stands.
#[derive(Clone, Debug, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct ReleaseState {
    /// The release's name.
    pub name: String,
    /// The namespace of its records.
    pub namespace: String,
    /// Its latest revision.
    pub revision: u32,
    /// The status of that revision, such as `deployed` or `failed`.
    pub status: String,
    /// The revision that was compared.
    pub compared_revision: u32,
    /// What is wrong with the release as a whole. It counts as a difference.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub trouble: Option<String>,
}

impl Purpose {
    /// What the old and the new side are.
    pub(super) fn sides(self) -> [&'static str; 2] {
        match self {
            Self::Drift | Self::Environment => ["declared", "live"],
            Self::Revisions => ["old", "new"],
            Self::Preview | Self::Plan => ["live", "predicted"],
        }
    }

    /// The classes that such a report can have.
    pub(super) fn classes(self) -> &'static [Class] {
        use Class::*;
        match self {
            Self::Drift => &[Unobserved, Missing, Drifted, Unclaimed, Held, Rewritten, Routine],
            Self::Environment => {
                &[Unobserved, Missing, Drifted, Accepted, Unclaimed, Held, Rewritten, Routine]
            }
            Self::Revisions => &[],
            Self::Preview | Self::Plan => &[Unobserved, Retained, Skipped, Surviving, Held],
        }
    }
}

impl Preamble {
    /// One that only has a title.
    pub fn new(purpose: Purpose, title: String) -> Self {
        Self {
            purpose,
            title,
            releases: Vec::new(),
            notes: Vec::new(),
            unused_values: Vec::new(),
            inventory: None,
        }
    }

    pub(super) fn differs(&self) -> bool {
        self.releases.iter().any(|release| release.trouble.is_some())
            || self.inventory.as_ref().is_some_and(Inventory::differs)
    }
}

impl Report {
    pub(super) fn purpose(&self) -> Option<Purpose> {
        Some(self.preamble.as_ref()?.purpose)
    }

    pub(super) fn inventory(&self) -> Option<&Inventory> {
        self.preamble.as_ref()?.inventory.as_ref()
    }

    /// How many objects each thing happened to.
    pub(super) fn count(&self) -> String {
        match self.inventory() {
            Some(inventory) => inventory.count() + &self.tally.fields() + &self.tally.errors(),
            None => self.tally.to_string(),
        }
    }

    /// What is wrong, and must be read before the blocks.
    pub(super) fn headlines(&self) -> Vec<String> {
        let releases = self.preamble.iter().flat_map(|preamble| &preamble.releases);
        let failures = self.failures.iter().map(|failure| format!("will fail: {failure}"));
        releases.filter_map(|release| release.trouble.clone()).chain(failures).collect()
    }

    /// The notes, the hooks, and what the two sides of the blocks are.
    pub(super) fn remarks(&self) -> Vec<String> {
        let Some(Preamble { purpose, title, notes, unused_values, .. }) = &self.preamble else {
            return Vec::new();
        };
        let mut lines = notes.clone();
        lines.extend(unused_values.iter().map(|UnusedValue { key, nearest, release }| {
            let chart = release.as_ref().map_or("this chart".into(), |it| format!("release {it}"));
            let hint = nearest.as_ref().map(|name| format!("; did you mean {name}?"));
            format!("the value {key} has no effect in {chart}{}", hint.unwrap_or_default())
        }));
        lines.extend(self.hooks.chunk_by(|a, b| a.event == b.event).map(|firings| {
            let names: Vec<&str> = firings.iter().map(|firing| firing.name.as_str()).collect();
            format!("{} hooks, in order: {}", firings[0].event, names.join(", "))
        }));
        lines.extend(self.inventory().into_iter().flat_map(Inventory::object_lines));
        let [old, new] = purpose.sides();
        lines.extend((!self.blocks.is_empty()).then(|| format!("{title}: - {old}, + {new}")));
        lines
    }

    /// All that stands before the blocks, as comments. A plan opens with its count.
    pub(super) fn opening(&self) -> String {
        let count =
            (self.purpose() == Some(Purpose::Plan)).then(|| format!("plan: {}", self.tally));
        let lines = count.into_iter().chain(self.headlines()).chain(self.remarks());
        lines.map(|line| format!("# {line}\n")).collect()
    }

    /// The count, as a comment, if it says more than the blocks do. After a look at a cluster it
    /// always does: silence could be taken for a check that never ran.
    pub(super) fn closing(&self) -> String {
        let is_wanted =
            self.purpose().map_or(self.tally.is_worth_printing(), |it| it != Purpose::Plan);
        let releases = self.inventory().into_iter().flat_map(Inventory::release_lines);
        releases.chain(is_wanted.then(|| self.count())).map(|line| format!("# {line}\n")).collect()
    }
}
