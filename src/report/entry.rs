//! The one way into a report, on which every value and name is masked.

use super::block::{Action, Block, Found};
use super::consumers::Link;
use super::names::{masked_subject, masked_verdict};
use super::options::{Extent, Options};
use super::plan::{Firing, Planned};
use super::reconcile::Reconcile;
use super::row::MASK;
use super::{Class, Finding, Forecast, Inspection, Purpose, Remarks, documentation, select};
use crate::diff::{Difference, Fate, Sides, Subject};
use crate::disruption::{Assessment, Disruption};
use crate::yaml::Node;

/// What a report holds of one pair of documents.
#[derive(Default)]
pub struct Entry {
    /// How it differs, if it does.
    pub(super) block: Option<Block>,
    /// What is shown beside the differences.
    pub(super) asides: Vec<Block>,
    /// How many routine fields are only counted.
    pub(super) routine: usize,
    pub(super) warning: Option<String>,
    pub(super) outlook: Option<Box<Outlook>>,
    pub(super) link: Option<Box<Link>>,
}

/// What a report says of a forecast outside its blocks.
pub(super) struct Outlook {
    /// Its part in a plan, if no block has that.
    pub idle: Option<Planned>,
    pub firings: Vec<Firing>,
    pub failures: Vec<String>,
}

impl Entry {
    /// Masks `assessment`.
    pub fn new(assessment: &Assessment, options: &Options) -> Self {
        let holders = match assessment.difference.as_ref().map(|it| &it.fate) {
            Some(Fate::Changed(change)) => Remarks::of_holders(change),
            _ => Remarks::default(),
        };
        Self::with_remarks(assessment, &holders, options)
    }

    fn with_remarks(assessment: &Assessment, remarks: &Remarks, options: &Options) -> Self {
        let (Sides::Added(root) | Sides::Removed(root) | Sides::Both(_, root)) =
            &assessment.pair.sides;
        let subject = || masked_subject(&assessment.pair.subject, root, options);
        let verdict = || masked_verdict(&assessment.verdict, options);
        let block = assessment.difference.as_ref().map(|difference| {
            let mut block = block(subject(), root, Some(difference), options);
            remarks.attach(&mut block.body);
            Block { verdict: Some(verdict()), ..block }
        });
        let warning = (assessment.is_cause_excluded)
            .then(|| format!("{} is {}; the cause is excluded", subject(), verdict()));
        let link = match (&assessment.pair.subject, assessment.configuration.clone()) {
            (Subject::Object(identity), Some(configuration)) => {
                Some(Box::new(Link { identity: identity.clone(), shown: subject(), configuration }))
            }
            _ => None,
        };
        Self { block, warning, link, ..Self::default() }
    }

    /// This entry, in a report that covers several places such as `environment prod`.
    pub fn within(mut self, place: Option<String>) -> Self {
        self.block.iter_mut().for_each(|block| block.within.clone_from(&place));
        self
    }

    /// Masks `inspection`.
    pub fn of_inspection(inspection: &Inspection, options: &Options) -> Self {
        let mut entry = Self::default();
        for finding in &inspection.findings {
            let block = found_block(inspection, finding, options);
            match finding.class {
                Class::Routine if !options.full => entry.routine = block.field_count(),
                class if class.is_aside() => entry.asides.push(block),
                _ => entry.block = Some(block),
            }
        }
        entry
    }

