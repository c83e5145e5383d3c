//! A team's git repository, in which `dev` has the release `web` and the `db` that it needs.

use std::ops::Deref;
use std::process::Command;

use super::api_server::Namespace;
use super::{CHANT, Outcome, PROJECT, run};

pub const STACK: &str = "\
stack: shop
environments:
  dev:
    context: test
    namespaces: []
    releases:
      - name: web
        chart: charts/web
        values: [values/web.yaml]
        needs: [db]
      - name: db
        chart: charts/db
";
pub const MARKER: &str = "--labels chant/stack=shop,chant/env=dev";
pub const PASSWORD: &str = "walnut7Cherry";

pub struct Repository {
    pub namespace: Namespace,
    pub helm: &'static str,
}

impl Deref for Repository {
    type Target = Namespace;

    fn deref(&self) -> &Namespace {
        &self.namespace
    }
}

impl Repository {
    /// With one commit, and nothing installed.
    pub fn new(namespace: Namespace, helm: &'static str) -> Self {
        let repository = Self { namespace, helm };
        repository
            .write("chant.yaml", STACK)
            .write("values/web.yaml", &format!("replicas: 2\npassword: {PASSWORD}\n"));
        repository.write_chart("db", &config_map("db", "size: small"));
        repository
            .sh(&format!("git init -q -b main && cp -R '{PROJECT}/testdata/chart' charts/web"))
            .exits(0);
        repository.commit();
        repository
    }

    /// With both releases installed and marked.
    pub fn installed(helm: &'static str) -> Self {
        let repository = Self::new(Namespace::new(), helm);
        repository.sh(&format!("helm install db charts/db {MARKER} && helm install web charts/web -f values/web.yaml {MARKER}")).exits(0);
        repository
    }

    pub fn write(&self, name: &str, text: &str) -> &Self {
        self.sandbox.write(&format!("repo/{name}"), text);
        self
    }

    pub fn write_chart(&self, name: &str, templates: &str) -> &Self {
        self.write(
            &format!("charts/{name}/Chart.yaml"),
            &format!("{{apiVersion: v2, name: {name}, version: 1.0.0}}"),
        );
        self.write(&format!("charts/{name}/templates/all.yaml"), templates)
    }

    #[track_caller]
    pub fn commit(&self) {
        self.sh(
            "git add -A && git -c user.name=test -c user.email=test@example.com commit -qm change",
        )
        .exits(0);
    }

    /// A shell in the repository, in which `helm` is this test's and `lifecycle` is ours.
    pub fn shell(&self, script: &str) -> Command {
        let functions = r#"helm() { "$HELM_BIN" "$@"; }; lifecycle() { "$CHANT" lifecycle "$@"; }"#;
        let mut shell = self.command("bash");
        shell.current_dir(self.sandbox.path("repo")).env("HELM_BIN", self.helm).env("CHANT", CHANT);
        shell.args(["-c", &format!("{functions}\n{script}")]);
        shell
    }

    pub fn sh(&self, script: &str) -> Outcome {
        run(&mut self.shell(script))
    }

    pub fn lifecycle(&self, arguments: &str) -> Outcome {
        self.sh(&format!("lifecycle {arguments}"))
    }

    /// What `diff dev` with `arguments` does not call unchanged, as sorted lines without the namespace.
    #[track_caller]
    pub fn standings(&self, arguments: &str) -> Vec<String> {
        let report = self.lifecycle(&format!("diff dev {arguments} --json")).json();
        let items = ["objects", "releases"].map(|list| {
            report["inventory"][list].as_array().unwrap_or_else(|| panic!("{report}")).clone()
        });
        let line = |item: &serde_json::Value| {
            format!("{} {}", item["standing"].as_str().unwrap(), item["name"].as_str().unwrap())
        };
        let lines = items.iter().flatten().map(line).filter(|line| !line.starts_with("unchanged"));
        let mut lines: Vec<String> =
            lines.map(|line| line.replace(&format!("{}/", self.name), "")).collect();
        lines.sort();
        lines
    }

    /// Every object in the repository that no commit of `main` holds, reachable or not.
    pub fn stored_by_us(&self) -> String {
        let script = "comm -23 <(git cat-file --batch-all-objects --batch-check='%(objectname)' | sort) \
            <(git rev-list --objects main | cut -d' ' -f1 | sort) | git cat-file --batch | tr -cd '[:print:]\\n'";
        self.sh(script).exits(0).stdout.clone()
    }
}

pub fn config_map(name: &str, data: &str) -> String {
    format!("---\napiVersion: v1\nkind: ConfigMap\nmetadata: {{name: {name}}}\ndata:\n  {data}\n")
}
