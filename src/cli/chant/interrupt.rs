//! Lets work that has temporary files remove them when the process is told to stop.

use super::Result;

/// The result of `work`. On Ctrl-C or `SIGTERM` it is dropped, with its files and its children.
pub async fn unless_interrupted<T>(work: impl Future<Output = T>) -> Result<T> {
    tokio::select! {
        biased;
        Ok(()) = tokio::signal::ctrl_c() => Err("interrupted".into()),
        Some(()) = terminated() => Err("interrupted".into()),
        result = work => Ok(result),
    }
}

#[cfg(unix)]
async fn terminated() -> Option<()> {
    use tokio::signal::unix::{SignalKind, signal};
    signal(SignalKind::terminate()).ok()?.recv().await
}

#[cfg(not(unix))]
async fn terminated() -> Option<()> {
    None
}
