//! Times `helm chant` on a real chart, on a server that is far away, and on many releases.

#![allow(dead_code, reason = "it shares modules with the tests and the other benchmarks")]

#[path = "../tests/support/mod.rs"]
mod fixtures;
mod support;

use std::io::{Read, Write};
use std::net::{Shutdown, TcpListener, TcpStream};
use std::process::Command;
use std::sync::mpsc;
use std::time::{Duration, Instant};

use fixtures::api_server::Namespace;
use fixtures::{PROJECT, run};
use support::{Measure, installed, race};

const RUNS: usize = 21;
const ROUND_TRIP: Duration = Duration::from_millis(50);
const RELEASES: usize = 200;
const REVISIONS: usize = 10;

fn main() {
    let chart: Vec<String> = std::env::args().skip(1).filter(|word| word != "--bench").collect();
    assert!(!chart.is_empty(), "name a chart by its full path, and any flags that it needs");
    println!("| Command | ms | Peak MB | Baseline | Its ms |\n|---|---|---|---|---|");
    one_release(&chart);
    many_releases();
}

fn chant(namespace: &Namespace, arguments: &str) -> Command {
    let mut command = namespace.command(installed("helm-chant").to_str().unwrap());
    command.env("HELM_BIN", "helm4").args(arguments.split(' '));
    command
}

fn row(what: &str, ours: &Measure, baseline: Option<(&str, &Measure)>) {
    let baseline = baseline.map(|(name, it)| format!("{name} | {:.0}", it.milliseconds));
    let (time, peak) = (ours.milliseconds, ours.peak_megabytes);
    println!("| {what} | {time:.0} | {peak:.0} | {} |", baseline.unwrap_or("|".into()));
}

fn one_release(chart: &[String]) {
    let namespace = Namespace::on_own_server();
    run(namespace.command("helm4").args(["install", "web", "--no-hooks"]).args(chart)).exits(0);
    let count = run(&mut chant(&namespace, "describe web")).stdout.matches(" manifest ").count();

    let mut pipe = namespace.command("sh");
    pipe.args(["-c", "helm4 get manifest web | kubectl diff --server-side --force-conflicts -f -"]);
    let [ours, theirs] = race([chant(&namespace, "diff web"), pipe], RUNS, 0);
    let baseline = ("`helm get manifest \\| kubectl diff`", &theirs);
    row(&format!("Drift of {count} objects"), &ours, Some(baseline));

    let mut dry_run = namespace.command("helm4");
    dry_run.args(["upgrade", "web", "--dry-run=server"]).args(chart);
    let [mut preview, mut plan] = ["diff web", "plan web"].map(|it| chant(&namespace, it));
    preview.args(chart);
    plan.args(chart);
    let [preview, plan, theirs] = race([preview, plan, dry_run], 7, 0);
    row("Preview of its upgrade", &preview, Some(("`helm upgrade --dry-run=server`", &theirs)));
    row("Plan of its upgrade", &plan, Some(("the same", &theirs)));

    let kubeconfig = namespace.sandbox.read("kubeconfig");
    let server = kubeconfig.split("https://").nth(1).unwrap().split('\'').next().unwrap();
    let far = chant(&namespace, &format!("diff web --kube-apiserver {}", delayed(server)));
    row("Drift, 50 ms away", &race([far], RUNS, 0)[0], None);

    let edit = r#"kubectl get services,serviceaccounts,configmaps -l release=web -o name | head -n 10 |
        xargs -I{} kubectl label --overwrite {} release=edited"#;
    assert_eq!(run(namespace.command("sh").args(["-c", edit])).stdout.lines().count(), 10);
    let mut origins = chant(&namespace, "diff web --source");
    origins.arg(&chart[0]);
    row("Origins of ten drifted labels", &race([origins], 5, 0)[0], None);
}

/// Copies of one real release. Helm would take ten minutes to make them.
fn many_releases() {
    let namespace = Namespace::on_own_server();
    for _ in 0..REVISIONS {
        let chart = format!("{PROJECT}/testdata/chart");
        run(namespace.command("helm4").args(["upgrade", "--install", "web", &chart])).exits(0);
    }
    let mut all =
        namespace.kubectl(&["get", "secrets,configmaps,services,deployments", "-o=json"]).json();
    for object in all["items"].as_array_mut().unwrap() {
        object["metadata"]["resourceVersion"].take();
        if object["kind"] == "Service" {
            object["spec"]["clusterIP"] = "None".into();
            object["spec"]["clusterIPs"].take();
        }
    }
    for copy in 1..RELEASES {
        let name = format!("copy-{copy}");
        let own = format!(
            r#"{{"apiVersion": "v1", "kind": "Namespace", "metadata": {{"name": "{name}"}}}}"#
        );
        let objects = own + &all.to_string().replace(&namespace.name, &name);
        namespace
            .kubectl_on(&objects, &["create", "--field-manager=helm", "--validate=false"])
            .exits(0);
    }
    for command in ["diff -A", "list -A"] {
        let what = format!("`{command}`, {RELEASES} releases of {REVISIONS} revisions");
        row(&what, &race([chant(&namespace, command)], 5, 0)[0], None);
    }
}

/// An address that leads to `server`, a [`ROUND_TRIP`] away.
fn delayed(server: &str) -> String {
    let (listener, server) = (TcpListener::bind("127.0.0.1:0").unwrap(), server.to_owned());
    let address = listener.local_addr().unwrap().to_string();
    std::thread::spawn(move || {
        for client in listener.incoming().flatten() {
            // Connecting takes a round trip too.
            std::thread::sleep(ROUND_TRIP);
            let server = TcpStream::connect(&server).unwrap();
            pass_on(client.try_clone().unwrap(), server.try_clone().unwrap());
            pass_on(server, client);
        }
    });
    address
}

fn pass_on(mut from: TcpStream, mut to: TcpStream) {
    to.set_nodelay(true).unwrap();
    let (sender, receiver) = mpsc::channel();
    std::thread::spawn(move || {
        let mut buffer = vec![0; 1 << 16];
        while let Ok(length @ 1..) = from.read(&mut buffer) {
            _ = sender.send((Instant::now() + ROUND_TRIP / 2, buffer[..length].to_vec()));
        }
    });
    std::thread::spawn(move || {
        for (due, bytes) in receiver {
            std::thread::sleep(due.saturating_duration_since(Instant::now()));
            _ = to.write_all(&bytes);
        }
        to.shutdown(Shutdown::Both)
    });
}
