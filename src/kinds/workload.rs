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

/// The kind and name of each ConfigMap and Secret that a pod reads.
pub fn configuration_of(pod_spec: &Node) -> Vec<(&'static str, &str)> {
    let mut found = Vec::new();
    for (kind, path) in REFERENCES {
        let mut nodes = vec![pod_spec];
        for key in path.split('.') {
            nodes = match key {
                "*" => nodes.into_iter().filter_map(Node::as_list).flatten().collect(),
                _ => nodes.into_iter().filter_map(|node| node.get(key)).collect(),
            };
        }
        found.extend(nodes.into_iter().filter_map(Node::as_str).map(|name| (*kind, name)));
    }
    found.sort_unstable();
    found.dedup();
    found
}
