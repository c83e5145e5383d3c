//! The user's own chart and values files. They give lines, but the release record is the truth.

use std::path::{Path, PathBuf};

use super::chart::{ChartFiles, File};
use crate::helm::StoredChart;
use crate::report::{Layer, Place, some_of};
use crate::yaml::path::{self, Step};
use crate::yaml::{MAX_BYTES, Node, Positions, Reading, print, read_stream};

/// A chart and values files, in Helm's order of precedence.
#[derive(Default)]
pub struct Sources {
    chart: Option<(String, ChartFiles)>,
    /// Each document of each file.
    values: Vec<Document>,
}

struct Document {
    file: String,
    tree: Node,
    positions: Positions,
}

/// A source that cannot be used.
#[derive(Debug, thiserror::Error)]
#[error("{file}: {problem}")]
pub struct SourceError {
    file: String,
    problem: String,
}

impl Sources {
    /// Reads `paths`, of which at most one is a chart's folder or archive.
    pub fn read(paths: &[PathBuf]) -> Result<Self, SourceError> {
        let mut sources = Self::default();
        for path in paths {
            let file = shown_path(path);
            let is_chart = path.is_dir() || file.ends_with(".tgz") || file.ends_with(".tar.gz");
            let added = if is_chart {
                sources.add_chart(path, &file)
            } else {
                sources.add_values(path, &file)
            };
            added.map_err(|problem| SourceError { file, problem: problem.to_string() })?;
        }
        Ok(sources)
    }

    fn add_chart(&mut self, path: &Path, name: &str) -> Result<(), Box<dyn std::error::Error>> {
        if self.chart.is_some() {
            return Err("a release has one chart, and another was named already".into());
        }
        if path.is_dir() && !path.join("Chart.yaml").is_file() {
            return Err("it is no chart, as it has no Chart.yaml".into());
        }
        self.chart = Some((name.to_owned(), ChartFiles::read(path, name)?));
        Ok(())
    }

    fn add_values(&mut self, path: &Path, name: &str) -> Result<(), Box<dyn std::error::Error>> {
        use std::io::Read;
        let mut bytes = Vec::new();
        std::fs::File::open(path)
            .map_err(|cause| format!("{cause}; a source is a chart or a values file"))?
            .take(MAX_BYTES as u64 + 1)
            .read_to_end(&mut bytes)?;
        let stream = read_stream(bytes.clone(), Reading::Whole);
        if let Some(unreadable) = stream.unreadable.into_iter().next() {
            return Err(unreadable.error.into());
        }
        let mut positions = Positions::of_documents(&File::made_up(bytes).text()).into_iter();
        for tree in stream.documents {
            tree.as_map().ok_or("it is no values file, as it holds no mapping")?;
            let positions = positions.next().unwrap_or_default();
            self.values.push(Document { file: name.to_owned(), tree, positions });
        }
        Ok(())
    }

    /// The chart to render: the user's as far as it agrees with the `stored` one, and a note if not.
    pub(super) fn chart(
        &self,
        stored: Option<&StoredChart>,
    ) -> (Option<ChartFiles>, Option<String>) {
        let record = stored.map(ChartFiles::of_record);
        let (Some((name, source)), Some(record)) = (&self.chart, &record) else {
            return (record.or(self.chart.as_ref().map(|(_, files)| files.clone())), None);
        };
        let [ours, theirs] = [source, record].map(|chart| chart.tree("Chart.yaml"));
        if ours.get("name") != theirs.get("name") {
            let note = format!("{name} is not the release's chart, so the stored one is used");
            return (Some(record.clone()), Some(note));
        }
        let mut chart =
            source.only(|it| !it.starts_with("templates/") || record.0.contains_key(it));
        let mut outdated = Vec::new();
        for (path, file) in record.0.iter().filter(|(path, _)| *path != "Chart.yaml") {
            let agrees = |own: &File| match path.as_str() {
                // Helm adds the subcharts' defaults to those that it stores.
                "values.yaml" => departures(&own.tree(), &file.tree()).is_empty(),
                _ => own.text() == file.text(),
            };
            if !source.0.get(path).map_or(path == "values.yaml", agrees) {
                chart.0.insert(path.clone(), file.clone());
                let matters = path.starts_with("templates/") || path == "values.yaml";
                outdated.extend(matters.then(|| print::harmless(path).into_owned()));
            }
        }
        // `helm package` may have set these.
        let versions =
            ["version", "appVersion"].into_iter().filter_map(|it| Some((it, theirs.get(it)?)));
        let metadata = versions.fold(ours, |all, (key, value)| all.with(&[key], value.clone()));
        chart.0.insert("Chart.yaml".into(), File::of_json(&metadata));
        let note = || {
            format!(
                "{name} differs from the release in {}; the stored version is used",
                some_of(outdated.clone())
            )
        };
        (Some(chart), (!outdated.is_empty()).then(note))
    }

