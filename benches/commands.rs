//! Every command and format beside its baseline, on generated releases of three sizes.

#![allow(dead_code, reason = "it shares modules with the tests and the other benchmarks")]

#[path = "../tests/support/mod.rs"]
mod fixtures;
mod support;

use fixtures::api_server::Namespace;
use fixtures::repository::{MARKER, Repository};
use fixtures::run;
use support::{installed, race};

/// How many releases an environment has, and how many objects each of those has.
const SIZES: [(usize, usize); 3] = [(1, 4), (5, 40), (50, 40)];
/// About how long to spend on one figure.
const MILLISECONDS: f64 = 1500.0;

/// A baseline's name and script, and our commands that it is the baseline for.
type Group = (&'static str, &'static str, &'static [&'static str]);

const OF_ONE_RELEASE: &[Group] = &[
    (
        "diff -u",
        "diff -u ../old.yaml ../new.yaml",
        &[
            "formatter",
            "formatter -o json",
            "formatter -o markdown",
            "formatter -o unified",
            "formatter -o summary",
            "formatter --max-tokens 2000",
        ],
    ),
    ("cat", "cat ../artifacts/*", &["review ../artifacts"]),
    (
        "kubectl diff",
        "helm get manifest web | kubectl diff --server-side --force-conflicts -f -",
        &[
            "diff web --no-origins",
            "diff web --no-origins -o json",
            "diff web --no-origins -o markdown",
        ],
    ),
    ("helm template", "helm template web charts/many", &["diff web", "diff web --values-patch"]),
    (
        "helm upgrade --dry-run",
        "helm upgrade web charts/many --set tag=3 --dry-run=server",
        &[
            "diff web charts/many --set tag=3",
            "plan web charts/many --set tag=3",
            "plan web charts/many --set tag=3 -o json",
            "plan web charts/many --set tag=3 --report markdown",
            "diff web --rollback",
        ],
    ),
    (
        "helm get manifest",
        "diff -u <(helm get manifest web --revision 1) <(helm get manifest web)",
        &["diff web --revision 1"],
    ),
    ("kubectl get", "helm get manifest web | kubectl get -f -", &["describe web"]),
    ("kubectl auth whoami", "kubectl auth whoami", &["whoami"]),
];

const OF_AN_ENVIRONMENT: &[Group] = &[
    ("helm list", "helm list -A", &["list -A", "lifecycle init first"]),
    (
        "helm template",
        "seq $RELEASES | xargs -P2 -I{} $HELM_BIN template web{} charts/many",
        &[
            "lifecycle snapshot dev --deep",
            "lifecycle diff dev",
            "lifecycle affected --base HEAD~1 --diff",
            "lifecycle rollback --to HEAD~1 --dry-run",
        ],
    ),
    (
        "kubectl get",
        "kubectl get configmaps,secrets,services,deployments -o json",
        &["diff -A", "lifecycle diff dev --live", "lifecycle teardown dev"],
    ),
    (
        "helm upgrade --dry-run",
        "seq $RELEASES | xargs -P2 -I{} $HELM_BIN upgrade web{} charts/many --dry-run=server",
        &["lifecycle plan dev"],
    ),
    (
        "git log -p",
        "git log -p -2 chant/lifecycle",
        &["lifecycle show dev", "lifecycle log", "lifecycle diff dev --between latest~1 latest"],
    ),
];

fn main() {
    let columns = SIZES.map(|(releases, objects)| {
        let one = time(&one_release(releases * objects), OF_ONE_RELEASE, releases);
        [one, time(&environment(releases, objects), OF_AN_ENVIRONMENT, releases)].concat()
    });
    let heads = SIZES.map(|(releases, objects)| format!("{} objects", releases * objects));
    println!("| Command | Baseline | {} |\n|---|---|---|---|---|", heads.join(" | "));
    let groups = OF_ONE_RELEASE.iter().chain(OF_AN_ENVIRONMENT);
    let rows =
        groups.flat_map(|(baseline, _, commands)| commands.iter().map(move |it| (it, baseline)));
    for (row, (command, baseline)) in rows.enumerate() {
        let command =
            command.replace("charts/many --set tag=3", "CHART").replace(" ../artifacts", "");
        println!(
            "| `{command}` | `{baseline}` | {} |",
            columns.each_ref().map(|it| &*it[row]).join(" | ")
        );
    }
}

