//! Which cluster an environment reaches, and which programs may run on the way.

use crate::support::api_server::Namespace;
use crate::support::repository::{Repository, STACK};

const READERS: [&str; 5] =
    ["snapshot dev", "diff dev --live", "plan dev", "teardown dev --yes", "whoami dev"];

#[test]
#[ignore = "needs a cluster"]
fn no_request_goes_to_another_context() {
    let repository = Repository::installed("helm4");
    let other = "kubectl config set-context other --cluster nowhere --user admin && kubectl config use-context other";
    repository.sh(other).exits(0);
    for command in READERS {
        repository
            .lifecycle(command)
            .exits(1)
            .says("bound to the context test, but the current context is other");
        repository
            .lifecycle(&format!("{command} --kube-context other"))
            .exits(1)
            .says("but --kube-context names other");
        let elsewhere = format!("{command} --kube-context test --kube-apiserver 127.0.0.1:1");
        repository.lifecycle(&elsewhere).exits(1).says("--kube-apiserver would lead elsewhere");
    }
    // Helm would fail in the current context, which has no cluster.
    for command in READERS {
        repository.lifecycle(&format!("{command} --kube-context test")).exits(0);
    }
    repository.sh("helm list -q --kube-context test").exits(0).prints("");
}

#[test]
#[ignore = "needs a cluster"]
fn an_environment_without_a_context_warns() {
    let repository = Repository::new(Namespace::new(), "helm4");
    repository.write("chant.yaml", &STACK.replace("    context: test\n", ""));
    repository.lifecycle("whoami dev").exits(0).shows("admin").says("dev is bound to no context");
}

#[test]
#[ignore = "needs a cluster"]
fn only_a_trusted_credential_program_runs() {
    let repository = Repository::new(Namespace::new(), "helm4");
    let kubeconfig = repository.sandbox.read("kubeconfig");
    let token = kubeconfig.split("token: '").nth(1).unwrap().split('\'').next().unwrap();
    let script = format!(r#"touch "$HOME/ran"; echo '{{"status": {{"token": "{token}"}}}}'"#);
    repository.sandbox.write("bin/.keep", "").write("elsewhere/.keep", "");
    ["bin/aws", "bin/own", "elsewhere/aws"]
        .iter()
        .for_each(|name| repository.sandbox.write_script(name, &script));
    let whoami = |program: &str| {
        let exec =
            format!("exec: {{apiVersion: client.authentication.k8s.io/v1, command: '{program}'}}");
        repository
            .sandbox
            .write("kubeconfig", kubeconfig.replace(&format!("token: '{token}'"), &exec));
        repository.sh("PATH=$HOME/bin:$PATH lifecycle whoami dev --strict")
    };
    let path = |name| repository.sandbox.path(name).display().to_string();
    for program in ["own", &path("elsewhere/aws")] {
        whoami(program).exits(1).says("list it under exec_credential_plugins");
    }
    assert!(!repository.sandbox.path("ran").exists());
    whoami("aws").exits(0);
    whoami(&path("bin/aws")).exits(0);
    repository.write("chant.yaml", &format!("{STACK}exec_credential_plugins: [own]"));
    whoami("own").exits(0).shows("admin");
}
