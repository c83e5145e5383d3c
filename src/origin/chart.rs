//! A chart's files in memory, from a folder, an archive or a release record.

use std::collections::BTreeMap;
use std::io::{self, Read};
use std::path::{Component, Path};
use std::sync::Arc;

use flate2::read::GzDecoder;
use tempfile::TempDir;

use crate::helm::StoredChart;
use crate::yaml::{Cause, MAX_BYTES, Node, Reading, Text, read_stream};

/// How many archives may lie one inside another.
const MAX_ARCHIVE_LEVELS: usize = 16;

/// One file of a chart.
#[derive(Clone)]
pub struct File {
    pub bytes: Arc<[u8]>,
    /// What a report calls it. A file that we made up has no lines to point at.
    pub shown: Option<String>,
}

/// A chart's files by their paths, with each packed subchart unpacked.
#[derive(Clone, Default)]
pub struct ChartFiles(pub BTreeMap<String, File>);

/// Where a template is, and where its values are.
#[derive(Clone)]
pub struct Location {
    pub path: String,
    /// The keys that lead to its chart's `.Values`.
    pub scope: Vec<Text>,
}

impl File {
    pub fn made_up(bytes: impl Into<Vec<u8>>) -> Self {
        Self { bytes: bytes.into().into(), shown: None }
    }

    pub fn of_json(tree: &Node) -> Self {
        Self::made_up(serde_json::to_vec(tree).unwrap_or_default())
    }

    pub fn text(&self) -> String {
        encoding_rs::UTF_8.decode(&self.bytes).0.replace("\r\n", "\n")
    }

    pub fn tree(&self) -> Node {
        let documents = read_stream(self.bytes.to_vec(), Reading::Deferred).documents;
        documents.into_iter().next().unwrap_or_else(Node::empty_map)
    }
}

impl ChartFiles {
    /// Reads the folder or the archive at `path`, which a report calls `shown`.
    pub fn read(path: &Path, shown: &str) -> io::Result<Self> {
        let mut reader = Reader { files: Self::default(), room: MAX_BYTES };
        if !path.is_dir() {
            reader.unpack(&mut std::fs::File::open(path)?, "", shown, 0)?;
            return Ok(reader.files);
        }
        let entries = walkdir::WalkDir::new(path).follow_links(true).into_iter();
        for entry in entries.filter_entry(|entry| entry.file_name() != ".git") {
            let entry = entry?;
            let name = entry.path().strip_prefix(path).ok().and_then(slashed);
            if let Some(name) = name.filter(|_| entry.file_type().is_file()) {
                let shown = if shown == "." { name.clone() } else { format!("{shown}/{name}") };
                reader.add(&mut std::fs::File::open(entry.path())?, name, shown, 0)?;
            }
        }
        Ok(reader.files)
    }

    /// The chart in a release record, which lacks its subcharts.
    pub fn of_record(chart: &StoredChart) -> Self {
        let name = chart.metadata.str_at(&["name"]).unwrap_or_default();
        let stored = chart.files().filter(|(path, _)| !path.starts_with("requirements."));
        let stored = stored.filter_map(|(path, bytes)| {
            let shown = Some(format!("{name}/{path}"));
            Some((slashed(Path::new(path))?, File { bytes: bytes.into(), shown }))
        });
        let made_up = [
            ("Chart.yaml".into(), File::of_json(&chart.metadata.without(&["dependencies"]))),
            ("values.yaml".into(), File::of_json(&chart.values())),
        ];
        Self(stored.chain(made_up).collect())
    }

    /// What the YAML file at `path` holds. An absent one holds nothing.
    pub fn tree(&self, path: &str) -> Node {
        self.0.get(path).map_or_else(Node::empty_map, File::tree)
    }

    /// The template that Helm calls `source`, as in `shop/charts/db/templates/pod.yaml`.
    pub fn locate(&self, source: &str) -> Option<Location> {
        let (mut folder, mut scope) = (String::new(), Vec::new());
        let mut rest = source.split_once('/')?.1;
        while let Some((alias, below)) =
            rest.strip_prefix("charts/").and_then(|it| it.split_once('/'))
        {
            (folder, rest) = (self.subchart(&folder, alias)?, below);
            scope.push(alias.into());
        }
        let path = folder + rest;
        self.0.contains_key(&path).then_some(Location { path, scope })
    }

