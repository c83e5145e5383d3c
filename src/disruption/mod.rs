//! Judges what applying a change would cost. Only what we know of a built-in kind makes a verdict;
//! everything else is unknown.

mod assessment;
mod immutable;
mod rollout;
mod update;
mod verdict;

pub use assessment::{Assessment, Configuration};
pub use verdict::{Disruption, Verdict};

use crate::diff::{Pair, Sides, Subject};
use crate::kinds::replicas;
use crate::yaml::Node;
use crate::yaml::path::Path;
use Disruption::{Destroy, InPlace, Replace, Unknown};
use update::Update;

/// Kinds that run no pods of their own, and whose updates stop none.
const RESTART_NOTHING: &[&str] = &[
    "APIService",
    "CSIDriver",
    "ClusterRole",
    "ClusterRoleBinding",
    "ConfigMap",
    "CronJob",
    "CustomResourceDefinition",
    "EndpointSlice",
    "Endpoints",
    "FlowSchema",
    "HorizontalPodAutoscaler",
    "Ingress",
    "IngressClass",
    "Lease",
    "LimitRange",
    "MutatingWebhookConfiguration",
    "Namespace",
    "NetworkPolicy",
    "PersistentVolume",
    "PersistentVolumeClaim",
    "PodDisruptionBudget",
    "PriorityClass",
    "PriorityLevelConfiguration",
    "ResourceQuota",
    "Role",
    "RoleBinding",
    "RuntimeClass",
    "Secret",
    "Service",
    "ServiceAccount",
    "StorageClass",
    "ValidatingAdmissionPolicy",
    "ValidatingAdmissionPolicyBinding",
    "ValidatingWebhookConfiguration",
];

/// The verdict on `pair`, as if nothing within `excludes` had changed.
pub fn judge(pair: &Pair, excludes: &[Path]) -> Verdict {
    let Subject::Object(identity) = &pair.subject else {
        return Verdict::new(Unknown, "it is no Kubernetes object");
    };
    let Some(kind) = identity.built_in_kind() else {
        return Verdict::new(Unknown, "its controller decides, as it is a custom resource");
    };
    match &pair.sides {
        Sides::Added(_) => Verdict::new(InPlace, "it is new"),
        Sides::Removed(old) => match loss(kind, old) {
            Some(loss) => Verdict::new(Destroy, loss),
            None => Verdict::new(Unknown, "we cannot tell what relies on it"),
        },
        Sides::Both(old, new) => judge_update(&Update { kind, old, new, excludes }),
    }
}

fn judge_update(update: &Update) -> Verdict {
    let refusal = immutable::judge(update).map(|verdict| match loss(update.kind, update.old) {
        Some(loss) if verdict.disruption == Replace => {
            let reason = format!("{}, and {loss}", verdict.reason).into();
            Verdict { disruption: Destroy, reason, ..verdict }
        }
        _ => verdict,
    });
    let ordinary =
        RESTART_NOTHING.contains(&update.kind).then(|| Verdict::new(InPlace, "nothing restarts"));
    let verdicts =
        [ordinary, rollout::judge(update), refusal, lost_claims(update), lost_version(update)];
    let worst = verdicts.into_iter().flatten().max_by_key(|verdict| verdict.disruption);
    worst.unwrap_or_else(|| Verdict::new(Unknown, "we have no rule for this kind"))
}

/// The data that is lost when `object` is deleted.
fn loss(kind: &str, object: &Node) -> Option<&'static str> {
    match kind {
        "CustomResourceDefinition" => Some("every object of its kind goes with it"),
        "Namespace" => Some("everything in it goes with it"),
        "PersistentVolume" => Some("its data may go with it"),
        "PersistentVolumeClaim" => Some("its volume goes with it, unless that is set to Retain"),
        "StatefulSet" if deletes_claims(object, "whenDeleted") => {
            Some("its volume claims go with it")
        }
        _ => None,
    }
}

fn deletes_claims(set: &Node, when: &str) -> bool {
    set.str_at(&["spec", "persistentVolumeClaimRetentionPolicy", when]) == Some("Delete")
        && set.at(&["spec", "volumeClaimTemplates"]).is_some_and(Node::has_children)
}

fn lost_claims(update: &Update) -> Option<Verdict> {
    let loses_claims = update.kind == "StatefulSet"
        && replicas(update.new) < replicas(update.old)
        && deletes_claims(update.new, "whenScaled");
    let leaves = loses_claims.then(|| update.changes("spec.replicas"))??;
    Some(Verdict::new(Destroy, "it scales down, and its volume claims go too").forced_by(leaves))
}

fn lost_version(update: &Update) -> Option<Verdict> {
    let versions = |definition: &Node| -> Vec<Node> {
        let versions = definition.at(&["spec", "versions"]).and_then(Node::as_list);
        versions.into_iter().flatten().filter_map(|it| it.get("name").cloned()).collect()
    };
    let kept = (update.kind == "CustomResourceDefinition").then(|| versions(update.new))?;
    let loses_one = versions(update.old).iter().any(|version| !kept.contains(version));
    loses_one.then(|| Verdict::new(Unknown, "it drops a version, which objects may be stored in"))
}
