//! What the tests share.

pub mod api_server;
pub mod file_server;
pub mod relay;
pub mod release;
pub mod repository;
mod sandbox;
pub mod webhook;

pub use sandbox::{Outcome, Sandbox, run};

use structured_yaml_diff::yaml::{Node, Reading, read_stream};

pub const FORMATTER: &str = env!("CARGO_BIN_EXE_kubectl-structured-yaml-diff");
pub const CHANT: &str = env!("CARGO_BIN_EXE_helm-chant");
pub const PROJECT: &str = env!("CARGO_MANIFEST_DIR");

/// The formatter's run on two files that hold these texts.
pub fn diff(old: &str, new: &str) -> Outcome {
    diff_with(old, new, &[])
}

pub fn diff_with(old: &str, new: &str, flags: &[&str]) -> Outcome {
    Sandbox::with(old, new).diff(flags)
}

/// An object named `web` in the namespace `shop`, with `body` after its metadata.
pub fn object(api_version: &str, kind: &str, body: &str) -> String {
    format!(
        "apiVersion: {api_version}\nkind: {kind}\nmetadata:\n  name: web\n  namespace: shop\n{body}\n"
    )
}

/// The one document of `text`.
#[track_caller]
pub fn node(text: &str) -> Node {
    let mut stream = read_stream(text.into(), Reading::Whole);
    assert!(stream.unreadable.is_empty(), "{:?}", stream.unreadable);
    assert_eq!(stream.documents.len(), 1, "in {text}");
    stream.documents.remove(0)
}

pub fn json(node: &Node) -> String {
    serde_json::to_string(node).unwrap()
}

/// A Deployment whose pods have `pod_spec`, which is in flow style.
pub fn deployment(pod_spec: &str) -> String {
    object("apps/v1", "Deployment", &format!("spec: {{template: {{spec: {pod_spec}}}}}"))
}

/// A custom resource, of which nothing is known.
pub fn widget(body: &str) -> String {
    object("example.com/v1", "Widget", body)
}

/// A stream of `count` objects of `kind` named `web-0` and so on, each with its `body`.
pub fn many(count: usize, kind: &str, body: impl Fn(usize) -> String) -> String {
    let one = |n| object("v1", kind, &body(n)).replacen("web", &format!("web-{n}"), 1) + "---\n";
    (0..count).map(one).collect()
}
