//! A read that fails is never clean and never missing, and spoils nothing else.

use std::net::TcpListener;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Instant;

use super::{APP, WIDGET};
use crate::support::api_server::Namespace;
use crate::support::relay::{Fate, Relay};
use crate::support::release::{Release, await_until};

#[test]
#[ignore = "needs a cluster"]
fn get_and_list_suffice_and_what_is_forbidden_is_unobserved() {
    let release = Release::install(Namespace::new(), "helm4", APP);
    release
        .chant("diff web --kube-as-user reader")
        .exits(1)
        .says("forbidden: secrets is forbidden");
    release.grant_reader("secrets,deployments,configmaps");
    release.edit("scale deployment web --replicas 3");
    release
        .chant("diff web --kube-as-user reader --detailed-exitcode --artifact web")
        .exits(1)
        .shows("--- # unobserved, forbidden\napiVersion: v1\nkind: Service")
        .shows("User \"reader\" cannot get resource \"services\"")
        .shows("replicas: 3  # by kubectl (scale); autoscalers could not be listed (forbidden)")
        .shows("# 1 unobserved, 1 drifted, 2 unchanged");
    assert!(release.sandbox.read("helm_diff_web.txt").starts_with("# FAILED"));
    let report = release.chant("diff web --kube-as-user reader -o json").exits(1).json();
    assert!(
        report["objects"][0]["verdict"] == "unobserved"
            && report["objects"][0]["reason"] == "forbidden"
    );
    release.chant("describe web --kube-as-user reader").exits(1).shows("unobserved  forbidden");
    release.chant("diff web --kube-as-user reader --exclude Service:").exits(0);
}

#[test]
#[ignore = "needs a cluster"]
fn a_dead_or_hanging_server_and_a_bad_token_each_give_their_reason() {
    let release = Release::install(Namespace::new(), "helm3", APP);
    release.chant("diff web --kube-token expired").exits(1).says("no-credentials: Unauthorized");
    let hanging = TcpListener::bind("127.0.0.1:0").unwrap();
    let command = format!(
        "diff web --request-timeout 0.3 --kube-apiserver {}",
        hanging.local_addr().unwrap()
    );
    release.chant(&command).exits(1).says("timed-out").lacks("unchanged");
    drop(hanging);
    release.chant(&command).exits(1).says("read-failed").says("refused");
    let report = release.chant(&format!("{command} -o json")).exits(1).json();
    assert_eq!(report["errors"].as_array().unwrap().len(), 1);
}

#[test]
#[ignore = "needs a cluster"]
fn a_server_that_stops_answering_is_not_waited_for_again_and_again() {
    let many = "{{ range until 400 }}\n---\n{apiVersion: v1, kind: ConfigMap, metadata: {name: c{{ . }} }}\n{{ end }}";
    let release = Release { namespace: Namespace::new(), helm: "helm3" };
    release.write_chart(many);
    release.run_helm("install web chart --qps 1000 --burst-limit 1000").exits(0);
    let relay =
        Relay::to(
            &release,
            |it| if it.contains("configmaps") { Fate::Hang } else { Fate::Forward },
        );
    let started = Instant::now();
    let outcome = release.chant(&format!("diff web --request-timeout 3 {}", relay.flag));
    outcome.exits(1).shows("unobserved, timed-out").shows("# 400 unobserved");
    assert!(relay.requests().len() < 200, "after {:?}", started.elapsed());
}

#[test]
#[ignore = "needs a cluster"]
fn a_429_is_waited_out_and_a_proxys_404_proves_nothing() {
    let release = Release::install(Namespace::new(), "helm3", APP);
    let refusals = AtomicUsize::new(0);
    let relay = Relay::to(&release, move |request| match request {
        it if it.contains("deployments/web") && refusals.fetch_add(1, Ordering::Relaxed) < 2 => {
            Fate::Answer(429, "Retry-After: 0\r\n", "slow down")
        }
        it if it.contains("services/web") => Fate::Answer(404, "", "<h1>Not Found</h1>"),
        it if it.contains("configmaps/web") => Fate::Answer(200, "", "<h1>Please log in</h1>"),
        _ => Fate::Forward,
    });
    release
        .chant(&format!("diff web {}", relay.flag))
        .exits(1)
        .shows("# 2 unobserved, 2 unchanged");
}

#[test]
#[ignore = "needs a cluster"]
fn a_dead_aggregated_api_and_a_corrupt_record_spoil_nothing_else() {
    let first = Namespace::on_own_server();
    first.define_widget();
    let [corrupt, gone] = [(); 2].map(|()| Release::install(first.neighbour(), "helm3", APP));
    let release = Release::install(first, "helm4", &[APP, WIDGET].concat());
    gone.run_helm("uninstall web --keep-history").exits(0);
    gone.chant("diff web").exits(1).says("is uninstalled");
    release.chant("diff -A").exits(0).prints("# 9 unchanged\n");

    corrupt.edit(
        r#"patch secret sh.helm.release.v1.web.v1 -p {"stringData": {"release": "H4sIwalnut00"}}"#,
    );
    release.edit("scale deployment web --replicas 3");
    let dead = r#"{"metadata": {"labels": null}, "spec": {"service": {"name": "dead", "namespace": "default"}}}"#;
    release.edit(&format!("patch apiservice v1.example.com --type merge -p {dead}"));
    await_until(|| release.kubectl(&["get", "--raw", "/apis/example.com/v1"]).code == Some(1));
    release
        .chant("diff -A")
        .exits(1)
        .says(&format!("the record {}/sh.helm.release.v1.web.v1 is corrupt", corrupt.name))
        .shows("replicas: 3")
        .shows("# 1 unobserved, 1 drifted, 3 unchanged, 1 error");
    release.chant("list -A").exits(1).shows("uninstalled").shows("deployed     1         ?");

    release.edit("delete apiservice v1.example.com");
    release.edit("delete crd widgets.example.com");
    await_until(|| release.chant("diff web").stdout.contains("1 missing"));
}
