//! Has Helm render a chart, against the cluster or without it.

use serde::{Deserialize, Serialize};

use super::{Helm, HelmError, Hook, Release, UpgradeFlags};
use crate::cluster::{Cluster, Unobserved};
use crate::kinds::unwrap_lists;
use crate::yaml::{Node, Reading, Text, read_stream};

/// What opens each file in Helm's output.
const SOURCE: &str = "\n---\n# Source: ";

/// A chart, and the release that it is rendered for.
#[derive(Clone, Copy)]
pub struct Chart<'a> {
    /// The Helm that renders it.
    pub helm: &'a Helm,
    /// The release's namespace.
    pub namespace: &'a str,
    /// The release's name.
    pub release: &'a str,
    /// A folder, an archive, a URL or a name in a repository.
    pub reference: &'a str,
    /// The user's flags.
    pub flags: &'a UpgradeFlags,
}

/// What a chart may ask about its cluster.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Capabilities {
    /// Such as `v1.34.3`.
    pub version: String,
    /// Such as `apps/v1` and `apps/v1/Deployment`.
    pub apis: Vec<String>,
}

impl Capabilities {
    /// Those of `cluster`.
    pub async fn of(cluster: &Cluster) -> Result<Self, Unobserved> {
        let (version, apis) = tokio::try_join!(cluster.version(), cluster.apis())?;
        Ok(Self { version, apis })
    }

    fn flags(&self) -> impl Iterator<Item = String> {
        let version =
            (!self.version.is_empty()).then(|| format!("--kube-version={}", self.version));
        version.into_iter().chain(self.apis.iter().map(|api| format!("--api-versions={api}")))
    }
}

/// One document of a render.
#[derive(Clone)]
pub struct Rendered {
    /// Its template, such as `web/templates/service.yaml`.
    pub source: Text,
    /// What it holds.
    pub root: Node,
}

impl Release {
    /// The documents of its manifest and its hooks.
    pub fn rendered(&self) -> Vec<Rendered> {
        let hooks =
            self.hooks.iter().flatten().map(|hook| (hook.path.as_str(), hook.manifest.as_str()));
        documents(files(&format!("\n{}", self.manifest)).chain(hooks))
    }
}

/// What `helm template` rendered. In it, `lookup` finds nothing.
pub struct Template {
    /// The manifest and the hooks.
    pub release: Release,
    /// What is in the `crds/` of the chart and its subcharts.
    pub definitions: Vec<Node>,
}

impl Chart<'_> {
    /// The revision that `helm upgrade` would make.
    pub async fn dry_run(self) -> Result<Release, HelmError> {
        // We judge ownership ourselves, so that one foreign object does not hide all the rest.
        let own = ["--take-ownership", "--dry-run=server", "--output=json"];
        let json =
            self.run("upgrade", self.flags.for_upgrade(), own.map(String::from), None).await?;
        // Pulling from a registry prints a few lines first.
        let mut lines = json.rsplit(|&byte| byte == b'\n');
        let json = lines.find(|line| line.starts_with(b"{")).unwrap_or_default();
        Release::from_json(json.into()).map_err(|_| HelmError::Unreadable)
    }

    /// The chart without the cluster. `deployed` is the revision that it would upgrade.
    pub async fn template(
        self,
        capabilities: &Capabilities,
        deployed: Option<&Release>,
        is_alone: bool,
    ) -> Result<Template, HelmError> {
        let reused =
            deployed.filter(|_| self.flags.reuses_values()).and_then(|it| it.values.as_ref());
        let mut own = vec!["--include-crds".into()];
        own.extend(capabilities.flags().chain(deployed.map(|_| "--is-upgrade".into())));
        let printed = self.run("template", self.flags.for_template(is_alone), own, reused).await?;
        Ok(self.parted(&text_of(&printed)))
    }

    /// The chart without the cluster or its tests, with `values` in place of the user's.
    pub async fn with_values(
        self,
        capabilities: &Capabilities,
        values: &Node,
        is_upgrade: bool,
    ) -> Result<Vec<Rendered>, HelmError> {
        let own = capabilities
            .flags()
            .chain(["--skip-tests".into(), format!("--is-upgrade={is_upgrade}")]);
        let render = self.run("template", self.flags.for_chart(), own, Some(values));
        let printed = self.helm.on_a_core(render).await?;
        Ok(documents(files(&text_of(&printed))))
    }

    /// `values` come before the user's, and go through a pipe so that they touch no disk.
    async fn run(
        self,
        command: &str,
        users_flags: Vec<String>,
        own_flags: impl IntoIterator<Item = String>,
        values: Option<&Node>,
    ) -> Result<Vec<u8>, HelmError> {
        let opening = [command].into_iter().chain(values.map(|_| "--values=-")).map(String::from);
        let names = ["--", self.release, self.reference].map(String::from);
        let arguments = opening.chain(users_flags).chain(own_flags).chain(names);
        let input = values.map(crate::report::json_text).unwrap_or_default();
        self.helm.run_on(input.as_bytes(), self.namespace, arguments).await
    }

    fn parted(self, printed: &str) -> Template {
        let (mut manifest, mut hooks, mut definitions) = (String::new(), Vec::new(), Vec::new());
        for (path, text) in files(printed) {
            let documents = || read_stream(text.into(), Reading::Deferred).documents;
            let hook = || Hook::of(text.contains("helm.sh/hook").then(documents)?.first()?);
            if path.contains("/crds/") && !path.contains("/templates/") {
                definitions.extend(documents());
            } else if let Some(hook) = hook() {
                hooks.push(Hook { path: path.into(), ..hook });
            } else {
                manifest.extend(["---\n", text, "\n"]);
            }
        }
        let (name, namespace) = (self.release.into(), self.namespace.into());
        let release =
            Release { name, namespace, manifest, hooks: Some(hooks), ..Release::default() };
        Template { release, definitions }
    }
}

fn text_of(printed: &[u8]) -> String {
    format!("\n{}", encoding_rs::UTF_8.decode(printed).0)
}

/// The path and the text of each file in what Helm printed.
fn files(printed: &str) -> impl Iterator<Item = (&str, &str)> {
    let start = printed.find("\n---").unwrap_or(printed.len());
    printed[start..].split(SOURCE).filter_map(|file| file.split_once('\n'))
}

fn documents<'t>(files: impl Iterator<Item = (&'t str, &'t str)>) -> Vec<Rendered> {
    let documents = files.flat_map(|(path, text)| {
        let mut roots = Vec::new();
        let stream = read_stream(text.into(), Reading::Deferred);
        stream.documents.into_iter().for_each(|document| unwrap_lists(document, &mut roots));
        roots.into_iter().map(move |root| Rendered { source: path.into(), root })
    });
    documents.collect()
}

/// A folder that only its owner can enter, and that goes when it is dropped.
pub fn private_folder() -> std::io::Result<tempfile::TempDir> {
    let mut builder = tempfile::Builder::new();
    #[cfg(unix)]
    builder.permissions(std::os::unix::fs::PermissionsExt::from_mode(0o700));
    builder.prefix("chant-").tempdir()
}
