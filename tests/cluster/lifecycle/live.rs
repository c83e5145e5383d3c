//! `diff ENV --live`.

use crate::support::api_server::Namespace;
use crate::support::release::HELMS;
use crate::support::release::await_until;
use crate::support::repository::{Repository, STACK, config_map};

#[test]
#[ignore = "needs a cluster"]
fn every_object_and_release_has_one_standing() {
    for helm in HELMS {
        let repository = Repository::installed(helm);
        let exit = || repository.lifecycle("diff dev --live --detailed-exitcode");
        exit()
            .exits(0)
            .shows("has no snapshot")
            .shows("# objects: 5 unchanged; releases: 2 newly observed\n");
        repository
            .sh("kubectl create configmap before && lifecycle snapshot dev --ambient")
            .exits(0);
        repository.sh("kubectl delete configmap before && kubectl create configmap after").exits(0);
        let harmless = ["disappeared ConfigMap/before", "newly-observed ConfigMap/after"];
        assert_eq!(repository.standings("--live"), harmless);
        exit().exits(0);

        let kept = config_map("old, annotations: {helm.sh/resource-policy: keep}", "a: b");
        repository
            .write_chart("db", &kept)
            .sh("helm upgrade db charts/db && helm rollback db")
            .exits(0);
        repository.write_chart("manual", &config_map("manual", "a: b"));
        repository.sh("helm install manual charts/manual && kubectl delete service web && kubectl scale deployment web --replicas 7").exits(0);
        let standings = [
            "added manual",
            "changed db",
            harmless[0],
            "drifted Deployment/web",
            "missing Service/web",
            harmless[1],
            "newly-observed ConfigMap/manual",
            "orphan ConfigMap/old",
        ];
        assert_eq!(repository.standings("--live"), standings);
        exit()
            .exits(2)
            .shows("value replicas (values/web.yaml:1)")
            .shows("db: revision 1 to 3")
            .shows("resource-policy keeps it");
    }
}

#[test]
#[ignore = "needs a cluster"]
fn a_release_that_is_missing_undeclared_or_installed_anew_is_a_difference() {
    let repository = Repository::installed("helm4");
    let differs = |standings: &[&str]| {
        assert_eq!(repository.standings("--live"), standings);
        repository.lifecycle("diff dev --live --detailed-exitcode").exits(2);
    };
    repository.write("chant.yaml", &STACK[..STACK.find("        needs").unwrap()]);
    differs(&["newly-observed db", "newly-observed web", "orphan ConfigMap/db"]);
    repository
        .write("chant.yaml", STACK)
        .sh("lifecycle snapshot dev && helm uninstall db")
        .exits(0);
    differs(&["disappeared ConfigMap/db", "missing db"]);
    repository.sh("helm install db charts/db").exits(0);
    differs(&["changed db"]);
}

#[test]
#[ignore = "needs a cluster"]
fn a_release_in_any_namespace_is_caught_and_a_list_that_is_forbidden_is_never_clean() {
    let repository = Repository::new(Namespace::on_own_server(), "helm4");
    repository.write("chant.yaml", &STACK.replace("    namespaces: []\n", ""));
    repository
        .sh("helm install db charts/db && helm install web charts/web && lifecycle snapshot dev")
        .exits(0);
    repository.sh("helm install far charts/db -n default").exits(0);
    assert_eq!(repository.standings("--live"), ["added default/far"]);

    repository.sh("kubectl create role reader --verb get,list --resource secrets,configmaps,services,deployments && kubectl create rolebinding reader --role reader --user reader").exits(0);
    await_until(|| repository.sh("kubectl get secrets --as reader").code == Some(0));
    repository
        .lifecycle("diff dev --live --kube-as-user reader")
        .exits(1)
        .says("`namespaces: []`")
        .shows("5 unchanged");
    repository
        .write("chant.yaml", STACK)
        .lifecycle("diff dev --live --kube-as-user reader --detailed-exitcode")
        .exits(0);
}
