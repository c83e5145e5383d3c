//! `teardown`, the one command that changes a cluster.

use crate::support::Outcome;
use crate::support::api_server::Namespace;
use crate::support::release::{HELMS, await_until, widget_definition};
use crate::support::repository::{MARKER, Repository, STACK, config_map};

/// Makes Helm a script that logs each uninstall, and runs `before` it.
fn teardown_with(repository: &Repository, before: &str) -> Outcome {
    let script = format!(
        "[ \"$1\" = uninstall ] && {{ echo \"$3\" >>../log; {before}\n}}\nexec {} \"$@\"",
        repository.helm
    );
    repository.sandbox.write_script("wrapper", &script);
    repository.sh("HELM_BIN=$HOME/wrapper lifecycle teardown dev --yes")
}

#[test]
#[ignore = "needs a cluster"]
fn it_uninstalls_only_marked_releases_dependents_first_and_accounts_for_every_object() {
    for helm in HELMS {
        let repository = Repository::installed(helm);
        let extras = config_map("kept, annotations: {helm.sh/resource-policy: keep}", "a: b")
            + &config_map("hook, annotations: {helm.sh/hook: post-install}", "a: b");
        repository
            .write_chart("extra", &extras)
            .write_chart("other", &config_map("'{{ .Release.Name }}'", "a: b"));
        repository
            .sh(&format!(
                "helm install extra charts/extra {MARKER} && helm install plain charts/other"
            ))
            .exits(0);
        repository
            .sh("helm install theirs charts/other --labels chant/stack=mall,chant/env=dev")
            .exits(0);

        repository.lifecycle("teardown dev").exits(0).shows("# releases: 3 to delete; objects: 5 to delete, 1 retained, 1 not prunable; nothing is deleted without --yes\n");
        repository.sh("helm list -q").prints("db\nextra\nplain\ntheirs\nweb\n");
        teardown_with(&repository, "")
            .exits(0)
            .shows("# releases: 3 deleted; objects: 5 deleted, 1 retained, 1 not prunable\n");
        assert_eq!(repository.sandbox.read("log"), "extra\nweb\ndb\n");
        repository.sh("helm list -q").prints("plain\ntheirs\n");
        repository.lifecycle("teardown dev --yes").exits(0).says("NOTHING IS SELECTED");
        repository
            .sh("helm install db charts/db && lifecycle teardown dev --yes")
            .exits(1)
            .says("THE SELECTION IS INCOMPLETE");
    }
}

#[test]
#[ignore = "needs a cluster"]
fn the_marker_is_checked_again_just_before_each_uninstall() {
    let repository = Repository::installed("helm4");
    let outcome =
        teardown_with(&repository, "kubectl label secret -l name=db chant/env=prod --overwrite");
    outcome.exits(1).says("/db: it or its marker has changed");
    repository.sh("helm list -q").prints("db\n");
}

#[test]
#[ignore = "needs a cluster"]
fn a_failure_is_tried_once_more_and_holds_back_what_it_needs() {
    let repository = Repository::installed("helm3");
    teardown_with(&repository, "echo 'Error: no' >&2; exit 1")
        .exits(1)
        .shows("objects: 5 failed")
        .says("/web is still there, and needs it");
    assert_eq!(repository.sandbox.read("log"), "web\nweb\n");
    teardown_with(&repository, "[ -e ../failed ] || { touch ../failed; exit 1; }")
        .exits(0)
        .shows("objects: 5 deleted");
}

#[test]
#[ignore = "needs a cluster"]
fn an_object_that_is_now_anothers_or_does_not_go_is_a_failure() {
    let repository = Repository::installed("helm3");
    repository
        .sh("kubectl annotate configmap db meta.helm.sh/release-name=heir --overwrite")
        .exits(0);
    repository
        .sh(r#"kubectl patch service web -p '{"metadata": {"finalizers": ["example.com/hold"]}}'"#)
        .exits(0);
    repository
        .lifecycle("teardown dev --yes")
        .exits(1)
        .shows("still terminating")
        .shows("/heir's, and Helm would delete it");
    repository.sh("kubectl get configmap db").exits(0);
}

#[test]
#[ignore = "needs a cluster"]
fn a_name_like_production_needs_a_second_word() {
    let repository = Repository::new(Namespace::new(), "helm4");
    repository.write("chant.yaml", &STACK.replace("  dev:", "  eu-prod:"));
    let install = "helm install db charts/db --labels chant/stack=shop,chant/env=eu-prod";
    repository.sh(install).exits(0);
    for input in ["", "echo yes |", "sleep 2 |"] {
        repository
            .sh(&format!("{input} lifecycle teardown eu-prod --yes"))
            .exits(1)
            .says("add --confirm-prod");
    }
    repository.sh("echo eu-prod | lifecycle teardown eu-prod --yes").exits(0).shows("1 deleted");
    repository
        .sh(&format!("{install} && lifecycle teardown eu-prod --yes --confirm-prod"))
        .exits(0)
        .shows("1 deleted");
}

#[test]
#[ignore = "needs a cluster"]
fn what_an_unmarked_release_needs_stays() {
    let repository = Repository::installed("helm4");
    repository.sh("kubectl label secret -l name=web chant/env-").exits(0);
    for flags in ["", "--yes"] {
        repository
            .lifecycle(&format!("teardown dev {flags}"))
            .exits(1)
            .says("/web is still there, and needs it");
    }
    repository.sh("helm list -q").prints("db\nweb\n");
}

#[test]
#[ignore = "needs a cluster"]
fn a_namespace_or_a_definition_takes_nothing_with_it_that_must_stay() {
    let repository = Repository::new(Namespace::new(), "helm4");
    let (inner, group) =
        (format!("{}-inner", repository.name), format!("{}.example.com", repository.name));
    let namespace = format!("{{apiVersion: v1, kind: Namespace, metadata: {{name: {inner}}}}}\n");
    let kept = config_map(
        &format!("kept, namespace: {inner}, annotations: {{helm.sh/resource-policy: keep}}"),
        "a: b",
    );
    repository
        .write_chart("space", &format!("---\n{namespace}{kept}"))
        .write_chart("kinds", &widget_definition(&group));
    repository
        .sh(&format!(
            "helm install space charts/space {MARKER} && helm install kinds charts/kinds {MARKER}"
        ))
        .exits(0);
    let widget = format!("{{apiVersion: {group}/v1, kind: Widget, metadata: {{name: theirs}}}}");
    await_until(|| {
        repository.sh(&format!("echo '---\n{widget}' | kubectl create -f -")).code == Some(0)
    });

    let outcome = repository.lifecycle("teardown dev --yes");
    outcome
        .exits(1)
        .shows("/kept, which is to be kept, would go with it")
        .shows("/theirs, which is not ours, would go with it");
    repository.sh("helm list -q").prints("kinds\nspace\n");
}
