//! What every command that reads releases begins and ends with.

use std::io::{IsTerminal, Write};
use std::pin::pin;
use std::time::Duration;

use super::Result;
use crate::cli::config_file;
use crate::cli::output::{Delivery, Entries};
use crate::cli::settings::Settings;
use crate::cluster::{Cluster, Target};
use crate::helm::{Helm, History, Secrets, Store};
use crate::kinds::secret_text::Known;
use crate::lifecycle::{Declarations, Stack};
use crate::report::{Options, Preamble, Purpose};
use crate::yaml::print;

/// A read that ends sooner shows no progress.
const PROGRESS_INTERVAL: Duration = Duration::from_millis(400);
const CLEAR_LINE: &str = "\r\x1b[K";

pub struct Session {
    pub cluster: Cluster,
    pub helm: Helm,
}

/// What goes into a report about releases.
pub struct Findings {
    pub entries: Vec<Entries>,
    pub errors: Vec<String>,
    pub preamble: Preamble,
}

impl Settings {
    /// These settings, with copies of `secrets` masked wherever they stand.
    pub(super) fn knowing(&self, secrets: &Secrets) -> Self {
        let secrets: Known = secrets.distinctive();
        let artifact = self.artifact.as_ref().map(|artifact| artifact.knowing(secrets.clone()));
        Self { options: Options { secrets, ..self.options.clone() }, artifact, ..*self }
    }
}

impl Findings {
    /// Prints and stores the report. One that failed altogether still has its format and artifact.
    pub fn deliver(findings: Result<Self>, purpose: Purpose, settings: &Settings) -> Delivery {
        let Self { entries, errors, preamble } = findings.unwrap_or_else(|error| Self {
            entries: Vec::new(),
            errors: vec![error.to_string()],
            preamble: Preamble::new(purpose, String::new()),
        });
        settings.deliver(entries, errors, Some(preamble))
    }
}

impl Session {
    pub async fn open(target: &Target) -> Result<Self> {
        let cluster = Cluster::connect(target).await?;
        // Helm must not follow a context that someone switches to while we run.
        let helm =
            Helm::new(&Target { context: cluster.session.context.clone(), ..target.clone() });
        Ok(Self { cluster, helm })
    }

    pub fn store(&self) -> Store<'_> {
        Store::new(&self.cluster, &self.helm)
    }

    pub fn namespace(&self) -> &str {
        &self.cluster.session.namespace
    }

    /// What `chant.yaml` declares of the releases in this cluster.
    pub fn declarations(&self) -> Result<Declarations> {
        let stack = config_file::path().map(|path| Stack::read(&path)).transpose()?.flatten();
        let context = self.cluster.session.context.as_deref();
        Ok(stack.map(|it| it.declarations_in(context, self.namespace())).unwrap_or_default())
    }

    /// What `work` finds through a new session.
    pub async fn read<T>(target: &Target, work: impl AsyncFnOnce(&Self) -> Result<T>) -> Result<T> {
        let session = Self::open(target).await?;
        session.with_progress(work(&session)).await
    }

    /// The revisions of the release `name` in `namespace`.
    pub async fn history(&self, namespace: &str, name: &str) -> Result<History> {
        let history = self.store().histories(Some(namespace), Some(name)).await?.pop();
        let (namespace, hint) = (print::harmless(namespace), "see `helm chant list -A`");
        Ok(history
            .ok_or(format!("there is no release {name} in the namespace {namespace}; {hint}"))?)
    }

    /// The same, of a release that must be installed.
    pub async fn release(&self, namespace: &str, name: &str) -> Result<History> {
        match self.history(namespace, name).await? {
            history if history.is_uninstalled() => {
                Err(format!("release {history} is uninstalled").into())
            }
            history => Ok(history),
        }
    }

    /// The result of `work`. Meanwhile, a terminal shows how far it is.
    pub async fn with_progress<T>(&self, work: impl Future<Output = T>) -> T {
        if !std::io::stderr().is_terminal() {
            return work.await;
        }
        let show = |text: &str| _ = write!(std::io::stderr(), "{CLEAR_LINE}{text}");
        let (mut work, mut is_shown) = (pin!(work), false);
        loop {
            if let Ok(result) = tokio::time::timeout(PROGRESS_INTERVAL, &mut work).await {
                is_shown.then(|| show(""));
                return result;
            }
            show(&format!("Reading the cluster: {} requests answered", self.cluster.answers()));
            is_shown = true;
        }
    }
}
