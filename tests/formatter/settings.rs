use crate::support::{FORMATTER, Outcome, Sandbox, object, run, widget};

fn sandbox() -> Sandbox {
    Sandbox::with(widget("spec: {a: 1, b: 1}"), widget("spec: {a: 2, b: 2}"))
}

fn with_variables(sandbox: &Sandbox, variables: &[(&str, &str)], flags: &[&str]) -> Outcome {
    run(sandbox
        .command(FORMATTER)
        .envs(variables.iter().copied())
        .args(["old.yaml", "new.yaml"])
        .args(flags))
}

#[test]
fn a_flag_beats_a_variable_which_beats_the_file() {
    let sandbox = sandbox();
    sandbox.write("chant.yaml", "helm_diff_format: summary");
    let json = [("HELM_DIFF_FORMAT", "json")];
    sandbox.diff(&[]).shows("changed Widget/shop/web");
    with_variables(&sandbox, &json, &[]).shows("\"version\": 1");
    with_variables(&sandbox, &json, &["-o", "unified"]).shows("@@");
    with_variables(&sandbox, &[("HELM_DIFF_FORMAT", "")], &[]).shows("changed Widget/shop/web");
}

#[test]
fn a_list_has_commas_in_a_variable_and_a_flag_adds_to_it() {
    let sandbox = sandbox();
    with_variables(&sandbox, &[("HELM_DIFF_EXCLUDE_PATHS", "spec.a, spec.b")], &[]).is_clean();
    sandbox.write("chant.yaml", "helm_diff_exclude_paths: [spec.a]");
    sandbox.diff(&[]).shows("b: 2").lacks("a: 2");
    sandbox.diff(&["--exclude", "spec.b"]).is_clean();
}

#[test]
fn the_file_is_the_nearest_one_within_the_repository() {
    let sandbox = sandbox();
    sandbox.write("chant.yaml", "helm_diff_exclude_paths: [spec]").write("repo/sub/file", "");
    let from_below = || {
        let sides = ["old.yaml", "new.yaml"].map(|name| sandbox.path(name));
        run(sandbox.command(FORMATTER).current_dir(sandbox.path("repo/sub")).args(sides))
    };
    from_below().exits(1);
    sandbox.write(".git/HEAD", "");
    from_below().is_clean();
    sandbox.write("repo/.git/HEAD", "");
    from_below().exits(1);
}

#[test]
fn a_named_file_must_exist() {
    let (sandbox, named) = (sandbox(), [("HELM_DIFF_CONFIG", "other.yaml")]);
    with_variables(&sandbox, &named, &[]).exits(2).says("other.yaml: No such file");
    sandbox.write("other.yaml", "helm_diff_color: true");
    with_variables(&sandbox, &named, &[]).shows("\x1b[31m");
}

#[test]
fn a_bad_setting_is_named_with_its_origin() {
    let sandbox = sandbox();
    with_variables(&sandbox, &[("HELM_DIFF_CONTEXT", "-1")], &[])
        .exits(2)
        .says("HELM_DIFF_CONTEXT: `-1` is not");
    sandbox.write("chant.yaml", "helm_diff_exclude_path: [a]");
    sandbox.diff(&[]).exits(2).says("did you mean `helm_diff_exclude_paths`?");
}

#[test]
fn only_a_flag_can_show_secrets() {
    let sandbox = Sandbox::with("", object("v1", "Secret", "data: {a: walnut}"));
    with_variables(&sandbox, &[("HELM_DIFF_SHOW_SECRETS", "true")], &[]).exits(1).lacks("walnut");
    sandbox.write("chant.yaml", "helm_diff_show_secrets: true");
    sandbox.diff(&[]).exits(2).lacks("walnut");
}
