use serde_json::json;

use super::{APP, WIDGET};
use crate::support::api_server::Namespace;
use crate::support::release::{HELMS, Release};

#[test]
#[ignore = "needs a cluster"]
fn drift_names_the_field_and_its_holder_and_keeps_unclaimed_fields_apart() {
    for release in Release::under_each_helm(APP) {
        release.chant("diff web --fail-on unclaimed").exits(0).prints("# 4 unchanged\n");
        release.edit("set env deployment/web DEBUG=1");
        release.edit("rollout restart deployment/web");
        release
            .chant("diff web --detailed-exitcode")
            .exits(0)
            .shows("+        - name: DEBUG  # by kubectl-set, 20");
        release.chant("diff web --fail-on unclaimed").exits(2).lacks("restartedAt");
        release.chant("diff web --full").shows("--- # routine").shows("restartedAt");

        release.edit("set env deployment/web DEBUG-");
        release.chant("diff web --fail-on unclaimed").exits(0);
        release.edit("scale deployment/web --replicas 5");
        release.edit("delete configmap web");
        let expected = "
# drift from web revision 1: - declared, + live
--- # missing
apiVersion: v1
kind: ConfigMap
metadata:
  name: web
  namespace: NS
# GET /api/v1/namespaces/NS/configmaps/web: not found
--- # drifted
apiVersion: apps/v1
kind: Deployment
metadata:
  name: web
  namespace: NS
spec:
-  replicas: 2
+  replicas: 5  # by kubectl (scale)
# spec.replicas: direct at web/templates/all.yaml:8; change it there
# 1 missing, 1 drifted, 2 unchanged; fields: 1 routine
";
        release.chant("diff web").exits(0).prints(&expected.replace("NS", &release.name));
        release.chant("diff web --detailed-exitcode").exits(2);
        release
            .chant("diff web --fail-on drift --exclude ConfigMap: --exclude spec.replicas")
            .exits(0);
    }
}

#[test]
#[ignore = "needs a cluster"]
fn a_removed_mapping_goes_whole_and_a_new_order_is_drift() {
    for release in Release::under_each_helm(APP) {
        let container = "/spec/template/spec/containers/0";
        let patch = json!([
            {"op": "remove", "path": format!("{container}/livenessProbe")},
            {"op": "move", "from": format!("{container}/env/0"), "path": format!("{container}/env/1")},
        ]);
        release.edit(&format!("patch deployment web --type json -p {patch}"));
        release.chant("diff web").shows("-        livenessProbe:\n").shows("# moved");
    }
}

#[test]
#[ignore = "needs a cluster"]
fn an_object_that_was_made_anew_by_hand_shows_no_defaults() {
    for release in Release::under_each_helm(APP) {
        release.edit("delete deployment,service web");
        let (workload, _) = APP.split_once("---\napiVersion: v1\nkind: ConfigMap").unwrap();
        release.kubectl_on(workload, &["create"]).exits(0);
        let findings = release.findings();
        assert!(
            findings.iter().all(|it| it.starts_with("drifted") && it.contains(" metadata.")),
            "{findings:?}"
        );
        assert_eq!(findings.len(), 4, "Helm's labels and annotations are gone");
    }
}

