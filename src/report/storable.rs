//! Trees that may be kept for good, as in git.
//!
//! They lose more than a report does. A chart's `checksum/secret` is the digest of a file whose
//! only unknown is the password, so whoever reads it can try guesses at leisure.

use sha2::{Digest, Sha256};

use super::Options;
use super::mask::Mask;
use super::row::MASK;
use super::strings::masked;
use crate::kinds::secret_text::Known;
use crate::yaml::path::Path;
use crate::yaml::{Node, Text, Value};

/// The length of an MD5 digest in hexadecimal.
const MIN_DIGEST_BYTES: usize = 32;
/// Without a name that says otherwise, a digest of this length is a git commit.
const COMMIT_BYTES: usize = 40;
/// Charts cut a digest short for a label.
const MIN_NAMED_DIGEST_BYTES: usize = 8;
const DIGEST_WORDS: &[&str] = &["checksum", "hash", "sha1", "sha256", "sha512", "md5"];

/// A tree without secrets or digests, with its keys in order.
#[derive(Clone, Debug, PartialEq)]
pub struct Storable(Node);

/// The masks for what is stored. They cannot be turned off.
pub struct StorageMasks(Options);

impl StorageMasks {
    /// The built-in rules, the user's `masks`, and copies of `secrets`.
    pub fn new(masks: &[Path], secrets: Known) -> Self {
        Self(Options { masks: masks.to_vec(), secrets, full: true, ..Options::default() })
    }

    /// `root` as it may be stored.
    pub fn cover(&self, root: &Node) -> Storable {
        Storable(without_digests(&masked(root, &Mask::new(&self.0, &[root])), ""))
    }
}

impl Storable {
    /// The tree.
    pub fn root(&self) -> &Node {
        &self.0
    }

    /// Its SHA-256, which tells nothing that the tree does not.
    pub fn digest(&self) -> String {
        let json = serde_json::to_vec(&self.0).expect("every key is a string");
        Sha256::digest(json).iter().map(|byte| format!("{byte:02x}")).collect()
    }
}

/// `name` is the key that `node` stands under, or the name of the variable that it is the value of.
fn without_digests(node: &Node, name: &str) -> Node {
    match node.value() {
        Value::Map(map) => {
            let cover = |(key, value): &(Text, Node)| {
                let name = node.str_at(&["name"]).filter(|_| key == "value").unwrap_or(key);
                (key.clone(), without_digests(value, name))
            };
            let mut entries: Vec<_> = map.entries().iter().map(cover).collect();
            entries.sort_by(|(ours, _), (theirs, _)| ours.cmp(theirs));
            entries.into_iter().collect()
        }
        Value::List(items) => items.iter().map(|item| without_digests(item, "")).collect(),
        Value::String(text) if is_digest(name, text) => MASK.into(),
        _ => node.clone(),
    }
}

fn is_digest(name: &str, text: &str) -> bool {
    let is_named = || {
        let name = name.to_ascii_lowercase();
        DIGEST_WORDS.iter().any(|word| name.contains(word))
    };
    let is_one_word = || !text.contains(char::is_whitespace);
    (text.len() >= MIN_DIGEST_BYTES
        && text.len() != COMMIT_BYTES
        && text.bytes().all(|byte| byte.is_ascii_hexdigit()))
        || (text.len() >= MIN_NAMED_DIGEST_BYTES
            && text.contains(|c: char| c.is_ascii_digit())
            && is_one_word()
            && is_named())
}
