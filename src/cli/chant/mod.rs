//! `helm chant`, from its arguments to its exit code.

mod completion;
mod describe;
mod diff;
mod drift;
mod gate;
mod globals;
mod interrupt;
mod lifecycle;
mod list;
mod origins;
mod plan;
mod predict;
mod review;
mod session;
mod table;
mod whoami;

use std::error::Error;
use std::ffi::OsString;
use std::process::ExitCode;

use clap::error::{ContextKind, ContextValue};
use clap::{Parser, Subcommand};

use super::settings::ArtifactFlags;
use super::streams;
use globals::Globals;

/// Shows drift, previews upgrades and prepares diffs for review.
#[derive(Parser)]
#[command(name = "helm-chant", bin_name = "helm chant", version, args_override_self = true)]
#[command(after_help = "Example:\n  helm chant diff web -n shop")]
struct Arguments {
    #[command(subcommand)]
    command: Command,
    #[command(flatten)]
    globals: Globals,
}

#[derive(Subcommand)]
enum Command {
    Diff(Box<diff::Arguments>),
    Plan(Box<plan::Arguments>),
    #[command(alias = "ls")]
    List(list::Arguments),
    Describe(describe::Arguments),
    Whoami(whoami::Arguments),
    Review(review::Arguments),
    /// Snapshots, baselines and plans for the environments in chant.yaml
    #[command(subcommand, after_help = "Example:\n  helm chant lifecycle init prod")]
    Lifecycle(Box<lifecycle::Command>),
    Completion(completion::Arguments),
}

/// The exit codes of helm-diff, which pipelines rely on.
#[derive(Clone, Copy, PartialEq)]
enum Exit {
    Done = 0,
    Failed = 1,
    Different = 2,
}

type Result<T> = std::result::Result<T, Box<dyn Error>>;

/// Runs the plugin on the process's arguments.
pub fn main() -> ExitCode {
    let words: Vec<OsString> = std::env::args_os().collect();
    let fail = |error: &str| {
        if words.iter().any(|word| word == "diff" || word == "plan" || word == "affected") {
            ArtifactFlags::salvage(&words).record_failure(error);
        }
        Exit::Failed
    };
    let exit = match Arguments::try_parse_from(&words) {
        Ok(arguments) => match streams::guarded(|| run(arguments)) {
            Some(Ok(exit)) => exit,
            Some(Err(error)) => {
                streams::tell("error", &error);
                fail(&error.to_string())
            }
            None => fail("an internal fault"),
        },
        // clap would exit with 2, which here means differences.
        Err(mut error) => {
            // After a forgotten `--set`, the argument is a value.
            if let Some(ContextValue::String(word)) = error.get(ContextKind::InvalidArg)
                && let Some((key, _)) = word.split_once('=')
            {
                error.insert(ContextKind::InvalidArg, ContextValue::String(format!("{key}=***")));
            }
            if let Some(tip) = tip(&words).filter(|_| error.use_stderr()) {
                error.insert(ContextKind::Suggested, ContextValue::StyledStrs(vec![tip.into()]));
            }
            _ = error.print();
            if error.use_stderr() { fail("the arguments are wrong") } else { Exit::Done }
        }
    };
    ExitCode::from(exit as u8)
}

/// What someone who typed `words` may have meant, going by helm-diff's commands and our own.
fn tip(words: &[OsString]) -> Option<String> {
    let word = |place: usize| words.get(place).and_then(|it| it.to_str()).unwrap_or_default();
    match (word(1), word(2)) {
        ("diff", "upgrade") => Some("leave `upgrade` out: helm chant diff RELEASE CHART".into()),
        ("diff", mode @ ("revision" | "rollback")) => {
            Some(format!("that is a flag: helm chant diff RELEASE --{mode} N"))
        }
        (name, _) if !Command::has_subcommand(name) && lifecycle::Command::has_subcommand(name) => {
            Some(format!("that is `helm chant lifecycle {name}`"))
        }
        _ => None,
    }
}

fn run(Arguments { command, globals }: Arguments) -> Result<Exit> {
    let target = &globals.target();
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
    let exit = runtime.block_on(async {
        match command {
            Command::Diff(arguments) => diff::run(*arguments, target).await,
            Command::Plan(arguments) => plan::run(*arguments, target).await,
            Command::List(arguments) => list::run(arguments, target).await,
            Command::Describe(arguments) => describe::run(arguments, target).await,
            Command::Whoami(arguments) => whoami::run(arguments, target).await,
            Command::Completion(arguments) => completion::run(arguments, target).await,
            Command::Review(arguments) => review::run(arguments),
            Command::Lifecycle(command) => lifecycle::run(*command, target).await,
        }
    });
    // A name lookup that hangs cannot be cancelled, and must not be waited for.
    runtime.shutdown_background();
    exit
}

/// Tells each of `errors`. Any of them makes the command fail.
fn exit_after(errors: &[String]) -> Exit {
    errors.iter().for_each(|error| streams::tell("error", error));
    if errors.is_empty() { Exit::Done } else { Exit::Failed }
}
