//! `--source`, and what is said without it.

use serde_json::json;

use super::{installed, with_data};
use crate::support::release::Release;

fn drifted() -> Release {
    let template = with_data(
        "\n  a: {{ .Values.a }}\n  b: {{ .Values.b }}\n  c: {{ .Values.c }}\n  d: {{ .Values.d }}\n  e: fixed",
    );
    let files = [
        ("chart/templates/a.yaml", &*template),
        ("chart/values.yaml", "a: own\nb: own\nc: own\nd: own"),
        ("base.yaml", "b: base\nc: base"),
        ("prod.yaml", "\u{feff}# Production\r\nshared: &shared\r\n  c: prod\r\n<<: *shared\r\n"),
    ];
    let release = installed("helm4", &files, "-f base.yaml -f prod.yaml --set d=flag");
    release.set_data("web", json!({"a": "x", "b": "x", "c": "x", "d": "x", "e": "x"}));
    release
}

const SOURCES: &str = "--source ./chart/ --source base.yaml --source prod.yaml";

#[test]
#[ignore = "needs a cluster"]
fn the_last_file_that_sets_a_key_is_named_with_its_line() {
    let release = drifted();
    release.has_origins(
        SOURCES,
        "
data.a: value a (chart/values.yaml:1); to keep it, set a: x
data.b: value b (base.yaml:1); to keep it, set b: x
data.c: value c (prod.yaml:3); to keep it, set c: x
data.d: value d (--set); to keep it, set d: x
data.e: literal at chart/templates/a.yaml:10; make it a value, or patch it
",
    );
    let absolute = release.sandbox.path("prod.yaml");
    let report = release.chant(&format!("diff web -o json --source {}", absolute.display())).json();
    let origin = json!({"kind": "value", "keys": ["c"], "setBy": "file", "file": "prod.yaml", "line": 3, "column": 3, "text": "c: prod"});
    assert_eq!(report["reconcile"][2]["origin"], origin);
    release.chant("diff web").shows("a (the chart's default)").shows("b (set for the release)");
    release.chant(&format!("diff web {SOURCES}")).lacks("differs from");
}

#[test]
#[ignore = "needs a cluster"]
fn a_source_that_disagrees_with_the_release_is_pointed_out_and_not_trusted() {
    let release = drifted();
    release
        .sandbox
        .write("base.yaml", "c: base\nb: edited")
        .write("chart/templates/a.yaml", with_data("\n  e: {{ .Values.a }}"));
    let outcome = release.chant(&format!("diff web {SOURCES}"));
    outcome
        .shows("# base.yaml differs from the release's values in b (line 2);")
        .shows("value b (set for the release)");
    outcome
        .shows("# chart differs from the release in templates/a.yaml;")
        .shows("literal at web/templates/a.yaml:10");
}

#[test]
#[ignore = "needs a cluster"]
fn an_unusable_source_is_an_error_that_names_it() {
    let release = drifted();
    release
        .sandbox
        .write("bad.yaml", "a: b\npassword: [walnut")
        .write("list.yaml", "- a")
        .write("bad.tgz", "text");
    for (source, words) in [
        ("bad.yaml", "bad.yaml: line 3"),
        ("list.yaml", "no values file"),
        ("absent.yaml", "absent.yaml: "),
        ("bad.tgz", "bad.tgz: "),
        ("chart/templates", "no Chart.yaml"),
        ("chart --source chart", "one chart"),
    ] {
        release.chant(&format!("diff web --source {source}")).exits(1).says(words).lacks("walnut");
    }
}

#[test]
#[ignore = "needs a cluster"]
fn helm_runs_only_for_drift_whose_origins_are_wanted_and_its_folder_is_private_and_removed() {
    let release = drifted();
    let spy = r#"for last; do :; done; ls -ld "$last" >>calls; exec helm4 "$@""#;
    release.sandbox.write_script("spy", spy);
    let calls = |flags: &str| {
        release.sandbox.write("calls", "");
        crate::support::run(
            release.chant_command(&format!("diff {flags}")).env("HELM_BIN", "./spy"),
        )
        .exits(0);
        release.sandbox.read("calls")
    };
    assert_eq!(calls("web --no-origins") + &calls("web --exclude data"), "");
    let folders = calls("web");
    assert!(!folders.is_empty());
    for line in folders.lines() {
        assert!(
            line.starts_with("drwx------")
                && !std::path::Path::new(line.rsplit(' ').next().unwrap()).exists(),
            "{line}"
        );
    }
}
