//! A real admission webhook, which applies one JSON patch to the Deployments of one namespace.

use std::io::Write;
use std::net::TcpListener;
use std::sync::Arc;

use base64::prelude::{BASE64_STANDARD, Engine};
use rustls::{ServerConfig, ServerConnection, StreamOwned};
use serde_json::{Value, json};

use super::api_server::Namespace;
use super::relay::{read_request, response};
use super::release::await_until;

impl Namespace {
    /// Patches each Deployment as it is made. The patch must set the first image to `mirror/…`.
    pub fn patch_on_admission(&self, patch: Value) {
        let identity = rcgen::generate_simple_self_signed(["127.0.0.1".into()]).unwrap();
        let key = identity.signing_key.serialize_der().try_into().unwrap();
        #[allow(deprecated, reason = "any cipher will do on loopback")]
        let config = ServerConfig::builder().with_no_client_auth();
        let config = config.with_single_cert(vec![identity.cert.der().clone()], key).unwrap();
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let url = format!("https://{}/", listener.local_addr().unwrap());
        let (config, patch) = (Arc::new(config), BASE64_STANDARD.encode(patch.to_string()));
        std::thread::spawn(move || {
            for socket in listener.incoming().flatten() {
                let mut tls =
                    StreamOwned::new(ServerConnection::new(config.clone()).unwrap(), socket);
                let Ok((_, body)) = read_request(&mut tls) else { continue };
                let mut review: Value = serde_json::from_slice(&body).unwrap_or_default();
                let uid = review["request"].take()["uid"].take();
                review["response"] =
                    json!({"uid": uid, "allowed": true, "patchType": "JSONPatch", "patch": patch});
                let headers = "Content-Type: application/json\r\n";
                _ = tls.write_all(response(200, headers, &review.to_string()).as_bytes());
            }
        });

        let (name, authority) = (&self.name, BASE64_STANDARD.encode(identity.cert.pem()));
        self.apply(&format!(
            "
apiVersion: admissionregistration.k8s.io/v1
kind: MutatingWebhookConfiguration
metadata: {{name: {name}}}
webhooks:
- name: patch.example.com
  clientConfig: {{url: '{url}', caBundle: {authority}}}
  namespaceSelector: {{matchLabels: {{kubernetes.io/metadata.name: {name}}}}}
  rules: [{{apiGroups: [apps], apiVersions: [v1], operations: [CREATE], resources: [deployments]}}]
  admissionReviewVersions: [v1]
  sideEffects: None
"
        ));
        let probe = ["create", "deployment", "a", "--image=a", "--dry-run=server", "-o=json"];
        await_until(|| self.kubectl(&probe).stdout.contains("mirror/"));
    }
}
