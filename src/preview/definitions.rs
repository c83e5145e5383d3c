//! What must exist before a release's objects can: its namespace, and the CRDs of its kinds.

use super::object::pair;
use super::proposal::{Command, Proposal};
use crate::cluster::{Cluster, Observation, Presence};
use crate::diff::Sides;
use crate::helm::Declared;
use crate::kinds::{Identity, Schema, as_stored, without_server_fields};
use crate::merge::{Method, Prediction, Write};
use crate::report::{Class, Finding, Forecast, Operation};
use crate::yaml::path::Path;
use crate::yaml::{Node, Text};

/// A CRD from `crds/`, which Helm makes on a first install and never touches again.
pub(super) struct Definition {
    manifest: Node,
    observation: Observation,
    /// The cluster's version and the chart's, if the cluster has one that differs.
    difference: Option<Sides>,
}

impl Definition {
    /// Holds each of `manifests` against the cluster.
    pub async fn observe(cluster: &Cluster, manifests: &[Node]) -> Vec<Self> {
        let named: Vec<_> =
            manifests.iter().filter_map(|it| Some((Identity::of(it)?, it))).collect();
        let wanted: Vec<_> = named.iter().map(|(identity, it)| (identity, *it)).collect();
        let definition = |(observation, (_, manifest)): (Observation, &(_, &Node))| {
            let difference = match &observation.presence {
                Presence::Live(live) => difference(&observation.identity, manifest, live),
                _ => None,
            };
            Self { manifest: (*manifest).clone(), observation, difference }
        };
        cluster.observe(&wanted).await.into_iter().zip(&named).map(definition).collect()
    }

    pub fn defines(&self, object: &Identity) -> bool {
        defines(&self.manifest, object)
    }

    /// The API versions and kinds that it adds to a cluster.
    pub fn apis(&self) -> impl Iterator<Item = String> {
        let text = |keys| self.manifest.str_at(keys).unwrap_or_default();
        let (group, kind) = (text(&["spec", "group"]), text(&["spec", "names", "kind"]));
        let versions = self.manifest.items_at(&["spec", "versions"]).iter();
        let versions = versions.filter_map(|version| version.str_at(&["name"]));
        versions.flat_map(move |it| [format!("{group}/{it}"), format!("{group}/{it}/{kind}")])
    }
}

fn defines(definition: &Node, object: &Identity) -> bool {
    [definition.str_at(&["spec", "group"]), definition.str_at(&["spec", "names", "kind"])]
        == [Some(object.group.as_str()), Some(object.kind.as_str())]
}

fn difference(identity: &Identity, manifest: &Node, live: &Node) -> Option<Sides> {
    // Most are equal to the letter where it matters, and they are large.
    let is_equal = |(key, value): &(Text, Node)| live.at(&["spec", key]) == Some(value);
    if manifest.entries_at(&["spec"]).iter().all(is_equal) {
        return None;
    }
    let live = without_server_fields(live);
    let new = &live.with(&["spec"], manifest.get("spec")?.clone());
    let write = Write {
        identity,
        old: &Node::empty_map(),
        new,
        live: &live,
        schema: None,
        method: Method::Replace,
    };
    let Prediction { before, object, .. } = write.predict();
    (object != before).then_some(Sides::Both(before, object))
}

impl Proposal<'_> {
    pub(super) fn definition(
        &self,
        definition: &Definition,
        excludes: &[Path],
    ) -> Option<Forecast> {
        let Observation { identity, queried, presence } = &definition.observation;
        let mut inspection =
            self.inspection(identity.clone(), &definition.manifest, queried.clone());
        let (finding, why) = match (presence, &definition.difference) {
            (Presence::Unobserved(failure), _) => {
                inspection.findings.push(failure.into());
                return Some(Forecast::new(inspection, Operation::Unobserved, failure.to_string()));
            }
            (Presence::Absent, _) if self.command == Command::Install => {
                let pair =
                    Some(pair(identity, Sides::Added(as_stored(&definition.manifest, identity))));
                return Some(Forecast {
                    pair,
                    ..Forecast::new(inspection, Operation::Create, "it is in crds/")
                });
            }
            (Presence::Absent, _) => (
                Finding::new(Class::Skipped),
                "the cluster lacks it, and an upgrade does not make it",
            ),
            (_, sides) => (
                Finding::of(Class::Skipped, identity, sides.clone()?, excludes)?,
                "the cluster's differs (--full shows how), and Helm does not upgrade it",
            ),
        };
        let evidence = format!("it is in crds/: {why}; apply it yourself first");
        inspection.findings.push(Finding { notes: vec![evidence.clone()], ..finding });
        Some(Forecast::new(inspection, Operation::Noop, evidence))
    }

    /// The release's namespace, if a first install would not find it. Few users may ask.
    pub(super) async fn namespace(&self) -> Option<Forecast> {
        let name = Some(&self.release.namespace).filter(|_| self.command == Command::Install)?;
        let manifest = Node::empty_map()
            .with(&["apiVersion"], "v1".into())
            .with(&["kind"], "Namespace".into())
            .with(&["metadata", "name"], name.as_str().into());
        let wanted = Identity::of(&manifest)?;
        let Observation { identity, queried, presence: Presence::Absent } =
            self.cluster.observe(&[(&wanted, &manifest)]).await.pop()?
        else {
            return None;
        };
        let pair = Some(pair(&identity, Sides::Added(manifest.clone())));
        let inspection = self.inspection(identity, &manifest, queried);
        let failure = "it does not exist; --create-namespace makes it".to_owned();
        let failures = Vec::from_iter((!self.flags.is_on("create-namespace")).then_some(failure));
        Some(Forecast {
            pair,
            failures,
            ..Forecast::new(inspection, Operation::Create, "the release goes in it")
        })
    }

    /// `open_api` with the schema that this very revision gives the kind of `object`, if it has a CRD for it.
    pub(super) fn redefined(&self, open_api: Node, object: &Declared) -> Node {
        let version = object.root.str_at(&["apiVersion"]).and_then(|it| it.rsplit('/').next());
        let definitions =
            self.new.objects.iter().filter(|it| it.identity.kind == "CustomResourceDefinition");
        let mut versions = definitions
            .filter(|definition| defines(&definition.root, &object.identity))
            .flat_map(|definition| definition.root.items_at(&["spec", "versions"]));
        let schema = versions.find(|it| it.str_at(&["name"]) == version);
        let fields = schema.map(|it| it.entries_at(&["schema", "openAPIV3Schema", "properties"]));
        match (Schema::name_in(&open_api, &object.root), fields) {
            (Some(name), Some(fields)) => {
                let fields = fields.iter().filter(|(key, _)| key != "metadata");
                fields.fold(open_api.clone(), |document, (key, field)| {
                    document
                        .with(&["components", "schemas", name, "properties", key], field.clone())
                })
            }
            _ => open_api,
        }
    }
}
