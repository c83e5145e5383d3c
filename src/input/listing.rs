//! Finds the files of both sides, and lines them up by name.

use std::collections::BTreeMap;
use std::ffi::{OsStr, OsString};
use std::path::{Path, PathBuf};

use walkdir::WalkDir;

use crate::yaml::Text;

/// Something to read.
pub enum Source {
    Stdin,
    /// A file that must hold YAML or JSON.
    Yaml(PathBuf),
    /// A file in a folder whose name does not say what it holds.
    Unknown(PathBuf),
    /// A file or folder that cannot even be listed, and why.
    Broken(PathBuf, String),
}

/// The two sides' files of one name.
pub struct File {
    pub name: Text,
    pub old: Option<Source>,
    pub new: Option<Source>,
}

/// Whether these are the folders that `kubectl diff` makes, `LIVE-123` and `MERGED-456`.
pub fn are_kubectl_folders(from: &Path, to: &Path) -> bool {
    file_name(from).starts_with("LIVE-")
        && file_name(to).starts_with("MERGED-")
        && from.is_dir()
        && to.is_dir()
}

/// The files of two inputs, in the order of their names. `is_all_yaml` holds for kubectl's.
pub fn list(from: &Path, to: &Path, is_all_yaml: bool) -> Vec<File> {
    if !from.is_dir() && !to.is_dir() {
        let name = match (file_name(from), file_name(to)) {
            (old, new) if old == new => new,
            (old, new) => format!("{old} -> {new}").into(),
        };
        return vec![File { name, old: Some(argument(from)), new: Some(argument(to)) }];
    }
    let mut files: BTreeMap<OsString, [Option<Source>; 2]> = BTreeMap::new();
    for (side, root) in [from, to].into_iter().enumerate() {
        for (name, source) in walk(root, is_all_yaml) {
            files.entry(name).or_default()[side] = Some(source);
        }
    }
    let files = files.into_iter();
    files.map(|(name, [old, new])| File { name: name.to_string_lossy().into(), old, new }).collect()
}

fn file_name(path: &Path) -> Text {
    match path.file_name().unwrap_or_default().to_string_lossy() {
        name if name == "-" => "standard input".into(),
        name => name.into(),
    }
}

fn argument(path: &Path) -> Source {
    if path == Path::new("-") { Source::Stdin } else { Source::Yaml(path.to_owned()) }
}

/// Every file below `root`, by its path from there.
fn walk(root: &Path, is_all_yaml: bool) -> Vec<(OsString, Source)> {
    if !root.is_dir() {
        // What does not exist may have been a folder, so it gets the name of the root.
        let exists = root.exists() || root == Path::new("-");
        let name = if exists { file_name(root) } else { Text::default() };
        return vec![(name.as_str().into(), argument(root))];
    }
    let name = |path: &Path| path.strip_prefix(root).unwrap_or(path).as_os_str().to_owned();
    let entries = WalkDir::new(root).follow_links(true).min_depth(1).into_iter();
    let sources = entries.filter_entry(|entry| entry.file_name() != ".git").filter_map(|entry| {
        let (kind, path) = match entry {
            Ok(entry) => (entry.file_type(), entry.into_path()),
            Err(error) => {
                let path = error.path().unwrap_or(root).to_owned();
                let why = error.io_error().map_or("links form a loop".into(), ToString::to_string);
                return Some((name(&path), Source::Broken(path, why)));
            }
        };
        let source: fn(PathBuf) -> Source = if kind.is_dir() {
            return None;
        } else if !kind.is_file() {
            |path| Source::Broken(path, "it is not a regular file".into())
        } else if is_all_yaml || is_named_as_yaml(&path) {
            Source::Yaml
        } else {
            Source::Unknown
        };
        Some((name(&path), source(path)))
    });
    sources.collect()
}

/// Whether a file is `*.yaml`, `*.yml`, `*.json` or kubectl's `[group.]version.Kind.namespace.name`.
fn is_named_as_yaml(path: &Path) -> bool {
    let extension = path.extension().and_then(OsStr::to_str).unwrap_or_default();
    let name = file_name(path);
    let parts: Vec<&[u8]> = name.split('.').map(str::as_bytes).collect();
    let is_version_and_kind =
        |four: &[&[u8]]| matches!(four, [[b'v', b'1'..=b'9', ..], [b'A'..=b'Z', ..], ..]);
    ["yaml", "yml", "json"].iter().any(|known| known.eq_ignore_ascii_case(extension))
        || parts.windows(4).any(is_version_and_kind)
}
