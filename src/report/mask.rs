//! Which values are secret, decided by where they stand.

use super::options::{Extent, Options};
use crate::kinds::credentials::{Naming, holds_parents_values, is_like_a_password, singular};
use crate::kinds::secret_text::Known;
use crate::yaml::path::{Cursor, Path};
use crate::yaml::{Map, Node, Text, Value, embedded_json, print};

/// A Secret's annotation that is longer may be a copy or a hash of its data.
const MAX_ANNOTATION_BYTES: usize = 60;
/// A shorter value turns up in annotations by chance.
const MIN_COPY_BYTES: usize = 4;
/// JSON may hold a string that holds JSON. Past a few levels it is searched as text.
const MAX_JSON_LEVELS: u8 = 3;

/// The masks in force at one node.
#[derive(Clone)]
pub struct Mask<'p> {
    all_paths: &'p [Path],
    /// Texts that are secret wherever they stand.
    pub secrets: &'p Known,
    paths: Cursor<'p>,
    rule: Rule,
    json_level: u8,
    /// Whether a line stands for each certificate and for binary data.
    pub abridges: bool,
}

#[derive(Clone)]
enum Rule {
    /// `--show-secrets`.
    Off,
    /// Nothing about this place makes it secret.
    Open,
    /// The value goes by these names, which may announce a credential.
    Named([Text; 2]),
    /// Every scalar from here down is secret, and the keys are not.
    Leaves,
    /// The value is secret, with any keys in it.
    Whole,
    /// A ConfigMap's `binaryData`, or a value in it.
    Binary,
    SecretData,
    /// A Secret's `metadata`, its `annotations` and one of those, with the Secret's values.
    SecretMetadata(Vec<Text>),
    SecretAnnotations(Vec<Text>),
    SecretAnnotation(Text, Vec<Text>),
}

impl<'p> Mask<'p> {
    /// The masks at the root of a document, which has these versions.
    pub fn new(options: &'p Options, roots: &[&Node]) -> Self {
        let (all_paths, abridges) = (&options.masks[..], options.style().extent == Extent::Short);
        let cursors = roots.iter().map(|root| Cursor::new(all_paths, root));
        let paths = cursors.fold(Cursor::default(), |all, one| all.union(&one));
        let rule = if options.show_secrets { Rule::Off } else { Rule::Open };
        Self {
            all_paths,
            secrets: &options.secrets,
            paths: Cursor::default(),
            rule,
            json_level: 0,
            abridges,
        }
        .at(paths, Rule::Open)
    }

    fn at(&self, paths: Cursor<'p>, rule: Rule) -> Self {
        let rule = match (&self.rule, rule) {
            (Rule::Off, _) => Rule::Off,
            (Rule::Whole | Rule::SecretData, _) => Rule::Whole,
            (_, Rule::SecretData) => Rule::SecretData,
            (Rule::Leaves, _) => Rule::Leaves,
            _ if paths.is_match() => Rule::Leaves,
            (_, rule) => rule,
        };
        Self { paths, rule, ..*self }
    }

    /// The masks under `key`, in a mapping that has the versions `parents`.
    pub fn field(&self, key: &Text, parents: &[&Map]) -> Self {
        let is_secret =
            || parents.iter().any(|map| map.get("kind").and_then(Node::as_str) == Some("Secret"));
        let rule = match (&self.rule, key.as_str()) {
            (Rule::SecretAnnotations(values), _) => {
                Rule::SecretAnnotation(key.clone(), values.clone())
            }
            (Rule::SecretMetadata(values), "annotations") => {
                Rule::SecretAnnotations(values.clone())
            }
            (Rule::Binary, _) | (_, "binaryData") => Rule::Binary,
            (_, "data" | "stringData") if is_secret() => Rule::SecretData,
            // A chart's `extraSecrets: [{name: db, stringData: …}]`.
            (_, "stringData")
                if parents.iter().any(|map| map.get("name").is_some_and(Node::is_scalar)) =>
            {
                Rule::SecretData
            }
            (_, "metadata") if is_secret() => Rule::SecretMetadata(secret_values(parents)),
            // `{name: DB_PASSWORD, value: hunter2}`, as in a variable, a header or a JSON patch.
            (_, "value") => {
                let name = |map: &&Map| {
                    ["name", "key", "path"]
                        .iter()
                        .find_map(|key| map.get(key)?.as_str())
                        .map(Text::from)
                };
                let names = [parents.first(), parents.last()].map(|map| map.and_then(name));
                match (names, &self.rule) {
                    // `DB_PASSWORD: {value: hunter2}`
                    ([None, None], Rule::Named(above)) => Rule::Named(above.clone()),
                    (names, _) => Rule::Named(names.map(Option::unwrap_or_default)),
                }
            }
            (Rule::Named([above, _]), name) if holds_parents_values(name) => {
                Rule::Named([key.clone(), above.clone()])
            }
            _ => Rule::Named([key.clone(), Text::default()]),
        };
        self.at(self.paths.key(key), rule)
    }

