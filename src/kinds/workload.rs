//! Objects that keep pods running, and the configuration that those pods read.

use super::Identity;
use crate::yaml::{Node, Value};

/// Where a pod spec names a ConfigMap or a Secret. `*` is every item of a list.
const REFERENCES: &[(&str, &str)] = &[
    ("ConfigMap", "volumes.*.configMap.name"),
    ("ConfigMap", "volumes.*.projected.sources.*.configMap.name"),
    ("ConfigMap", "containers.*.env.*.valueFrom.configMapKeyRef.name"),
    ("ConfigMap", "containers.*.envFrom.*.configMapRef.name"),
    ("ConfigMap", "initContainers.*.env.*.valueFrom.configMapKeyRef.name"),
    ("ConfigMap", "initContainers.*.envFrom.*.configMapRef.name"),
    ("Secret", "volumes.*.secret.secretName"),
    ("Secret", "volumes.*.projected.sources.*.secret.name"),
    ("Secret", "containers.*.env.*.valueFrom.secretKeyRef.name"),
    ("Secret", "containers.*.envFrom.*.secretRef.name"),
    ("Secret", "initContainers.*.env.*.valueFrom.secretKeyRef.name"),
    ("Secret", "initContainers.*.envFrom.*.secretRef.name"),
];

/// The spec of the pods that `object` keeps running. A Job's pods start afresh, and do not count.
pub fn running_pod_spec<'a>(identity: &Identity, object: &'a Node) -> Option<&'a Node> {
    match identity.built_in_kind()? {
        "Pod" => object.get("spec"),
        "DaemonSet" | "Deployment" | "ReplicaSet" | "ReplicationController" | "StatefulSet" => {
            object.at(&["spec", "template", "spec"]).filter(|_| replicas(object) != 0)
        }
        _ => None,
    }
}

/// How many pods `object` asks for.
pub fn replicas(object: &Node) -> i64 {
    match object.at(&["spec", "replicas"]).map(Node::value) {
        Some(Value::Int(count)) => *count,
        _ => 1,
    }
}

/// The kind and name of each ConfigMap and Secret that the running pods of `workload` read, unless
/// it asks Stakater's Reloader to restart them when that one changes.
pub fn configuration_of<'a>(
    identity: &Identity,
    workload: &'a Node,
) -> Vec<(&'static str, &'a str)> {
    let mut found = Vec::new();
    for (kind, path) in REFERENCES {
        let mut nodes = Vec::from_iter(running_pod_spec(identity, workload));
        for key in path.split('.') {
            nodes = match key {
                "*" => nodes.into_iter().filter_map(Node::as_list).flatten().collect(),
                _ => nodes.into_iter().filter_map(|node| node.get(key)).collect(),
            };
        }
        found.extend(nodes.into_iter().filter_map(Node::as_str).map(|name| (*kind, name)));
    }
    let annotation =
        |key: &str| workload.str_at(&["metadata", "annotations", key]).unwrap_or_default();
    found.retain(|(kind, name)| {
        let own = |setting| {
            annotation(&format!("{}.reloader.stakater.com/{setting}", kind.to_lowercase()))
        };
        ![annotation("reloader.stakater.com/auto"), own("auto")].contains(&"true")
            && !own("reload").split(',').any(|watched| watched.trim() == *name)
    });
    found.sort_unstable();
    found.dedup();
    found
}
