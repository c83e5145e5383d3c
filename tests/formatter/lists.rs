use crate::support::{Outcome, diff, widget};

fn diff_lists(key: &str, old: &str, new: &str) -> Outcome {
    let side = |items| widget(&format!("spec:\n  {key}: [{items}]"));
    diff(&side(old), &side(new))
}

#[test]
fn items_with_one_name_each_keep_their_edit() {
    let side =
        |a, b| format!("{{name: Q, value: {a}}}, {{name: Z, value: z}}, {{name: Q, value: {b}}}");
    diff_lists("env", &side("ash", "elm"), &side("oak", "fir")).prints_body(
        "
spec:
  env:
   - name: Q
-    value: ash
+    value: oak
   - name: Q
-    value: elm
+    value: fir
",
    );
}

#[test]
fn mounts_go_by_path_and_not_by_name() {
    let side =
        |path| format!("{{name: conf, mountPath: {path}}}, {{name: conf, mountPath: /kept}}");
    diff_lists("volumeMounts", &side("/one"), &side("/two"))
        .shows("/one")
        .shows("/two")
        .lacks("/kept");
}

#[test]
fn ports_go_by_number_and_protocol() {
    let tcp = "{name: stream, port: 53}";
    diff_lists("ports", tcp, &format!("{{name: packet, port: 53, protocol: UDP}}, {tcp}"))
        .prints_body("spec:\n  ports:\n+  - name: packet\n+    port: 53\n+    protocol: UDP\n");
}

#[test]
fn one_insertion_among_items_without_keys_is_one_addition() {
    diff_lists("rules", "{to: a}, {to: b}", "{to: c}, {to: a}, {to: b}")
        .prints_body("spec:\n  rules:\n+  - to: c\n");
}

#[test]
fn an_item_without_a_key_shows_its_other_fields_and_keeps_its_dash_on_one() {
    diff_lists("pools", "{size: 1, zone: east}", "{size: 2, zone: east}")
        .prints_body("spec:\n  pools:\n   - zone: east\n-    size: 1\n+    size: 2\n");
}

#[test]
fn no_more_than_eight_lines_say_which_item_is_meant() {
    let fields: String = (0..20).map(|n| format!("f{n}: x, ")).collect();
    let run =
        diff_lists("pools", &format!("{{{fields} size: 1}}"), &format!("{{{fields} size: 2}}"));
    assert_eq!(run.stdout.matches(": x\n").count(), 8, "{run}");
}

#[test]
fn a_new_order_is_a_change() {
    diff_lists(
        "initContainers",
        "{name: a, image: kept}, {name: b}",
        "{name: b}, {name: a, image: kept}",
    )
    .shows("-  - name: a # moved from [0]\n+  - name: a # moved to [1]\n")
    .lacks("kept");
}

#[test]
fn a_short_list_of_scalars_is_one_line_and_a_long_one_shows_only_what_changed() {
    diff_lists("verbs", "get", "get, list")
        .shows("-  verbs: [\"get\"]\n+  verbs: [\"get\", \"list\"]\n");
    let long: String = (0..20).map(|n| format!("item{n}, ")).collect();
    diff_lists("verbs", &long, &format!("{long} last")).prints_body("spec:\n  verbs:\n+  - last\n");
}
