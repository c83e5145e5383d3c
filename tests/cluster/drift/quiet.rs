//! What the server and its controllers do to an object is never drift.

use super::{APP, WIDGET, config_map};
use crate::support::api_server::Namespace;
use crate::support::release::{HELMS, Release, await_until};

const TRAPS: &str = include_str!("../../../testdata/traps.yaml");

#[test]
#[ignore = "needs a cluster"]
fn defaults_spellings_and_controllers_cause_no_finding() {
    let cluster = Namespace::with_controllers();
    cluster.define_widget();
    for helm in HELMS {
        let release = Release::install(cluster.neighbour(), helm, &[APP, WIDGET, TRAPS].join("\n"));
        let shows =
            |what: &str, text| release.kubectl(&["get", what, "-o=yaml"]).stdout.contains(text);
        let role = format!("clusterrole/{}-sum", release.name);
        await_until(|| shows("pods", "name: web-"));
        await_until(|| shows(&role, "- pods"));
        await_until(|| shows("secret/token", "token:"));
        assert_eq!(release.findings(), ["held ClusterRole rules[0]"], "under {helm}");

        let hook = format!("validatingwebhookconfiguration {}", release.name);
        let patch =
            r#"[{"op": "add", "path": "/webhooks/0/clientConfig/caBundle", "value": "YQ=="}]"#;
        release.edit(&format!("patch {hook} --field-manager injector --type json -p {patch}"));
        release
            .chant("diff web --fail-on unclaimed")
            .exits(0)
            .shows("by injector")
            .shows("; injected");

        let children = release.chant("describe web --children -o json").exits(0).json();
        let rows = children["objects"].as_array().unwrap();
        let is_pod = |row: &&serde_json::Value| {
            row["key"].as_str().unwrap().contains(&format!("Pod/{}/web-", release.name))
        };
        let pod = rows.iter().find(is_pod).unwrap();
        assert!(
            pod["verdict"] == "runtime"
                && pod["owner"].as_str().unwrap().starts_with("ReplicaSet/")
        );
    }
}

#[test]
#[ignore = "needs a cluster"]
fn a_hook_is_missing_only_if_helm_left_it_there() {
    let hooks = [
        config_map("kept", "helm.sh/hook: pre-install, helm.sh/hook-weight: '5'"),
        config_map(
            "swept",
            "helm.sh/hook: pre-install, helm.sh/hook-delete-policy: hook-succeeded",
        ),
        config_map("waiting", "helm.sh/hook: pre-delete"),
    ];
    for release in Release::under_each_helm(&(APP.to_owned() + &hooks.concat())) {
        release.chant("diff web").prints("# 7 unchanged\n");
        release.chant("describe web").exits(0).shows("hook      unchanged  pre-install; weight 5;");
        release.edit(r#"patch configmap kept -p {"data": {"a": "c"}}"#);
        assert_eq!(release.findings(), ["drifted ConfigMap data.a"]);
        release.edit("delete configmap kept");
        assert_eq!(release.findings(), ["missing ConfigMap"]);
    }
}

#[test]
#[ignore = "needs a cluster"]
fn a_list_of_several_pages_is_read_whole_and_an_unlabelled_object_is_not_missing() {
    let many = "{{ range until 520 }}\n---\n{apiVersion: v1, kind: ConfigMap, metadata: {name: c{{ . }} }, data: {a: b}}\n{{ end }}";
    let release = Release { namespace: Namespace::new(), helm: "helm4" };
    release.write_chart(many);
    release.run_helm("install web chart --qps 1000 --burst-limit 1000").exits(0);
    release.edit(r#"patch configmap c99 -p {"data": {"a": "c"}}"#);
    release.edit("label configmap c7 app.kubernetes.io/managed-by-");
    assert_eq!(
        release.findings(),
        ["drifted ConfigMap data.a", "drifted ConfigMap metadata.labels"]
    );
    release.chant("diff web").shows("# 2 drifted, 518 unchanged");
}
