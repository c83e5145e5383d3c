//! Renders a declared release without a cluster.

use std::path::{Path, PathBuf};
use std::time::Duration;

use foldhash::HashSet;
use k8s_openapi::jiff::Timestamp;
use tempfile::TempDir;

use super::random::blanked;
use super::{Error, Member, Result};
use crate::diff::{Document, Subject};
use crate::helm::{Capabilities, Chart, Helm, Release, Secrets, UpgradeFlags, private_folder};
use crate::kinds::Identity;
use crate::origin::dependence_of;
use crate::yaml::Node;

/// A release's chart on this machine, and the flags that give it its values.
pub struct Located {
    pub chart: String,
    pub flags: UpgradeFlags,
    _download: Option<TempDir>,
}

#[derive(Clone, Copy)]
pub struct Renderer<'a> {
    pub helm: &'a Helm,
    pub capabilities: &'a Capabilities,
}

/// What a chart renders: its manifest, its hooks and its `crds/`.
#[derive(Default)]
pub struct Render {
    pub objects: Vec<(Identity, Node)>,
    pub secrets: Secrets,
    /// If it may hold the time, the second in which it ended.
    dated: Option<i64>,
}

impl Located {
    /// The chart of `member`, which is pulled once however often it is rendered.
    pub async fn of(member: &Member, helm: &Helm) -> Result<Option<Self>> {
        let Some(reference) = &member.spec.chart else { return Ok(None) };
        for path in member.paths() {
            path.metadata().map_err(|cause| Error::in_file(&path, cause))?;
        }
        // Helm reads `--values` as a line of CSV.
        let value = |file: PathBuf| match file.to_string_lossy() {
            name if name.contains([',', '"']) => format!("\"{}\"", name.replace('"', "\"\"")),
            name => name.into_owned(),
        };
        let flags =
            UpgradeFlags::of(member.values_files().into_iter().map(|it| ("values", value(it))));
        let (chart, _download) = match member.local_chart() {
            Some(path) => (path, None),
            None => {
                let folder = private_folder()?;
                (pull(member, reference, helm, folder.path()).await?, Some(folder))
            }
        };
        Ok(Some(Self { chart: chart.to_string_lossy().into_owned(), flags, _download }))
    }
}

async fn pull(member: &Member, reference: &str, helm: &Helm, folder: &Path) -> Result<PathBuf> {
    let mut arguments = vec!["pull".into(), format!("--destination={}", folder.display())];
    arguments.extend(member.spec.version.iter().map(|version| format!("--version={version}")));
    arguments.extend(member.spec.repo.iter().map(|repo| format!("--repo={repo}")));
    arguments.extend(["--".into(), reference.into()]);
    helm.run(&member.namespace, arguments).await.map_err(|error| {
        Error::Refused(format!(
            "its chart is no folder or archive here, and cannot be pulled: {error}"
        ))
    })?;
    let archive = std::fs::read_dir(folder)?.next().transpose()?;
    archive.map(|it| it.path()).ok_or(Error::Refused("`helm pull` left no chart".into()))
}

impl Renderer<'_> {
    /// The objects of an upgrade, and those that only an install has.
    pub async fn render(self, member: &Member, located: &Located) -> Result<Render> {
        let install = self.render_as(member, located, None).await?;
        if !dependence_of(Path::new(&located.chart)).is_ok_and(|it| it.on_upgrade) {
            return Ok(install);
        }
        // Some charts refuse an upgrade in which `lookup` finds no password.
        let Ok(mut both) = self.render_as(member, located, Some(&Release::default())).await else {
            return Ok(install);
        };
        let known: HashSet<Identity> =
            both.objects.iter().map(|(identity, _)| identity.clone()).collect();
        both.objects.extend(install.objects.into_iter().filter(|(it, _)| !known.contains(it)));
        both.secrets.add_all(install.secrets);
        Ok(both)
    }

    async fn render_as(
        self,
        member: &Member,
        located: &Located,
        upgrade_of: Option<&Release>,
    ) -> Result<Render> {
        let Located { chart: reference, flags, .. } = located;
        let (helm, namespace, release) = (self.helm, &*member.namespace, &*member.spec.name);
        let template = Chart { helm, namespace, release, reference, flags }
            .template(self.capabilities, upgrade_of, true);
        let template = helm.on_a_core(template).await.map_err(|error| {
            let mut secrets = Secrets::default();
            secrets.add_files(member.values_files());
            error.without(&secrets)
        })?;
        let (manifest, now) = (template.release.declared(), Timestamp::now());
        if let Some(fault) = manifest.faults.first() {
            return Err(Error::Refused(format!("the rendered manifest cannot be read: {fault}")));
        }
        let mut secrets = Secrets::default();
        secrets.add_manifest(&manifest);
        let hooks = template.release.hooks.iter().flatten().map(|hook| &hook.manifest);
        let signs = [now.strftime("%Y").to_string(), (now.as_second() / 10_000).to_string()];
        let is_dated = hooks
            .chain([&template.release.manifest])
            .any(|text| signs.iter().any(|it| text.contains(it)));
        let definitions =
            template.definitions.into_iter().filter_map(|it| Some((Identity::of(&it)?, it)));
        let objects = manifest.objects.into_iter().map(|it| (it.identity, it.rendered));
        Ok(Render {
            objects: definitions.chain(objects).collect(),
            secrets,
            dated: is_dated.then(|| now.as_second()),
        })
    }

    /// `first` without what a second render makes differently.
    pub async fn steadied(
        self,
        member: &Member,
        located: &Located,
        first: Render,
    ) -> Result<Render> {
        while first.dated == Some(Timestamp::now().as_second()) {
            tokio::time::sleep(Duration::from_millis(50)).await;
        }
        let second = self.render(member, located).await?;
        if second.objects.len() != first.objects.len() {
            return Err(Error::Refused("two renders of it have different objects".into()));
        }
        // Helm's order is that of kinds and templates, so a random name keeps its place.
        let steady = |((identity, root), (_, again)): ((Identity, Node), (Identity, Node))| {
            let root = blanked(&root, &again);
            let name = Identity::of(&root).map_or(identity.name, |it| it.name);
            (Identity { name, ..identity }, root)
        };
        Ok(Render {
            objects: first.objects.into_iter().zip(second.objects).map(steady).collect(),
            ..first
        })
    }
}

impl Render {
    pub fn documents(&self) -> Vec<Document> {
        let document = |(identity, root): &(Identity, Node)| Document {
            subject: Subject::Object(identity.clone()),
            root: root.clone(),
        };
        self.objects.iter().map(document).collect()
    }
}
