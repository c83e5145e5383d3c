//! Values mean what Kubernetes reads them as.

use crate::support::{Sandbox, deployment, diff, object, widget};

#[test]
fn spellings_of_one_value_are_equal() {
    for (old, new) in [
        ("[yes, Off, n]", "[true, false, false]"),
        ("{on: 1}", "{'true': 1}"),
        ("[2e+06, 3.0, 5_000, 0644, 0x10]", "[2000000, 3, 5000, 420, 16]"),
        ("[=, 1:30, 2024-01-02]", "['=', '1:30', '2024-01-02']"),
        ("{a: draft, a: final}", "{a: final}"),
        ("{a: 1, b: 2}", "{b: 2, a: 1}"),
        ("[&p {a: 1}, &q {a: 2, b: 2}, {<<: [*p, *q]}]", "[{a: 1}, {a: 2, b: 2}, {a: 1, b: 2}]"),
    ] {
        diff(&widget(&format!("spec: {old}")), &widget(&format!("spec: {new}"))).is_clean();
    }
}

#[test]
fn a_change_of_type_is_a_change() {
    for (old, new) in [("1", "'1'"), ("null", "''"), ("{}", "[]"), ("{}", "null"), ("yes", "'yes'")]
    {
        diff(&widget(&format!("spec: {old}")), &widget(&format!("spec: {new}"))).exits(1);
    }
}

#[test]
fn equal_quantities_are_equal_only_where_the_server_normalises_them() {
    let limits =
        |cpu, memory| format!("{{resources: {{limits: {{cpu: {cpu}, memory: {memory}}}}}}}");
    let (old, new) = (limits("0.5", "1024Mi"), limits("500m", "1Gi"));
    let pod = |container: &str| deployment(&format!("{{containers: [{container}]}}"));
    diff(&pod(&old), &pod(&new)).is_clean();
    diff(&pod(&old), &pod(&limits("500m", "1G"))).shows("+            memory: 1G\n").lacks("cpu");
    diff(&widget(&format!("spec: {old}")), &widget(&format!("spec: {new}"))).exits(1);
    let config = |size| object("v1", "ConfigMap", &format!("data: {{memory: {size}}}"));
    diff(&config("1024Mi"), &config("1Gi")).exits(1);
}

#[test]
fn how_a_file_was_saved_changes_nothing() {
    let clean = widget("spec:\n  script: |\n    één\n    two");
    let windows = format!("\u{feff}{}", clean.replace('\n', "\r\n"));
    let utf16 = |bytes: fn(u16) -> [u8; 2]| windows.encode_utf16().flat_map(bytes).collect();
    let padded = format!("---\n# comment\n---\n{}\n---\n...\n", clean.trim_end());
    let variants: [Vec<u8>; 5] = [
        utf16(u16::to_le_bytes),
        utf16(u16::to_be_bytes),
        windows.clone().into(),
        padded.into(),
        clean.trim_end().into(),
    ];
    for variant in variants {
        Sandbox::with(&clean, variant).diff(&[]).is_clean();
    }
}

#[test]
fn the_shortcut_sees_through_a_quoted_string_that_looks_like_a_key() {
    diff("a: \"one\nb: two\"\n", "a: \"one\nb: too\"\n").exits(1).shows("+a: 'one b: too'");
}
