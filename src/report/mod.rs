//! What is shown of the differences, and how.
//!
//! A [`Report`] holds no secret: its one constructor masks every value on the way in, and the
//! formats can read nothing else.

mod blobs;
mod colour;
mod inline;
mod mask;
mod row;
mod select;
mod strings;
mod tree;

pub use colour::paint;

use crate::diff::{Difference, Fate, Subject};
use crate::yaml::path::Path;
use row::Body;

/// What a report shows besides the changes, and what it leaves out.
#[derive(Clone, Debug, Default)]
pub struct Options {
    /// The paths that the comparison left out.
    pub excludes: Vec<Path>,
    /// The paths that head every block.
    pub includes: Vec<Path>,
    /// The paths to mask beyond the built-in rules.
    pub masks: Vec<Path>,
    /// How many unchanged siblings to show on each side of a change.
    pub context: usize,
    /// Whether to turn every mask off.
    pub show_secrets: bool,
}

/// Differences that are safe to print.
pub struct Report {
    blocks: Vec<Block>,
    context: usize,
}

/// What is shown of one document, masked.
pub struct Block {
    subject: Subject,
    ordinal: Option<usize>,
    action: Action,
    body: Body,
}

#[derive(Clone, Copy, PartialEq)]
enum Action {
    Added,
    Removed,
    Changed,
}

impl Block {
    /// Masks `difference`.
    pub fn new(difference: &Difference, options: &Options) -> Self {
        Self {
            subject: difference.subject.clone(),
            ordinal: difference.ordinal,
            action: match difference.fate {
                Fate::Added(_) => Action::Added,
                Fate::Removed(_) => Action::Removed,
                Fate::Changed(_) => Action::Changed,
            },
            body: select::body(difference, options),
        }
    }
}

impl Report {
    /// The report of `blocks`.
    pub fn new(blocks: Vec<Block>, options: &Options) -> Self {
        Self { blocks, context: options.context }
    }

    /// The tree format, without colour.
    pub fn tree(&self) -> String {
        let mut text = String::new();
        self.blocks.iter().for_each(|block| tree::write_block(&mut text, block, self.context));
        text
    }
}
