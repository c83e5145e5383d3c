//! Whether a name announces a credential, and whether the value under it is one.
//!
//! ```yaml
//! adminPassword: hunter2          # a credential
//! DB_PASSWORD_STAGING: hunter2    # one too
//! passwordKey: admin-password     # says where one is kept
//! token: ${API_TOKEN}             # as does this
//! ```

/// Endings of a word that make it a credential, as in `PGPASSWORD` and `authtoken`.
const CREDENTIAL_ENDINGS: &[&str] = &[
    "accesskey", "apikey", "credential", "credentials", "keypass", "masterauth", "passcode",
    "passphrase", "passwd", "password", "privatekey", "requirepass", "secret", "secretkey",
    "storepass", "token",
];

/// Words that are a credential only as the last word of a name.
const CREDENTIAL_WORDS: &[&str] = &[
    "auth", "authorization", "bearer", "cookie", "creds", "dockerconfigjson", "jwt", "pass", "psk",
    "pw", "pwd", "salt",
];

/// Words that make the `key` after them a credential. Most keys are only the keys of mappings.
const KEY_OWNERS: &[&str] = &[
    "access", "account", "admin", "aes", "api", "app", "application", "auth", "client", "cookie",
    "crypto", "deploy", "encrypt", "encryption", "fernet", "hmac", "ingest", "ingestion",
    "integration", "jwt", "licence", "license", "master", "priv", "private", "root", "routing",
    "secret", "security", "service", "session", "shared", "signing", "storage", "subscription",
    "user", "write",
];

/// Words that make the `url` or `webhook` after them a credential.
const URL_OWNERS: &[&str] =
    &["discord", "hook", "mattermost", "msteams", "slack", "teams", "webhook"];

/// Words that make what follows the name of an object, or an ordinary setting.
const REFERENCE_PREFIXES: &[&str] = &["existing", "from", "pull", "ssl", "tls"];

/// How a flag starts that takes no value, whatever else it says.
const SWITCHES: &[&str] = &["--allow-", "--disable-", "--enable-", "--no-", "--skip-", "--use-"];

/// nginx's `proxy_pass` and its kin take an address.
const FORWARDERS: &[&str] = &["fastcgi", "grpc", "memcached", "proxy", "scgi", "ssl", "uwsgi"];

/// Words that turn a credential before them into a reference to one, or a setting about one.
const ATTRIBUTES: &[&str] = &[
    "algorithm", "annotation", "audience", "auth", "backend", "cache", "class", "claim", "cmd",
    "command", "dir", "directory", "driver", "duration", "enabled", "encoding", "endpoint",
    "engine", "env", "expiration", "expiry", "field", "file", "filename", "format", "header",
    "host", "id", "image", "interval", "issuer", "key", "keys", "kind", "label", "length",
    "lifetime", "location", "login", "manager", "method", "mode", "mount", "name", "names",
    "namespace", "param", "path", "pattern", "period", "policy", "prefix", "property", "provider",
    "ref", "reference", "regex", "reset", "role", "rotation", "scheme", "scope", "seconds",
    "selector", "server", "service", "source", "status", "store", "strategy", "suffix", "template",
    "timeout", "ttl", "type", "uri", "url", "user", "username", "var", "version", "volume",
];

/// Words that say how a credential is written, and leave it one.
const ENCODINGS: &[&str] =
    &["b64", "base", "base64", "data", "hash", "json", "pem", "plain", "string", "text", "value"];

/// Names that are credentials as a whole. Alertmanager's `api_url` is a Slack webhook.
const WHOLE_NAMES: &[&str] = &["api_url", "secret_id", "secretId", "tls.key", ".dockerconfigjson"];

/// A shorter text may be a common word, and a longer one is a file or a key.
const MADE_UP_BYTES: std::ops::RangeInclusive<usize> = 8..=200;

/// No name of a credential is longer.
const MAX_NAME_BYTES: usize = 128;

/// How clearly a name announces a credential.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Naming {
    /// It ends in one, as `adminPassword` does.
    Clear,
    /// It has one further up, as `PASSWORD_STAGING` and `token-bucket.lua` do.
    Loose,
    /// It ends in a key that may be one, as `OPENAI_KEY` does, or not, as `sortKey` does.
    Faint,
}

