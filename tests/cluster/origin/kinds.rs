//! Each way in which a chart can write a field.

use serde_json::json;

use super::{installed, with_data};
use crate::support::release::HELMS;

#[test]
#[ignore = "needs a cluster"]
fn values_are_followed_through_helpers_tpl_defaults_and_joined_strings() {
    let template = with_data(
        r#"
  plain: {{ .Values.plain | quote }}
  helper: {{ include "label" . }}
  templated: {{ tpl .Values.greeting . }}
  fallback: {{ .Values.tag | default .Chart.AppVersion | quote }}
  undeclared: {{ .Values.mode | default "calm" }}
  joined: {{ .Values.db.host }}:{{ .Values.db.port }}
  coded: {{ .Values.coded | upper }}
  {{- with .Values.db }}
  scoped: {{ .user }}
  {{- end }}
  {{- toYaml .Values.extra | nindent 2 }}"#,
    );
    let values = "
decoy: same
plain: same
label: same
name: world
greeting: 'hello {{ .Values.name }}'
tag: ''
db: {host: pg, port: 5432, user: same}
coded: abc
extra:
  passed: same
";
    let helper = r#"{{ define "label" }}x-{{ .Values.label }}{{ end }}"#;
    for helm in HELMS {
        let files = [
            ("chart/templates/a.yaml", &*template),
            ("chart/values.yaml", values),
            ("chart/templates/_h.tpl", helper),
        ];
        let release = installed(helm, &files, "");
        release.set_data("web", json!({
            "plain": "a", "helper": "x-b", "templated": "hello c", "fallback": "1.5", "undeclared": "e",
            "joined": "pg:6432", "coded": "XYZ", "scoped": "g", "passed": "h",
        }));
        release.has_origins("--source chart", r#"
data.coded: value coded (chart/values.yaml:8); to keep it, set coded: XYZ
data.fallback: value tag (chart/values.yaml:6); to keep it, set tag: "1.5"
data.helper: value label (chart/values.yaml:3); to keep it, set label: b
data.joined: value db.port (chart/values.yaml:7), db.host (chart/values.yaml:7); to keep it, set db.port: 6432
data.passed: value extra.passed (chart/values.yaml:10); to keep it, set extra.passed: h
data.plain: value plain (chart/values.yaml:2); to keep it, set plain: a
data.scoped: value db.user (chart/values.yaml:7); to keep it, set db.user: g
data.templated: value name (chart/values.yaml:4); to keep it, set name: c
data.undeclared: value mode (not set); to keep it, set mode: e
"#);
    }
}

#[test]
#[ignore = "needs a cluster"]
fn a_value_that_only_equals_a_literal_is_no_evidence_and_one_that_picks_a_branch_is() {
    let template = with_data(
        r#"
  level: info
  other: {{ .Values.level }}
  release: {{ .Release.Name }}
  {{- if .Values.tls }}
  scheme: https
  {{- else }}
  scheme: http
  {{- end }}
  inline: {{ ternary "yes" "no" .Values.loud | quote }}
  {{- if .Values.banner }}
  banner: welcome
  {{- end }}
  file: |
    size = {{ .Values.size }}
    colour = red"#,
    );
    let values = "{level: info, tls: false, loud: true, banner: true, size: 3}";
    let release = installed(
        "helm4",
        &[("chart/templates/a.yaml", &template), ("chart/values.yaml", values)],
        "",
    );
    release.set_data(
        "web",
        json!({
            "level": "debug", "release": "x", "scheme": "https", "inline": "no", "banner": null,
            "file": "size = 3\ncolour = blue\n",
        }),
    );
    release.has_origins(
        "",
        "
data.banner: value banner (the chart's default); to keep it, set banner: false
data.file: literal at web/templates/a.yaml:20; make it a value, or patch it
data.inline: value loud (the chart's default); to keep it, set loud: false
data.level: literal at web/templates/a.yaml:6; make it a value, or patch it
data.release: literal at web/templates/a.yaml:8; make it a value, or patch it
data.scheme: value tls (the chart's default); to keep it, set tls: true
",
    );
}

#[test]
#[ignore = "needs a cluster"]
fn plain_manifests_and_whole_objects_in_values_are_direct() {
    let extras = "{{ range .Values.extraObjects }}\n---\n{{ if kindIs \"string\" . }}{{ tpl . $ }}{{ else }}{{ toYaml . }}{{ end }}\n{{ end }}";
    let values = "
extraObjects:
- apiVersion: v1
  kind: ConfigMap
  metadata: {name: tree}
  data:
    b: two
- |
  apiVersion: v1
  kind: ConfigMap
  metadata: {name: text}
  data:
    c: three
";
    let files = [
        ("chart/templates/a.yaml", &*with_data("\n  a: one")),
        ("chart/templates/b.yaml", extras),
        ("prod.yaml", values),
    ];
    let release = installed("helm3", &files, "-f prod.yaml");
    for (name, key) in [("web", "a"), ("tree", "b"), ("text", "c")] {
        release.set_data(name, json!({key: "new"}));
    }
    release.has_origins(
        "--source chart --source prod.yaml",
        "
data.a: direct at chart/templates/a.yaml:6; change it there
data.b: direct extraObjects[0].data.b (prod.yaml:6); change it there
data.c: direct extraObjects[1] (prod.yaml:7); change it there
",
    );
}

#[test]
#[ignore = "needs a cluster"]
fn subcharts_and_globals_are_traced_when_their_source_is_at_hand() {
    let own = with_data("\n  zone: {{ .Values.global.zone }}");
    let sub = with_data(
        "\n  size: {{ .Values.size | quote }}\n  zone: {{ .Values.global.zone }}\n  fixed: one",
    )
    .replace("web", "db");
    let files = [
        (
            "chart/Chart.yaml",
            "{apiVersion: v2, name: web, version: 1.0.0, dependencies: [{name: pg, alias: db, version: 1.0.0}]}",
        ),
        ("chart/values.yaml", "global:\n  zone: eu"),
        ("chart/templates/a.yaml", &own),
        ("pg/Chart.yaml", "{apiVersion: v2, name: pg, version: 1.0.0}"),
        ("pg/values.yaml", "# How many.\nsize: 3"),
        ("pg/templates/a.yaml", &sub),
    ];
    let release = crate::support::release::Release {
        namespace: crate::support::api_server::Namespace::new(),
        helm: "helm3",
    };
    files.iter().for_each(|(name, text)| _ = release.sandbox.write(name, text));
    release.run_helm("package pg --destination chart/charts").exits(0);
    release.run_helm("install web chart").exits(0);
    release.set_data("db", json!({"size": "4", "zone": "us", "fixed": "two"}));
    release.has_origins("--source chart", "
data.fixed: literal at chart/charts/pg-1.0.0.tgz/templates/a.yaml:8; make it a value, or patch it
data.size: value db.size (chart/charts/pg-1.0.0.tgz/values.yaml:2); to keep it, set db.size: 4
data.zone: value global.zone (chart/values.yaml:2); to keep it, set global.zone: us, which also moves ConfigMap/web:data.zone
");
    assert!(
        release
            .origins("")
            .iter()
            .all(|line| line.contains("unknown, as it needs a subchart's source"))
    );
}

#[test]
#[ignore = "needs a cluster"]
fn a_removed_block_a_changed_port_and_a_default_in_a_loop_name_the_right_key() {
    let service = "
apiVersion: v1
kind: Service
metadata:
  name: web
spec:
  ports:
    {{- range $name, $config := .Values.ports }}
    - name: {{ $config.label }}
      port: {{ $config.port }}
      targetPort: {{ default $name $config.target }}
    {{- end }}
---
apiVersion: v1
kind: PodTemplate
metadata:
  name: web
template:
  spec:
    containers:
      - name: app
        image: web
        {{- if .Values.probe.enabled }}
        livenessProbe:
          {{- toYaml .Values.probe.spec | nindent 10 }}
        {{- end }}
";
    let values = "{ports: {web: {label: a, port: 80}, admin: {label: b, port: 81}}, probe: {enabled: true, spec: {tcpSocket: {port: 80}, periodSeconds: 3}}}";
    let release = installed(
        "helm4",
        &[("chart/templates/a.yaml", service), ("chart/values.yaml", values)],
        "",
    );
    release.edit(r#"patch service web --type json -p [{"op": "replace", "path": "/spec/ports/0/port", "value": 82}, {"op": "replace", "path": "/spec/ports/1/targetPort", "value": "http"}]"#);
    release.edit(r#"patch podtemplate web --type json -p [{"op": "remove", "path": "/template/spec/containers/0/livenessProbe"}]"#);
    let origins = release.origins("");
    let expected =
        ["set ports.web.target: http", "set ports.admin.port: 82", "livenessProbe: value probe."];
    assert!(
        !origins.concat().contains("also moves")
            && origins.len() == 3
            && origins.iter().zip(expected).all(|(it, part)| it.contains(part)),
        "{origins:#?}"
    );
}

#[test]
#[ignore = "needs a cluster"]
fn a_field_keeps_its_line_beside_a_checksum_of_a_template_that_has_drifted_too() {
    let sum = r#"{{ include (print $.Template.BasePath "/a.yaml") . | sha256sum }}"#;
    let other = with_data(&format!("\n  sum: {sum}\n  fixed: one")).replace("web", "other");
    let files = [
        ("chart/templates/a.yaml", &*with_data("\n  a: {{ .Values.a | default \"b\" }}")),
        ("chart/templates/b.yaml", &other),
    ];
    let release = installed("helm4", &files, "");
    release.set_data("web", json!({"a": "x"}));
    release.set_data("other", json!({"sum": "x", "fixed": "two"}));
    release
        .chant("diff web")
        .shows("data.fixed: literal at web/templates/b.yaml:7")
        .shows("data.sum: unknown, as it is a checksum");
}
