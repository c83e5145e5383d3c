//! Completion: a script for a shell, and what Helm asks of a plugin.

use clap::{Command, CommandFactory, ValueEnum};
use clap_complete::Shell;
use serde_json::json;

use super::session::Session;
use super::{Exit, Result};
use crate::cli::{config_file, streams};
use crate::cluster::Target;
use crate::lifecycle::Stack;
use crate::report::json_text;

/// Print a shell's completions for helm-chant; those of `helm chant` come with the plugin
#[derive(clap::Args)]
#[command(after_help = "Example:\n  source <(helm-chant completion bash)")]
pub struct Arguments {
    /// The shell
    #[arg(required_unless_present_any = ["helm", "words"])]
    shell: Option<Shell>,
    /// The plugin's completion.yaml
    #[arg(long, hide = true)]
    helm: bool,
    /// The candidates for the last of these words, as plugin.complete must print them
    #[arg(last = true, hide = true)]
    words: Vec<String>,
}

pub async fn run(Arguments { shell, helm, words }: Arguments, target: &Target) -> Result<Exit> {
    let mut command = super::Arguments::command();
    streams::print(&match shell {
        Some(shell) => streams::completions(shell, command),
        None if helm => {
            command.build();
            json_text(&outline(&command))
        }
        None => candidates(&words, target)
            .await
            .unwrap_or_default()
            .iter()
            .map(|it| format!("{it}\n"))
            .collect(),
    })?;
    Ok(Exit::Done)
}

/// The commands and flags of `command`. Helm completes its own flags, and refuses a second `-n`.
fn outline(command: &Command) -> serde_json::Value {
    let flags = command.get_arguments().filter(|it| !it.is_global_set() && it.get_id() != "helm");
    let flags: Vec<&str> = flags.filter_map(|flag| flag.get_long()).collect();
    let commands = command.get_subcommands().filter(|it| it.get_name() != "help");
    // Helm asks plugin.complete only where there is no list of commands, not even an empty one.
    let commands = Some(commands.map(outline).collect::<Vec<_>>()).filter(|it| !it.is_empty());
    json!({"name": command.get_name(), "flags": flags, "commands": commands})
}

async fn candidates(words: &[String], target: &Target) -> Option<Vec<String>> {
    let (start, before) = words.split_last()?;
    let mut names: Vec<String> = match before.iter().map(String::as_str).collect::<Vec<_>>()[..] {
        ["diff" | "plan" | "describe"] => {
            let session = Session::open(target).await.ok()?;
            let histories =
                session.store().histories(Some(session.namespace()), None).await.ok()?;
            histories.iter().map(|history| history.name.to_string()).collect()
        }
        ["lifecycle", _] => {
            Stack::read(&config_file::path()?).ok()??.environments.into_keys().collect()
        }
        ["completion"] => Shell::value_variants().iter().map(ToString::to_string).collect(),
        _ => return None,
    };
    names.retain(|name| name.starts_with(start));
    Some(names)
}
