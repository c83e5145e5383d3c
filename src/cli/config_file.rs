//! Finds and reads `chant.yaml`.

use std::path::{Path, PathBuf};

use super::stored::SettingError;
use crate::yaml::{self, Node, Reading, print};

pub const FILE_NAME: &str = "chant.yaml";

/// The settings that a file holds.
pub struct ConfigFile {
    /// The file's path, for messages.
    pub name: String,
    pub root: Node,
}

impl ConfigFile {
    /// The file at [`path`], if it has settings.
    pub fn find(known_keys: &[&str]) -> Result<Option<Self>, SettingError> {
        let Some(path) = path() else { return Ok(None) };
        let working = std::env::current_dir().unwrap_or_default();
        let name = print::harmless(&path.strip_prefix(working).unwrap_or(&path).to_string_lossy())
            .into_owned();
        let error = |problem: String| SettingError { origin: name.clone(), problem };

        let bytes = std::fs::read(&path).map_err(|cause| error(cause.to_string()))?;
        let stream = yaml::read_stream(bytes, Reading::Deferred);
        if let Some(unreadable) = stream.unreadable.first() {
            return Err(error(unreadable.error.to_string()));
        }
        let root = match &stream.documents[..] {
            [] => return Ok(None),
            [root] => root.clone(),
            _ => return Err(error("it holds several documents; put the settings in one".into())),
        };
        let map = root.as_map().ok_or_else(|| error("it must be a mapping of settings".into()))?;
        if let Some((key, _)) =
            map.entries().iter().find(|(key, _)| !known_keys.contains(&key.as_str()))
        {
            let likeness = |known: &&&str| strsim::sorensen_dice(&key.to_lowercase(), known);
            let nearest = known_keys.iter().max_by(|a, b| likeness(a).total_cmp(&likeness(b)));
            let (key, nearest) = (print::harmless(key), nearest.unwrap_or(&""));
            return Err(error(format!("unknown key `{key}`; did you mean `{nearest}`?")));
        }
        Ok(Some(Self { name, root }))
    }
}

/// The file that `HELM_DIFF_CONFIG` names, or else the nearest `chant.yaml`.
pub fn path() -> Option<PathBuf> {
    let named = std::env::var_os("HELM_DIFF_CONFIG").filter(|path| !path.is_empty());
    named.map(PathBuf::from).or_else(nearest)
}

/// The nearest `chant.yaml` from the working folder up to the repository's root. Outside a
/// repository only the working folder counts, or anyone's file in `/tmp` could hide a change.
fn nearest() -> Option<PathBuf> {
    let working = std::env::current_dir().ok()?;
    let levels_to_root = working.ancestors().position(|folder| folder.join(".git").exists());
    let folders = working.ancestors().take(levels_to_root.unwrap_or(0) + 1);
    folders.map(|folder: &Path| folder.join(FILE_NAME)).find(|path| path.symlink_metadata().is_ok())
}
