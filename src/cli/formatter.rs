//! `kubectl-structured-yaml-diff`, from its arguments to its exit code.

use std::path::PathBuf;
use std::process::ExitCode;

use clap::{CommandFactory, Parser};

use super::output::Outcome;
use super::settings::{ArtifactFlags, Flags, Settings};
use super::stored::SettingError;
use super::{kubectl, streams};
use crate::disruption::Assessment;
use crate::input::{self, Inputs};
use crate::report::Entry;
use crate::yaml::Reading;

const AFTER_HELP: &str = "\
Examples:
  kubectl-structured-yaml-diff old.yaml new.yaml --exclude 'Deployment:spec.replicas'
  KUBECTL_EXTERNAL_DIFF=kubectl-structured-yaml-diff kubectl diff --server-side -f app.yaml

Settings also come from HELM_DIFF_* variables and the nearest chant.yaml.
Exit code: 0 for no difference, 1 for differences, 2 for an error.";

/// Shows which Kubernetes objects and fields differ between two files or folders.
#[derive(Parser)]
#[command(name = "kubectl-structured-yaml-diff", version, after_help = AFTER_HELP, args_override_self = true)]
#[command(override_usage = "kubectl-structured-yaml-diff [OPTIONS] <FROM> <TO>")]
struct Arguments {
    /// The old side: a file, a folder, or - for standard input
    #[arg(required_unless_present = "completion")]
    from: Option<PathBuf>,
    /// The new side
    #[arg(required_unless_present = "completion")]
    to: Option<PathBuf>,
    #[command(flatten)]
    flags: Flags,
    /// Parse everything up front; slower, with the same result
    #[arg(long)]
    parse_all: bool,
    /// Print the completions for this shell
    #[arg(long, value_name = "SHELL", exclusive = true)]
    completion: Option<clap_complete::Shell>,
    // People's settings for `diff` carry these three, which describe what we do anyway.
    #[arg(short = 'u', long, hide = true)]
    unified: bool,
    #[arg(short = 'N', long, hide = true)]
    new_file: bool,
    #[arg(short = 'r', long, hide = true)]
    recursive: bool,
}

/// Runs the formatter on the process's arguments. Its exit codes are those of `diff`.
pub fn main() -> ExitCode {
    keep_freed_memory();
    let words = kubectl::restore_arguments(std::env::args_os().collect());
    let fail = |error: &str| {
        ArtifactFlags::salvage(&words).record_failure(error);
        Outcome::Failed
    };
    let outcome = match Arguments::try_parse_from(&words) {
        Ok(arguments) => match streams::guarded(|| run(arguments)) {
            Some(Ok(outcome)) => outcome,
            Some(Err(error)) => {
                streams::tell("error", &error);
                fail(&error.to_string())
            }
            None => fail("an internal fault"),
        },
        Err(error) => {
            _ = error.print();
            if error.use_stderr() { fail("the arguments are wrong") } else { Outcome::Same }
        }
    };
    ExitCode::from(match outcome {
        Outcome::Same => 0,
        Outcome::Different => 1,
        Outcome::Failed => 2,
    })
}

fn run(arguments: Arguments) -> Result<Outcome, SettingError> {
    let (Some(from), Some(to)) = (&arguments.from, &arguments.to) else {
        let script = arguments.completion.map(|it| streams::completions(it, Arguments::command()));
        return Ok(
            streams::print(&script.unwrap_or_default()).map_or(Outcome::Failed, |()| Outcome::Same)
        );
    };
    let settings = Settings::resolve(arguments.flags)?;
    let reading = if arguments.parse_all { Reading::Whole } else { Reading::Deferred };
    let inputs = input::examine_pairs(from, to, reading, |pair| {
        let assessment = Assessment::of(pair, &settings.options.excludes);
        settings.mask(|options| Entry::new(&assessment, options))
    });
    let (entries, errors) = match inputs {
        Ok(Inputs { results, failures, uncompared }) => {
            let doubts = uncompared
                .iter()
                .map(|it| format!("{it} was not compared, as it may be in what could not be read"));
            (results, failures.iter().map(ToString::to_string).chain(doubts).collect())
        }
        Err(error) => (Vec::new(), vec![error.to_string()]),
    };
    Ok(settings.deliver(entries, errors, None).0)
}

/// glibc hands large freed blocks back to the system, and each file read after that pays for fresh
/// pages. Once it has seen one this large freed, it keeps the smaller ones; see mallopt(3).
fn keep_freed_memory() {
    drop(std::hint::black_box(Vec::<u8>::with_capacity(16 << 20)));
}
