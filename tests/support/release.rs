//! A release named `web`, installed by a real Helm from a chart that the test writes.

use std::ops::Deref;
use std::process::Command;

use super::api_server::Namespace;
use super::{CHANT, Outcome, run};

pub const HELMS: [&str; 2] = ["helm3", "helm4"];

pub struct Release {
    pub namespace: Namespace,
    pub helm: &'static str,
}

impl Deref for Release {
    type Target = Namespace;

    fn deref(&self) -> &Namespace {
        &self.namespace
    }
}

impl Release {
    /// `templates`, installed by each Helm in a namespace of its own.
    pub fn under_each_helm(templates: &str) -> [Self; 2] {
        HELMS.map(|helm| Self::install(Namespace::new(), helm, templates))
    }

    #[track_caller]
    pub fn install(namespace: Namespace, helm: &'static str, templates: &str) -> Self {
        let release = Self { namespace, helm };
        release.write_chart(templates);
        release.run_helm("install web chart").exits(0);
        release
    }

    /// Makes `templates` all that the folder `chart` renders.
    pub fn write_chart(&self, templates: &str) {
        self.sandbox.write("chart/Chart.yaml", "{apiVersion: v2, name: web, version: 1.0.0}");
        self.sandbox.write("chart/templates/all.yaml", templates);
    }

    pub fn upgrade(&self, templates: &str) -> Outcome {
        self.write_chart(templates);
        self.run_helm("upgrade web chart")
    }

    pub fn run_helm(&self, arguments: &str) -> Outcome {
        run(self.command(self.helm).args(arguments.split_whitespace()))
    }

    pub fn chant_command(&self, arguments: &str) -> Command {
        let mut command = self.command(CHANT);
        command.env("HELM_BIN", self.helm).args(arguments.split_whitespace());
        command
    }

    pub fn chant(&self, arguments: &str) -> Outcome {
        run(&mut self.chant_command(arguments))
    }

    #[track_caller]
    pub fn edit(&self, arguments: &str) {
        self.try_edit(arguments).exits(0);
    }

    /// Runs kubectl. All that follows `-p` is one argument.
    pub fn try_edit(&self, arguments: &str) -> Outcome {
        let (words, json) = arguments.split_once(" -p ").unwrap_or((arguments, ""));
        let patch = ["-p", json].into_iter().filter(|_| !json.is_empty());
        self.kubectl(&words.split(' ').chain(patch).collect::<Vec<_>>())
    }

    /// All that `diff web` finds, as sorted lines of a class, a kind and a path.
    #[track_caller]
    pub fn findings(&self) -> Vec<String> {
        let report = self.chant("diff web -o json").exits(0).json();
        let mut lines = Vec::new();
        for list in ["objects", "unclaimed", "held", "rewritten"] {
            for object in report[list].as_array().unwrap() {
                let class = object["verdict"].as_str().unwrap_or(list);
                let head = format!("{class} {}", object["identity"]["kind"].as_str().unwrap());
                let changes = object["changes"].as_array().unwrap();
                if class == "missing" || changes.is_empty() {
                    lines.push(head);
                } else {
                    let paths = changes.iter().map(|change| change["path"].as_str().unwrap());
                    lines.extend(paths.map(|path| format!("{head} {path}")));
                }
            }
        }
        lines.sort();
        lines
    }

    /// Gives the user `reader` the rights to get and list `resources` in the namespace.
    pub fn grant_reader(&self, resources: &str) {
        self.edit(&format!("create role reader --verb get,list --resource {resources}"));
        self.edit("create rolebinding reader --role reader --user reader");
        await_until(|| self.kubectl(&["get", "secrets", "--as", "reader"]).code == Some(0));
    }
}

/// The custom kind `Widget` in `group`, with a keyed list, an atomic list and defaults.
pub fn widget_definition(group: &str) -> String {
    format!(
        "
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {{name: widgets.{group}}}
spec:
  group: {group}
  names: {{kind: Widget, plural: widgets}}
  scope: Namespaced
  versions:
  - name: v1
    served: true
    storage: true
    schema:
      openAPIV3Schema:
        type: object
        properties:
          spec:
            type: object
            properties:
              size: {{type: integer}}
              colour: {{type: string}}
              suspend: {{type: boolean}}
              mode: {{type: string, default: quiet}}
              parts:
                type: array
                x-kubernetes-list-type: map
                x-kubernetes-list-map-keys: [name]
                items:
                  type: object
                  required: [name]
                  properties: {{name: {{type: string}}, weight: {{type: integer}}}}
              steps:
                type: array
                items:
                  type: object
                  properties: {{run: {{type: string}}, retries: {{type: integer, default: 2}}}}
"
    )
}

impl Namespace {
    /// Defines `Widget` in `example.com`, which may be there already.
    pub fn define_widget(&self) {
        self.apply(&widget_definition("example.com"));
        let is_served = || self.kubectl(&["get", "widgets.example.com"]).code == Some(0);
        let is_published = || {
            let schema = self.kubectl(&["get", "--raw", "/openapi/v3/apis/example.com/v1"]);
            schema.code == Some(0)
        };
        await_until(|| is_served() && is_published());
    }
}

#[track_caller]
pub fn await_until(holds: impl Fn() -> bool) {
    let started = std::time::Instant::now();
    while !holds() {
        assert!(started.elapsed().as_secs() < 90, "it did not come about");
        std::thread::sleep(std::time::Duration::from_millis(100));
    }
}
