//! The proposal of `helm upgrade`.
//!
//! Helm's dry run is the authority, and the floor for our time. Beside it runs a cheaper render
//! without the cluster, which gives `crds/` and tells whether any value may be random.

use futures_util::future::join_all;

use super::definitions::Definition;
use super::proposal::Command;
use super::random::Randomness;
use super::{PreviewError, Proposal};
use crate::cluster::Cluster;
use crate::helm::{Capabilities, Chart, HelmError, History, Release, Secrets, Store};
use crate::yaml::print;

/// How Helm says that the cluster lacks a kind.
const UNKNOWN_KIND: &str = "ensure CRDs are installed first";

/// What is learnt while the dry run is under way.
struct Meanwhile {
    capabilities: Capabilities,
    /// The render without the cluster, and what its `crds/` holds.
    template: Result<(Release, Vec<Definition>), HelmError>,
}

impl<'a> Proposal<'a> {
    /// What `helm upgrade` would write for `chart`.
    pub async fn upgrade(
        cluster: &'a Cluster,
        store: &Store<'_>,
        chart: Chart<'a>,
    ) -> Result<Self, PreviewError> {
        let mut deployed = None;
        let proposal = Self::rendered(cluster, store, chart, &mut deployed).await;
        proposal.map_err(|error| match error {
            PreviewError::Helm(error) => error.without(&secrets(chart, deployed.as_ref())).into(),
            error => error,
        })
    }

    async fn rendered(
        cluster: &'a Cluster,
        store: &Store<'_>,
        chart: Chart<'a>,
        deployed: &mut Option<(History, Release)>,
    ) -> Result<Self, PreviewError> {
        // Until Helm has fetched the dependencies, a second render would not find them.
        let early = match chart.flags.is_on("dependency-update") {
            true => Some(chart.dry_run().await),
            false => None,
        };
        let dry_run =
            async { Ok(if let Some(done) = early { done } else { chart.dry_run().await }) };
        let meanwhile = async {
            *deployed = read_deployed(store, chart).await?;
            meanwhile(cluster, chart, deployed.as_ref().map(|(_, release)| release)).await
        };
        let (dry_run, Meanwhile { mut capabilities, template }) =
            tokio::try_join!(dry_run, meanwhile)?;

        let (mut notes, mut is_dry_run) = (Vec::new(), true);
        let release = match (dry_run, &template) {
            (Err(HelmError::Failed(why)), Ok((_, definitions)))
                if deployed.is_none() && why.contains(UNKNOWN_KIND) =>
            {
                notes.push("a kind is not installed yet, so `helm template` rendered this, and `lookup` was empty".into());
                is_dry_run = false;
                capabilities.apis.extend(definitions.iter().flat_map(Definition::apis));
                let mut release = chart.template(&capabilities, None, true).await?.release;
                let method =
                    if chart.flags.value("server-side") == Some("false") { "csa" } else { "ssa" };
                release.apply_method = chart.helm.is_version_4().await?.then(|| method.into());
                release
            }
            (Err(HelmError::Failed(_)), _)
                if deployed.is_none() && !chart.flags.is_on("install") =>
            {
                return Err(PreviewError::NoRelease(
                    chart.release.into(),
                    print::harmless(chart.namespace).into(),
                ));
            }
            (dry_run, _) => dry_run?,
        };
        let old = deployed.as_ref().map(|(history, release)| (history, release));
        let command = if old.is_some() { Command::Upgrade } else { Command::Install };
        let mut proposal =
            Self { notes, ..Self::new((cluster, chart.flags), command, old, release)? };

        let may_be_random = match template {
            Ok((release, definitions)) => {
                proposal.definitions =
                    if chart.flags.is_on("skip-crds") { Vec::new() } else { definitions };
                Randomness::between(&proposal.new, &release.declared())
                    .may_show(&proposal.old, &proposal.new)
            }
            Err(_) => {
                proposal.notes.push(
                    "crds/ was not compared, as the chart does not render without the cluster"
                        .into(),
                );
                true
            }
        };
        if may_be_random {
            let again = match is_dry_run {
                true => chart.dry_run().await?,
                false => chart.template(&capabilities, None, true).await?.release,
            };
            proposal.randomness = Randomness::between(&proposal.new, &again.declared());
        }
        Ok(proposal)
    }
}

/// The revision that the upgrade starts from, unless it is a first install.
async fn read_deployed(
    store: &Store<'_>,
    chart: Chart<'_>,
) -> Result<Option<(History, Release)>, PreviewError> {
    let history = store.histories(Some(chart.namespace), Some(chart.release)).await?.pop();
    let Some(history) = history.filter(|history| !history.is_uninstalled()) else {
        return Ok(None);
    };
    let release = super::stored::upgraded_from(store, &history).await?;
    Ok(Some((history, release)))
}

async fn meanwhile(
    cluster: &Cluster,
    chart: Chart<'_>,
    deployed: Option<&Release>,
) -> Result<Meanwhile, PreviewError> {
    let capabilities = Capabilities::of(cluster).await?;
    let template = async {
        let template = chart.template(&capabilities, deployed, false).await?;
        Ok((template.release, Definition::observe(cluster, &template.definitions).await))
    };
    // The cluster keeps these for the forecasts, most of which will be about the same kinds.
    let objects = deployed.map(|release| release.declared().objects).unwrap_or_default();
    let objects = objects.iter().filter(|object| object.hook().is_none());
    let schemas = objects.filter_map(|it| Some(cluster.open_api(it.root.str_at(&["apiVersion"])?)));
    let (template, _) = tokio::join!(template, join_all(schemas));
    Ok(Meanwhile { capabilities, template })
}

fn secrets(chart: Chart, deployed: Option<&(History, Release)>) -> Secrets {
    let mut secrets = Secrets::default();
    secrets.add_flags(chart.flags);
    if let Some((_, release)) = deployed {
        secrets.add_manifest(&release.declared());
        release.values.iter().for_each(|values| secrets.add_values(values));
    }
    secrets
}