impl Naming {
    /// How `name`, which may be a key, a variable or a flag, announces a credential.
    pub fn of(name: &str) -> Option<Self> {
        if !has_stem(name) {
            return None;
        }
        if name.starts_with("checksum/") || WHOLE_NAMES.contains(&name) {
            return Some(Self::Clear);
        }
        let names_a_secret_object = name.contains("kubernetes.io/") && name.ends_with("-secret");
        if names_a_secret_object || SWITCHES.iter().any(|switch| name.starts_with(switch)) {
            return None;
        }
        // Only the last part of `cert-manager.io/secret-name` is about the value.
        let name = name.rsplit('/').next().filter(|name| name.len() <= MAX_NAME_BYTES)?;
        let spaced = lowercase_words(name);
        let mut words: Vec<&str> = spaced.split_ascii_whitespace().collect();
        while words.last().is_some_and(|word| ENCODINGS.contains(word)) {
            words.pop();
        }
        let Some(place) = (0..words.len()).rev().find(|&place| is_credential(&words, place)) else {
            let is_some_key = matches!(words[..], [.., owner, "key"] if !owner.starts_with("pub"));
            return is_some_key.then_some(Self::Faint);
        };
        let (before, after) = (&words[..place], &words[place + 1..]);
        let is_reference = before.contains(&"existing")
            || (words[place] == "secret"
                && before.last().is_some_and(|word| REFERENCE_PREFIXES.contains(word)));
        match after {
            _ if is_reference || after.iter().any(|word| ATTRIBUTES.contains(word)) => None,
            [] => Some(Self::Clear),
            _ => Some(Self::Loose),
        }
    }

    /// The same for a list, whose name may be a plural.
    pub fn of_list(name: &str) -> Option<Self> {
        Self::of(name).or_else(|| Self::of(singular(name)))
    }

    /// Whether `value`, under a name of this kind, must be masked.
    pub fn covers(self, value: &str) -> bool {
        let value = value.trim();
        let is_setting = || {
            let is_amount = |c: char| c.is_ascii_digit() || ".smhd%".contains(c);
            value.contains(char::is_whitespace)
                || value.starts_with('/')
                || value.chars().all(is_amount)
        };
        let looks_random = || {
            let switches = value
                .as_bytes()
                .windows(2)
                .filter(|it| it[0].is_ascii_digit() != it[1].is_ascii_digit());
            value.len() >= 20 && !value.contains(['.', ' ']) && switches.count() >= 4
        };
        !is_blank_or_reference(value)
            && match self {
                Self::Clear => true,
                Self::Loose => !is_setting(),
                Self::Faint => looks_random(),
            }
    }
}

/// The name of one item of the list `name`. `secrets` are mostly the names of objects.
pub fn singular(name: &str) -> &str {
    name.strip_suffix(['s', 'S'])
        .filter(|it| !it.to_ascii_lowercase().ends_with("secret"))
        .unwrap_or(name)
}

/// Whether a list of this name only holds the values of the key above it, as in an HTTP header.
pub fn holds_parents_values(name: &str) -> bool {
    matches!(name, "values" | "secrets")
}

/// Whether `text` is no word, name or address, and so is a copy wherever else it stands.
pub fn is_made_up(text: &str) -> bool {
    let has = |test: fn(&u8) -> bool| text.as_bytes().iter().any(test);
    MADE_UP_BYTES.contains(&text.len())
        && !text.contains([' ', '\n', '.'])
        && has(u8::is_ascii_alphabetic)
        && (has(u8::is_ascii_digit) || (has(u8::is_ascii_uppercase) && has(u8::is_ascii_lowercase)))
}

/// The same for a word that is not known to be secret, which must look more made up.
pub fn is_like_a_password(word: &str) -> bool {
    let kinds = [u8::is_ascii_digit, u8::is_ascii_uppercase, u8::is_ascii_lowercase];
    is_made_up(word) && kinds.iter().all(|kind| word.as_bytes().iter().any(kind))
}

