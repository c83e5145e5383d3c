//! The origins of drifted fields.

mod kinds;
mod patches;
mod sources;
mod unknown;
mod unused;

use serde_json::Value;

use crate::support::api_server::Namespace;
use crate::support::release::Release;

/// A chart of `files`, installed with `flags`.
fn installed(helm: &'static str, files: &[(&str, &str)], flags: &str) -> Release {
    let release = Release { namespace: Namespace::new(), helm };
    release.sandbox.write(
        "chart/Chart.yaml",
        "{apiVersion: v2, name: web, version: 1.0.0, appVersion: '1.4'}",
    );
    files
        .iter()
        .for_each(|(name, text)| _ = release.sandbox.write(name, text.trim_start_matches('\n')));
    release.run_helm(&format!("install web chart {flags}")).exits(0);
    release
}

/// The ConfigMap `web` with `data`, whose first line is the sixth of the file.
fn with_data(data: &str) -> String {
    format!("apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: web\ndata:{data}\n")
}

impl Release {
    #[track_caller]
    fn set_data(&self, name: &str, data: Value) {
        self.edit(&format!(
            "patch configmap {name} --type merge -p {}",
            serde_json::json!({"data": data})
        ));
    }

    /// `path: summary` for each drifted field, in order of the paths.
    #[track_caller]
    fn origins(&self, flags: &str) -> Vec<String> {
        let report = self.chant(&format!("diff web -o json {flags}")).exits(0).json();
        let line = |it: &Value| {
            format!("{}: {}", it["path"].as_str().unwrap(), it["summary"].as_str().unwrap())
        };
        let mut lines: Vec<String> =
            report["reconcile"].as_array().unwrap().iter().map(line).collect();
        lines.sort();
        lines
    }

    #[track_caller]
    fn has_origins(&self, flags: &str, expected: &str) {
        let found = self.origins(flags).join("\n");
        assert!(found == expected.trim(), "found:\n{found}\nexpected:{expected}");
    }
}
