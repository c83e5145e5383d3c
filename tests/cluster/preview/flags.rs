//! Helm's own flags, and what must never come of them.

use crate::cluster::drift::APP;
use crate::support::api_server::Namespace;
use crate::support::relay::{Fate, Relay};
use crate::support::release::{HELMS, Release};
use crate::support::run;

fn with_values(helm: &'static str) -> Release {
    let release = Release { namespace: Namespace::new(), helm };
    let data = "level: '{{ .Values.level }}', theme: '{{ .Values.theme }}'";
    release.write_chart(&APP.replace("level: info, theme: dark", data));
    release.sandbox.write("chart/values.yaml", "{level: info, theme: dark}");
    release.run_helm("install web chart --set level=debug").exits(0);
    release
}

#[test]
#[ignore = "needs a cluster"]
fn values_come_from_flags_files_pipes_and_the_last_release_as_in_helm() {
    for release in HELMS.map(with_values) {
        release.chant("diff web chart").prints("# 4 unchanged\n");
        release.chant("diff web chart --reset-values").shows("+  level: info\n");
        release.chant("diff web chart --set theme=light").shows("+  level: info\n");
        release
            .chant("diff web chart --set theme=light --reuse-values")
            .shows("+  theme: light\n")
            .lacks("level");
        let piped =
            release.sandbox.feed(&mut release.chant_command("diff web chart -f -"), "level: warn");
        piped.shows("+  level: warn\n").lacks("random");
        let files = std::fs::read_dir(release.sandbox.path("")).unwrap();
        assert!(!files.flatten().any(|it| it.file_name().to_string_lossy().starts_with(".tmp")));
        release.chant("diff web --set a=b").exits(1).says("--set is for an upgrade");
    }
}

#[test]
#[ignore = "needs a cluster"]
fn a_post_renderer_has_its_say() {
    let release = with_values("helm3");
    release.sandbox.write_script("mirror", "cat >all.yaml; sed \"s/web:1/$1/\" all.yaml");
    let outcome =
        release.chant("diff web chart --post-renderer ./mirror --post-renderer-args web:9");
    outcome.shows("+        image: web:9\n");
}

#[test]
#[ignore = "needs a cluster"]
fn no_flag_makes_it_write_and_read_rights_are_enough() {
    for release in HELMS.map(with_values) {
        let relay = Relay::to(&release, |_| Fate::Forward);
        let flags = "--set level=warn --install --create-namespace --dry-run=none --atomic --wait --cleanup-on-fail";
        for name in ["web", "other"] {
            release.chant(&format!("diff {name} chart {flags} {}", relay.flag)).exits(0);
            release.chant(&format!("diff {name} chart --version --dry-run=none {}", relay.flag));
            release.chant(&format!("diff {name} {} -- --dry-run=none", relay.flag)).exits(1);
        }
        let requests = relay.requests();
        assert!(requests.iter().all(|request| request.starts_with("GET ")), "{requests:?}");

        release.grant_reader("secrets,deployments,configmaps,services");
        release
            .chant("plan web chart --set level=warn --kube-as-user reader")
            .exits(0)
            .shows("1 update");
    }
}

#[test]
#[ignore = "needs a cluster"]
fn helms_errors_are_passed_on_without_secrets() {
    for release in HELMS.map(with_values) {
        release.write_chart(
            "{{ fail (printf \"refusing %s, %s and walnut\" .Values.password .Values.login) }}",
        );
        release.sandbox.write("values.yaml", "login: hazelnut-tree");
        let outcome =
            release.chant("diff web chart --set password=plum -f values.yaml --artifact web");
        outcome.exits(1).says("refusing ***, *** and ***");
        assert!(release.sandbox.read("helm_diff_web.txt").starts_with("# FAILED"));
        release.chant("diff web chart --set password=fig,quince").exits(1).lacks("quince");
        run(release.chant_command("diff web chart").env("HELM_BIN", "absent"))
            .exits(1)
            .says("cannot run Helm");
    }
}
