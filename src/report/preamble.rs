//! What a report about releases says before its blocks.

use schemars::JsonSchema;
use serde::Serialize;

use super::Report;

/// The opening of a report about releases. Its text is printed as it is.
#[derive(Clone, Debug, Default)]
pub struct Preamble {
    /// What is compared with what. It is left out if there is no block for it to explain.
    pub legend: String,
    /// The names of the old and the new side in a unified diff.
    pub sides: [&'static str; 2],
    /// The releases that were looked at.
    pub releases: Vec<ReleaseState>,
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

impl Preamble {
    pub(super) fn differs(&self) -> bool {
        self.releases.iter().any(|release| release.trouble.is_some())
    }
}

impl Report {
    /// What must be read before the blocks.
    pub(super) fn headlines(&self) -> impl Iterator<Item = &str> {
        let releases = self.preamble.iter().flat_map(|preamble| &preamble.releases);
        releases.filter_map(|release| release.trouble.as_deref())
    }

    /// What the two sides of the blocks are, if that needs saying.
    pub(super) fn legend(&self) -> Option<&str> {
        Some(&*self.preamble.as_ref()?.legend).filter(|_| !self.blocks.is_empty())
    }

    /// The headlines and the legend, as comments.
    pub(super) fn opening(&self) -> String {
        self.headlines().chain(self.legend()).map(|line| format!("# {line}\n")).collect()
    }

    /// The count, as a comment, if it says more than the blocks do. After a look at a cluster it
    /// always does: silence could be taken for a check that never ran.
    pub(super) fn closing(&self) -> String {
        let is_worth_it = self.preamble.is_some() || self.tally.is_worth_printing();
        if is_worth_it { format!("# {}\n", self.tally) } else { String::new() }
    }
}
