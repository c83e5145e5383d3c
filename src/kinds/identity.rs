//! Which object a document is.

use std::fmt;

use crate::yaml::{Node, Text, Value, print};

/// The API groups that ship with Kubernetes. Others under `k8s.io` belong to custom resources.
const BUILT_IN_GROUPS: &[&str] = &[
    "",
    "admissionregistration.k8s.io",
    "apiextensions.k8s.io",
    "apiregistration.k8s.io",
    "apps",
    "autoscaling",
    "batch",
    "certificates.k8s.io",
    "coordination.k8s.io",
    "discovery.k8s.io",
    "events.k8s.io",
    "flowcontrol.apiserver.k8s.io",
    "networking.k8s.io",
    "node.k8s.io",
    "policy",
    "rbac.authorization.k8s.io",
    "resource.k8s.io",
    "scheduling.k8s.io",
    "storage.k8s.io",
];

/// The fields that the server or kubectl fills in, which say nothing about a whole object.
pub const SERVER_FILLED: &[&[&str]] = &[
    &["status"],
    &["metadata", "uid"],
    &["metadata", "creationTimestamp"],
    &["metadata", "generation"],
    &["metadata", "resourceVersion"],
    &["metadata", "managedFields"],
    &["metadata", "annotations", "kubectl.kubernetes.io/last-applied-configuration"],
];

/// What makes two documents the same object. The version of the API is no part of it.
#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Identity {
    /// The API group; empty for the core group.
    pub group: Text,
    /// Such as `Deployment`.
    pub kind: Text,
    /// Empty if the document names none.
    pub namespace: Text,
    /// `metadata.name`, or else `metadata.generateName`.
    pub name: Text,
}

impl Identity {
    /// The identity of `document`, if it is a Kubernetes object.
    pub fn of(document: &Node) -> Option<Self> {
        let kind = document.str_at(&["kind"])?;
        let api_version = document.str_at(&["apiVersion"])?;
        let metadata = |key| match document.at(&["metadata", key])?.value() {
            Value::String(text) => Some(text.clone()).filter(|text| !text.is_empty()),
            Value::Int(number) => Some(number.to_string().into()),
            _ => None,
        };
        Some(Self {
            group: Self::group_of(api_version, kind).into(),
            kind: kind.into(),
            namespace: metadata("namespace").unwrap_or_default(),
            name: metadata("name").or_else(|| metadata("generateName"))?,
        })
    }

    /// The group of `kind` in `api_version`. A kind that has moved is in its new one.
    pub fn group_of<'v>(api_version: &'v str, kind: &str) -> &'v str {
        match (api_version.rsplit_once('/').map_or("", |(group, _)| group), kind) {
            ("extensions", "Ingress" | "NetworkPolicy") => "networking.k8s.io",
            ("extensions", "Deployment" | "DaemonSet" | "ReplicaSet") => "apps",
            ("extensions", "PodSecurityPolicy") => "policy",
            (group, _) => group,
        }
    }

    /// The kind, if it ships with Kubernetes and is no custom resource.
    pub fn built_in_kind(&self) -> Option<&str> {
        BUILT_IN_GROUPS.contains(&self.group.as_str()).then_some(&self.kind)
    }

    /// `Kind/namespace/name`, or `cluster:Kind/name` without a namespace.
    pub fn key(&self) -> String {
        if self.namespace.is_empty() { format!("cluster:{self}") } else { self.to_string() }
    }

    /// This identity without the last part of its name, and that part.
    pub fn split_suffix(&self) -> Option<(Self, &str)> {
        let (stem, suffix) = self.name.rsplit_once(['-', '.'])?;
        Some((Self { name: stem.into(), ..self.clone() }, suffix))
    }

    /// Whether the names differ only in a hash, as `web-7h4g9kbc52` and `web-m2t86cfd5b` do.
    pub fn differs_only_in_hash(&self, other: &Self) -> bool {
        let (Some((stem, hash)), Some((other_stem, other_hash))) =
            (self.split_suffix(), other.split_suffix())
        else {
            return false;
        };
        // One hash may happen to have only digits or only letters. Two are dates, or words.
        let either_has = |test: fn(char) -> bool| hash.contains(test) || other_hash.contains(test);
        stem == other_stem
            && hash.len() == other_hash.len()
            && [hash, other_hash].into_iter().all(may_be_hash)
            && either_has(|c| c.is_ascii_alphabetic())
            && (either_has(|c| c.is_ascii_digit()) || hash.len() >= 10)
    }
}

/// Hexadecimal, Kubernetes' alphabet without vowels, or letters and digits well mixed.
fn may_be_hash(text: &str) -> bool {
    let bytes = text.as_bytes();
    let switches =
        bytes.windows(2).filter(|two| two[0].is_ascii_digit() != two[1].is_ascii_digit());
    bytes.len() >= 5
        && bytes.iter().all(u8::is_ascii_alphanumeric)
        && (bytes.iter().all(u8::is_ascii_hexdigit)
            || !text.contains(['a', 'e', 'i', 'o', 'u'])
            || switches.count() >= 3)
}

/// `Kind/namespace/name`, or `Kind/name` without a namespace.
impl fmt::Display for Identity {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(&print::harmless(&self.kind))?;
        let mut parts = [&self.namespace, &self.name].into_iter().filter(|part| !part.is_empty());
        parts.try_for_each(|part| write!(out, "/{}", print::harmless(part)))
    }
}

/// What tells a live object from an earlier one of the same name.
pub fn uid_of(object: &Node) -> Text {
    object.str_at(&["metadata", "uid"]).unwrap_or_default().into()
}

/// Appends `document` to `documents`, or its items if it is a `*List` or an array of objects.
pub fn unwrap_lists(document: Node, documents: &mut Vec<Node>) {
    if let Some(items) = document.as_list()
        && !items.is_empty()
        && items.iter().all(|item| Identity::of(item).is_some())
    {
        return documents.extend_from_slice(items);
    }
    let item_kind = document.str_at(&["kind"]).and_then(|kind| kind.strip_suffix("List"));
    let items = match document.get("items").map(Node::value) {
        Some(Value::List(items)) => Some(&items[..]),
        Some(Value::Null) => Some(&[][..]),
        _ => None,
    };
    let (Some(item_kind), Some(items)) = (item_kind, items) else {
        return documents.push(document);
    };
    // A custom resource may be an `AllowList` with items of its own.
    let holds_objects =
        !items.is_empty() && items.iter().all(|item| item.get("metadata").is_some());
    if !item_kind.is_empty() && !holds_objects && Identity::of(&document).is_some() {
        return documents.push(document);
    }
    for item in items {
        let item = match (item.as_map(), document.get("apiVersion")) {
            // The API server leaves the kind out of the items of a typed list.
            (Some(fields), version) if !item_kind.is_empty() && fields.get("kind").is_none() => {
                let version = version.map(|version| ("apiVersion".into(), version.clone()));
                let header = version.into_iter().chain([("kind".into(), item_kind.into())]);
                header.chain(fields.entries().iter().cloned()).collect()
            }
            _ => item.clone(),
        };
        unwrap_lists(item, documents);
    }
}
