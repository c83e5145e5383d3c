//! `helm chant lifecycle`.

mod affected;
mod diff;
mod history;
mod init;
mod live;
mod plan;
mod rollback;
mod snapshot;
mod teardown;

use super::interrupt::unless_interrupted;
use super::session::Session;
use super::{Exit, Result, whoami};
use crate::cli::{config_file, settings, streams};
use crate::cluster::Target;
use crate::lifecycle::{Branch, Environment, Record, Snapshot, Stack, Topic, Trees};

#[derive(clap::Subcommand)]
pub enum Command {
    Init(init::Arguments),
    Snapshot(snapshot::Arguments),
    Show(history::Show),
    Log(history::Log),
    Diff(diff::Arguments),
    Plan(plan::Arguments),
    Affected(affected::Arguments),
    Rollback(rollback::Arguments),
    Teardown(teardown::Arguments),
    /// Show who an environment's cluster takes you for
    #[command(after_help = "Example:\n  helm chant lifecycle whoami prod", long_about = None)]
    Whoami {
        /// The environment
        env: String,
        #[command(flatten)]
        arguments: whoami::Arguments,
    },
}

pub async fn run(command: Command, target: &Target) -> Result<Exit> {
    let work = async {
        match command {
            Command::Init(arguments) => init::run(arguments, target).await,
            Command::Snapshot(arguments) => snapshot::run(arguments, target).await,
            Command::Show(arguments) => history::show(arguments),
            Command::Log(arguments) => history::log(arguments),
            Command::Diff(arguments) => diff::run(arguments, target).await,
            Command::Plan(arguments) => plan::run(arguments, target).await,
            Command::Affected(arguments) => affected::run(arguments, target).await,
            Command::Rollback(arguments) => rollback::run(arguments, target).await,
            Command::Teardown(arguments) => teardown::run(arguments, target).await,
            Command::Whoami { env, arguments } => {
                whoami::run(arguments, &bound(&stack()?, &env, target)?).await
            }
        }
    };
    unless_interrupted(work).await?
}

/// The stack in `chant.yaml`.
fn stack() -> Result<Stack> {
    // A misspelt key at the top is told here.
    settings::stored()?;
    let stack = config_file::path().map(|path| Stack::read(&path)).transpose()?.flatten();
    Ok(stack.ok_or("no chant.yaml here declares an environment; write one with `helm chant lifecycle init ENV`")?)
}

/// `target`, held to what the environment `name` demands.
fn bound(stack: &Stack, name: &str, target: &Target) -> Result<Target> {
    let binding = stack.binding(name)?;
    if binding.context.is_none() {
        let warning = format!(
            "{name} is bound to no context, so the current one is used; give it a `context` in chant.yaml"
        );
        streams::tell("warning", warning);
    }
    Ok(Target { binding: Some(binding), ..target.clone() })
}

/// What `work` finds in the cluster of the environment `name`.
async fn read<T>(
    stack: &Stack,
    name: &str,
    target: &Target,
    work: impl AsyncFnOnce(&Session, &Environment) -> Result<T>,
) -> Result<T> {
    let work = async |session: &Session| {
        work(session, &stack.environment(name, session.namespace())?).await
    };
    Session::read(&bound(stack, name, target)?, work).await
}

/// The branch of `stack`, with what its remote has if that can be reached.
fn branch(stack: &Stack) -> Result<Branch> {
    let branch = Branch::open(stack)?;
    branch.warning.iter().for_each(|warning| streams::tell("warning", warning));
    Ok(branch)
}

/// The latest snapshot of the environment `name`, if it has any.
fn latest(branch: &Branch, name: &str, trees: Trees) -> Result<Option<(Record, Snapshot)>> {
    let Some(record) = branch.latest(name, Topic::Snapshot)? else { return Ok(None) };
    let snapshot = Snapshot::read(branch, &record, trees)?;
    Ok(Some((record, snapshot)))
}

fn no_snapshot(name: &str) -> String {
    format!("{name} has no snapshot; take one with `helm chant lifecycle snapshot {name}`")
}
