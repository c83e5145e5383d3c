//! The one place that runs Helm.

use std::ffi::{OsStr, OsString};
use std::process::Stdio;

use tokio::process::Command;

use super::Secrets;
use crate::cluster::Target;
use crate::kinds::secret_text::without_secrets;
use crate::yaml::print;

/// The Helm that runs us, or else the one on `PATH`, aimed at our cluster.
pub struct Helm {
    program: OsString,
    /// Helm's global flags, as variables, which keep a token out of the list of processes.
    variables: Vec<(&'static str, OsString)>,
}

/// Why Helm gave no result.
#[derive(Debug, thiserror::Error)]
#[allow(missing_docs, reason = "each message describes its variant")]
pub enum HelmError {
    #[error("cannot run Helm: {0}; put it on PATH, or name it in HELM_BIN")]
    Start(std::io::Error),
    #[error("Helm failed: {}", one_line(.0))]
    Failed(String),
    #[error("Helm did not print the JSON that it was asked for")]
    Unreadable,
}

impl HelmError {
    /// This error without any of `secrets`.
    pub fn without(self, secrets: &Secrets) -> Self {
        match self {
            Self::Failed(message) => Self::Failed(secrets.covered(&message)),
            other => other,
        }
    }
}

fn one_line(message: &str) -> String {
    let message = without_secrets(message);
    print::harmless(&message.split_whitespace().collect::<Vec<_>>().join(" ")).into_owned()
}

impl Helm {
    /// Helm, for the cluster that `target` names.
    pub fn new(target: &Target) -> Self {
        let text = |value: &Option<String>| value.as_ref().map(OsString::from);
        let groups = Some(target.as_groups.join(",")).filter(|groups| !groups.is_empty());
        let variables = [
            ("KUBECONFIG", target.kubeconfig.clone().map(Into::into)),
            ("HELM_KUBECONTEXT", text(&target.context)),
            ("HELM_KUBEAPISERVER", text(&target.server)),
            ("HELM_KUBETOKEN", text(&target.token)),
            ("HELM_KUBEASUSER", text(&target.as_user)),
            ("HELM_KUBEASGROUPS", text(&groups)),
            ("HELM_KUBECAFILE", target.ca_file.clone().map(Into::into)),
            ("HELM_KUBETLS_SERVER_NAME", text(&target.tls_server_name)),
            ("HELM_KUBEINSECURE_SKIP_TLS_VERIFY", target.skips_tls_verify.then(|| "true".into())),
            // In debug mode, Helm quotes rendered Secrets in its errors.
            ("HELM_DEBUG", Some("false".into())),
        ];
        let variables = variables.into_iter().filter_map(|(name, value)| Some((name, value?)));
        let program = std::env::var_os("HELM_BIN").filter(|program| !program.is_empty());
        Self { program: program.unwrap_or("helm".into()), variables: variables.collect() }
    }

    /// What Helm prints when it is given `arguments` in `namespace`.
    pub async fn run(
        &self,
        namespace: &str,
        arguments: impl IntoIterator<Item = impl AsRef<OsStr>>,
    ) -> Result<Vec<u8>, HelmError> {
        let mut command = Command::new(&self.program);
        command.args(arguments).envs(self.variables.iter().cloned());
        command.env("HELM_NAMESPACE", namespace).stdin(Stdio::null()).kill_on_drop(true);
        let output = command.output().await.map_err(HelmError::Start)?;
        if output.status.success() {
            return Ok(output.stdout);
        }
        let text = String::from_utf8_lossy(&output.stderr);
        // Warnings come first, and they quote values that have the wrong type.
        let error = text.find("Error: ").map_or(&*text, |at| &text[at + "Error: ".len()..]);
        Err(HelmError::Failed(error.to_owned()))
    }

    /// Whether this is Helm 4 or later.
    pub async fn is_version_4(&self) -> Result<bool, HelmError> {
        Ok(!self.run("default", ["version", "--short"]).await?.starts_with(b"v3."))
    }
}
