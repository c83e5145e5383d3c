use base64::prelude::{BASE64_STANDARD, Engine};
use fastrand::Rng;
use structured_yaml_diff::report::Options;
use structured_yaml_diff::yaml::Node;

use super::{for_seeds, pick, report, trees};
use crate::support::{json, node};

/// Trees that hold a secret where `@` is, or its base64 where `%` is.
const HOLDERS: &[&str] = &[
    "{kind: Secret, data: {login: '%'}}",
    "{kind: Secret, stringData: {a: '@', b: {'@': ['@']}}}",
    "{kind: Secret, data: '@'}",
    "{kind: Secret, data: {a: '%'}, metadata: {annotations: {copy: '@', encoded: '%'}}}",
    r#"{kind: Secret, metadata: {annotations: {last: '{"data": {"a": "%"}}'}}}"#,
    "{password: '@'}",
    "{clientSecret: '@', routing_key: '@', slack_api_url: 'https://example.com/@'}",
    "{annotations: {checksum/config: '@'}}",
    "{env: [{name: API_TOKEN, value: '@'}]}",
    "{args: ['--client-secret=@', --password, '@']}",
];

/// Lines of a configuration file or a script that hold a secret where `@` is.
const LINES: &[&str] = &[
    "password: @",
    "  - auth_password: \"@\"",
    "export DB_PASSWORD='@'",
    "api_key = @",
    "url: postgres://app:@\u{0}db:5432/shop",
    "https://example.com/hook?token=@&x=1",
    "run --client-secret @ --verbose",
    "<password>@</password>",
    "{\"webhook_url\": \"https://example.com/@\"}",
    "password: |\n  first\n  @",
    "-----BEGIN RSA PRIVATE KEY-----\n@\n-----END RSA PRIVATE KEY-----",
    "---\nkind: Secret\ndata:\n  a: @\n---",
];

/// A way to hold a secret, as a function of that secret.
fn holder(rng: &mut Rng) -> impl Fn(&str) -> Node + use<> {
    let (way, tree, line) = (rng.u8(..4), pick(rng, HOLDERS), pick(rng, LINES));
    let (above, below) = (trees::text(rng), trees::text(rng));
    move |secret| {
        let tree = node(&tree.replace('@', secret).replace('%', &BASE64_STANDARD.encode(secret)));
        let line = line.replace('@', secret).replace('\u{0}', "@");
        match way {
            0 => tree,
            1 => json(&tree).as_str().into(),
            2 => line.as_str().into(),
            _ => format!("{above}\n{line}\n{below}").as_str().into(),
        }
    }
}

#[test]
fn no_planted_secret_is_printed() {
    for_seeds(5000, |rng| {
        let (base, holder) = (trees::document(rng), holder(rng));
        let secrets = ["Walnut7Qx", "Cherry9Zk"];
        let plant = |secret| trees::planted(&mut rng.clone(), &base, &holder(secret));
        let [first, second] = secrets.map(plant);
        let other = match rng.u8(..5) {
            0 => vec![],
            1 => vec![base.clone()],
            2 => vec![second],
            // The secret stays, and may come up as context or to say which item is meant.
            _ => vec![trees::planted(&mut rng.fork(), &first, &trees::tree(rng, 1))],
        };
        let options = Options { context: pick(rng, &[0, 0, 2, 50]), ..Options::default() };
        let first = [first];
        let (olds, news) =
            if rng.bool() { (&first[..], &other[..]) } else { (&other[..], &first[..]) };
        let text = report(olds, news, &options);
        // An edit may have taken away what made the value a secret.
        let is_intact = |root: &Node| {
            let holds = |secret| json(root).contains(&json(&holder(secret)));
            *root == base || secrets.into_iter().any(holds)
        };
        for secret in secrets.into_iter().filter(|_| other.iter().all(is_intact)) {
            let is_shown = text.contains(secret) || text.contains(&BASE64_STANDARD.encode(secret));
            assert!(!is_shown, "{olds:?}\n{news:?}\n{text}");
        }
    });
}
