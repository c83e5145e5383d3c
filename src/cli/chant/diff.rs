//! `helm chant diff`.

use super::gate::Gates;
use super::origins::{OriginFlags, SourceFlags};
use super::plan::{self, HELM_FLAGS};
use super::predict::{Question, Request};
use super::session::{Findings, Session};
use super::{Exit, Result, drift};
use crate::cli::settings::{Flags, Settings};
use crate::cluster::Target;
use crate::disruption::Assessment;
use crate::helm::UpgradeFlags;
use crate::helm::release_name;
use crate::preview::Revisions;
use crate::report::{Entry, Options, Preamble, Purpose};

const EXAMPLES: &str = "\
Examples:
  helm chant diff web -n shop                  drift, and who caused it
  helm chant diff web --source ./chart         the same, with the lines to edit
  helm chant diff -A --fail-on unclaimed       the same for every release
  helm chant diff web ./chart -f prod.yaml     what that upgrade would do
  helm chant diff web --revision 3,5           two stored revisions
  helm chant diff web --rollback               what going back by one would do";

/// Show a release's drift, or what an upgrade or a rollback would do
#[derive(clap::Args)]
#[command(after_help = format!("{EXAMPLES}\n\n{HELM_FLAGS}"))]
pub struct Arguments {
    /// The release
    #[arg(value_parser = release_name, required_unless_present = "all_namespaces")]
    release: Option<String>,
    /// The chart to upgrade it to
    #[arg(group = "mode")]
    chart: Option<String>,
    /// Check every release in the cluster for drift
    #[arg(short = 'A', long, conflicts_with = "release", group = "mode")]
    all_namespaces: bool,
    /// Compare revision N with M, or with the latest
    #[arg(long, value_name = "N[,M]", value_parser = revisions, group = "mode")]
    revision: Option<(u32, Option<u32>)>,
    /// Predict a rollback to revision N, or to the one before the latest
    #[arg(long, value_name = "N", group = "mode")]
    rollback: Option<Option<u32>>,
    #[command(flatten)]
    gates: Gates,
    #[command(flatten)]
    flags: Flags,
    #[command(flatten)]
    helm: UpgradeFlags,
    #[command(flatten)]
    sources: SourceFlags,
    #[command(flatten)]
    origins: OriginFlags,
}

pub async fn run(arguments: Arguments, target: &Target) -> Result<Exit> {
    let Arguments {
        release, chart, revision, rollback, gates, flags, helm, sources, origins, ..
    } = arguments;
    let settings = Settings::resolve(flags)?;
    let question = chart.map(Question::Upgrade).or(rollback.map(Question::Rollback));
    if let (Some(release), Some(question)) = (&release, question) {
        let request =
            Request { release, question, helm, purpose: Purpose::Preview, is_owned_only: false };
        return plan::answer(request, target, &settings, &gates).await;
    }
    if let Some(flag) = helm.first() {
        return Err(format!("--{flag} is for an upgrade; name a chart after the release").into());
    }
    let purpose = if revision.is_some() { Purpose::Revisions } else { Purpose::Drift };
    gates.check(purpose)?;
    let drift = drift::Request {
        release: release.as_deref(),
        origins: &origins,
        sources: &sources,
        settings: &settings,
    };
    if sources.values_patch {
        return Session::read(target, async |session| drift.print_values_patch(session).await)
            .await;
    }
    let findings = Session::read(target, async |session| match (&release, revision) {
        (Some(release), Some(numbers)) => compare(session, release, numbers, &settings).await,
        _ => drift.findings(session).await,
    });
    Ok(gates.exit(Findings::deliver(findings.await, purpose, &settings), &[]))
}

async fn compare(
    session: &Session,
    release: &str,
    (old, new): (u32, Option<u32>),
    settings: &Settings,
) -> Result<Findings> {
    let history = session.history(session.namespace(), release).await?;
    let new = new.unwrap_or(history.latest().number);
    let Revisions { values, secret_values, pairs, errors, secrets } =
        Revisions::read(&session.store(), &history, [old, new]).await?;
    let settings = settings.knowing(&secrets);
    let excludes = &settings.options.excludes;
    let values = Assessment::of(&values, excludes);
    let mut entries = vec![settings.mask(|options| {
        let masks = [&options.masks[..], &secret_values].concat();
        Entry::new(&values, &Options { masks, ..options.clone() })
    })];
    for assessment in pairs.iter().map(|pair| Assessment::of(pair, excludes)) {
        entries.push(settings.mask(|options| Entry::new(&assessment, options)));
    }
    entries.swap(0, 1);
    let title = format!("{release} revision {old} to {new}");
    Ok(Findings { entries, errors, preamble: Preamble::new(Purpose::Revisions, title) })
}

fn revisions(text: &str) -> std::result::Result<(u32, Option<u32>), std::num::ParseIntError> {
    match text.split_once(',') {
        Some((old, new)) => Ok((old.parse()?, Some(new.parse()?))),
        None => Ok((text.parse()?, None)),
    }
}
