//! The chart inside a release record. Helm leaves its subcharts out.

use base64::prelude::{BASE64_STANDARD, Engine};
use serde::Deserialize;

use crate::kinds::Identity;
use crate::yaml::path::Step;
use crate::yaml::{Node, Reading, read_stream};

/// A chart as Helm stores it.
#[derive(Deserialize)]
pub struct StoredChart {
    /// Its `Chart.yaml`.
    pub metadata: Node,
    values: Option<Node>,
    templates: Option<Vec<StoredFile>>,
    files: Option<Vec<StoredFile>>,
    schema: Option<String>,
    lock: Option<Node>,
}

#[derive(Deserialize)]
struct StoredFile {
    name: String,
    data: Option<String>,
}

impl StoredChart {
    pub(super) fn in_record(json: &[u8]) -> Option<Self> {
        #[derive(Deserialize)]
        struct Record {
            chart: StoredChart,
        }
        Some(serde_json::from_slice::<Record>(json).ok()?.chart)
    }

    /// Its default values, with those of the subcharts that are on.
    pub fn values(&self) -> Node {
        self.values.clone().unwrap_or_else(Node::empty_map)
    }

    /// The path and the bytes of each of its other files.
    pub fn files(&self) -> impl Iterator<Item = (&str, Vec<u8>)> {
        let files = self.templates.iter().chain(&self.files).flatten();
        let files =
            files.map(|file| (file.name.as_str(), file.data.as_deref().unwrap_or_default()));
        let schema = self.schema.as_deref().map(|data| ("values.schema.json", data));
        files
            .chain(schema)
            .filter_map(|(path, data)| Some((path, BASE64_STANDARD.decode(data).ok()?)))
    }

    /// The objects in its `crds/`.
    pub fn definitions(&self) -> Vec<Identity> {
        let files = self.files().filter(|(path, _)| path.starts_with("crds/"));
        let documents =
            files.flat_map(|(_, bytes)| read_stream(bytes, Reading::Deferred).documents);
        documents.filter_map(|document| Identity::of(&document)).collect()
    }

    /// Whether `key` is for Helm itself, or for a subchart that may be off.
    pub fn is_switch(&self, key: &[Step]) -> bool {
        let key = key.iter().filter_map(Step::as_key).collect::<Vec<_>>().join(".");
        let lists = [Some(&self.metadata), self.lock.as_ref()].into_iter().flatten();
        let dependencies = lists.flat_map(|list| list.items_at(&["dependencies"]));
        let names = dependencies
            .flat_map(|it| ["name", "alias", "condition"].map(|field| it.str_at(&[field])));
        key == "tags" || names.flatten().flat_map(|it| it.split(',')).any(|name| name.trim() == key)
    }
}
