//! `rollback`. A script stands in for `gh`, which needs a forge.

use crate::support::api_server::Namespace;
use crate::support::repository::{Repository, STACK, config_map};

/// With a second commit that changes values, a chart, a declaration and a file that is none of those.
fn changed() -> Repository {
    let repository = Repository::new(Namespace::new(), "helm4");
    let db = "{apiVersion: v1, kind: Secret, metadata: {name: db}, stringData: {key: '{{ .Values.phrase }}'}}";
    repository
        .write_chart("db", db)
        .write("charts/db/values.yaml", "phrase: open sesame\n")
        .commit();
    repository
        .write("values/web.yaml", "replicas: 4\npassword: hazel9Plum\n")
        .write("charts/db/values.yaml", "phrase: close barley\n");
    repository
        .write("charts/db/templates/new.yaml", &config_map("new", "a: b"))
        .write("README", "Hello.");
    repository
        .write(
            "chant.yaml",
            &format!(
                "# Ours.\n{}",
                STACK
                    .replace("context: test", "context: moved")
                    .replace("        needs: [db]\n", "")
            ),
        )
        .commit();
    repository.sh("rm ../kubeconfig").exits(0);
    repository
}

#[test]
#[ignore = "needs a cluster"]
fn a_dry_run_prints_the_patch_without_secrets() {
    let repository = changed();
    let patch = repository.lifecycle("rollback dev --to HEAD~1 --dry-run");
    patch
        .exits(0)
        .shows("-replicas: 4\n-password: ***\n+replicas: 2\n")
        .shows("-phrase: ***\n+phrase: ***\n")
        .shows("+++ /dev/null")
        .lacks("README");
    repository.sh("git branch --format='%(refname)'").prints("refs/heads/main\n");
    repository.sh("lifecycle rollback --to HEAD~1 --dry-run --show-secrets | git apply && git diff --stat HEAD~1 -- charts values").exits(0).prints("");
    repository.lifecycle("rollback dev --to HEAD").exits(0).prints("").says("already");
}

#[test]
#[ignore = "needs a cluster"]
fn without_gh_it_names_a_branch_that_has_only_the_sources_put_back() {
    let repository = changed();
    repository.write("values/web.yaml", "unsaved: work");
    let branch = repository.lifecycle("rollback dev --to HEAD~1").exits(0).stdout.trim().to_owned();
    repository.sh(&format!("git diff --name-only HEAD~1 {branch}")).prints("README\nchant.yaml\n");
    repository
        .sh(&format!("git show {branch}:chant.yaml"))
        .prints(&format!("# Ours.\n{}", STACK.replace("context: test", "context: moved")));
    repository
        .sh("git status --porcelain; git branch --show-current")
        .prints(" M values/web.yaml\nmain\n");
    repository.lifecycle("rollback dev --to HEAD~1").prints(&format!("{branch}\n"));
}

#[test]
#[ignore = "needs a cluster"]
fn with_gh_or_glab_it_pushes_and_prints_only_the_url() {
    for (program, request) in [
        ("gh", "pr create --head chant/rollback-dev-"),
        ("glab", "mr create --yes --source-branch chant/rollback-dev-"),
    ] {
        let repository = changed();
        repository.sh("mkdir ../bin && ln -s \"$(command -v git)\" ../bin && git clone -q --bare . ../remote.git && git remote add origin ../remote.git").exits(0);
        let rollback = |script: &str| {
            repository.sandbox.write_script(&format!("bin/{program}"), script);
            repository.sh("PATH=$HOME/bin lifecycle rollback dev --to HEAD~1")
        };
        rollback(r#"echo "$*" >../asked; echo Creating; echo https://example.com/pull/7"#)
            .exits(0)
            .prints("https://example.com/pull/7\n");
        assert!(repository.sandbox.read("asked").starts_with(request));
        repository.sh("git -C ../remote.git branch").shows("chant/rollback-dev-");
        rollback("echo not logged in >&2; exit 1")
            .exits(1)
            .says("is on the branch chant/rollback-dev-")
            .says("not logged in");
    }
}

#[test]
#[ignore = "needs a cluster"]
fn a_snapshot_stands_for_the_commit_that_it_was_taken_at() {
    let repository = Repository::installed("helm4");
    repository
        .write("values/web.yaml", "unsaved: work")
        .sh("lifecycle snapshot dev && git checkout -q .")
        .exits(0);
    repository.write_chart("db", &config_map("db", "size: large")).commit();
    for reference in ["latest", "chant/lifecycle"] {
        repository
            .lifecycle(&format!("rollback dev --to {reference} --dry-run"))
            .exits(0)
            .shows("+  size: small")
            .says("uncommitted edits");
    }
}

#[test]
#[ignore = "needs a cluster"]
fn links_submodules_and_a_chart_at_the_top_go_back_and_nothing_else() {
    let repository = Repository::new(Namespace::new(), "helm4");
    let stack = STACK
        .replace("charts/web", ".")
        .replace("charts/db", "vendor/db")
        .replace("values/web.yaml", "current.yaml");
    repository.write("chant.yaml", &stack).write("values/next.yaml", "replicas: 3");
    let commit =
        "git add -A && git -c user.name=test -c user.email=test@example.com commit -qm change";
    repository.sh(&format!("mv charts/web/* . && mv charts vendor && ln -s values/web.yaml current.yaml && cd vendor && git init -q && {commit}")).exits(0);
    repository.commit();
    repository
        .write("vendor/db/templates/all.yaml", &config_map("db", "size: large"))
        .write("main.go", "")
        .write("templates/new.yaml", "");
    repository
        .sh(&format!("ln -sf values/next.yaml current.yaml && cd vendor && {commit}"))
        .exits(0);
    repository.commit();

    let files = repository.lifecycle("rollback --to HEAD~1 --json").exits(0).json();
    assert_eq!(files["files"], serde_json::json!(["current.yaml", "templates/new.yaml", "vendor"]));
    repository
        .lifecycle("affected --base HEAD~1 --diff")
        .exits(0)
        .shows("+  size: large")
        .shows("+  replicas: 3");
}
