use super::json_report;
use crate::support::{deployment, diff, diff_with, object, widget};

#[track_caller]
fn assert_verdict(old: &str, new: &str, disruption: &str, reason: &str) {
    let report = json_report(old, new);
    let object = &report["objects"][0];
    assert_eq!(object["disruption"], disruption, "{object:#}");
    assert!(object["disruptionDetail"].as_str().unwrap().contains(reason), "{object:#}");
}

fn workload(kind: &str, settings: &str, template: &str) -> String {
    object("apps/v1", kind, &format!("spec: {{template: {template}, {settings}}}"))
}

fn image(tag: u8) -> String {
    format!("{{spec: {{containers: [{{name: app, image: 'web:{tag}'}}]}}}}")
}

#[test]
fn a_new_pod_template_rolls_unless_something_holds_it() {
    for (kind, settings, disruption, reason) in [
        ("Deployment", "", "rolling", "the pod template changes (image)"),
        ("DaemonSet", "", "rolling", "(image)"),
        (
            "StatefulSet",
            "replicas: 3, updateStrategy: {rollingUpdate: {partition: 2}}",
            "rolling",
            "",
        ),
        ("Deployment", "strategy: {type: Recreate}", "rolling", "downtime"),
        ("Deployment", "paused: true", "in-place", "paused"),
        ("Deployment", "replicas: 0", "in-place", "no replicas"),
        ("DaemonSet", "updateStrategy: {type: OnDelete}", "in-place", "OnDelete"),
        (
            "StatefulSet",
            "replicas: 2, updateStrategy: {rollingUpdate: {partition: 2}}",
            "in-place",
            "partition",
        ),
        ("ReplicaSet", "", "in-place", "not updated"),
    ] {
        let [old, new] = [1, 2].map(|tag| workload(kind, settings, &image(tag)));
        assert_verdict(&old, &new, disruption, reason);
    }
}

#[test]
fn a_verdict_gives_the_paths_that_force_it() {
    let [old, new] = [1, 2].map(|n| workload("Deployment", &format!("replicas: {n}"), &image(n)));
    let because = &json_report(&old, &new)["objects"][0]["disruptionBecause"];
    assert_eq!(*because, serde_json::json!(["spec.template.spec.containers[name=app].image"]));
}

#[test]
fn a_restart_for_only_a_label_or_a_checksum_says_so() {
    let side =
        |metadata: &str| workload("Deployment", "", &format!("{{metadata: {{{metadata}}}}}"));
    assert_verdict(&side("labels: {a: x}"), &side("labels: {a: z}"), "rolling", "only a label");
    assert_verdict(&side(""), &side("annotations: {checksum/a: x}"), "rolling", "only a checksum");
    assert_verdict(&side(""), &side("annotations: {a: ''}"), "rolling", "(annotations)");
}

#[test]
fn what_leaves_the_stored_template_alone_restarts_nothing() {
    let side = |settings| workload("Deployment", settings, &image(1));
    assert_verdict(&side("replicas: 2"), &side("replicas: 5"), "in-place", "scales");
    let spelled_out = deployment("{dnsPolicy: ClusterFirst, nodeSelector: {}, volumes: []}");
    assert_verdict(&deployment("{}"), &spelled_out, "in-place", "stays the same");
    assert_verdict(&side("paused: true"), &side(""), "unknown", "may be waiting");
}

#[test]
fn removals_that_take_data_with_them_destroy() {
    let claims = "volumeClaimTemplates: [{}], persistentVolumeClaimRetentionPolicy: {whenDeleted: Delete, whenScaled: Delete}";
    let set = |replicas| workload("StatefulSet", &format!("replicas: {replicas}, {claims}"), "{}");
    for removed in [
        object("v1", "PersistentVolumeClaim", ""),
        object("v1", "Namespace", ""),
        object("apiextensions.k8s.io/v1", "CustomResourceDefinition", ""),
        set(1),
    ] {
        diff(&removed, "").shows("--- # removed, destroy: ");
    }
    assert_verdict(&set(3), &set(2), "destroy", "scales down");
    assert_verdict(&object("v1", "Service", ""), "", "unknown", "");
}

#[test]
fn only_built_in_kinds_get_a_claim() {
    assert_verdict(&widget("spec: 1"), &widget("spec: 2"), "unknown", "custom resource");
    let [old, new] =
        [1, 2].map(|tag| workload("Deployment", "", &image(tag)).replace("apps/", "example.com/"));
    assert_verdict(&old, &new, "unknown", "custom resource");
    assert_verdict(
        &object("v1", "Node", "spec: 1"),
        &object("v1", "Node", "spec: 2"),
        "unknown",
        "no rule",
    );
}

#[test]
fn a_restart_that_only_excluded_fields_cause_is_announced() {
    let side = |n| {
        workload("Deployment", "", &format!("{{metadata: {{annotations: {{checksum/a: x{n}}}}}}}"))
    };
    let flags = ["--exclude", "**.annotations.checksum/*"];
    diff_with(&side(1), &side(2), &flags)
        .exits(0)
        .prints("")
        .says("warning: Deployment/shop/web is rolling: only a checksum");
    diff_with(&side(1), &(side(2) + "other: 1"), &flags)
        .shows("--- # rolling")
        .says("the cause is excluded");
    assert_eq!(diff(&side(1), &side(2)).stderr, "");
    diff_with(&object("v1", "Namespace", ""), "", &["--exclude", "Namespace:"]).says("destroy");
}

#[test]
fn a_changed_configuration_names_the_consumers_that_will_not_restart() {
    for (kind, pod_spec) in [
        ("ConfigMap", "volumes: [{name: a, configMap: {name: web}}]"),
        ("ConfigMap", "containers: [{name: a, envFrom: [{configMapRef: {name: web}}]}]"),
        (
            "Secret",
            "containers: [{name: a, env: [{name: A, valueFrom: {secretKeyRef: {name: web}}}]}]",
        ),
    ] {
        let config = |body: &str| object("v1", kind, body) + "---\n";
        let pods = |extra| deployment(&format!("{{{pod_spec}, {extra}}}"));
        let (old, new) = (config("data: {a: ash}"), config("data: {a: oak}"));
        let run = |new: String| diff(&(old.clone() + &pods("")), &new);
        run(new.clone() + &pods(""))
            .shows("# read by Deployment/shop/web, which will not restart\n");
        run(new + &pods("hostname: rolls")).exits(1).lacks("will not restart");
        run(config("  labels: {a: b}\ndata: {a: ash}") + &pods(""))
            .exits(1)
            .lacks("will not restart");
    }
}
