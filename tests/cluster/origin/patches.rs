//! `--values-patch`, and edits in lists.

use serde_json::json;

use super::{installed, with_data};
use crate::support::release::HELMS;

const DEPLOYMENT: &str = r#"
apiVersion: apps/v1
kind: Deployment
metadata:
  name: web
spec:
  replicas: {{ .Values.replicas }}
  selector: {matchLabels: {app: web}}
  template:
    metadata:
      labels:
        app: web
        {{- toYaml .Values.labels | nindent 8 }}
    spec:
      containers:
      - name: app
        image: {{ .Values.image.repository }}:{{ .Values.image.tag | default .Chart.AppVersion }}
        args:
        - --verbose
        - --port={{ .Values.port }}
        {{- range .Values.extraArgs }}
        - {{ . }}
        {{- end }}
        env: {{- toYaml .Values.env | nindent 8 }}
        resources: {{- toYaml .Values.resources | nindent 10 }}
"#;

const VALUES: &str = "
replicas: 2
image: {repository: example.com/web, tag: ''}
port: 80
extraArgs: []
labels: {team: shop, tier: front}
env: [{name: MODE, value: live}, {name: ZONE, value: eu}, {name: OLD, value: x}]
resources: {limits: {cpu: 0.5}}
";

#[test]
#[ignore = "needs a cluster"]
fn after_an_upgrade_with_the_patch_the_hot_fixes_are_declared() {
    for helm in HELMS {
        let release = installed(
            helm,
            &[("chart/templates/a.yaml", DEPLOYMENT), ("chart/values.yaml", VALUES)],
            "",
        );
        release.edit("scale deployment web --replicas 5");
        release.edit("set image deployment/web app=example.org/fixed:1.5");
        release.edit("set env deployment/web ZONE=us OLD-");
        release.edit("set resources deployment web --limits cpu=750m");
        let container = "/spec/template/spec/containers/0";
        let edits = json!([
            {"op": "replace", "path": format!("{container}/args/1"), "value": "--port=81"},
            {"op": "add", "path": format!("{container}/args/-"), "value": "--trace"},
            {"op": "remove", "path": "/spec/template/metadata/labels/tier"},
        ]);
        release.edit(&format!("patch deployment web --type json -p {edits}"));
        let patch = release.chant("diff web --values-patch");
        assert!(patch.exits(0).stderr.is_empty(), "{patch}");
        patch
            .shows("replicas: 5\n")
            .shows("  tag: \"1.5\"\n")
            .shows("  tier: null\n")
            .lacks("team");

        release.sandbox.write("patch.yaml", &patch.stdout);
        let before = release.kubectl(&["get", "deployment/web", "-o=jsonpath={.spec}"]).stdout;
        release.run_helm("upgrade web chart -f patch.yaml").exits(0);
        release.kubectl(&["get", "deployment/web", "-o=jsonpath={.spec}"]).prints(&before);
        release.chant("diff web").prints("# 1 unchanged\n");
        release.chant("diff web --values-patch").prints("{}\n");
    }
}

#[test]
#[ignore = "needs a cluster"]
fn what_cannot_be_kept_is_left_out_and_named() {
    let template = with_data(
        "\n  a: {{ .Values.shared }}\n  b: {{ .Values.shared }}\n  fixed: one\n  size: '{{ .Values.size }}'",
    );
    let schema = r#"{"properties": {"size": {"type": "integer", "maximum": 9}}}"#;
    let files = [
        ("chart/templates/a.yaml", &*template),
        ("chart/values.yaml", "{shared: x, size: 1}"),
        ("chart/values.schema.json", schema),
    ];
    let release = installed("helm3", &files, "");
    release.set_data("web", json!({"a": "left", "b": "right", "fixed": "two", "size": "50"}));
    let patch = release.chant("diff web --values-patch");
    patch
        .exits(0)
        .prints("shared: right\n")
        .says("data.a: left out, as it clashes with another edit");
    patch.says("data.fixed: left out, as it is fixed at web/templates/a.yaml:8");
    patch
        .says("data.size: left out, as no edit was found")
        .says("data.b: kept, which also moves ConfigMap/web:data.a");
}

#[test]
#[ignore = "needs a cluster"]
fn no_secret_is_printed_in_an_origin_an_edit_or_a_patch() {
    let secret = "
apiVersion: v1
kind: Secret
metadata: {name: web}
data: {login: {{ .Values.login | b64enc }} }
stringData: {pin: almond, other: {{ (index .Values.users 0).word }} }
";
    let config = with_data("\n  user: {{ (index .Values.users 0).name }}");
    let values = "login: walnut # was hazel\nusers: [{name: ann, word: cherry}]\nenv: [{name: A, value: b}, {name: DB_PASSWORD, value: cashew}]";
    let files = [
        ("chart/templates/a.yaml", DEPLOYMENT),
        ("chart/templates/b.yaml", secret),
        ("chart/templates/c.yaml", &config),
        ("chart/values.yaml", VALUES),
        ("prod.yaml", values),
    ];
    let release = installed("helm4", &files, "-f prod.yaml");
    release.edit(r#"patch secret web -p {"stringData": {"login": "pecan", "pin": "peanut"}}"#);
    release.edit("set env deployment/web A=c");
    release.set_data("web", json!({"user": "bob"}));
    for flags in ["", "-o json", "-o markdown", "--values-patch"] {
        let outcome = release.chant(&format!("diff web --source chart --source prod.yaml {flags}"));
        for secret in
            ["walnut", "hazel", "cherry", "cashew", "almond", "pecan", "peanut", "cGVjYW4"]
        {
            outcome.exits(0).lacks(secret);
        }
    }
    release
        .chant("diff web --source prod.yaml")
        .shows("# data.login: value login (prod.yaml:1); to keep it, give login the live value");
    release
        .chant("diff web --values-patch")
        .prints("{}\n")
        .says("data.login: left out, as it is secret");
    release.chant("diff web --values-patch --show-secrets").shows("login: pecan\n");
}