/// A cell for each command of `groups`: its time, its peak memory, and its time over its baseline's.
fn time(repository: &Repository, groups: &[Group], releases: usize) -> Vec<String> {
    let measure = |script: &str| {
        let command = || {
            let mut shell = repository.shell(script);
            shell
                .env("CHANT", installed("helm-chant"))
                .env("FORMATTER", installed("kubectl-structured-yaml-diff"));
            shell.env("RELEASES", releases.to_string()).stderr(std::process::Stdio::null());
            shell
        };
        let [first] = race([command()], 1, 0);
        match (MILLISECONDS / first.milliseconds) as usize {
            0 => first,
            runs => race([command()], runs.min(21), 0).into_iter().next().unwrap(),
        }
    };
    let mut cells = Vec::new();
    for (_, baseline, commands) in groups {
        // A differ exits with 1.
        let theirs = measure(&format!("{baseline}; [ $? -le 1 ]"));
        for command in *commands {
            let ours = measure(&match command.strip_prefix("formatter") {
                Some(flags) => format!("\"$FORMATTER\" ../old.yaml ../new.yaml{flags}; [ $? = 1 ]"),
                None if command.contains("init") => {
                    format!("cd \"$(mktemp -d)\" && exec \"$CHANT\" {command}")
                }
                None => format!("exec \"$CHANT\" {command}"),
            });
            let ratio = ours.milliseconds / theirs.milliseconds;
            cells.push(format!(
                "{:.0} ms, {:.0} MB, {ratio:.2}×",
                ours.milliseconds, ours.peak_megabytes
            ));
        }
    }
    cells
}

/// A repository whose chart `many` is the tests' small one, as often as it takes to have `objects`.
fn repository(objects: usize) -> Repository {
    let repository = Repository::new(Namespace::on_own_server(), "helm4");
    let template =
        |name| repository.sandbox.read(&format!("repo/charts/web/templates/{name}.yaml"));
    let templates = ["config", "deployment", "service"].map(template).join("---\n");
    let templates = templates.replace("{{ .Release.Name }}", "{{ $.Release.Name }}-{{ $n }}");
    let templates = templates
        .replace("| quote", "| printf \"%s%d%s\" $.Release.Name $n")
        .replace(".Values.image.tag", ".Values.tag")
        .replace(" .Values", " $.Values");
    repository.write_chart(
        "many",
        &format!("{{{{ range $n := until {} }}}}\n---\n{templates}{{{{ end }}}}", objects / 4),
    );
    repository.write(
        "charts/many/values.yaml",
        &(repository.sandbox.read("repo/charts/web/values.yaml") + "tag: 1\n"),
    );
    repository
}

fn prepare(repository: &Repository, script: &str) {
    let mut shell =
        repository.shell(&format!("set -e; export HELM_QPS=5000 HELM_BURST_LIMIT=5000; {script}"));
    run(shell.env("CHANT", installed("helm-chant"))).exits(0);
}

/// One release in its second revision, with one drifted field.
fn one_release(objects: usize) -> Repository {
    let repository = repository(objects);
    prepare(
        &repository,
        "helm install web charts/many; helm get manifest web >../old.yaml
        helm upgrade web charts/many --set tag=2; helm get manifest web >../new.yaml
        kubectl scale deployment web-0 --replicas 5
        $CHANT diff web --revision 1 --artifact web --artifact-dir ../artifacts",
    );
    repository
}

/// An environment with two snapshots, and with a last commit that changes every release.
fn environment(releases: usize, objects: usize) -> Repository {
    let repository = repository(objects);
    let members: String =
        (1..=releases).map(|n| format!("\n      - {{name: web{n}, chart: charts/many}}")).collect();
    repository.write("chant.yaml", &format!("stack: shop\nenvironments:\n  dev:\n    context: test\n    namespace: {}\n    releases:{members}", repository.name));
    repository.commit();
    prepare(&repository, &format!("seq {releases} | xargs -P4 -I{{}} $HELM_BIN install web{{}} charts/many {MARKER}
        echo 'tag: 2' >>charts/many/values.yaml; lifecycle snapshot dev --deep; lifecycle snapshot dev --deep"));
    repository.commit();
    repository
}
