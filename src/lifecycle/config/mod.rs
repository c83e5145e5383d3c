//! The environments in `chant.yaml`. The comments on these types are its published schema.

mod check;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use schemars::JsonSchema;
use serde::Deserialize;

use super::{Error, Result};
use crate::yaml::path::{self};
use crate::yaml::{Positions, Reading, read_stream};

pub use check::marker_value;

/// A team's environments, and the settings of its diffs.
#[derive(Clone, Deserialize, JsonSchema)]
#[schemars(title = "chant.yaml")]
pub struct Stack {
    /// What tells this file's releases from another team's. Environments need it.
    #[serde(default, rename = "stack")]
    pub name: String,
    /// The git remote that snapshots and baselines are fetched from and pushed to.
    pub remote: Option<String>,
    /// The credential programs that a kubeconfig may run, besides `aws`, `kubelogin`,
    /// `gke-gcloud-auth-plugin` and `kubectl`.
    #[serde(default)]
    pub exec_credential_plugins: Vec<String>,
    /// The environments, by name.
    #[serde(default)]
    pub environments: BTreeMap<String, EnvironmentSpec>,
    #[serde(skip)]
    pub file: PathBuf,
}

/// Some releases in one cluster.
#[derive(Clone, PartialEq, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct EnvironmentSpec {
    /// The kubeconfig's context. No request goes to any other.
    pub context: Option<String>,
    /// The namespace of the releases that name none.
    pub namespace: Option<String>,
    /// Look for undeclared releases only in these and in those of the declared ones, which needs
    /// no cluster-wide right.
    pub namespaces: Option<Vec<String>>,
    /// Its releases.
    #[serde(default)]
    pub releases: Vec<ReleaseSpec>,
}

/// One Helm release. Paths start at the folder of `chant.yaml`.
#[derive(Clone, PartialEq, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct ReleaseSpec {
    /// Its name.
    pub name: String,
    /// Its namespace.
    pub namespace: Option<String>,
    /// A folder, an archive, or whatever `helm pull` takes. Without one, only drift is checked.
    pub chart: Option<String>,
    /// The version of a chart that is pulled.
    pub version: Option<String>,
    /// The URL of its repository.
    pub repo: Option<String>,
    /// Values files, of which the last wins.
    #[serde(default)]
    pub values: Vec<String>,
    /// The releases that come before it, as `name` or `namespace/name`.
    #[serde(default)]
    pub needs: Vec<String>,
    /// The fields that are someone else's to change.
    #[serde(default)]
    pub held: Vec<HeldSpec>,
}

/// A field that is never drift.
#[derive(Clone, PartialEq, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct HeldSpec {
    /// Such as `Deployment/web:spec.replicas`.
    pub path: String,
    /// Who holds it.
    pub by: Option<String>,
    /// Why.
    pub why: Option<String>,
}

impl Stack {
    /// The stack in the file at `path`, if that declares any environment.
    pub fn read(path: &Path) -> Result<Option<Self>> {
        Self::parse(path, std::fs::read(path).map_err(|cause| Error::in_file(path, cause))?)
    }

    /// The same, for a file that holds `bytes`.
    pub fn parse(path: &Path, bytes: Vec<u8>) -> Result<Option<Self>> {
        let text = encoding_rs::UTF_8.decode(&bytes).0.into_owned();
        let stream = read_stream(bytes, Reading::Whole);
        if let Some(unreadable) = stream.unreadable.first() {
            return Err(Error::in_file(path, &unreadable.error));
        }
        let Some(root) = stream.documents.first() else { return Ok(None) };
        let stack = Self::of(root).map_err(|(steps, problem)| {
            let positions = Positions::of_documents(&text).into_iter().next().unwrap_or_default();
            let line = (1..=steps.len()).rev().find_map(|length| positions.of(&steps[..length]));
            let line = line.map(|it| format!("line {}: ", it.line)).unwrap_or_default();
            let place = path::Path { scope: None, steps };
            Error::in_file(path, format_args!("{line}{place}: {problem}"))
        })?;
        let file = std::path::absolute(path).map_err(|cause| Error::in_file(path, cause))?;
        Ok((!stack.environments.is_empty()).then_some(Self { file, ..stack }))
    }

    /// The JSON Schema of its part of the file.
    pub fn schema() -> serde_json::Value {
        schemars::schema_for!(Self).to_value()
    }

    /// Where its paths start.
    pub fn folder(&self) -> &Path {
        self.file.parent().unwrap_or(&self.file)
    }
}

impl EnvironmentSpec {
    fn key_of<'s>(&'s self, release: &'s ReleaseSpec) -> (Option<&'s str>, &'s str) {
        (release.namespace.as_deref().or(self.namespace.as_deref()), &release.name)
    }

    /// The place of the release that `release` means by `need`. A neighbour wins over a namesake.
    pub(super) fn needed(
        &self,
        release: &ReleaseSpec,
        need: &str,
    ) -> std::result::Result<usize, String> {
        let keys = || self.releases.iter().map(|it| self.key_of(it));
        let wanted = match need.split_once('/') {
            Some((namespace, name)) => (Some(namespace), name),
            None => (self.key_of(release).0, need),
        };
        let namesakes = keys().enumerate().filter(|(_, (_, name))| *name == need);
        match (keys().position(|key| key == wanted), &namesakes.collect::<Vec<_>>()[..]) {
            (Some(place), _) | (None, &[(place, _)]) => Ok(place),
            (None, []) => Err(format!("this environment has no release {need}")),
            (None, _) => Err(format!("several releases are named {need}; write namespace/{need}")),
        }
    }

    /// The places of its releases, each after those that it needs.
    pub(super) fn order(&self) -> std::result::Result<Vec<usize>, String> {
        let needs_of =
            |it: &ReleaseSpec| it.needs.iter().flat_map(|need| self.needed(it, need)).collect();
        let needs: Vec<Vec<usize>> = self.releases.iter().map(needs_of).collect();
        let (mut order, mut is_placed) = (Vec::new(), vec![false; needs.len()]);
        while order.len() < needs.len() {
            let waiting = || (0..needs.len()).filter(|place| !is_placed[*place]);
            let Some(next) = waiting().find(|it| needs[*it].iter().all(|need| is_placed[*need]))
            else {
                let names: Vec<&str> =
                    waiting().map(|it| self.releases[it].name.as_str()).collect();
                return Err(format!("the needs of {} go round in a circle", names.join(", ")));
            };
            is_placed[next] = true;
            order.push(next);
        }
        Ok(order)
    }
}
