//! Reads files into documents.

use std::io::{self, Read};
use std::path::Path;

use sha2::{Digest, Sha256};

use super::listing::{File, Source};
use crate::diff::{Document, Subject};
use crate::kinds::unwrap_lists;
use crate::parallel;
use crate::yaml::{self, Cause, MAX_BYTES, ReadError, Reading, Text, print};

/// A file, or one document of it, that could not be read.
#[derive(Debug, thiserror::Error)]
#[error("{}: {problem}", print::harmless(.file))]
pub struct Failure {
    /// The file's path.
    pub file: String,
    /// What went wrong.
    pub problem: Problem,
}

/// What went wrong with a file.
#[derive(Debug, thiserror::Error)]
pub enum Problem {
    /// Its bytes could not be had.
    #[error(transparent)]
    Io(#[from] io::Error),
    /// Its bytes are not YAML or JSON.
    #[error(transparent)]
    Text(#[from] ReadError),
}

/// What one file holds.
#[derive(Default)]
pub struct Contents {
    pub documents: Vec<Document>,
    pub failures: Vec<Failure>,
    /// The text behind the failures.
    pub unread: String,
}

impl Contents {
    pub fn only_document(&self) -> Option<&Document> {
        self.documents.first().filter(|_| self.documents.len() == 1 && self.failures.is_empty())
    }
}

/// Reads both sides of `file`, one after the other.
pub fn read(file: &File, reading: Reading) -> (Contents, Contents) {
    let [old_bytes, new_bytes] = [&file.old, &file.new].map(|source| source.as_ref().map(bytes));
    let are_equal =
        matches!((&old_bytes, &new_bytes), (Some(Ok(old)), Some(Ok(new))) if old == new);
    let contents = |source: &Option<Source>, bytes: Option<_>| {
        let found = source.as_ref().zip(bytes);
        found.map(|(source, bytes)| parse(source, bytes, &file.name, reading)).unwrap_or_default()
    };
    let old = contents(&file.old, old_bytes);
    if are_equal && old.failures.is_empty() {
        let documents = old.documents.clone();
        return (old, Contents { documents, ..Contents::default() });
    }
    (old, contents(&file.new, new_bytes))
}

/// Reads both sides of `file` at once, which pays if it is large or comes from a program.
pub fn read_side_by_side(file: &File, reading: Reading) -> (Contents, Contents) {
    const SMALL_BYTES: u64 = 64 << 10;
    let is_small = |source: &Source| {
        source.path().metadata().is_ok_and(|it| it.is_file() && it.len() < SMALL_BYTES)
    };
    match (&file.old, &file.new) {
        (Some(old), Some(new)) if !is_small(old) && !is_small(new) => {
            let contents = |source| parse(source, bytes(source), &file.name, reading);
            parallel::join(|| contents(old), || contents(new))
        }
        _ => read(file, reading),
    }
}

impl Source {
    fn path(&self) -> &Path {
        match self {
            Self::Stdin => Path::new("standard input"),
            Self::Yaml(path) | Self::Unknown(path) | Self::Broken(path, _) => path,
        }
    }
}

fn bytes(source: &Source) -> io::Result<Vec<u8>> {
    match source {
        Source::Stdin => read_to_limit(io::stdin().lock(), 0),
        Source::Yaml(path) | Source::Unknown(path) => {
            let file = std::fs::File::open(path)?;
            read_to_limit(&file, file.metadata()?.len())
        }
        Source::Broken(_, why) => Err(io::Error::other(why.as_str())),
    }
}

fn read_to_limit(reader: impl Read, expected_bytes: u64) -> io::Result<Vec<u8>> {
    let too_large = || io::Error::new(io::ErrorKind::FileTooLarge, Cause::TooLarge);
    if expected_bytes > MAX_BYTES as u64 {
        return Err(too_large());
    }
    // One spare byte lets the read see the end, and takes a missing final newline.
    let mut bytes = Vec::with_capacity(expected_bytes as usize + 1);
    reader.take(MAX_BYTES as u64 + 1).read_to_end(&mut bytes)?;
    if bytes.len() > MAX_BYTES { Err(too_large()) } else { Ok(bytes) }
}

/// The documents of `source`, which go by `name` unless they are Kubernetes objects.
fn parse(source: &Source, bytes: io::Result<Vec<u8>>, name: &Text, reading: Reading) -> Contents {
    let failure = |problem| Failure { file: source.path().display().to_string(), problem };
    let bytes = match bytes {
        Ok(bytes) => bytes,
        Err(error) => {
            return Contents { failures: vec![failure(error.into())], ..Contents::default() };
        }
    };
    let digest = matches!(source, Source::Unknown(_)).then(|| Sha256::digest(&bytes));

    let stream = yaml::read_stream(bytes, reading);
    let mut roots = Vec::new();
    stream.documents.into_iter().for_each(|document| unwrap_lists(document, &mut roots));
    let documents: Vec<_> = roots.into_iter().map(|root| Document::new(root, name)).collect();

    // Only objects make a manifest of such a file. A `.env` would parse too, and be printed.
    let is_manifest = || {
        documents.iter().any(|document| matches!(document.subject, Subject::Object(_)))
            || stream.unreadable.iter().any(|part| part.text.starts_with("apiVersion:"))
    };
    if let Some(digest) = digest.filter(|_| !is_manifest()) {
        let root = format!("{digest:?}").as_str().into();
        let documents = vec![Document { subject: Subject::OtherFile(name.clone()), root }];
        return Contents { documents, ..Contents::default() };
    }
    let unread = stream.unreadable.iter().map(|part| part.text.as_str()).collect();
    let failures = stream.unreadable.into_iter().map(|part| failure(part.error.into())).collect();
    Contents { documents, failures, unread }
}
