use super::APP;
use crate::support::api_server::Namespace;
use crate::support::release::Release;
use crate::support::run;

#[test]
#[ignore = "needs a cluster"]
fn list_and_describe_give_a_row_for_each_release_and_object() {
    let role = "---\n{apiVersion: rbac.authorization.k8s.io/v1, kind: ClusterRole, metadata: {name: '{{ .Release.Namespace }}'}}";
    let release = Release::install(Namespace::new(), "helm4", &[APP, role].concat());
    release.upgrade(&[APP, role].concat()).exits(0);
    let list = release.chant("list -o json").exits(0).json();
    assert_eq!(list.as_array().unwrap().len(), 1);
    assert!(
        list[0]["revision"] == 2
            && list[0]["status"] == "deployed"
            && list[0]["chart"] == "web-1.0.0"
    );

    release.edit("delete service web");
    let description = release.chant("describe web -o json").exits(0).json();
    let verdict = |key: String| {
        let mut rows = description["objects"].as_array().unwrap().iter();
        rows.find(|row| row["key"] == key).unwrap()["verdict"].clone()
    };
    assert_eq!(verdict(format!("Service/{}/web", release.name)), "missing");
    assert_eq!(verdict(format!("cluster:ClusterRole/{}", release.name)), "unchanged");
}

#[test]
#[ignore = "needs a cluster"]
fn whoami_asks_the_server_and_never_prints_the_credential() {
    let release = Release { namespace: Namespace::new(), helm: "helm3" };
    let answer =
        release.chant("whoami -o json --kube-as-user reader --kube-as-group shop").exits(0).json();
    assert!(answer["user"] == "reader" && answer["groups"][0] == "shop");
    assert!(
        answer["context"] == "test"
            && answer["namespace"] == release.name
            && answer["credential"] == "token"
    );

    release.chant("whoami --kube-token walnut").exits(0).shows("(unknown)").lacks("walnut");
    release.chant("whoami --kube-token walnut --strict").exits(1).says("no-credentials");
}

#[test]
#[ignore = "needs a cluster"]
fn a_terminal_shows_progress_and_a_pipe_does_not() {
    let release = Release { namespace: Namespace::new(), helm: "helm3" };
    let hanging = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
    let arguments =
        format!("list --request-timeout 1 --kube-apiserver {}", hanging.local_addr().unwrap());
    release.chant(&arguments).exits(1).lacks("Reading");
    if cfg!(target_os = "linux") {
        let command = format!("'{}' {arguments}", crate::support::CHANT);
        run(release.command("script").args(["-qc", &command, "/dev/null"]))
            .shows("Reading the cluster");
    }
}
