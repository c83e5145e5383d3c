//! Our reading of YAML against kubectl's and the server's.

use structured_yaml_diff::yaml::{Reading, read_stream};

use crate::support::api_server::Namespace;
use crate::support::{Sandbox, deployment, diff, node, widget};

const SCALARS: &str = "\
    y Y yes Yes YES yEs n N no NO on On ON oN off Off true True TRUE tRue false ~ null Null NULL nUll \
    0 -0 +1 007 0644 0o644 0O7 089 -0644 0x1F 0X1f -0x1F 0xG 0b101 -0b101 0b-1 0b2 1_000 1__0 _1 1_ 0_7 \
    1.5 1. .5 -.5 +.5 .5_0 ._5 1_0.5 3.0 1e3 1E3 1e+3 2e+06 1e-3 1e 1.e3 .e3 1e400 0x1p3 1,000 1:30 190:20:30 \
    9223372036854775807 9223372036854775808 -9223372036854775809 18446744073709551616 1e18 1e19 1e21 \
    .inf -.inf .nan inf nan +inf Infinity 2024-01-02 2024-01-02T03:04:05Z = << a#b a:b -a ?a 1.2.3 + .";

const SNIPPETS: &[&str] = &[
    "{a: 1, a: 2}",
    "{a: {b: 1}, a: {c: 2}}",
    "{1.5: a, 1e7: b, 0x10: c, 1e-5: d, 3.0: e, no: f}",
    "{~: a}",
    "{[a]: b}",
    "[&a {p: 1, q: 1}, {<<: *a, q: 2}]",
    "[&a {p: 1, q: 1}, {q: 2, <<: *a}]",
    "[&a {p: 1}, &b {p: 2, q: 2}, {<<: [*a, *b]}, {<<: *a, <<: *b}]",
    "[&a {p: {x: 1}}, {<<: *a, p: {z: 2}}]",
    "{'<<': {a: 1}}",
    "{<<: 1}",
    "[&a 1, *a, &a 2, *a]",
    "*absent",
    "[!!str 12, !!int '12', !!float 1, !!bool 'yes', !!null '', !!binary aGk=, !own 12, ! 12]",
    "!!int a",
    "\"it\\'s \\x41 \\u00e9 \\_\"",
    "\"\\q\"",
    "|\n  a\n\n  b\n\n",
    ">-\n  a\n  b\n\n   c\n  d",
    "|+\n  a\n",
    "'a\n\n  b  \n  c'",
    "a\n  b\n\n  c # d",
    "[sh, -, x]",
    "\"b\"# comment",
    "\ta",
    "a: b",
];

#[test]
#[ignore = "needs kubectl"]
fn scalars_duplicate_keys_and_merge_keys_mean_what_they_do_to_kubectl() {
    let sandbox = Sandbox::new();
    let mut disagreements = Vec::new();
    for snippet in SCALARS.split(' ').chain(SNIPPETS.iter().copied()) {
        let manifest = widget(&format!("spec: {snippet}"));
        let mut kubectl = sandbox.command("kubectl");
        let run = sandbox
            .feed(kubectl.args(["label", "--local", "-f", "-", "-o", "json", "a=b"]), &manifest);
        let theirs = (run.code == Some(0)).then(|| node(&run.stdout).get("spec").cloned());
        for reading in [Reading::Deferred, Reading::Whole] {
            let stream = read_stream(manifest.clone().into(), reading);
            let ours = stream.documents.first().map(|root| root.get("spec").cloned());
            if ours != theirs {
                disagreements
                    .push(format!("{snippet:?}: we read {ours:?}, and kubectl {theirs:?}"));
            }
        }
    }
    assert!(disagreements.is_empty(), "{}", disagreements.join("\n"));
}

#[test]
#[ignore = "needs a cluster"]
fn a_quantity_equals_what_the_server_stores_for_it() {
    let namespace = Namespace::new();
    let limits = |amount: &str| {
        format!(
            "{{containers: [{{name: a, image: a, resources: {{limits: {{memory: {amount}}}}}}}]}}"
        )
    };
    for written in
        ["0.5", "1024Mi", "1000000", "1.5Gi", "'1e3'", "12e6", "2000m", "0.1Ki", "'+1k'", "1.0G"]
    {
        let pod = format!(
            "---\n{{apiVersion: v1, kind: Pod, metadata: {{name: a}}, spec: {}}}",
            limits(written)
        );
        let field = "jsonpath={.spec.containers[0].resources.limits.memory}";
        let stored = namespace.kubectl_on(&pod, &["create", "--dry-run=server", "-o", field]);
        let stored = format!("'{}'", stored.exits(0).stdout);
        diff(&deployment(&limits(written)), &deployment(&limits(&stored))).is_clean();
    }
}
