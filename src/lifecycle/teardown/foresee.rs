//! What `helm uninstall` would do to each object, and when it must not be run.

use futures_util::{StreamExt, stream};

use super::{Fate, ObjectOutcome, Outcome, Teardown};
use crate::cluster::{Observation, Presence};
use crate::helm::{Declared, History, Manifest, PARALLEL_RECORDS, Release};
use crate::kinds::uid_of;
use crate::lifecycle::{Error, Result};

impl Teardown<'_> {
    /// What uninstalling each of `histories` would do. All their objects are read in one go.
    pub(super) async fn foresee(&self, histories: &[&History]) -> Vec<Outcome> {
        let reads = stream::iter(histories).map(|it| self.read(it)).buffered(PARALLEL_RECORDS);
        let records: Vec<Result<(Release, Manifest)>> = reads.collect().await;
        let declared = records.iter().flatten().flat_map(|(_, manifest)| &manifest.objects);
        let wanted: Vec<_> = declared.map(|it| (&it.identity, &it.root)).collect();
        let mut observations = self.cluster.observe(&wanted).await.into_iter();
        let mut outcomes = Vec::new();
        for (history, record) in histories.iter().zip(records) {
            let name = history.to_string();
            let objects = async {
                let (release, manifest) = record?;
                let observed = manifest.objects.iter().zip(&mut observations);
                let objects =
                    observed.flat_map(|(declared, it)| foresee_object(declared, it, &name));
                self.with_side_effects(objects.collect(), &release).await
            };
            outcomes.push(match objects.await {
                Err(error) => Outcome::failed(name, Vec::new(), error.to_string()),
                Ok(objects) => outcome_of(name, objects),
            });
        }
        outcomes
    }

    async fn read(&self, history: &History) -> Result<(Release, Manifest)> {
        let release = self.store.whole_release(history, history.latest().number).await?;
        let manifest = release.declared();
        match manifest.faults.first() {
            Some(fault) => Err(Error::Refused(format!("its manifest cannot be read: {fault}"))),
            None => Ok((release, manifest)),
        }
    }

    /// `objects` with what would go along with them, and with what `crds/` leaves behind.
    async fn with_side_effects(
        &self,
        mut objects: Vec<ObjectOutcome>,
        release: &Release,
    ) -> Result<Vec<ObjectOutcome>> {
        for object in &mut objects {
            let Some((declared, _)) = &object.doomed else { continue };
            object.reason = match declared.identity.built_in_kind() {
                Some("Namespace") => Some("all that is in it goes too".into()),
                Some("CustomResourceDefinition") => Some("all objects of its kind go too".into()),
                _ => continue,
            };
            if let Some(victim) = self.victim_of(declared, release).await? {
                (object.fate, object.reason) =
                    (Fate::Failed, Some(format!("{victim} would go with it")));
            }
        }
        let definitions =
            release.stored_chart().map(|chart| chart.definitions()).unwrap_or_default();
        objects.extend(definitions.iter().map(|it| {
            ObjectOutcome::new(it.key(), Fate::NotPrunable, "Helm never deletes what is in crds/")
        }));
        Ok(objects)
    }
}

/// One object that must not go keeps its whole release installed.
fn outcome_of(release: String, objects: Vec<ObjectOutcome>) -> Outcome {
    match objects.iter().find(|object| object.fate == Fate::Failed) {
        Some(object) => {
            let reason = format!("it is left installed because of {}", object.name);
            Outcome::failed(release, objects, reason)
        }
        None => Outcome { release, fate: Fate::Delete, reason: None, objects },
    }
}

fn foresee_object(
    declared: &Declared,
    Observation { identity, presence, .. }: Observation,
    release: &str,
) -> Vec<ObjectOutcome> {
    let outcome = |fate, reason: &str| vec![ObjectOutcome::new(identity.key(), fate, reason)];
    let live = match presence {
        Presence::Live(live) => live,
        Presence::Absent if declared.hook().is_some() => return Vec::new(),
        Presence::Absent => return outcome(Fate::Deleted, "it is gone already"),
        Presence::Unobserved(failure) => return outcome(Fate::Failed, &failure.to_string()),
    };
    match Release::owner_of(&live).filter(|owner| owner != release) {
        _ if declared.hook().is_some() => outcome(Fate::NotPrunable, "Helm does not delete hooks"),
        _ if Release::is_kept(&declared.root) => {
            outcome(Fate::Retained, "helm.sh/resource-policy keeps it")
        }
        Some(owner) => {
            outcome(Fate::Failed, &format!("it is now release {owner}'s, and Helm would delete it"))
        }
        None if Release::is_kept(&live) => {
            outcome(Fate::Failed, "someone marked it to be kept, which `helm uninstall` ignores")
        }
        None => {
            let doomed = Some((declared.clone(), uid_of(&live)));
            let keeps_claims =
                live.str_at(&["spec", "persistentVolumeClaimRetentionPolicy", "whenDeleted"])
                    != Some("Delete");
            let claims =
                live.items_at(&["spec", "volumeClaimTemplates"]).iter().filter(|_| keeps_claims);
            let claims = claims.filter_map(|it| it.str_at(&["metadata", "name"])).map(|claim| {
                let name = format!(
                    "PersistentVolumeClaim/{}/{claim}-{}-*",
                    identity.namespace, identity.name
                );
                ObjectOutcome::new(name, Fate::NotPrunable, "a StatefulSet leaves its claims")
            });
            [ObjectOutcome { name: identity.key(), fate: Fate::Delete, reason: None, doomed }]
                .into_iter()
                .chain(claims)
                .collect()
        }
    }
}
