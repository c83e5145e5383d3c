//! `helm chant lifecycle snapshot`.

use serde::Serialize;

use super::{branch, latest, read, stack};
use crate::cli::chant::table::Output;
use crate::cli::chant::{Exit, Result, exit_after};
use crate::cli::settings;
use crate::cluster::Target;
use crate::helm::Capabilities;
use crate::lifecycle::{Census, Depth, Renderer, Snapshot, Source, Topic, Trees};

/// Commit what an environment holds to the branch chant/lifecycle
#[derive(clap::Args)]
#[command(after_help = "Example:\n  helm chant lifecycle snapshot prod --deep")]
pub struct Arguments {
    /// The environment
    env: String,
    #[command(flatten)]
    depth: Depth,
    #[command(flatten)]
    output: Output,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Receipt<'a> {
    environment: &'a str,
    commit: String,
    summary: String,
    pushed_to: Option<&'a str>,
    errors: Vec<String>,
}

pub async fn run(Arguments { env, depth, output }: Arguments, target: &Target) -> Result<Exit> {
    let (stack, stored) = (stack()?, settings::stored()?);
    let (excludes, masks) = (settings::excludes(&stored)?, settings::masks(&stored)?);
    let (branch, snapshot) = read(&stack, &env, target, async |session, environment| {
        let branch = branch(&stack)?;
        let last = latest(&branch, &env, Trees::None)?.map(|(_, snapshot)| snapshot);
        let (cluster, store) = (&session.cluster, &session.store());
        let renders = async {
            let capabilities = Capabilities::of(cluster).await?;
            let renderer = Renderer { helm: &session.helm, capabilities: &capabilities };
            Ok((renderer.environment(environment, last.as_ref()).await, capabilities))
        };
        let census =
            Census::take((cluster, store), environment, last.as_ref(), &excludes, depth.ambient);
        let (census, (mut renders, capabilities)) = tokio::try_join!(census, renders)?;
        // A release that has no chart here, or does not render, has Secrets too.
        let unrendered =
            census.survey.expectations.iter().filter(|it| !renders.has(&it.history.to_string()));
        unrendered
            .collect::<Vec<_>>()
            .iter()
            .for_each(|it| renders.secrets.add_manifest(&it.manifest));
        let mut sources = renders.sources(&masks);
        sources.values_mut().filter(|_| !depth.deep).for_each(Source::drop_trees);
        let live =
            Snapshot::of(&census, environment, cluster.session.context.clone(), depth, &masks);
        Ok((branch, Snapshot { sources, capabilities, ..live }))
    })
    .await?;

    let (summary, mut errors) = (snapshot.summary(), snapshot.faults());
    let commit = branch.commit(&env, Topic::Snapshot, &summary, &snapshot.files())?;
    let pushed_to =
        branch.push(&commit).map_err(|error| errors.push(error.to_string())).unwrap_or_default();
    let receipt = Receipt { environment: &env, commit, summary, pushed_to, errors };
    output.print(&receipt, |Receipt { commit, summary, .. }| {
        let pushed = pushed_to.map(|remote| format!("; pushed to {remote}")).unwrap_or_default();
        format!("snapshot {} of {env}: {summary}{pushed}\n", &commit[..8])
    })?;
    Ok(exit_after(&receipt.errors))
}
