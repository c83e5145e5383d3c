//! Changes inside strings.

use base64::prelude::{BASE64_STANDARD, Engine};

use crate::support::{Outcome, diff_with, widget};

fn diff_texts_with(old: &str, new: &str, flags: &[&str]) -> Outcome {
    let side = |text| widget(&format!("data:\n  file: {}", serde_json::to_string(text).unwrap()));
    diff_with(&side(old), &side(new), flags)
}

fn diff_texts(old: &str, new: &str) -> Outcome {
    diff_texts_with(old, new, &[])
}

#[test]
fn text_is_compared_by_line_under_its_less_indented_lines() {
    let side = |time| format!("a: 1\nupstream:\n  retries: 2\n  timeout: {time}\nz: 1\n");
    diff_texts(&side("5s"), &side("30s")).prints_body(
        "
data:
  file: | # from line 4
     upstream:
-      timeout: 5s
+      timeout: 30s
",
    );
}

#[test]
fn flat_text_shows_one_line_before_each_change() {
    let old: String = (1..=200).map(|n| format!("option{n}=on\n")).collect();
    let new = old.replace("n50=on", "n50=off").replace("n150=on", "n150=off");
    diff_texts(&old, &new).prints_body(
        "
data:
  file: | # from line 50
     option49=on
-    option50=on
+    option50=off
  # from line 150
     option149=on
-    option150=on
+    option150=off
",
    );
    diff_texts_with(&old, &new, &["--full"]).shows("option1=on").shows("option200=on");
}

#[test]
fn json_is_compared_as_a_tree() {
    let side = |unit| {
        format!(r#"{{"panels": [{{"title": "A"}}, {{"title": "Latency", "unit": "{unit}"}}]}}"#)
    };
    diff_texts(&side("ms"), &side("s")).prints_body(
        "data:\n  file: # JSON\n     panels:\n     - title: Latency\n-      unit: ms\n+      unit: s\n",
    );
}

#[test]
fn reformatted_json_is_still_a_difference() {
    diff_texts("{\"a\": 1}", "{\n\"a\":1}")
        .exits(1)
        .shows("file: # JSON: only its formatting changed");
}

#[test]
fn json_that_a_tree_cannot_hold_is_compared_as_text() {
    diff_texts(r#"{"a": 1, "a": 9}"#, r#"{"a": 2, "a": 9}"#).shows(r#""a": 2"#);
    diff_texts("[100000000000000000001]", "[100000000000000000002]").shows("100000000000000000002");
}

#[test]
fn what_the_eye_would_miss_is_made_visible() {
    diff_texts("a\nb\n", "a\nb \n").shows("+    \"b \"\n");
    diff_texts("a\nb\n", "a\nb").shows("+    b # no final newline\n");
    diff_texts("a\nb\n", "a\nb\r\n").shows("\"b\\r\"");
    diff_texts("admin", "ad\u{202e}min").shows("\"ad\\u202Emin\"");
    diff_texts("admin", "\u{430}dmin").shows("# with U+0430");
}

#[test]
fn no_value_or_key_reaches_the_terminal_or_forges_a_line() {
    let hostile = "\u{1b}[2J\n--- # added\n+kind: Forged\n";
    let quoted = serde_json::to_string(hostile).unwrap();
    let object = widget(&format!("{quoted}: {quoted}\n'+a': 1")).replace("web", &quoted);
    for format in ["tree", "unified", "summary", "json", "markdown"] {
        diff_with("", &object, &["-o", format]).exits(1).lacks("\u{1b}").lacks("\n+kind: Forged");
    }
}

#[test]
fn a_long_scalar_loses_its_unchanged_ends() {
    let side = |word| format!("{} {word} {}", "left ".repeat(100), "right ".repeat(100));
    let run = diff_texts(&side("ash"), &side("oak"));
    assert!(run.shows("+  file: …").shows(" oak ").shows("…\n").stdout.len() < 400, "{run}");
    diff_texts_with(&side("ash"), &side("oak"), &["--full"]).shows(&side("oak")).lacks("…");
}

#[test]
fn a_certificate_shows_its_subject_issuer_expiry_and_fingerprint() {
    let pem = |name: &str| {
        let mut fields = rcgen::CertificateParams::default();
        fields.distinguished_name.push(rcgen::DnType::CommonName, name);
        fields.not_after = rcgen::date_time_ymd(2031, 2, 3);
        fields.self_signed(&rcgen::KeyPair::generate().unwrap()).unwrap().pem()
    };
    let (old, new) = (pem("first"), pem("second"));
    let line = "<certificate CN=second; issuer CN=second; expires 2031-02-03T00:00:00Z; sha256 ";
    diff_texts(&old, &new).shows(line).lacks("BEGIN");
    diff_texts(&BASE64_STANDARD.encode(&old), &BASE64_STANDARD.encode(&new)).shows(line);
    diff_texts_with(&old, &new, &["--full"]).shows(new.lines().nth(2).unwrap());
}

#[test]
fn binary_data_shows_its_size_and_digest() {
    let encoded = |first: u8| {
        BASE64_STANDARD.encode([first].into_iter().chain((0..=255).rev()).collect::<Vec<u8>>())
    };
    diff_texts(&encoded(1), &encoded(2)).shows("+  file: <binary, 257 bytes, sha256 ");
    diff_texts_with(&encoded(1), &encoded(2), &["--full"]).shows(&encoded(2));
    // It opens as DER does, so it may be a private key.
    diff_texts_with(&encoded(1), &encoded(0x30), &["--full"]).lacks(&encoded(0x30));
}
