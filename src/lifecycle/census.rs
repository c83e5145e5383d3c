//! All that a cluster holds of an environment now.

use futures_util::future::join_all;

use super::environment::marker_of;
use super::strays::{Search, Stray};
use super::{Environment, Result, Snapshot};
use crate::cluster::{Cluster, Presence, Reason};
use crate::drift::{Survey, Terms};
use crate::helm::{History, Store, StoreError};
use crate::kinds::Identity;
use crate::yaml::path::Path;

/// A cluster's releases, declared or not.
pub struct Installed {
    pub histories: Vec<History>,
    /// The namespaces that were listed, unless that was all.
    pub scope: Option<Vec<String>>,
    /// Why the list is incomplete.
    pub errors: Vec<String>,
}

pub struct Census {
    pub installed: Installed,
    /// The declared releases and their objects.
    pub survey: Survey,
    /// The other objects that bear on the environment.
    pub strays: Vec<Stray>,
    /// What could not be read, other than single objects.
    pub errors: Vec<String>,
}

impl Installed {
    /// Lists the releases in the environment's scope. It fails only if none can be listed.
    pub async fn list(store: &Store<'_>, environment: &Environment) -> Result<Self> {
        let mut installed = Self { histories: Vec::new(), scope: None, errors: Vec::new() };
        match environment.scope {
            Some(_) => installed.add_each(store, environment.namespaces()).await?,
            None => match store.histories(None, None).await {
                Ok(histories) => installed.histories = histories,
                Err(StoreError::Unobserved(failure)) if failure.reason == Reason::Forbidden => {
                    installed.errors.push(format!(
                        "releases in other namespaces were not looked for; if that is as it should be, \
                         give {} `namespaces: []` in chant.yaml ({failure})",
                        environment.name
                    ));
                    installed.add_each(store, environment.namespaces()).await?;
                }
                Err(error) => return Err(error.into()),
            },
        }
        installed.histories.retain(|history| !history.is_uninstalled());
        Ok(installed)
    }

    async fn add_each(&mut self, store: &Store<'_>, namespaces: Vec<String>) -> Result<()> {
        let lists = join_all(namespaces.iter().map(|it| store.histories(Some(it), None))).await;
        let (mut listed, mut last_failure) = (Vec::new(), None);
        for (namespace, list) in namespaces.into_iter().zip(lists) {
            match list {
                Ok(histories) => {
                    self.histories.extend(histories);
                    listed.push(namespace);
                }
                Err(error) => {
                    self.errors.push(format!("namespace {namespace}: {error}"));
                    last_failure = Some(error);
                }
            }
        }
        let failure = last_failure.filter(|_| listed.is_empty());
        self.scope = Some(listed);
        failure.map_or(Ok(()), |error| Err(error.into()))
    }

    pub fn find(&self, release: &str) -> Option<&History> {
        self.histories.iter().find(|history| history.to_string() == release)
    }

    /// Whether the releases of `namespace` were listed.
    pub fn covers(&self, namespace: &str) -> bool {
        self.scope.as_ref().is_none_or(|scope| scope.iter().any(|it| it == namespace))
    }

    /// The releases that `environment` does not declare, each with whether it bears any marker.
    pub fn undeclared(&self, environment: &Environment) -> impl Iterator<Item = (&History, bool)> {
        let undeclared =
            self.histories.iter().filter(|it| environment.member(&it.to_string()).is_none());
        undeclared.map(|history| (history, marker_of(history).is_some()))
    }
}

impl Census {
    /// Whether `release` was read, and declares no object that has the `key`.
    pub fn has_dropped(&self, release: &str, key: &str) -> bool {
        let mut read =
            self.survey.expectations.iter().filter(|it| it.history.to_string() == release);
        // Only the server knows that a kind has no namespace.
        let has_key =
            |it: &Identity| it.key() == key || format!("cluster:{}/{}", it.kind, it.name) == key;
        read.any(|it| !it.manifest.objects.iter().any(|object| has_key(&object.identity)))
    }

    /// Reads `environment`, and looks again at whatever the `last` snapshot saw.
    pub async fn take(
        (cluster, store): (&Cluster, &Store<'_>),
        environment: &Environment,
        last: Option<&Snapshot>,
        excludes: &[Path],
        wants_ambient: bool,
    ) -> Result<Self> {
        let installed = Installed::list(store, environment).await?;
        let declared = environment.members.iter().filter_map(|it| installed.find(&it.key()));
        let terms = Terms { excludes, held: &environment.held() };
        let mut survey = Survey::of(cluster, store, declared.cloned().collect(), terms).await;
        let search = Search {
            cluster,
            environment,
            installed: &installed,
            survey: &survey,
            last,
            excludes,
            wants_ambient,
        };
        let (strays, unlisted) = search.run(store).await;
        for Stray { identity, presence, .. } in &strays {
            if let Presence::Live(live) = presence {
                survey.secrets.add_object(identity, live);
            }
        }
        let errors = [&installed.errors[..], &survey.errors, &unlisted].concat();
        Ok(Self { installed, survey, strays, errors })
    }
}
