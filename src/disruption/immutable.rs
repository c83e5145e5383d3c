//! Applies the table of immutable fields.

use super::Disruption::{Replace, Unknown};
use super::{Update, Verdict};
use crate::diff::Leaf;
use crate::kinds::{IMMUTABLE, Immutable, Quantity, When};
use crate::yaml::Node;

/// The verdict on an update that the server would or might refuse.
pub fn judge(update: &Update) -> Option<Verdict> {
    let [old_name, new_name] = update.texts("metadata.name");
    if let Some(leaves) = (old_name != new_name).then(|| update.changes("metadata.name")).flatten()
    {
        return Some(Verdict::new(Replace, "its name changes").forced_by(leaves));
    }
    let (mut refused, mut doubtful) = (Vec::new(), Vec::new());
    for rule in IMMUTABLE.iter().filter(|rule| rule.kind == update.kind && holds(rule, update)) {
        if let Some(leaves) = changes(rule, update) {
            let is_doubtful = is_doubtful(rule, update, &leaves);
            if is_doubtful { &mut doubtful } else { &mut refused }.push((rule, leaves));
        }
    }
    let (disruption, claim, broken) = match (refused.is_empty(), doubtful.is_empty()) {
        (false, _) => (Replace, "cannot change", refused),
        (true, false) => (Unknown, "may be refused, depending on the live object", doubtful),
        (true, true) => return None,
    };
    let fields: Vec<&str> = broken.iter().map(|(rule, _)| rule.field).collect();
    let claim = match broken[0].0.when {
        When::Shrinking if broken.len() == 1 => "cannot shrink",
        When::Sealed => "cannot change while it is marked immutable",
        _ => claim,
    };
    let verdict = Verdict::new(disruption, format!("{} {claim}", fields.join(" and ")));
    let verdict = Verdict { is_refused: disruption == Replace, ..verdict };
    Some(verdict.forced_by(broken.into_iter().flat_map(|(_, leaves)| leaves).collect()))
}

/// Whether the rest of the object leaves `rule` in force.
fn holds(rule: &Immutable, update: &Update) -> bool {
    let types = || update.texts("spec.type");
    match (rule.when, rule.field) {
        (When::Sealed, _) => update.old.get("immutable").is_some_and(Node::is_true),
        (_, "spec.clusterIP") => !types().contains(&Some("ExternalName")),
        (_, "spec.loadBalancerClass" | "spec.healthCheckNodePort") => {
            types() == [Some("LoadBalancer"); 2]
        }
        // Only the first family is fixed.
        (_, "spec.ipFamilies") => {
            let first = |side: &Node| side.at(&["spec", "ipFamilies"])?.as_list()?.first().cloned();
            first(update.old) != first(update.new)
        }
        // An indexed Job may be resized as a whole.
        (_, "spec.completions") => {
            update.texts("spec.completionMode")[1] != Some("Indexed")
                || update.new.at(&["spec", "completions"])
                    != update.new.at(&["spec", "parallelism"])
        }
        _ => true,
    }
}

fn changes(rule: &Immutable, update: &Update) -> Option<Vec<Leaf>> {
    match rule.when {
        When::Outside(mutable) => {
            let mutable = mutable.iter().map(|path| path.parse().expect("the table holds paths"));
            let excludes: Vec<_> = mutable.chain(update.excludes.iter().cloned()).collect();
            Update { excludes: &excludes, ..*update }.changes(rule.field)
        }
        When::Shrinking => update.changes(rule.field).filter(|leaves| {
            let amount = |side: &Option<Node>| side.as_ref().and_then(Quantity::of);
            leaves.iter().any(|leaf| amount(&leaf.new) < amount(&leaf.old))
        }),
        When::Losing => update.changes(rule.field).filter(|leaves| {
            let is_edit = |leaf: &Leaf| {
                leaf.keys().next_back() != Some("tolerationSeconds") && leaf.old != leaf.new
            };
            leaves.iter().any(|leaf| {
                is_edit(leaf)
                    && leaf
                        .old
                        .as_ref()
                        .is_some_and(|it| it.as_list().is_none_or(|it| !it.is_empty()))
            })
        }),
        _ => update.changes(rule.field),
    }
}

/// Whether the answer lies in what the cluster has done with the object, which we do not see.
fn is_doubtful(rule: &Immutable, update: &Update, leaves: &[Leaf]) -> bool {
    let is_unset = |side: &Node| {
        let value = rule.field.split('.').try_fold(side, Node::get);
        value.is_none_or(|value| value.is_null() || value.as_str() == Some(""))
    };
    match (rule.when, rule.field) {
        // A Service that did not ask to be headless has been given an address.
        (_, "spec.clusterIP") if update.texts(rule.field)[1] == Some("None") => false,
        (When::Assigned, _) => is_unset(update.old) || is_unset(update.new),
        // Until a suspended Job first starts, it may still be told where to run.
        (_, "spec.template") => {
            const PLACEMENT: &[&str] = &[
                "affinity", "annotations", "labels", "nodeSelector", "schedulingGates",
                "tolerations",
            ];
            update.old.at(&["spec", "suspend"]).is_some_and(Node::is_true)
                && leaves
                    .iter()
                    .all(|it| it.keys().nth(3).is_some_and(|key| PLACEMENT.contains(&key)))
        }
        _ => false,
    }
}
