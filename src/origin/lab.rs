//! Renders versions of one release's chart, with its values and some edits, and no cluster.

use std::sync::Arc;

use base64::prelude::{BASE64_STANDARD, Engine};
use tempfile::TempDir;

use super::chart::{ChartFiles, File};
use super::library::Library;
use crate::helm::{Capabilities, Chart, Helm, HelmError, Release, Rendered, UpgradeFlags};
use crate::yaml::{Node, read_json};

/// Helm renders the deepest template first, so no other has changed `.Values` before this one.
const PROBE_PATH: &str = "templates/z/z/z/z/z/z/z/z/z/z/z/z/chant.yaml";
const PROBE: &str = "chantValues: {{ toJson .Values | b64enc }}";

pub struct Lab<'a> {
    pub helm: &'a Helm,
    pub release: &'a Release,
    pub capabilities: Capabilities,
    pub chart: ChartFiles,
    pub library: Library,
}

/// A version of the chart on disk.
pub type Stage = Arc<TempDir>;

impl Lab<'_> {
    /// The whole chart, which also prints its values.
    pub fn whole(&self) -> Result<Stage, HelmError> {
        let words = self.library.of_files(self.library.templates.keys().map(String::as_str));
        let is_needed = |path: &str| match self.library.templates.contains_key(path) {
            true => !path.ends_with("NOTES.txt"),
            false => words.needs(path) || path.ends_with("values.schema.json"),
        };
        stage(self.chart.only(is_needed))
    }

    /// As little of the chart as it takes to render the templates at `paths`.
    pub fn part(&self, paths: &[&str]) -> ChartFiles {
        self.library.pruned(&self.chart, paths)
    }

    /// What `stage` renders when `patch` is given after the release's own values.
    pub async fn render(&self, stage: &Stage, patch: &Node) -> Result<Vec<Rendered>, HelmError> {
        let Release { name, namespace, revision, .. } = self.release;
        let (reference, flags) = (&stage.path().to_string_lossy(), &UpgradeFlags::default());
        let chart = Chart { helm: self.helm, namespace, release: name, reference, flags };
        chart
            .with_values(&self.capabilities, &self.release.values().merged(patch), *revision > 1)
            .await
    }
}

pub fn stage(mut files: ChartFiles) -> Result<Stage, HelmError> {
    files.0.insert(PROBE_PATH.into(), File::made_up(PROBE));
    files.write().map(Arc::new).map_err(HelmError::Folder)
}

/// The values that the templates of `render` were given, with every default.
pub fn values_in(render: &[Rendered]) -> Option<Node> {
    let encoded = render.iter().find_map(|it| it.root.str_at(&["chantValues"]))?;
    read_json(std::str::from_utf8(&BASE64_STANDARD.decode(encoded).ok()?).ok()?).ok()
}
