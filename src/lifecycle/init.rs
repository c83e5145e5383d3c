//! A first declaration of an environment, from the releases in a cluster.

use std::fmt::Write;
use std::path::Path;

use futures_util::{StreamExt, stream};
use serde::Serialize;

use super::config::marker_value;
use super::environment::{marker, marker_of};
use super::splice::{root, with_entry_of};
use super::{Error, Result, Stack};
use crate::cluster::{Cluster, Reason};
use crate::helm::{History, PARALLEL_RECORDS, Store, StoreError};
use crate::yaml::print::{harmless, string};

/// How deep below `chant.yaml` to look for charts.
const MAX_FOLDER_LEVELS: usize = 5;

#[derive(Serialize)]
pub struct Draft {
    pub stack: String,
    pub environment: String,
    pub context: Option<String>,
    /// What `helm upgrade --labels` takes to mark a release.
    pub labels: String,
    pub releases: Vec<Found>,
    /// The one namespace that was looked at, if the others may not be.
    pub namespace: Option<String>,
}

#[derive(Serialize)]
pub struct Found {
    name: String,
    namespace: String,
    /// Its chart's folder here, if exactly one has that name.
    pub chart: Option<String>,
    /// Its chart and version in the cluster.
    installed: Option<String>,
    /// Whether it has values of its own, which no file is known to hold.
    #[serde(skip)]
    pub has_values: bool,
}

