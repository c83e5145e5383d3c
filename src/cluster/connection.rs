//! From Helm's flags and the kubeconfig to a client's configuration, by client-go's rules.

use std::path::PathBuf;
use std::time::Duration;

use kube::Config;
use kube::config::{KubeConfigOptions, Kubeconfig, KubeconfigError};

use super::credential::{self, CredentialKind};
use super::{Binding, Reason, Unobserved};

/// What overrides the kubeconfig. Each field is one of Helm's global flags.
#[derive(Clone, Default)]
#[allow(missing_docs, reason = "Helm documents them")]
pub struct Target {
    pub kubeconfig: Option<PathBuf>,
    pub context: Option<String>,
    pub namespace: Option<String>,
    pub server: Option<String>,
    pub token: Option<String>,
    pub as_user: Option<String>,
    pub as_groups: Vec<String>,
    pub ca_file: Option<PathBuf>,
    pub tls_server_name: Option<String>,
    pub skips_tls_verify: bool,
    /// How long one request may take.
    pub timeout: Duration,
    /// What an environment demands, if the connection is for one.
    pub binding: Option<Binding>,
}

/// Where a connection leads, and as whom. It holds no credential.
#[derive(Clone, Debug)]
pub struct Session {
    /// The kubeconfig's context, if one is in use.
    pub context: Option<String>,
    /// The namespace for what names none.
    pub namespace: String,
    /// The server's scheme, host and port.
    pub server: String,
    /// How we prove who we are.
    pub credential: CredentialKind,
}

pub(super) async fn configure(target: &Target) -> Result<(Config, Session), Unobserved> {
    let kubeconfig = read_kubeconfig(target)?;
    let context = target.context.clone().or(kubeconfig.current_context.clone());
    let context = context.filter(|name| !name.is_empty());
    let binding = target.binding.as_ref();
    binding
        .map_or(Ok(()), |it| it.check_context(target, context.as_deref()))
        .map_err(|it| Unobserved::new(Reason::Refused, it))?;
    let server = target.server.as_deref().map(server_url).transpose()?;
    let mut config = match (&context, &server) {
        (Some(context), _) => of_context(kubeconfig, context).await?,
        (None, Some(server)) => Config::new(server.clone()),
        (None, None) => Config::incluster().map_err(|_| {
            match std::env::var_os("KUBECONFIG").filter(|list| {
                !list.is_empty() && std::env::split_paths(list).all(|it| !it.exists())
            }) {
                Some(list) => unusable(format!("the kubeconfig {} does not exist", list.display())),
                None => unusable(
                    "no kubeconfig names a current context; see --kubeconfig and --kube-context",
                ),
            }
        })?,
    };
    config.cluster_url = server.unwrap_or(config.cluster_url);
    if let Some(file) = &target.ca_file {
        (config.root_cert, config.root_cert_file) = (None, Some(file.clone()));
    }
    config.accept_invalid_certs |= target.skips_tls_verify;
    config.tls_server_name = target.tls_server_name.clone().or(config.tls_server_name);

    let user = &mut config.auth_info;
    binding.map_or(Ok(()), |binding| binding.check_programs(user))?;
    if let Some(token) = &target.token {
        (user.token, user.token_file) = (Some(token.as_str().into()), None);
        (user.exec, user.auth_provider, user.username) = (None, None, None);
    }
    user.impersonate = target.as_user.clone().or(user.impersonate.take());
    if !target.as_groups.is_empty() {
        user.impersonate_groups = Some(target.as_groups.clone());
    }
    let credential = CredentialKind::of(user);
    credential::run_program(user)?;

    let namespace = target.namespace.clone().unwrap_or_else(|| config.default_namespace.clone());
    let namespace = if namespace.is_empty() { "default".into() } else { namespace };
    let server = origin(&config.cluster_url);
    Ok((config, Session { context, namespace, server, credential }))
}

/// The files that `KUBECONFIG` lists, merged. As in kubectl, a listed file need not exist.
fn read_kubeconfig(target: &Target) -> Result<Kubeconfig, Unobserved> {
    let listed = std::env::var_os("KUBECONFIG").filter(|list| !list.is_empty());
    let mut files: Vec<PathBuf> = match listed {
        Some(list) => std::env::split_paths(&list).collect(),
        None => Vec::from_iter(std::env::home_dir().map(|home| home.join(".kube/config"))),
    };
    files.retain(|file| file.exists());
    let files = target.kubeconfig.clone().map_or(files, |file| vec![file]);
    files.iter().try_fold(Kubeconfig::default(), |merged, file| {
        let merged = Kubeconfig::read_from(file).and_then(|next| merged.merge(next));
        merged.map_err(|error| match error {
            // The parser's message quotes the lines around the fault, and one may hold a token.
            KubeconfigError::Parse(error) => {
                let line = error.location().map(|it| format!(", line {}", it.line()));
                unusable(format!(
                    "{}{}: not a kubeconfig",
                    file.display(),
                    line.unwrap_or_default()
                ))
            }
            error => unusable(error),
        })
    })
}

async fn of_context(kubeconfig: Kubeconfig, context: &str) -> Result<Config, Unobserved> {
    let known: Vec<&str> = kubeconfig.contexts.iter().map(|it| it.name.as_str()).collect();
    if !known.contains(&context) {
        let known = if known.is_empty() { "none".into() } else { known.join(", ") };
        return Err(unusable(format!("there is no context {context}; the kubeconfig has {known}")));
    }
    let options = KubeConfigOptions { context: Some(context.into()), ..Default::default() };
    Config::from_custom_kubeconfig(kubeconfig, &options).await.map_err(unusable)
}

fn server_url(text: &str) -> Result<http::Uri, Unobserved> {
    let scheme = if text.contains("://") { "" } else { "https://" };
    format!("{scheme}{text}").parse().map_err(|_| unusable("--kube-apiserver is not a URL"))
}

fn origin(url: &http::Uri) -> String {
    let port = url.port().map(|port| format!(":{port}")).unwrap_or_default();
    format!("{}://{}{port}", url.scheme_str().unwrap_or("https"), url.host().unwrap_or_default())
}

fn unusable(problem: impl std::fmt::Display) -> Unobserved {
    Unobserved::new(Reason::NoCredentials, problem)
}
