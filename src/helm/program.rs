//! The one place that runs Helm.

use std::ffi::{OsStr, OsString};
use std::process::Stdio;

use tokio::io::AsyncWriteExt;
use tokio::process::Command;
use tokio::sync::Semaphore;

use super::Secrets;
use crate::cluster::Target;
use crate::kinds::secret_text::without_secrets;
use crate::yaml::print;

/// The Helm that runs us, or else the one on `PATH`, aimed at our cluster.
pub struct Helm {
    program: OsString,
    /// Helm's global flags, as variables, which keep a token out of the list of processes.
    variables: Vec<(&'static str, OsString)>,
    /// A render takes a core.
    cores: Semaphore,
}

/// Why Helm gave no result.
#[derive(Debug, thiserror::Error)]
#[allow(missing_docs, reason = "each message describes its variant")]
pub enum HelmError {
    #[error("cannot run Helm: {0}; put it on PATH, or name it in HELM_BIN")]
    Start(std::io::Error),
    #[error("cannot write a temporary file for Helm: {0}")]
    Folder(std::io::Error),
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
    // The YAML reader quotes an unquoted password that looks like an alias or has a tag.
    let quote = ["unknown anchor ", "cannot decode ", "invalid map key: "]
        .iter()
        .find_map(|it| Some(message.find(it)? + it.len()));
    let message =
        without_secrets(&quote.map_or(message.into(), |end| format!("{}***", &message[..end])));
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
        let cores = Semaphore::new(std::thread::available_parallelism().map_or(1, usize::from));
        Self { program: program.unwrap_or("helm".into()), variables: variables.collect(), cores }
    }

    /// What Helm prints when it is given `arguments` in `namespace`.
    pub async fn run(
        &self,
        namespace: &str,
        arguments: impl IntoIterator<Item = impl AsRef<OsStr>>,
    ) -> Result<Vec<u8>, HelmError> {
        self.run_on(&[], namespace, arguments).await
    }

    /// The same, with `input` on its standard input.
    pub(super) async fn run_on(
        &self,
        input: &[u8],
        namespace: &str,
        arguments: impl IntoIterator<Item = impl AsRef<OsStr>>,
    ) -> Result<Vec<u8>, HelmError> {
        let mut command = Command::new(&self.program);
        command.args(arguments).envs(self.variables.iter().cloned());
        command.env("HELM_NAMESPACE", namespace).kill_on_drop(true);
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        let mut child = command.spawn().map_err(HelmError::Start)?;
        let stdin = child.stdin.take();
        // If Helm stops reading, its own error says why.
        let feed = async { stdin?.write_all(input).await.ok() };
        let output = tokio::join!(child.wait_with_output(), feed).0.map_err(HelmError::Start)?;
        if output.status.success() {
            return Ok(output.stdout);
        }
        let text = String::from_utf8_lossy(&output.stderr);
        // Warnings come first, and they quote values that have the wrong type.
        let error = text.find("Error: ").map_or(&*text, |at| &text[at + "Error: ".len()..]);
        Err(HelmError::Failed(error.to_owned()))
    }

    /// The result of `work`, once a core is free for it.
    pub async fn on_a_core<T>(&self, work: impl Future<Output = T>) -> T {
        let _core = self.cores.acquire().await;
        work.await
    }

    /// Whether this is Helm 4 or later.
    pub async fn is_version_4(&self) -> Result<bool, HelmError> {
        Ok(!self.run("default", ["version", "--short"]).await?.starts_with(b"v3."))
    }
}
