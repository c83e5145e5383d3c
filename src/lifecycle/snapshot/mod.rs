//! What a snapshot holds. These types are a stored format: a field may be added with a default, and
//! anything else needs a new version, a migration, and a new sample in `testdata/lifecycle`.

mod files;
mod sources;
mod take;

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::helm::Capabilities;
use crate::kinds::Identity;
use crate::yaml::path::Path;
use crate::yaml::{Node, Text};

pub use files::Trees;
pub use take::stamp_of;

const VERSION: u64 = 1;

#[derive(Serialize)]
pub struct Snapshot {
    #[serde(flatten)]
    pub index: Index,
    /// In the order of their identities.
    pub objects: Vec<ObjectRecord>,
    /// The render of each release that has a chart, by `namespace/name`.
    pub sources: BTreeMap<String, Source>,
    #[serde(skip)]
    pub capabilities: Capabilities,
}

#[derive(Serialize, Deserialize)]
pub struct Index {
    pub version: u64,
    pub stack: String,
    pub environment: String,
    pub context: Option<String>,
    /// The namespace for the releases that name none.
    pub namespace: String,
    #[serde(flatten)]
    pub depth: Depth,
    /// The user's masks. A digest can only be compared with one that was made under the same.
    pub masks: Vec<String>,
    /// The namespaces whose releases were listed, unless that was all.
    pub scope: Option<Vec<String>>,
    pub releases: Vec<ReleaseRecord>,
    /// What could not be read, other than single objects.
    pub errors: Vec<String>,
}

/// How much a snapshot holds.
#[derive(Clone, Copy, Default, Serialize, Deserialize, clap::Args)]
pub struct Depth {
    /// Store each object's masked tree too, so that later diffs can name fields
    #[arg(long)]
    pub deep: bool,
    /// Include undeclared objects of the kinds that the releases have
    #[arg(long)]
    pub ambient: bool,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct ReleaseRecord {
    pub namespace: String,
    pub name: String,
    pub revision: u32,
    pub status: String,
    /// That of its latest record.
    pub uid: String,
    pub chart: Option<String>,
    pub declared: bool,
    pub marked: bool,
}

#[derive(Clone, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct ObjectRecord {
    pub api_version: Text,
    pub kind: Text,
    pub namespace: Text,
    pub name: Text,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub release: Option<String>,
    pub role: Role,
    pub verdict: Verdict,
    /// Why it is unobserved.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub reason: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub uid: Option<Text>,
    /// If it has masked values, what changes whenever they do.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub stamp: Option<String>,
    /// That of its masked tree.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub digest: Option<String>,
    #[serde(skip)]
    pub tree: Option<Node>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Role {
    Declared,
    Hook,
    Orphan,
    Ambient,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Verdict {
    /// It is live, and as declared if it is declared at all.
    Present,
    Drifted,
    Missing,
    /// It is a hook or a Job that is rightly gone.
    Absent,
    Unobserved,
}

/// What a release's chart rendered.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Source {
    /// Why it did not.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub error: Option<String>,
    pub objects: Vec<Rendered>,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Rendered {
    pub group: Text,
    pub kind: Text,
    pub namespace: Text,
    pub name: Text,
    /// That of its masked tree, without random values.
    pub digest: String,
    #[serde(skip)]
    pub tree: Option<Node>,
}

impl Snapshot {
    pub fn object(&self, identity: &Identity) -> Option<&ObjectRecord> {
        self.objects
            .binary_search_by_key(identity, ObjectRecord::identity)
            .ok()
            .map(|it| &self.objects[it])
    }

    pub fn release(&self, key: &str) -> Option<&ReleaseRecord> {
        self.index.releases.iter().find(|release| release.key() == key)
    }

    /// Whether it listed the releases of `namespace`.
    pub fn covers(&self, namespace: &str) -> bool {
        self.index.scope.as_ref().is_none_or(|scope| scope.iter().any(|it| it == namespace))
    }

    pub fn masks(&self) -> Vec<Path> {
        self.index.masks.iter().flat_map(|mask| mask.parse()).collect()
    }

    /// All that could not be read, in words.
    pub fn faults(&self) -> Vec<String> {
        let objects = self
            .objects
            .iter()
            .filter_map(|it| Some(format!("{}: {}", it.identity(), it.reason.as_ref()?)));
        let sources = self
            .sources
            .iter()
            .filter_map(|(key, it)| Some(format!("release {key}: {}", it.error.as_ref()?)));
        self.index.errors.iter().cloned().chain(sources).chain(objects).collect()
    }

    /// `2 releases, 14 objects (1 drifted), deep`.
    pub fn summary(&self) -> String {
        let count = |verdict| self.objects.iter().filter(|it| it.verdict == verdict).count();
        let orphans = self.objects.iter().filter(|it| it.role == Role::Orphan).count();
        let troubles = [Verdict::Unobserved, Verdict::Missing, Verdict::Drifted]
            .map(|it| (count(it), it.name()));
        let troubles = crate::report::counts(troubles.into_iter().chain([(orphans, "orphan")]));
        let troubles = if troubles.is_empty() { troubles } else { format!(" ({troubles})") };
        let releases = self.index.releases.iter().filter(|it| it.declared).count();
        let Depth { deep, ambient } = self.index.depth;
        let words =
            [(deep, ", deep"), (ambient, ", ambient"), (!self.faults().is_empty(), ", incomplete")];
        let words: String =
            words.into_iter().filter(|(holds, _)| *holds).map(|(_, word)| word).collect();
        let plural = crate::report::plural;
        format!(
            "{}, {}{troubles}{words}",
            plural(releases, "release"),
            plural(self.objects.len(), "object")
        )
    }
}

impl ReleaseRecord {
    pub fn key(&self) -> String {
        format!("{}/{}", self.namespace, self.name)
    }
}

impl ObjectRecord {
    pub fn identity(&self) -> Identity {
        let group = Identity::group_of(&self.api_version, &self.kind).into();
        Identity {
            group,
            kind: self.kind.clone(),
            namespace: self.namespace.clone(),
            name: self.name.clone(),
        }
    }

    /// Enough of the object to ask for it.
    pub fn header(&self) -> Node {
        let fields: [(&[&str], &Text); 4] = [
            (&["apiVersion"], &self.api_version),
            (&["kind"], &self.kind),
            (&["metadata", "name"], &self.name),
            (&["metadata", "namespace"], &self.namespace),
        ];
        fields
            .iter()
            .fold(Node::empty_map(), |root, (keys, text)| root.with(keys, text.as_str().into()))
    }

    pub fn is_live(&self) -> bool {
        self.digest.is_some()
    }

    pub fn may_be_live(&self) -> bool {
        self.is_live() || self.verdict == Verdict::Unobserved
    }
}

impl Rendered {
    pub fn identity(&self) -> Identity {
        let Self { group, kind, namespace, name, .. } = self.clone();
        Identity { group, kind, namespace, name }
    }
}

impl Role {
    pub fn name(self) -> &'static str {
        match self {
            Self::Declared => "declared",
            Self::Hook => "hook",
            Self::Orphan => "orphan",
            Self::Ambient => "ambient",
        }
    }
}

impl Verdict {
    pub fn name(self) -> &'static str {
        match self {
            Self::Present => "present",
            Self::Drifted => "drifted",
            Self::Missing => "missing",
            Self::Absent => "absent",
            Self::Unobserved => "unobserved",
        }
    }
}
