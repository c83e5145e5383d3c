//! Holds our verdicts against what the API server refuses.

use std::collections::BTreeSet;

use structured_yaml_diff::kinds::IMMUTABLE;

use crate::review::json_report;
use crate::support::api_server::Namespace;

/// Each case is an API version, a kind and a body, in which `<old|new>` is what changes.
type Case = (&'static str, &'static str, &'static str);

const RBAC: &str = "rbac.authorization.k8s.io/v1";
const STORAGE: &str = "storage.k8s.io/v1";
const CRD: &str = "apiextensions.k8s.io/v1";

#[rustfmt::skip]
const REFUSED: &[Case] = &[
    (STORAGE, "CSIDriver", "spec: {<|attachRequired: false>}"),
    (STORAGE, "CSIDriver", "spec: {volumeLifecycleModes: [<Persistent|Ephemeral>]}"),
    (RBAC, "ClusterRoleBinding", "roleRef: {kind: ClusterRole, name: <a|b>}"),
    (RBAC, "RoleBinding", "roleRef: {kind: <Role|ClusterRole>, name: a}"),
    ("v1", "ConfigMap", "immutable: true, data: {a: <p|q>}"),
    ("v1", "ConfigMap", "immutable: true, binaryData: {a: <YQ==|Yg==>}"),
    ("v1", "ConfigMap", "immutable: <true|false>"),
    ("v1", "Secret", "immutable: true, data: {a: <YQ==|Yg==>}"),
    ("v1", "Secret", "immutable: true, stringData: {a: <p|q>}"),
    ("v1", "Secret", "immutable: <true|false>"),
    ("v1", "Secret", "<|type: example.com/own>"),
    (CRD, "CustomResourceDefinition", "spec: {DEFINITION, scope: <Cluster|Namespaced>, names: {plural: as, kind: A}}"),
    (CRD, "CustomResourceDefinition", "spec: {DEFINITION, scope: Cluster, names: {plural: as, kind: <A|B>}}"),
    ("apps/v1", "DaemonSet", "spec: {TEMPLATE, selector: {matchLabels: {<a|b>: x}}}"),
    ("apps/v1", "Deployment", "spec: {TEMPLATE, selector: {matchLabels: {<a|b>: x}}}"),
    ("apps/v1", "ReplicaSet", "spec: {TEMPLATE, selector: {matchLabels: {<a|b>: x}}}"),
    ("apps/v1", "StatefulSet", "spec: {TEMPLATE, selector: {matchLabels: {<a|b>: x}}}"),
    ("apps/v1", "StatefulSet", "spec: {WORKLOAD, serviceName: <a|b>}"),
    ("apps/v1", "StatefulSet", "spec: {WORKLOAD, <|podManagementPolicy: Parallel>}"),
    ("apps/v1", "StatefulSet", "spec: {WORKLOAD, volumeClaimTemplates: [{metadata: {name: a}, spec: {ONCE, resources: {requests: {storage: <1Gi|2Gi>}}}}]}"),
    ("discovery.k8s.io/v1", "EndpointSlice", "addressType: <IPv4|IPv6>"),
    ("networking.k8s.io/v1", "IngressClass", "spec: {controller: example.com/<a|b>}"),
    ("batch/v1", "Job", "spec: {template: {spec: {restartPolicy: Never, containers: [{name: a, image: <a|b>}]}}}"),
    ("batch/v1", "Job", "spec: {TASK, completions: <1|2>}"),
    ("batch/v1", "Job", "spec: {TASK, completions: 1, <|completionMode: Indexed>}"),
    ("batch/v1", "Job", "spec: {TASK, completions: 1, completionMode: Indexed, backoffLimitPerIndex: <1|2>}"),
    ("batch/v1", "Job", "spec: {TASK, podFailurePolicy: {rules: [{action: <Ignore|Count>, onPodConditions: [{type: A, status: 'True'}]}]}}"),
    ("batch/v1", "Job", "spec: {TASK, manualSelector: true, selector: {matchLabels: {<a|b>: x}}}"),
    ("batch/v1", "Job", "spec: {TASK, managedBy: example.com/<a|b>}"),
    ("batch/v1", "Job", "spec: {TASK, completions: 2, completionMode: Indexed, successPolicy: {rules: [{succeededCount: <1|2>}]}}"),
    ("v1", "Pod", "spec: {containers: [{name: a, image: a}], tolerations: [{key: a, operator: Exists}, <{key: b, operator: Exists}|>]}"),
    ("v1", "Service", "spec: {PORTS, clusterIP: None, ipFamilies: [<IPv4|IPv6>]}"),
    ("v1", "PersistentVolume", "spec: {VOLUME, hostPath: {path: /<a|b>}}"),
    ("v1", "PersistentVolume", "spec: {VOLUME, hostPath: {path: /a}, nodeAffinity: {required: {nodeSelectorTerms: [{matchExpressions: [{key: <a|b>, operator: Exists}]}]}}}"),
    ("v1", "PersistentVolumeClaim", "spec: {SIZE, accessModes: [<ReadWriteOnce|ReadWriteMany>]}"),
    ("v1", "PersistentVolumeClaim", "spec: {SIZE, ONCE, storageClassName: <a|b>}"),
    ("v1", "PersistentVolumeClaim", "spec: {SIZE, ONCE, volumeName: <a|b>}"),
    ("v1", "PersistentVolumeClaim", "spec: {ONCE, storageClassName: growing, resources: {requests: {storage: <2Gi|2G>}}}"),
    ("v1", "Pod", "spec: {containers: [{name: a, image: a, args: [<a|b>]}]}"),
    ("scheduling.k8s.io/v1", "PriorityClass", "value: <1|2>"),
    ("scheduling.k8s.io/v1", "PriorityClass", "value: 1, <|preemptionPolicy: Never>"),
    ("v1", "ResourceQuota", "spec: {hard: {pods: 99}, scopes: [<BestEffort|NotBestEffort>]}"),
    ("node.k8s.io/v1", "RuntimeClass", "handler: <a|b>"),
    ("v1", "Service", "spec: {PORTS, clusterIP: 10.96.0.<21|22>}"),
    ("v1", "Service", "spec: {PORTS, <|clusterIP: None>}"),
    ("v1", "Service", "spec: {PORTS, type: LoadBalancer, loadBalancerClass: <a|b>}"),
    ("v1", "Service", "spec: {PORTS, type: LoadBalancer, externalTrafficPolicy: Local, healthCheckNodePort: <30001|30002>}"),
    (STORAGE, "StorageClass", "provisioner: <a|b>"),
    (STORAGE, "StorageClass", "provisioner: a, parameters: {a: <p|q>}"),
    (STORAGE, "StorageClass", "provisioner: a, <|reclaimPolicy: Retain>"),
    (STORAGE, "StorageClass", "provisioner: a, <|volumeBindingMode: WaitForFirstConsumer>"),
];

/// The near misses of those rules.
#[rustfmt::skip]
const ACCEPTED: &[Case] = &[
    (RBAC, "RoleBinding", "roleRef: {kind: Role, name: a, <|apiGroup: rbac.authorization.k8s.io>}"),
    ("v1", "ConfigMap", "data: {a: <p|q>}, <|immutable: true>"),
    ("v1", "Secret", "<|type: Opaque>"),
    ("apps/v1", "StatefulSet", "spec: {WORKLOAD, replicas: <1|2>, <|podManagementPolicy: OrderedReady>}"),
    ("apps/v1", "StatefulSet", "spec: {WORKLOAD, volumeClaimTemplates: [{metadata: {name: a}, spec: {ONCE, SIZE, <|volumeMode: Filesystem>}, <|apiVersion: v1>}]}"),
    ("batch/v1", "Job", "spec: {TASK, completionMode: Indexed, completions: <1|2>, parallelism: <1|2>}"),
    ("batch/v1", "Job", "spec: {suspend: true, template: {spec: {restartPolicy: Never, containers: [{name: a, image: a}], nodeSelector: {a: <p|q>}}}}"),
    ("v1", "PersistentVolume", "spec: {VOLUME, hostPath: {path: /a}, persistentVolumeReclaimPolicy: <Delete|Retain>}"),
    ("v1", "PersistentVolumeClaim", "spec: {ONCE, storageClassName: growing, resources: {requests: {storage: <2G|2Gi>}}}"),
    ("v1", "PersistentVolumeClaim", "spec: {SIZE, ONCE, <|storageClassName: a>}"),
    ("v1", "Pod", "spec: {containers: [{name: a, image: <a|b>}]}"),
    ("v1", "Service", "spec: {PORTS, <clusterIP: 10.96.0.23|>}"),
    ("v1", "Service", "spec: {PORTS, <clusterIP: 10.96.0.24|type: ExternalName, externalName: example.com>}"),
    ("v1", "Service", "spec: {PORTS, <|type: LoadBalancer, loadBalancerClass: a>}"),
    (STORAGE, "StorageClass", "provisioner: a, <|reclaimPolicy: Delete, allowVolumeExpansion: true>"),
];

/// What the capitals in a case stand for.
#[rustfmt::skip]
const PARTS: &[(&str, &str)] = &[
    ("WORKLOAD", "TEMPLATE, selector: {matchLabels: {a: x}}"),
    ("TEMPLATE", "template: {metadata: {labels: {a: x, b: x}}, spec: {containers: [{name: a, image: a}]}}"),
    ("TASK", "template: {metadata: {labels: {a: x, b: x}}, spec: {restartPolicy: Never, containers: [{name: a, image: a}]}}"),
    ("DEFINITION", "group: NAME.example.com, versions: [{name: v1, served: true, storage: true, schema: {openAPIV3Schema: {type: object}}}]"),
    ("VOLUME", "ONCE, capacity: {storage: 1Gi}"),
    ("ONCE", "accessModes: [ReadWriteOnce]"),
    ("SIZE", "resources: {requests: {storage: 1Gi}}"),
    ("PORTS", "ports: [{port: 80}]"),
];

/// The old and the new manifest of a case.
fn versions((api_version, kind, body): Case, name: &str) -> [String; 2] {
    let body = PARTS.iter().fold(body.to_owned(), |body, (word, text)| body.replace(word, text));
    let own_name = if api_version == CRD { "as.NAME.example.com" } else { "NAME" };
    let text = format!(
        "---\n{{apiVersion: {api_version}, kind: {kind}, metadata: {{name: {own_name}}}, {body}}}"
    );
    [0, 1].map(|side| {
        let chosen = |part| str::split(part, '|').nth(side).unwrap_or(part);
        text.replace("NAME", name).split(['<', '>']).map(chosen).collect()
    })
}

/// Whether the server refuses the update, and our report of it.
fn try_update(namespace: &Namespace, case: Case, number: usize) -> (bool, serde_json::Value) {
    let name = format!("{}-{number}", namespace.name);
    let [old, new] = versions(case, &name);
    namespace.apply(&old);
    if case.0 == CRD {
        namespace.kubectl_on(&old, &["wait", "--for", "condition=established"]).exits(0);
    }
    // Only a bound claim can be resized.
    if case.2.contains("growing") {
        let size = if old.contains("2Gi") { "2Gi" } else { "2G" };
        let status =
            format!(r#"{{"status": {{"phase": "Bound", "capacity": {{"storage": "{size}"}}}}}}"#);
        namespace.kubectl(&["patch", "pvc", &name, "--subresource=status", "-p", &status]).exits(0);
    }
    let update = namespace.kubectl_on(&new, &["apply", "--server-side", "--dry-run=server"]);
    if update.code != Some(0) {
        // It must be the change that is refused, and not the new version as such.
        namespace
            .kubectl_on(&versions(case, &format!("{name}-new"))[1], &["create", "--dry-run=server"])
            .exits(0);
    }
    (update.code != Some(0), json_report(&old, &new)["objects"][0].clone())
}

fn namespace() -> Namespace {
    let namespace = Namespace::new();
    namespace.apply(&format!(
        "---\n{{apiVersion: {STORAGE}, kind: StorageClass, metadata: {{name: growing}}, provisioner: a, allowVolumeExpansion: true}}"
    ));
    namespace
}

#[test]
#[ignore = "needs a cluster"]
fn the_server_refuses_what_each_rule_says_it_does() {
    let namespace = namespace();
    let mut untested: BTreeSet<_> = IMMUTABLE.iter().map(|rule| (rule.kind, rule.field)).collect();
    let job_fields = namespace.kubectl(&["explain", "job.spec"]).exits(0).stdout.clone();
    for (number, &case) in REFUSED.iter().enumerate() {
        let is_unknown = |field: &&str| case.2.contains(*field) && !job_fields.contains(*field);
        // Kubernetes 1.29 has neither of these.
        if let Some(field) = ["managedBy", "successPolicy"].into_iter().find(is_unknown) {
            untested.retain(|(_, own)| !own.ends_with(field));
            continue;
        }
        let (is_refused, ours) = try_update(&namespace, case, number);
        assert!(is_refused, "the server accepts {case:?}");
        let expected =
            if case.1.starts_with("Persistent") || case.0 == CRD { "destroy" } else { "replace" };
        assert_eq!(ours["disruption"], expected, "{case:?}: {ours:#}");
        let field = ours["disruptionDetail"].as_str().unwrap().split(' ').next().unwrap();
        untested.retain(|rule| *rule != (case.1, field));
    }
    assert!(untested.is_empty(), "no case tests {untested:?}");
}

#[test]
#[ignore = "needs a cluster"]
fn what_the_server_accepts_is_no_replacement() {
    let namespace = namespace();
    for (number, &case) in ACCEPTED.iter().enumerate() {
        let (is_refused, ours) = try_update(&namespace, case, number);
        assert!(!is_refused, "the server refuses {case:?}");
        assert!(
            ours["disruption"] != "replace" && ours["disruption"] != "destroy",
            "{case:?}: {ours:#}"
        );
    }
}
