//! `helm chant plan`, and the previews of `helm chant diff`, which are the same prediction.

use super::gate::Gates;
use super::interrupt::unless_interrupted;
use super::predict::{Question, Request};
use super::session::{Findings, Session};
use super::{Exit, Result};
use crate::cli::settings::{Flags, Settings};
use crate::cluster::Target;
use crate::helm::{UpgradeFlags, release_name};
use crate::report::{Format, Purpose};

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
    #[command(flatten)]
    plan: PlanFlags,
}

/// The flags of every plan.
#[derive(clap::Args)]
pub struct PlanFlags {
    /// Leave out what is not ours
    #[arg(long)]
    pub owned: bool,
    /// Write the plan for a pull or merge request
    #[arg(long, value_name = "KIND", conflicts_with_all = ["output", "json"])]
    report: Option<ReportKind>,
    #[command(flatten)]
    pub gates: Gates,
    #[command(flatten)]
    flags: Flags,
    #[command(flatten)]
    pub helm: UpgradeFlags,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum ReportKind {
    Markdown,
    GitlabMr,
}

impl PlanFlags {
    pub fn settings(&self) -> Result<Settings> {
        let mut settings = Settings::resolve(self.flags.clone())?;
        settings.options.format = match self.report {
            Some(ReportKind::Markdown) => Format::Markdown,
            Some(ReportKind::GitlabMr) => Format::GitlabMr,
            None => settings.options.format,
        };
        Ok(settings)
    }
}

pub async fn run(Arguments { release, chart, plan }: Arguments, target: &Target) -> Result<Exit> {
    let (settings, question) = (plan.settings()?, chart.map_or(Question::Again, Question::Upgrade));
    let (helm, is_owned_only) = (plan.helm, plan.owned);
    let request =
        Request { release: &release, question, helm, purpose: Purpose::Plan, is_owned_only };
    answer(request, target, &settings, &plan.gates).await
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
    let mut forecasts = &[][..];
    let findings = Session::read(target, async |session| {
        let held = session.declarations()?.held();
        let prediction = request.predict(session, session.namespace(), &held, settings);
        let findings;
        (findings, forecasts) =
            unless_interrupted(prediction).await??.findings(request.is_owned_only, settings);
        Ok(findings)
    });
    let delivery = Findings::deliver(findings.await, request.purpose, settings);
    Ok(gates.exit(delivery, forecasts))
}
