use crate::support::{FORMATTER, Sandbox, diff, object, widget};

fn config(name: &str, value: &str) -> String {
    object("v1", "ConfigMap", &format!("data: {{a: {value}}}")).replace("web", name)
}

#[test]
fn documents_pair_by_identity_in_any_order() {
    let (first, second) = (config("a", "'x\n\n  ---'"), config("b", "z"));
    diff(&format!("{first}---\n{second}"), &format!("---\n{second}---\n# none\n---\n{first}"))
        .is_clean();
}

#[test]
fn group_and_namespace_are_part_of_identity() {
    for other in [widget("").replace("example", "other"), widget("").replace("shop", "bank")] {
        diff(&widget(""), &other).shows("1 added").shows("1 removed");
    }
}

#[test]
fn lists_and_json_hold_objects_too() {
    let item = r#"{"metadata": {"name": "a", "namespace": "shop"}, "data": {"a": "x"}}"#;
    let whole = item.replacen('{', r#"{"apiVersion": "v1", "kind": "ConfigMap", "#, 1);
    for text in [
        whole.clone(),
        format!("[{whole}]"),
        format!("apiVersion: v1\nkind: List\nitems: [{whole}]"),
        format!(r#"{{"apiVersion": "v1", "kind": "ConfigMapList", "items": [{item}]}}"#),
    ] {
        diff(&config("a", "x"), &text).is_clean();
    }
}

#[test]
fn two_objects_with_one_identity_lose_nothing() {
    let side = |first, second| format!("{}---\n{}", config("a", first), config("a", second));
    diff(&side("ash", "elm"), &side("oak", "elm"))
        .shows("# object 1 with this identity")
        .shows("oak");
    diff(&side("ash", "elm"), &side("elm", "ash")).exits(1);
    diff(&side("ash", "elm"), &config("a", "elm")).shows("--- # removed").shows("ash");
}

#[test]
fn other_yaml_goes_by_its_file_name() {
    diff("image: {tag: a}\n", "image: {tag: b}\n")
        .prints("---\n# file: old.yaml -> new.yaml\nimage:\n-  tag: a\n+  tag: b\n");
}

#[test]
fn objects_pair_across_nested_folders_and_other_files_are_only_named() {
    let sandbox = Sandbox::new();
    sandbox
        .write("old/all.yaml", config("a", "ash"))
        .write("new/deep/er/a.yml", config("a", "oak"));
    sandbox.write("old/.env", "PIN=walnut1").write("new/.env", "PIN=walnut2");
    sandbox
        .formatter(&["old", "new"])
        .exits(1)
        .shows("-  a: ash\n+  a: oak\n")
        .shows("# file: .env")
        .lacks("walnut");
}

#[test]
fn a_dash_is_standard_input() {
    let sandbox = Sandbox::with(config("a", "ash"), "");
    sandbox
        .feed(sandbox.command(FORMATTER).args(["old.yaml", "-"]), &config("a", "oak"))
        .shows("+  a: oak");
    sandbox.formatter(&["-", "-"]).exits(2).says("only one");
}

#[test]
fn in_kubectls_folders_an_empty_or_absent_file_is_an_absent_object() {
    let sandbox = Sandbox::new();
    sandbox
        .write("LIVE-1/v1.ConfigMap.shop.a", "")
        .write("MERGED-2/v1.ConfigMap.shop.a", config("a", "x"));
    sandbox.write("LIVE-1/v1.ConfigMap.shop.b", config("b", "x"));
    sandbox
        .formatter(&["LIVE-1", "MERGED-2", "-u", "-N", "-r"])
        .exits(1)
        .shows("# 1 added, 1 removed");
}

#[test]
fn no_objects_from_kubectl_is_an_error() {
    let sandbox = Sandbox::new();
    ["LIVE-1", "MERGED-2"].iter().for_each(|name| std::fs::create_dir(sandbox.path(name)).unwrap());
    sandbox.formatter(&["LIVE-1", "MERGED-2"]).exits(2).says("kubectl passed no objects");
}
