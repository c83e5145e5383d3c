//! What is shown of the differences, and how.
//!
//! A [`Report`] holds no secret: it is made of [`Entry`] values, whose one constructor masks
//! everything on the way in, and the formats can read nothing else.

mod artifact;
mod blobs;
mod block;
mod budget;
mod colour;
mod documentation;
mod entry;
mod finding;
mod fold;
mod inline;
mod json;
mod markdown;
mod mask;
mod options;
mod plain;
mod preamble;
mod prompt;
mod remark;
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
pub use finding::{Class, Finding, Inspection};
pub use json::{json_schema, text as json_text};
pub use options::{Format, Options};
pub use preamble::{Preamble, ReleaseState};
pub use prompt::prompt;
pub use remark::{Remark, Remarks, Side};
pub use tokens::estimate_tokens;

use block::Block;
use options::Style;
use tally::Tally;

/// Differences that are safe to print.
pub struct Report {
    preamble: Option<Preamble>,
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
    pub fn new(mut entries: Vec<Entry>, mut errors: Vec<String>, options: &Options) -> Self {
        entry::note_stale_consumers(&mut entries);
        let tally = Tally::of(&entries, errors.len());
        let warnings = entries.iter_mut().filter_map(|entry| entry.warning.take()).collect();
        let asides: Vec<Block> = entries.iter_mut().flat_map(|it| it.asides.drain(..)).collect();
        let mut blocks: Vec<Block> = entries.into_iter().filter_map(|entry| entry.block).collect();
        blocks.extend(asides);
        blocks.sort_by_key(Block::class);
        errors.extend(match tally.of_class(Class::Unobserved) {
            0 => None,
            1 => Some("1 object could not be read".to_owned()),
            count => Some(format!("{count} objects could not be read")),
        });
        let (format, style) = (options.format, options.style());
        Self { preamble: None, blocks, tally, errors, warnings, format, style }
    }

    /// This report, opened by `preamble` if there is one.
    pub fn under(mut self, preamble: Option<Preamble>) -> Self {
        if preamble.as_ref().is_some_and(|preamble| preamble.releases.len() > 1) {
            let found = self.blocks.iter_mut().filter_map(|block| block.found.as_mut());
            found.for_each(|found| found.names_release = true);
        }
        Self { preamble, ..self }
    }

    /// Whether anything differs. What is only shown beside the differences does not count.
    pub fn has_differences(&self) -> bool {
        self.blocks.iter().any(|block| !block.class().is_some_and(Class::is_aside))
            || self.preamble.as_ref().is_some_and(Preamble::differs)
    }

    /// Whether there is a finding of `class`.
    pub fn has(&self, class: Class) -> bool {
        self.tally.of_class(class) > 0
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
