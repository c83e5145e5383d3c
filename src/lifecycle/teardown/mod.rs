//! Uninstalls an environment's marked releases. Nothing else in this program changes a cluster.

mod cascade;
mod foresee;

use std::time::Duration;

use serde::Serialize;
use tokio::time::{Instant, sleep};

use crate::cluster::{Cluster, Observation, Presence};
use crate::helm::{Declared, Helm, History, Secrets, Store};
use crate::kinds::uid_of;
use crate::lifecycle::{Environment, Error, Installed, Result};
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

    /// What becomes of each of `selection`, which is uninstalled in turn if this `is_for_real`.
    /// What a release that stays needs, stays too; the `unmarked` ones stay from the start.
    pub async fn run(
        &self,
        selection: &[&History],
        unmarked: &[String],
        is_for_real: bool,
    ) -> Vec<Outcome> {
        let (mut outcomes, mut staying) = (Vec::new(), unmarked.to_vec());
        // A real run must look at each release only once those before it are gone.
        for batch in selection.chunks(if is_for_real { 1 } else { usize::MAX }) {
            for (history, outcome) in batch.iter().zip(self.foresee(batch).await) {
                let needs_it = |it: &&String| {
                    self.environment
                        .member(it)
                        .is_some_and(|it| it.needs.contains(&outcome.release))
                };
                let outcome = match staying.iter().find(needs_it) {
                    _ if outcome.fate == Fate::Failed => outcome,
                    Some(other) => Outcome::failed(
                        outcome.release,
                        outcome.objects,
                        format!("{other} is still there, and needs it"),
                    ),
                    None if is_for_real => self.uninstall(history, outcome).await,
                    None => outcome,
                };
                staying.extend((outcome.fate == Fate::Failed).then(|| outcome.release.clone()));
                outcomes.push(outcome);
            }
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
            return Err(Error::Refused("it or its marker has changed since it was listed".into()));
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