    /// The masks at an item, which has these places in the versions of its list.
    pub fn item(&self, places: &[(&[Node], usize)]) -> Self {
        let cursors = places.iter().map(|&(list, place)| self.paths.item(place, &list[place]));
        let paths = cursors.fold(Cursor::default(), |all, one| all.union(&one));
        // `["--password", "hunter2"]`
        let flag_before = |&(list, place): &(&[Node], usize)| {
            let is_flag = |text: &str| text.starts_with('-');
            list[place].is_scalar().then_some(())?;
            let flag = list[place.checked_sub(1)?].as_str()?;
            let takes_item =
                !flag.contains(['=', ' ']) && !list[place].as_str().is_some_and(is_clearly_flag);
            (is_flag(flag) && takes_item).then(|| Text::from(flag))
        };
        let flags = [places.first(), places.last()].map(|place| place.and_then(flag_before));
        let is_scalar = places.iter().any(|&(list, place)| list[place].is_scalar());
        let names = match (flags, &self.rule) {
            // `tokens: [hunter2]`
            ([None, None], Rule::Named(names)) if is_scalar => names
                .each_ref()
                .map(|it| if Naming::of(it).is_some() { it.clone() } else { singular(it).into() }),
            (flags, _) => flags.map(Option::unwrap_or_default),
        };
        self.at(paths, Rule::Named(names))
    }

    /// The masks at the root of the JSON that this string holds, which has the versions `roots`.
    pub fn json(&self, roots: &[&Node]) -> Self {
        // A copy of an object, as in `last-applied-configuration`, is masked as the object is.
        let copies = roots.iter().filter(|root| root.get("kind").is_some());
        let paths = copies
            .fold(self.paths.clone(), |all, root| all.union(&Cursor::new(self.all_paths, root)));
        Self { json_level: self.json_level + 1, ..self.at(paths, Rule::Open) }
    }

    /// Whether secrets are looked for inside strings.
    pub fn is_on(&self) -> bool {
        !matches!(self.rule, Rule::Off)
    }

    /// Whether JSON in a string here is to be masked as a tree.
    pub fn may_open_json(&self) -> bool {
        self.is_on() && self.json_level < MAX_JSON_LEVELS
    }

    /// Whether a string here is base64 by definition.
    pub fn is_binary(&self) -> bool {
        matches!(self.rule, Rule::Binary)
    }

    /// Whether nothing of `node` may be shown.
    pub fn hides(&self, node: &Node) -> bool {
        // A mask that leads into text cannot say where in it the secret is.
        let is_text = |text: &str| text.contains(['\n', ':', '=']) && embedded_json(text).is_none();
        if self.is_on() && self.paths.leads_below() && node.as_str().is_some_and(is_text) {
            return true;
        }
        match &self.rule {
            Rule::Off | Rule::Open | Rule::Binary | Rule::SecretMetadata(_) => false,
            Rule::Whole => true,
            Rule::Leaves => node.is_scalar(),
            Rule::SecretData | Rule::SecretAnnotations(_) => {
                !matches!(node.value(), Value::Map(_) | Value::Null)
            }
            Rule::Named(names) => names.iter().any(|name| names_credential(name, node)),
            Rule::SecretAnnotation(key, values) => match node.as_str() {
                Some(text) => names_credential(key, node) || may_be_copy(text, values),
                None => names_credential(key, node) || node.has_children(),
            },
        }
    }
}

/// `--verbose` or `-v=2`. A password may start with one dash.
fn is_clearly_flag(argument: &str) -> bool {
    let name =
        argument.strip_prefix('-').and_then(|rest| rest.split_once('=')).map(|(name, _)| name);
    argument.starts_with("--")
        || name.is_some_and(|name| {
            name.bytes().all(|it| it.is_ascii_lowercase() || b"-._".contains(&it))
        })
}

fn names_credential(name: &str, node: &Node) -> bool {
    let covers = |value: &str| Naming::of(name).is_some_and(|naming| naming.covers(value));
    match node.value() {
        _ if name.is_empty() => false,
        Value::String(text) => covers(text),
        Value::Int(_) | Value::Float(_) => covers(&print::one_line(node)),
        _ => false,
    }
}

fn may_be_copy(annotation: &str, secret_values: &[Text]) -> bool {
    annotation.len() > MAX_ANNOTATION_BYTES
        || annotation.contains(['\n', '{', '[', '='])
        || annotation.contains(": ")
        // kubectl has masked the values, so a copy is only told by its looks.
        || is_like_a_password(annotation)
        || secret_values.iter().any(|value| annotation.contains(value.as_str()))
}

/// The values of a Secret that would fit in a short annotation, encoded and not.
fn secret_values(versions: &[&Map]) -> Vec<Text> {
    use base64::prelude::{BASE64_STANDARD, Engine};
    let sections = versions.iter().flat_map(|map| [map.get("data"), map.get("stringData")]);
    let entries = sections.flatten().filter_map(Node::as_map).flat_map(Map::entries);
    let short = entries
        .filter_map(|(_, value)| value.as_str())
        .filter(|value| value.len() <= 2 * MAX_ANNOTATION_BYTES);
    let spellings = short.flat_map(|value| {
        let decoded = BASE64_STANDARD.decode(value).unwrap_or_default();
        [
            value.trim().into(),
            String::from_utf8_lossy(&decoded).trim().into(),
            BASE64_STANDARD.encode(value).into(),
        ]
    });
    spellings.filter(|value: &Text| value.len() >= MIN_COPY_BYTES).collect()
}
