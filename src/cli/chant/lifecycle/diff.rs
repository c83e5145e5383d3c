//! `helm chant lifecycle diff`, and its two modes that need no cluster.

use super::live::Live;
use super::{branch, latest, no_snapshot, stack};
use crate::cli::chant::gate::Gates;
use crate::cli::chant::origins::OriginFlags;
use crate::cli::chant::session::Findings;
use crate::cli::chant::{Exit, Result};
use crate::cli::settings::{Flags, Settings};
use crate::cluster::Target;
use crate::disruption::Assessment;
use crate::helm::Helm;
use crate::lifecycle::{Branch, Changes, Renderer, Snapshot, Stack, Trees};
use crate::report::{Entry, Preamble, Purpose, Standing};

const EXAMPLES: &str = "\
Examples:
  helm chant lifecycle diff prod                            the source against the last snapshot
  helm chant lifecycle diff prod --live                     the cluster: drift, orphans, releases
  helm chant lifecycle diff prod --live --update-baseline   accept today's drift
  helm chant lifecycle diff prod --between latest~1 latest  two snapshots";

/// Compare an environment's source or cluster with its last snapshot
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Arguments {
    /// The environment
    env: String,
    /// Look at the cluster
    #[arg(long)]
    live: bool,
    /// Accept today's drift, in a commit
    #[arg(long, requires = "live")]
    update_baseline: bool,
    /// Look at undeclared objects too [default: if the last snapshot did]
    #[arg(long, requires = "live")]
    ambient: bool,
    /// Compare two snapshots, each named by its commit or as latest~N
    #[arg(long, num_args = 2, value_names = ["A", "B"], conflicts_with = "live")]
    between: Option<Vec<String>>,
    #[command(flatten)]
    gates: Gates,
    #[command(flatten)]
    flags: Flags,
    #[command(flatten)]
    origins: OriginFlags,
}

pub async fn run(arguments: Arguments, target: &Target) -> Result<Exit> {
    let Arguments { env, live, update_baseline, ambient, between, gates, flags, origins } =
        arguments;
    let (settings, stack) = (&Settings::resolve(flags)?, &stack()?);
    let purpose = if live { Purpose::Environment } else { Purpose::Revisions };
    gates.check(purpose)?;
    stack.binding(&env)?;
    let findings = match between.as_deref() {
        Some([old, new]) => snapshots(stack, &env, [old, new], settings),
        _ if live => {
            Live { stack, settings, origins: &origins, update_baseline, ambient }
                .findings(&env, target)
                .await
        }
        _ => source(stack, &env, target, settings).await,
    };
    Ok(gates.exit(Findings::deliver(findings, purpose, settings), &[]))
}

async fn source(
    stack: &Stack,
    name: &str,
    target: &Target,
    settings: &Settings,
) -> Result<Findings> {
    let branch = Branch::open(stack)?;
    let unfetched = branch.warning.clone();
    let (record, last) = latest(&branch, name, Trees::Rendered)?
        .ok_or_else(|| unfetched.clone().unwrap_or(no_snapshot(name)))?;
    let environment = stack.environment(name, &last.index.namespace)?;
    let renderer = Renderer { helm: &Helm::new(target), capabilities: &last.capabilities };
    let sources = renderer.environment(&environment, Some(&last)).await.sources(&last.masks());
    let title = format!("{name} from snapshot {} to the source", record.short());
    let note = "secret values, checksums and random values are not stored, so a change to one cannot be seen here";
    let mut changes = Changes::of_sources(&environment, &last, &sources);
    changes.errors.extend(unfetched);
    Ok(findings(changes, title, vec![note.into()], settings))
}

fn snapshots(
    stack: &Stack,
    name: &str,
    references: [&String; 2],
    settings: &Settings,
) -> Result<Findings> {
    let branch = branch(stack)?;
    let [from, to] =
        [branch.snapshot_at(name, references[0])?, branch.snapshot_at(name, references[1])?];
    let [old, new] =
        [Snapshot::read(&branch, &from, Trees::Live)?, Snapshot::read(&branch, &to, Trees::Live)?];
    let note = (old.index.masks != new.index.masks)
        .then(|| "the two have different masks, which may show as changes".into());
    let title = format!("{name} from snapshot {} to {}", from.short(), to.short());
    Ok(findings(Changes::between(&old, &new), title, Vec::from_iter(note), settings))
}

fn findings(
    Changes { mut inventory, pairs, errors }: Changes,
    title: String,
    mut notes: Vec<String>,
    settings: &Settings,
) -> Findings {
    let assessments: Vec<Assessment> =
        pairs.iter().map(|it| Assessment::of(it, &settings.options.excludes)).collect();
    // The items that have blocks are in the order of the pairs.
    for (item, assessment) in
        inventory.objects.iter_mut().filter(|it| it.has_block).zip(&assessments)
    {
        if assessment.difference.is_none() && item.detail.is_none() {
            (item.standing, item.difference) = (Standing::Unchanged, false);
        }
    }
    let lacks_fields = inventory
        .objects
        .iter()
        .any(|it| it.standing == Standing::Changed && !it.has_block && it.detail.is_none());
    notes.extend(
        lacks_fields.then(|| "only a snapshot with --deep can tell which fields changed".into()),
    );
    let entries =
        assessments.iter().map(|it| settings.mask(|options| Entry::new(it, options))).collect();
    Findings {
        entries,
        errors,
        preamble: Preamble {
            notes,
            inventory: Some(inventory),
            ..Preamble::new(Purpose::Revisions, title)
        },
    }
}
