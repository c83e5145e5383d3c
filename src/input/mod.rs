//! From two files or folders to pairs of documents.

mod listing;
mod read;

use std::ops::ControlFlow::{Break, Continue};
use std::path::Path;

use foldhash::{HashMap, HashSet};

pub use listing::are_kubectl_folders;
pub use read::Failure;

use crate::diff::{self, Document, Pair, Sides, Subject};
use crate::parallel;
use crate::yaml::{Reading, Text};
use read::Contents;

/// What became of two inputs.
#[derive(Debug)]
pub struct Inputs<R> {
    /// The result for each pair of documents.
    pub results: Vec<R>,
    /// What could not be read.
    pub failures: Vec<Failure>,
    /// Documents on one side that may be in the other side's unreadable part. To call them added
    /// or removed would be a guess.
    pub uncompared: Vec<Subject>,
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

/// Reads two files, folders or `-`, and runs `examine` on each pair of documents.
///
/// kubectl's files pair by name, so each is examined as soon as it is read. Its memory then serves
/// the next one, which is much faster than getting more from the system.
pub fn examine_pairs<R: Send>(
    from: &Path,
    to: &Path,
    reading: Reading,
    examine: impl Fn(&Pair) -> R + Sync,
) -> Result<Inputs<R>, InputError> {
    if from == Path::new("-") && to == from {
        return Err(InputError::StdinTwice);
    }
    let is_kubectl = are_kubectl_folders(from, to);
    let files = listing::list(from, to, is_kubectl);
    let read = if files.len() == 1 { read::read_side_by_side } else { read::read };
    let outcomes = parallel::map(files.iter().collect(), |file| {
        let (old, new) = read(file, reading);
        match (old.only_document(), new.only_document()) {
            (Some(old), Some(new)) if is_kubectl => {
                let sides = Sides::Both(old.root.clone(), new.root.clone());
                Break(examine(&Pair { subject: new.subject.clone(), ordinal: None, sides }))
            }
            _ => Continue((old, new)),
        }
    });

    let mut results = Vec::with_capacity(files.len());
    let (mut olds, mut news) = (Side::default(), Side::default());
    for (file, outcome) in files.iter().zip(outcomes) {
        match outcome {
            Break(result) => results.push(result),
            Continue((old, new)) => {
                olds.add(&file.name, old);
                news.add(&file.name, new);
            }
        }
    }
    let (old_doubts, new_doubts) = (olds.doubts(&news), news.doubts(&olds));
    let is_in_doubt = |pair: &Pair| match pair.sides {
        Sides::Removed(_) => old_doubts.contains(&pair.subject),
        Sides::Added(_) => new_doubts.contains(&pair.subject),
        Sides::Both(..) => false,
    };
    let (uncompared, pairs): (Vec<Pair>, Vec<Pair>) =
        diff::pair(olds.documents, news.documents).into_iter().partition(is_in_doubt);
    results.extend(parallel::map(pairs, |pair| examine(&pair)));

    let failures: Vec<Failure> = olds.failures.into_iter().chain(news.failures).collect();
    if is_kubectl && results.is_empty() && failures.is_empty() {
        return Err(InputError::NoObjects);
    }
    if files.is_empty() {
        return Err(InputError::NoFiles);
    }
    let uncompared = uncompared.into_iter().map(|pair| pair.subject).collect();
    Ok(Inputs { results, failures, uncompared })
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
