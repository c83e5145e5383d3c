//! The fields of built-in kinds that the API server refuses to update. Each row is tested against
//! a real one.

/// A field that cannot change while its object lives.
#[derive(Debug)]
pub struct Immutable {
    /// The kind of object.
    pub kind: &'static str,
    /// The keys that lead to the field, with dots between them.
    pub field: &'static str,
    /// When the server refuses.
    pub when: When,
}

/// When a change to a field is refused.
#[derive(Clone, Copy, Debug)]
pub enum When {
    /// Whatever the change.
    Always,
    /// Unless it lies within these paths.
    Outside(&'static [&'static str]),
    /// Once it has a value, which the cluster chooses if the manifest does not.
    Assigned,
    /// If the object has `immutable: true`.
    Sealed,
    /// If the quantity gets smaller.
    Shrinking,
    /// If an item of the list changes or goes.
    Losing,
}

use When::{Always, Assigned, Losing, Outside, Sealed, Shrinking};

const fn rule(kind: &'static str, field: &'static str, when: When) -> Immutable {
    Immutable { kind, field, when }
}

const MUTABLE_IN_POD: &[&str] = &[
    "spec.activeDeadlineSeconds",
    "spec.containers[*].image",
    "spec.initContainers[*].image",
    "spec.schedulingGates",
    "spec.tolerations",
];
const MUTABLE_IN_VOLUME: &[&str] = &[
    "spec.accessModes",
    "spec.capacity",
    "spec.claimRef",
    "spec.mountOptions",
    "spec.nodeAffinity",
    "spec.persistentVolumeReclaimPolicy",
    "spec.storageClassName",
    "spec.volumeAttributesClassName",
];
/// The last three have rules of their own.
const MUTABLE_IN_CLAIM: &[&str] = &[
    "spec.volumeAttributesClassName",
    "spec.resources.requests.storage",
    "spec.storageClassName",
    "spec.volumeName",
];

/// Every rule.
pub const IMMUTABLE: &[Immutable] = &[
    rule("CSIDriver", "spec.attachRequired", Always),
    rule("CSIDriver", "spec.volumeLifecycleModes", Assigned),
    rule("ClusterRoleBinding", "roleRef", Outside(&["roleRef.apiGroup"])),
    rule("ConfigMap", "binaryData", Sealed),
    rule("ConfigMap", "data", Sealed),
    rule("ConfigMap", "immutable", Sealed),
    rule("CustomResourceDefinition", "spec.names.kind", Always),
    rule("CustomResourceDefinition", "spec.scope", Always),
    rule("DaemonSet", "spec.selector", Always),
    rule("Deployment", "spec.selector", Always),
    rule("EndpointSlice", "addressType", Always),
    rule("IngressClass", "spec.controller", Always),
    rule("Job", "spec.backoffLimitPerIndex", Always),
    rule("Job", "spec.completionMode", Always),
    rule("Job", "spec.completions", Assigned),
    rule("Job", "spec.managedBy", Always),
    rule("Job", "spec.podFailurePolicy", Always),
    rule("Job", "spec.selector", Assigned),
    rule("Job", "spec.successPolicy", Always),
    rule("Job", "spec.template", Always),
    rule("PersistentVolume", "spec", Outside(MUTABLE_IN_VOLUME)),
    rule("PersistentVolume", "spec.nodeAffinity", Assigned),
    rule("PersistentVolumeClaim", "spec", Outside(MUTABLE_IN_CLAIM)),
    rule("PersistentVolumeClaim", "spec.resources.requests.storage", Shrinking),
    rule("PersistentVolumeClaim", "spec.storageClassName", Assigned),
    rule("PersistentVolumeClaim", "spec.volumeName", Assigned),
    rule("Pod", "spec", Outside(MUTABLE_IN_POD)),
    rule("Pod", "spec.tolerations", Losing),
    rule("PriorityClass", "preemptionPolicy", Always),
    rule("PriorityClass", "value", Always),
    rule("ReplicaSet", "spec.selector", Always),
    rule("ResourceQuota", "spec.scopes", Always),
    rule("RoleBinding", "roleRef", Outside(&["roleRef.apiGroup"])),
    rule("RuntimeClass", "handler", Always),
    rule("Secret", "data", Sealed),
    rule("Secret", "immutable", Sealed),
    rule("Secret", "stringData", Sealed),
    rule("Secret", "type", Always),
    rule("Service", "spec.clusterIP", Assigned),
    rule("Service", "spec.healthCheckNodePort", Assigned),
    rule("Service", "spec.ipFamilies", Assigned),
    rule("Service", "spec.loadBalancerClass", Always),
    rule("StatefulSet", "spec.podManagementPolicy", Always),
    rule("StatefulSet", "spec.selector", Always),
    rule("StatefulSet", "spec.serviceName", Always),
    rule("StatefulSet", "spec.volumeClaimTemplates", Always),
    rule("StorageClass", "parameters", Always),
    rule("StorageClass", "provisioner", Always),
    rule("StorageClass", "reclaimPolicy", Always),
    rule("StorageClass", "volumeBindingMode", Always),
];
