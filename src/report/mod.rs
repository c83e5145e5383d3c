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
mod forecast;
mod inline;
mod json;
mod markdown;
mod mask;
mod options;
mod origin;
mod plain;
mod plan;
mod preamble;
mod prompt;
mod reconcile;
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
pub use forecast::{Forecast, Operation, Ownership};
pub use json::{json_schema, text as json_text};
pub use options::{Format, Options};
pub use origin::{Cause, Doubt, Edit, Layer, Origin, Place, Remedy, Setting, UnusedValue};
pub use plan::plan_schema;
pub use preamble::{Preamble, Purpose, ReleaseState};
pub use prompt::prompt;
#[cfg(feature = "cluster")]
pub(crate) use reconcile::some_of;
pub use remark::{Remark, Remarks, Side};
pub use tokens::estimate_tokens;

use block::Block;
use options::Style;
use plan::{Firing, Planned};
use tally::Tally;

/// Differences that are safe to print.
pub struct Report {
    preamble: Option<Preamble>,
    blocks: Vec<Block>,
    /// The objects of a plan that have no block.
    idle: Vec<Planned>,
    hooks: Vec<Firing>,
    /// Why an upgrade will fail.
    failures: Vec<String>,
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
        let (mut blocks, mut idle, mut hooks) = (Vec::new(), Vec::new(), Vec::new());
        let (mut failures, mut warnings) = (Vec::new(), Vec::new());
        for entry in entries {
            blocks.extend(entry.block.into_iter().chain(entry.asides));
            warnings.extend(entry.warning);
            if let Some(outlook) = entry.outlook {
                idle.extend(outlook.idle);
                hooks.extend(outlook.firings);
                failures.extend(outlook.failures);
            }
        }
        hooks.sort_by_key(|firing| firing.turn);
        blocks.sort_by_key(Block::class);
        errors.extend(match tally.of_class(Class::Unobserved) {
            0 => None,
            1 => Some("1 object could not be read".to_owned()),
            count => Some(format!("{count} objects could not be read")),
        });
        let (format, style) = (options.format, options.style());
        Self {
            preamble: None,
            blocks,
            idle,
            hooks,
            failures,
            tally,
            errors,
            warnings,
            format,
            style,
        }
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
            || !self.failures.is_empty()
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
        // A plan with some of its actions cut out would be a wrong plan.
        let whole = |text: String| match max_tokens.map(|limit| (limit, estimate_tokens(&text))) {
            Some((limit, needed)) if needed > limit => Err(TooFewTokens { limit, needed }),
            _ => Ok(text),
        };
        match self.format {
            Format::Json if self.purpose() == Some(Purpose::Plan) => whole(plan::json(self)),
            // Zeros would pass for a plan in which nothing changes.
            Format::GitlabMr if self.blocks.is_empty() && !self.errors.is_empty() => {
                Ok(String::new())
            }
            Format::GitlabMr => whole(plan::gitlab(self)),
            Format::Json => json::render(self, max_tokens),
            Format::Markdown => markdown::render(self, max_tokens),
            Format::Tree | Format::Unified | Format::Summary => plain::render(self, max_tokens),
        }
    }
}