impl Draft {
    /// The environment `name` for the `file`, which need not exist. Its own stack wins over `stack`.
    pub async fn of(
        (cluster, store): (&Cluster, &Store<'_>),
        file: &Path,
        stack: Option<String>,
        name: &str,
    ) -> Result<Self> {
        let folder = file.parent().unwrap_or(file);
        let own = root(&read(file)?).and_then(|root| root.str_at(&["stack"]).map(String::from));
        let of_folder = || folder.file_name().and_then(|it| marker_value(it.to_str()?).ok());
        let stack = own.or(stack).or_else(of_folder).unwrap_or("main".into());
        for (what, name) in [("the stack", &*stack), ("the environment", name)] {
            marker_value(name).map_err(|problem| Error::Refused(format!("{what}: {problem}")))?;
        }
        let here = &cluster.session.namespace;
        let (mut histories, namespace) = match store.histories(None, None).await {
            Err(StoreError::Unobserved(it)) if it.reason == Reason::Forbidden => {
                (store.histories(Some(here), None).await?, Some(here.clone()))
            }
            everywhere => (everywhere?, None),
        };
        histories.retain(|it| {
            !it.is_uninstalled() && marker_of(it).is_none_or(|it| it == (&stack, name))
        });
        let charts = &local_charts(folder);
        let releases = stream::iter(&histories)
            .map(|it| found(store, it, charts))
            .buffered(PARALLEL_RECORDS)
            .collect()
            .await;
        let (labels, context) = (marker(&stack, name), cluster.session.context.clone());
        Ok(Self { stack, environment: name.into(), context, labels, releases, namespace })
    }

    /// Adds it to `file`, whose other lines stay as they are.
    pub fn write(&self, file: &Path) -> Result<()> {
        let (before, own) = (read(file)?, self.text());
        let has = |keys: &[&str]| {
            root(&before).is_some_and(|root| root.at(keys).is_some_and(|it| !it.is_zero()))
        };
        let environment = ["environments", &self.environment];
        if has(&environment) {
            return Err(Error::in_file(
                file,
                format_args!("it has the environment {} already", self.environment),
            ));
        }
        let with_stack = if has(&["stack"]) {
            Some(before.clone())
        } else {
            with_entry_of(&before, &own, &["stack"])
        };
        let keys = if has(&environment[..1]) { &environment[..] } else { &environment[..1] };
        let text = with_stack.and_then(|text| with_entry_of(&text, &own, keys)).ok_or_else(|| {
            Error::Refused(format!("the layout of chant.yaml is not one that we can add to; add this by hand:\n{own}"))
        })?;
        Stack::parse(file, text.clone().into())?;
        let write = || {
            let file = file.canonicalize().unwrap_or(file.into());
            let draft = file.with_extension("yaml.new");
            std::fs::write(&draft, &text)?;
            file.metadata()
                .iter()
                .try_for_each(|it| std::fs::set_permissions(&draft, it.permissions()))?;
            std::fs::rename(&draft, file)
        };
        write().map_err(|cause| Error::in_file(file, cause))
    }

    fn text(&self) -> String {
        let mut text = format!(
            "stack: {}\nenvironments:\n  {}:\n",
            string(&self.stack),
            string(&self.environment)
        );
        text.extend(
            self.context.iter().map(|context| format!("    context: {}\n", string(context))),
        );
        text.extend(
            self.namespace
                .iter()
                .map(|namespace| format!("    namespaces: [{}]\n", string(namespace))),
        );
        text += if self.releases.is_empty() { "    releases: []\n" } else { "    releases:\n" };
        for Found { name, namespace, chart, installed, has_values } in &self.releases {
            _ = writeln!(text, "      - name: {}", string(name));
            match (chart, installed) {
                (Some(chart), _) => _ = writeln!(text, "        chart: {}", string(chart)),
                (_, Some(installed)) => {
                    _ = writeln!(text, "        # chart: where {} comes from", harmless(installed))
                }
                _ => {}
            }
            text.extend(
                has_values.then_some("        # values: [the files that hold its values]\n"),
            );
            _ = writeln!(text, "        namespace: {}", string(namespace));
        }
        text
    }
}

fn read(file: &Path) -> Result<String> {
    match std::fs::read(file) {
        Ok(bytes) => Ok(encoding_rs::UTF_8.decode(&bytes).0.into_owned()),
        Err(cause) if cause.kind() == std::io::ErrorKind::NotFound => Ok(String::new()),
        Err(cause) => Err(Error::in_file(file, cause)),
    }
}

async fn found(store: &Store<'_>, history: &History, charts: &[(String, String)]) -> Found {
    let release = store.release(history, history.last_deployed().number).await.ok();
    let chart_name = release.as_ref().and_then(|it| it.chart_name());
    let namesakes: Vec<_> = charts.iter().filter(|(name, _)| Some(&**name) == chart_name).collect();
    Found {
        name: history.name.to_string(),
        namespace: history.namespace.to_string(),
        chart: namesakes.first().filter(|_| namesakes.len() == 1).map(|(_, folder)| folder.clone()),
        installed: release.as_ref().and_then(|it| it.chart()),
        has_values: release.is_none_or(|it| it.values().has_children()),
    }
}

/// The name and the folder of each chart below `folder` that is no subchart.
fn local_charts(folder: &Path) -> Vec<(String, String)> {
    let (mut charts, mut entries) =
        (Vec::new(), walkdir::WalkDir::new(folder).max_depth(MAX_FOLDER_LEVELS).into_iter());
    while let Some(entry) = entries.next() {
        let Some(entry) = entry.ok().filter(|it| it.file_type().is_dir()) else { continue };
        let is_hidden = entry.depth() > 0 && entry.file_name().to_string_lossy().starts_with('.');
        let metadata = read(&entry.path().join("Chart.yaml")).ok().and_then(|text| root(&text));
        if let (Some(name), false) =
            (metadata.as_ref().and_then(|it| it.str_at(&["name"])), is_hidden)
        {
            let relative =
                entry.path().strip_prefix(folder).unwrap_or(entry.path()).to_string_lossy();
            charts.push((
                name.into(),
                if relative.is_empty() { ".".into() } else { relative.replace('\\', "/") },
            ));
        }
        if is_hidden || metadata.is_some() {
            entries.skip_current_dir();
        }
    }
    charts
}
