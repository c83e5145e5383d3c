//! Gives every drifted field of a release its origin.

use std::time::Duration;

use tokio::time::{Instant, timeout_at};

use super::drifted::drifted;
use super::inquiry::{Case, Inquiry};
use super::lab::Lab;
use super::library::Library;
use super::patch::{Traced, ValuesPatch};
use super::{Sources, field::Field};
use crate::cluster::Cluster;
use crate::diff::Leaf;
use crate::drift::Expectation;
use crate::helm::{Capabilities, Helm, Secrets, Store};
use crate::report::{Class, Doubt, Inspection, Options, Origin};

/// Finds origins for one release.
pub struct Tracer<'a> {
    /// Where the release is.
    pub cluster: &'a Cluster,
    /// The Helm that renders its chart.
    pub helm: &'a Helm,
    /// The release.
    pub expectation: &'a Expectation,
    /// What the user has of its chart and values.
    pub sources: &'a Sources,
    /// How long it may take.
    pub time_limit: Duration,
}

impl Tracer<'_> {
    /// Puts the origins into `inspections`, and returns notes on the sources. Given the `options`
    /// to mask by, it also makes the values patch.
    pub async fn trace(
        &self,
        inspections: &mut [&mut Inspection],
        options: Option<&Options>,
    ) -> (Vec<String>, Option<ValuesPatch>) {
        let (start, release) = (Instant::now(), &self.expectation.release);
        let mut notes = self.sources.disagreements(&release.values());
        let leaves = inspections
            .iter()
            .enumerate()
            .flat_map(|(place, it)| drifted(it).into_iter().map(move |leaf| (place, leaf)));
        let leaves: Vec<(usize, Leaf)> = leaves.collect();
        let mut origins: Vec<Origin> =
            leaves.iter().map(|(_, leaf)| Origin::unknown(leaf, Doubt::NoChart)).collect();

        let stored = if leaves.is_empty() { Vec::new() } else { release.rendered() };
        let fields: Vec<_> = leaves
            .iter()
            .map(|(place, leaf)| Field::new(&inspections[*place].identity, leaf, &stored))
            .collect();
        let lab = if leaves.is_empty() { None } else { self.lab(&mut notes).await };
        let (mut baseline, mut secrets) = (None, Secrets::default());
        if let Some(lab) = &lab {
            secrets.add_manifest(&self.expectation.manifest);
            let cases = fields
                .iter()
                .zip(&mut origins)
                .filter_map(|(field, origin)| Case::open(lab, field.as_ref(), origin));
            // The last third of the time is for checking the edits that were found.
            let deadline = start + self.time_limit * 2 / 3;
            let inquiry = Inquiry {
                lab,
                sources: self.sources,
                secrets: &secrets,
                stored: &stored,
                deadline,
            };
            baseline = timeout_at(start + self.time_limit, inquiry.run(cases.collect()))
                .await
                .ok()
                .flatten();
        }

        let traced = leaves.iter().zip(&origins).zip(&fields);
        let traced = traced.map(|(((place, _), origin), field)| Traced {
            inspection: inspections[*place],
            origin,
            field: field.as_ref(),
        });
        let patch = match options {
            Some(options) => {
                Some(ValuesPatch::of(&traced.collect::<Vec<_>>(), baseline.as_ref(), options).await)
            }
            None => None,
        };
        for ((place, _), origin) in leaves.into_iter().zip(origins) {
            let findings = inspections[place].findings.iter_mut();
            findings
                .filter(|it| it.class == Class::Drifted)
                .take(1)
                .for_each(|it| it.origins.push(origin.clone()));
        }
        (notes, patch)
    }

    async fn lab(&self, notes: &mut Vec<String>) -> Option<Lab<'_>> {
        let Expectation { history, release, .. } = self.expectation;
        let store = Store::new(self.cluster, self.helm);
        let (record, capabilities) = tokio::join!(
            store.whole_release(history, release.revision),
            Capabilities::of(self.cluster)
        );
        let (chart, note) =
            self.sources.chart(record.ok().and_then(|it| it.stored_chart()).as_ref());
        notes.extend(note);
        let (chart, capabilities) = (chart?, capabilities.ok()?);
        Some(Lab { helm: self.helm, release, capabilities, library: Library::of(&chart), chart })
    }
}
