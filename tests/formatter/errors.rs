use std::process::Stdio;

use crate::support::{FORMATTER, Sandbox, diff, diff_with, many, run, widget};

#[test]
fn a_broken_document_is_named_and_the_others_still_print() {
    let old = many(2, "ConfigMap", |_| "data: {a: ash}".into());
    let new = many(2, "ConfigMap", |n| ["data: {a: oak}", "data:\n\ta: b"][n].into());
    diff(&old, &new)
        .exits(2)
        .shows("+  a: oak")
        .says("new.yaml: line 14: YAML is indented with spaces")
        .says("ConfigMap/shop/web-1 was not compared")
        .lacks("removed");
}

#[test]
fn a_failed_read_never_looks_clean() {
    diff("a: [", "a: [").exits(2).says("old.yaml: line 2").says("new.yaml: line 2");
    diff_with("a: [", "a: [", &["-ojson"]).exits(2).shows("\"old.yaml: line 2");
    diff_with("a: [", "a: [", &["-omarkdown"]).exits(2).shows("incomplete").lacks("No differences");
    Sandbox::with("a: 1", "")
        .formatter(&["old.yaml", "absent.yaml"])
        .exits(2)
        .says("absent.yaml: No such file")
        .prints("");
}

#[test]
fn each_cause_is_named() {
    for (text, cause) in [
        (&b"a: caf\xe9\n"[..], "line 1: the text is neither UTF-8"),
        (b"a: 1\nb: \x01\n", "line 2: a control character"),
        (b"a: {{ .Values.a }}\n", "unrendered template"),
        (b"a: 1\n---b: 2\n", "line 2: `---` runs into"),
        (b"a: [!b, c]\n", "line 1: invalid YAML"),
        (b"a: .inf\n", "no infinity"),
    ] {
        Sandbox::with("", text).diff(&[]).exits(2).says(cause).lacks("panicked");
    }
}

#[test]
fn nesting_is_refused_past_its_limit() {
    let flow = |depth, leaf| format!("{}{leaf}{}", "[".repeat(depth), "]".repeat(depth));
    let block = |depth, leaf| format!("{}{leaf}", "- ".repeat(depth));
    for nested in [flow, block] {
        diff(&nested(200, 1), &nested(200, 2)).exits(1);
        for depth in [201, 100_000] {
            diff("", &nested(depth, 1)).exits(2).says("limit of 200");
        }
    }
}

#[test]
fn an_alias_bomb_is_refused() {
    let levels = (1..30).map(|n| format!("a{n}: &a{n} [*a{0}, *a{0}, *a{0}]\n", n - 1));
    diff("", &format!("a0: &a0 x\n{}", levels.collect::<String>()))
        .exits(2)
        .says("limit of 1000000 nodes");
}

#[test]
fn a_file_is_refused_past_its_size_limit() {
    let sandbox = Sandbox::with("", "");
    std::fs::File::create(sandbox.path("new.yaml")).unwrap().set_len((256 << 20) + 1).unwrap();
    sandbox.diff(&[]).exits(2).says("limit of 256 MiB");
}

#[test]
fn a_closed_pipe_ends_quietly() {
    let sandbox = Sandbox::with("", widget(""));
    let (reader, writer) = std::io::pipe().unwrap();
    drop(reader);
    let outcome =
        run(sandbox.command(FORMATTER).args(["old.yaml", "new.yaml"]).stdout(Stdio::from(writer)));
    assert_eq!(outcome.exits(1).stderr, "");
}

#[test]
fn a_tab_and_a_markdown_fence_are_named() {
    diff("a: 1", "a:\n\tb: 1").exits(2).says("line 2: YAML is indented with spaces");
    diff("a: 1", "```yaml\na: 1\n```").exits(2).says("line 1: this is a Markdown fence");
}
