//! A revision that Helm is about to write, and the forecast for each of its objects.

use foldhash::HashMap;
use futures_util::future::join_all;

use super::PreviewError;
use super::definitions::Definition;
use super::random::Randomness;
use crate::cluster::{Cluster, Observation};
use crate::diff::Sides;
use crate::drift::HeldField;
use crate::helm::{Declared, History, Manifest, Release, Secrets, UpgradeFlags};
use crate::kinds::Identity;
use crate::merge::Method;
use crate::report::{Forecast, Inspection, Operation, Ownership, ReleaseState};
use crate::yaml::path::Path;
use crate::yaml::{Node, print};

/// What Helm is asked to do.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Command {
    Install,
    Upgrade,
    Rollback,
    Uninstall,
}

/// A revision that is not written yet.
pub struct Proposal<'a> {
    pub(super) cluster: &'a Cluster,
    pub(super) flags: &'a UpgradeFlags,
    pub(super) command: Command,
    pub(super) method: Method,
    pub(super) is_helm_4: bool,
    /// The revision that Helm starts from, which declares nothing on a first install.
    pub(super) old: Manifest,
    /// The revision itself.
    pub release: Release,
    pub(super) new: Manifest,
    /// What `crds/` holds.
    pub(super) definitions: Vec<Definition>,
    pub(super) randomness: Randomness,
    /// What it is, such as `upgrade of web revision 3`.
    pub title: String,
    /// How the release stands now, if there is one.
    pub state: Option<ReleaseState>,
    /// What limits the prediction.
    pub notes: Vec<String>,
    /// What `chant.yaml` hands over.
    pub held: Vec<HeldField>,
}

impl<'a> Proposal<'a> {
    /// The proposal to go from `old`, a revision in `history`, to `release`.
    pub(super) fn new(
        (cluster, flags): (&'a Cluster, &'a UpgradeFlags),
        command: Command,
        old: Option<(&History, &Release)>,
        release: Release,
    ) -> Result<Self, PreviewError> {
        let (declared, new) =
            (old.map(|(_, it)| it.declared()).unwrap_or_default(), release.declared());
        if let Some(fault) = declared.faults.iter().chain(&new.faults).next() {
            return Err(PreviewError::Manifest(fault.clone()));
        }
        let replaces = flags.is_on("force") || flags.is_on("force-replace");
        let was_server_side = old.is_some_and(|(_, old)| old.is_server_side());
        let method = match command {
            _ if replaces && release.is_server_side() => {
                return Err(PreviewError::Flags(
                    "Helm cannot replace objects under server-side apply",
                ));
            }
            _ if replaces => Method::Replace,
            Command::Upgrade if release.is_server_side() && was_server_side => Method::ServerSide,
            _ if release.is_server_side() => Method::ServerSideAfterMigration,
            Command::Install if flags.is_on("take-ownership") => Method::ClientSideThreeWay,
            _ => Method::ClientSide,
        };
        let name = print::harmless(&release.name);
        let title = match (command, old) {
            (Command::Rollback, _) => {
                format!("rollback of {name} to revision {}", release.revision)
            }
            (_, Some((_, old))) => format!("upgrade of {name} revision {}", old.revision),
            (_, None) => format!("install of {name}"),
        };
        Ok(Self {
            cluster,
            flags,
            command,
            method,
            is_helm_4: release.apply_method.is_some(),
            old: declared,
            new,
            definitions: Vec::new(),
            randomness: Randomness::default(),
            title: title + if release.is_server_side() { ", server-side" } else { "" },
            state: old.map(|(history, old)| history.state(old.revision)),
            notes: Vec::new(),
            held: Vec::new(),
            release,
        })
    }

    /// A forecast for each object that either revision declares, with asides outside `excludes`.
    pub async fn forecasts(&self, excludes: &[Path]) -> Vec<Forecast> {
        let is_object = |declared: &&Declared| declared.hook().is_none();
        let mut olds: HashMap<&Identity, &Declared> =
            self.old.objects.iter().filter(is_object).map(|it| (&it.identity, it)).collect();
        let news = self.new.objects.iter().filter(is_object);
        let mut sides: Vec<_> = news.map(|new| (olds.remove(&new.identity), Some(new))).collect();
        let dropped = self.old.objects.iter().filter(|old| olds.contains_key(&old.identity));
        sides.extend(dropped.map(|old| (Some(old), None)));

        let wanted = sides.iter().filter_map(|(old, new)| new.or(*old));
        let wanted: Vec<_> = wanted.map(|it| (&it.identity, &it.root)).collect();
        let (observations, namespace, hooks) =
            tokio::join!(self.cluster.observe(&wanted), self.namespace(), self.hooks());
        let sides = rejoined(sides, observations);
        let objects = sides.into_iter().map(|(old, new, it)| self.object(old, new, it, excludes));
        let definitions = self.definitions.iter().filter_map(|it| self.definition(it, excludes));
        namespace
            .into_iter()
            .chain(definitions)
            .chain(join_all(objects).await)
            .chain(hooks)
            .collect()
    }

    /// What controllers have made for the objects of `forecasts`, and the kinds that cannot be listed.
    pub async fn runtime(&self, forecasts: &[Forecast]) -> (Vec<Forecast>, Vec<String>) {
        let parents =
            forecasts.iter().filter_map(|it| Some((&it.inspection.identity, it.uid.clone()?)));
        let children = self.cluster.children(&parents.collect::<Vec<_>>()).await;
        let forecasts = children.found.into_iter().map(|child| {
            let inspection = self.inspection(child.identity, &Node::empty_map(), child.queried);
            let evidence = format!("{} owns it", child.owner.key());
            Forecast {
                ownership: Ownership::Foreign,
                ..Forecast::new(inspection, Operation::Runtime, evidence)
            }
        });
        (forecasts.collect(), children.unobserved.into_iter().map(|(kind, _)| kind).collect())
    }

    /// What the Secrets of either revision hold, and the live ones in `forecasts`.
    pub fn secrets(&self, forecasts: &[Forecast]) -> Secrets {
        let mut secrets = Secrets::default();
        [&self.old, &self.new].into_iter().for_each(|manifest| secrets.add_manifest(manifest));
        for Forecast { inspection, pair, .. } in forecasts {
            if let Some(Sides::Both(live, _) | Sides::Removed(live)) =
                pair.as_ref().map(|it| &it.sides)
            {
                secrets.add_object(&inspection.identity, live);
            }
        }
        secrets
    }

    pub(super) fn inspection(
        &self,
        identity: Identity,
        manifest: &Node,
        queried: String,
    ) -> Inspection {
        let release = format!("{}/{}", self.release.namespace, self.release.name);
        Inspection::new(identity, manifest, &print::harmless(&release), queried)
    }
}

type Versions<'d> = (Option<&'d Declared>, Option<&'d Declared>);

/// Makes one object of a cluster-wide one that two revisions put in different namespaces.
fn rejoined<'d>(
    sides: Vec<Versions<'d>>,
    observations: Vec<Observation>,
) -> Vec<(Option<&'d Declared>, Option<&'d Declared>, Observation)> {
    let mut places: HashMap<Identity, usize> = HashMap::default();
    let mut joined: Vec<(Option<&Declared>, _, Observation)> = Vec::new();
    for ((old, new), observation) in sides.into_iter().zip(observations) {
        match *places.entry(observation.identity.clone()).or_insert(joined.len()) {
            place if place == joined.len() => joined.push((old, new, observation)),
            place => joined[place].0 = joined[place].0.or(old),
        }
    }
    joined
}
