//! `helm chant lifecycle teardown`.

use std::io::{IsTerminal, Write};
use std::time::Duration;

use serde::Serialize;

use super::{bound, stack};
use crate::cli::chant::session::Session;
use crate::cli::chant::table::{Output, table};
use crate::cli::chant::{Exit, Result, exit_after};
use crate::cli::streams;
use crate::cluster::Target;
use crate::lifecycle::{Environment, Fate, Installed, Outcome, Teardown};
use crate::report::{counts, some_of};

/// A pipeline's input may be a pipe that nobody will ever write to.
const PIPE_PATIENCE: Duration = Duration::from_secs(1);

/// Uninstall the releases that bear an environment's marker
#[derive(clap::Args)]
#[command(after_help = "Example:\n  helm chant lifecycle teardown preview-42 --yes")]
pub struct Arguments {
    /// The environment
    env: String,
    /// Do it; without this, only list what would be deleted
    #[arg(long)]
    yes: bool,
    /// Do it even if the environment's name sounds like production
    #[arg(long)]
    confirm_prod: bool,
    #[command(flatten)]
    output: Output,
}

#[derive(Serialize)]
struct Receipt<'a> {
    environment: &'a str,
    executed: bool,
    releases: Vec<Outcome>,
    /// The declared releases that are installed without the marker, and so stay.
    unmarked: Vec<String>,
    errors: Vec<String>,
}

pub async fn run(arguments: Arguments, target: &Target) -> Result<Exit> {
    let (Arguments { env, yes, confirm_prod, output }, stack) = (arguments, stack()?);
    let session = Session::open(&bound(&stack, &env, target)?).await?;
    let (environment, store) = (&stack.environment(&env, session.namespace())?, &session.store());
    let installed = Installed::list(store, environment).await?;
    let teardown = Teardown { cluster: &session.cluster, store, helm: &session.helm, environment };
    let selection = teardown.selection(&installed);

    let declared = environment.members.iter().filter_map(|it| installed.find(&it.key()));
    let unmarked: Vec<String> =
        declared.filter(|it| !environment.has_marked(it)).map(ToString::to_string).collect();
    let mut errors = installed.errors.clone();
    let marker = environment.marker();
    let gaps = [
        selection
            .is_empty()
            .then(|| format!("NOTHING IS SELECTED: no release has the labels {marker}")),
        (!unmarked.is_empty()).then(|| {
            format!(
                "THE SELECTION IS INCOMPLETE: without the labels {marker}, these stay: {}",
                some_of(unmarked.clone())
            )
        }),
    ];
    for gap in gaps.into_iter().flatten() {
        // An environment that is gone already is no failure, so that a clean-up can run twice.
        match yes && !unmarked.is_empty() {
            true => errors.push(gap),
            false => streams::tell("warning", gap),
        }
    }

    if yes && !selection.is_empty() && environment.is_like_production() && !confirm_prod {
        confirm(environment).await?;
    }
    let releases = teardown.run(&selection, &unmarked, yes).await;
    errors.extend(
        releases
            .iter()
            .filter_map(|it| Some(format!("release {}: {}", it.release, it.reason.as_ref()?))),
    );
    let receipt = Receipt { environment: &env, executed: yes, releases, unmarked, errors };
    output.print(&receipt, text)?;
    Ok(exit_after(&receipt.errors))
}

async fn confirm(Environment { name, .. }: &Environment) -> Result<()> {
    let is_asked = std::io::stdin().is_terminal();
    if is_asked {
        _ = write!(
            std::io::stderr(),
            "{name} sounds like production. To tear it down, type its name: "
        );
    }
    let answer = tokio::task::spawn_blocking(|| std::io::stdin().lines().next()?.ok());
    let answer =
        tokio::time::timeout(if is_asked { Duration::MAX } else { PIPE_PATIENCE }, answer).await;
    match answer {
        Ok(Ok(Some(line))) if line.trim() == name => Ok(()),
        _ => Err(format!("{name} sounds like production, so nothing was deleted; add --confirm-prod, or type its name").into()),
    }
}

fn text(Receipt { executed, releases, .. }: &Receipt) -> String {
    let objects =
        || releases.iter().flat_map(|release| release.objects.iter().map(move |it| (release, it)));
    let rows = objects().map(|(release, it)| {
        [
            release.release.clone(),
            it.name.clone(),
            it.fate.name().into(),
            it.reason.clone().unwrap_or_default(),
        ]
    });
    let head = ["RELEASE", "OBJECT", "FATE", "REASON"].map(String::from);
    let count = |fates: Vec<Fate>| {
        let text = counts(
            Fate::ALL.map(|fate| (fates.iter().filter(|it| **it == fate).count(), fate.name())),
        );
        if text.is_empty() { "none".into() } else { text }
    };
    format!(
        "{}# releases: {}; objects: {}{}\n",
        if releases.is_empty() { String::new() } else { table([head].into_iter().chain(rows)) },
        count(releases.iter().map(|it| it.fate).collect()),
        count(objects().map(|(_, it)| it.fate).collect()),
        if *executed || releases.is_empty() { "" } else { "; nothing is deleted without --yes" },
    )
}
