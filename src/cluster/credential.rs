//! The user's credential: what kind it is, and the program that may have to make it.

use std::io::IsTerminal;
use std::process::{Command, Stdio};

use base64::prelude::{BASE64_STANDARD, Engine};
use kube::config::{AuthInfo, ExecConfig, ExecInteractiveMode};
use serde_json::json;

use super::{Reason, Unobserved};
use crate::yaml::{Node, Reading, read_stream};

/// A way of proving who one is.
#[derive(Clone, Copy, Debug, PartialEq)]
#[allow(missing_docs, reason = "the names are the kubeconfig's")]
pub enum CredentialKind {
    Token,
    TokenFile,
    ClientCertificate,
    Exec,
    AuthProvider,
    Password,
    None,
}

impl CredentialKind {
    pub(super) fn of(user: &AuthInfo) -> Self {
        let has_certificate =
            user.client_certificate.is_some() || user.client_certificate_data.is_some();
        let kinds = [
            // The server tries a certificate before it looks at any header.
            (has_certificate, Self::ClientCertificate),
            (user.auth_provider.is_some(), Self::AuthProvider),
            (user.token.is_some(), Self::Token),
            (user.token_file.is_some(), Self::TokenFile),
            (user.username.is_some(), Self::Password),
            (user.exec.is_some(), Self::Exec),
        ];
        kinds.into_iter().find(|(is_set, _)| *is_set).map_or(Self::None, |(_, kind)| kind)
    }

    /// Its name in every format.
    pub fn name(self) -> &'static str {
        match self {
            Self::Token => "token",
            Self::TokenFile => "token-file",
            Self::ClientCertificate => "client-certificate",
            Self::Exec => "exec",
            Self::AuthProvider => "auth-provider",
            Self::Password => "password",
            Self::None => "none",
        }
    }
}

/// Replaces the user's credential program with what it prints. Left to itself, kube would run it
/// three times, and would quote its output in an error.
pub(super) fn run_program(user: &mut AuthInfo) -> Result<(), Unobserved> {
    let is_needed = CredentialKind::of(user) == CredentialKind::Exec;
    let Some(exec) = user.exec.take().filter(|_| is_needed) else { return Ok(()) };
    let program = exec.command.as_deref().unwrap_or_default();
    let failure = |problem: String| {
        Unobserved::new(Reason::NoCredentials, format!("the program {program} {problem}"))
    };
    let output = command(program, &exec).output().map_err(|cause| {
        let hint = exec.install_hint.as_deref().unwrap_or_default();
        failure(format!("cannot be run: {cause}. {hint}"))
    })?;
    if !output.status.success() {
        return Err(failure(format!("gave no credential ({})", output.status)));
    }
    let printed = read_stream(output.stdout, Reading::Whole).documents;
    let field = |key| printed.first().and_then(|it: &Node| it.str_at(&["status", key]));
    let encoded = |key| field(key).map(|pem| BASE64_STANDARD.encode(pem));
    user.token = field("token").map(Into::into);
    user.client_certificate_data = encoded("clientCertificateData");
    user.client_key_data = encoded("clientKeyData").map(Into::into);
    match CredentialKind::of(user) {
        CredentialKind::None => Err(failure("printed no ExecCredential".into())),
        _ => Ok(()),
    }
}

fn command(program: &str, exec: &ExecConfig) -> Command {
    let is_interactive =
        exec.interactive_mode != Some(ExecInteractiveMode::Never) && std::io::stdin().is_terminal();
    let cluster = exec.cluster.as_ref().filter(|_| exec.provide_cluster_info);
    let request = json!({
        "apiVersion": exec.api_version,
        "kind": "ExecCredential",
        "spec": {"interactive": is_interactive, "cluster": cluster},
    });
    let variables = exec.env.iter().flatten();
    // As in client-go, a `PATH` among its variables has no say in which program it is.
    let mut command = Command::new(which::which(program).unwrap_or(program.into()));
    command
        .args(exec.args.iter().flatten())
        .envs(variables.filter_map(|it| Some((it.get("name")?, it.get("value")?))))
        .env("KUBERNETES_EXEC_INFO", request.to_string())
        .stdin(if is_interactive { Stdio::inherit() } else { Stdio::null() })
        .stderr(Stdio::inherit());
    command
}