/// Whether `name` holds a few letters of any credential's name. Few do, and the rest are spared.
fn has_stem(name: &str) -> bool {
    let mut last = [0; 3];
    name.bytes().any(|byte| {
        last = [last[1], last[2], byte.to_ascii_lowercase()];
        matches!(
            &last,
            b"aut"
                | b"bea"
                | b"cks"
                | b"coo"
                | b"cre"
                | b"doc"
                | b"hoo"
                | b"jwt"
                | b"key"
                | b"pas"
                | b"psk"
                | b"sal"
                | b"tok"
                | b"uri"
                | b"url"
                | [_, b'p', b'w']
        )
    })
}

fn is_credential(words: &[&str], place: usize) -> bool {
    let (word, before) = (words[place], &words[..place]);
    let follows = |known: &[&str]| before.last().is_some_and(|word| known.contains(word));
    let is_last = place + 1 == words.len();
    match word {
        "key" => follows(KEY_OWNERS),
        "url" | "uri" => follows(URL_OWNERS) || before.ends_with(&["slack", "api"]),
        "webhook" => is_last && follows(URL_OWNERS),
        "pass" if follows(FORWARDERS) => false,
        _ if CREDENTIAL_WORDS.contains(&word) => is_last,
        _ => CREDENTIAL_ENDINGS.iter().any(|ending| word.ends_with(ending)),
    }
}

/// `clientSecret2`, `CLIENT_SECRET` and `--client-secret` all give `client secret`.
fn lowercase_words(name: &str) -> String {
    let bytes = name.as_bytes();
    let mut words = String::with_capacity(name.len() + 8);
    for (at, &byte) in bytes.iter().enumerate() {
        let follows_lowercase = at > 0 && !bytes[at - 1].is_ascii_uppercase();
        let ends_acronym = bytes.get(at + 1).is_some_and(u8::is_ascii_lowercase);
        if byte.is_ascii_uppercase() && (follows_lowercase || ends_acronym) {
            words.push(' ');
        }
        let is_part_of_64 = bytes[at..].starts_with(b"64") || bytes[..=at].ends_with(b"64");
        let is_kept = byte.is_ascii_alphabetic() || is_part_of_64;
        words.push(if is_kept { byte.to_ascii_lowercase().into() } else { ' ' });
    }
    words
}

/// Whether `value` says that there is no secret, or only where it is: `${TOKEN}`, `{{ .token }}`.
pub fn is_blank_or_reference(value: &str) -> bool {
    const BLANKS: &[&str] = &[
        "", "true", "false", "null", "~", "none", "yes", "no", "on", "off", "{}", "[]",
        "anonymous", "basic", "disabled", "enabled", "ldap", "oidc", "optional", "rbac",
        "required",
    ];
    let value = value.strip_prefix("Bearer ").unwrap_or(value);
    let inside = |open, close| value.strip_prefix(open)?.strip_suffix(close);
    let is_variable = |name: &str| {
        let name = name.strip_prefix("env:").unwrap_or(name);
        name.starts_with(|c: char| c.is_ascii_alphabetic() || c == '_')
            && name.chars().all(|c| c.is_ascii_alphanumeric() || "_.".contains(c))
    };
    let is_shell_variable = |name: &str| is_variable(name) && !name.contains(char::is_lowercase);
    BLANKS.iter().any(|blank| blank.eq_ignore_ascii_case(value))
        || [("${", "}"), ("$(", ")"), ("$__env{", "}")]
            .into_iter()
            .any(|(open, close)| inside(open, close).is_some_and(is_variable))
        || value.strip_prefix('$').is_some_and(is_shell_variable)
        || inside("$(", ")").is_some_and(|command| {
            command.contains(' ') && !["echo", "printf", "<<"].iter().any(|it| command.contains(it))
        })
        || inside("$__file{", "}").is_some()
        // A quote inside a template may be a default value.
        || inside("{{", "}}").is_some_and(|template| {
            template.contains('.') && !template.contains(['"', '\'', '`', '}'])
        })
}

#[test]
fn every_credential_in_the_tables_has_a_stem() {
    let others = ["checksum/", "key", "uri", "url", "webhook"];
    for name in [CREDENTIAL_ENDINGS, CREDENTIAL_WORDS, WHOLE_NAMES, &others].concat() {
        assert!(has_stem(name), "{name}");
    }
}
