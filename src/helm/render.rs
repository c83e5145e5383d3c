//! Has Helm render a chart, against the cluster or without it.

use std::io::Write;

use super::{Helm, HelmError, Hook, Release, UpgradeFlags};
use crate::yaml::{Node, Reading, read_stream};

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
#[derive(Clone, Debug, Default)]
pub struct Capabilities {
    /// Such as `v1.34.3`.
    pub version: String,
    /// Such as `apps/v1` and `apps/v1/Deployment`.
    pub apis: Vec<String>,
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
        let json = self.run("upgrade", self.flags.for_upgrade(), own.map(String::from)).await?;
        // Pulling from a registry prints a few lines first.
        let mut lines = json.rsplit(|&byte| byte == b'\n');
        let json = lines.find(|line| line.starts_with(b"{")).unwrap_or_default();
        Release::from_json(json).map_err(|_| HelmError::Unreadable)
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
        let reused = reused.map(private_file).transpose().map_err(HelmError::Start)?;
        let mut flags =
            Vec::from_iter(reused.iter().map(|it| format!("--values={}", it.path().display())));
        flags.extend(self.flags.for_template(is_alone));
        let mut own =
            vec!["--include-crds".into(), format!("--kube-version={}", capabilities.version)];
        own.extend(capabilities.apis.iter().map(|api| format!("--api-versions={api}")));
        own.extend(deployed.map(|_| "--is-upgrade".into()));
        let printed = self.run("template", flags, own).await?;
        Ok(self.parted(&format!("\n{}", encoding_rs::UTF_8.decode(&printed).0)))
    }

    async fn run(
        self,
        command: &str,
        users_flags: Vec<String>,
        own_flags: impl IntoIterator<Item = String>,
    ) -> Result<Vec<u8>, HelmError> {
        let flags = [command.into()].into_iter().chain(users_flags).chain(own_flags);
        let names = ["--", self.release, self.reference].map(String::from);
        self.helm.run(self.namespace, flags.chain(names)).await
    }

    fn parted(self, printed: &str) -> Template {
        let (mut manifest, mut hooks, mut definitions) = (String::new(), Vec::new(), Vec::new());
        let start = printed.find("\n---").unwrap_or(printed.len());
        for file in printed[start..].split(SOURCE).skip_while(|file| file.is_empty()) {
            let (path, text) = file.split_once('\n').unwrap_or_default();
            let documents = || read_stream(text.into(), Reading::Deferred).documents;
            let hook = || Hook::of(text.contains("helm.sh/hook").then(documents)?.first()?);
            if path.contains("/crds/") && !path.contains("/templates/") {
                definitions.extend(documents());
            } else if let Some(hook) = hook() {
                hooks.push(hook);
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

/// A file of `values` that only its owner can read, and that goes when it is dropped.
pub fn private_file(values: &Node) -> std::io::Result<tempfile::NamedTempFile> {
    let mut file = tempfile::NamedTempFile::new()?;
    file.write_all(&serde_json::to_vec(values)?)?;
    Ok(file)
}
