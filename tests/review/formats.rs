use serde_json::json;

use super::json_report;
use crate::support::{Sandbox, diff_with, many, object, run, widget};

#[test]
fn json_has_each_changes_path_and_whole_values() {
    let old =
        widget("spec: {gone: null, size: 1, text: \"a\\nb\\n\", steps: [{name: p}, {name: q}]}");
    let new =
        widget("spec: {size: 2, text: \"a\\nc\", steps: [{name: q}, {name: p}], new: {a: [1]}}");
    let report = json_report(&old, &new);
    let identity = json!({"apiVersion": "example.com/v1", "kind": "Widget", "namespace": "shop", "name": "web"});
    assert_eq!(report["objects"][0]["identity"], identity);
    assert_eq!(
        report["objects"][0]["changes"],
        json!([
            {"path": "spec.gone", "op": "remove", "old": null},
            {"path": "spec.size", "op": "replace", "old": 1, "new": 2},
            {"path": "spec.text", "op": "replace", "old": "a\nb\n", "new": "a\nc"},
            {"path": "spec.steps[name=p]", "op": "move", "from": 0, "to": 1},
            {"path": "spec.new", "op": "add", "new": {"a": [1]}},
        ])
    );
}

#[test]
fn json_and_markdown_say_when_nothing_differs() {
    diff_with(&widget(""), &widget(""), &["-ojson"]).exits(0).shows("\"objects\": []");
    diff_with(&widget(""), &widget(""), &["-omarkdown"])
        .exits(0)
        .prints("**No differences** (1 unchanged)\n");
}

#[test]
fn no_value_or_name_breaks_out_of_markdown() {
    let hostile =
        widget("spec: \"a\\n```\\n````\\n</details>\"").replace("web", "'a|b</code>@all'");
    let run = diff_with("", &hostile, &["-omarkdown"]);
    run.shows("\n`````diff\n")
        .shows("| <code>Widget/shop/a&#124;b&#60;/code&#62;&#64;all</code> |");
    assert!(run.stdout.ends_with("\n`````\n"));
}

#[test]
fn markdown_folds_away_past_twenty_objects_and_fits_a_comment() {
    let page = |count| {
        let side = |word: &str| {
            many(count, "ConfigMap", |n| format!("data: {{a: {}}}", format!("{word}{n}").repeat(9)))
        };
        diff_with(&side("ash"), &side("oak"), &["-omarkdown"])
    };
    page(20).lacks("<details>");
    page(21).shows("<details><summary><code>ConfigMap/shop/web-20</code>").lacks("Too long");
    let long = page(3000);
    assert!((50_000..=65_536).contains(&long.shows("**Too long to show whole:**").stdout.len()));
}

#[test]
fn a_unified_diff_patches_the_old_document_into_the_new() {
    let side = |changed: &[usize]| {
        let line = |n| {
            format!(
                "  key{n}:{}\n",
                if changed.contains(&n) { "\n    one: 1\n    two: 2" } else { " same" }
            )
        };
        object(
            "v1",
            "ConfigMap",
            &format!("data:\n{}", (0..40).map(line).collect::<String>().trim_end()),
        )
    };
    let sandbox = Sandbox::with(side(&[5]), side(&[0, 20, 22, 39]));
    let diff = sandbox.diff(&["-ounified"]);
    diff.shows("\n--- LIVE/v1.ConfigMap.shop.web\n+++ MERGED/v1.ConfigMap.shop.web\n@@ -")
        .lacks("key12");
    sandbox.write("v1.ConfigMap.shop.web", side(&[5])).write("diff", &diff.stdout);
    run(sandbox.command("git").args(["apply", "diff"])).exits(0);
    assert_eq!(sandbox.read("v1.ConfigMap.shop.web"), side(&[0, 20, 22, 39]));
}

#[test]
fn a_unified_diff_marks_every_kind_of_change() {
    let unified = |old: &str, new: &str| diff_with(&widget(old), &widget(new), &["-ounified"]);
    unified("a: '{\"b\": 1}'", "a: '{\"b\":1}'").shows("\n+a: # the same JSON");
    unified("a: [{name: p, b: 1}, {name: q}]", "a: [{name: q}, {name: p, b: 2}]")
        .shows("\n+    b: 2\n");
    diff_with("", &widget(""), &["-ounified"])
        .shows("--- /dev/null\n")
        .shows("@@ -0,0 +1,5 @@\n+apiVersion");
}

#[test]
fn the_summary_has_a_line_for_each_object() {
    let side = |n| many(4, "Service", |_| format!("  labels: {{a: v{n}}}"));
    let line = |n| {
        format!("changed Service/shop/web-{n}: metadata.labels.a # in-place: nothing restarts\n")
    };
    diff_with(&side(1), &side(2), &["-osummary"])
        .prints(&((0..4).map(line).collect::<String>() + "# 4 changed\n"));
}
