//! Reads one file into documents.

use std::io::{self, Read};
use std::path::Path;

use sha2::{Digest, Sha256};

use super::listing::Source;
use crate::diff::{Document, Subject};
use crate::kinds::unwrap_lists;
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

/// Reads `source`, whose documents go by `name` unless they are Kubernetes objects.
pub fn read(source: &Source, name: &Text, reading: Reading) -> Contents {
    let (path, bytes) = match source {
        Source::Stdin => (Path::new("standard input"), read_to_limit(io::stdin().lock(), None)),
        Source::Yaml(path, size) => (path.as_path(), read_file(path, *size)),
        Source::Unknown(path, size) => (path.as_path(), read_file(path, Some(*size))),
        Source::Broken(path, why) => (path.as_path(), Err(io::Error::other(why.as_str()))),
    };
    let failure = |problem| Failure { file: path.display().to_string(), problem };
    let bytes = match bytes {
        Ok(bytes) => bytes,
        Err(error) => {
            return Contents { failures: vec![failure(error.into())], ..Contents::default() };
        }
    };
    let digest = matches!(source, Source::Unknown(..)).then(|| Sha256::digest(&bytes));

    let stream = yaml::read_stream(bytes, reading);
    let mut roots = Vec::new();
    stream.documents.into_iter().for_each(|document| unwrap_lists(document, &mut roots));
    let documents: Vec<_> = roots.into_iter().map(|root| Document::new(root, name)).collect();

    // Only objects make a manifest of such a file. A `.env` would parse too, and be printed.
    let is_object = |document: &Document| matches!(document.subject, Subject::Object(_));
    let is_manifest = documents.iter().any(is_object)
        || stream.unreadable.iter().any(|part| part.text.starts_with("apiVersion:"));
    if let Some(digest) = digest.filter(|_| !is_manifest) {
        let root = format!("{digest:?}").as_str().into();
        let documents = vec![Document { subject: Subject::OtherFile(name.clone()), root }];
        return Contents { documents, ..Contents::default() };
    }
    let unread = stream.unreadable.iter().map(|part| part.text.as_str()).collect();
    let failures = stream.unreadable.into_iter().map(|part| failure(part.error.into())).collect();
    Contents { documents, failures, unread }
}

fn read_file(path: &Path, size: Option<usize>) -> io::Result<Vec<u8>> {
    read_to_limit(std::fs::File::open(path)?, size)
}

fn read_to_limit(reader: impl Read, size: Option<usize>) -> io::Result<Vec<u8>> {
    let too_large = || io::Error::new(io::ErrorKind::FileTooLarge, Cause::TooLarge);
    if size > Some(MAX_BYTES) {
        return Err(too_large());
    }
    // One spare byte lets the read see the end, and takes a missing final newline.
    let mut bytes = Vec::with_capacity(size.unwrap_or_default() + 1);
    reader.take(MAX_BYTES as u64 + 1).read_to_end(&mut bytes)?;
    if bytes.len() > MAX_BYTES { Err(too_large()) } else { Ok(bytes) }
}
