use crate::support::{Outcome, diff, diff_with, widget};

fn side(n: u8) -> String {
    widget(&format!(
        "  labels: {{helm.sh/chart: c{n}, team: kept}}\n\
         spec: {{ports: [{{name: a, to: a{n}}}, {{name: b, to: b{n}}}], deep: {{notes: {{checksum/x: x{n}}}}}}}"
    ))
}

fn with(flags: &[&str]) -> Outcome {
    diff_with(&side(1), &side(2), flags)
}

#[test]
fn every_form_of_path_excludes_what_it_names_and_no_more() {
    let changes = ["c2", "a2", "b2", "checksum/x"];
    for (path, excluded) in [
        ("metadata.labels[\"helm.sh/chart\"]", &["c2"][..]),
        ("metadata.labels.helm.sh/chart", &["c2"]),
        ("spec.ports[1]", &["b2"]),
        ("spec.ports[name=a].to", &["a2"]),
        ("spec.ports[*].to", &["a2", "b2"]),
        ("**.notes.checksum/*", &["checksum/x"]),
        ("Widget:spec", &["a2", "b2", "checksum/x"]),
        ("Widget/web:metadata.labels", &["c2"]),
        ("Widget/other:spec", &[]),
        ("Service:", &[]),
        ("spec.port", &[]),
    ] {
        let run = with(&["--exclude", path]);
        let missing: Vec<_> = changes.into_iter().filter(|it| !run.stdout.contains(it)).collect();
        assert_eq!(missing, excluded, "for {path}");
    }
}

#[test]
fn an_object_that_is_equal_without_its_excludes_is_unchanged() {
    with(&["--exclude", "spec", "--exclude", "metadata.labels"]).is_clean();
    diff_with("", &side(1), &["--exclude", "Widget:"]).is_clean();
    diff(&widget("  generation: 1\n  resourceVersion: a"), &widget("  generation: 2")).is_clean();
}

#[test]
fn an_include_heads_the_block_and_one_that_is_absent_is_skipped() {
    with(&["--include", "metadata.labels.team", "--include", "spec.absent"])
        .shows("team: kept")
        .lacks("absent");
}

#[test]
fn a_printed_path_can_be_pasted_into_a_setting() {
    let report: serde_json::Value = serde_json::from_str(&with(&["-ojson"]).stdout).unwrap();
    let changes = report["objects"][0]["changes"].as_array().unwrap();
    assert_eq!(changes.len(), 4);
    let flags: Vec<_> =
        changes.iter().flat_map(|it| ["--exclude", it["path"].as_str().unwrap()]).collect();
    with(&flags).is_clean();
}

#[test]
fn a_malformed_path_is_an_error() {
    for path in ["spec..a", "$.spec", "/spec/a", "spec[0", "", "a/b/c/d:e", "spec[\"a]"] {
        with(&["--exclude", path]).exits(2).says("is not a path");
    }
}

#[test]
fn a_path_that_would_print_as_another_is_refused() {
    for path in [".'a", "./a", ".$.a", "$[a]", ". a"] {
        diff_with("a: 1", "a: 2", &["--exclude", path]).exits(2).says("is not a path");
    }
}

#[test]
fn a_first_key_that_starts_with_a_slash_prints_as_a_path_that_works() {
    diff_with("/a: 1", "/a: 2", &["-o", "summary"]).shows(r#": ["/a"]"#);
    diff_with("/a: 1", "/a: 2", &["--exclude", r#"["/a"]"#]).is_clean();
}
