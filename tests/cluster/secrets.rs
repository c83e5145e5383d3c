//! Plants a secret in every place that one can live, runs everything, and looks for them everywhere.

use base64::prelude::{BASE64_STANDARD, Engine};
use sha2::{Digest, Sha256};

use crate::support::FORMATTER;
use crate::support::api_server::Namespace;
use crate::support::release::HELMS;
use crate::support::repository::{MARKER, Repository};

/// Every planted secret starts with this.
const STEM: &str = "Planted7";

const CHART: &str = r#"
apiVersion: v1
kind: Secret
metadata:
  name: web
  annotations: {copy: "{{ .Values.phrase }}"}
data: {encoded: "{{ .Values.phrase | b64enc }}"}
stringData: {plain: "{{ .Values.motto }}", file: "user=me\nword={{ .Values.motto }}\n"}
---
apiVersion: v1
kind: Secret
metadata:
  name: hook
  annotations: {helm.sh/hook: "pre-install,pre-upgrade"}
stringData: {word: "{{ .Values.hookWord }}"}
---
apiVersion: v1
kind: ConfigMap
metadata: {name: web}
data:
  app.ini: |
    level = {{ .Values.level }}
    db_password = {{ .Values.db.password }}
  app.json: '{"level": {{ .Values.level }}, "apiToken": "{{ .Values.apiToken }}"}'
  url: {{ .Values.url }}
  key.pem: {{ .Values.pem | quote }}
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: web}
spec:
  replicas: {{ .Values.level }}
  selector: {matchLabels: {app: web}}
  template:
    metadata:
      labels: {app: web}
      annotations: {checksum/secret: {{ .Values.phrase | sha256sum }} }
    spec:
      containers:
        - name: app
          image: example.com/web:{{ .Values.level }}
          args: ["--client-secret={{ .Values.clientSecret }}", --password, "{{ .Values.db.password }}"]
          env:
            - {name: API_TOKEN, value: "{{ .Values.apiToken }}"}
            - {name: SMTP_PASSWORD, value: "{{ .Values.mail }}"}
            - {name: GREETING, value: "{{ .Values.phrase }}"}
"#;

const DIFFS: &[&str] = &[
    "$FORMATTER ../old.yaml ../new.yaml",
    "$FORMATTER ../old.yaml ../broken.yaml",
    "$CHANT diff web",
    "$CHANT diff -A --origins",
    "$CHANT diff web --revision 1",
    "$CHANT diff web --rollback",
    "$CHANT diff web charts/web -f values/web.yaml",
    "$CHANT diff web charts/web -f ../broken.yaml",
    "$CHANT diff web charts/failing -f values/web.yaml",
    "$CHANT plan web charts/web -f values/web.yaml --set motto=Planted7Set,unused=Planted7Unused",
    "$CHANT plan fresh charts/web -f values/web.yaml --install",
    "$CHANT plan web --kube-token Planted7Bearer",
    "lifecycle diff dev",
    "lifecycle diff dev --live",
    "lifecycle diff dev --between latest~1 latest",
    "lifecycle plan dev",
    "lifecycle affected --base HEAD~1 --diff",
];
const FORMATS: &[&str] =
    &["-C 3", "--full", "-o json", "-o markdown", "-o unified", "-o summary", "--max-tokens 400"];
const OTHERS: &[&str] = &[
    "$CHANT list",
    "$CHANT describe web --children",
    "$CHANT whoami --kube-token Planted7Bearer",
    "lifecycle show dev",
    "lifecycle log",
    "lifecycle rollback --to HEAD~1 --dry-run",
    "lifecycle teardown dev",
    "lifecycle init other",
];

fn values(level: usize) -> String {
    format!(
        "level: {level}\nmail: {STEM}Mail{level}\nphrase: {STEM}Phrase{level}\nmotto: {STEM}Motto{level}\nhookWord: {STEM}Hook{level}\n\
         apiToken: {STEM}Token{level}\nclientSecret: {STEM}Client{level}\ndb: {{password: {STEM}Db{level}}}\n\
         url: postgres://me:{STEM}Url{level}@db/shop\n\
         pem: |\n  -----BEGIN PRIVATE KEY-----\n  {STEM}Key{level}\n  -----END PRIVATE KEY-----\n"
    )
}

