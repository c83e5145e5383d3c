//! The one way into a report, on which every value and name is masked.

use foldhash::HashMap;
use serde::Serialize;

use super::mask::Mask;
use super::options::{Extent, Options};
use super::row::Body;
use super::strings::masked;
use super::{documentation, select};
use crate::diff::{Difference, Fate, Sides, Subject};
use crate::disruption::{Assessment, Configuration, Verdict};
use crate::kinds::secret_text::secrets_in;
use crate::kinds::{Identity, configuration_of};
use crate::yaml::path::Step;
use crate::yaml::{Node, Text};

/// What a report holds of one pair of documents.
pub struct Entry {
    pub(super) block: Option<Block>,
    pub(super) warning: Option<String>,
    link: Option<Box<Link>>,
}

/// What is shown of a document that differs.
pub(super) struct Block {
    pub subject: Subject,
    pub api_version: Text,
    pub ordinal: Option<usize>,
    pub action: Action,
    pub verdict: Verdict,
    pub body: Body,
    /// Comments that follow the body.
    pub notes: Vec<String>,
}

/// What became of a document.
#[derive(Clone, Copy, PartialEq, Serialize, schemars::JsonSchema)]
#[serde(rename_all = "lowercase")]
pub(super) enum Action {
    Changed,
    Added,
    Removed,
}

/// A changed ConfigMap or Secret, or a workload that may read one. Only `shown` is ever printed.
struct Link {
    identity: Identity,
    shown: Subject,
    configuration: Configuration,
}

impl Action {
    pub fn name(self) -> &'static str {
        match self {
            Self::Changed => "changed",
            Self::Added => "added",
            Self::Removed => "removed",
        }
    }
}

impl Entry {
    /// Masks `assessment`.
    pub fn new(assessment: &Assessment, options: &Options) -> Self {
        let (Sides::Added(root) | Sides::Removed(root) | Sides::Both(_, root)) =
            &assessment.pair.sides;
        let subject = || masked_subject(&assessment.pair.subject, root, options);
        let verdict = || masked_verdict(&assessment.verdict, options);
        let block = assessment.difference.as_ref().map(|difference| {
            let (body, notes) = shown(difference, options);
            let action = match difference.fate {
                Fate::Added(_) => Action::Added,
                Fate::Removed(_) => Action::Removed,
                Fate::Changed(_) => Action::Changed,
            };
            let api_version = root.str_at(&["apiVersion"]).unwrap_or_default().into();
            let (subject, ordinal, verdict) = (subject(), difference.ordinal, verdict());
            Block { subject, api_version, ordinal, action, verdict, body, notes }
        });
        let warning = (assessment.is_cause_excluded)
            .then(|| format!("{} is {}; the cause is excluded", subject(), verdict()));
        let link = match (&assessment.pair.subject, assessment.configuration.clone()) {
            (Subject::Object(identity), Some(configuration)) => {
                Some(Box::new(Link { identity: identity.clone(), shown: subject(), configuration }))
            }
            _ => None,
        };
        Self { block, warning, link }
    }
}

fn shown(difference: &Difference, options: &Options) -> (Body, Vec<String>) {
    let is_short = options.style().extent == Extent::Short;
    match is_short.then(|| documentation::strip(difference)).flatten() {
        Some((rest, count)) => {
            let note = format!("schema descriptions not shown: {count} (--full prints them)");
            (select::body(&rest, options), vec![note])
        }
        None => (select::body(difference, options), Vec::new()),
    }
}

/// `subject`, unless the user's masks cover its name or namespace.
fn masked_subject(subject: &Subject, root: &Node, options: &Options) -> Subject {
    let (Subject::Object(identity), false) = (subject, options.masks.is_empty()) else {
        return subject.clone();
    };
    let shown = |key: &str, plain: &Text| {
        let mask =
            Mask::new(options, &[root]).field(&"metadata".into(), &[]).field(&key.into(), &[]);
        let shown = masked(&plain.as_str().into(), &mask);
        shown.as_str().filter(|_| !plain.is_empty()).unwrap_or_default().into()
    };
    let (name, namespace) =
        (shown("name", &identity.name), shown("namespace", &identity.namespace));
    Subject::Object(Identity { name, namespace, ..identity.clone() })
}

/// `verdict` without the keys of list items that may be secret.
fn masked_verdict(verdict: &Verdict, options: &Options) -> Verdict {
    let may_be_secret =
        |(_, value): &(Text, Text)| !options.masks.is_empty() || !secrets_in(value).is_empty();
    let mut verdict = verdict.clone();
    for step in verdict.paths.iter_mut().flat_map(|path| &mut path.steps) {
        if matches!(step, Step::Select(fields) if fields.iter().any(may_be_secret)) {
            *step = Step::AnyItem;
        }
    }
    verdict
}

/// Notes, on each changed ConfigMap and Secret, the workloads that read it and will not restart.
pub(super) fn note_stale_consumers(entries: &mut [Entry]) {
    let links =
        || entries.iter().enumerate().filter_map(|(place, it)| Some((place, it.link.as_deref()?)));
    let mut changed: HashMap<(&str, &str), Vec<(usize, &str)>> = HashMap::default();
    for (place, Link { identity, configuration, .. }) in links() {
        if matches!(configuration, Configuration::Changed) {
            let name = (identity.kind.as_str(), identity.name.as_str());
            changed.entry(name).or_default().push((place, &identity.namespace));
        }
    }
    let mut consumers: HashMap<usize, Vec<String>> = HashMap::default();
    for (_, Link { identity, shown, configuration }) in links().filter(|_| !changed.is_empty()) {
        let Configuration::KeptBy(workload) = configuration else { continue };
        for name in configuration_of(identity, workload) {
            for &(place, namespace) in changed.get(&name).into_iter().flatten() {
                // A render may name the namespace on some objects and leave it to Helm on others.
                if namespace == identity.namespace || [namespace, &identity.namespace].contains(&"")
                {
                    consumers.entry(place).or_default().push(shown.to_string());
                }
            }
        }
    }
    for (place, names) in consumers {
        if let Some(block) = &mut entries[place].block {
            block.notes.push(format!("read by {}, which will not restart", names.join(", ")));
        }
    }
}
