//! Values that are secret for what they are, wherever they turn up: in Helm's values or its errors.

use std::collections::BTreeSet;

use base64::prelude::{BASE64_STANDARD, BASE64_STANDARD_NO_PAD, Engine};
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use sha1::Sha1;
use sha2::{Digest, Sha256};

use super::{Manifest, UpgradeFlags};
use crate::kinds::Identity;
use crate::kinds::credentials::{Naming, is_like_a_password, is_made_up};
use crate::kinds::secret_text::{Known, secrets_in};
use crate::report::StorageMasks;
use crate::yaml::path::{Path, Step};
use crate::yaml::{Node, Reading, Text, Value, print, read_stream};

/// A shorter text turns up inside others by chance.
const MIN_PART_BYTES: usize = 4;
/// Before a render, any value may be bound for a Secret. One this long is no common word.
const MIN_UNNAMED_BYTES: usize = 8;

/// A longer value is a file or a key, which masks know by its shape.
const MAX_COPY_BYTES: usize = 200;

/// What a template's `urlquery` escapes.
const IN_A_QUERY: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'_').remove(b'.').remove(b'~');

/// Texts that must not be printed.
#[derive(Default)]
pub struct Secrets {
    texts: Vec<String>,
    /// The names of objects, which Secrets often hold and which a report cannot do without.
    names: Vec<Text>,
}

impl Secrets {
    /// Adds what the Secrets of `manifest` hold, encoded and not.
    pub fn add_manifest(&mut self, manifest: &Manifest) {
        manifest.objects.iter().for_each(|object| self.add_object(&object.identity, &object.root));
    }

    /// The same for one object.
    pub fn add_object(&mut self, identity: &Identity, root: &Node) {
        self.names.push(identity.name.clone());
        if identity.built_in_kind() != Some("Secret") {
            return;
        }
        let entries = ["data", "stringData"].map(|key| root.entries_at(&[key])).concat();
        for text in entries.iter().filter_map(|(_, value)| text_of(value)) {
            let decoded =
                BASE64_STANDARD.decode(text.replace(['\r', '\n'], "")).unwrap_or_default();
            let spellings =
                [String::from_utf8_lossy(&decoded).trim().to_owned(), text.trim().into()];
            self.texts.extend(spellings.into_iter().filter(|secret| !secret.is_empty()));
        }
    }

    /// Adds all of `others`.
    pub fn add_all(&mut self, others: Self) {
        self.texts.extend(others.texts);
        self.names.extend(others.names);
    }

    /// Adds each of a user's `values` that might be secret.
    pub fn add_values(&mut self, values: &Node) {
        each_scalar(values, |steps, text| {
            self.add_value(steps.iter().rev().find_map(Step::as_key).unwrap_or_default(), text);
        });
    }

    /// Adds the values that `flags` give. What cannot be read here, Helm will complain of.
    pub fn add_flags(&mut self, flags: &UpgradeFlags) {
        self.add_files(flags.values_files());
        for assignments in flags.assignments() {
            // After a comma that was meant as part of a password, Helm takes the rest for a key.
            let mut key = "password";
            for part in assignments.split(',') {
                let value;
                (key, value) = part.split_once('=').unwrap_or((key, part));
                let key = key.rsplit('.').next().unwrap_or(key);
                self.add_value(key, value);
                value.split(['"', '{', '}']).for_each(|piece| self.add_value(key, piece));
            }
        }
    }

    /// Adds the values in `files`, as far as those can be read.
    pub fn add_files(&mut self, files: impl IntoIterator<Item = impl AsRef<std::path::Path>>) {
        for bytes in files.into_iter().filter_map(|file| std::fs::read(file).ok()) {
            read_stream(bytes, Reading::Whole).documents.iter().for_each(|it| self.add_values(it));
        }
    }

