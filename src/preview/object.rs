//! The forecast for one object of a manifest.

use super::proposal::{Command, Proposal};
use crate::cluster::{Observation, Presence, Unobserved};
use crate::diff::{Pair, Sides, Subject};
use crate::helm::{Declared, Release};
use crate::kinds::{
    Field, Identity, Schema, as_stored, uid_of, with_blanks, without_server_fields,
};
use crate::merge::Write;
use crate::report::{Class, Finding, Forecast, Operation, Ownership};
use crate::yaml::Node;
use crate::yaml::path::Path;

pub(super) const RANDOM: &str = "random on every render";

impl Proposal<'_> {
    pub(super) async fn object(
        &self,
        old: Option<&Declared>,
        new: Option<&Declared>,
        Observation { identity, queried, presence }: Observation,
        excludes: &[Path],
    ) -> Forecast {
        let manifest = new.or(old).map_or_else(Node::empty_map, |it| it.root.clone());
        let inspection = self.inspection(identity, &manifest, queried);
        let mut forecast = Forecast::new(inspection, Operation::Noop, "");
        if let Presence::Live(live) = &presence {
            forecast.uid = Some(uid_of(live));
            forecast.ownership = match Release::owner_of(live) {
                _ if self.release.owns(live) => Ownership::Owned,
                Some(owner) if owner != forecast.inspection.release => Ownership::Foreign,
                _ => Ownership::Unknown,
            };
        }
        let outcome = match (presence, new) {
            (Presence::Unobserved(failure), _) => Err(failure),
            (Presence::Absent, Some(new)) => self.creation(&mut forecast, old.is_some(), new).await,
            (Presence::Live(live), Some(new)) => {
                self.update(&mut forecast, old, new, &live, excludes).await
            }
            (Presence::Live(live), None) => {
                // `helm uninstall` goes by the manifest, and an upgrade by the live object.
                let (policy, cause) = match self.command {
                    Command::Uninstall => (&manifest, "its release is uninstalled"),
                    _ => (&live, "the chart drops it"),
                };
                return removal(forecast, &live, Release::is_kept(policy), cause);
            }
            (Presence::Absent, None) => {
                return Forecast {
                    evidence: "the chart drops it, and it is gone already".into(),
                    ..forecast
                };
            }
        };
        if let Err(failure) = outcome {
            forecast.inspection.findings = vec![(&failure).into()];
            (forecast.operation, forecast.ownership) = (Operation::Unobserved, Ownership::Unknown);
            forecast.evidence = failure.to_string();
        }
        forecast
    }

    async fn creation(
        &self,
        forecast: &mut Forecast,
        was_declared: bool,
        new: &Declared,
    ) -> Result<(), Unobserved> {
        let identity = &forecast.inspection.identity.clone();
        let api_version = new.root.str_at(&["apiVersion"]).unwrap_or_default();
        if self.cluster.resource(api_version, &identity.kind).await?.is_none() {
            let will_be_defined = self.command == Command::Install
                && self.definitions.iter().any(|it| it.defines(identity));
            forecast
                .failures
                .extend((!will_be_defined).then(|| "the cluster has no such kind".into()));
        } else {
            let (open_api, nothing) = (self.open_api(new).await?, &Node::empty_map());
            let schema = open_api.as_ref().and_then(|document| Schema::of(document, &new.root));
            let write = Write {
                identity,
                old: nothing,
                new: &new.root,
                live: nothing,
                schema,
                method: self.method,
            };
            forecast.failures = write.predict().refusals;
        }
        forecast.operation = Operation::Create;
        forecast.evidence = "the server says that it is not there".into();
        forecast.pair = Some(pair(
            identity,
            Sides::Added(as_stored(&with_blanks(&new.root, identity), identity)),
        ));
        forecast.notes.extend(was_declared.then(|| "it was deleted, and is made again".into()));
        forecast
            .notes
            .extend(self.randomness.is_in(new, identity, None).then(|| format!("partly {RANDOM}")));
        Ok(())
    }

    /// The document that says how the lists of `object` merge.
    pub(super) async fn open_api(&self, object: &Declared) -> Result<Option<Node>, Unobserved> {
        let api_version = object.root.str_at(&["apiVersion"]).unwrap_or_default();
        match (self.cluster.open_api(api_version).await?, object.identity.built_in_kind()) {
            (None, Some(_)) => {
                Err(Unobserved::failed(format!("{api_version} has no OpenAPI schema")))
            }
            (Some(document), None) => Ok(Some(self.redefined(document, object))),
            (document, _) => Ok(document),
        }
    }
}

fn removal(mut forecast: Forecast, live: &Node, is_kept: bool, cause: &str) -> Forecast {
    if is_kept {
        let evidence = format!("{cause}, but helm.sh/resource-policy keeps it");
        let notes = vec![evidence.clone()];
        forecast.inspection.findings.push(Finding { notes, ..Finding::new(Class::Retained) });
        return Forecast { operation: Operation::Retain, evidence, ..forecast };
    }
    if forecast.ownership != Ownership::Owned {
        forecast.notes.push(format!("Helm deletes it although {}", owner(live)));
    }
    let (identity, object) =
        (&forecast.inspection.identity, without_server_fields(live).without_nulls());
    let object = identity
        .built_in_kind()
        .map_or(object.clone(), |kind| Field::root(kind).without_defaults(&object));
    let pair = Some(pair(identity, Sides::Removed(object)));
    Forecast { operation: Operation::Delete, evidence: cause.into(), pair, ..forecast }
}

pub(super) fn owner(live: &Node) -> String {
    let lacks_marks = || "it lacks this release's label or annotations".to_owned();
    Release::owner_of(live)
        .map_or_else(lacks_marks, |owner| format!("it is marked as release {owner}'s"))
}

pub(super) fn pair(identity: &Identity, sides: Sides) -> Pair {
    Pair { subject: Subject::Object(identity.clone()), ordinal: None, sides }
}