    /// The folder of the subchart that the chart in `folder` calls `alias`.
    pub fn subchart(&self, folder: &str, alias: &str) -> Option<String> {
        let lists =
            ["Chart.yaml", "requirements.yaml"].map(|it| self.tree(&format!("{folder}{it}")));
        let mut dependencies = lists.iter().flat_map(|list| list.items_at(&["dependencies"]));
        let aliased = dependencies.find(|it| it.str_at(&["alias"]) == Some(alias));
        let name = aliased.and_then(|it| it.str_at(&["name"])).unwrap_or(alias);
        self.0.iter().find_map(|(path, file)| {
            let own = path.strip_suffix("Chart.yaml")?;
            let depth = own.strip_prefix(folder)?.strip_prefix("charts/")?.matches('/').count();
            (depth == 1 && file.tree().str_at(&["name"]) == Some(name)).then(|| own.to_owned())
        })
    }

    /// The files whose paths are `wanted`.
    pub fn only(&self, wanted: impl Fn(&str) -> bool) -> Self {
        let files = self.0.iter().filter(|(path, _)| wanted(path));
        Self(files.map(|(path, file)| (path.clone(), file.clone())).collect())
    }

    /// The files in a folder that only its owner can read, and that goes when it is dropped.
    pub fn write(&self) -> io::Result<TempDir> {
        let folder = crate::helm::private_folder()?;
        for (path, file) in &self.0 {
            let path = folder.path().join(path);
            path.parent().map(std::fs::create_dir_all).transpose()?;
            std::fs::write(path, &file.bytes)?;
        }
        Ok(folder)
    }
}

/// The part of `path` that lies inside its own chart or subchart.
pub fn within_chart(mut path: &str) -> &str {
    while let Some((_, below)) = path.strip_prefix("charts/").and_then(|it| it.split_once('/')) {
        path = below;
    }
    path
}

pub fn is_template(path: &str) -> bool {
    within_chart(path).starts_with("templates/")
}

struct Reader {
    files: ChartFiles,
    /// How many more bytes may be read.
    room: usize,
}

impl Reader {
    fn add(
        &mut self,
        source: &mut dyn Read,
        path: String,
        shown: String,
        level: usize,
    ) -> io::Result<()> {
        let is_subchart = |stem: &&str| within_chart(&format!("{stem}/")).is_empty();
        if let Some(stem) = path.strip_suffix(".tgz").filter(is_subchart) {
            return self.unpack(source, &format!("{stem}/"), &shown, level + 1);
        }
        let mut bytes = Vec::new();
        let size = source.take(self.room as u64 + 1).read_to_end(&mut bytes)?;
        self.room = self.room.checked_sub(size).ok_or(io::Error::other(Cause::TooLarge))?;
        self.files.0.insert(path, File { bytes: bytes.into(), shown: Some(shown) });
        Ok(())
    }

    fn unpack(
        &mut self,
        source: &mut dyn Read,
        folder: &str,
        shown: &str,
        level: usize,
    ) -> io::Result<()> {
        if level > MAX_ARCHIVE_LEVELS {
            let problem = format!("archives nest deeper than the limit of {MAX_ARCHIVE_LEVELS}");
            return Err(io::Error::other(problem));
        }
        for entry in tar::Archive::new(GzDecoder::new(source)).entries()? {
            let mut entry = entry?;
            let path = slashed(&entry.path()?).filter(|_| entry.header().entry_type().is_file());
            // Every path starts with the chart's name.
            if let Some((_, name)) = path.as_ref().and_then(|path| path.split_once('/')) {
                self.add(&mut entry, format!("{folder}{name}"), format!("{shown}/{name}"), level)?;
            }
        }
        Ok(())
    }
}

/// `path` with slashes, unless it could lead out of a folder.
fn slashed(path: &Path) -> Option<String> {
    let name = |part| if let Component::Normal(name) = part { name.to_str() } else { None };
    let parts: Option<Vec<&str>> = path.components().map(name).collect();
    Some(parts?.join("/")).filter(|path| !path.is_empty())
}
