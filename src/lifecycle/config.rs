//! The environments in `chant.yaml`. The comments on these types are its published schema.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use schemars::JsonSchema;
use serde::Deserialize;
use serde_path_to_error::Segment;

use super::{Error, Result};
use crate::helm::release_name;
use crate::yaml::path::{self, Step};
use crate::yaml::{Node, Positions, Reading, read_stream};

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

/// What is wrong, and where.
type Fault = (Vec<Step>, String);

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

    fn of(root: &Node) -> std::result::Result<Self, Fault> {
        let json = serde_json::to_value(root.without_nulls()).expect("every key is a string");
        let stack: Self = serde_path_to_error::deserialize(json).map_err(|error| {
            let step = |segment: &Segment| match segment {
                Segment::Seq { index } => Step::Index(*index),
                other => Step::Key(other.to_string().into()),
            };
            (error.path().iter().map(step).collect(), in_plain_words(&error.inner().to_string()))
        })?;
        stack.check().map(|()| stack)
    }

    fn check(&self) -> std::result::Result<(), Fault> {
        let at = |keys: &[&str]| path::Path::of_keys(keys).steps;
        if !self.environments.is_empty() {
            marker_value(&self.name).map_err(|problem| (at(&["stack"]), problem))?;
        }
        let is_name = |it: &&String| {
            it.starts_with(char::is_alphanumeric)
                && it.chars().all(|c| c.is_alphanumeric() || "-_.".contains(c))
        };
        if !self.remote.iter().all(|remote| is_name(&remote)) {
            return Err((
                at(&["remote"]),
                "it must be the name of a git remote, such as origin".into(),
            ));
        }
        for (name, environment) in &self.environments {
            let here = at(&["environments", name]);
            let below = |(steps, problem): Fault| ([&here[..], &steps].concat(), problem);
            marker_value(name).map_err(|problem| (here.clone(), problem))?;
            environment.check().map_err(below)?;
        }
        Ok(())
    }
}

impl EnvironmentSpec {
    fn check(&self) -> std::result::Result<(), Fault> {
        let key = |key: &str| Step::Key(key.into());
        let namespaces = self.namespace.iter().map(|it| ("namespace", it));
        for (name, namespace) in
            namespaces.chain(self.namespaces.iter().flatten().map(|it| ("namespaces", it)))
        {
            namespace_name(namespace).map_err(|problem| (vec![key(name)], problem))?;
        }
        for (place, release) in self.releases.iter().enumerate() {
            let fault = |name, problem: String| {
                (vec![key("releases"), Step::Index(place), key(name)], problem)
            };
            release_name(&release.name).map_err(|problem| fault("name", problem.into()))?;
            release
                .namespace
                .iter()
                .try_for_each(|it| namespace_name(it))
                .map_err(|it| fault("namespace", it))?;
            if self.releases[..place].iter().any(|it| self.key_of(it) == self.key_of(release)) {
                return Err(fault("name", "this release is declared twice".into()));
            }
            for held in &release.held {
                held.path
                    .parse::<path::Path>()
                    .map_err(|cause| fault("held", cause.to_string()))?;
            }
            for need in &release.needs {
                self.needed(release, need).map_err(|problem| fault("needs", problem))?;
            }
        }
        self.order().map(drop).map_err(|problem| (vec![key("releases")], problem))
    }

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

/// A stack's and an environment's name are label values, and folders in git.
pub fn marker_value(name: &str) -> std::result::Result<String, String> {
    let is_plain = |c: char| c.is_ascii_alphanumeric();
    let is_valid = name.len() <= 63
        && name.starts_with(is_plain)
        && name.ends_with(is_plain)
        && name.chars().all(|c| is_plain(c) || "-_.".contains(c));
    let problem = "it needs a name of up to 63 letters, digits and inner - _ or .";
    is_valid.then(|| name.to_owned()).ok_or(problem.into())
}

fn namespace_name(name: &str) -> std::result::Result<(), String> {
    let is_valid = marker_value(name).is_ok()
        && !name.contains(|c: char| c.is_uppercase() || "_.".contains(c));
    is_valid.then_some(()).ok_or("a namespace has up to 63 small letters, digits and dashes".into())
}

/// serde's `message`, without the value that it quotes or the names of our types.
fn in_plain_words(message: &str) -> String {
    let quoted: Vec<&str> = message.split('`').skip(1).step_by(2).collect();
    match (&quoted[..], message.rsplit_once(", expected ").map(|(_, it)| it)) {
        ([key, known @ ..], _) if message.starts_with("unknown field") => {
            let likeness = |known: &&&str| strsim::jaro_winkler(key, known);
            let nearest = known.iter().max_by(|a, b| likeness(a).total_cmp(&likeness(b)));
            format!("unknown key; did you mean `{}`?", nearest.unwrap_or(&""))
        }
        ([key], None) => format!("it lacks the key `{key}`"),
        (_, Some("a string")) => "it must be a string; quote one that looks like a number".into(),
        (_, Some("a sequence")) => "it must be a list".into(),
        _ => "it must be a mapping".into(),
    }
}
