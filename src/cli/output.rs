//! Takes entries to where they are wanted: standard output, and perhaps an artifact.

use super::settings::Settings;
use super::streams;
use crate::report::{ArtifactEntry, Entry, Format, Options, Preamble, Report, paint};

/// One pair, masked for each destination.
pub struct Entries {
    printed: Entry,
    stored: Option<ArtifactEntry>,
}

/// How a comparison came out. An error wins over differences.
#[derive(Clone, Copy, PartialEq)]
pub enum Outcome {
    Same,
    Different,
    Failed,
}

/// How a comparison came out, with the report that was printed.
pub type Delivery = (Outcome, &'static Report);

impl Settings {
    /// What `entry` makes under the options of each destination.
    pub fn mask(&self, entry: impl Fn(&Options) -> Entry) -> Entries {
        let stored = self.artifact.as_ref().map(|artifact| artifact.entry(&entry));
        Entries { printed: entry(&self.options), stored }
    }

    /// Prints and stores the report of `entries`. `errors` say what it lacks.
    pub fn deliver(
        &self,
        entries: Vec<Entries>,
        errors: Vec<String>,
        preamble: Option<Preamble>,
    ) -> Delivery {
        let (printed, stored): (_, Vec<_>) =
            entries.into_iter().map(|it| (it.printed, it.stored)).unzip();
        // The artifact comes first, so that it does not wait on whoever reads our output.
        let stored = self.artifact.as_ref().map_or(Ok(()), |artifact| {
            let entries = stored.into_iter().flatten().collect();
            let written = artifact.write(entries, errors.clone(), preamble.clone());
            written.map_err(|cause| format!("cannot write the artifact {cause}"))
        });
        let report = Report::new(printed, errors, &self.options).under(preamble);
        let faults: Vec<String> =
            [self.print(&report), stored].into_iter().filter_map(Result::err).collect();

        report.warnings().iter().for_each(|warning| streams::tell("warning", warning));
        report.errors().iter().chain(&faults).for_each(|error| streams::tell("error", error));
        let outcome =
            match (report.errors().is_empty() && faults.is_empty(), report.has_differences()) {
                (false, _) => Outcome::Failed,
                (true, true) => Outcome::Different,
                (true, false) => Outcome::Same,
            };
        // The process is about to end, and freeing the trees would take a tenth of its time.
        (outcome, Box::leak(Box::new(report)))
    }

    fn print(&self, report: &Report) -> Result<(), String> {
        let text = report.render(self.max_tokens).map_err(|cause| cause.to_string())?;
        let has_colours = matches!(self.options.format, Format::Tree | Format::Unified);
        let text =
            if has_colours && streams::wants_colour(self.colour) { paint(&text) } else { text };
        streams::print(&text).map_err(|cause| format!("cannot write the diff: {cause}"))
    }
}
