//! Previews, then runs the real command, and holds the prediction against the cluster.
//! `ROUNDS=50` runs more seeds, from `FIRST_SEED` on.

use std::collections::BTreeSet;

use fastrand::Rng;
use serde_json::{Value, json};

use super::random_chart::{EDITS, RandomChart};
use crate::support::api_server::Namespace;
use crate::support::release::Release;

const KINDS: &str =
    "deployments,services,configmaps,secrets,widgets,serviceaccounts,rolebindings,cronjobs";
/// What the server fills in or keeps up to date, which a preview does not claim to know.
const SERVERS_OWN: &str = "--exclude status --exclude **.serviceAccount --exclude **.nodePort \
    --exclude **.sessionAffinityConfig --exclude **.externalTrafficPolicy";

fn live_objects(release: &Release) -> String {
    let objects =
        release.kubectl(&["get", KINDS, "-o=json", "--selector=owner!=helm"]).exits(0).json();
    // The server keeps this one even when it is empty.
    objects.to_string().replace(",\"resources\":{}", "")
}

/// Whether `actual` is `predicted`, with nothing more than what the server may fill in.
fn bears_out(predicted: &Value, actual: &Value) -> bool {
    match (predicted, actual) {
        (Value::Object(fields), Value::Object(_) | Value::Null) => {
            fields.iter().all(|(key, it)| bears_out(it, &actual[key]))
        }
        (Value::Array(ours), Value::Array(theirs)) => {
            ours.len() == theirs.len() && ours.iter().zip(theirs).all(|(a, b)| bears_out(a, b))
        }
        (Value::Array(items), Value::Null) => items.is_empty(),
        (_, Value::Null) if *predicted == "" || *predicted == false => true,
        _ => {
            [(0.5.into(), "500m"), ("1024Mi".into(), "1Gi")]
                .contains(&(predicted.clone(), actual.as_str().unwrap_or_default()))
                || predicted == actual
        }
    }
}

/// The path and the new value of each change to `object`.
fn changes(object: &Value) -> Vec<(String, Value)> {
    let changes = object["changes"].as_array().unwrap().iter();
    // A preview does not spell out the defaults that come with a change.
    let changes =
        changes.filter(|it| it["new"] != json!({"maxSurge": "25%", "maxUnavailable": "25%"}));
    let mut all = Vec::new();
    for change in changes {
        let path = change["path"].as_str().unwrap().replace(",protocol=TCP", "");
        // Remarks may part a mapping that goes into its entries.
        match change["old"].as_object().filter(|_| change["op"] == "remove" && !path.ends_with(']'))
        {
            Some(entries) => {
                all.extend(entries.keys().map(|key| (format!("{path}.{key}"), Value::Null)))
            }
            None => all.push((path, change["new"].clone())),
        }
    }
    all
}

