//! The pipelines of `docs/pipelines.md`, run as they are written there.

use std::path::Path;

use crate::support::api_server::Namespace;
use crate::support::release::{HELMS, await_until};
use crate::support::repository::{Repository, STACK};
use crate::support::{PROJECT, run};

#[test]
#[ignore = "needs a cluster"]
fn each_documented_pipeline_ends_with_a_coloured_log_a_plain_artifact_and_a_prompt() {
    let page = std::fs::read_to_string(Path::new(PROJECT).join("docs/pipelines.md")).unwrap();
    let script = |nth| page.split("```bash\n").nth(nth).unwrap().split("```").next().unwrap();
    for (helm, nth) in HELMS.into_iter().flat_map(|helm| [(helm, 1), (helm, 2)]) {
        let namespace = Namespace::new();
        let sandbox = &namespace.sandbox;
        let setup = format!(
            "mkdir bin && ln -s \"$(command -v {helm})\" bin/helm && cp -R \"$0/testdata/chart\" chart && \
             {helm} install web chart --set password=walnut"
        );
        run(namespace.command("sh").args(["-c", &setup, PROJECT])).exits(0);
        namespace.install_plugin(helm);
        let pipeline = |values: &str| {
            sandbox.write("values.yaml", values);
            let script =
                format!("PATH=$PWD/bin:$PATH\n{}", script(nth).replace("shop", &namespace.name));
            run(namespace
                .as_user("bash")
                .env("PIPELINE_REVIEW_MAX_TOKENS", "600")
                .args(["-c", &script]))
        };

        pipeline("password: walnut").exits(0);
        assert!(sandbox.read("prompt.md").contains("# no differences"));

        pipeline("{password: cherry, image: {tag: '2'}}")
            .exits(2)
            .shows("\x1b[32m+")
            .shows("rolling")
            .lacks("cherry");
        let (artifact, prompt) =
            (sandbox.read("artifacts/helm_diff_web.txt"), sandbox.read("prompt.md"));
        assert!(
            artifact.contains("+        image: example.com/web:2\n") && !artifact.contains('\x1b')
        );
        assert!(prompt.contains("example.com/web:2") && !prompt.contains("cherry"), "{prompt}");
        assert!(tiktoken_rs::cl100k_base_singleton().encode_ordinary(&prompt).len() <= 600);

        // Helm fails, and in the second pipeline kubectl does too.
        for values in ["image: null", "replicas: many"].into_iter().take(nth) {
            pipeline(values).exits(1);
            assert!(sandbox.read("prompt.md").contains("ERROR"), "for {values}");
        }
    }
}

#[test]
#[ignore = "needs a cluster"]
fn the_scheduled_drift_check_runs_on_its_documented_rights() {
    let page = std::fs::read_to_string(Path::new(PROJECT).join("docs/pipelines.md")).unwrap();
    let section = page.split("## A scheduled drift check").nth(1).unwrap();
    let block = |language| {
        section.split(&format!("```{language}\n")).nth(1).unwrap().split("```").next().unwrap()
    };
    let repository = Repository::installed("helm4");
    repository.write("chant.yaml", &STACK.replace("  dev:", "  prod:")).apply(block("yaml"));
    repository.sh("kubectl create rolebinding ci --role drift-check --user ci").exits(0);
    await_until(|| repository.sh("kubectl get secrets --as ci").code == Some(0));
    let script = block("sh").replace("helm chant ", "");
    let check = || repository.sh(&format!("set -e; export HELM_KUBEASUSER=ci\n{script}"));

    check().exits(0);
    repository.sh("helm upgrade db charts/db").exits(0);
    check().exits(2).shows("changed release");
    check().exits(0);
    repository.sh("kubectl scale deployment web --replicas 5").exits(0);
    check().exits(2).shows("value replicas (values/web.yaml:1)").lacks("could not be listed");
}
