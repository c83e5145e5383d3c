//! From two files or folders to pairs of documents.

mod listing;
mod read;

use std::path::Path;

use foldhash::{HashMap, HashSet};

pub use listing::are_kubectl_folders;
pub use read::{Failure, Problem};

use crate::diff::{self, Document, Pair, Sides, Subject};
use crate::parallel;
use crate::yaml::{Reading, Text};
use listing::Listing;
use read::Contents;

/// Everything that two inputs hold, or failed to.
#[derive(Debug)]
pub struct Inputs {
    /// The documents that can be compared.
    pub pairs: Vec<Pair>,
    /// What could not be read.
    pub failures: Vec<Failure>,
    /// Documents on one side that may be in the other side's unreadable part. To call them added
    /// or removed would be a guess.
    pub uncompared: Vec<Subject>,
    /// The size of both inputs.
    pub bytes: usize,
}

/// Why there is nothing to compare.
#[derive(Debug, thiserror::Error)]
#[allow(missing_docs, reason = "each message describes its variant")]
pub enum InputError {
    #[error("only one of FROM and TO can be `-`")]
    StdinTwice,
    #[error("kubectl passed no objects; check the command that should have rendered them")]
    NoObjects,
    #[error("both folders are empty; check the command that should have filled them")]
    NoFiles,
}

/// Reads and pairs two files, folders or `-`.
pub fn load(from: &Path, to: &Path, reading: Reading) -> Result<Inputs, InputError> {
    if from == Path::new("-") && to == from {
        return Err(InputError::StdinTwice);
    }
    let is_kubectl = are_kubectl_folders(from, to);
    let Listing { files, bytes } = listing::list(from, to);
    if is_kubectl && files.iter().flat_map(|file| file.sources()).all(|source| source.is_empty()) {
        return Err(InputError::NoObjects);
    }
    if files.is_empty() {
        return Err(InputError::NoFiles);
    }
    let sources: Vec<_> =
        files.iter().flat_map(|file| [(file, &file.old), (file, &file.new)]).collect();
    let mut contents = parallel::map(&sources, bytes, |(file, source)| {
        source.as_ref().map(|source| read::read(source, &file.name, reading)).unwrap_or_default()
    })
    .into_iter();

    let mut pairs = Vec::new();
    let (mut old_side, mut new_side) = (Side::default(), Side::default());
    for file in &files {
        let (old, new) = (contents.next().unwrap_or_default(), contents.next().unwrap_or_default());
        match (old.only_document(), new.only_document()) {
            (Some(old), Some(new)) if is_kubectl => {
                let sides = Sides::Both(old.root.clone(), new.root.clone());
                pairs.push(Pair { subject: new.subject.clone(), ordinal: None, sides });
            }
            _ => {
                old_side.add(&file.name, old);
                new_side.add(&file.name, new);
            }
        }
    }
    let (old_doubts, new_doubts) = (old_side.doubts(&new_side), new_side.doubts(&old_side));
    let mut uncompared = Vec::new();
    for pair in diff::pair(old_side.documents, new_side.documents) {
        match pair.sides {
            Sides::Removed(_) if old_doubts.contains(&pair.subject) => {
                uncompared.push(pair.subject)
            }
            Sides::Added(_) if new_doubts.contains(&pair.subject) => uncompared.push(pair.subject),
            _ => pairs.push(pair),
        }
    }
    let mut failures = old_side.failures;
    failures.extend(new_side.failures);
    Ok(Inputs { pairs, failures, uncompared, bytes })
}

/// What has been read of one side.
#[derive(Default)]
struct Side {
    documents: Vec<Document>,
    /// The name of each document's file.
    files: Vec<Text>,
    failures: Vec<Failure>,
    /// The text that could not be read, by the name of its file or folder.
    unread: HashMap<Text, String>,
}

impl Side {
    fn add(&mut self, file: &Text, contents: Contents) {
        if !contents.failures.is_empty() {
            self.unread.insert(file.clone(), contents.unread);
        }
        self.files.extend(contents.documents.iter().map(|_| file.clone()));
        self.documents.extend(contents.documents);
        self.failures.extend(contents.failures);
    }

    /// Our documents that `other` may have failed to read: it failed on the file of the same name
    /// or on a folder above that, or the text that it failed on holds their name.
    fn doubts(&self, other: &Self) -> HashSet<Subject> {
        if other.unread.is_empty() {
            return HashSet::default();
        }
        let is_separator = |c: char| c.is_whitespace() || "\"',{}".contains(c);
        let words: HashSet<&str> =
            other.unread.values().flat_map(|text| text.split(is_separator)).collect();
        let is_in_doubt = |(document, file): &(&Document, &Text)| {
            let mut places = Path::new(file.as_str()).ancestors().filter_map(Path::to_str);
            places.any(|place| other.unread.contains_key(place))
                || matches!(&document.subject, Subject::Object(it) if words.contains(it.name.as_str()))
        };
        let doubted = self.documents.iter().zip(&self.files).filter(is_in_doubt);
        doubted.map(|(document, _)| document.subject.clone()).collect()
    }
}
