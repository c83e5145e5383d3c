//! What an environment demands of a connection, checked before any request or credential program.

use std::path::Path;

use kube::config::AuthInfo;

use super::{Reason, Target, Unobserved};

const TRUSTED_PROGRAMS: &[&str] = &["aws", "gke-gcloud-auth-plugin", "kubectl", "kubelogin"];

/// An environment's demands.
#[derive(Clone, Default)]
pub struct Binding {
    /// The environment's name.
    pub environment: String,
    /// The only context that may be used, if it names one.
    pub context: Option<String>,
    /// The credential programs that may run besides the trusted ones.
    pub programs: Vec<String>,
}

impl Binding {
    /// Refuses any way to a cluster but the bound context. `chosen` is the one that would be used.
    pub(super) fn check_context(
        &self,
        target: &Target,
        chosen: Option<&str>,
    ) -> Result<(), String> {
        let Self { environment, context: Some(bound), .. } = self else { return Ok(()) };
        let problem = match (chosen, &target.context) {
            _ if target.server.is_some() => "--kube-apiserver would lead elsewhere; drop it".into(),
            (Some(chosen), _) if chosen == bound => return Ok(()),
            (_, Some(named)) => format!("--kube-context names {named}"),
            (Some(current), None) => {
                format!("the current context is {current}; add --kube-context {bound}")
            }
            (None, None) => format!("there is no current context; add --kube-context {bound}"),
        };
        Err(format!("environment {environment} is bound to the context {bound}, but {problem}"))
    }

    /// Refuses a `user` for whom we or Helm would run a program that nobody has vouched for.
    pub(super) fn check_programs(&self, user: &AuthInfo) -> Result<(), Unobserved> {
        let of_exec = user.exec.as_ref().and_then(|exec| exec.command.as_ref());
        let of_provider = user.auth_provider.as_ref().and_then(|it| it.config.get("cmd-path"));
        match of_exec.into_iter().chain(of_provider).find(|program| !self.allows(program)) {
            Some(program) => Err(Unobserved::new(
                Reason::Refused,
                format!(
                    "the kubeconfig would run {program}; if you trust it, list it under \
                     exec_credential_plugins in chant.yaml"
                ),
            )),
            None => Ok(()),
        }
    }

    /// A path is allowed if it is listed, or if an allowed name leads to the same file.
    fn allows(&self, program: &str) -> bool {
        let file = |program| which::which(program).ok()?.canonicalize().ok();
        let is_same_file = |name| {
            Path::new(program).file_stem() == Path::new(name).file_stem()
                && file(name).is_some_and(|it| Some(it) == file(program))
        };
        let mut allowed =
            TRUSTED_PROGRAMS.iter().copied().chain(self.programs.iter().map(|it| &**it));
        allowed.any(|name| name == program || is_same_file(name))
    }
}
