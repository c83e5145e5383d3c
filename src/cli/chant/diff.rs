//! `helm chant diff`.

use super::session::{Session, release_name};
use super::{Exit, Result};
use crate::cli::output::Outcome;
use crate::cli::settings::{Flags, Settings};
use crate::cluster::Target;
use crate::drift::Survey;
use crate::report::{Class, Entry, Preamble, Report};

const AFTER_HELP: &str = "\
Examples:
  helm chant diff web -n shop
  helm chant diff -A --fail-on unclaimed -o json

Exit code: 0 when done; 1 if anything could not be read; 2 for differences under
--detailed-exitcode, or when a --fail-on gate closes.";

/// Show what in the cluster is no longer what Helm installed, and who changed it
#[derive(clap::Args)]
#[command(after_help = AFTER_HELP)]
pub struct Arguments {
    /// The release
    #[arg(value_parser = release_name, required_unless_present = "all_namespaces")]
    release: Option<String>,
    /// Check every release in the cluster
    #[arg(short = 'A', long, conflicts_with = "release")]
    all_namespaces: bool,
    /// Exit with 2 if there are differences
    #[arg(long)]
    detailed_exitcode: bool,
    /// Exit with 2 on these findings; repeatable
    #[arg(long, value_name = "GATE", value_delimiter = ',')]
    fail_on: Vec<Gate>,
    #[command(flatten)]
    flags: Flags,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Gate {
    /// A drifted or missing object, or a release that is not deployed
    Drift,
    /// Those, or an unclaimed field
    Unclaimed,
}

impl Gate {
    fn closes_on(self, report: &Report) -> bool {
        match self {
            Self::Drift => report.has_differences(),
            Self::Unclaimed => report.has_differences() || report.has(Class::Unclaimed),
        }
    }
}

pub async fn run(arguments: Arguments, target: &Target) -> Result<Exit> {
    let settings = Settings::resolve(arguments.flags)?;
    let survey = survey(arguments.release.as_deref(), target, &settings).await;
    let Survey { releases, objects, errors } =
        survey.unwrap_or_else(|it| Survey { errors: vec![it.to_string()], ..Survey::default() });
    let entries = (objects.iter())
        .map(|it| settings.mask(|options| Entry::of_inspection(&it.inspection, options)))
        .collect();
    // The process is about to end, and freeing the trees would take a tenth of its time.
    std::mem::forget(objects);
    let compared = match &releases[..] {
        [it] if arguments.release.is_some() => {
            format!("{} revision {}", it.name, it.compared_revision)
        }
        _ => "each release".into(),
    };
    let legend = format!("drift from {compared}: - declared, + live");
    let preamble = Preamble { legend, sides: ["DECLARED", "LIVE"], releases };
    Ok(match settings.deliver(entries, errors, Some(preamble)) {
        (Outcome::Failed, _) => Exit::Failed,
        (Outcome::Different, _) if arguments.detailed_exitcode => Exit::Different,
        (_, report) if arguments.fail_on.iter().any(|it| it.closes_on(report)) => Exit::Different,
        _ => Exit::Done,
    })
}

async fn survey(release: Option<&str>, target: &Target, settings: &Settings) -> Result<Survey> {
    let session = Session::open(target).await?;
    let read = async {
        let mut histories = match release {
            Some(name) => vec![session.release(name).await?],
            None => session.store().histories(None, None).await?,
        };
        histories.retain(|history| !history.is_uninstalled());
        let excludes = &settings.options.excludes;
        Ok(Survey::of(&session.cluster, &session.store(), histories, excludes).await)
    };
    session.with_progress(read).await
}
