//! The bookkeeping that controllers and tools add to any object.

use crate::diff::Leaf;
use crate::kinds::{Holder, Holding};

/// How the labels and annotations of well-known tools start.
const BOOKKEEPING: &[&str] = &[
    "cloud.google.com/neg-status",
    "deployment.kubernetes.io/",
    "deprecated.daemonset.template.generation",
    "field.cattle.io/publicEndpoints",
    "helm.toolkit.fluxcd.io/",
    "kubectl.kubernetes.io/restartedAt",
    "kubernetes.io/change-cause",
    "kubernetes.io/legacy-token-",
    "pv.kubernetes.io/",
    "reloader.stakater.com/last-reloaded-from",
];

/// The cluster's own parts. k3s runs them all in one program.
const CONTROL_PLANE: &[&str] =
    &["k3s", "kube-apiserver", "kube-controller-manager", "kube-scheduler", "kubelet"];

/// Whether `leaf`, which was never declared, is bookkeeping.
pub fn is_routine(leaf: &Leaf, holding: &Holding) -> bool {
    let all_are =
        |test: fn(&Holder) -> bool| !holding.holders.is_empty() && holding.holders.iter().all(test);
    let keys: Vec<&str> = leaf.keys().collect();
    match keys[..] {
        _ if all_are(is_control_plane) => true,
        [.., "annotations" | "labels", key] if BOOKKEEPING.iter().any(|it| key.starts_with(it)) => {
            true
        }
        ["metadata", "annotations" | "finalizers" | "ownerReferences", ..] => {
            all_are(is_controller)
        }
        // It goes with a deletion, which is shown.
        ["metadata", "deletionGracePeriodSeconds"] => true,
        _ => false,
    }
}

/// A scale is a decision, whoever makes it.
fn is_control_plane(holder: &Holder) -> bool {
    CONTROL_PLANE.contains(&holder.manager.as_str())
        && holder.subresource.as_deref() != Some("scale")
}

fn is_controller(holder: &Holder) -> bool {
    let name = holder.manager.to_ascii_lowercase();
    holder.subresource.as_deref() == Some("status")
        || name == "manager"
        || (!holder.is_helm() && ["controller", "operator"].iter().any(|it| name.contains(it)))
}