#[test]
#[ignore = "needs a cluster"]
fn without_managed_fields_every_edit_is_still_found() {
    for release in Release::under_each_helm(APP) {
        release
            .edit(r#"patch deployment web --type merge -p {"metadata": {"managedFields": [{}]}}"#);
        assert_eq!(release.findings(), [""; 0]);
        release.edit(r#"patch deployment web -p {"spec": {"replicas": 3, "paused": true}}"#);
        assert_eq!(
            release.findings(),
            ["drifted Deployment spec.replicas", "unclaimed Deployment spec.paused"]
        );
    }
}

#[test]
#[ignore = "needs a cluster"]
fn an_annotation_in_the_chart_hands_fields_over() {
    let annotation = "annotations: {chant/held-elsewhere: 'spec.replicas, **.containers[0].image, spec.minReadySeconds'}";
    for release in Release::under_each_helm(&APP.replace("labels: {team: shop}", annotation)) {
        release.edit("scale deployment/web --replicas 5");
        release.edit("set image deployment/web app=web:2");
        release
            .chant("diff web --fail-on unclaimed")
            .exits(0)
            .shows("--- # held")
            .shows("replicas: 5  # by kubectl (scale); handed over by chant/held-elsewhere")
            .shows("# suspicious: spec.minReadySeconds is handed over, but has no live value")
            .shows("fields: 2 held");

        release.edit("annotate configmap web chant/held-elsewhere=data");
        release.edit(r#"patch configmap web -p {"data": {"level": "debug"}}"#);
        release.chant("diff web --detailed-exitcode").exits(2);
    }
}

#[test]
#[ignore = "needs a cluster"]
fn replicas_are_held_only_if_an_autoscaler_targets_and_holds_them() {
    let scale = |manager: &str, count: u8| {
        let patch = json!({"spec": {"replicas": count}});
        format!("patch deployment web --subresource scale --field-manager {manager} -p {patch}")
    };
    for release in Release::under_each_helm(APP) {
        release.edit(&scale("kube-controller-manager", 4));
        assert_eq!(release.findings(), ["drifted Deployment spec.replicas"]);
        release.edit("autoscale deployment web --max 9 --name surge");
        assert_eq!(release.findings(), ["held Deployment spec.replicas"]);
        release
            .chant("diff web")
            .shows("# by kube-controller-manager (scale); autoscaled by surge");
        release.edit("scale deployment web --replicas 7");
        assert_eq!(release.findings(), ["drifted Deployment spec.replicas"]);
    }
    for release in Release::under_each_helm(&APP.replace("replicas: 2", "")) {
        release.edit(&scale("kube-controller-manager", 0));
        assert_eq!(release.findings(), ["unclaimed Deployment spec.replicas"]);
        release.edit("autoscale deployment web --max 9");
        assert_eq!(release.findings(), ["held Deployment spec.replicas"]);
    }
}

#[test]
#[ignore = "needs a cluster"]
fn a_webhooks_rewrite_is_shown_and_is_no_drift() {
    for helm in HELMS {
        let namespace = Namespace::new();
        let containers = "/spec/template/spec/containers";
        namespace.patch_on_admission(json!([
            {"op": "replace", "path": format!("{containers}/0/image"), "value": "mirror/web:1"},
            {"op": "add", "path": format!("{containers}/-"), "value": {"name": "mesh", "image": "mesh:1"}},
        ]));
        let release = Release::install(namespace, helm, APP);
        let path = "spec.template.spec.containers";
        let expected = [
            format!("rewritten Deployment {path}[name=app].image"),
            format!("unclaimed Deployment {path}[name=mesh]"),
        ];
        assert_eq!(release.findings(), expected);
        release.chant("diff web --detailed-exitcode").exits(0);
    }
}

#[test]
#[ignore = "needs a cluster"]
fn a_later_write_in_helms_name_is_drift() {
    let release = Release::install(Namespace::new(), "helm3", APP);
    // Times in managedFields are whole seconds.
    std::thread::sleep(std::time::Duration::from_millis(1100));
    release.edit("set image deployment/web app=web:2 --field-manager helm");
    release.chant("diff web --detailed-exitcode").exits(2).shows("written after this revision");
}

#[test]
#[ignore = "needs a cluster"]
fn a_field_that_the_server_does_not_know_is_not_drift_even_after_other_edits() {
    let namespace = Namespace::new();
    namespace.define_widget();
    let typos = (APP.to_owned() + WIDGET)
        .replace("size: 1", "size: 1\n  sise: 2")
        .replace("args:", "imagePulPolicy: Never\n        args:");
    let release = Release::install(namespace, "helm3", &typos);
    release.edit("scale deployment web --replicas 3");
    release.edit(r#"patch widget web --type merge -p {"spec": {"colour": null}}"#);
    let expected = [
        "drifted Deployment spec.replicas",
        "drifted Widget spec.colour",
        "rewritten Deployment spec.template.spec.containers[name=app].imagePulPolicy",
        "rewritten Widget spec.sise",
    ];
    assert_eq!(release.findings(), expected);
}

#[test]
#[ignore = "needs a cluster"]
fn an_object_that_is_being_deleted_has_drifted() {
    let release = Release::install(Namespace::new(), "helm4", APP);
    release.edit(r#"patch configmap web -p {"metadata": {"finalizers": ["example.com/wait"]}}"#);
    release.edit("delete configmap web --wait=false");
    release.chant("diff web --detailed-exitcode").exits(2).shows("it is being deleted");
}

#[test]
#[ignore = "needs a cluster"]
fn every_format_and_the_artifact_show_drift_without_its_secrets() {
    let release = Release::install(Namespace::new(), "helm4", APP);
    let applied =
        "---\n{apiVersion: v1, kind: Secret, metadata: {name: web}, stringData: {login: hazel}}";
    release.kubectl_on(applied, &["apply"]).exits(0);
    release.edit("set env deployment/web DB_PASSWORD=almond");
    for format in ["tree", "json", "markdown", "unified", "summary"] {
        let outcome = release.chant(&format!("diff web --full --artifact web -o {format}"));
        outcome.exits(0).shows("login").shows("kubectl-client-side-apply");
        let artifact = release.sandbox.read("helm_diff_web.txt");
        for secret in ["walnut", "d2FsbnV0", "hazel", "aGF6ZWw", "almond", "Y2hlcnJ5"] {
            outcome.lacks(secret);
            assert!(artifact.contains("--- # drifted") && !artifact.contains(secret), "{artifact}");
        }
    }
    release.chant("diff web --show-secrets").shows("aGF6ZWw");
    release.chant("diff web --max-tokens 120").exits(0).shows("over the token budget");
}

#[test]
#[ignore = "needs a cluster"]
fn a_copy_of_a_secrets_value_is_masked_under_any_name() {
    let chart = APP.replace("walnut", "walnut-2027").replace("value: live", "value: walnut-2027");
    let release = Release::install(Namespace::new(), "helm4", &chart);
    release.edit("set env deployment/web MODE=other");
    release.chant("diff web").shows("-          value: '***'").lacks("walnut");
}
