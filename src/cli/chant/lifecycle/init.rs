//! `helm chant lifecycle init`.

use crate::cli::chant::session::Session;
use crate::cli::chant::table::Output;
use crate::cli::chant::{Exit, Result};
use crate::cli::{config_file, settings, streams};
use crate::cluster::{Binding, Target};
use crate::lifecycle::Draft;
use crate::origin::shown_path;
use crate::report::plural;
use crate::yaml::Node;

/// Add an environment to chant.yaml, from the releases in the current cluster
#[derive(clap::Args)]
#[command(after_help = "Example:\n  helm chant lifecycle init prod --stack shop")]
pub struct Arguments {
    /// The environment's name
    env: String,
    /// The stack's name, if chant.yaml has none [default: that of its folder]
    #[arg(long, value_name = "NAME")]
    stack: Option<String>,
    #[command(flatten)]
    output: Output,
}

pub async fn run(Arguments { env, stack, output }: Arguments, target: &Target) -> Result<Exit> {
    let file = std::path::absolute(config_file::path().unwrap_or(config_file::FILE_NAME.into()))?;
    let settings = if file.exists() { settings::stored()?.file } else { None };
    let programs = settings.iter().flat_map(|it| it.root.items_at(&["exec_credential_plugins"]));
    let programs = programs.filter_map(Node::as_str).map(Into::into).collect();
    let target = Target {
        binding: Some(Binding { environment: env.clone(), context: None, programs }),
        ..target.clone()
    };
    let draft = Session::read(&target, async |session| {
        Ok(Draft::of((&session.cluster, &session.store()), &file, stack, &env).await?)
    })
    .await?;
    draft.write(&file)?;

    if draft.releases.iter().any(|release| release.chart.is_none() || release.has_values) {
        streams::tell(
            "note",
            "the cluster does not know where charts and values come from; fill in the comments",
        );
    }
    output.print(&draft, |draft| {
        format!(
            "{} now has {env}, with {}.\nTo mark a release as ours, give `helm upgrade` this:\n  --labels {}\n",
            shown_path(&file),
            plural(draft.releases.len(), "release"),
            draft.labels
        )
    })?;
    Ok(Exit::Done)
}
