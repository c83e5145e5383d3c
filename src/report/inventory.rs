//! How an environment's objects and releases stand, a line for each:
//!
//! ```text
//! # orphan ConfigMap/shop/old: release shop/web does not declare it
//! # changed release shop/db: revision 3 to 4
//! ```

use schemars::JsonSchema;
use serde::Serialize;

use super::counts;
use crate::yaml::print;

/// Everything that a report about an environment looked at.
#[derive(Clone, Debug, Default, Serialize, JsonSchema)]
pub struct Inventory {
    /// Each object, named as `Kind/namespace/name` or `cluster:Kind/name`.
    pub objects: Vec<Item>,
    /// Each release, named as `namespace/name`.
    pub releases: Vec<Item>,
}

/// One object or release.
#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct Item {
    /// Its name.
    pub name: String,
    /// How it stands.
    pub standing: Standing,
    /// Whether it counts for the exit code.
    pub difference: bool,
    /// The release of an object, as `namespace/name`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub release: Option<String>,
    /// What else there is to say.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub detail: Option<String>,
    /// Whether a block says all that its line would.
    #[serde(skip)]
    pub has_block: bool,
}

/// How an object or a release stands.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Standing {
    /// It could not be read.
    Unobserved,
    /// It is declared, and absent.
    Missing,
    /// It is live and marked as this environment's, but not declared.
    Orphan,
    /// It was in the snapshot, and is gone.
    Disappeared,
    /// The snapshot did not see it.
    NewlyObserved,
    /// It is not as declared.
    Drifted,
    /// It is new.
    Added,
    /// It is gone.
    Removed,
    /// It is not as it was.
    Changed,
    /// It is as it was, or as declared.
    Unchanged,
}

impl Standing {
    fn name(self) -> &'static str {
        match self {
            Self::Unobserved => "unobserved",
            Self::Missing => "missing",
            Self::Orphan => "orphan",
            Self::Disappeared => "disappeared",
            Self::NewlyObserved => "newly observed",
            Self::Drifted => "drifted",
            Self::Added => "added",
            Self::Removed => "removed",
            Self::Changed => "changed",
            Self::Unchanged => "unchanged",
        }
    }
}

impl Item {
    /// An item that is a difference if its `standing` usually is one.
    pub fn new(name: String, standing: Standing) -> Self {
        use Standing::*;
        let difference = !matches!(standing, Unobserved | Disappeared | NewlyObserved | Unchanged);
        Self { name, standing, difference, release: None, detail: None, has_block: false }
    }

    /// This item with `detail`.
    pub fn saying(self, detail: impl Into<String>) -> Self {
        Self { detail: Some(detail.into()), ..self }
    }
}

impl Inventory {
    pub(super) fn differs(&self) -> bool {
        self.objects.iter().chain(&self.releases).any(|item| item.difference)
    }

    pub(super) fn object_lines(&self) -> Vec<String> {
        lines(&self.objects, "")
    }

    pub(super) fn release_lines(&self) -> Vec<String> {
        lines(&self.releases, "release ")
    }

    /// `objects: 1 orphan, 9 unchanged; releases: 2 unchanged`.
    pub(super) fn count(&self) -> String {
        let count = |items: &[Item]| {
            let standings = sorted(items);
            let groups = standings.chunk_by(|a, b| a.standing == b.standing);
            let text = counts(groups.map(|group| (group.len(), group[0].standing.name())));
            if text.is_empty() { "none".into() } else { text }
        };
        format!("objects: {}; releases: {}", count(&self.objects), count(&self.releases))
    }
}

fn sorted(items: &[Item]) -> Vec<&Item> {
    let mut sorted: Vec<&Item> = items.iter().collect();
    sorted.sort_by_key(|item| item.standing);
    sorted
}

fn lines(items: &[Item], noun: &str) -> Vec<String> {
    let has_news =
        |it: &&Item| it.detail.is_some() || (it.standing != Standing::Unchanged && !it.has_block);
    let line = |Item { name, standing, detail, .. }: &Item| {
        let detail = detail.as_ref().map(|it| format!(": {}", print::harmless(it)));
        format!("{} {noun}{}{}", standing.name(), print::harmless(name), detail.unwrap_or_default())
    };
    sorted(items).into_iter().filter(has_news).map(line).collect()
}