    /// Masks `forecast`, for a preview or for a plan.
    pub fn of_forecast(forecast: &Forecast, purpose: Purpose, options: &Options) -> Self {
        let Forecast { inspection, operation, .. } = forecast;
        let mut entry = Self::of_inspection(inspection, options);
        let assessment = forecast.assessment(&options.excludes);
        let verdict = assessment.as_ref().map(|it| masked_verdict(&it.verdict, options));
        if let Some(assessment) = &assessment {
            let mut remarks = forecast.remarks.clone();
            if purpose == Purpose::Plan && assessment.verdict.disruption > Disruption::InPlace {
                assessment.verdict.paths.iter().for_each(|path| remarks.note(&path.steps, "!"));
            }
            entry =
                Self { asides: entry.asides, ..Self::with_remarks(assessment, &remarks, options) };
            entry.block.iter_mut().for_each(|it| it.notes.extend_from_slice(&forecast.notes));
        }

        let plain = Subject::Object(inspection.identity.clone());
        let subject = masked_subject(&plain, &inspection.root, options);
        let unless_masked =
            |text: &String| if subject == plain { text.clone() } else { MASK.into() };
        let mut idle = (purpose == Purpose::Plan).then(|| Planned {
            name: subject.key(),
            release: inspection.release.clone(),
            action: *operation,
            ownership: forecast.ownership,
            evidence: unless_masked(&forecast.evidence),
            queried: unless_masked(&inspection.queried),
            reason: inspection.verdict().and_then(|finding| Some(finding.failure.as_ref()?.0)),
            cost: verdict
                .as_ref()
                .filter(|_| operation.may_disrupt() || forecast.loss.is_some())
                .map(Into::into),
        });
        entry.warning = entry.warning.or(idle.as_ref().and_then(Planned::announcement));
        let retained = entry.asides.iter_mut().filter(|it| it.class() == Some(Class::Retained));
        if let Some(block) = entry.block.iter_mut().chain(retained).next() {
            block.planned = idle.take().map(Box::new);
        }
        let firing = |&(turn, event)| Firing { turn, event, name: subject.key() };
        let firings = forecast.firings.iter().flatten().map(firing).collect();
        let failures = forecast.failures.iter().map(|why| format!("{subject}: {why}")).collect();
        Self { outlook: Some(Box::new(Outlook { idle, firings, failures })), ..entry }
    }
}

fn found_block(inspection: &Inspection, finding: &Finding, options: &Options) -> Block {
    let Inspection { identity, root, release, queried, .. } = inspection;
    let plain = Subject::Object(identity.clone());
    let subject = masked_subject(&plain, root, options);
    // An address and a server's message both hold the name.
    let unless_masked = |text: &String| if subject == plain { text.clone() } else { MASK.into() };
    let found = Found {
        class: finding.class,
        release: release.clone(),
        queried: unless_masked(queried),
        failure: finding.failure.as_ref().map(|(reason, words)| (*reason, unless_masked(words))),
        origins: finding.origins.iter().map(|it| Reconcile::new(it, inspection, options)).collect(),
    };
    // All that a missing object held, or that a schema lacks, would bury the rest.
    let is_named_only = matches!(finding.class, Class::Missing | Class::Skipped)
        && options.style().extent == Extent::Short;
    let difference = finding.difference.as_ref().filter(|_| !is_named_only);
    let mut block = block(subject, root, difference, options);
    finding.remarks.attach(&mut block.body);
    block.notes.extend(found.answer().into_iter().chain(finding.notes.iter().cloned()));
    let action = if finding.class == Class::Missing { Action::Removed } else { block.action };
    Block { action, found: Some(Box::new(found)), ..block }
}

/// The block of `difference`, or else of only the header of `root`.
fn block(
    subject: Subject,
    root: &Node,
    difference: Option<&Difference>,
    options: &Options,
) -> Block {
    let is_short = options.style().extent == Extent::Short;
    let stripped = difference.filter(|_| is_short).and_then(documentation::strip);
    let (body, notes) = match (stripped, difference) {
        (Some((rest, count)), _) => {
            let note = format!("schema descriptions not shown: {count} (--full prints them)");
            (select::body(&rest, options), vec![note])
        }
        (None, Some(difference)) => (select::body(difference, options), Vec::new()),
        (None, None) => (select::header(root, options), Vec::new()),
    };
    let action = match difference.map(|difference| &difference.fate) {
        Some(Fate::Added(_)) => Action::Added,
        Some(Fate::Removed(_)) => Action::Removed,
        Some(Fate::Changed(_)) | None => Action::Changed,
    };
    let api_version = root.str_at(&["apiVersion"]).unwrap_or_default().into();
    let ordinal = difference.and_then(|difference| difference.ordinal);
    Block {
        subject,
        api_version,
        ordinal,
        action,
        verdict: None,
        found: None,
        planned: None,
        within: None,
        body,
        notes,
    }
}
