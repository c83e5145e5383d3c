//! Seeded random charts, and edits by hand to their releases.

use fastrand::Rng;

/// In a line, `<a|b|c>` is one of its parts. A line that starts with `?` may be left out.
const TEMPLATE: &str = "
apiVersion: apps/v1
kind: Deployment
metadata:
  name: web
? labels: <{team: a}|{team: b, tier: c}|null>
spec:
? replicas: <2|3|0>
? revisionHistoryLimit: <3|10>
? paused: false
? strategy: <{rollingUpdate: {maxSurge: 1}}|{type: RollingUpdate}|{rollingUpdate: {maxUnavailable: 0}}|{type: Recreate}>
  selector: {matchLabels: {app: web}}
  template:
    metadata:
      labels: {app: web}
?     annotations: <null|{sum: a}|{sum: b}>
    spec:
?     nodeSelector: <{}|{zone: a}|{zone: b}>
?     tolerations: <[]|[{key: a, operator: Exists}]|[{key: b, operator: Exists}, {key: a, operator: Exists}]>
?     serviceAccountName: <robot|droid>
?     terminationGracePeriodSeconds: <5|30>
?     volumes: <[{name: v, emptyDir: {}}]|[{name: v, configMap: {name: web}}]|[{name: w, secret: {secretName: web}}]>
      containers:
      - name: app
        image: <web:1|web:2|web:latest>
?       imagePullPolicy: <Never|Always>
?       args: <[a]|[a, b]|[]>
?       env: <[{name: A, value: a}, {name: B, value: b}]|[{name: B, value: c}, {name: A, value: a}]|[{name: C, value: ''}, {name: A, value: a}]>
?       ports: <[{containerPort: 80}]|[{containerPort: 80, name: http}, {containerPort: 81}]>
?       resources: <{}|{limits: {cpu: 0.5}}|{limits: {cpu: 500m, memory: 1024Mi}}>
?       livenessProbe: <{httpGet: {port: 80}}|{httpGet: {port: 80, path: /a}, periodSeconds: 5}|{tcpSocket: {port: 80}}>
?     - {name: side, image: <side:1|side:2>}
---
apiVersion: v1
kind: Service
metadata: {name: web}
spec:
? type: <ClusterIP|NodePort>
? sessionAffinity: None
  selector: <{app: web}|{app: web, tier: a}>
  ports:
  - {name: a, port: 53<|, targetPort: 54>}
? - {name: b, port: <80|81>}
---
apiVersion: v1
kind: ConfigMap
metadata: {name: web}
? data: <{a: '1'}|{a: '2', b: '1'}|{b: ''}|{}>
---
apiVersion: v1
kind: Secret
metadata: {name: web}
? type: <Opaque|Opaque|Opaque|Opaque|Opaque|example.com/other>
? stringData: <{a: one}|{a: two, b: one}>
? data: {c: <YQ==|Yg==>}
---
apiVersion: example.com/v1
kind: Widget
metadata: {name: web}
spec:
  colour: <red|blue>
? size: <1|2>
? mode: loud
? parts: <[{name: lid}]|[{name: leg, weight: 1}, {name: lid, weight: 2}]>
? steps: <[{run: mix}]|[{run: mix, retries: 5}, {run: bake}]>
---
? {apiVersion: v1, kind: ServiceAccount, metadata: {name: robot<|, annotations: {helm.sh/resource-policy: keep}>}}
---
? {apiVersion: rbac.authorization.k8s.io/v1, kind: RoleBinding, metadata: {name: web}, roleRef: {kind: ClusterRole, name: <view|view|view|view|edit>}, subjects: [{kind: User, name: <a|b>}]}
---
? {apiVersion: batch/v1, kind: CronJob, metadata: {name: web}, spec: {schedule: '@daily'<|, suspend: true>, jobTemplate: {spec: {template: {spec: {restartPolicy: Never, containers: [{name: a, image: <a|b>}]}}}}}}
";

/// An edit may fail, as when its object is not there. The test goes on with whatever is live.
pub const EDITS: &[&str] = &[
    "scale deployment web --replicas 7",
    "set image deployment/web app=web:hot",
    "set env deployment/web A=hot",
    "set env deployment/web A-",
    "set env deployment/web EXTRA=hot",
    "set resources deployment/web --requests cpu=1m",
    "label deployment web team=hot --overwrite",
    "rollout restart deployment/web",
    r#"patch deployment web -p {"spec": {"template": {"spec": {"nodeSelector": {"disk": "hot"}}}}}"#,
    r#"patch deployment web -p {"spec": {"template": {"spec": {"containers": [{"name": "debug", "image": "hot"}]}}}}"#,
    r#"patch deployment web -p {"spec": {"revisionHistoryLimit": 1}}"#,
    r#"patch service web -p {"spec": {"ports": [{"name": "hot", "port": 99}]}}"#,
    r#"patch configmap web -p {"data": {"a": "hot", "z": "hot"}}"#,
    r#"patch configmap web -p {"data": null}"#,
    r#"patch secret web -p {"stringData": {"a": "hot"}}"#,
    r#"patch widget web --type merge -p {"spec": {"size": 7, "suspend": true}}"#,
    r#"patch widget web --type merge -p {"spec": {"colour": null}}"#,
    r#"patch widget web --type json -p [{"op": "add", "path": "/spec/parts/-", "value": {"name": "hot"}}]"#,
    "delete configmap web",
    "delete service web",
    "annotate cronjob web helm.sh/resource-policy=keep",
    "create serviceaccount robot",
];

/// A chart, as the choice made for each line of the template.
pub struct RandomChart(Vec<u64>);

impl RandomChart {
    pub fn new(rng: &mut Rng) -> Self {
        Self(TEMPLATE.lines().map(|_| rng.u64(..)).collect())
    }

    /// Makes about a third of the choices anew.
    pub fn change(&mut self, rng: &mut Rng) {
        for choice in &mut self.0 {
            *choice = if rng.u8(..3) == 0 { rng.u64(..) } else { *choice };
        }
    }

    pub fn templates(&self) -> String {
        let line = |(line, &seed): (&str, &u64)| {
            let mut rng = Rng::with_seed(seed);
            let mut line = match line.strip_prefix("? ") {
                Some(_) if rng.u8(..3) == 0 => return String::new(),
                // At the top level there is no indentation for the mark to stand in.
                Some(rest)
                    if ["data", "type: <O", "stringData", "{"]
                        .iter()
                        .any(|it| rest.starts_with(it)) =>
                {
                    rest.to_owned()
                }
                Some(rest) => format!("  {rest}"),
                None => line.to_owned(),
            };
            while let Some((start, end)) = line.find('<').zip(line.find('>')) {
                let choice = rng.choice(line[start + 1..end].split('|').collect::<Vec<_>>());
                line = [&line[..start], choice.unwrap(), &line[end + 1..]].concat();
            }
            line + "\n"
        };
        TEMPLATE.lines().zip(&self.0).map(line).collect()
    }
}
