use std::os::unix::fs::PermissionsExt;

use super::noisy_upgrade;
use crate::support::{Sandbox, object, widget};

const ARTIFACT: &str = "helm_diff_web.txt";

#[test]
fn an_artifact_is_the_plain_masked_tree_whatever_is_printed() {
    let sandbox = Sandbox::with("", object("v1", "Secret", "data: {a: walnut}"));
    let plain = sandbox.diff(&[]).stdout;
    sandbox
        .diff(&["--artifact", "web", "--show-secrets", "--color=always", "-ounified"])
        .shows("walnut")
        .shows("\x1b[");
    assert_eq!(sandbox.read(ARTIFACT), plain);
    assert_eq!(sandbox.path(ARTIFACT).metadata().unwrap().permissions().mode() & 0o777, 0o600);
}

#[test]
fn its_blocks_stand_in_order_of_risk() {
    let [old, new] = noisy_upgrade();
    let sandbox = Sandbox::with(old, new);
    sandbox
        .diff(&["--artifact", "web", "--artifact-dir", "new/folder", "--max-tokens", "200"])
        .exits(1);
    let text = sandbox.read(&format!("new/folder/{ARTIFACT}"));
    let kinds: Vec<_> = text.lines().filter_map(|line| line.strip_prefix("kind: ")).collect();
    assert_eq!(
        kinds[..5],
        ["PersistentVolumeClaim", "StatefulSet", "Role", "Deployment", "ConfigMap"]
    );
    assert_eq!(kinds.len(), 64);
}

#[test]
fn a_clean_run_says_so() {
    let sandbox = Sandbox::with(widget(""), widget(""));
    sandbox.diff(&["--artifact", "web"]).is_clean();
    assert_eq!(sandbox.read(ARTIFACT), "# no differences: 1 unchanged\n");
}

#[test]
fn any_failed_run_replaces_an_older_artifact() {
    for (file, text, flag) in
        [("new.yaml", "a: [", "-u"), ("chant.yaml", "typo: 1", "-u"), ("other", "", "--typo")]
    {
        let sandbox = Sandbox::with(widget(""), widget(""));
        sandbox.write(ARTIFACT, "# no differences").write(file, text);
        sandbox.diff(&[flag, "--artifact=web"]).exits(2);
        assert!(sandbox.read(ARTIFACT).starts_with("# FAILED"), "for {file}");
    }
}

#[test]
fn neither_a_name_nor_a_link_leads_out_of_the_folder() {
    let sandbox = Sandbox::with("", widget(""));
    for name in ["../web", "a/b", "a\\b", "..", ""] {
        sandbox.diff(&["--artifact", name]).exits(2).says("letters, digits");
    }
    std::os::unix::fs::symlink("old.yaml", sandbox.path(ARTIFACT)).unwrap();
    sandbox.diff(&["--artifact", "web"]).exits(1);
    assert_eq!(sandbox.read("old.yaml"), "");
}

#[test]
fn an_artifact_that_cannot_be_written_is_an_error() {
    let run =
        Sandbox::with("", widget("")).diff(&["--artifact", "web", "--artifact-dir", "old.yaml"]);
    run.exits(2).shows("--- # added").says("cannot write the artifact old.yaml/helm_diff_web.txt");
}

#[test]
fn without_ai_review_it_is_a_unified_diff() {
    let sandbox = Sandbox::with("", widget(""));
    sandbox.write("chant.yaml", "helm_diff_ai_review: false\nhelm_diff_artifact: web");
    sandbox.diff(&[]).shows("--- # added");
    assert!(sandbox.read("kubectl_diff_web.txt").starts_with("diff -u -N "));
    assert!(!sandbox.path(ARTIFACT).exists());
}
