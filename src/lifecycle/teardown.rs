//! Uninstalls an environment's marked releases. Nothing else in this program changes a cluster.

use std::time::Duration;

use serde::Serialize;
use tokio::time::{Instant, sleep};

use super::{Environment, Installed, Result};
use crate::cluster::{Cluster, Observation, Presence};
use crate::helm::{Declared, Helm, History, Release, Secrets, Store};
use crate::kinds::uid_of;
use crate::yaml::Text;

/// How long finalizers and grace periods may take.
const PATIENCE: Duration = Duration::from_secs(20);
const POLL_INTERVAL: Duration = Duration::from_millis(250);

pub struct Teardown<'a> {
    pub cluster: &'a Cluster,
    pub store: &'a Store<'a>,
    pub helm: &'a Helm,
    pub environment: &'a Environment,
}

/// What becomes of one release.
#[derive(Serialize)]
pub struct Outcome {
    pub release: String,
    pub fate: Fate,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub reason: Option<String>,
    pub objects: Vec<ObjectOutcome>,
}

#[derive(Serialize)]
pub struct ObjectOutcome {
    pub name: String,
    pub fate: Fate,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub reason: Option<String>,
    #[serde(skip)]
    doomed: Option<(Declared, Text)>,
}

#[derive(Clone, Copy, PartialEq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Fate {
    /// It will be deleted under `--yes`.
    Delete,
    Deleted,
    Retained,
    NotPrunable,
    Failed,
}

impl Fate {
    pub const ALL: [Self; 5] =
        [Self::Delete, Self::Deleted, Self::Retained, Self::NotPrunable, Self::Failed];

    pub fn name(self) -> &'static str {
        match self {
            Self::Delete => "to delete",
            Self::Deleted => "deleted",
            Self::Retained => "retained",
            Self::NotPrunable => "not prunable",
            Self::Failed => "failed",
        }
    }
}

impl Environment {
    /// Whether its name sounds as if people depended on it.
    pub fn is_like_production(&self) -> bool {
        let name = self.name.to_ascii_lowercase();
        name.contains("prod")
            || name.split(|c: char| !c.is_ascii_alphabetic()).any(|it| matches!(it, "prd" | "live"))
    }
}

