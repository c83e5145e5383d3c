//! Snapshots, and the diffs that need only them.

use crate::support::api_server::Namespace;
use crate::support::release::HELMS;
use crate::support::release::await_until;
use crate::support::repository::{PASSWORD, Repository, STACK, config_map};
use crate::support::{PROJECT, run};

#[test]
#[ignore = "needs a cluster"]
fn a_snapshot_leaves_the_work_tree_alone_and_a_second_adds_only_its_commit() {
    let repository = Repository::installed("helm3");
    repository.write("staged.txt", "1").sh("git add staged.txt").exits(0);
    let state =
        || repository.sh("git status --porcelain; git rev-parse HEAD; git ls-files -s").stdout;
    let count = || {
        repository
            .sh("git cat-file --batch-all-objects --batch-check | wc -l")
            .stdout
            .trim()
            .parse::<usize>()
            .unwrap()
    };
    let before = state();
    repository
        .lifecycle("snapshot dev --deep")
        .exits(0)
        .shows("of dev: 2 releases, 5 objects, deep\n");
    let objects = count();
    repository.lifecycle("snapshot dev --deep").exits(0);
    assert_eq!((state(), count()), (before, objects + 1));
    repository.sh("git merge-base main chant/lifecycle").exits(1);
    repository
        .sh("git for-each-ref --format='%(refname)'; git fsck")
        .exits(0)
        .prints("refs/heads/chant/lifecycle\nrefs/heads/main\n");
    assert_eq!(repository.lifecycle("log --json").json().as_array().unwrap().len(), 2);
    repository.lifecycle("show dev").exits(0).shows("declared, marked").shows("Deployment/");
    repository.sh("git stash -q && git checkout -q chant/lifecycle && git checkout -q main chant.yaml && lifecycle snapshot dev").exits(1).says("is checked out");
}

