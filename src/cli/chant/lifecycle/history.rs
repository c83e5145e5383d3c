//! `helm chant lifecycle show` and `log`.

use serde::Serialize;

use super::{branch, no_snapshot, stack};
use crate::cli::chant::table::{Output, table};
use crate::cli::chant::{Exit, Result};
use crate::lifecycle::{ObjectRecord, Record, ReleaseRecord, Snapshot, Topic, Trees};
use crate::yaml::print;

/// Show an environment's latest snapshot
#[derive(clap::Args)]
#[command(after_help = "Example:\n  helm chant lifecycle show prod -o json")]
pub struct Show {
    /// The environment
    env: String,
    /// Another snapshot: its commit, or latest~N
    snapshot: Option<String>,
    #[command(flatten)]
    output: Output,
}

/// List snapshots and baselines, the newest first
#[derive(clap::Args)]
#[command(after_help = "Example:\n  helm chant lifecycle log prod")]
pub struct Log {
    /// The environment [default: all]
    env: Option<String>,
    #[command(flatten)]
    output: Output,
}

#[derive(Serialize)]
struct Shown<'a> {
    commit: &'a str,
    time: &'a str,
    source: Option<&'a str>,
    #[serde(flatten)]
    snapshot: &'a Snapshot,
}

pub fn show(Show { env, snapshot, output }: Show) -> Result<Exit> {
    let stack = stack()?;
    stack.binding(&env)?;
    let branch = branch(&stack)?;
    let record = match snapshot {
        Some(reference) => branch.snapshot_at(&env, &reference)?,
        None => branch.latest(&env, Topic::Snapshot)?.ok_or_else(|| no_snapshot(&env))?,
    };
    let snapshot = &Snapshot::read(&branch, &record, Trees::None)?;
    let shown = Shown {
        commit: &record.commit,
        time: &record.time,
        source: record.source.as_deref(),
        snapshot,
    };
    output.print(&shown, |_| text(&record, snapshot))?;
    Ok(Exit::Done)
}

fn text(record: &Record, snapshot: &Snapshot) -> String {
    let release = |it: &ReleaseRecord| {
        let standing = match (it.declared, it.marked) {
            (true, true) => "declared, marked",
            (true, false) => "declared",
            (false, true) => "marked",
            (false, false) => "",
        };
        [
            it.key(),
            it.revision.to_string(),
            it.status.clone(),
            it.chart.clone().unwrap_or_default(),
            standing.into(),
        ]
    };
    let object = |it: &ObjectRecord| {
        [
            it.identity().key(),
            it.release.clone().unwrap_or_default(),
            it.role.name().into(),
            it.verdict.name().into(),
        ]
    };
    let releases =
        [["RELEASE", "REVISION", "STATUS", "CHART", "OURS"].map(String::from)].into_iter();
    let objects = [["OBJECT", "RELEASE", "ROLE", "VERDICT"].map(String::from)].into_iter();
    let faults: String = snapshot
        .faults()
        .iter()
        .map(|it| format!("# not read: {}\n", print::harmless(it)))
        .collect();
    format!(
        "# snapshot {} of {}, {}: {}\n{faults}{}\n{}",
        record.short(),
        record.environment,
        record.time,
        record.summary,
        table(releases.chain(snapshot.index.releases.iter().map(release))),
        table(objects.chain(snapshot.objects.iter().map(object))),
    )
}

pub fn log(Log { env, output }: Log) -> Result<Exit> {
    let stack = stack()?;
    env.as_ref().map(|name| stack.binding(name)).transpose()?;
    let mut records = branch(&stack)?.records()?;
    records.retain(|record| env.as_ref().is_none_or(|name| *name == record.environment));
    let row = |it: &Record| {
        [it.short(), &it.time, &it.environment, it.topic.name(), &it.summary].map(String::from)
    };
    let head = ["COMMIT", "TIME", "ENV", "KIND", "SUMMARY"].map(String::from);
    output.print(&records, |records| table([head].into_iter().chain(records.iter().map(row))))?;
    Ok(Exit::Done)
}
