//! What the API server takes an absent field of a built-in kind to mean. Spelling that out, as in
//! `protocol: TCP` or `annotations: {}`, changes the manifest but not the stored object.

mod tables;

use crate::yaml::{Node, Value, print, read_json};
use tables::*;

/// One field of an object of a built-in kind.
#[derive(Clone, Copy)]
pub struct Field<'a> {
    /// The object's kind.
    pub kind: &'a str,
    /// The nearest key above; empty at the top.
    pub parent: &'a str,
    /// Its own key.
    pub key: &'a str,
    /// The nearest list item that it lies in, such as a container.
    pub item: Option<&'a Node>,
    /// Whether it lies in a CRD's schema, whose words are not those that our tables are about.
    pub is_in_schema: bool,
}

/// Whether we know of every field that the server fills in for `kind`.
pub fn has_known_defaults(kind: &str) -> bool {
    FULLY_KNOWN.contains(&kind)
}

impl<'a> Field<'a> {
    /// A whole object of `kind`.
    pub fn root(kind: &'a str) -> Self {
        Self { kind, parent: "", key: "", item: None, is_in_schema: false }
    }

    /// Whether `value` is stored here as if the field were absent.
    pub fn is_as_if_absent(self, value: &Node) -> bool {
        let is_default = || {
            let text = value.as_str().map_or_else(|| print::one_line(value), Into::into);
            self.default().is_some_and(|default| default == text)
        };
        match value.value() {
            _ if self.is_in_schema => value.is_zero() && self.is_void_keyword(),
            _ if self.is_free_form() => false,
            Value::Null => true,
            Value::List(items) => items.is_empty(),
            Value::Map(_) => {
                !value.has_children()
                    && (FREE_FORM.contains(&self.key) || self.is_in(VOID_WHEN_EMPTY))
            }
            Value::String(text) if text.is_empty() => !KEPT_WHEN_BLANK.contains(&self.key),
            Value::Bool(false) | Value::Int(0) if VOID_WHEN_ZERO.contains(&self.key) => true,
            _ => is_default(),
        }
    }

    fn is_void_keyword(self) -> bool {
        VOID_KEYWORDS.contains(&self.key) && !["properties", "default"].contains(&self.parent)
    }

    /// Whether the server may give this field a value of its own choosing.
    pub fn is_assigned(self) -> bool {
        self.is_in(ASSIGNED)
    }

    /// Whether the server keeps this field equal to another.
    pub fn is_copy(self) -> bool {
        [self.parent, self.key] == ["spec", "serviceAccount"]
    }

    /// Whether the key is the user's own, as a label's is.
    pub fn is_free_form(self) -> bool {
        FREE_FORM.contains(&self.parent)
    }

    /// `value`, which stands here, without the empty lists and mappings that mean nothing.
    pub fn without_empties(self, value: &Node) -> Node {
        self.without(value, |field, it| !it.is_scalar() && field.is_as_if_absent(it))
    }

    /// `value`, which stands here, without the defaults in it.
    pub fn without_defaults(self, value: &Node) -> Node {
        self.without(value, |field, it| field.is_as_if_absent(it))
    }

    fn without(self, value: &Node, is_void: fn(Field, &Node) -> bool) -> Node {
        match value.value() {
            _ if self.key == "openAPIV3Schema" => value.clone(),
            Value::List(items) => (items.iter())
                .map(|item| Field { item: Some(item), ..self }.without(item, is_void))
                .collect(),
            Value::Map(map) => (map.entries().iter())
                .filter_map(|(key, child)| {
                    let field = Field { parent: self.key, key, ..self };
                    let child = field.without(child, is_void);
                    (!is_void(field, &child)).then(|| (key.clone(), child))
                })
                .collect(),
            _ => value.clone(),
        }
    }

    /// What the server puts here when nothing is sent. `siblings` is the mapping that it is in.
    pub fn refill(self, siblings: &Node) -> Option<Node> {
        let text = |key| siblings.str_at(&[key]);
        let is_mapping = match (self.kind, self.key) {
            _ if self.is_in_schema => return None,
            // The old name of this field brings it back.
            (_, "serviceAccountName") => return siblings.get("serviceAccount").cloned(),
            ("StatefulSet", "rollingUpdate") => text("type").is_none(),
            (_, "rollingUpdate") => text("type").is_none_or(|it| it == "RollingUpdate"),
            (_, "sessionAffinityConfig") => text("sessionAffinity") == Some("ClientIP"),
            (_, key) => REFILLED.contains(&key) || self.is_as_if_absent(&Node::empty_map()),
        };
        match self.default() {
            Some(default) => Some(read_json(&default).unwrap_or_else(|_| default.as_ref().into())),
            None => is_mapping.then(Node::empty_map),
        }
    }

    /// The text of the value that this field takes when it is absent.
    fn default(self) -> Option<std::borrow::Cow<'a, str>> {
        match (self.kind, self.parent, self.key) {
            ("Service", "ports", "targetPort") => Some(print::one_line(self.item?.get("port")?)),
            (_, "containers" | "initContainers", "imagePullPolicy") => {
                Some(pull_policy(self.item?.str_at(&["image"])?).into())
            }
            _ => DEFAULTS.iter().find(|row| self.matches(&row[..3])).map(|row| row[3].into()),
        }
    }

    fn is_in(self, table: &[[&str; 3]]) -> bool {
        table.iter().any(|row| self.matches(row))
    }

    fn matches(self, row: &[&str]) -> bool {
        row.iter().zip([self.kind, self.parent, self.key]).all(|(&it, own)| it == own || it == "*")
    }
}

/// An image that may move is pulled each time.
fn pull_policy(image: &str) -> &'static str {
    let (name, digest) = image.split_once('@').unwrap_or((image, ""));
    let last_part = name.rsplit('/').next().unwrap_or(name);
    match (last_part.split_once(':'), digest) {
        (Some((_, "latest")), _) | (None, "") => "Always",
        _ => "IfNotPresent",
    }
}
