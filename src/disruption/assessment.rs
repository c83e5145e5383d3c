//! Everything that a report needs to know of one pair.

use super::{Verdict, judge};
use crate::diff::{Difference, Pair, Sides, Subject};
use crate::kinds::running_pod_spec;
use crate::yaml::Node;
use crate::yaml::path::{Path, Step};

/// One pair, compared and judged.
#[derive(Debug)]
pub struct Assessment<'a> {
    /// The pair.
    pub pair: &'a Pair,
    /// How its sides differ outside the excludes.
    pub difference: Option<Difference>,
    /// What applying it costs, whatever is excluded.
    pub verdict: Verdict,
    /// Whether only excluded fields make the verdict as disruptive as it is.
    pub is_cause_excluded: bool,
    /// Its part in a change of configuration that pods may miss.
    pub configuration: Option<Configuration>,
}

/// One end of the link between a ConfigMap or Secret and the pods that read it.
#[derive(Clone, Debug)]
pub enum Configuration {
    /// A ConfigMap or Secret whose data changes.
    Changed,
    /// A workload whose pods keep running.
    KeptBy(Node),
}

impl<'a> Assessment<'a> {
    /// Compares the sides of `pair` outside `excludes`, and judges them.
    pub fn of(pair: &'a Pair, excludes: &[Path]) -> Self {
        let difference = Difference::of(pair, excludes);
        let verdict = judge(pair, &[]);
        let is_cause_excluded = verdict.disruption.is_disruptive()
            && (difference.is_none()
                || (!excludes.iter().all(is_bookkeeping)
                    && judge(pair, excludes).disruption < verdict.disruption));
        let configuration = configuration(pair, &verdict);
        Self { pair, difference, verdict, is_cause_excluded, configuration }
    }
}

/// Whether `path` is one of the default excludes, which no verdict reads.
fn is_bookkeeping(path: &Path) -> bool {
    matches!(
        &path.steps[..],
        [Step::Key(top) | Step::Word(top), Step::Key(key) | Step::Word(key)]
            if top == "metadata" && matches!(key.as_str(), "generation" | "managedFields" | "resourceVersion")
    )
}

fn configuration(pair: &Pair, verdict: &Verdict) -> Option<Configuration> {
    let (Subject::Object(identity), Sides::Both(old, new)) = (&pair.subject, &pair.sides) else {
        return None;
    };
    match identity.built_in_kind()? {
        "ConfigMap" | "Secret" => {
            // Plain inequality spares us a second comparison of the data, which may be large.
            let differs = |key| {
                let [old, new] = [old, new].map(|side| side.get(key));
                old != new && old.into_iter().chain(new).any(Node::has_children)
            };
            ["data", "binaryData", "stringData"]
                .into_iter()
                .any(differs)
                .then_some(Configuration::Changed)
        }
        _ if verdict.disruption.is_disruptive() => None,
        _ => running_pod_spec(identity, new).map(|_| Configuration::KeptBy(new.clone())),
    }
}
