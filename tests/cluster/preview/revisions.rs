use crate::cluster::drift::APP;
use crate::support::api_server::Namespace;
use crate::support::release::Release;

#[test]
#[ignore = "needs a cluster"]
fn revisions_differ_in_chart_values_and_objects_without_showing_a_secret() {
    let release = Release { namespace: Namespace::new(), helm: "helm4" };
    release.write_chart(
        &APP.replace("walnut", "'db://{{ .Values.login | upper }}'")
            .replace("web:1", "web:{{ .Values.tag }}"),
    );
    release.run_helm("install web chart --set login=almond,tag=a").exits(0);
    release.sandbox.write("chart/Chart.yaml", "{apiVersion: v2, name: web, version: 1.1.0}");
    release.run_helm("upgrade web chart --set login=pecan,tag=b").exits(0);
    let outcome = release.chant("diff web --revision 1 --detailed-exitcode");
    outcome.exits(2).shows("-chart: web-1.0.0\n+chart: web-1.1.0\n").shows("-tag: a\n+tag: b\n");
    outcome
        .shows("+login: '*** (after)'")
        .shows("+        image: web:b")
        .lacks("almond")
        .lacks("pecan");
    release.chant("diff web --revision 2,1").shows("+tag: a\n");
    release.chant("diff web --revision 2,2 --detailed-exitcode").exits(0);
    release.chant("diff web --revision 7").exits(1).says("has no revision 7; it has 1, 2");
}

#[test]
#[ignore = "needs a cluster"]
fn a_rollback_is_predicted_while_the_release_is_stuck_pending() {
    for release in Release::under_each_helm(APP) {
        release.chant("diff web --rollback").exits(1).says("has no revision 0");
        release.upgrade(&APP.replace("web:1", "web:2")).exits(0);
        release.edit("label secret sh.helm.release.v1.web.v2 status=pending-upgrade --overwrite");
        release.chant("diff web chart").exits(1).says("--rollback");
        let outcome = release.chant("diff web --rollback");
        outcome
            .exits(0)
            .shows("is pending-upgrade")
            .shows("-        image: web:2\n+        image: web:1\n");
    }
}
