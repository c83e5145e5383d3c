//! From a census and from renders to a snapshot. Every tree passes the storage masks on its way.

use std::collections::BTreeMap;

use super::{Depth, Index, ObjectRecord, ReleaseRecord, Role, Snapshot, VERSION, Verdict};
use crate::cluster::Presence;
use crate::drift::Checked;
use crate::helm::{Capabilities, History};
use crate::kinds::{Identity, uid_of, without_server_fields};
use crate::lifecycle::strays::Stray;
use crate::lifecycle::{Census, Environment};
use crate::parallel;
use crate::report::{Class, StorageMasks};
use crate::yaml::path::Path;
use crate::yaml::{Node, print};

impl Snapshot {
    /// What `census` found. It has no sources yet.
    pub fn of(
        census: &Census,
        environment: &Environment,
        context: Option<String>,
        depth: Depth,
        masks: &[Path],
    ) -> Self {
        let storage = &census.storage_masks(masks);
        let declared = census.survey.objects.iter().map(declared);
        let all: Vec<_> = declared.chain(census.strays.iter().filter_map(stray)).collect();
        let mut objects = parallel::map(all, |(record, live)| match live {
            Some(live) => record.of_live(live, storage, depth),
            None => record,
        });
        objects.sort_by_cached_key(ObjectRecord::identity);
        let release = |history| release(history, census, environment);
        let index = Index {
            version: VERSION,
            stack: environment.stack.clone(),
            environment: environment.name.clone(),
            context,
            namespace: environment.namespace.clone(),
            depth,
            masks: masks.iter().map(Path::to_string).collect(),
            scope: census.installed.scope.clone(),
            releases: census.installed.histories.iter().map(release).collect(),
            errors: census.errors.clone(),
        };
        Self { index, objects, sources: BTreeMap::new(), capabilities: Capabilities::default() }
    }
}

impl Census {
    /// The user's `masks`, with copies of whatever a declared or a live Secret holds.
    pub fn storage_masks(&self, masks: &[Path]) -> StorageMasks {
        StorageMasks::new(masks, self.survey.secrets.distinctive())
    }
}

fn release(history: &History, census: &Census, environment: &Environment) -> ReleaseRecord {
    let (key, latest) = (history.to_string(), history.latest());
    let read =
        census.survey.expectations.iter().find(|it| {
            it.history.name == history.name && it.history.namespace == history.namespace
        });
    ReleaseRecord {
        namespace: history.namespace.to_string(),
        name: history.name.to_string(),
        revision: latest.number,
        status: latest.status.to_string(),
        uid: latest.uid.to_string(),
        chart: read.and_then(|it| it.release.chart()).or(latest.chart.clone()),
        declared: environment.member(&key).is_some(),
        marked: environment.has_marked(history),
    }
}

fn declared(Checked { declared, live, inspection, .. }: &Checked) -> (ObjectRecord, Option<&Node>) {
    let finding = inspection.verdict();
    let verdict = match finding.map(|it| it.class) {
        Some(Class::Unobserved) => Verdict::Unobserved,
        Some(Class::Missing) => Verdict::Missing,
        Some(_) => Verdict::Drifted,
        None if live.is_some() => Verdict::Present,
        None => Verdict::Absent,
    };
    let role = if declared.hook().is_some() { Role::Hook } else { Role::Declared };
    let api_version = declared.root.str_at(&["apiVersion"]).unwrap_or_default();
    let record = ObjectRecord {
        release: Some(inspection.release.to_string()),
        reason: finding
            .and_then(|it| it.failure.as_ref())
            .map(|(reason, words)| format!("{reason}: {words}")),
        ..ObjectRecord::new(api_version, &inspection.identity, role, verdict)
    };
    (record, live.as_ref())
}

fn stray(stray: &Stray) -> Option<(ObjectRecord, Option<&Node>)> {
    let (verdict, reason, live) = match (&stray.presence, stray.role?) {
        (Presence::Absent, _) => return None,
        (Presence::Unobserved(failure), _) => {
            (Verdict::Unobserved, Some(failure.to_string()), None)
        }
        (_, Role::Declared) => {
            (Verdict::Unobserved, Some("its release could not be read".into()), None)
        }
        (Presence::Live(live), _) => (Verdict::Present, None, Some(live)),
    };
    let record = ObjectRecord::new(&stray.api_version, &stray.identity, stray.role?, verdict);
    Some((ObjectRecord { release: stray.release.clone(), reason, ..record }, live))
}

impl ObjectRecord {
    fn new(api_version: &str, identity: &Identity, role: Role, verdict: Verdict) -> Self {
        let Identity { kind, namespace, name, .. } = identity.clone();
        let api_version = api_version.into();
        Self {
            api_version,
            kind,
            namespace,
            name,
            release: None,
            role,
            verdict,
            reason: None,
            uid: None,
            stamp: None,
            digest: None,
            tree: None,
        }
    }

    fn of_live(self, live: &Node, storage: &StorageMasks, depth: Depth) -> Self {
        let plain = without_server_fields(live);
        let stored = storage.cover(&plain);
        let is_in_metadata = plain.get("metadata") != stored.root().get("metadata");
        Self {
            uid: Some(uid_of(live)),
            stamp: (plain != *stored.root()).then(|| stamp_of(live, is_in_metadata)),
            digest: Some(stored.digest()),
            tree: depth.deep.then(|| stored.root().clone()),
            ..self
        }
    }
}

/// What changes whenever a field of `live` does, and tells nothing about the field. A generation
/// ignores the status, but also the metadata, and a Secret has none.
pub fn stamp_of(live: &Node, is_for_metadata: bool) -> String {
    let version = match live.at(&["metadata", "generation"]).filter(|_| !is_for_metadata) {
        Some(generation) => format!("generation {}", print::one_line(generation)),
        None => format!(
            "resourceVersion {}",
            live.str_at(&["metadata", "resourceVersion"]).unwrap_or_default()
        ),
    };
    format!("{} {version}", uid_of(live))
}
