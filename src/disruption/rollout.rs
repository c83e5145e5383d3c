//! Whether an update to a workload replaces its pods.

use super::Disruption::{InPlace, Rolling, Unknown};
use super::{Update, Verdict};
use crate::diff::Leaf;
use crate::kinds::replicas;
use crate::yaml::{Node, Value};

/// How many fields a reason names.
const NAMED_FIELDS: usize = 4;
const LABEL: &str = "a label";
const CHECKSUM: &str = "a checksum";

/// The verdict, if `update` is to a kind that runs pods.
pub fn judge(update: &Update) -> Option<Verdict> {
    match update.kind {
        "DaemonSet" | "Deployment" | "StatefulSet" => Some(rollout(update)),
        "Job" if update.changes("spec.suspend").is_some() => {
            Some(Verdict::new(Unknown, "suspending or resuming it stops or starts its pods"))
        }
        "Job" | "ReplicaSet" | "ReplicationController" => {
            Some(Verdict::new(InPlace, "its running pods are not updated"))
        }
        "Pod" => {
            let lists = ["spec.containers", "spec.initContainers"].map(|it| update.changes(it));
            let leaves: Vec<Leaf> = lists.into_iter().flatten().flatten().collect();
            Some(match leaves.is_empty() {
                true => Verdict::new(InPlace, "nothing restarts"),
                false => Verdict::new(Rolling, "its containers restart").forced_by(leaves),
            })
        }
        _ => None,
    }
}

fn rollout(update: &Update) -> Verdict {
    let Update { old, new, .. } = *update;
    if replicas(old) > 0 && replicas(new) == 0 {
        return Verdict::new(InPlace, "it scales to zero, so its pods stop and none starts");
    }
    let has_pods = replicas(old) > 0;
    let Some(leaves) = update.changes("spec.template") else {
        let is_let_go =
            (hold(old).is_some() && hold(new).is_none()) || partition(new) < partition(old);
        return match (is_let_go && has_pods, replicas(old) == replicas(new)) {
            (true, _) => Verdict::new(Unknown, "its rollout is let go, and one may be waiting"),
            (false, true) => Verdict::new(InPlace, "the pod template stays the same"),
            (false, false) => {
                Verdict::new(InPlace, "it scales, and the pod template stays the same")
            }
        };
    };
    let held = if has_pods { hold(new) } else { Some("it has no replicas to replace") };
    let verdict = match (held, update.texts("spec.strategy.type")[1]) {
        (Some(held), _) => Verdict::new(InPlace, format!("the pod template changes, but {held}")),
        (None, Some("Recreate")) => {
            Verdict::new(Rolling, format!("{}; Recreate means downtime", cause(&leaves)))
        }
        (None, _) => Verdict::new(Rolling, cause(&leaves)),
    };
    verdict.forced_by(leaves)
}

/// What keeps a new pod template from reaching the running pods.
fn hold(workload: &Node) -> Option<&'static str> {
    if workload.at(&["spec", "paused"]).is_some_and(Node::is_true) {
        Some("it is paused")
    } else if workload.str_at(&["spec", "updateStrategy", "type"]) == Some("OnDelete") {
        Some("under OnDelete a pod is updated only when it is deleted")
    } else if partition(workload) >= replicas(workload).max(1) {
        Some("its partition holds back every pod")
    } else {
        None
    }
}

fn partition(set: &Node) -> i64 {
    match set.at(&["spec", "updateStrategy", "rollingUpdate", "partition"]).map(Node::value) {
        Some(Value::Int(partition)) => *partition,
        _ => 0,
    }
}

fn cause(leaves: &[Leaf]) -> String {
    let mut fields: Vec<&str> = Vec::new();
    for field in leaves.iter().map(field_name) {
        if !fields.contains(&field) {
            fields.push(field);
        }
    }
    if fields.iter().all(|field| [LABEL, CHECKSUM].contains(field)) {
        let verb = if fields.len() == 1 { "changes" } else { "change" };
        return format!("only {} {verb} in the pod template", fields.join(" and "));
    }
    fields.sort_by_key(|field| (*field != "image", [LABEL, CHECKSUM].contains(field)));
    let more = if fields.len() > NAMED_FIELDS { ", …" } else { "" };
    fields.truncate(NAMED_FIELDS);
    format!("the pod template changes ({}{more})", fields.join(", "))
}

/// The field of the pod or the container that `leaf` lies in.
fn field_name(leaf: &Leaf) -> &str {
    let keys: Vec<&str> = leaf.keys().skip(2).collect();
    let name = match keys[..] {
        ["metadata", "labels", ..] => return LABEL,
        ["metadata", "annotations", key, ..] if is_checksum(key) => return CHECKSUM,
        ["spec", "containers" | "initContainers", field, ..] | [_, field, ..] | [field] => field,
        [] => "all",
    };
    // A reason is printed as our own words, so it takes no odd key from the input.
    let is_plain = name.len() < 40 && name.bytes().all(|byte| byte.is_ascii_alphabetic());
    if is_plain { name } else { "an unknown field" }
}

fn is_checksum(annotation: &str) -> bool {
    ["checksum", "hash", "sha256"].iter().any(|word| annotation.contains(word))
}
