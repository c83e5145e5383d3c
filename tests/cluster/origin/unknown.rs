//! Origins that cannot be known.

use serde_json::json;

use super::{installed, with_data};
use crate::support::run;

#[test]
#[ignore = "needs a cluster"]
fn what_is_random_looked_up_or_a_checksum_is_unknown_and_says_why() {
    let own = with_data("\n  random: {{ randAlpha 9 }}\n  sum: {{ .Values.a | sha256sum }}");
    let looked_up = with_data(
        r#"
  found: {{ dig "metadata" "uid" .Values.a (lookup "v1" "Namespace" "" "default") }}"#,
    )
    .replace("web", "other");
    let files = [
        ("chart/templates/a.yaml", &*own),
        ("chart/templates/b.yaml", &looked_up),
        ("chart/values.yaml", "a: b"),
    ];
    let release = installed("helm3", &files, "");
    release.set_data("web", json!({"random": "x", "sum": "x"}));
    release.set_data("other", json!({"found": "x"}));
    release.edit("label configmap web app.kubernetes.io/managed-by=me --overwrite");
    let report = release.chant("diff web -o json").json();
    let origins = report["reconcile"].as_array().unwrap().iter().map(|it| &it["origin"]);
    let mut reasons: Vec<_> =
        origins.map(|it| format!("{} {}", it["kind"], it["reason"]).replace('"', "")).collect();
    reasons.sort();
    assert_eq!(
        reasons,
        ["unknown checksum", "unknown looked-up", "unknown not-rendered", "unknown random"]
    );
    release.chant("diff web").shows("as a fallback,").lacks("to keep it");
}

#[test]
#[ignore = "needs a cluster"]
fn drift_is_still_reported_without_the_time_or_the_helm_to_trace_it() {
    let release = installed(
        "helm4",
        &[("chart/templates/a.yaml", &with_data("\n  a: {{ .Values.a }}"))],
        "--set a=b",
    );
    release.set_data("web", json!({"a": "x"}));
    release
        .chant("diff web --origins-timeout 0.001")
        .exits(0)
        .shows("+  a: x")
        .shows("unknown, as the search ran out of time");
    let without_helm = run(release.chant_command("diff web").env("HELM_BIN", "absent"));
    without_helm.exits(0).shows("+  a: x").shows("unknown, as Helm cannot be run");
}