/// Runs `command` of Helm, and checks that `preview` foretold it.
fn check(release: &Release, preview: &str, command: &str, context: &str) -> bool {
    release.sandbox.write("old.yaml", live_objects(release));
    let flags = format!("-o json --show-secrets {SERVERS_OWN}");
    let predicted = release.chant(&format!("{preview} {flags}")).exits(0).json();
    let outcome = release.run_helm(command);
    release.sandbox.write("new.yaml", live_objects(release));
    let actual = release.sandbox.diff(&flags.split_whitespace().collect::<Vec<_>>()).json();
    let context = format!("{context}: helm {command}\n{}", outcome.stderr);

    let failures = predicted["failures"].as_array().unwrap().iter();
    let failing: BTreeSet<&str> =
        failures.map(|it| it.as_str().unwrap().split('/').next().unwrap()).collect();
    assert_eq!(failing.is_empty(), outcome.code == Some(0), "{context}{:#}", predicted["failures"]);
    if !failing.is_empty() {
        // Helm names each object that it failed on, unless it stopped at the first.
        let named = |kind: &&str| outcome.stderr.contains(*kind);
        let stops_early =
            ["cannot be imported", "with the name"].iter().any(|it| outcome.stderr.contains(it));
        assert!(
            failing.iter().all(named) || (stops_early && failing.iter().any(named)),
            "{context}{failing:?}"
        );
        if stops_early {
            return false;
        }
    }
    let find = |report: &Value, kind: &str| {
        report["objects"]
            .as_array()
            .unwrap()
            .iter()
            .find(|it| it["identity"]["kind"] == kind)
            .cloned()
    };
    for kind in [
        "Deployment", "Service", "ConfigMap", "Secret", "Widget", "ServiceAccount", "RoleBinding",
        "CronJob",
    ] {
        // After a failure Helm still writes the other objects, but deletes none.
        let happens = |it: &Value| {
            !failing.contains(kind) && (failing.is_empty() || it["action"] != "removed")
        };
        let ours = find(&predicted, kind).filter(happens).unwrap_or_default();
        let theirs = find(&actual, kind).unwrap_or_default();
        assert_eq!(ours["action"], theirs["action"], "{context}{ours}\n{theirs}");
        if ours["action"] == "changed" {
            let (ours, theirs) = (changes(&ours), changes(&theirs));
            let lacks = |all: &[(String, Value)], agree: &dyn Fn(&(String, Value)) -> bool| {
                !all.iter().any(agree)
            };
            let wrong: Vec<_> = (ours.iter())
                .filter(|(path, new)| lacks(&theirs, &|it| it.0 == *path && bears_out(new, &it.1)))
                .collect();
            let missed: Vec<_> =
                theirs.iter().filter(|(path, _)| lacks(&ours, &|it| it.0 == *path)).collect();
            assert!(
                wrong.is_empty() && missed.is_empty(),
                "{context}{kind}\nwrong: {wrong:?}\nmissed: {missed:?}"
            );
        }
    }
    failing.is_empty()
}

fn run_seeds(installer: &'static str, upgrader: &'static str, flags: &[&str]) {
    Namespace::new().define_widget();
    let rounds = std::env::var("ROUNDS").map_or(4, |rounds| rounds.parse().unwrap());
    let mut successes = 0;
    let first = std::env::var("FIRST_SEED").map_or(0, |seed| seed.parse().unwrap());
    for seed in first..first + rounds {
        let mut rng = Rng::with_seed(seed * 100 + (flags.len() as u64));
        let mut chart = RandomChart::new(&mut rng);
        let release = Release::install(Namespace::new(), installer, &chart.templates());
        let release = Release { helm: upgrader, ..release };
        for step in 0..3 {
            for _ in 0..rng.u8(..4) {
                release.try_edit(EDITS[rng.usize(..EDITS.len())]);
            }
            chart.change(&mut rng);
            release.write_chart(&chart.templates());
            let flag = flags[rng.usize(..flags.len())];
            let (preview, command) = match step == 2 && rng.bool() && !flag.contains("ownership") {
                true => (format!("diff web --rollback 1 {flag}"), format!("rollback web 1 {flag}")),
                false => (format!("diff web chart {flag}"), format!("upgrade web chart {flag}")),
            };
            successes += usize::from(check(
                &release,
                &preview,
                &command,
                &format!("seed {seed}, step {step}"),
            ));
        }
    }
    assert!(successes > 0, "every upgrade failed, so little was compared");
}

#[test]
#[ignore = "needs a cluster"]
fn previews_come_true_under_helm_3() {
    run_seeds("helm3", "helm3", &["", "", "", "--take-ownership", "--force"]);
}

#[test]
#[ignore = "needs a cluster"]
fn previews_come_true_under_helm_4() {
    run_seeds("helm4", "helm4", &["", "--force-conflicts", "--force-conflicts --take-ownership"]);
}

#[test]
#[ignore = "needs a cluster"]
fn previews_come_true_under_helm_4_on_a_helm_3_release() {
    run_seeds(
        "helm3",
        "helm4",
        &["", "", "--server-side=true", "--server-side=true --force-conflicts"],
    );
}
