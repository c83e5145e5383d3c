//! A real control plane on loopback, which most tests share. There is no kubelet, so objects are
//! stored, defaulted and validated, but no Pod runs.

use std::io::Write;
use std::net::TcpListener;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, LazyLock};
use std::time::{Duration, Instant};

use super::{Outcome, Sandbox, run};

const PATIENCE: Duration = Duration::from_secs(120);

/// Starts the servers, and stops them when its input closes. That happens however the tests end.
/// A line of input starts the controllers too.
const SUPERVISOR: &str = r#"
trap '' INT TERM
client=http://127.0.0.1:$1 peer=http://127.0.0.1:$2
etcd --data-dir etcd --unsafe-no-fsync --initial-cluster "default=$peer" \
  --listen-client-urls "$client" --advertise-client-urls "$client" \
  --listen-peer-urls "$peer" --initial-advertise-peer-urls "$peer" >etcd.log 2>&1 &
etcd=$!
kube-apiserver --etcd-servers "$client" --bind-address 127.0.0.1 --advertise-address 127.0.0.1 \
  --secure-port "$3" --tls-cert-file server.crt --tls-private-key-file server.key \
  --token-auth-file tokens.csv --authorization-mode RBAC --endpoint-reconciler-type none \
  --service-cluster-ip-range 10.96.0.0/16 --disable-admission-plugins ServiceAccount \
  --allow-privileged --service-account-issuer test --service-account-key-file server.crt \
  --service-account-signing-key-file server.key >apiserver.log 2>&1 &
apiserver=$!
if read -r _; then
  kube-controller-manager --kubeconfig kubeconfig --secure-port 0 --leader-elect=false \
    --service-account-private-key-file server.key >controllers.log 2>&1 &
  read -r _
  kill -9 $!
fi
kill -9 "$apiserver" "$etcd"
wait
rm -rf "$4"
"#;

struct ApiServer {
    folder: PathBuf,
    supervisor: Child,
}

impl ApiServer {
    fn start() -> Self {
        let folder = tempfile::tempdir().unwrap().keep();
        let listeners = [(); 3].map(|()| TcpListener::bind("127.0.0.1:0").unwrap());
        let ports = listeners.map(|listener| listener.local_addr().unwrap().port().to_string());
        write_credentials(&folder, &ports[2]);
        let mut shell = Command::new("sh");
        shell.args(["-c", SUPERVISOR, "sh"]).args(&ports).arg(&folder).current_dir(&folder);
        shell.stdin(Stdio::piped()).stdout(Stdio::null()).stderr(Stdio::null());
        let server = Self { folder, supervisor: shell.spawn().unwrap() };

        let (sandbox, started) = (Sandbox::new(), Instant::now());
        let mut probe = sandbox.command("kubectl");
        probe.env("KUBECONFIG", server.folder.join("kubeconfig")).args(["get", "--raw", "/readyz"]);
        while run(&mut probe).code != Some(0) {
            let log =
                || std::fs::read_to_string(server.folder.join("apiserver.log")).unwrap_or_default();
            let has_hope = started.elapsed() < PATIENCE && !log().contains("command failed");
            assert!(has_hope, "the API server is not ready:\n{}", log());
            std::thread::sleep(Duration::from_millis(200));
        }
        server
    }
}

fn write_credentials(folder: &Path, port: &str) {
    let write = |name: &str, text: String| std::fs::write(folder.join(name), text).unwrap();
    let identity = rcgen::generate_simple_self_signed(["127.0.0.1".into()]).unwrap();
    write("server.crt", identity.cert.pem());
    write("server.key", identity.signing_key.serialize_pem());
    let token: String = std::iter::repeat_with(fastrand::alphanumeric).take(32).collect();
    write("tokens.csv", format!("{token},admin,1,system:masters\n"));
    let server = format!("server: 'https://127.0.0.1:{port}', certificate-authority: server.crt");
    let kubeconfig = format!(
        "apiVersion: v1\nkind: Config\ncurrent-context: test\n\
         clusters: [{{name: test, cluster: {{{server}}}}}]\n\
         users: [{{name: admin, user: {{token: '{token}'}}}}]\n\
         contexts: [{{name: test, context: {{cluster: test, user: admin}}}}]\n"
    );
    write("kubeconfig", kubeconfig);
}

/// One test's namespace on the shared server, with a sandbox to run clients in.
pub struct Namespace {
    pub name: String,
    pub sandbox: Sandbox,
    server: Arc<ApiServer>,
}

impl Namespace {
    pub fn new() -> Self {
        // If it fails to start, the other tests fail at once instead of trying again.
        static SHARED: LazyLock<Arc<ApiServer>> = LazyLock::new(|| Arc::new(ApiServer::start()));
        Self::on(SHARED.clone())
    }

    /// A namespace on a server of its own, for a test that looks at or breaks a whole cluster.
    pub fn on_own_server() -> Self {
        Self::on(Arc::new(ApiServer::start()))
    }

    /// The same, with Kubernetes' controllers running.
    pub fn with_controllers() -> Self {
        let server = ApiServer::start();
        server.supervisor.stdin.as_ref().unwrap().write_all(b"\n").unwrap();
        Self::on(Arc::new(server))
    }

    /// Another namespace on the same server.
    pub fn neighbour(&self) -> Self {
        Self::on(self.server.clone())
    }

    fn on(server: Arc<ApiServer>) -> Self {
        static COUNT: AtomicUsize = AtomicUsize::new(0);
        let name = format!("test-{}", COUNT.fetch_add(1, Ordering::Relaxed));
        let folder = &server.folder;
        let copy = |name| std::fs::read_to_string(folder.join(name)).unwrap();
        let sandbox = Sandbox::new();
        let context = format!("user: admin, namespace: {name}");
        sandbox.write("kubeconfig", copy("kubeconfig").replace("user: admin", &context));
        sandbox.write("server.crt", copy("server.crt"));
        let namespace = Self { name, sandbox, server };
        namespace.kubectl(&["create", "namespace", &namespace.name]).exits(0);
        namespace
    }

    /// `program`, with the test server as its only cluster.
    pub fn command(&self, program: &str) -> Command {
        let mut command = self.sandbox.command(program);
        command.env("KUBECONFIG", self.sandbox.path("kubeconfig"));
        command
    }

    pub fn kubectl(&self, arguments: &[&str]) -> Outcome {
        run(self.command("kubectl").args(arguments))
    }

    /// Runs kubectl with `manifest` as its `-f`.
    pub fn kubectl_on(&self, manifest: &str, arguments: &[&str]) -> Outcome {
        self.sandbox.feed(self.command("kubectl").args(arguments).args(["-f", "-"]), manifest)
    }

    #[track_caller]
    pub fn apply(&self, manifest: &str) {
        self.kubectl_on(manifest, &["apply", "--server-side"]).exits(0);
    }
}
