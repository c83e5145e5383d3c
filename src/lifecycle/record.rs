//! One commit of the branch `chant/lifecycle`, and the files that it stores.

use std::collections::BTreeMap;

use serde::Serialize;

use super::{Error, Result};
use crate::yaml::print;

/// What follows the source commit of a record if the work tree differed from it.
pub const DIRTY: &str = "-dirty";

/// The files of one record, by their paths in its folder.
pub type Files = BTreeMap<String, Vec<u8>>;

#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Topic {
    Snapshot,
    Baseline,
}

/// One commit of the branch.
#[derive(Clone, Debug, Serialize)]
pub struct Record {
    pub commit: String,
    pub time: String,
    #[serde(skip)]
    pub stack: String,
    pub environment: String,
    #[serde(rename = "kind")]
    pub topic: Topic,
    pub summary: String,
    /// The commit that was checked out then.
    pub source: Option<String>,
    /// Whether tracked files had been edited since that.
    pub dirty: bool,
}

impl Topic {
    pub fn name(self) -> &'static str {
        match self {
            Self::Snapshot => "snapshot",
            Self::Baseline => "baseline",
        }
    }
}

impl Record {
    pub fn short(&self) -> &str {
        &self.commit[..self.commit.len().min(8)]
    }

    pub(super) fn folder(&self) -> String {
        format!("{}/{}/{}", self.stack, self.environment, self.topic.name())
    }

    /// Reads a line of the log, whose fields are parted by the unit separator.
    pub(super) fn parse(line: &str) -> Option<Self> {
        let [commit, time, folder, source, subject] =
            line.splitn(5, '\x1f').collect::<Vec<_>>()[..]
        else {
            return None;
        };
        let [stack, environment, topic] = folder.split('/').collect::<Vec<_>>()[..] else {
            return None;
        };
        let is_hash =
            |text: &&str| !text.is_empty() && text.bytes().all(|it| it.is_ascii_hexdigit());
        Some(Self {
            commit: commit.into(),
            time: time.replace("+00:00", "Z"),
            stack: stack.into(),
            environment: environment.into(),
            topic: [Topic::Snapshot, Topic::Baseline].into_iter().find(|it| it.name() == topic)?,
            summary: print::harmless(subject.split_once(": ")?.1).into_owned(),
            dirty: source.ends_with(DIRTY),
            source: Some(source.trim_end_matches(DIRTY)).filter(is_hash).map(Into::into),
        })
    }
}

/// Reads the file `path` of a record, which may be in any format `version` up to ours.
pub fn read_versioned<T: serde::de::DeserializeOwned>(
    record: &Record,
    files: &Files,
    path: &str,
    version: u64,
) -> Result<T> {
    let stored: serde_json::Value = read_file(record, files, path)?;
    match stored["version"].as_u64() {
        Some(theirs) if theirs > version => {
            let problem = format!(
                "its format is version {theirs}, and we read up to {version}; update the plugin"
            );
            Err(in_record(record, path, problem))
        }
        _ => read_file(record, files, path),
    }
}

pub fn read_file<T: serde::de::DeserializeOwned>(
    record: &Record,
    files: &Files,
    path: &str,
) -> Result<T> {
    let bytes = files.get(path).ok_or_else(|| in_record(record, path, "it is missing"))?;
    serde_json::from_slice(bytes).map_err(|cause| in_record(record, path, cause))
}

pub fn in_record(record: &Record, path: &str, problem: impl std::fmt::Display) -> Error {
    Error::in_file(format!("{}:{}/{path}", record.short(), record.folder()), problem)
}
