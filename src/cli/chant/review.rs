//! `helm chant review`.

use std::path::PathBuf;

use super::{Exit, Result};
use crate::cli::settings::{self, REVIEW_MAX_TOKENS};
use crate::cli::{stored, streams};
use crate::report::{ArtifactName, StoredArtifact, prompt};
use crate::yaml::print;

const DEFAULT_MAX_TOKENS: usize = 30_000;

/// Print a pipeline's artifacts as one prompt for a reviewing model
#[derive(clap::Args)]
#[command(
    after_help = "Example:\n  helm chant review artifacts --expect web --expect db > prompt.md"
)]
pub struct Arguments {
    /// The folder of artifacts [default: helm_diff_artifact_dir, or the temporary folder]
    dir: Option<PathBuf>,
    /// Fail if there is no artifact of this name; repeatable
    #[arg(long, value_name = "NAME", value_delimiter = ',')]
    expect: Vec<ArtifactName>,
    /// Keep the prompt within N tokens [default: 30000]
    #[arg(long, value_name = "N")]
    max_tokens: Option<usize>,
}

pub fn run(arguments: Arguments) -> Result<Exit> {
    let stored = settings::stored()?;
    let max_tokens = stored.unless(arguments.max_tokens, REVIEW_MAX_TOKENS, stored::count)?;
    let folder = settings::artifact_folder(&stored, arguments.dir)?;
    let artifacts = StoredArtifact::all_in(&folder, &arguments.expect)
        .map_err(|cause| format!("{cause}; name the folder that --artifact-dir wrote to"))?;
    if artifacts.is_empty() {
        let folder = print::harmless(&folder.to_string_lossy()).into_owned();
        return Err(
            format!("{folder} holds no artifacts; run each diff with --artifact NAME").into()
        );
    }
    streams::print(&prompt(&artifacts, max_tokens.unwrap_or(DEFAULT_MAX_TOKENS))?)?;

    let mut exit = Exit::Done;
    for (name, fault) in artifacts.iter().filter_map(|it| Some((it.name.to_string(), it.fault()?)))
    {
        streams::tell("error", format_args!("{}: {fault}", print::harmless(&name)));
        exit = Exit::Failed;
    }
    Ok(exit)
}
