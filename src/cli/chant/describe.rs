//! `helm chant describe`.

use serde::Serialize;

use super::session::Session;
use super::table::{Output, table};
use super::{Exit, Result, exit_after};
use crate::cli::settings;
use crate::cluster::{Child, Children, Target};
use crate::drift::{Checked, Survey, Terms};
use crate::helm::release_name;
use crate::kinds::uid_of;
use crate::report::{Class, ReleaseState};
use crate::yaml::Text;

/// List what a release holds, with a verdict on each object
#[derive(clap::Args)]
#[command(after_help = "Example:\n  helm chant describe web -n shop --children")]
pub struct Arguments {
    /// The release
    #[arg(value_parser = release_name)]
    release: String,
    /// Add what controllers made for its objects, such as Pods
    #[arg(long)]
    children: bool,
    #[command(flatten)]
    output: Output,
}

#[derive(Serialize)]
struct Description<'a> {
    release: &'a ReleaseState,
    objects: Vec<Row<'a>>,
    errors: &'a [String],
}

#[derive(Default, Serialize)]
struct Row<'a> {
    key: String,
    /// `manifest`, `hook` or `runtime`.
    channel: &'static str,
    verdict: &'static str,
    /// The classes of its fields that are no difference, such as `unclaimed`.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    asides: Vec<&'static str>,
    /// Whether it is in the cluster. A hook may rightly not be.
    #[serde(skip_serializing_if = "Option::is_none")]
    live: Option<bool>,
    #[serde(skip_serializing_if = "Option::is_none")]
    hook: Option<HookRow<'a>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    owner: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    queried: Option<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    reason: Option<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    message: Option<&'a str>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct HookRow<'a> {
    events: &'a [Text],
    weight: i64,
    delete_policies: &'a [Text],
}

pub async fn run(arguments: Arguments, target: &Target) -> Result<Exit> {
    let excludes = settings::excludes(&settings::stored()?)?;
    let session = Session::open(target).await?;
    let read = async {
        let histories = vec![session.release(session.namespace(), &arguments.release).await?];
        let held = session.declarations()?.held();
        let terms = Terms { excludes: &excludes, held: &held };
        let survey = Survey::of(&session.cluster, &session.store(), histories, terms).await;
        let parents = survey.objects.iter().filter(|_| arguments.children);
        let parents: Vec<_> = parents
            .filter_map(|it| Some((&it.inspection.identity, uid_of(it.live.as_ref()?))))
            .collect();
        let children = session.cluster.children(&parents).await;
        Result::Ok((survey, children))
    };
    let (Survey { releases, objects, mut errors, .. }, Children { found, unobserved }) =
        session.with_progress(read).await?;

    let objects: Vec<Row> = objects.iter().map(row).chain(found.iter().map(child_row)).collect();
    errors
        .extend(unobserved.iter().map(|(kind, failure)| format!("cannot list {kind}: {failure}")));
    let failures = objects.iter().filter_map(|it| Some((&it.key, it.reason?, it.message?)));
    errors.extend(failures.map(|(key, reason, words)| format!("{key}: {reason}: {words}")));
    if let Some(release) = releases.first() {
        arguments.output.print(&Description { release, objects, errors: &errors }, text)?;
    }
    Ok(exit_after(&errors))
}

fn row(Checked { declared, live, inspection, .. }: &Checked) -> Row<'_> {
    let verdict = inspection.verdict();
    let classes = inspection.findings.iter().map(|finding| finding.class);
    let failure = verdict.and_then(|finding| finding.failure.as_ref());
    Row {
        key: inspection.identity.key(),
        channel: if declared.hook().is_some() { "hook" } else { "manifest" },
        verdict: verdict.map_or("unchanged", |finding| finding.class.name()),
        asides: classes
            .filter(|it| it.is_aside() && *it != Class::Routine)
            .map(Class::name)
            .collect(),
        live: failure.is_none().then_some(live.is_some()),
        hook: declared.hook().map(|hook| HookRow {
            events: &hook.events,
            weight: hook.weight,
            delete_policies: &hook.delete_policies,
        }),
        owner: None,
        queried: Some(&inspection.queried),
        reason: failure.map(|(reason, _)| *reason),
        message: failure.map(|(_, words)| words.as_str()),
    }
}

fn child_row(Child { identity, owner, .. }: &Child) -> Row<'_> {
    let (key, owner) = (identity.key(), Some(owner.key()));
    Row { key, channel: "runtime", verdict: "runtime", live: Some(true), owner, ..Row::default() }
}

fn text(Description { release, objects, .. }: &Description) -> String {
    let cells = |row: &Row| {
        let mut details = Vec::from_iter(row.reason.map(String::from));
        details.extend(row.asides.iter().map(|class| format!("{class} fields")));
        details.extend(row.owner.iter().map(|owner| format!("of {owner}")));
        if let Some(HookRow { events, weight, delete_policies }) = row.hook {
            details.push(events.join(","));
            details.extend((weight != 0).then(|| format!("weight {weight}")));
            details.extend(delete_policies.iter().map(|policy| format!("delete on {policy}")));
        }
        let is_rightly_absent = row.live == Some(false) && row.verdict == "unchanged";
        details.extend(is_rightly_absent.then(|| "not in the cluster".into()));
        [row.key.clone(), row.channel.into(), row.verdict.into(), details.join("; ")]
    };
    let head = ["OBJECT", "CHANNEL", "VERDICT", "DETAILS"].map(String::from);
    let trouble = release.trouble.iter().map(|trouble| format!("# {trouble}\n"));
    trouble.chain([table([head].into_iter().chain(objects.iter().map(cells)))]).collect()
}
