//! What a report is asked to show.

use crate::kinds::secret_text::Known;
use crate::yaml::path::Path;

/// What a report shows besides the changes, and what it leaves out.
#[derive(Clone, Debug, Default)]
pub struct Options {
    /// The paths that the comparison left out.
    pub excludes: Vec<Path>,
    /// The paths that head every block.
    pub includes: Vec<Path>,
    /// The paths to mask beyond the built-in rules.
    pub masks: Vec<Path>,
    /// Texts to mask wherever they stand.
    pub secrets: Known,
    /// How many unchanged siblings to show on each side of a change.
    pub context: usize,
    /// How it is written.
    pub format: Format,
    /// Whether to turn all shortening off.
    pub full: bool,
    /// Whether to turn every mask off.
    pub show_secrets: bool,
}

/// How a report is written.
#[derive(Clone, Copy, Debug, Default, PartialEq, clap::ValueEnum)]
pub enum Format {
    /// Collapsed YAML under a header for each object
    #[default]
    Tree,
    /// Each change's path and values, for programs
    Json,
    /// A table and the tree, for a pull request
    Markdown,
    /// Hunks, as from `diff -u`
    Unified,
    /// A line for each object
    Summary,
    /// The counts of a plan, for GitLab's merge requests
    #[value(skip)]
    GitlabMr,
}

/// How much of a changed document is shown.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Extent {
    /// Its changes, made short for review.
    Short,
    /// Its changes, with every value whole.
    Full,
    /// All of it, changed or not.
    Document,
}

/// What the writers need of the options.
#[derive(Clone, Copy)]
pub(super) struct Style {
    pub context: usize,
    pub extent: Extent,
}

impl Options {
    pub(super) fn style(&self) -> Style {
        let extent = match self.format {
            Format::Unified => Extent::Document,
            format if self.full || format == Format::Json => Extent::Full,
            _ => Extent::Short,
        };
        Style { context: self.context, extent }
    }
}
