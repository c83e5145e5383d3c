//! Tests against a real API server, kubectl and Helm. `tests/run` gets those and runs these.

mod drift;
mod immutable;
mod install;
mod kubectl_diff;
mod lifecycle;
mod origin;
mod pipeline;
mod plugin;
mod preview;
mod reading;
mod secrets;

use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::LazyLock;

use crate::support::api_server::Namespace;
use crate::support::{PROJECT, run};

/// The prefix into which `install.sh` has put both programs.
static INSTALLED: LazyLock<PathBuf> = LazyLock::new(|| {
    let prefix = Path::new(env!("CARGO_TARGET_TMPDIR")).join("prefix with a space");
    _ = std::fs::remove_dir_all(&prefix);
    run(Command::new(Path::new(PROJECT).join("install.sh")).arg("--prefix").arg(&prefix)).exits(0);
    prefix
});

impl Namespace {
    /// `program`, for a user who has installed ours and set `KUBECTL_EXTERNAL_DIFF`.
    fn as_user(&self, program: &str) -> Command {
        let path = format!("{}/bin:{}", INSTALLED.display(), std::env::var("PATH").unwrap());
        let mut command = self.command(program);
        command.env("PATH", path).env("KUBECTL_EXTERNAL_DIFF", "kubectl-structured-yaml-diff");
        command
    }

    /// Installs the plugin from the project's folder, whose hook builds it.
    fn install_plugin(&self, helm: &str) {
        let data = self.sandbox.path(".local/share/helm");
        // The build needs the user's own toolchain, so only Helm's folders are moved.
        let mut install = Command::new(helm);
        install
            .env_remove("HELM_PLUGINS")
            .env("HELM_DATA_HOME", data)
            .env("HELM_CACHE_HOME", self.sandbox.path("cache"));
        LazyLock::force(&INSTALLED);
        run(install.args(["plugin", "install", PROJECT])).exits(0);
    }
}
