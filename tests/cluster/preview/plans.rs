use serde_json::json;

use crate::cluster::drift::{APP, config_map};
use crate::support::api_server::Namespace;
use crate::support::release::Release;

/// A release whose upgrade has one object for each action.
fn every_action() -> Release {
    let extras = config_map("dropped", "") + &config_map("spared", "helm.sh/resource-policy: keep");
    let release = Release::install(Namespace::new(), "helm3", &(APP.to_owned() + &extras));
    release.edit("create configmap stranger");
    let uid = release.kubectl(&["get", "deployment/web", "-o=jsonpath={.metadata.uid}"]).stdout;
    let owner = json!({"apiVersion": "apps/v1", "kind": "Deployment", "name": "web", "uid": uid});
    release.apply(&json!({"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": "child", "ownerReferences": [owner]}}).to_string());
    let added = [("fresh", ""), ("stranger", ""), ("hook", "helm.sh/hook: pre-upgrade")]
        .map(|(name, it)| config_map(name, it));
    release.write_chart(
        &(APP.replace("web:1", "web:2").replace("replicas: 2", "replicas: 3") + &added.concat()),
    );
    release
}

#[test]
#[ignore = "needs a cluster"]
fn a_plan_has_one_action_for_each_object() {
    let release = every_action();
    let counts = "# plan: 1 create, 1 update, 1 delete, 1 retain, 1 adopt, 1 effect, 1 runtime, 3 noop; disruption: 1 rolling, 1 unknown, 1 in-place\n";
    let text = release.chant("plan web chart --take-ownership");
    assert!(text.exits(0).stdout.starts_with(counts), "{text}");
    text.shows("--- # update, rolling: the pod template changes (image)\n");
    text.shows("+        image: web:2  # !\n").shows("+  replicas: 3\n");

    let plan = release.chant("plan web chart --take-ownership -o json").exits(0).json();
    let entry = |name: &str| {
        let name = name.replace('/', &format!("/{}/", release.name));
        plan["entries"].as_array().unwrap().iter().find(|it| it["name"] == name).unwrap().clone()
    };
    let update = entry("Deployment/web");
    assert!(
        update["action"] == "update"
            && update["ownership"] == "owned"
            && update["disruption"] == "rolling"
    );
    assert_eq!(
        update["disruptionBecause"],
        json!(["spec.template.spec.containers[name=app].image"])
    );
    assert_eq!(
        update["deltas"][0],
        json!({"path": "spec.replicas", "op": "replace", "old": 2, "new": 3})
    );
    assert!(update["queried"].as_str().unwrap().ends_with("/deployments/web"));
    assert!(
        entry("ConfigMap/stranger")["action"] == "adopt"
            && entry("ConfigMap/stranger")["ownership"] == "unknown"
    );
    assert!(
        entry("ConfigMap/fresh")["disruption"].is_null()
            && entry("Service/web")["action"] == "noop"
    );

    release.chant("plan web chart --take-ownership --owned").lacks("stranger").lacks("runtime");
    release
        .chant("plan web chart --report gitlab-mr")
        .prints("{\"create\": 1, \"update\": 1, \"delete\": 1}\n");
    release
        .chant("plan web chart --report markdown")
        .shows("will fail")
        .shows("| update | **rolling**");
}

#[test]
#[ignore = "needs a cluster"]
fn gates_close_at_their_level_or_worse_whatever_is_excluded() {
    let release = every_action();
    for (gate, code) in [
        ("rolling", 2),
        ("replace", 0),
        ("destroy", 0),
        ("unknown", 2),
        ("delete", 2),
        ("conflict", 0),
    ] {
        let flags =
            format!("--take-ownership --fail-on {gate} --exclude Deployment: --exclude ConfigMap:");
        release.chant(&format!("plan web chart {flags}")).exits(code);
    }
    release.write_chart(&APP.replace("{app: web}}", "{app: web, v: b}}"));
    release
        .chant("plan web chart --fail-on rolling -o json")
        .exits(2)
        .says("web is replace: spec.selector");
    release.chant("plan web chart --fail-on drift").exits(1);
}

#[test]
#[ignore = "needs a cluster"]
fn without_a_chart_it_plans_the_current_revision_again() {
    let annotation = "annotations: {chant/held-elsewhere: spec.minReadySeconds}";
    for release in Release::under_each_helm(&APP.replace("labels: {team: shop}", annotation)) {
        release.edit(r#"patch deployment web -p {"spec": {"minReadySeconds": 5, "paused": true}}"#);
        release
            .chant("plan web --detailed-exitcode")
            .exits(0)
            .shows("# plan: 4 noop; no disruption\n");
        let plan = release.chant("plan web -o json").json();
        assert!(
            plan["held"][0]["path"] == "spec.minReadySeconds"
                && plan["held"][0]["holders"][0]["manager"] == "kubectl-patch"
        );
        release.edit("delete service web");
        release.chant("plan web --detailed-exitcode").exits(2).shows("1 create, 3 noop");

        release.grant_reader("secrets,deployments,configmaps");
        release
            .chant("plan web --kube-as-user reader --report gitlab-mr")
            .exits(1)
            .says("web is unobserved: forbidden");
        release
            .chant("plan web --kube-as-user reader --report markdown")
            .exits(1)
            .shows("is unobserved");
    }
}
