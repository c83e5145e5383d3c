//! `kubectl-structured-yaml-diff`, from its arguments to its exit code.

use std::error::Error;
use std::path::PathBuf;
use std::process::ExitCode;

use clap::Parser;

use super::settings::{Flags, Settings};
use super::{kubectl, streams};
use crate::diff::Difference;
use crate::input;
use crate::report::{Block, Report, paint};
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
struct Arguments {
    /// The old side: a file, a folder, or - for standard input
    from: PathBuf,
    /// The new side
    to: PathBuf,
    #[command(flatten)]
    flags: Flags,
    /// Parse everything up front; slower, with the same result
    #[arg(long)]
    parse_all: bool,
    // People's settings for `diff` carry these three, which describe what we do anyway.
    #[arg(short = 'u', long, hide = true)]
    unified: bool,
    #[arg(short = 'N', long, hide = true)]
    new_file: bool,
    #[arg(short = 'r', long, hide = true)]
    recursive: bool,
}

/// The exit codes of `diff`, which kubectl relies on.
#[derive(Clone, Copy)]
enum Outcome {
    Same = 0,
    Different = 1,
    Failed = 2,
}

/// Runs the formatter on the process's arguments.
pub fn main() -> ExitCode {
    streams::keep_panics_discreet();
    keep_freed_memory();
    let arguments =
        Arguments::parse_from(kubectl::restore_arguments(std::env::args_os().collect()));
    let outcome = match std::panic::catch_unwind(|| run(arguments)) {
        Ok(Ok(outcome)) => outcome,
        Ok(Err(error)) => {
            streams::tell("error", error);
            Outcome::Failed
        }
        Err(_) => Outcome::Failed,
    };
    ExitCode::from(outcome as u8)
}

fn run(arguments: Arguments) -> Result<Outcome, Box<dyn Error>> {
    let Settings { options, colour } = Settings::resolve(arguments.flags)?;
    let reading = if arguments.parse_all { Reading::Whole } else { Reading::Deferred };
    let inputs = input::examine_pairs(&arguments.from, &arguments.to, reading, |pair| {
        Difference::of(pair, &options.excludes).map(|difference| Block::new(&difference, &options))
    })?;
    let differences: Vec<Block> = inputs.results.into_iter().flatten().collect();
    let is_same = differences.is_empty();
    let report = Report::new(differences, &options);

    let text = report.tree();
    let printed = streams::print(&if streams::wants_colour(colour) { paint(&text) } else { text });
    inputs.failures.iter().for_each(|failure| streams::tell("error", failure));
    for subject in &inputs.uncompared {
        streams::tell("not compared", format_args!("{subject} may be in what could not be read"));
    }
    printed.map_err(|cause| format!("cannot write the diff: {cause}"))?;

    let outcome = match (inputs.failures.is_empty(), is_same) {
        (false, _) => Outcome::Failed,
        (true, false) => Outcome::Different,
        (true, true) => Outcome::Same,
    };
    // The process is about to end, and freeing the trees would take a tenth of its time.
    std::mem::forget(report);
    Ok(outcome)
}

/// glibc hands large freed blocks back to the system, and each file read after that pays for fresh
/// pages. Once it has seen one this large freed, it keeps the smaller ones; see mallopt(3).
fn keep_freed_memory() {
    drop(std::hint::black_box(Vec::<u8>::with_capacity(16 << 20)));
}
