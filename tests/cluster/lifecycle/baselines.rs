//! Accepted drift.

use crate::support::release::await_until;
use crate::support::repository::Repository;

#[test]
#[ignore = "needs a cluster"]
fn acceptance_is_bound_to_the_value() {
    let repository = Repository::installed("helm3");
    let after = |edit: &str| {
        repository.sh(&format!(
            "kubectl {edit} >/dev/null && lifecycle diff dev --live --detailed-exitcode"
        ))
    };
    repository.sh("kubectl set env deployment/web UNCLAIMED=yes").exits(0);
    after("scale deployment web --replicas 5").exits(2);
    repository
        .lifecycle("diff dev --live --update-baseline --detailed-exitcode")
        .exits(0)
        .shows(": 1 field accepted")
        .shows("--- # accepted");
    assert!(!repository.stored_by_us().contains("UNCLAIMED"));

    after("scale deployment web --replicas 7")
        .exits(2)
        .shows("-  replicas: 2\n+  replicas: 7  # by kubectl (scale); accepted: 5\n");
    let change = &repository.lifecycle("diff dev --live --json").json()["objects"][0]["changes"][0];
    assert_eq!([&change["old"], &change["accepted"], &change["new"]], [2, 5, 7]);
    repository.sh("helm upgrade web charts/web -f values/web.yaml --set replicas=9").exits(0);
    after("scale deployment web --replicas 5").exits(2).shows("against another declared value");
    repository.sh("helm rollback web").exits(0);
    after("scale deployment web --replicas 5").exits(0);
    after("set image deployment/web app=example.com/web:9").exits(2).shows("fields: 1 accepted");

    after(r#"patch configmap db --type json -p '[{"op": "remove", "path": "/data/size"}]'"#)
        .exits(2);
    repository
        .lifecycle("diff dev --live --update-baseline --detailed-exitcode")
        .exits(0)
        .shows(": 3 fields accepted");
    after(r#"patch configmap db -p '{"data": {"size": "huge"}}'"#)
        .exits(2)
        .shows("accepted: its removal");
    after("delete configmap db").exits(2);
    repository
        .lifecycle("diff dev --live --update-baseline --detailed-exitcode")
        .exits(2)
        .shows("--- # missing");
}

#[test]
#[ignore = "needs a cluster"]
fn an_accepted_secret_is_not_stored_and_its_next_change_is_drift_again() {
    let repository = Repository::installed("helm4");
    let set = |password: &str| {
        let edits = format!(
            r#"kubectl patch secret web -p '{{"stringData": {{"DB_LOGIN": "{password}"}}}}'"#
        );
        repository.sh(&format!("{edits} && lifecycle diff dev --live --detailed-exitcode"))
    };
    set("hazel9Plum").exits(2);
    repository
        .lifecycle("diff dev --live --update-baseline --detailed-exitcode --show-secrets")
        .exits(0);
    let stored = repository.stored_by_us();
    assert!(
        stored.contains("data.DB_LOGIN")
            && !stored.contains("aGF6ZWw5UGx1b")
            && !stored.contains("d2FsbnV0"),
        "{stored}"
    );
    set("maple3Pear").exits(2).shows("accepted once").lacks("bWFwbGUz");
}

#[test]
#[ignore = "needs a cluster"]
fn an_update_keeps_what_it_could_not_see_and_accepts_nothing_that_is_excluded() {
    let repository = Repository::installed("helm4");
    repository.sh("kubectl create role reader --verb get,list --resource secrets,configmaps,services && kubectl create rolebinding reader --role reader --user reader").exits(0);
    await_until(|| repository.sh("kubectl get secrets --as reader").code == Some(0));
    repository.sh("kubectl scale deployment web --replicas 5").exits(0);
    let update =
        |flags: &str| repository.lifecycle(&format!("diff dev --live --update-baseline {flags}"));
    update("--exclude spec.replicas").exits(0).shows(": 0 fields accepted");
    update("").exits(0).shows(": 1 field accepted");
    update("--kube-as-user reader").exits(1).shows(": 1 field accepted");
    update("--exclude Deployment:").exits(0).shows(": 1 field accepted");
}
