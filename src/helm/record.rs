//! One revision of a release, as Helm stores it: JSON, in gzip, in base64.

use std::io::Read;
use std::sync::Arc;

use base64::prelude::{BASE64_STANDARD, Engine};
use flate2::bufread::GzDecoder;
use k8s_openapi::jiff::Timestamp;
use serde::Deserialize;

use super::StoredChart;
use crate::yaml::{MAX_BYTES, Node, Text};

const GZIP_MAGIC: &[u8] = &[0x1f, 0x8b, 0x08];

/// One revision of a release.
#[derive(Clone, Debug, Default, Deserialize)]
pub struct Release {
    /// The release's name.
    pub name: Text,
    /// The namespace of its records, and of the objects that name none.
    #[serde(default)]
    pub namespace: Text,
    /// Counted from one.
    #[serde(rename = "version")]
    pub revision: u32,
    /// How it went.
    pub info: Info,
    /// Its objects, as a YAML stream.
    #[serde(default)]
    pub manifest: String,
    /// Its hooks, which are not in the manifest.
    pub hooks: Option<Vec<Hook>>,
    /// The values that the user gave.
    #[serde(rename = "config")]
    pub values: Option<Node>,
    /// `ssa` or `csa` from Helm 4. Helm 3 writes none, and patches from the client.
    pub apply_method: Option<Text>,
    pub(super) chart: Option<Chart>,
    /// When Helm last wrote the record, by the server's clock. It does so after every object.
    #[serde(skip)]
    pub settled: Option<Text>,
    /// All of the record, which may be megabytes, if it was asked for.
    #[serde(skip)]
    pub(super) json: Option<Arc<Vec<u8>>>,
}

/// How a revision went.
#[derive(Clone, Debug, Default, Deserialize)]
pub struct Info {
    /// When it began, by the clock of whoever ran Helm.
    #[serde(default)]
    pub last_deployed: Text,
}

#[derive(Clone, Debug, Deserialize)]
pub(super) struct Chart {
    metadata: Option<ChartMetadata>,
}

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default)]
struct ChartMetadata {
    name: Text,
    version: Text,
    #[serde(rename = "appVersion")]
    app_version: Text,
    dependencies: Option<serde::de::IgnoredAny>,
}

/// An object that Helm makes at certain events, and does not manage afterwards.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default)]
pub struct Hook {
    /// Its YAML.
    pub manifest: String,
    /// Its template.
    pub path: Text,
    /// Such as `pre-install`.
    pub events: Vec<Text>,
    /// Hooks of one event run from the lowest weight up.
    pub weight: i64,
    /// Such as `hook-succeeded`.
    pub delete_policies: Vec<Text>,
    pub(super) last_run: LastRun,
}

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default)]
pub(super) struct LastRun {
    started_at: Option<Text>,
    phase: Text,
}

/// Why a record cannot be read. No cause quotes it, since it holds Secrets.
#[derive(Debug, thiserror::Error)]
pub enum Corrupt {
    #[error("it is not base64")]
    Base64,
    #[error("its gzip stream is broken")]
    Gzip,
    #[error("it is larger than the limit of {} MiB", MAX_BYTES >> 20)]
    TooLarge,
    #[error("it is not a release's JSON, at byte {0}")]
    Json(usize),
}

impl Release {
    /// Reads what a ConfigMap holds under `release`.
    pub fn decode(text: &[u8]) -> Result<Self, Corrupt> {
        let bytes = BASE64_STANDARD.decode(text).map_err(|_| Corrupt::Base64)?;
        if !bytes.starts_with(GZIP_MAGIC) {
            return Self::from_json(bytes);
        }
        let mut json = Vec::with_capacity(bytes.len() * 8);
        let mut inflated = GzDecoder::new(&bytes[..]).take(MAX_BYTES as u64 + 1);
        match inflated.read_to_end(&mut json).map_err(|_| Corrupt::Gzip)? {
            ..=MAX_BYTES => Self::from_json(json),
            _ => Err(Corrupt::TooLarge),
        }
    }

    pub(super) fn from_json(json: Vec<u8>) -> Result<Self, Corrupt> {
        let release = serde_json::from_slice(&json).map_err(|it| Corrupt::Json(it.column()))?;
        Ok(Self { json: Some(Arc::new(json)), ..release })
    }

    /// The values that the user gave, which may be none.
    pub fn values(&self) -> Node {
        self.values.clone().unwrap_or_else(Node::empty_map)
    }

    /// Its chart, if this is a whole record.
    pub fn stored_chart(&self) -> Option<StoredChart> {
        StoredChart::in_record(self.json.as_ref()?)
    }

    /// Whether its chart has subcharts.
    pub fn has_dependencies(&self) -> bool {
        let metadata = self.chart.as_ref().and_then(|chart| chart.metadata.as_ref());
        metadata.is_some_and(|it| it.dependencies.is_some()) || self.manifest.contains("/charts/")
    }

    /// `web-1.4.0`. `helm status` leaves the chart out, so it may be unknown.
    pub fn chart(&self) -> Option<String> {
        let ChartMetadata { name, version, .. } = self.chart.as_ref()?.metadata.as_ref()?;
        Some(format!("{name}-{version}"))
    }

    /// The name of its chart.
    pub fn chart_name(&self) -> Option<&str> {
        Some(&self.chart.as_ref()?.metadata.as_ref()?.name)
    }

    /// The version of the program that the chart installs.
    pub fn app_version(&self) -> Option<&str> {
        Some(self.chart.as_ref()?.metadata.as_ref()?.app_version.as_str())
            .filter(|it| !it.is_empty())
    }

    /// Whether it was applied by the server.
    pub fn is_server_side(&self) -> bool {
        self.apply_method.as_deref() == Some("ssa")
    }
}

impl Hook {
    /// The hook that `object` is by its annotations, if it is one.
    pub(super) fn of(object: &Node) -> Option<Self> {
        let annotation = |name| object.str_at(&["metadata", "annotations", name]);
        let words =
            |text: &str| text.split(',').map(|it| it.trim().to_lowercase().into()).collect();
        Some(Self {
            events: words(annotation("helm.sh/hook")?),
            manifest: serde_json::to_string(object).ok()?,
            weight: annotation("helm.sh/hook-weight").and_then(|it| it.parse().ok()).unwrap_or(0),
            delete_policies: annotation("helm.sh/hook-delete-policy")
                .map(words)
                .unwrap_or_default(),
            ..Self::default()
        })
    }

    /// Whether Helm first deletes what an earlier run left.
    pub fn makes_room(&self) -> bool {
        self.delete_policies.is_empty()
            || self.delete_policies.iter().any(|it| it == "before-hook-creation")
    }

    /// This hook without a run from before `start`. A rollback copies those into its record.
    pub(super) fn since(&self, start: &str) -> Self {
        let time = |text: &str| text.parse::<Timestamp>().ok();
        match (self.last_run.started_at.as_deref().and_then(time), time(start)) {
            (Some(run), Some(start)) if run < start => {
                Self { last_run: LastRun::default(), ..self.clone() }
            }
            _ => self.clone(),
        }
    }

    /// Whether it ran for the revision that holds it.
    pub fn has_run(&self) -> bool {
        !matches!(self.last_run.phase.as_str(), "" | "Unknown")
    }

    /// Whether Helm made it and left it there.
    pub fn should_exist(&self) -> bool {
        let policy = match self.last_run.phase.as_str() {
            "Succeeded" => "hook-succeeded",
            "Failed" => "hook-failed",
            _ => return false,
        };
        !self.delete_policies.iter().any(|it| it == policy)
    }
}
