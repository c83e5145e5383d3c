//! What every command that reads releases begins with.

use std::io::{IsTerminal, Write};
use std::pin::pin;
use std::time::Duration;

use super::Result;
use crate::cluster::{Cluster, Target};
use crate::helm::{Helm, History, Store};
use crate::yaml::print;

/// A read that ends sooner shows no progress.
const PROGRESS_INTERVAL: Duration = Duration::from_millis(400);
const CLEAR_LINE: &str = "\r\x1b[K";

pub struct Session {
    pub cluster: Cluster,
    pub helm: Helm,
}

impl Session {
    pub async fn open(target: &Target) -> Result<Self> {
        Ok(Self { cluster: Cluster::connect(target).await?, helm: Helm::new(target) })
    }

    pub fn store(&self) -> Store<'_> {
        Store::new(&self.cluster, &self.helm)
    }

    pub fn namespace(&self) -> &str {
        &self.cluster.session.namespace
    }

    /// The release `name`, which must be installed.
    pub async fn release(&self, name: &str) -> Result<History> {
        let namespace = print::harmless(self.namespace());
        match self.store().histories(Some(self.namespace()), Some(name)).await?.pop() {
            Some(history) if !history.is_uninstalled() => Ok(history),
            Some(history) => Err(format!("release {history} is uninstalled").into()),
            None => Err(format!(
                "there is no release {name} in the namespace {namespace}; see `helm chant list -A`"
            )
            .into()),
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

/// Helm's own rule, which also keeps a name from acting in a selector or on a command line.
pub fn release_name(name: &str) -> std::result::Result<String, &'static str> {
    let is_plain = |c: char| c.is_ascii_lowercase() || c.is_ascii_digit();
    let is_label = |label: &str| {
        label.starts_with(is_plain)
            && label.ends_with(is_plain)
            && label.chars().all(|c| is_plain(c) || c == '-')
    };
    (name.len() <= 53 && name.split('.').all(is_label))
        .then(|| name.to_owned())
        .ok_or("a release's name has up to 53 small letters, digits, dashes and dots")
}
