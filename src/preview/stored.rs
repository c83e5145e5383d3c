//! Proposals that need no render, since they write a stored revision again.

use super::proposal::Command;
use super::{PreviewError, Proposal};
use crate::cluster::Cluster;
use crate::helm::{Helm, History, Release, Store, UpgradeFlags};

impl<'a> Proposal<'a> {
    /// What `helm rollback` would write. Without a `revision` it goes back by one, as Helm does.
    pub async fn rollback(
        (cluster, flags): (&'a Cluster, &'a UpgradeFlags),
        (helm, store): (&Helm, &Store<'_>),
        history: &History,
        revision: Option<u32>,
    ) -> Result<Self, PreviewError> {
        let latest = history.latest().number;
        let revision = revision.filter(|it| *it > 0).unwrap_or(latest.saturating_sub(1));
        // Helm goes from the latest revision, however that went.
        let (old, new) =
            tokio::try_join!(read(store, history, latest), read(store, history, revision))?;
        let new = as_applied_by(helm, flags, new).await?;
        Self::new((cluster, flags), Command::Rollback, Some((history, &old)), new)
    }

    /// What `helm uninstall` would remove. It goes by the latest revision, however that went.
    pub async fn uninstall(
        (cluster, flags): (&'a Cluster, &'a UpgradeFlags),
        store: &Store<'_>,
        history: &History,
    ) -> Result<Self, PreviewError> {
        let old = read(store, history, history.latest().number).await?;
        let mut nothing = old.clone();
        nothing.manifest.clear();
        Self::new((cluster, flags), Command::Uninstall, Some((history, &old)), nothing)
    }

    /// What an upgrade to the same chart and values would write.
    pub async fn again(
        (cluster, flags): (&'a Cluster, &'a UpgradeFlags),
        (helm, store): (&Helm, &Store<'_>),
        history: &History,
    ) -> Result<Self, PreviewError> {
        let old = upgraded_from(store, history).await?;
        let new = as_applied_by(helm, flags, old.clone()).await?;
        Self::new((cluster, flags), Command::Upgrade, Some((history, &old)), new)
    }
}

/// The revision that an upgrade of `history` starts from.
pub(super) async fn upgraded_from(
    store: &Store<'_>,
    history: &History,
) -> Result<Release, PreviewError> {
    match history.latest().status.as_str() {
        status @ ("pending-install" | "pending-upgrade" | "pending-rollback") => {
            Err(PreviewError::Pending(history.to_string(), status.to_owned()))
        }
        _ => read(store, history, history.upgraded_from().number).await,
    }
}

pub(super) async fn read(
    store: &Store<'_>,
    history: &History,
    number: u32,
) -> Result<Release, PreviewError> {
    let numbers = || history.revisions().iter().map(|revision| revision.number);
    if !numbers().any(|known| known == number) {
        let known: Vec<String> = numbers().map(|number| number.to_string()).collect();
        return Err(PreviewError::NoRevision(history.to_string(), number, known.join(", ")));
    }
    Ok(store.release(history, number).await?)
}

/// `release` with the way of applying that this Helm would choose for it.
async fn as_applied_by(
    helm: &Helm,
    flags: &UpgradeFlags,
    mut release: Release,
) -> Result<Release, PreviewError> {
    let is_server_side = match flags.value("server-side").unwrap_or("auto") {
        "auto" => release.is_server_side(),
        "true" => true,
        "false" => false,
        _ => return Err(PreviewError::Flags("--server-side must be true, false or auto")),
    };
    let method = if is_server_side { "ssa" } else { "csa" };
    release.apply_method = helm.is_version_4().await?.then(|| method.into());
    Ok(release)
}
