//! `plan ENV`.

use crate::support::release::HELMS;
use crate::support::repository::{MARKER, PASSWORD, Repository, STACK, config_map};

fn actions(repository: &Repository, flags: &str) -> Vec<String> {
    let plan = repository.lifecycle(&format!("plan dev --json {flags}")).json();
    let line = |it: &serde_json::Value| {
        format!("{} {}", it["action"].as_str().unwrap(), it["name"].as_str().unwrap())
    };
    let lines =
        plan["entries"].as_array().unwrap().iter().map(line).filter(|it| !it.starts_with("noop"));
    let mut lines: Vec<_> =
        lines.map(|it| it.replace(&format!("{}/", repository.name), "")).collect();
    lines.sort();
    lines
}

#[test]
#[ignore = "needs a cluster"]
fn only_the_live_marker_makes_an_undeclared_release_a_delete() {
    for helm in HELMS {
        let repository = Repository::installed(helm);
        repository.lifecycle("plan dev --detailed-exitcode").exits(0).shows("# plan: 5 noop");
        repository.write_chart("other", &config_map("'{{ .Release.Name }}'", "a: b"));
        let install = |name, labels| {
            repository.sh(&format!("helm install {name} charts/other {labels}")).exits(0).code
        };
        install("ours", MARKER);
        install("theirs", "--labels chant/stack=shop,chant/env=prod");
        install("plain", "");
        // Once declared and in a snapshot, but never marked.
        repository
            .write("chant.yaml", &format!("{STACK}      - {{name: plain, chart: charts/other}}\n"))
            .lifecycle("snapshot dev")
            .exits(0);
        repository
            .write("chant.yaml", &format!("{STACK}      - {{name: fresh, chart: charts/other}}\n"));
        repository.write(
            "values/web.yaml",
            &format!("{{replicas: 3, replica: 1, password: {PASSWORD}}}"),
        );

        let all = [
            "adopt Release/plain", "adopt Release/theirs", "create ConfigMap/fresh",
            "delete ConfigMap/ours", "delete Release/ours", "update Deployment/web",
        ];
        assert_eq!(actions(&repository, ""), all);
        assert_eq!(actions(&repository, "--owned"), all[2..]);
        let text = repository.lifecycle("plan dev --fail-on delete");
        text.exits(2)
            .shows(&format!("in release {}/web\n", repository.name))
            .shows("the value replica has no effect in release")
            .lacks(PASSWORD);
        repository
            .lifecycle("plan dev --report gitlab-mr")
            .exits(0)
            .prints("{\"create\": 1, \"update\": 1, \"delete\": 2}\n");
        repository.lifecycle("plan dev --report markdown").exits(0).shows("| delete |");

        repository
            .write_chart("db", "{{ fail \"no\" }}")
            .lifecycle("plan dev")
            .exits(1)
            .says("/db: Helm failed")
            .shows("+  replicas: 3")
            .shows("errors: 1");
    }
}
