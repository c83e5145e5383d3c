//! Reads what releases declare, and checks all of it against the cluster in one go.

use futures_util::future::{join_all, try_join_all};
use futures_util::{StreamExt, stream};

use super::HeldField;
use super::object::{Check, Checked};
use crate::cluster::Cluster;
use crate::helm::{
    Declared, History, Manifest, PARALLEL_RECORDS, Release, Revision, Secrets, Store, StoreError,
};
use crate::report::ReleaseState;
use crate::yaml::path::{Cursor, Path};

/// What the cluster should hold for one release.
pub struct Expectation {
    /// Its revisions.
    pub history: History,
    /// The last one that was deployed.
    pub release: Release,
    /// What that one declares.
    pub manifest: Manifest,
    /// What each unfinished one declares, the newest first.
    pub unfinished: Vec<(u32, Manifest)>,
}

/// What the user does not count as drift.
#[derive(Clone, Copy)]
pub struct Terms<'a> {
    /// The paths that are not compared.
    pub excludes: &'a [Path],
    /// The fields that are someone else's.
    pub held: &'a [HeldField],
}

/// Some releases, held against the cluster.
#[derive(Default)]
pub struct Survey {
    /// The releases that could be read.
    pub releases: Vec<ReleaseState>,
    /// What each of them declares.
    pub expectations: Vec<Expectation>,
    /// Their objects.
    pub objects: Vec<Checked>,
    /// What could not be read, other than single objects.
    pub errors: Vec<String>,
    /// What their Secrets hold, declared and live.
    pub secrets: Secrets,
}

impl Expectation {
    /// Reads the records of `history` that bear on what is live now.
    pub async fn read(store: &Store<'_>, history: History) -> Result<Self, StoreError> {
        let read = |revision: &Revision| store.release(&history, revision.number);
        let (release, unfinished) = tokio::try_join!(
            read(history.last_deployed()),
            try_join_all(history.unfinished().map(read))
        )?;
        let unfinished = unfinished.iter().map(|it| (it.revision, it.declared())).collect();
        Ok(Self { manifest: release.declared(), release, unfinished, history })
    }

    /// Each object to look for, with the unfinished revision that alone declares it.
    fn objects(&self) -> Vec<(&Declared, Option<u32>)> {
        let mut objects: Vec<_> = self.manifest.objects.iter().map(|it| (it, None)).collect();
        for (revision, manifest) in &self.unfinished {
            for declared in manifest.objects.iter().filter(|it| it.hook().is_none()) {
                if !objects.iter().any(|(known, _)| known.identity == declared.identity) {
                    objects.push((declared, Some(*revision)));
                }
            }
        }
        objects
    }
}

impl Survey {
    /// Checks the releases of `histories`. One that fails spoils no other.
    pub async fn of(
        cluster: &Cluster,
        store: &Store<'_>,
        histories: Vec<History>,
        terms: Terms<'_>,
    ) -> Self {
        let mut survey = Self::default();
        let mut expectations = Vec::new();
        let read = |history: History| async {
            let name = history.to_string();
            Expectation::read(store, history).await.map_err(|it| format!("release {name}: {it}"))
        };
        let mut reads = stream::iter(histories).map(read).buffered(PARALLEL_RECORDS);
        while let Some(read) = reads.next().await {
            match read {
                Ok(expectation) => expectations.push(expectation),
                Err(error) => survey.errors.push(error),
            }
        }

        let mut checks = Vec::new();
        for expectation in &expectations {
            survey
                .releases
                .push(expectation.history.state(expectation.history.last_deployed().number));
            let Expectation { history, manifest, .. } = expectation;
            survey.secrets.add_manifest(manifest);
            let faults = manifest.faults.iter();
            survey.errors.extend(faults.map(|it| format!("release {history}: its manifest: {it}")));
            let check =
                |(declared, only_in)| Check { cluster, expectation, terms, declared, only_in };
            checks.extend(expectation.objects().into_iter().map(check));
        }
        // An excluded kind is not even read, so it needs no rights.
        checks.retain(|check| !Cursor::new(terms.excludes, &check.declared.root).is_match());
        let wanted: Vec<_> =
            checks.iter().map(|it| (&it.declared.identity, &it.declared.root)).collect();
        let observations = cluster.observe(&wanted).await;
        let checked = checks.into_iter().zip(observations).map(|(check, it)| check.run(it));
        survey.objects = join_all(checked).await.into_iter().flatten().collect();
        for Checked { live, inspection, .. } in &survey.objects {
            live.iter().for_each(|live| survey.secrets.add_object(&inspection.identity, live));
        }
        Self { expectations, ..survey }
    }
}
