//! `helm chant`, from its arguments to its exit code.

mod review;

use std::error::Error;
use std::process::ExitCode;

use clap::{Parser, Subcommand};

use super::streams;

/// Shows drift, previews upgrades and prepares diffs for review.
#[derive(Parser)]
#[command(name = "helm-chant", bin_name = "helm chant", version)]
struct Arguments {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    Review(review::Arguments),
}

/// The exit codes of helm-diff, which pipelines rely on.
#[derive(Clone, Copy)]
enum Exit {
    Done = 0,
    Failed = 1,
}

type Result<T> = std::result::Result<T, Box<dyn Error>>;

/// Runs the plugin on the process's arguments.
pub fn main() -> ExitCode {
    let exit = match Arguments::try_parse() {
        Ok(arguments) => streams::guarded(|| run(arguments)).unwrap_or(Exit::Failed),
        // clap would exit with 2, which here means differences.
        Err(error) => {
            _ = error.print();
            if error.use_stderr() { Exit::Failed } else { Exit::Done }
        }
    };
    ExitCode::from(exit as u8)
}

fn run(arguments: Arguments) -> Exit {
    let exit = match arguments.command {
        Command::Review(arguments) => review::run(arguments),
    };
    exit.unwrap_or_else(|error| {
        streams::tell("error", error);
        Exit::Failed
    })
}
