//! What makes a diff fit for review.

mod artifacts;
mod budget;
mod disruption;
mod formats;
mod prompt;
mod shortening;

use serde_json::Value;

use crate::support::{diff_with, many, object};

/// The JSON report of two texts that differ.
#[track_caller]
pub fn json_report(old: &str, new: &str) -> Value {
    serde_json::from_str(&diff_with(old, new, &["-o", "json"]).exits(1).stdout).unwrap()
}

/// Two sides with much noise, and after it one change at each level of risk, the worst last.
fn noisy_upgrade() -> [String; 2] {
    [1, 2].map(|n| {
        let filler = |at: usize| {
            (0..10).map(|key| format!("  key{key}: value {n} of {at}\n")).collect::<String>()
        };
        let variables: String =
            (0..40).map(|at| format!("{{name: V{at}, value: noise{n}}}, ")).collect();
        let container = format!("{{name: app, env: [{variables}], image: 'web:{n}'}}");
        let claim = object("v1", "PersistentVolumeClaim", "spec: {volumeMode: Block}");
        [
            many(60, "ConfigMap", |at| format!("data:\n{}", filler(at))),
            crate::support::deployment(&format!("{{containers: [{container}]}}")),
            object(
                "rbac.authorization.k8s.io/v1",
                "Role",
                &format!("rules: [{{verbs: [verb{n}]}}]"),
            ),
            object("apps/v1", "StatefulSet", &format!("spec: {{serviceName: name{n}}}")),
            if n == 1 { claim } else { String::new() },
        ]
        .join("---\n")
    })
}
