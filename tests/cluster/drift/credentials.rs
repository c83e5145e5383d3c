//! Kubeconfigs, as kubectl reads them.

use crate::support::api_server::Namespace;
use crate::support::release::Release;
use crate::support::run;

fn client() -> (Release, String, String) {
    let release = Release { namespace: Namespace::new(), helm: "helm3" };
    let kubeconfig = release.sandbox.read("kubeconfig");
    let token = kubeconfig.split("token: '").nth(1).unwrap()[..32].to_owned();
    (release, kubeconfig, token)
}

#[test]
#[ignore = "needs a cluster"]
fn a_credential_program_runs_once_and_its_output_is_never_quoted() {
    let (release, kubeconfig, token) = client();
    let exec = "exec: {apiVersion: client.authentication.k8s.io/v1, command: ./login, interactiveMode: Never}";
    release.sandbox.write("kubeconfig", kubeconfig.replace(&format!("token: '{token}'"), exec));
    let credential =
        format!(r#"echo '{{"kind": "ExecCredential", "status": {{"token": "{token}"}}}}'"#);
    release.sandbox.write_script("login", &format!("echo ran >>runs; {credential}"));
    release.chant("whoami --strict").exits(0).shows("admin").shows("exec").lacks(&token);
    assert_eq!(release.sandbox.read("runs"), "ran\n");

    for script in [format!("{credential}; exit 3"), format!("echo {token}")] {
        release.sandbox.write_script("login", &script);
        release.chant("list").exits(1).says("no-credentials: the program").lacks(&token);
    }
}

#[test]
#[ignore = "needs a cluster"]
fn a_kubeconfig_that_is_broken_or_absent_is_named_and_not_quoted() {
    let (release, kubeconfig, token) = client();
    let listed = format!("absent:{}", release.sandbox.path("kubeconfig").display());
    run(release.chant_command("whoami --strict").env("KUBECONFIG", listed)).exits(0);
    run(release.chant_command("list").env_remove("KUBECONFIG")).exits(1).says("no kubeconfig");
    release.chant("list --kubeconfig absent").exits(1).says("absent");
    release
        .chant("list --kube-context prod")
        .exits(1)
        .says("no context prod; the kubeconfig has test");
    release
        .sandbox
        .write("kubeconfig", kubeconfig.replace(&format!("{token}'}}"), &format!("{token}'")));
    release.chant("list").exits(1).says("kubeconfig, line").lacks(&token);
}

#[test]
#[ignore = "needs a cluster"]
fn flags_alone_reach_a_server_whose_certificate_is_checked() {
    let (release, kubeconfig, token) = client();
    let server = kubeconfig.split('\'').nth(1).unwrap();
    let whoami = |flags: &str| {
        let arguments =
            format!("whoami --strict --kube-apiserver {server} --kube-token {token} {flags}");
        run(release.chant_command(&arguments).env_remove("KUBECONFIG"))
    };
    whoami("--kube-ca-file server.crt").exits(0).shows("admin");
    whoami("--kube-insecure-skip-tls-verify").exits(0);
    whoami("--kube-ca-file server.crt --kube-tls-server-name example.com")
        .exits(1)
        .says("certificate");
    whoami("--debug").exits(1);
}
