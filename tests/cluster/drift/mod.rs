//! `helm chant diff RELEASE` and the commands around it.

mod classes;
mod commands;
mod credentials;
mod faults;
mod quiet;
mod random;
mod revisions;

/// A Deployment, a Service, a ConfigMap and a Secret, all named `web`.
pub const APP: &str = "
apiVersion: apps/v1
kind: Deployment
metadata:
  name: web
  labels: {team: shop}
spec:
  replicas: 2
  selector: {matchLabels: {app: web}}
  template:
    metadata: {labels: {app: web}}
    spec:
      automountServiceAccountToken: false
      containers:
      - name: app
        image: web:1
        args: [--port=80]
        env: [{name: MODE, value: live}, {name: ZONE, value: eu}]
        resources: {limits: {cpu: 0.5, memory: 1024Mi}}
        livenessProbe: {httpGet: {path: /, port: 80}, periodSeconds: 10}
---
apiVersion: v1
kind: Service
metadata: {name: web}
spec:
  selector: {app: web}
  ports: [{name: tcp, port: 53}, {name: udp, port: 53, protocol: UDP}]
---
apiVersion: v1
kind: ConfigMap
metadata: {name: web}
data: {level: info, theme: dark}
---
apiVersion: v1
kind: Secret
metadata: {name: web}
stringData: {login: walnut, pin: cherry}
";

pub const WIDGET: &str = "
---
apiVersion: example.com/v1
kind: Widget
metadata: {name: web}
spec:
  size: 1
  colour: red
  parts: [{name: lid, weight: 1}]
  steps: [{run: mix}, {run: bake}]
";

pub fn config_map(name: &str, annotations: &str) -> String {
    format!(
        "\n---\napiVersion: v1\nkind: ConfigMap\n\
         metadata: {{name: {name}, annotations: {{{annotations}}}}}\ndata: {{a: b}}\n"
    )
}
