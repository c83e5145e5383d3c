//! `helm chant lifecycle affected`.

use super::{latest, stack};
use crate::cli::chant::gate::Gates;
use crate::cli::chant::session::Findings;
use crate::cli::chant::table::table;
use crate::cli::chant::{Exit, Result, exit_after};
use crate::cli::settings::{Flags, Settings};
use crate::cli::streams;
use crate::cluster::Target;
use crate::disruption::Assessment;
use crate::helm::{Capabilities, Helm};
use crate::lifecycle::{Affected, Branch, Comparison, Touched, Trees};
use crate::report::{Entry, Format, Preamble, Purpose, json_text};
use crate::yaml::print;

/// List the releases whose render differs between two commits, without a cluster
#[derive(clap::Args)]
#[command(
    after_help = "Example:\n  helm chant lifecycle affected --base origin/main --diff -o markdown"
)]
pub struct Arguments {
    /// The environment [default: all]
    env: Option<String>,
    /// The commit to compare with
    #[arg(long, value_name = "REF")]
    base: String,
    /// The commit to compare [default: the work tree]
    #[arg(long, value_name = "REF")]
    head: Option<String>,
    /// List the releases that need a changed one too
    #[arg(long)]
    include_dependents: bool,
    /// Print the changes, as one report
    #[arg(long)]
    diff: bool,
    #[command(flatten)]
    gates: Gates,
    #[command(flatten)]
    flags: Flags,
}

pub async fn run(arguments: Arguments, target: &Target) -> Result<Exit> {
    let Arguments { env, base, head, include_dependents, diff, gates, flags } = arguments;
    let (settings, stack) = (&Settings::resolve(flags)?, &stack()?);
    gates.check(Purpose::Revisions)?;
    env.as_ref().map(|name| stack.binding(name)).transpose()?;
    let branch = Branch::open(stack)?;
    // A snapshot knows which APIs the cluster has. Without one, Helm's defaults serve both sides alike.
    let surroundings = &|name: &str| match latest(&branch, name, Trees::None).ok().flatten() {
        Some((_, last)) => (last.index.namespace, last.capabilities),
        None => (target.namespace.clone().unwrap_or("default".into()), Capabilities::default()),
    };
    let (helm, environment) = (&Helm::new(target), env.as_deref());
    let comparison =
        Comparison { stack, helm, base: &base, head: head.as_deref(), environment, surroundings };
    let mut affected = comparison.run().await?;
    if include_dependents {
        affected.add_dependents();
    }
    if diff {
        let title =
            print::harmless(&format!("{base} to {}", head.as_deref().unwrap_or("the work tree")))
                .into_owned();
        let findings = findings(affected, title, settings);
        return Ok(gates.exit(Findings::deliver(Ok(findings), Purpose::Revisions, settings), &[]));
    }
    streams::print(&if settings.options.format == Format::Json {
        json_text(&affected)
    } else {
        text(&affected)
    })?;
    Ok(match exit_after(&affected.errors) {
        Exit::Done if gates.detailed_exitcode && rows(&affected).next().is_some() => {
            Exit::Different
        }
        exit => exit,
    })
}

fn rows(affected: &Affected) -> impl Iterator<Item = (&'static str, &Touched)> {
    let lists = [
        ("changed", &affected.changed),
        ("dependent", &affected.dependents),
        ("indeterminate", &affected.indeterminate),
    ];
    lists.into_iter().flat_map(|(word, list)| list.iter().map(move |release| (word, release)))
}

fn text(affected: &Affected) -> String {
    let row = |(word, it): (&str, &Touched)| {
        [it.environment.clone(), it.key(), word.into(), it.reason.clone().unwrap_or_default()]
    };
    match rows(affected).next() {
        Some(_) => table(
            [["ENV", "RELEASE", "STATE", "REASON"].map(String::from)]
                .into_iter()
                .chain(rows(affected).map(row)),
        ),
        None => format!("no release is affected; {} unchanged\n", affected.unchanged.len()),
    }
}

fn findings(affected: Affected, title: String, settings: &Settings) -> Findings {
    let (settings, mut entries) = (settings.knowing(&affected.secrets), Vec::new());
    for release in &affected.changed {
        let place = (affected.changed.len() > 1)
            .then(|| format!("release {} of {}", release.key(), release.environment));
        for assessment in
            release.pairs.iter().map(|it| Assessment::of(it, &settings.options.excludes))
        {
            entries.push(
                settings.mask(|options| Entry::new(&assessment, options).within(place.clone())),
            );
        }
    }
    let note = |(word, it): (&str, &Touched)| {
        let reason = it.reason.as_ref().map(|reason| format!(": {reason}")).unwrap_or_default();
        format!("{word} release {} of {}{reason}", it.key(), it.environment)
    };
    let preamble = Preamble {
        notes: rows(&affected).map(note).collect(),
        ..Preamble::new(Purpose::Revisions, title)
    };
    Findings { entries, errors: affected.errors, preamble }
}
