//! Helm's global flags. Helm takes most of them out of our arguments and sets variables instead.

use std::path::PathBuf;
use std::time::Duration;

use crate::cluster::Target;

#[derive(clap::Args)]
#[command(next_help_heading = "Cluster")]
pub struct Globals {
    /// The release's namespace [default: that of the context]
    #[arg(short, long, global = true, value_name = "NAME")]
    namespace: Option<String>,
    /// The kubeconfig to use
    #[arg(long, global = true, value_name = "FILE")]
    kubeconfig: Option<PathBuf>,
    /// The kubeconfig's context to use; Helm's other --kube-* flags work too
    #[arg(long, global = true, value_name = "NAME")]
    kube_context: Option<String>,
    /// How long one request may take
    #[arg(long, global = true, value_name = "SECONDS", default_value = "15", value_parser = seconds)]
    request_timeout: Duration,
    #[arg(long, global = true, hide = true)]
    kube_apiserver: Option<String>,
    #[arg(long, global = true, hide = true)]
    kube_token: Option<String>,
    #[arg(long, global = true, hide = true)]
    kube_as_user: Option<String>,
    #[arg(long, global = true, hide = true)]
    kube_as_group: Vec<String>,
    #[arg(long, global = true, hide = true)]
    kube_ca_file: Option<String>,
    #[arg(long, global = true, hide = true)]
    kube_tls_server_name: Option<String>,
    #[arg(long, global = true, hide = true, num_args = 0..=1, require_equals = true, default_missing_value = "true")]
    kube_insecure_skip_tls_verify: Option<String>,
    // Helm leaves these in our arguments. The server's own 429 sets our pace.
    #[arg(long, global = true, hide = true, num_args = 0..=1, require_equals = true)]
    debug: Option<Option<String>>,
    #[arg(long, global = true, hide = true)]
    qps: Option<String>,
    #[arg(long, global = true, hide = true)]
    burst_limit: Option<String>,
}

impl Globals {
    pub fn target(self) -> Target {
        let setting = |flag: Option<String>, variable| {
            flag.or_else(|| std::env::var(variable).ok()).filter(|value| !value.is_empty())
        };
        let groups = Some(self.kube_as_group.join(",")).filter(|groups| !groups.is_empty());
        let groups = setting(groups, "HELM_KUBEASGROUPS").unwrap_or_default();
        // Helm names each group twice.
        let mut as_groups: Vec<String> = groups.split_terminator(',').map(Into::into).collect();
        as_groups.sort();
        as_groups.dedup();
        let skip = setting(self.kube_insecure_skip_tls_verify, "HELM_KUBEINSECURE_SKIP_TLS_VERIFY");
        Target {
            kubeconfig: self.kubeconfig,
            context: setting(self.kube_context, "HELM_KUBECONTEXT"),
            namespace: setting(self.namespace, "HELM_NAMESPACE"),
            server: setting(self.kube_apiserver, "HELM_KUBEAPISERVER"),
            token: setting(self.kube_token, "HELM_KUBETOKEN"),
            as_user: setting(self.kube_as_user, "HELM_KUBEASUSER"),
            as_groups,
            ca_file: setting(self.kube_ca_file, "HELM_KUBECAFILE").map(Into::into),
            tls_server_name: setting(self.kube_tls_server_name, "HELM_KUBETLS_SERVER_NAME"),
            skips_tls_verify: skip
                .is_some_and(|text| crate::cli::stored::switch(&text) == Ok(true)),
            timeout: self.request_timeout,
            binding: None,
        }
    }
}

pub fn seconds(text: &str) -> Result<Duration, &'static str> {
    let seconds = text.strip_suffix('s').unwrap_or(text).parse().ok();
    (seconds.filter(|seconds| (0.001..=86_400.0).contains(seconds)).map(Duration::from_secs_f64))
        .ok_or("it must be a number of seconds, from 0.001 to 86400")
}
