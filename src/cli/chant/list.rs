//! `helm chant list`.

use futures_util::{StreamExt, stream};
use serde::Serialize;

use super::session::Session;
use super::table::{Output, table};
use super::{Exit, Result, exit_after};
use crate::cluster::Target;
use crate::helm::{History, PARALLEL_RECORDS, Store};
use crate::yaml::Text;

/// List releases, whatever their status
#[derive(clap::Args)]
#[command(after_help = "Example:\n  helm chant list -A -o json")]
pub struct Arguments {
    /// List those of every namespace
    #[arg(short = 'A', long)]
    all_namespaces: bool,
    #[command(flatten)]
    output: Output,
}

#[derive(Serialize)]
struct Row {
    name: Text,
    namespace: Text,
    status: Text,
    revision: u32,
    chart: Option<String>,
    updated: Option<Text>,
    /// Why its record could not be read.
    #[serde(skip_serializing_if = "Option::is_none")]
    error: Option<String>,
}

pub async fn run(arguments: Arguments, target: &Target) -> Result<Exit> {
    let session = Session::open(target).await?;
    let store = &session.store();
    let namespace = (!arguments.all_namespaces).then(|| session.namespace());
    let histories = session.with_progress(store.histories(namespace, None)).await?;
    let rows = stream::iter(&histories).map(|it| row(store, it)).buffered(PARALLEL_RECORDS);
    let rows: Vec<Row> = session.with_progress(rows.collect()).await;

    let head = ["NAMESPACE", "NAME", "STATUS", "REVISION", "CHART", "UPDATED"].map(String::from);
    arguments
        .output
        .print(&rows, |rows| table([head].into_iter().chain(rows.iter().map(cells))))?;
    Ok(exit_after(&rows.into_iter().filter_map(|row| row.error).collect::<Vec<_>>()))
}

async fn row(store: &Store<'_>, history: &History) -> Row {
    let latest = history.latest();
    let release = store.release(history, latest.number).await;
    Row {
        name: history.name.clone(),
        namespace: history.namespace.clone(),
        status: latest.status.clone(),
        revision: latest.number,
        chart: release.as_ref().ok().and_then(|it| it.chart()).or(latest.chart.clone()),
        updated: release.as_ref().ok().map(|it| it.info.last_deployed.clone()),
        error: release.err().map(|error| format!("release {history}: {error}")),
    }
}

fn cells(row: &Row) -> [String; 6] {
    // Helm keeps nanoseconds.
    let updated = row.updated.as_deref().map(|time| match time.split_once('.') {
        Some((seconds, rest)) => seconds.to_owned() + rest.trim_start_matches(char::is_numeric),
        None => time.to_owned(),
    });
    [
        row.namespace.to_string(),
        row.name.to_string(),
        row.status.to_string(),
        row.revision.to_string(),
        row.chart.clone().unwrap_or("?".into()),
        updated.unwrap_or("?".into()),
    ]
}
