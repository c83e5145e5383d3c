//! `chant.yaml`, and `init`.

use crate::support::api_server::Namespace;
use crate::support::repository::{PASSWORD, Repository, STACK};
use crate::support::{CHANT, Sandbox, run};

#[test]
fn a_fault_is_named_with_its_line() {
    let faults = [
        (
            "        needs: [db]",
            "        neds: [db]",
            "line 10: environments.dev.releases[0].neds: unknown key; did you mean `needs`?",
        ),
        (
            "[db]",
            "[cache]",
            "line 10: environments.dev.releases[0].needs: this environment has no release cache",
        ),
        (
            "chart: charts/db",
            "needs: [web]",
            "line 6: environments.dev.releases: the needs of web, db go round in a circle",
        ),
        (
            "chart: charts/db",
            "version: 1.10",
            "line 12: environments.dev.releases[1].version: it must be a string; quote",
        ),
        (
            "chart: charts/db",
            "held: [{path: 'a[b'}]",
            "line 12: environments.dev.releases[1].held: ",
        ),
        ("- name: db", "- name: web", "this environment has no release db"),
        (
            "- name: db",
            "- name: db\n      - name: db",
            "line 12: environments.dev.releases[2].name: this release is declared twice",
        ),
        (
            "- name: db",
            "- namespace: db",
            "line 11: environments.dev.releases[1]: it lacks the key `name`",
        ),
        (
            "[values/web.yaml]",
            "values/web.yaml",
            "line 9: environments.dev.releases[0].values: it must be a list",
        ),
        ("  dev:", "  ../dev:", "line 3: environments[\"../dev\"]: it needs a name"),
        ("stack: shop", "remote: origin", "stack: it needs a name"),
        (
            "stack: shop",
            "stack: shop\nremote: --upload-pack=x",
            "line 2: remote: it must be the name of a git remote",
        ),
        ("environments:", "enviroments:", "did you mean `environments`?"),
    ];
    for (sound, faulty, message) in faults {
        let sandbox = Sandbox::new();
        sandbox.write("chant.yaml", STACK.replace(sound, faulty));
        run(sandbox.command(CHANT).args(["lifecycle", "log"]))
            .exits(1)
            .says("chant.yaml: ")
            .says(message);
    }
}

#[test]
fn every_command_lists_the_known_environments() {
    let sandbox = Sandbox::new();
    sandbox.write("chant.yaml", format!("{STACK}  prod: {{}}\n"));
    for command in [
        "snapshot", "show", "log", "diff", "diff --live", "plan", "affected --base x",
        "rollback --to x", "teardown", "whoami",
    ] {
        let outcome =
            run(sandbox.command(CHANT).arg("lifecycle").args(command.split(' ')).arg("qa"));
        outcome.exits(1).says("there is no environment qa; it has dev, prod");
    }
}

#[test]
#[ignore = "needs a cluster"]
fn a_plain_diff_takes_its_sources_and_held_fields_from_the_matching_release() {
    let repository = Repository::installed("helm4");
    repository.sh("kubectl scale deployment web --replicas 5").exits(0);
    let diff = || repository.sh("$CHANT diff web --detailed-exitcode");
    diff().exits(2).shows("value replicas (values/web.yaml:1)");

    let held = "[db]\n        held: [{path: 'Deployment/web:spec.replicas', by: hpa, why: autoscaled}, {path: 'Service:spec.nowhere'}]";
    repository.write("chant.yaml", &STACK.replace("[db]", held));
    diff()
        .exits(0)
        .shows("handed over to hpa in chant.yaml: autoscaled")
        .shows("suspicious: Service:spec.nowhere");
    repository.lifecycle("diff dev --live --detailed-exitcode").exits(0).shows("--- # held");

    repository.write(
        "chant.yaml",
        &STACK.replace("[db]", held).replace("context: test", "context: other"),
    );
    diff().exits(2).lacks("values/web.yaml");
}

#[test]
#[ignore = "needs a cluster"]
fn init_declares_the_clusters_releases_and_keeps_what_the_file_had() {
    let repository = Repository::new(Namespace::on_own_server(), "helm3");
    repository
        .sh("helm install web charts/web -f values/web.yaml && helm install db charts/db")
        .exits(0);
    repository.write("chant.yaml", "# Ours.\nhelm_diff_context: 1");
    repository
        .lifecycle("init prod --stack shop")
        .exits(0)
        .shows("--labels chant/stack=shop,chant/env=prod")
        .lacks(PASSWORD);
    repository.lifecycle("init prod").exits(1).says("has the environment prod already");
    repository.lifecycle("init dev --json").exits(0).shows("chant/stack=shop,chant/env=dev");

    let text = repository.sandbox.read("repo/chant.yaml");
    assert!(
        text.starts_with("# Ours.\nhelm_diff_context: 1\nstack: shop\n")
            && !text.contains(PASSWORD),
        "{text}"
    );
    assert_eq!(text.matches("chart: charts/web\n").count(), 2, "{text}");
    repository
        .lifecycle("diff prod --live --detailed-exitcode")
        .exits(0)
        .shows("objects: 5 unchanged");
}
