//! The verdict on one object of a release.

use super::classify::{Evidence, Unfinished, left_by};
use super::deviations::{Deviation, Deviations};
use super::{Expectation, HeldField, Terms, evidence, hand_over};
use crate::cluster::{Cluster, Observation, Presence, Unobserved};
use crate::diff::Sides;
use crate::helm::{Declared, Release};
use crate::kinds::{Identity, Schema, as_stored};
use crate::report::{Class, Finding, Inspection};
use crate::yaml::Node;
use crate::yaml::path::Path;

/// One object, with what was declared and what was found.
#[derive(Debug)]
pub struct Checked {
    /// As the release declares it.
    pub declared: Declared,
    /// As the cluster has it, if it could be read and is there.
    pub live: Option<Node>,
    /// The fields in which they differ, if they were compared.
    pub deviations: Option<Deviations>,
    /// How the two differ.
    pub inspection: Inspection,
}

impl Checked {
    /// Makes its drifted and its accepted finding anew, once deviations have changed class.
    pub fn review(&mut self, excludes: &[Path]) {
        const CLASSES: [Class; 2] = [Class::Drifted, Class::Accepted];
        let Some(deviations) = &self.deviations else { return };
        let Inspection { identity, findings, .. } = &mut self.inspection;
        findings.retain(|finding| !CLASSES.contains(&finding.class));
        findings
            .extend(CLASSES.iter().filter_map(|it| deviations.finding(*it, identity, excludes)));
    }
}

/// What it takes to check one object.
pub(super) struct Check<'a> {
    pub cluster: &'a Cluster,
    pub expectation: &'a Expectation,
    pub terms: Terms<'a>,
    pub declared: &'a Declared,
    /// The unfinished revision that declares it, if the deployed one does not.
    pub only_in: Option<u32>,
}

impl Check<'_> {
    /// The object as `observation` found it. An unfinished revision's object may rightly be absent.
    pub async fn run(self, observation: Observation) -> Option<Checked> {
        let Observation { identity, queried, presence } = observation;
        let mut deviations = None;
        let findings = match (&presence, self.only_in) {
            (Presence::Absent, Some(_)) => return None,
            (Presence::Absent, None) => Vec::from_iter(self.absent(&identity)),
            (Presence::Unobserved(failure), _) => vec![failure.into()],
            (Presence::Live(live), Some(revision)) => {
                let sides = Sides::Added(as_stored(&self.declared.root, &identity));
                let finding = Finding::of(Class::Drifted, &identity, sides, self.terms.excludes);
                // A deployed revision may since have declared it, and then let go of it.
                let is_its_own = self.expectation.release.owns(live)
                    && (self.is_recent(revision) || !Release::is_kept(live));
                let notes = vec![left_by(revision)];
                vec![Finding { notes, ..finding.filter(|_| is_its_own)? }]
            }
            (Presence::Live(live), None) => {
                let findings;
                (findings, deviations) = self.present(&identity, live).await;
                findings
            }
        };
        let release = self.expectation.history.to_string();
        let inspection = Inspection {
            findings,
            ..Inspection::new(identity, &self.declared.root, &release, queried)
        };
        Some(Checked {
            declared: self.declared.clone(),
            live: presence.into_live(),
            deviations,
            inspection,
        })
    }

    fn is_recent(&self, revision: u32) -> bool {
        revision > self.expectation.release.revision
    }

    fn absent(&self, identity: &Identity) -> Option<Finding> {
        if self.declared.may_be_absent() {
            return None;
        }
        if self.declared.has_generated_name() {
            return Some(Finding::from(&Unobserved::failed(
                "Helm does not record a generated name",
            )));
        }
        let sides = Sides::Removed(as_stored(&self.declared.root, identity));
        let dropped_by = self.expectation.unfinished.iter().find(|(revision, manifest)| {
            self.is_recent(*revision)
                && self.declared.hook().is_none()
                && manifest.find(&self.declared.identity).is_none()
        });
        let note = |(revision, _): &(u32, _)| format!("unfinished revision {revision} drops it");
        let notes = Vec::from_iter(dropped_by.map(note));
        Some(Finding {
            notes,
            ..Finding::of(Class::Missing, identity, sides, self.terms.excludes)?
        })
    }

    async fn present(
        &self,
        identity: &Identity,
        live: &Node,
    ) -> (Vec<Finding>, Option<Deviations>) {
        let manifest = &self.declared.root;
        let settled = self.expectation.release.settled.as_deref();
        let unfinished = self.expectation.unfinished.iter().filter_map(|(revision, manifest)| {
            let root = as_stored(&manifest.find(&self.declared.identity)?.root, identity);
            Some(Unfinished { revision: *revision, is_recent: self.is_recent(*revision), root })
        });
        let unfinished = &unfinished.collect::<Vec<_>>();
        let held = &HeldField::in_release(self.terms.held, &self.expectation.history.to_string());
        let mut known = Evidence { settled, unfinished, held, ..Evidence::default() };
        let mut deviations = Deviations::of(identity, manifest, live, known);

        let (open_api, autoscaler) = tokio::join!(
            evidence::open_api(self.cluster, identity, &deviations),
            evidence::autoscaler(self.cluster, identity, &deviations)
        );
        known.schema = open_api.as_ref().and_then(|document| Schema::of(document, manifest));
        known.autoscaler = autoscaler.as_ref().ok().and_then(Option::as_deref);
        if known.schema.is_some() || known.autoscaler.is_some() {
            deviations = Deviations::of(identity, manifest, live, known);
        }
        if self.declared.hook().is_some_and(|hook| !hook.has_run()) {
            // An earlier revision made it, so only what others did to it can be told.
            let is_helms = |it: &mut Deviation| it.remark.holders.iter().all(|it| it.is_helm());
            deviations.all.iter_mut().for_each(|deviation| _ = deviation.take_if(is_helms));
        }
        if let Err(failure) = &autoscaler {
            let replicas = deviations
                .all
                .iter_mut()
                .flatten()
                .filter(|it| it.leaf.keys().eq(["spec", "replicas"]));
            let note = format!("autoscalers could not be listed ({})", failure.reason);
            replicas.for_each(|deviation| deviation.remark.notes.push(note.clone()));
        }

        let finding = |class| deviations.finding(class, identity, self.terms.excludes);
        let mut findings: Vec<Finding> = Class::ALL.into_iter().filter_map(finding).collect();
        let doubts = hand_over::doubts(manifest, live, held);
        match findings.iter_mut().find(|finding| finding.class == Class::Held) {
            Some(held) => held.notes = doubts,
            None if doubts.is_empty() => {}
            None => findings.push(Finding { notes: doubts, ..Finding::new(Class::Held) }),
        }
        let has_any = deviations.iter().next().is_some();
        (findings, has_any.then_some(deviations))
    }
}

impl From<&Unobserved> for Finding {
    fn from(failure: &Unobserved) -> Self {
        Self::unobserved(failure.reason.name(), &failure.message)
    }
}
