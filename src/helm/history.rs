//! The revisions of one release, and which of them the cluster should match.

use std::collections::BTreeMap;
use std::fmt;

use crate::report::ReleaseState;
use crate::yaml::{Text, print};

/// What is known of a release without reading any record.
#[derive(Clone, Debug)]
pub struct History {
    /// The namespace of its records.
    pub namespace: Text,
    /// Its name.
    pub name: Text,
    /// In ascending order, and never empty. Helm prunes the oldest.
    pub(super) revisions: Vec<Revision>,
}

/// One revision.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Revision {
    /// Counted from one.
    pub number: u32,
    /// Such as `deployed`.
    pub status: Text,
    /// Its chart and version, if the history comes from Helm.
    pub chart: Option<String>,
    /// The `uid` of its record, which tells a second install from the first.
    pub uid: Text,
    /// The labels of its record, among which are those of `helm install --labels`.
    pub labels: BTreeMap<Text, Text>,
}

impl History {
    /// Every revision, the oldest first.
    pub fn revisions(&self) -> &[Revision] {
        &self.revisions
    }

    /// The newest revision, however it went.
    pub fn latest(&self) -> &Revision {
        &self.revisions[self.revisions.len() - 1]
    }

    /// Whether only its records are left, as after `helm uninstall --keep-history`.
    pub fn is_uninstalled(&self) -> bool {
        self.latest().status == "uninstalled"
    }

    /// The last revision that was deployed. A failed rollback leaves even that one superseded.
    pub fn last_deployed(&self) -> &Revision {
        let last = |status| self.since_install().find(|it| it.status == status);
        last("deployed").or_else(|| last("superseded")).unwrap_or(self.latest())
    }

    /// How the release stands, for a report that compares the revision `compared`.
    pub fn state(&self, compared: u32) -> ReleaseState {
        let Revision { number, status, .. } = self.latest();
        let status = print::harmless(status).into_owned();
        let consequence = match compared == *number {
            true => String::new(),
            false => format!("; comparing with revision {compared}"),
        };
        ReleaseState {
            name: self.name.to_string(),
            namespace: self.namespace.to_string(),
            revision: *number,
            trouble: (status != "deployed")
                .then(|| format!("release {self}: revision {number} is {status}{consequence}")),
            status,
            compared_revision: compared,
        }
    }

    /// The revision that `helm upgrade` starts from: the deployed one, or else the latest.
    pub fn upgraded_from(&self) -> &Revision {
        self.revisions.iter().rfind(|it| it.status == "deployed").unwrap_or(self.latest())
    }

    /// The other revisions that Helm began and did not finish, the newest first.
    pub fn unfinished(&self) -> impl Iterator<Item = &Revision> {
        let is_unfinished =
            |it: &&Revision| it.status == "failed" || it.status.starts_with("pending");
        self.since_install().filter(is_unfinished).filter(|it| *it != self.last_deployed())
    }

    fn since_install(&self) -> impl Iterator<Item = &Revision> {
        self.revisions.iter().rev().take_while(|it| it.status != "uninstalled")
    }
}

/// `namespace/name`.
impl fmt::Display for History {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "{}/{}", print::harmless(&self.namespace), print::harmless(&self.name))
    }
}

/// Helm's own rule, which also keeps a name from acting in a selector or on a command line.
pub fn release_name(name: &str) -> Result<String, &'static str> {
    let is_plain = |c: char| c.is_ascii_lowercase() || c.is_ascii_digit();
    let is_label = |label: &str| {
        label.starts_with(is_plain)
            && label.ends_with(is_plain)
            && label.chars().all(|c| is_plain(c) || c == '-')
    };
    (name.len() <= 53 && name.split('.').all(is_label)).then(|| name.to_owned()).ok_or(
        match name.contains('/') {
            true => "the release's name comes first, and then the chart",
            false => "a release's name has up to 53 small letters, digits, dashes and dots",
        },
    )
}
