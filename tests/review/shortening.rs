use crate::support::{diff, diff_with, many, object};

fn labelled(count: usize, version: u8) -> String {
    many(count, "Service", |_| format!("  labels: {{chart: v{version}}}"))
}

#[test]
fn a_change_that_four_objects_share_prints_once_after_their_own() {
    let new = labelled(4, 2).replacen("---", "spec: {type: NodePort}\n---", 1);
    diff(&labelled(4, 1), &new).prints(
        "
---
apiVersion: v1
kind: Service
metadata:
  name: web-0
  namespace: shop
+spec:
+  type: NodePort
--- # the same change in 4 objects
# Service/shop: web-0, web-1, web-2, web-3
metadata:
  labels:
-    chart: v1
+    chart: v2
# 4 changed
",
    );
}

#[test]
fn nothing_folds_among_three_or_under_full() {
    diff(&labelled(3, 1), &labelled(3, 2)).exits(1).lacks("the same change");
    diff_with(&labelled(9, 1), &labelled(9, 2), &["--full"])
        .shows("name: web-8")
        .lacks("the same change");
}

#[test]
fn an_object_whose_change_only_looks_alike_keeps_its_block() {
    let new = labelled(5, 2).replacen("v2", "v3", 1);
    diff(&labelled(5, 1), &new)
        .shows("+    chart: v3")
        .shows("# Service/shop: web-1, web-2, web-3, web-4\n");
    let secrets = |side| many(5, "Secret", |n| format!("data: {{a: {side}{n}}}"));
    diff(&secrets("old"), &secrets("new")).exits(1).lacks("the same change");
}

#[test]
fn a_restart_is_announced_though_its_cause_is_folded() {
    let side = |tag| {
        let body = |_| {
            format!("spec: {{template: {{spec: {{containers: [{{name: a, image: {tag}}}]}}}}}}")
        };
        many(4, "DaemonSet", body).replace("v1", "apps/v1")
    };
    let run = diff(&side("old"), &side("new"));
    run.shows(
        "       - name: a\n-        image: old\n+        image: new\n# 4 changed (4 rolling)\n",
    );
    assert_eq!(run.stdout.matches("--- # rolling").count(), 4);
}

fn definition(text: &str, kind: &str) -> String {
    let field = format!(
        "{{description: About {text}, type: {kind}, default: {{description: {text}-data}}}}"
    );
    let schema = format!("{{description: About {text}, properties: {{description: {field}}}}}");
    let body = format!("spec: {{versions: [{{name: v1, schema: {{openAPIV3Schema: {schema}}}}}]}}");
    object("apiextensions.k8s.io/v1", "CustomResourceDefinition", &body)
}

#[test]
fn a_schemas_descriptions_are_counted_but_fields_and_data_of_that_name_print() {
    let (old, new) = (definition("ash", "string"), definition("oak", "object"));
    for old in [old.as_str(), ""] {
        diff(old, &new)
            .shows("descriptions not shown: 2")
            .shows("type: object")
            .shows("oak-data")
            .lacks("About");
    }
    diff_with(&old, &new, &["--full"]).shows("About oak").lacks("not shown");
}

#[test]
fn a_change_to_descriptions_alone_is_still_a_difference() {
    let old = definition("ash", "string");
    diff(&old, &old.replace("About", "On"))
        .prints_body("# schema descriptions not shown: 2 (--full prints them)\n");
}

#[test]
fn the_count_closes_a_diff_of_several_objects_and_leaves_out_zeros() {
    let side = |n| labelled(2, 1) + &object("example.com/v1", "Widget", &format!("spec: {n}"));
    diff(&side(1), &side(2)).shows("\n# 1 changed (1 unknown), 2 unchanged\n");
    diff(&labelled(1, 1), &labelled(1, 2)).lacks("changed");
    diff(&side(1), &side(1)).is_clean();
}

#[test]
fn an_argument_keeps_its_flag_and_does_not_fold_without_it() {
    let side =
        |value| many(4, "Widget", |n| format!("args: [--flag{n}, '{value}', {}]", "x".repeat(70)));
    diff(&side(false), &side(true))
        .shows("   - --flag3\n-  - \"false\"\n")
        .lacks("the same change");
}

#[test]
fn a_shared_change_has_the_risk_of_what_it_forces() {
    let side = |n| {
        let sets = many(4, "StatefulSet", |_| format!("spec: {{serviceName: name{n}}}"))
            .replace("v1", "apps/v1");
        sets + &many(40, "ConfigMap", |at| format!("data: {{a: v{n}-{at}}}"))
    };
    diff_with(&side(1), &side(2), &["--max-tokens", "500"]).shows("+  serviceName: name2");
}
