//! The plugin, as Helm installs and runs it.

use std::process::Command;

use super::drift::APP;
use crate::support::release::Release;
use crate::support::{CHANT, FORMATTER, PROJECT, node, run};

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
fn helm_completes_its_commands_flags_releases_and_environments() {
    for release in Release::under_each_helm(APP) {
        release.install_plugin(release.helm);
        release.sandbox.write("chant.yaml", "{stack: shop, environments: {prod: {}}}");
        let complete = |words: &str| {
            run(release.command(release.helm).args(["__complete", "chant"]).args(words.split(' ')))
        };
        complete("life").shows("lifecycle");
        complete("diff --values-p").shows("--values-patch");
        complete("diff w").shows("web\n");
        complete("lifecycle snapshot ").shows("prod\n");
        release
            .run_helm("chant --version")
            .exits(0)
            .prints(&format!("helm-chant {}\n", env!("CARGO_PKG_VERSION")));
    }
}

#[test]
fn its_manifest_has_the_programs_version() {
    let manifest = node(&std::fs::read_to_string(format!("{PROJECT}/plugin.yaml")).unwrap());
    assert_eq!(manifest.str_at(&["version"]), Some(env!("CARGO_PKG_VERSION")));
}

#[test]
fn every_command_has_an_example_in_its_help() {
    let mut pending = vec![Vec::<String>::new()];
    let mut count = 0;
    while let Some(words) = pending.pop() {
        let help = run(Command::new(CHANT).args(&words).arg("--help"));
        help.exits(0).shows("\nExample");
        let commands = help
            .stdout
            .lines()
            .skip_while(|line| *line != "Commands:")
            .skip(1)
            .take_while(|line| !line.is_empty());
        let names = commands
            .filter_map(|line| line.split_whitespace().next())
            .filter(|name| *name != "help");
        pending.extend(names.map(|name| [&words[..], &[name.into()]].concat()));
        count += 1;
    }
    assert!(count > 15);
}

#[test]
fn bash_completes_both_programs() {
    let programs = [
        ("helm-chant", CHANT, "completion", "desc", "describe"),
        ("kubectl-structured-yaml-diff", FORMATTER, "--completion", "--max", "--max-tokens"),
    ];
    for (name, program, asking, start, whole) in programs {
        let script = format!(
            r#"source <("$0" {asking} bash); COMP_WORDS=({name} {start}) COMP_CWORD=1
            "$(complete -p {name} | sed 's/.*-F \([^ ]*\).*/\1/')" {name} {start} {name}; echo "${{COMPREPLY[@]}}""#
        );
        run(Command::new("bash").args(["-c", &script, program])).prints(&format!("{whole}\n"));
    }
}
