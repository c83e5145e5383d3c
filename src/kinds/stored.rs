//! A manifest in the form that the server gives back.

use base64::prelude::{BASE64_STANDARD, Engine};

use super::{Identity, SERVER_FILLED};
use crate::yaml::path::Step;
use crate::yaml::{Node, Text};

/// `manifest` as the server would store it for `identity`, apart from defaults and quantities.
pub fn as_stored(manifest: &Node, identity: &Identity) -> Node {
    let object = without_server_fields(manifest).without_nulls();
    let object = match identity.namespace.as_str() {
        "" => object.without(&["metadata", "namespace"]),
        namespace => object.with(&["metadata", "namespace"], namespace.into()),
    };
    match identity.built_in_kind() {
        Some("ConfigMap") => with_bytes(&object, "binaryData", Vec::new()),
        Some("Secret") => {
            let encoded = |(key, value): &(Text, Node)| {
                Some((key.clone(), BASE64_STANDARD.encode(value.as_str()?).as_str().into()))
            };
            let texts = object.entries_at(&["stringData"]).iter().filter_map(encoded).collect();
            with_bytes(&object, "data", texts).without(&["stringData"])
        }
        _ => object,
    }
}

/// `manifest` as it is read when it is sent whole: in a mapping of strings, `null` is an empty one.
pub fn with_blanks(manifest: &Node, identity: &Identity) -> Node {
    const OF_STRINGS: &[&str] =
        &["annotations", "data", "labels", "matchLabels", "nodeSelector", "stringData"];
    let mut blanked = manifest.clone();
    manifest.walk(&mut |steps, node| {
        let is_typed = || match identity.built_in_kind() {
            None | Some("CustomResourceDefinition") => steps[0].as_key() == Some("metadata"),
            Some(_) => true,
        };
        if let [.., Step::Key(parent), Step::Key(_)] = steps
            && node.is_null()
            && OF_STRINGS.contains(&parent.as_str())
            && is_typed()
        {
            blanked = blanked.with_below(steps, "".into());
        }
    });
    blanked
}

/// `object` without what says nothing about its content.
pub fn without_server_fields(object: &Node) -> Node {
    SERVER_FILLED.iter().fold(object.clone(), |object, keys| object.without(keys))
}

/// `object` with the base64 under `key` on one line, and with `overrides` added to it.
fn with_bytes(object: &Node, key: &str, overrides: Vec<(Text, Node)>) -> Node {
    let unwrapped = |(name, value): &(Text, Node)| match value.as_str() {
        Some(text) => (name.clone(), text.replace(['\r', '\n'], "").as_str().into()),
        None => (name.clone(), value.clone()),
    };
    let bytes: Node = object.entries_at(&[key]).iter().map(unwrapped).chain(overrides).collect();
    if bytes.has_children() { object.with(&[key], bytes) } else { object.clone() }
}
