//! `affected`. It needs Helm, and no cluster.

use crate::support::api_server::Namespace;
use crate::support::file_server::serve_folder;
use crate::support::release::HELMS;
use crate::support::repository::{PASSWORD, Repository, STACK, config_map};

fn offline(helm: &'static str) -> Repository {
    let repository = Repository::new(Namespace::new(), helm);
    repository.sh("rm ../kubeconfig").exits(0);
    repository
}

/// The names under `changed`, `dependents` and `indeterminate`.
#[track_caller]
fn lists(repository: &Repository, flags: &str) -> [String; 3] {
    let answer = repository.lifecycle(&format!("affected --json {flags}")).exits(0).json();
    let names = |list| {
        answer[list]
            .as_array()
            .unwrap()
            .iter()
            .map(|it| it["name"].as_str().unwrap())
            .collect::<Vec<_>>()
            .join(" ")
    };
    ["changed", "dependents", "indeterminate"].map(names)
}

#[test]
#[ignore = "needs a cluster"]
fn only_a_different_render_is_a_change() {
    for helm in HELMS {
        let repository = offline(helm);
        let db = |size| config_map("db", &format!("size: {size}\n  salt: {{{{ randAlpha 12 }}}}x"));
        repository.write_chart("db", &db("small")).commit();
        repository.write_chart("db", &format!("# A comment.\n{}", db("'small'")));
        assert_eq!(lists(&repository, "--base HEAD"), ["", "", ""]);

        repository.write_chart("db", &db("large"));
        assert_eq!(lists(&repository, "--base HEAD"), ["db", "", ""]);
        assert_eq!(lists(&repository, "--base HEAD --include-dependents"), ["db", "web", ""]);
        assert_eq!(lists(&repository, "--base HEAD --head HEAD"), ["", "", ""]);

        repository.write("values/web.yaml", "{replicas: 2, password: hazel9Plum}");
        let report = repository.lifecycle("affected --base main --diff --detailed-exitcode");
        report
            .exits(2)
            .shows("+  size: large")
            .shows("*** (after)")
            .lacks("salt")
            .lacks("hazel9Plum")
            .lacks(PASSWORD);
        assert_eq!(repository.stored_by_us(), "");
        repository.sh("git worktree list | wc -l | tr -d ' '; ls .. | grep chant").prints("1\n");
        repository
            .lifecycle("affected --base nowhere")
            .exits(1)
            .says("git knows no commit nowhere");
    }
}

#[test]
#[ignore = "needs a cluster"]
fn declarations_local_subcharts_and_ignored_values_count() {
    let repository = offline("helm4");
    let metadata = "{apiVersion: v2, name: db, version: 1.0.0, dependencies: [{name: base, version: 1.0.0, repository: 'file://../base'}]}";
    repository
        .write_chart("base", &config_map("base", "a: b"))
        .write("charts/db/Chart.yaml", metadata);
    repository.write(".gitignore", "*.tgz\nlocal.yaml").write("local.yaml", "replicas: 9");
    let stack = STACK.replace("[values/web.yaml]", "[values/web.yaml, local.yaml]");
    repository.write("chant.yaml", &stack).sh("helm dependency build charts/db").exits(0);
    repository.commit();
    assert_eq!(lists(&repository, "--base HEAD"), ["", "", ""]);

    repository.write_chart("base", &config_map("base", "a: c"));
    repository.write("chant.yaml", &format!("{stack}      - {{name: more, chart: charts/base}}"));
    assert_eq!(lists(&repository, "--base HEAD"), ["db more", "", ""]);
}

#[test]
#[ignore = "needs a cluster"]
fn lookups_and_unpinned_charts_are_indeterminate() {
    let repository = offline("helm3");
    repository.write_chart(
        "db",
        &config_map("db", r#"seen: "{{ lookup "v1" "Secret" "a" "b" | len }}""#),
    );
    repository.sh("helm package charts/web -d ../served && helm repo index ../served").exits(0);
    let url = serve_folder(repository.sandbox.path("served"));
    let remote = |name, version| {
        format!("      - {{name: {name}, chart: web, repo: '{url}', version: '{version}'}}\n")
    };
    let version = repository
        .sandbox
        .read("repo/charts/web/Chart.yaml")
        .split("\nversion: ")
        .nth(1)
        .unwrap()
        .lines()
        .next()
        .unwrap()
        .to_owned();
    repository
        .write(
            "chant.yaml",
            &format!("{STACK}{}{}", remote("open", ">0.0.1"), remote("pinned", &version)),
        )
        .commit();
    assert_eq!(lists(&repository, "--base HEAD"), ["", "", "db open"]);

    repository.write("values/web.yaml", "image: null");
    repository
        .lifecycle("affected --base HEAD")
        .exits(1)
        .shows("it does not render")
        .says("at the head: Helm failed");
}
