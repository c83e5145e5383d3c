//! What can be wrong in `chant.yaml`, each with its place.

use serde_path_to_error::Segment;

use super::{EnvironmentSpec, Stack};
use crate::helm::release_name;
use crate::yaml::Node;
use crate::yaml::path::{self, Step};

/// What is wrong, and where.
type Fault = (Vec<Step>, String);

impl Stack {
    pub(super) fn of(root: &Node) -> Result<Self, Fault> {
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

    fn check(&self) -> Result<(), Fault> {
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
    fn check(&self) -> Result<(), Fault> {
        let key = |key: &str| Step::Key(key.into());
        if self.context.as_deref() == Some("") {
            return Err((vec![key("context")], "name a context, or leave the key out".into()));
        }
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
}

/// A stack's and an environment's name are label values, and folders in git.
pub fn marker_value(name: &str) -> Result<String, String> {
    let is_plain = |c: char| c.is_ascii_alphanumeric();
    let is_valid = name.len() <= 63
        && name.starts_with(is_plain)
        && name.ends_with(is_plain)
        && name.chars().all(|c| is_plain(c) || "-_.".contains(c));
    let problem = "it needs a name of up to 63 letters, digits and inner - _ or .";
    is_valid.then(|| name.to_owned()).ok_or(problem.into())
}

fn namespace_name(name: &str) -> Result<(), String> {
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
