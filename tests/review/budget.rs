use structured_yaml_diff::report::estimate_tokens;

use super::noisy_upgrade;
use crate::support::{Outcome, diff, diff_with};

fn within(tokens: usize, format: &str) -> Outcome {
    let [old, new] = noisy_upgrade();
    diff_with(&old, &new, &["--max-tokens", &tokens.to_string(), "-o", format])
}

#[test]
fn every_format_stays_within_its_budget_by_a_real_tokenizer() {
    let tokenizer = tiktoken_rs::cl100k_base_singleton();
    for format in ["tree", "unified", "summary", "markdown", "json"] {
        for budget in [150, 400, 1500] {
            let run = within(budget, format);
            let tokens = tokenizer.encode_ordinary(&run.exits(1).stdout).len();
            assert!(tokens <= budget && tokens > budget / 3, "{tokens} of {budget}\n{run}");
        }
    }
}

#[test]
fn the_estimate_covers_text_that_is_in_no_vocabulary() {
    let alphabets = [
        "0123456789abcdef",
        "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/",
        "abcdefghijklmnopqrstuvwxyz",
        "ABCDEFGHIJKLMNOPQRSTUVWXYZ_",
        "!$%&()*+,./:;<=>?@[]^{|}~",
        "日本語のテキスト🙂 абвгд",
        "0123456789. ",
    ];
    for (seed, alphabet) in alphabets.map(|it| it.chars().collect::<Vec<_>>()).iter().enumerate() {
        let mut rng = fastrand::Rng::with_seed(seed as u64);
        let mut value = || {
            (0..rng.u8(8..64)).map(|_| alphabet[rng.usize(..alphabet.len())]).collect::<String>()
        };
        let text: String = (0..100).map(|_| format!("+  key: {}\n", value())).collect();
        let real = tiktoken_rs::cl100k_base_singleton().encode_ordinary(&text).len();
        assert!(
            estimate_tokens(&text) >= real,
            "{} < {real} for {alphabet:?}",
            estimate_tokens(&text)
        );
    }
}

#[test]
fn risk_decides_what_stays() {
    let run = within(450, "tree");
    run.shows("removed PersistentVolumeClaim/shop/web (destroy)")
        .shows("name2")
        .shows("verb2")
        .shows("web:2");
    run.lacks("noise").lacks("key0").shows("left out (");
}

#[test]
fn every_object_shrinks_to_a_line_before_any_goes() {
    let run = within(2500, "tree");
    for n in 0..60 {
        assert!(
            [format!("/web-{n}\n"), format!(" web-{n}\n")].iter().any(|it| run.stdout.contains(it)),
            "{run}"
        );
    }
    run.shows(" shrunk to a line\n# 63 changed").lacks("left out (");
}

#[test]
fn a_budget_that_suffices_changes_nothing() {
    let [old, new] = noisy_upgrade();
    within(1_000_000, "tree").prints(&diff(&old, &new).stdout);
}

#[test]
fn json_stays_json_and_says_what_it_lacks() {
    let report: serde_json::Value = serde_json::from_str(&within(1500, "json").stdout).unwrap();
    assert!(report["truncated"].as_str().unwrap().contains("left out"));
    assert_eq!(report["objects"][0]["disruption"], "destroy");
    assert_eq!(report["summary"]["changed"], 63);
}

#[test]
fn a_budget_too_small_for_anything_is_an_error() {
    within(5, "tree").exits(2).prints("").says("5 tokens are too few");
}