    fn add_value(&mut self, key: &str, text: &str) {
        let least = if Naming::of(key).is_some() { MIN_PART_BYTES } else { MIN_UNNAMED_BYTES };
        self.texts.extend((text.len() >= least).then(|| text.to_owned()));
    }

    /// `message` with `***` for each of these in it.
    pub fn covered(&self, message: &str) -> String {
        let mut secrets: Vec<&str> =
            self.texts.iter().flat_map(|it| it.lines()).map(str::trim).collect();
        secrets.retain(|secret| secret.len() >= MIN_PART_BYTES && message.contains(secret));
        secrets.sort_by_key(|secret| std::cmp::Reverse(secret.len()));
        secrets.into_iter().fold(message.to_owned(), |message, it| message.replace(it, "***"))
    }

    /// Adds what masks would cover in `objects` other than Secrets, such as `DB_PASSWORD`'s value.
    pub fn add_masked<'m>(&mut self, objects: impl IntoIterator<Item = &'m Node>) {
        let masks = StorageMasks::new(&[], Known::default());
        for root in objects.into_iter().filter(|it| it.str_at(&["kind"]) != Some("Secret")) {
            let covered = masks.cover(root);
            each_scalar(root, |steps, text| {
                match covered.root().below(steps).and_then(Node::as_str) {
                    Some("***") => self.texts.push(text.trim().into()),
                    Some(shown) if shown != text => {
                        self.texts.extend(secrets_in(text).into_iter().map(|it| text[it].into()))
                    }
                    _ => {}
                }
            });
        }
        self.texts.retain(|secret| !secret.is_empty());
    }

    /// The texts that are a copy wherever they stand: those that look made up, in each spelling
    /// that a template has for them, and the start of any one's digests.
    pub fn distinctive<C: FromIterator<Text>>(&self) -> C {
        let (names, mut found) = (self.names.join("\n"), BTreeSet::new());
        for text in self.texts.iter().collect::<BTreeSet<_>>() {
            let words = text.split(|c: char| c.is_whitespace() || "=:,;\"'".contains(c));
            let words = words.filter(|word| word.len() < text.len() && is_like_a_password(word));
            for secret in
                words.chain(is_made_up(text).then_some(&**text)).filter(|it| !names.contains(it))
            {
                let in_a_url = utf8_percent_encode(secret, IN_A_QUERY).to_string();
                found.extend([secret.into(), in_a_url, BASE64_STANDARD_NO_PAD.encode(secret)]);
            }
            if (MIN_PART_BYTES..=MAX_COPY_BYTES).contains(&text.len()) {
                for digest in [&Sha256::digest(text)[..], &Sha1::digest(text)] {
                    let hex: String =
                        digest[..6].iter().map(|byte| format!("{byte:02x}")).collect();
                    found.extend([hex[..8].into(), BASE64_STANDARD.encode(hex)]);
                }
            }
        }
        found.into_iter().map(Text::from).collect()
    }

    /// The paths of those of `values` that are one of these, are part of one, or hold one.
    pub fn paths_in(&self, values: &Node) -> Vec<Path> {
        let mut paths = Vec::new();
        each_scalar(values, |steps, text| {
            let holds =
                |whole: &str, part: &str| part.len() >= MIN_PART_BYTES && whole.contains(part);
            let text = text.trim();
            if self.texts.iter().any(|it| it == text || holds(it, text) || holds(text, it)) {
                paths.push(Path { scope: None, steps: steps.to_vec() });
            }
        });
        paths
    }
}

fn text_of(scalar: &Node) -> Option<String> {
    match scalar.value() {
        Value::String(text) => Some(text.to_string()),
        Value::Int(_) | Value::Float(_) => Some(print::one_line(scalar).into()),
        _ => None,
    }
}

fn each_scalar(node: &Node, mut visit: impl FnMut(&[Step], &str)) {
    node.walk(&mut |steps, node| text_of(node).iter().for_each(|text| visit(steps, text)));
}
