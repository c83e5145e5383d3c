//! Finds and reads release records: in Secrets or ConfigMaps, or through Helm for another driver.

use std::collections::BTreeMap;

use base64::prelude::{BASE64_STANDARD, Engine};
use futures_util::{StreamExt, TryStreamExt, stream};

use super::record::Corrupt;
use super::{Helm, HelmError, History, Release, Revision};
use crate::cluster::{Cluster, Query, Reason, Unobserved, escaped};
use crate::kinds::{Holders, uid_of};
use crate::yaml::path::Path;
use crate::yaml::{Node, Text, print, read_json};

/// How many records to read at once. Each may take megabytes.
pub const PARALLEL_RECORDS: usize = 16;

const RECORD_PREFIX: &str = "sh.helm.release.v1.";
/// Helm 3 lists only some releases unless it is told to, and Helm 4 has no `--all`.
const EVERY_STATUS: &str =
    "--deployed --failed --pending --superseded --uninstalled --uninstalling --max=0";
const PARALLEL_HELMS: usize = 4;

/// Where the records are.
pub struct Store<'a> {
    cluster: &'a Cluster,
    helm: &'a Helm,
    /// The resource that holds them, unless only Helm can read them.
    resource: Option<&'static str>,
}

/// Why a release cannot be read.
#[derive(Debug, thiserror::Error)]
#[allow(missing_docs, reason = "each message describes its variant")]
pub enum StoreError {
    #[error("cannot read Helm's records: {0}{hint}", hint = rights_hint(.0))]
    Unobserved(#[from] Unobserved),
    #[error("cannot read Helm's records: {0}")]
    Helm(#[from] HelmError),
    #[error("the record {0} is corrupt: {1}")]
    Corrupt(String, Corrupt),
    #[error("the record {0} was deleted while it was read; try again")]
    Vanished(String),
}

fn rights_hint(failure: &Unobserved) -> &'static str {
    if failure.reason == Reason::Forbidden { "; ask for get and list on those there" } else { "" }
}

impl<'a> Store<'a> {
    /// The store that `HELM_DRIVER` names.
    pub fn new(cluster: &'a Cluster, helm: &'a Helm) -> Self {
        let resource = match std::env::var("HELM_DRIVER").unwrap_or_default().as_str() {
            "" | "secret" | "secrets" => Some("secrets"),
            "configmap" | "configmaps" => Some("configmaps"),
            _ => None,
        };
        Self { cluster, helm, resource }
    }

    /// The releases in `namespace` that have `name`. Without either, any will do.
    pub async fn histories(
        &self,
        namespace: Option<&str>,
        name: Option<&str>,
    ) -> Result<Vec<History>, StoreError> {
        let Some(resource) = self.resource else {
            return self.histories_from_helm(namespace, name).await;
        };
        let labels = name.map_or("owner=helm".into(), |name| format!("owner=helm,name={name}"));
        let path = &collection(resource, namespace);
        let records = self.cluster.list(Query { path, labels: &labels, is_metadata_only: true });
        let mut releases: BTreeMap<(Text, Text), Vec<Revision>> = BTreeMap::new();
        for (release, revision) in records.await?.iter().filter_map(revision_of) {
            releases.entry(release).or_default().push(revision);
        }
        let history = |((namespace, name), mut revisions): (_, Vec<Revision>)| {
            revisions.sort();
            History { namespace, name, revisions }
        };
        Ok(releases.into_iter().map(history).collect())
    }

    /// One revision of a release, without its chart.
    pub async fn release(&self, history: &History, number: u32) -> Result<Release, StoreError> {
        Ok(Release { json: None, ..self.whole_release(history, number).await? })
    }

    /// The same, with its chart.
    pub async fn whole_release(
        &self,
        history: &History,
        number: u32,
    ) -> Result<Release, StoreError> {
        let name = format!("{RECORD_PREFIX}{}.v{number}", history.name);
        let shown = print::harmless(&format!("{}/{name}", history.namespace)).into_owned();
        let release = match self.resource {
            Some(resource) => {
                let collection = collection(resource, Some(&history.namespace));
                let record = self.cluster.get(&format!("{collection}/{}", escaped(&name))).await?;
                decode(&record.ok_or_else(|| StoreError::Vanished(shown.clone()))?)
            }
            None => {
                let revision = format!("--revision={number}");
                let arguments = ["status", "--output=json", &revision, "--", &history.name];
                Release::from_json(self.helm.run(&history.namespace, arguments).await?)
            }
        };
        let release = release.map_err(|cause| StoreError::Corrupt(shown, cause))?;
        Ok(Release { namespace: history.namespace.clone(), ..release })
    }