#[test]
#[ignore = "needs a cluster"]
fn no_secret_or_checksum_is_stored_and_a_changed_secret_is_still_noticed() {
    let repository = Repository::installed("helm4");
    let checksum =
        config_map("db, annotations: {checksum/secret: {{ sha256sum \"pin=4711\" }} }", "a: b");
    repository.write_chart("db", &checksum).sh("helm upgrade db charts/db").exits(0);
    repository.sh("kubectl create secret generic loose --from-literal key=hazel9Plum && lifecycle snapshot dev --deep --ambient").exits(0);
    let checksum = repository
        .sh("kubectl get configmap db -o jsonpath='{.metadata.annotations.checksum/secret}'")
        .stdout;
    repository.sh(r#"kubectl patch secret loose -p '{"stringData": {"key": "maple3Pear"}}' && lifecycle snapshot dev --deep --ambient"#).exits(0);
    let stored = repository.stored_by_us();
    assert!(stored.contains("example.com/web") && checksum.len() == 64, "{checksum}");
    for secret in
        [PASSWORD, "d2FsbnV0N0NoZXJye", "hazel9Plum", "aGF6ZWw5UGx1b", "maple3Pear", &checksum]
    {
        assert!(!stored.contains(secret), "{secret} in {stored}");
    }
    assert_eq!(repository.standings("--between latest~1 latest"), ["changed Secret/loose"]);
}

#[test]
#[ignore = "needs a cluster"]
fn two_snapshots_are_compared_without_a_cluster() {
    let repository = Repository::installed("helm4");
    repository.sh("lifecycle snapshot dev --deep && kubectl delete service web && kubectl scale deployment web --replicas 4").exits(0);
    repository.sh("helm upgrade db charts/db && lifecycle snapshot dev --deep && lifecycle snapshot dev && rm ../kubeconfig").exits(0);
    let changes = ["changed Deployment/web", "changed db", "removed Service/web"];
    assert_eq!(repository.standings("--between latest~2 latest~1"), changes);
    assert_eq!(repository.standings("--between chant/lifecycle~2 chant/lifecycle"), changes);
    repository
        .lifecycle("diff dev --between latest~2 latest~1 --detailed-exitcode")
        .exits(2)
        .shows("-  replicas: 2\n+  replicas: 4\n")
        .shows("db: revision 1 to 2");
    repository
        .lifecycle("diff dev --between latest~2 latest")
        .exits(0)
        .shows("only a snapshot with --deep");
    repository.lifecycle("diff dev --between latest~1 latest --detailed-exitcode").exits(0);
    repository
        .lifecycle("diff dev --between main latest")
        .exits(1)
        .says("main is no snapshot of dev");
}

#[test]
#[ignore = "needs a cluster"]
fn the_source_is_compared_without_a_cluster_and_random_values_are_no_change() {
    let random = |size| {
        config_map(
            "db",
            &format!(
                "file: |\n    size={size}\n    salt={{{{ randAlphaNum 12 }}}}\n  at: {{{{ now | unixEpoch | quote }}}}\n  ca: {{{{ (genCA \"db\" 1).Cert | quote }}}}"
            ),
        ) + &config_map("'job-{{ randAlpha 6 | lower }}'", "a: b")
    };
    for helm in HELMS {
        let repository = Repository::installed(helm);
        repository.lifecycle("diff dev").exits(1).says("dev has no snapshot");
        repository
            .write_chart("db", &random("small"))
            .sh("lifecycle snapshot dev --deep && rm ../kubeconfig")
            .exits(0);
        repository.write("values/web.yaml", "# A comment.\nreplicas: 2\npassword: another");
        repository
            .lifecycle("diff dev --detailed-exitcode")
            .exits(0)
            .shows("secret values, checksums and random values are not stored");

        repository.write_chart("db", &random("large")).write("values/web.yaml", "replicas: 3");
        assert_eq!(
            repository.standings(""),
            ["changed ConfigMap/db", "changed Deployment/web", "changed db", "changed web"]
        );
        repository
            .lifecycle("diff dev --detailed-exitcode")
            .exits(2)
            .shows("size=large")
            .shows("+  replicas: 3");
        repository
            .write_chart("db", "{{ fail \"no\" }}")
            .lifecycle("diff dev")
            .exits(1)
            .says("/db: Helm failed")
            .shows("+  replicas: 3");
    }
}

#[test]
#[ignore = "needs a cluster"]
fn what_could_not_be_read_is_stored_as_that() {
    let repository = Repository::installed("helm4");
    repository.sh("kubectl create role reader --verb get,list --resource secrets,configmaps,services && kubectl create rolebinding reader --role reader --user reader").exits(0);
    await_until(|| repository.sh("kubectl get secrets --as reader").code == Some(0));
    repository.lifecycle("snapshot dev").exits(0);
    repository
        .lifecycle("snapshot dev --kube-as-user reader")
        .exits(1)
        .shows("(1 unobserved), incomplete")
        .says("forbidden");
    repository
        .lifecycle("show dev")
        .exits(0)
        .shows("declared  unobserved")
        .shows("# not read: Deployment/");
    assert_eq!(repository.standings("--between latest~1 latest"), ["unobserved Deployment/web"]);
    repository.lifecycle("diff dev --between latest~1 latest").exits(1);
    assert_eq!(repository.standings("--live --kube-as-user reader"), ["unobserved Deployment/web"]);

    // A snapshot of nothing would hide what disappears next.
    repository.lifecycle("snapshot dev --kube-as-user nobody").exits(1).prints("");
    repository.lifecycle("diff dev --live --kube-as-user nobody").exits(1).says("forbidden");
    assert_eq!(repository.lifecycle("log --json").json().as_array().unwrap().len(), 2);
}

#[test]
#[ignore = "needs a cluster"]
fn a_process_that_is_killed_leaves_the_branch_whole() {
    let repository = Repository::installed("helm4");
    let started = std::time::Instant::now();
    repository.lifecycle("snapshot dev --deep").exits(0);
    let whole_run = started.elapsed();
    for twentieths in 1..=20 {
        let mut child = repository
            .shell("exec $CHANT lifecycle snapshot dev --deep &>/dev/null")
            .spawn()
            .unwrap();
        std::thread::sleep(whole_run * twentieths / 20);
        _ = (child.kill(), child.wait());
        repository
            .sh("git fsck --no-dangling && lifecycle diff dev --between latest latest")
            .exits(0)
            .shows("objects: 5 unchanged");
    }
    repository.lifecycle("snapshot dev").exits(0);
}

/// `testdata/lifecycle/vN` is a branch's tree in the format version N. It is never edited.
#[test]
#[ignore = "needs a cluster"]
fn every_stored_format_still_opens() {
    let repository = Repository::new(Namespace::on_own_server(), "helm4");
    let import = r#"export GIT_INDEX_FILE=$HOME/index GIT_{AUTHOR,COMMITTER}_{NAME,EMAIL}=test
        git --work-tree "$SAMPLE" add -A && for kind in snapshot baseline; do
          tip=$(git commit-tree ${tip:+-p $tip} -m "$kind of dev: a sample" -m "Chant-Record: shop/dev/$kind" "$(git write-tree)")
        done && git branch -f chant/lifecycle $tip"#;
    repository.sh("kubectl create namespace shop && kubectl config set-context --current --namespace shop").exits(0);
    repository.sh("helm install db charts/db && helm install web charts/web -f values/web.yaml && kubectl scale deployment web --replicas 5").exits(0);
    let samples: Vec<_> =
        std::fs::read_dir(format!("{PROJECT}/testdata/lifecycle")).unwrap().collect();
    assert!(!samples.is_empty());
    for sample in samples {
        run(repository.shell(import).env("SAMPLE", sample.unwrap().path())).exits(0);
        let shown = repository.lifecycle("show dev --json").exits(0).json();
        assert_eq!(
            [&shown["releases"], &shown["objects"]].map(|it| it.as_array().unwrap().len()),
            [2, 6]
        );
        repository
            .lifecycle("diff dev --between latest latest")
            .exits(0)
            .shows("objects: 6 unchanged");
        repository.lifecycle("diff dev --detailed-exitcode").exits(0).shows("objects: 5 unchanged");
        repository
            .lifecycle("diff dev --live")
            .exits(0)
            .shows("fields: 1 accepted")
            .shows("disappeared ConfigMap/shop/loose");
    }

    repository.sh(&format!(r#"cp -R '{PROJECT}/testdata/lifecycle/v1' ../next && sed -i.old 's/"version": 1/"version": 99/' ../next/shop/dev/*/index.json"#)).exits(0);
    run(repository.shell(import).env("SAMPLE", "../next")).exits(0);
    repository
        .lifecycle("show dev")
        .exits(1)
        .says("its format is version 99")
        .says("update the plugin");
}

#[test]
#[ignore = "needs a cluster"]
fn no_spelling_of_another_releases_secret_is_stored() {
    let repository = Repository::installed("helm4");
    let spellings = ["", "| b64enc", "| sha256sum | trunc 10", "| sha1sum", "| sha256sum | b64enc"];
    let lines = spellings
        .iter()
        .enumerate()
        .map(|(nth, pipe)| format!("k{nth}: 'x={{{{ \"{PASSWORD}\" {pipe} }}}}'"));
    repository.write_chart("db", &config_map("db", &lines.collect::<Vec<_>>().join("\n  ")));
    repository.sh("helm upgrade db charts/db && lifecycle snapshot dev --deep && lifecycle diff dev --detailed-exitcode").exits(0);
    let stored = repository.stored_by_us();
    assert_eq!(
        (stored.matches("\"x=").count(), stored.matches("\"x=***").count()),
        (10, 10),
        "{stored}"
    );
}

#[test]
#[ignore = "needs a cluster"]
fn a_change_beside_a_random_value_or_only_in_an_upgrade_is_seen() {
    let repository = Repository::installed("helm4");
    let chart = |[level, workers, step, commit]: [u8; 4]| {
        let file = format!(
            "file: |\n    # {{{{ now }}}}\n    level={level}\n    -----BEGIN CERTIFICATE-----\n    QUJD\n    -----END CERTIFICATE-----"
        );
        let line = format!(r#"line: '{{"id": "{{{{ uuidv4 }}}}", "workers": {workers}}}'"#);
        let upgrade = config_map("upgrade", &format!("step: s{step}"));
        config_map(
            "db",
            &format!("{file}\n  {line}\n  commit: {}", format!("a{commit}").repeat(20)),
        ) + &format!("{{{{ if .Release.IsUpgrade }}}}\n{upgrade}{{{{ end }}}}")
    };
    repository.write_chart("db", &chart([1; 4])).lifecycle("snapshot dev").exits(0);
    repository.lifecycle("diff dev --detailed-exitcode").exits(0);
    for numbers in [[2, 1, 1, 1], [1, 2, 1, 1], [1, 1, 2, 1], [1, 1, 1, 2]] {
        repository
            .write_chart("db", &chart(numbers))
            .lifecycle("diff dev --detailed-exitcode")
            .exits(2);
    }
    repository
        .write("chant.yaml", &format!("{STACK}      - name: bare"))
        .lifecycle("diff dev")
        .exits(1)
        .says("name its chart");
}
