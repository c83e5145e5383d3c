//! Finds the files of both sides, and lines them up by name.

use std::collections::BTreeMap;
use std::ffi::OsStr;
use std::path::{Path, PathBuf};

use walkdir::WalkDir;

use crate::yaml::Text;

/// What to expect from a pipe, whose size is unknown. Enough to be worth a thread.
const PIPE_BYTES: usize = 256 << 10;

/// Something to read.
pub enum Source {
    Stdin,
    /// A file that must hold YAML or JSON, with its size if it has one.
    Yaml(PathBuf, Option<usize>),
    /// A file in a folder whose name does not say what it holds, with its size.
    Unknown(PathBuf, usize),
    /// A file or folder that cannot even be listed, and why.
    Broken(PathBuf, String),
}

impl Source {
    pub fn is_empty(&self) -> bool {
        self.bytes() == 0
    }

    fn bytes(&self) -> usize {
        match self {
            Self::Yaml(_, Some(bytes)) | Self::Unknown(_, bytes) => *bytes,
            _ => PIPE_BYTES,
        }
    }
}

/// The two sides' files of one name.
pub struct File {
    pub name: Text,
    pub old: Option<Source>,
    pub new: Option<Source>,
}

impl File {
    pub fn sources(&self) -> impl Iterator<Item = &Source> {
        self.old.iter().chain(&self.new)
    }
}

pub struct Listing {
    pub files: Vec<File>,
    pub bytes: usize,
}

/// Whether these are the folders that `kubectl diff` makes, `LIVE-123` and `MERGED-456`.
pub fn are_kubectl_folders(from: &Path, to: &Path) -> bool {
    let is_folder =
        |path: &Path, prefix| file_name(path).strip_prefix(prefix).is_some() && path.is_dir();
    is_folder(from, "LIVE-") && is_folder(to, "MERGED-")
}

pub fn list(from: &Path, to: &Path) -> Listing {
    let files = if from.is_dir() || to.is_dir() {
        let is_all_yaml = are_kubectl_folders(from, to);
        let mut files: BTreeMap<PathBuf, [Option<Source>; 2]> = BTreeMap::new();
        for (side, root) in [from, to].into_iter().enumerate() {
            for (name, source) in walk(root, is_all_yaml) {
                files.entry(name).or_default()[side] = Some(source);
            }
        }
        let file = |(name, [old, new]): (PathBuf, [Option<Source>; 2])| File {
            name: name.to_string_lossy().into(),
            old,
            new,
        };
        files.into_iter().map(file).collect()
    } else {
        let (old_name, new_name) = (file_name(from), file_name(to));
        let name = if old_name == new_name {
            new_name
        } else {
            format!("{old_name} -> {new_name}").into()
        };
        vec![File { name, old: Some(argument(from)), new: Some(argument(to)) }]
    };
    let bytes = files.iter().flat_map(File::sources).map(Source::bytes).sum();
    Listing { files, bytes }
}

fn file_name(path: &Path) -> Text {
    match path.file_name().unwrap_or_default().to_string_lossy() {
        name if name == "-" => "standard input".into(),
        name => name.into(),
    }
}

fn argument(path: &Path) -> Source {
    if path == Path::new("-") {
        return Source::Stdin;
    }
    let file = path.metadata().ok().filter(|metadata| metadata.is_file());
    Source::Yaml(path.to_owned(), file.map(|metadata| metadata.len() as usize))
}

/// Every file below `root`, by its path from there.
fn walk(root: &Path, is_all_yaml: bool) -> Vec<(PathBuf, Source)> {
    if !root.is_dir() {
        // If it cannot be read, the empty name puts all of the other side in doubt.
        let name =
            if root.exists() || root == Path::new("-") { file_name(root) } else { "".into() };
        return vec![(name.as_str().into(), argument(root))];
    }
    let name = |path: &Path| path.strip_prefix(root).unwrap_or(path).to_owned();
    let entries = WalkDir::new(root).follow_links(true).into_iter();
    let entries = entries.filter_entry(|entry| entry.depth() == 0 || entry.file_name() != ".git");
    let sources = entries.filter_map(|entry| {
        let found = entry.and_then(|entry| Ok((entry.metadata()?, entry.into_path())));
        let (metadata, path) = match found {
            Ok(found) => found,
            Err(error) => {
                let path = error.path().unwrap_or(root).to_owned();
                let why = error.io_error().map_or("links form a loop".into(), ToString::to_string);
                return Some((name(&path), Source::Broken(path, why)));
            }
        };
        let (name, bytes) = (name(&path), metadata.len() as usize);
        let source = match () {
            () if metadata.is_dir() => return None,
            () if !metadata.is_file() => Source::Broken(path, "it is not a regular file".into()),
            () if is_all_yaml || is_named_as_yaml(&path) => Source::Yaml(path, Some(bytes)),
            () => Source::Unknown(path, bytes),
        };
        Some((name, source))
    });
    sources.collect()
}

/// Whether a file is `*.yaml`, `*.yml`, `*.json` or kubectl's `[group.]version.Kind.namespace.name`.
fn is_named_as_yaml(path: &Path) -> bool {
    let extension = path.extension().and_then(OsStr::to_str).unwrap_or_default();
    let name = file_name(path);
    let parts: Vec<&[u8]> = name.split('.').map(str::as_bytes).collect();
    ["yaml", "yml", "json"].iter().any(|known| known.eq_ignore_ascii_case(extension))
        || parts
            .windows(4)
            .any(|four| matches!(four, [[b'v', b'1'..=b'9', ..], [b'A'..=b'Z', ..], ..]))
}