    async fn histories_from_helm(
        &self,
        namespace: Option<&str>,
        name: Option<&str>,
    ) -> Result<Vec<History>, StoreError> {
        let everywhere = namespace.is_none().then_some("--all-namespaces");
        let arguments = ["list", "--output=json"].into_iter().chain(EVERY_STATUS.split(' '));
        let namespace = namespace.unwrap_or(&self.cluster.session.namespace);
        let rows = rows(self.helm.run(namespace, arguments.chain(everywhere)).await?)?;
        let text = |row: &Node, key| Text::from(row.str_at(&[key]).unwrap_or_default());
        let mut releases: Vec<[Text; 2]> =
            rows.iter().map(|row| ["namespace", "name"].map(|key| text(row, key))).collect();
        releases.retain(|[_, listed]| name.is_none_or(|name| listed == name));
        releases.sort();
        releases.dedup();
        let histories = stream::iter(releases).map(|release| self.history_from_helm(release));
        histories.buffered(PARALLEL_HELMS).try_collect().await
    }

    async fn history_from_helm(&self, [namespace, name]: [Text; 2]) -> Result<History, StoreError> {
        let arguments = ["history", "--output=json", "--", &name];
        let revision = |row: &Node| {
            Some(Revision {
                number: print::one_line(row.get("revision")?).parse().ok()?,
                status: row.str_at(&["status"])?.into(),
                chart: row.str_at(&["chart"]).map(Into::into),
                uid: Text::default(),
                labels: BTreeMap::new(),
            })
        };
        let rows = rows(self.helm.run(&namespace, arguments).await?)?;
        let mut revisions: Vec<Revision> = rows.iter().filter_map(revision).collect();
        revisions.sort();
        if revisions.is_empty() {
            return Err(HelmError::Unreadable.into());
        }
        Ok(History { namespace, name, revisions })
    }
}

fn collection(resource: &str, namespace: Option<&str>) -> String {
    match namespace {
        Some(namespace) => format!("/api/v1/namespaces/{}/{resource}", escaped(namespace)),
        None => format!("/api/v1/{resource}"),
    }
}

/// The namespace and name of the release that `record` belongs to, and its revision.
fn revision_of(record: &Node) -> Option<((Text, Text), Revision)> {
    let metadata = record.get("metadata")?;
    let (name, number) =
        metadata.str_at(&["name"])?.strip_prefix(RECORD_PREFIX)?.rsplit_once(".v")?;
    let status = metadata.str_at(&["labels", "status"]).unwrap_or("unknown").into();
    let labels = metadata.entries_at(&["labels"]).iter();
    let labels =
        labels.filter_map(|(key, value)| Some((key.clone(), value.as_str()?.into()))).collect();
    let revision =
        Revision { number: number.parse().ok()?, status, chart: None, uid: uid_of(record), labels };
    Some(((metadata.str_at(&["namespace"])?.into(), name.into()), revision))
}

fn decode(record: &Node) -> Result<Release, Corrupt> {
    let text = record.str_at(&["data", "release"]).unwrap_or_default();
    let release = match record.str_at(&["kind"]) {
        Some("Secret") => Release::decode(&BASE64_STANDARD.decode(text).or(Err(Corrupt::Base64))?),
        _ => Release::decode(text.as_bytes()),
    };
    let writers = Holders::of(record).at(&Path::of_keys(&["data"]).steps, &[]).holders;
    let settled = writers.into_iter().filter_map(|writer| writer.time).max();
    Ok(Release { settled, ..release? })
}

fn rows(json: Vec<u8>) -> Result<Vec<Node>, HelmError> {
    let list = read_json(&String::from_utf8_lossy(&json)).map_err(|_| HelmError::Unreadable)?;
    list.as_list().map(<[Node]>::to_vec).ok_or(HelmError::Unreadable)
}
