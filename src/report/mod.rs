//! What is shown of the differences, and how.
//!
//! A [`Report`] holds no secret: it is made of [`Entry`] values, whose one constructor masks
//! everything on the way in, and the formats can read nothing else.

mod artifact;
mod blobs;
mod block;
mod budget;
mod colour;
mod consumers;
mod documentation;
mod entry;
mod finding;
mod fold;
mod forecast;
mod hidden;
mod inline;
mod inventory;
mod json;
mod markdown;
mod mask;
mod names;
mod options;
mod origin;
mod patch;
mod plain;
mod plan;
mod preamble;
mod prompt;
mod reconcile;
mod remark;
mod risk;
mod row;
mod select;
mod storable;
mod strings;
mod summary;
mod tally;
mod tokens;
mod tree;
mod unified;
mod units;
mod words;

pub use artifact::{Artifact, ArtifactEntry, ArtifactName, StoredArtifact};
pub use budget::TooFewTokens;
pub use colour::paint;
pub use entry::Entry;
pub use finding::{Class, Finding, Inspection};
pub use forecast::{Forecast, Operation, Ownership};
pub use inventory::{Inventory, Item, Standing};
pub use json::{json_schema, text as json_text};
pub use options::{Format, Options};
pub use origin::{Cause, Doubt, Edit, Layer, Origin, Place, Remedy, Setting, UnusedValue};
pub use patch::masked_hunks;
pub use plan::plan_schema;
pub use preamble::{Preamble, Purpose, ReleaseState};
pub use prompt::prompt;
pub use remark::{Remark, Remarks, Side};
pub use storable::{Storable, StorageMasks};
pub use tokens::estimate_tokens;

use block::Block;
use options::Style;
use plan::{Firing, Planned};
use tally::Tally;
pub(crate) use words::{counts, plural, some_of};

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
        consumers::note_stale_consumers(&mut entries);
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
        let unobserved = tally.of_class(Class::Unobserved);
        errors.extend(
            (unobserved > 0).then(|| format!("{} could not be read", plural(unobserved, "object"))),
        );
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
        let has_several = |it: &Preamble| it.releases.len() > 1;
        let mut releases = self.blocks.iter().filter_map(Block::release);
        let first = releases.next();
        let is_about_several =
            preamble.as_ref().is_some_and(has_several) || releases.any(|it| Some(it) != first);
        for block in self.blocks.iter_mut().filter(|_| is_about_several) {
            block.within =
                block.release().map(|it| format!("release {it}")).or(block.within.take());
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
