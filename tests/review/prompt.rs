use super::noisy_upgrade;
use crate::support::{CHANT, Outcome, Sandbox, run, widget};

fn review(sandbox: &Sandbox, flags: &[&str]) -> Outcome {
    run(sandbox.command(CHANT).arg("review").args(flags))
}

/// The artifacts `big` and `bigger`, which are long, and `small`.
fn pipeline() -> Sandbox {
    let [old, new] = noisy_upgrade();
    let sandbox = Sandbox::with(old, new);
    sandbox.diff(&["--artifact", "big"]).exits(1);
    sandbox.diff(&["--artifact", "bigger", "-C", "5"]).exits(1);
    sandbox.write("old.yaml", "").write("new.yaml", widget("spec: \"a\\n```\\nb\""));
    sandbox.diff(&["--artifact", "small"]).exits(1);
    sandbox
}

#[test]
fn the_prompt_explains_the_format_and_fences_each_artifact() {
    let sandbox = pipeline();
    sandbox
        .write("kubectl_diff_small.txt", "twin")
        .write("kubectl_diff_older.txt", "\x1b[31m-alone\n");
    review(&sandbox, &["--max-tokens", "100000"])
        .exits(0)
        .shows("breadcrumb")
        .shows(&format!("## big\n\n```diff\n{}```\n", sandbox.read("helm_diff_big.txt")))
        .shows(&format!("## small\n\n````diff\n{}````\n", sandbox.read("helm_diff_small.txt")))
        .shows("## older\n\n```diff\n-alone\n```\n")
        .lacks("twin");
}

#[test]
fn charts_share_the_budget_and_are_cut_from_the_end() {
    let sandbox = pipeline();
    sandbox.write("chant.yaml", "pipeline_review_max_tokens: 6000");
    let run = review(&sandbox, &[]);
    run.exits(0).shows(&sandbox.read("helm_diff_small.txt"));
    let tokens = |text: &str| tiktoken_rs::cl100k_base_singleton().encode_ordinary(text).len();
    assert!((4200..=6000).contains(&tokens(&run.stdout)), "{}", tokens(&run.stdout));
    for chart in run.stdout.split("\n## ").filter(|chart| chart.starts_with("big")) {
        assert!(tokens(chart) > 2000, "{chart}");
        for kept in [
            "--- # removed",
            "web:2",
            "blocks cut to fit",
            "\n# ConfigMap/shop/web-59\n",
            "# 63 changed",
        ] {
            assert!(chart.contains(kept), "no {kept} in {chart}");
        }
    }
}

#[test]
fn a_missing_or_failed_artifact_is_an_error_that_the_prompt_states() {
    let sandbox = pipeline();
    review(&sandbox, &["--expect", "small"]).exits(0);
    review(&sandbox, &["--expect", "db"])
        .exits(1)
        .shows("## db\n\nERROR: its artifact is missing")
        .says("db: ");
    sandbox.formatter(&["old.yaml", "absent", "--artifact", "db"]).exits(2);
    review(&sandbox, &["--max-tokens", "600"]).exits(1).shows("## db\n\nERROR: its diff failed");
}

#[test]
fn no_artifacts_is_an_error() {
    review(&Sandbox::new(), &[]).exits(1).says("holds no artifacts").prints("");
    review(&Sandbox::new(), &["absent"]).exits(1).says("absent: No such file");
    review(&Sandbox::new(), &["--typo"]).exits(1);
}
