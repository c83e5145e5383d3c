use super::{APP, WIDGET, config_map};
use crate::support::api_server::Namespace;
use crate::support::relay::{Fate, Relay};
use crate::support::release::Release;
use crate::support::run;

#[test]
#[ignore = "needs a cluster"]
fn a_failed_revision_is_a_difference_and_what_it_left_behind_is_marked() {
    for release in Release::under_each_helm(APP) {
        let broken = APP.replace("level: info, theme: dark", "level: debug, extra: new").replace(
            "selector: {matchLabels: {app: web}}",
            "selector: {matchLabels: {app: other}}",
        );
        release.upgrade(&(broken + &config_map("newcomer", ""))).exits(1);
        release.edit("scale deployment web --replicas 3");
        let outcome = release.chant("diff web --detailed-exitcode");
        let headline = "web: revision 2 is failed; comparing with revision 1";
        assert!(outcome.exits(2).stdout.lines().next().unwrap().contains(headline), "{outcome}");
        for line in ["+  level: debug", "+  extra: new", "-  theme: dark"] {
            let line = outcome.stdout.lines().find(|it| it.starts_with(line)).unwrap();
            assert!(line.ends_with("left by unfinished revision 2"), "{outcome}");
        }
        outcome.shows("name: newcomer").shows("\n# left by unfinished revision 2\n");
        outcome.shows("replicas: 3  # by kubectl (scale)\n");
    }
}

#[test]
#[ignore = "needs a cluster"]
fn a_pending_revision_is_a_difference_even_if_no_object_differs() {
    let release = Release::install(Namespace::new(), "helm4", APP);
    release.upgrade(APP).exits(0);
    release.edit("label secret sh.helm.release.v1.web.v1 status=deployed --overwrite");
    release.edit("label secret sh.helm.release.v1.web.v2 status=pending-upgrade --overwrite");
    release.chant("diff web --detailed-exitcode").exits(2).shows("revision 2 is pending-upgrade");
    let report = release.chant("diff web -o json").json();
    assert_eq!(report["releases"][0]["comparedRevision"], 1);
}

#[test]
#[ignore = "needs a cluster"]
fn no_superseded_revision_is_downloaded_and_nothing_is_written() {
    let release = Release::install(Namespace::new(), "helm3", APP);
    (0..2).for_each(|_| _ = release.upgrade(APP).exits(0));
    let relay = Relay::to(&release, |_| Fate::Forward);
    release.chant(&format!("diff web {}", relay.flag)).prints("# 4 unchanged\n");
    let requests = relay.requests();
    assert!(requests.iter().all(|request| request.starts_with("GET ")));
    let records: Vec<_> = requests.iter().filter(|it| it.contains("sh.helm.release")).collect();
    assert!(records.len() == 1 && records[0].contains("web.v3"), "{requests:?}");
}

#[test]
#[ignore = "needs a cluster"]
fn records_are_read_from_config_maps_and_through_helm_for_other_drivers() {
    for helm in crate::support::release::HELMS {
        let release = Release { namespace: Namespace::new(), helm };
        release.write_chart(APP);
        run(release
            .command(helm)
            .env("HELM_DRIVER", "configmap")
            .args(["install", "web", "chart"]))
        .exits(0);
        release.edit("scale deployment web --replicas 3");
        release.chant("diff web").exits(1).says("there is no release web");
        run(release.chant_command("diff web").env("HELM_DRIVER", "configmap")).shows("replicas: 3");

        // This Helm stands for one with an SQL driver: only it knows where the records are.
        release
            .sandbox
            .write_script("helm-sql", &format!("HELM_DRIVER=configmap exec {helm} \"$@\""));
        let through_helm = |arguments| {
            let mut command = release.chant_command(arguments);
            run(command.env("HELM_DRIVER", "sql").env("HELM_BIN", release.sandbox.path("helm-sql")))
        };
        through_helm("diff web").exits(0).shows("replicas: 3");
        through_helm("list").exits(0).shows("deployed  1         web-1.0.0  20");
    }
}

#[test]
#[ignore = "needs a cluster"]
fn what_a_failed_revision_left_is_still_drift_after_a_later_one_is_deployed() {
    let namespace = Namespace::new();
    namespace.define_widget();
    let chart = [APP, WIDGET].concat();
    let release = Release::install(namespace, "helm3", &chart);
    let broken = chart
        .replace("size: 1", "size: 9\n  suspend: true")
        .replace("Labels: {app: web}", "Labels: {a: b}");
    release.upgrade(&broken).exits(1);
    release.upgrade(&chart).exits(0);
    assert_eq!(release.findings(), ["drifted Widget spec.size", "drifted Widget spec.suspend"]);
    release.chant("diff web").shows("left by unfinished revision 2");
}

#[test]
#[ignore = "needs a cluster"]
fn upgrades_and_rollbacks_show_only_what_they_really_leave_behind() {
    let chart = |image: &str, extra: &str| {
        let hook = config_map("hook", "helm.sh/hook: 'pre-install,pre-upgrade'")
            .replace("a: b", &format!("a: '{image}'"));
        APP.replace("web:1", image).replace("automount", &format!("{extra}automount")) + &hook
    };
    for release in Release::under_each_helm(&chart("web:latest", "")) {
        release.upgrade(&chart("web:2", "serviceAccountName: robot\n      ")).exits(0);
        assert_eq!(release.findings(), [""; 0]);
        release.run_helm("rollback web").exits(0);
        // The server fills it in again from the field's older name, which Helm never knew of.
        let leftover = ["unclaimed Deployment spec.template.spec.serviceAccountName"];
        assert_eq!(release.findings(), leftover);
        release.edit("delete configmap hook");
        assert_eq!(release.findings(), leftover);
    }
}
