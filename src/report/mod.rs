//! What is shown of the differences, and how.
//!
//! A [`Report`] holds no secret: it is made of [`Entry`] values, whose one constructor masks
//! everything on the way in, and the formats can read nothing else.

mod artifact;
mod blobs;
mod budget;
mod colour;
mod documentation;
mod entry;
mod fold;
mod inline;
mod json;
mod markdown;
mod mask;
mod options;
mod plain;
mod prompt;
mod risk;
mod row;
mod select;
mod strings;
mod summary;
mod tally;
mod tokens;
mod tree;
mod unified;
mod units;

pub use artifact::{Artifact, ArtifactEntry, ArtifactName, StoredArtifact};
pub use budget::TooFewTokens;
pub use colour::paint;
pub use entry::Entry;
pub use json::json_schema;
pub use options::{Format, Options};
pub use prompt::prompt;
pub use tokens::estimate_tokens;

use entry::Block;
use options::Style;
use tally::Tally;

/// Differences that are safe to print.
pub struct Report {
    blocks: Vec<Block>,
    tally: Tally,
    /// Why the report is incomplete.
    errors: Vec<String>,
    /// Disruptions that the excludes would otherwise hide.
    warnings: Vec<String>,
    format: Format,
    style: Style,
}

impl Report {
    /// The report of `entries`, which were made with `options`. `errors` say what it lacks.
    pub fn new(mut entries: Vec<Entry>, errors: Vec<String>, options: &Options) -> Self {
        entry::note_stale_consumers(&mut entries);
        let compared = entries.len();
        let warnings = entries.iter_mut().filter_map(|entry| entry.warning.take()).collect();
        let blocks: Vec<Block> = entries.into_iter().filter_map(|entry| entry.block).collect();
        let tally = Tally::of(&blocks, compared, errors.len());
        Self { blocks, tally, errors, warnings, format: options.format, style: options.style() }
    }

    /// Whether anything differs.
    pub fn has_differences(&self) -> bool {
        !self.blocks.is_empty()
    }

    /// Why the report is incomplete, if it is.
    pub fn errors(&self) -> &[String] {
        &self.errors
    }

    /// The disruptions that only excluded fields cause.
    pub fn warnings(&self) -> &[String] {
        &self.warnings
    }

    /// The report in its format, without colour.
    pub fn render(&self, max_tokens: Option<usize>) -> Result<String, TooFewTokens> {
        match self.format {
            Format::Json => json::render(self, max_tokens),
            Format::Markdown => markdown::render(self, max_tokens),
            Format::Tree | Format::Unified | Format::Summary => plain::render(self, max_tokens),
        }
    }
}