    /// A note on each values file that sets a key otherwise than the release's `stored` values.
    pub fn disagreements(&self, stored: &Node) -> Vec<String> {
        let note = |(place, document): (usize, &Document)| {
            let is_overridden =
                |key: &[Step]| self.values[place + 1..].iter().any(|it| overrides(&it.tree, key));
            let keys =
                departures(&document.tree, stored).into_iter().filter(|key| !is_overridden(key));
            let named = |steps: Vec<Step>| {
                let line = document.positions.of(&steps).map(|it| format!(" (line {})", it.line));
                format!("{}{}", path::Path { scope: None, steps }, line.unwrap_or_default())
            };
            let keys: Vec<String> = keys.map(named).collect();
            let why = "it was edited since, or overridden";
            (!keys.is_empty()).then(|| {
                format!(
                    "{} differs from the release's values in {}; {why}",
                    document.file,
                    some_of(keys)
                )
            })
        };
        self.values.iter().enumerate().filter_map(note).collect()
    }

    /// Where `key` was set, given the release's `stored` values.
    pub(super) fn layer_of(
        &self,
        key: &[Step],
        stored: &Node,
        chart: &ChartFiles,
    ) -> (Layer, Option<Place>) {
        let Some(value) = stored.below(key) else { return default_of(key, chart, "") };
        let last = self.values.iter().rfind(|document| overrides(&document.tree, key));
        match last.filter(|document| document.tree.below(key) == Some(value)) {
            Some(document) => (Layer::File, place(&document.file, &document.positions, key)),
            None if self.values.is_empty() || last.is_some() => (Layer::Release, None),
            None => (Layer::Set, None),
        }
    }
}

/// The `values.yaml` that has `key`, of the chart in `folder` or else of a subchart.
fn default_of(key: &[Step], chart: &ChartFiles, folder: &str) -> (Layer, Option<Place>) {
    let file = chart.0.get(&format!("{folder}values.yaml"));
    if let Some(file) = file.filter(|file| file.tree().below(key).is_some()) {
        let positions =
            Positions::of_documents(&file.text()).into_iter().next().unwrap_or_default();
        return (Layer::Default, file.shown.as_ref().and_then(|name| place(name, &positions, key)));
    }
    match key.first().and_then(|alias| chart.subchart(folder, alias.as_key()?)) {
        Some(folder) => default_of(&key[1..], chart, &folder),
        None => (Layer::Unset, None),
    }
}

fn place(file: &str, positions: &Positions, key: &[Step]) -> Option<Place> {
    Some(Place { file: file.to_owned(), position: positions.of(key)? })
}

/// Whether `values` has the last word on `key`. Mappings merge, and all else is replaced whole.
fn overrides(values: &Node, key: &[Step]) -> bool {
    let is_whole = |length| values.below(&key[..length]).is_some_and(|it| it.as_map().is_none());
    values.below(key).is_some() || (1..key.len()).any(is_whole)
}

/// The keys that `values` sets otherwise than `stored`.
fn departures(values: &Node, stored: &Node) -> Vec<Vec<Step>> {
    let mut keys = Vec::new();
    for (key, value) in values.entries_at(&[]) {
        let below = match stored.get(key) {
            Some(theirs) if value.as_map().and(theirs.as_map()).is_some() => {
                departures(value, theirs)
            }
            Some(theirs) if theirs == value => Vec::new(),
            _ if value.is_null() || *value == Node::empty_map() => Vec::new(),
            _ => vec![Vec::new()],
        };
        keys.extend(below.into_iter().map(|rest| [vec![Step::Key(key.clone())], rest].concat()));
    }
    keys
}

/// `path` as seen from the working folder, unless they share nothing.
pub fn shown_path(path: &Path) -> String {
    let working = std::env::current_dir().unwrap_or_default();
    let mut above = working.ancestors().enumerate().filter(|(_, it)| it.parent().is_some());
    let relative = above.find_map(|(levels, folder)| {
        let rest = path.strip_prefix(folder).ok()?;
        Some(std::iter::repeat_n(Path::new(".."), levels).chain([rest]).collect::<PathBuf>())
    });
    let path = relative.as_deref().unwrap_or(path);
    let tidy: PathBuf = path.strip_prefix(".").unwrap_or(path).components().collect();
    if tidy.as_os_str().is_empty() {
        ".".into()
    } else {
        print::harmless(&tidy.to_string_lossy()).into_owned()
    }
}
