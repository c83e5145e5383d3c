//! The plugin, as Helm installs and runs it.

use std::path::Path;
use std::process::Command;

use super::drift::APP;
use crate::support::api_server::Namespace;
use crate::support::release::{HELMS, Release};
use crate::support::{PROJECT, Sandbox, run};

#[test]
#[ignore = "needs a cluster"]
fn it_honours_helms_global_flags() {
    for release in Release::under_each_helm(APP) {
        release.install_plugin(release.helm);
        release.edit("scale deployment web --replicas 3");
        release.run_helm("chant diff web --detailed-exitcode").exits(2).shows("replicas: 3");
        release.run_helm("chant diff web -n default").exits(1).says("in the namespace default");
        release.run_helm("chant diff web -ndefault").exits(1).says("in the namespace default");
        release
            .run_helm("chant diff web --qps 5 --burst-limit=9 --debug=true --color always")
            .shows("\x1b[32m+");
        let flags = "--kube-as-user reader --kube-as-group shop --kube-context test";
        release.run_helm(&format!("chant whoami {flags}")).shows("reader").shows(" shop, system:");
    }
}

#[test]
#[ignore = "needs a cluster"]
fn it_installs_from_a_git_url() {
    let repository = Sandbox::new();
    let commit = r#"git init -q chant.git && cd "$0" && git ls-files -z -co --exclude-standard |
        tar --null -T - -cf - | tar -xf - -C "$OLDPWD/chant.git" && cd "$OLDPWD/chant.git" &&
        git add . && git -c user.name=test -c user.email=test@example.com commit -qm all"#;
    run(repository.command("sh").args(["-c", commit, PROJECT])).exits(0);
    let url = format!("file://{}", repository.path("chant.git").display());
    for helm in HELMS {
        let release = Release::install(Namespace::new(), helm, APP);
        // The build needs the user's own toolchain. Without optimisation it is done much sooner.
        let mut install = Command::new(helm);
        install
            .args(["plugin", "install", &url])
            .args((helm == "helm4").then_some("--verify=false"))
            .env_remove("HELM_PLUGINS")
            .env("HELM_DATA_HOME", release.sandbox.path(".local/share/helm"))
            .env("HELM_CACHE_HOME", release.sandbox.path("cache"))
            .env("CARGO_TARGET_DIR", Path::new(env!("CARGO_TARGET_TMPDIR")).join("unoptimised"))
            .env("CARGO_PROFILE_RELEASE_OPT_LEVEL", "0")
            .env("CARGO_PROFILE_RELEASE_LTO", "off");
        run(&mut install).exits(0);
        release.run_helm("chant diff web").exits(0).prints("# 4 unchanged\n");
    }
}