/// The stem as it is and in base64 at each offset, and the checksums of the chart.
fn spellings() -> Vec<String> {
    let encoded = (0..3).map(|offset| BASE64_STANDARD.encode(&STEM[offset..offset + 6]));
    let digest = |level| {
        Sha256::digest(format!("{STEM}Phrase{level}"))
            .iter()
            .map(|it| format!("{it:02x}"))
            .collect()
    };
    [STEM.to_owned()].into_iter().chain(encoded).chain((1..=3).map(digest)).collect()
}

fn planted(helm: &'static str) -> Repository {
    let repository = Repository::new(Namespace::on_own_server(), helm);
    repository.sh("rm -r charts/web").exits(0);
    repository.write_chart("web", CHART).write_chart("failing", "{{ fail .Values.motto }}");
    repository
        .sandbox
        .write("broken.yaml", format!("password: *{STEM}Alias\n---\n{{token: {STEM}Open\n"));
    let step = |level, script: &str| {
        repository.write("values/web.yaml", &values(level)).commit();
        repository.sh(&format!("set -e; {script}")).exits(0);
    };
    let upgrade = format!("helm upgrade --install web charts/web -f values/web.yaml {MARKER}");
    step(
        1,
        &format!(
            "helm install db charts/db; {upgrade}; helm get manifest web | sed 's/GREETING/TOKEN/' >../old.yaml; lifecycle snapshot dev --deep --ambient"
        ),
    );
    step(
        2,
        &format!(
            r#"{upgrade}; helm get manifest web | sed 's/GREETING/TOKEN/' >../new.yaml
        kubectl create secret generic loose --from-literal a={STEM}Loose --dry-run=client -o yaml | kubectl apply -f -
        kubectl patch secret web -p '{{"stringData": {{"plain": "{STEM}Live", "more": "{STEM}More"}}}}'
        kubectl set env deployment/web API_TOKEN={STEM}Edited GREETING={STEM}Live DB_PASSWORD={STEM}Added
        kubectl patch configmap web -p '{{"data": {{"url": "postgres://me:{STEM}Moved@db/shop"}}}}'
        lifecycle snapshot dev --deep --ambient"#
        ),
    );
    step(3, "true");
    repository
}

#[test]
#[ignore = "needs a cluster"]
fn no_command_prints_or_stores_a_planted_secret() {
    for helm in HELMS {
        let repository = planted(helm);
        let mut scripts: Vec<String> = Vec::new();
        for (nth, diff) in DIFFS.iter().enumerate() {
            scripts.extend(FORMATS.iter().map(|format| format!("{diff} {format}")));
            scripts.push(format!("{diff} --show-secrets --artifact a{nth} --artifact-dir ../artifacts &>/dev/null; cat ../artifacts/*_a{nth}.txt"));
        }
        scripts.extend(OTHERS.iter().flat_map(|it| [it.to_string(), format!("{it} --json")]));
        scripts.extend([
            "$CHANT diff web --values-patch",
            "$CHANT diff web charts/web motto=Planted7Forgotten",
            "$CHANT review ../artifacts",
            "KUBECTL_EXTERNAL_DIFF=$FORMATTER kubectl diff --server-side --force-conflicts -f ../old.yaml",
            "lifecycle diff dev --live --update-baseline",
            "lifecycle teardown dev --yes; cat chant.yaml",
        ].map(String::from));

        let outputs = scripts.iter().map(|script| {
            let outcome = repository.sh(&format!("FORMATTER='{FORMATTER}'; {script}"));
            outcome.lacks("internal fault");
            (script.as_str(), outcome.stdout + &outcome.stderr)
        });
        let mut outputs: Vec<_> = outputs.collect();
        outputs.push(("git", repository.stored_by_us()));
        let spellings = spellings();
        let leak = |(script, output): &(&str, String)| {
            let line = output.lines().find(|line| spellings.iter().any(|it| line.contains(it)))?;
            Some(format!("{script}: {line}"))
        };
        let leaks: Vec<String> = outputs.iter().filter_map(leak).collect();
        assert!(leaks.is_empty(), "under {helm}:\n{}", leaks.join("\n"));
        // Otherwise the commands might have shown nothing at all.
        assert!(outputs.iter().filter(|(_, output)| output.contains("***")).count() > 70);
    }
}
