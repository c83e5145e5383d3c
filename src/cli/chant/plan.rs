//! `helm chant plan`, and the previews of `helm chant diff`, which are the same prediction.

use super::gate::Gates;
use super::interrupt::unless_interrupted;
use super::session::{Findings, Session, release_name};
use super::{Exit, Result};
use crate::cli::settings::{Flags, Settings};
use crate::cluster::Target;
use crate::helm::{Capabilities, Chart, Secrets, UpgradeFlags};
use crate::origin::unused_values;
use crate::preview::Proposal;
use crate::report::{Entry, Forecast, Format, Operation, Preamble, Purpose};

pub const HELM_FLAGS: &str = "\
With a chart, it takes the flags of `helm upgrade`, such as -f, --set, --version and --install.
It never writes to the cluster.

Exit code: 0 when done; 1 if anything could not be read; 2 for differences under
--detailed-exitcode, or when a --fail-on gate closes.";

/// List what an upgrade would do, as one action for each object
#[derive(clap::Args)]
#[command(after_help = format!("Example:\n  helm chant plan web ./chart -f prod.yaml --fail-on replace,delete\n\n{HELM_FLAGS}"))]
pub struct Arguments {
    /// The release
    #[arg(value_parser = release_name)]
    release: String,
    /// The chart to upgrade it to [default: the current revision again]
    chart: Option<String>,
    /// Leave out the objects that are not this release's
    #[arg(long)]
    owned: bool,
    /// Write the plan for a pull or merge request
    #[arg(long, value_name = "KIND", conflicts_with = "output")]
    report: Option<ReportKind>,
    #[command(flatten)]
    gates: Gates,
    #[command(flatten)]
    flags: Flags,
    #[command(flatten)]
    helm: UpgradeFlags,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum ReportKind {
    Markdown,
    GitlabMr,
}

/// What is to be predicted.
pub enum Question {
    Upgrade(String),
    Rollback(Option<u32>),
    Again,
}

pub struct Request<'a> {
    pub release: &'a str,
    pub question: Question,
    pub helm: UpgradeFlags,
    pub purpose: Purpose,
    pub is_owned_only: bool,
}

pub async fn run(arguments: Arguments, target: &Target) -> Result<Exit> {
    let Arguments { release, chart, owned, report, gates, flags, helm } = arguments;
    let mut settings = Settings::resolve(flags)?;
    settings.options.format = match report {
        Some(ReportKind::Markdown) => Format::Markdown,
        Some(ReportKind::GitlabMr) => Format::GitlabMr,
        None => settings.options.format,
    };
    let question = chart.map_or(Question::Again, Question::Upgrade);
    let request =
        Request { release: &release, question, helm, purpose: Purpose::Plan, is_owned_only: owned };
    answer(request, target, &settings, &gates).await
}

pub async fn answer(
    mut request: Request<'_>,
    target: &Target,
    settings: &Settings,
    gates: &Gates,
) -> Result<Exit> {
    gates.check(request.purpose)?;
    if let (Question::Again | Question::Rollback(_), Some(flag)) =
        (&request.question, request.helm.first_for_a_chart())
    {
        return Err(format!("--{flag} needs a chart to render; name one after the release").into());
    }
    request.helm.keep_piped_values()?;
    let mut forecasts = Vec::new();
    let findings = Session::read(target, async |session| {
        let (preamble, secrets);
        (forecasts, preamble, secrets) =
            unless_interrupted(predict(session, &request, settings)).await??;
        let settings = settings.knowing(&secrets);
        let entries = forecasts.iter().filter(|forecast| {
            // What makes the upgrade fail is never left out.
            let is_ours = !matches!(forecast.operation, Operation::Adopt | Operation::Runtime);
            is_ours || !request.is_owned_only || !forecast.failures.is_empty()
        });
        let mask = |it| settings.mask(|options| Entry::of_forecast(it, request.purpose, options));
        Ok(Findings { entries: entries.map(mask).collect(), errors: Vec::new(), preamble })
    });
    let delivery = Findings::deliver(findings.await, request.purpose, settings);
    Ok(gates.exit(delivery, forecasts.leak()))
}

async fn predict(
    session: &Session,
    Request { release, question, helm: flags, purpose, is_owned_only }: &Request<'_>,
    settings: &Settings,
) -> Result<(Vec<Forecast>, Preamble, Secrets)> {
    let (cluster, helm, store) = (&session.cluster, &session.helm, &session.store());
    let chart =
        |reference| Chart { helm, namespace: session.namespace(), release, reference, flags };
    let proposal = match question {
        Question::Upgrade(reference) => Proposal::upgrade(cluster, store, chart(reference)).await?,
        Question::Rollback(revision) => {
            let history = session.history(release).await?;
            Proposal::rollback((cluster, flags), (helm, store), &history, *revision).await?
        }
        Question::Again => {
            Proposal::again((cluster, flags), (helm, store), &session.release(release).await?)
                .await?
        }
    };
    let mut forecasts = proposal.forecasts(&settings.options.excludes).await;
    let mut notes = proposal.notes.clone();
    if *purpose == Purpose::Plan && !is_owned_only {
        let (runtime, unlisted) = proposal.runtime(&forecasts).await;
        forecasts.extend(runtime);
        let note = || {
            format!(
                "runtime objects may be left out, as {} kinds could not be listed",
                unlisted.len()
            )
        };
        notes.extend((!unlisted.is_empty()).then(note));
    }
    let unused_values = match (question, purpose) {
        (Question::Upgrade(reference), Purpose::Plan) => {
            unused_values(chart(reference), &Capabilities::of(cluster).await?, &proposal.release)
                .await
        }
        _ => Vec::new(),
    };
    let (title, releases) = (proposal.title.clone(), Vec::from_iter(proposal.state.clone()));
    let secrets = proposal.secrets();
    std::mem::forget(proposal);
    Ok((forecasts, Preamble { purpose: *purpose, title, releases, notes, unused_values }, secrets))
}
