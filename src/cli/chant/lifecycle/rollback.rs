//! `helm chant lifecycle rollback`.

use serde::Serialize;

use super::stack;
use crate::cli::chant::table::Output;
use crate::cli::chant::{Exit, Result};
use crate::cli::{settings, streams};
use crate::cluster::Target;
use crate::helm::Helm;
use crate::lifecycle::Rollback;

/// Propose putting charts and values back as they were; it never touches a cluster
#[derive(clap::Args)]
#[command(after_help = "Example:\n  helm chant lifecycle rollback prod --to v1.4.0 --dry-run")]
pub struct Arguments {
    /// The environment [default: all]
    env: Option<String>,
    /// The commit to go back to, or a snapshot that was taken there
    #[arg(long, value_name = "REF")]
    to: String,
    /// Print the patch, and make no branch
    #[arg(long)]
    dry_run: bool,
    /// Print the patch's secret values as they are
    #[arg(long, requires = "dry_run")]
    show_secrets: bool,
    #[command(flatten)]
    output: Output,
}

#[derive(Default, Serialize)]
struct Receipt<'a> {
    to: &'a str,
    files: &'a [String],
    branch: Option<String>,
    url: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    patch: Option<String>,
}

pub async fn run(arguments: Arguments, target: &Target) -> Result<Exit> {
    let stack = stack()?;
    let rollback = Rollback::prepare(&stack, arguments.env.as_deref(), &arguments.to)?;
    rollback.warnings.iter().for_each(|warning| streams::tell("warning", warning));
    let mut receipt =
        Receipt { to: &rollback.target, files: &rollback.files, ..Receipt::default() };
    if rollback.files.is_empty() {
        let note = format!(
            "the charts and values of HEAD are those of {} already",
            rollback.short_target()
        );
        streams::tell("note", note);
    } else if arguments.dry_run {
        let masks = settings::masks(&settings::stored()?)?;
        receipt.patch =
            Some(rollback.patch(&Helm::new(target), &masks, arguments.show_secrets).await?);
    } else {
        let branch = receipt.branch.insert(rollback.commit()?);
        receipt.url = rollback.propose(branch)?;
        if receipt.url.is_none() {
            streams::tell(
                "note",
                "a pull request needs a remote, and gh or glab; push this branch and open one",
            );
        }
    }
    arguments.output.print(&receipt, |Receipt { branch, url, patch, .. }| {
        url.as_ref()
            .or(branch.as_ref())
            .map(|line| format!("{line}\n"))
            .or(patch.clone())
            .unwrap_or_default()
    })?;
    Ok(Exit::Done)
}
