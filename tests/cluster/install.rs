//! Each way of installing, from outside the checkout.

use std::path::Path;
use std::process::Command;
use std::sync::LazyLock;

use sha2::{Digest, Sha256};

use super::INSTALLED;
use super::drift::APP;
use crate::support::api_server::Namespace;
use crate::support::file_server::serve_folder;
use crate::support::release::{HELMS, Release};
use crate::support::{PROJECT, Sandbox, node, run};

const URL: &str = "https://example.com/a&b";

/// A git repository that holds the project as it is now, at `chant.git`.
fn repository() -> (Sandbox, String) {
    let sandbox = Sandbox::new();
    let commit = r#"git init -q chant.git && cd "$0" && git ls-files -z -co --exclude-standard |
        tar --null -T - -cf - | tar -xf - -C "$OLDPWD/chant.git" && cd "$OLDPWD/chant.git" &&
        git add . && git -c user.name=test -c user.email=test@example.com commit -qm all"#;
    run(sandbox.command("sh").args(["-c", commit, PROJECT])).exits(0);
    let url = format!("file://{}", sandbox.path("chant.git").display());
    (sandbox, url)
}

/// `program` with the user's own toolchain. Without optimisation a build is done much sooner.
fn building(program: &str) -> Command {
    let mut command = Command::new(program);
    command.env("CARGO_TARGET_DIR", Path::new(env!("CARGO_TARGET_TMPDIR")).join("unoptimised"));
    command.env("CARGO_PROFILE_RELEASE_OPT_LEVEL", "0").env("CARGO_PROFILE_RELEASE_LTO", "off");
    command
}

/// The folder that `plugins/package.sh` has filled.
static PACKAGED: LazyLock<String> = LazyLock::new(|| {
    let folder = format!("{}/dist", env!("CARGO_TARGET_TMPDIR"));
    _ = std::fs::remove_dir_all(&folder);
    LazyLock::force(&INSTALLED);
    run(Command::new(format!("{PROJECT}/plugins/package.sh")).args([&folder, URL])).exits(0);
    folder
});

fn archive(ending: &str) -> String {
    let names = std::fs::read_dir(&*PACKAGED)
        .unwrap()
        .map(|it| it.unwrap().file_name().into_string().unwrap());
    names.into_iter().find(|name| name.ends_with(ending)).unwrap()
}

#[track_caller]
fn finds_drift(release: &Release, command: &mut Command) {
    release.edit("scale deployment web --replicas 7");
    run(command.args(["diff", "web", "--detailed-exitcode"])).exits(2).shows("+  replicas: 7");
}

#[test]
#[ignore = "needs a cluster"]
fn cargo_installs_both_programs_from_a_git_url() {
    let ((sandbox, url), release) =
        (repository(), Release::install(Namespace::new(), "helm4", APP));
    let mut install = building("cargo");
    install
        .current_dir(sandbox.path(""))
        .args(["install", "--locked", "--git", &url, "--root", "."]);
    run(&mut install).exits(0);
    let program = |name| release.command(sandbox.path("bin").join(name).to_str().unwrap());
    finds_drift(&release, &mut program("helm-chant"));
    let sides = ["old", "new"].map(|side| format!("{PROJECT}/testdata/{side}"));
    run(program("kubectl-structured-yaml-diff").args(sides)).exits(1).shows("rolling");
}

#[test]
#[ignore = "needs a cluster"]
fn helm_installs_the_plugin_from_a_git_url() {
    let (_sandbox, url) = repository();
    for release in Release::under_each_helm(APP) {
        let mut install = building(release.helm);
        install
            .args(["plugin", "install", &url])
            .args((release.helm == "helm4").then_some("--verify=false"));
        install
            .env_remove("HELM_PLUGINS")
            .env("HELM_DATA_HOME", release.sandbox.path(".local/share/helm"));
        run(install.env("HELM_CACHE_HOME", release.sandbox.path("cache"))).exits(0);
        finds_drift(&release, release.command(release.helm).arg("chant"));
    }
}

#[test]
#[ignore = "needs a cluster"]
fn helm_installs_the_plugin_from_an_archive() {
    let download = format!("{}/{}", serve_folder(PACKAGED.clone().into()), archive(".tar.gz"));
    let local = format!("{}/{}", *PACKAGED, archive(".tgz"));
    for (helm, source) in [(HELMS[0], &download), (HELMS[1], &download), (HELMS[1], &local)] {
        let release = Release::install(Namespace::new(), helm, APP);
        let verify = (helm == "helm4").then_some("--verify=false");
        run(release.command(helm).args(["plugin", "install", source]).args(verify)).exits(0);
        finds_drift(&release, release.command(helm).arg("chant"));
    }
}

#[test]
#[ignore = "needs a cluster"]
fn an_unpacked_archive_installs_without_rust_and_answers_to_both_kubectl_names() {
    let release = Release::install(Namespace::new(), "helm3", APP);
    let script = r#"set -e; mkdir unpacked tools; tar -xzf "$0" -C unpacked
        for tool in sh cat chmod cp diff dirname ln mkdir mv uname kubectl helm3; do ln -s "$(command -v $tool)" tools; done
        PATH=$PWD/tools:$HOME/.local/bin; unpacked/install.sh; helm3 plugin install ./unpacked
        kubectl structured yaml diff "$1/old" "$1/new" >spaced || [ $? = 1 ]
        kubectl structured-yaml-diff "$1/old" "$1/new" | diff spaced - && cat spaced"#;
    let arguments =
        [format!("{}/{}", *PACKAGED, archive(".tar.gz")), format!("{PROJECT}/testdata")];
    run(release.command("sh").args(["-c", script]).args(arguments)).exits(0).shows("rolling");
    finds_drift(&release, release.command("helm3").arg("chant"));
    assert!(
        release
            .sandbox
            .read("unpacked/THIRD-PARTY-LICENSES")
            .contains("Permission is hereby granted")
    );
}

#[test]
#[ignore = "needs a release build"]
fn the_checksums_and_the_krew_manifest_are_those_of_the_archives() {
    let read = |name: &str| std::fs::read(format!("{}/{name}", *PACKAGED)).unwrap();
    let sum = |name: &str| {
        Sha256::digest(read(name)).iter().map(|byte| format!("{byte:02x}")).collect::<String>()
    };
    let lines = [".tgz", ".tar.gz"].map(archive).map(|name| format!("{}  {name}\n", sum(&name)));
    assert_eq!(read("checksums.txt"), lines.concat().as_bytes());

    let manifest = node(str::from_utf8(&read("structured-yaml-diff.yaml")).unwrap());
    let [platform] = manifest.items_at(&["spec", "platforms"]) else { panic!("{manifest:?}") };
    let name = archive(".tar.gz");
    assert_eq!(platform.str_at(&["uri"]), Some(&*format!("{URL}/{name}")));
    assert_eq!(platform.str_at(&["sha256"]), Some(&*sum(&name)));
    let listing = run(Command::new("tar").arg("-tzf").arg(format!("{}/{name}", *PACKAGED)));
    listing.shows(&format!("\n{}\n", platform.str_at(&["bin"]).unwrap()));
}