impl Teardown<'_> {
    /// The marked releases, dependents first. Nothing declared can need an undeclared one.
    pub fn selection<'i>(&self, installed: &'i Installed) -> Vec<&'i History> {
        let undeclared = installed.undeclared(self.environment).map(|(history, _)| history);
        let declared =
            self.environment.members.iter().rev().filter_map(|it| installed.find(&it.key()));
        undeclared.chain(declared).filter(|history| self.environment.has_marked(history)).collect()
    }

    /// What uninstalling `history` would do.
    pub async fn foresee(&self, history: &History) -> Outcome {
        let release = history.to_string();
        let objects = match self.objects(history).await {
            Ok(objects) => objects,
            Err(error) => return Outcome::failed(release, Vec::new(), error.to_string()),
        };
        match objects.iter().find(|object| object.fate == Fate::Failed).map(|it| it.name.clone()) {
            Some(name) => {
                Outcome::failed(release, objects, format!("it is left installed because of {name}"))
            }
            None => Outcome { release, fate: Fate::Delete, reason: None, objects },
        }
    }

    /// Uninstalls each of `selection` in turn. What a release that stays needs, stays too.
    pub async fn run(&self, selection: &[&History]) -> Vec<Outcome> {
        let mut outcomes: Vec<Outcome> = Vec::new();
        for history in selection {
            let release = history.to_string();
            let needs_it = |it: &&Outcome| {
                it.fate == Fate::Failed
                    && self
                        .environment
                        .member(&it.release)
                        .is_some_and(|it| it.needs.contains(&release))
            };
            let foreseen = self.foresee(history).await;
            outcomes.push(match outcomes.iter().find(needs_it) {
                _ if foreseen.fate == Fate::Failed => foreseen,
                Some(other) => Outcome::failed(
                    release.clone(),
                    foreseen.objects,
                    format!("{} is still there, and needs it", other.release),
                ),
                None => self.uninstall(history, foreseen).await,
            });
        }
        outcomes
    }

    async fn uninstall(&self, history: &History, mut outcome: Outcome) -> Outcome {
        let mut result = self.uninstall_if_marked(history).await;
        if result.is_err() {
            result = self.uninstall_if_marked(history).await;
        }
        let deadline = Instant::now() + if result.is_ok() { PATIENCE } else { Duration::ZERO };
        while self.look_again(&mut outcome.objects).await && Instant::now() < deadline {
            sleep(POLL_INTERVAL).await;
        }
        let is_left = outcome.objects.iter().any(|it| it.doomed.is_some());
        match result {
            Err(error) => Outcome::failed(outcome.release, outcome.objects, error.to_string()),
            Ok(()) if is_left => Outcome::failed(
                outcome.release,
                outcome.objects,
                "Helm uninstalled it, but not all of it is gone".into(),
            ),
            Ok(()) => Outcome { fate: Fate::Deleted, ..outcome },
        }
    }

    async fn uninstall_if_marked(&self, history: &History) -> Result<()> {
        let Some(now) =
            self.store.histories(Some(&history.namespace), Some(&history.name)).await?.pop()
        else {
            return Ok(());
        };
        if !self.environment.has_marked(&now) || now.latest().uid != history.latest().uid {
            return Err(super::Error::Refused(
                "it or its marker has changed since it was listed".into(),
            ));
        }
        let mut secrets = Secrets::default();
        secrets.add_manifest(&self.store.release(&now, now.latest().number).await?.declared());
        let uninstall = self.helm.run(&history.namespace, ["uninstall", "--", &history.name]);
        Ok(uninstall.await.map(drop).map_err(|error| error.without(&secrets))?)
    }

    /// Marks the doomed objects that are gone, and says whether any is left.
    async fn look_again(&self, objects: &mut [ObjectOutcome]) -> bool {
        let doomed = objects.iter().filter_map(|it| it.doomed.as_ref());
        let observations = self
            .cluster
            .observe(&doomed.map(|(it, _)| (&it.identity, &it.root)).collect::<Vec<_>>())
            .await;
        for (object, Observation { presence, .. }) in
            objects.iter_mut().filter(|it| it.doomed.is_some()).zip(observations)
        {
            object.reason = match presence {
                Presence::Live(live)
                    if object.doomed.as_ref().is_some_and(|(_, uid)| *uid == uid_of(&live)) =>
                {
                    let is_ending = live.at(&["metadata", "deletionTimestamp"]).is_some();
                    Some(
                        if is_ending {
                            "it is still terminating; see its finalizers"
                        } else {
                            "it is still there"
                        }
                        .into(),
                    )
                }
                Presence::Unobserved(failure) => Some(failure.to_string()),
                _ => {
                    (object.fate, object.doomed) = (Fate::Deleted, None);
                    None
                }
            };
        }
        objects.iter().any(|object| object.doomed.is_some())
    }

    async fn objects(&self, history: &History) -> Result<Vec<ObjectOutcome>> {
        let release = self.store.whole_release(history, history.latest().number).await?;
        let manifest = release.declared();
        if let Some(fault) = manifest.faults.first() {
            return Err(super::Error::Refused(format!("its manifest cannot be read: {fault}")));
        }
        let wanted: Vec<_> = manifest.objects.iter().map(|it| (&it.identity, &it.root)).collect();
        let observed = manifest.objects.iter().zip(self.cluster.observe(&wanted).await);
        let mut objects: Vec<_> = observed
            .flat_map(|(declared, it)| foresee_object(declared, it, &history.to_string()))
            .collect();
        for object in objects.iter_mut().filter(|it| it.fate == Fate::Delete) {
            let Some(namespace) = object.name.strip_prefix("cluster:Namespace/") else { continue };
            let tenants = self.store.histories(Some(namespace), None).await?;
            if let Some(other) =
                tenants.iter().find(|it| !it.is_uninstalled() && !self.environment.has_marked(it))
            {
                (object.fate, object.reason) =
                    (Fate::Failed, Some(format!("release {other} is in it, and is not ours")));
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

impl Outcome {
    fn failed(release: String, mut objects: Vec<ObjectOutcome>, reason: String) -> Self {
        objects
            .iter_mut()
            .filter(|it| it.fate == Fate::Delete)
            .for_each(|it| it.fate = Fate::Failed);
        Self { release, fate: Fate::Failed, reason: Some(reason), objects }
    }
}

impl ObjectOutcome {
    fn new(name: String, fate: Fate, reason: &str) -> Self {
        Self { name, fate, reason: Some(reason.into()), doomed: None }
    }
}
