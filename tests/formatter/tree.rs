use crate::support::{deployment, diff, diff_with, object, widget};

#[test]
fn a_change_prints_under_its_header_with_breadcrumbs() {
    let side = |size| widget(&format!("spec: {{a: 1, pool: {{limits: {{x: 1}}, size: {size}}}}}"));
    diff(&side(3), &side(5)).exits(1).prints(
        "
---
apiVersion: example.com/v1
kind: Widget
metadata:
  name: web
  namespace: shop
spec:
  pool:
-    size: 3
+    size: 5
",
    );
}

#[test]
fn unmarked_lines_align_with_their_marked_siblings() {
    let side = |n| widget(&format!("spec: {{a: {n}, deep: {{er: {{b: {n}}}}}}}\ntop: {n}"));
    diff(&side(1), &side(2)).prints_body(
        "
spec:
-  a: 1
+  a: 2
   deep:
     er:
-      b: 1
+      b: 2
-top: 1
+top: 2
",
    );
}

#[test]
fn a_cluster_scoped_object_has_no_namespace_line() {
    let side = |value| format!("{{apiVersion: v1, kind: Node, metadata: {{name: a}}, x: {value}}}");
    diff(&side(1), &side(2)).exits(1).shows("  name: a\n-x: 1\n").lacks("namespace");
}

#[test]
fn context_shows_siblings_on_one_line_each() {
    let side = |n| widget(&format!("spec: {{a: 1, b: {{x: 1}}, c: {n}, d: [{{y: 1}}], e: 1}}"));
    diff_with(&side(1), &side(2), &["-C", "1"])
        .shows("spec:\n   b: {…}\n-  c: 1\n+  c: 2\n   d: […]\n")
        .lacks("e: 1");
}

#[test]
fn a_whole_object_prints_without_what_the_server_fills_in() {
    let whole = object(
        "v1",
        "Service",
        "  uid: u1\n  creationTimestamp: t1\nspec: {type: NodePort}\nstatus: {a: 1}",
    );
    diff("", &whole)
        .shows("--- # added\napiVersion: v1\n")
        .prints_body("+spec:\n+  type: NodePort\n");
    diff(&whole, "").shows("--- # removed\n").prints_body("-spec:\n-  type: NodePort\n");
}

#[test]
fn a_new_api_version_is_the_same_object() {
    let side = |version| object(version, "HorizontalPodAutoscaler", "spec: {minReplicas: 2}");
    diff(&side("autoscaling/v2beta2"), &side("autoscaling/v2"))
        .shows("-apiVersion: autoscaling/v2beta2\n+apiVersion: autoscaling/v2\n")
        .lacks("minReplicas");
}

#[test]
fn a_name_that_changes_only_in_its_hash_is_the_same_object() {
    let named = |name| object("v1", "ConfigMap", "data: {kept: x}").replace("web", name);
    diff(&named("env-7h4g9kbc52"), &named("env-m2t86cfd5b"))
        .shows("+  name: env-m2t86cfd5b")
        .lacks("kept");
    diff(&named("env-first"), &named("env-other")).shows("--- # added").shows("--- # removed");
}

#[test]
fn strings_are_quoted_where_kubernetes_would_read_them_otherwise() {
    diff(&widget("spec: {a: on, b: 1, c: x}"), &widget("spec: {a: 'on', b: '1', c: 'x: y'}"))
        .prints_body(
            "spec:\n-  a: true\n+  a: \"on\"\n-  b: 1\n+  b: \"1\"\n-  c: x\n+  c: 'x: y'\n",
        );
}

#[test]
fn colour_marks_whole_lines_and_the_words_that_changed() {
    let side = |tag| deployment(&format!("{{containers: [{{name: app, image: 'web:{tag}'}}]}}"));
    diff_with(&side("old"), &side("new"), &["--color", "always"])
        .shows("\x1b[31m-        image: web:\x1b[1mold\x1b[0m")
        .shows("\x1b[32m+        image: web:\x1b[1mnew\x1b[0m");
    diff(&side("old"), &side("new")).lacks("\x1b");
}
