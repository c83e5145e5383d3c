//! A place in the OpenAPI schema that the server publishes for a kind.

use base64::prelude::{BASE64_STANDARD, Engine};

use super::Quantity;
use crate::yaml::path::Step;
use crate::yaml::{Node, Value};

/// The schema of one field.
#[derive(Clone, Copy)]
pub struct Schema<'a> {
    definitions: &'a Node,
    /// What is said of the field itself.
    field: &'a Node,
    /// What is said of its type, which may be the same node.
    definition: &'a Node,
}

impl<'a> Schema<'a> {
    /// The schema of `object` in the OpenAPI `document` of its API version.
    pub fn of(document: &'a Node, object: &Node) -> Option<Self> {
        let definitions = document.at(&["components", "schemas"])?;
        let field = definitions.get(Self::name_in(document, object)?)?;
        Some(Self { definitions, field, definition: field })
    }

    /// The name under which `document` defines the kind of `object`.
    pub fn name_in(document: &'a Node, object: &Node) -> Option<&'a str> {
        let api_version = object.str_at(&["apiVersion"])?;
        let (group, version) = api_version.split_once('/').unwrap_or(("", api_version));
        let wanted = [Some(group), Some(version), object.str_at(&["kind"])];
        let is_wanted =
            |it: &Node| ["group", "version", "kind"].map(|key| it.str_at(&[key])) == wanted;
        let (name, _) =
            document.entries_at(&["components", "schemas"]).iter().find(|(_, it)| {
                it.items_at(&["x-kubernetes-group-version-kind"]).iter().any(is_wanted)
            })?;
        Some(name)
    }

    /// The schema of the value under `key`.
    pub fn key(self, key: &str) -> Option<Self> {
        let any = || self.definition.get("additionalProperties");
        Some(self.resolved(self.definition.at(&["properties", key]).or_else(any)?))
    }

    /// The schema of this list's items.
    pub fn item(self) -> Option<Self> {
        Some(self.resolved(self.definition.get("items")?))
    }

    /// The schema at the end of `steps`.
    pub fn at(self, steps: &[Step]) -> Option<Self> {
        steps.iter().try_fold(self, Self::step)
    }

    /// Whether `steps` lead through a field that the server does not know, and so does not store.
    pub fn lacks(self, steps: &[Step]) -> bool {
        let Some((step, rest)) = steps.split_first() else { return false };
        match self.step(step) {
            Some(below) => below.lacks(rest),
            None => {
                self.attribute("properties").is_some()
                    && self.attribute("x-kubernetes-preserve-unknown-fields").is_none()
            }
        }
    }

    /// The first thing in `value` that is not of its field's type, and what it should be.
    pub fn misfit(self, value: &Node) -> Option<(Vec<Step>, &'static str)> {
        let is_base64 = |text: &str| BASE64_STANDARD.decode(text.replace(['\r', '\n'], "")).is_ok();
        let below = |step: Step, child: &Node| {
            let (steps, wanted) = self.step(&step)?.misfit(child)?;
            Some(([vec![step], steps].concat(), wanted))
        };
        let wanted = match (value.value(), self.text("type")) {
            (Value::Null, _) => return None,
            (Value::List(_), "object") => "a mapping",
            (_, "array") if value.as_list().is_none() => "a list",
            (_, "object") if value.is_scalar() => "a mapping",
            (Value::Map(_) | Value::List(_), "string" | "integer" | "boolean") => "a single value",
            _ if self.is_quantity() && Quantity::of(value).is_none() => {
                "a quantity, such as 500m or 1Gi"
            }
            (Value::Map(map), _) => {
                let mut entries = map.entries().iter().filter(|(key, _)| key != "openAPIV3Schema");
                return entries.find_map(|(key, child)| below(Step::Key(key.clone()), child));
            }
            (Value::List(items), _) => {
                return items
                    .iter()
                    .enumerate()
                    .find_map(|(place, it)| below(Step::Index(place), it));
            }
            _ if self.text("format") == "int-or-string" => return None,
            (Value::String(text), "string")
                if self.text("format") == "byte" && !is_base64(text) =>
            {
                "base64"
            }
            (Value::Bool(_) | Value::Int(_) | Value::Float(_), "string") => "a string; quote it",
            (Value::Bool(_) | Value::String(_), "integer") => "a whole number",
            (Value::Int(_) | Value::String(_), "boolean") => "true or false",
            _ => return None,
        };
        Some((Vec::new(), wanted))
    }

    /// What the schema says under `name`, such as `default`.
    pub fn attribute(self, name: &str) -> Option<&'a Node> {
        self.field.get(name).or_else(|| self.definition.get(name))
    }

    /// The text that the schema has under `name`, or else an empty one.
    pub fn text(self, name: &str) -> &'a str {
        self.attribute(name).and_then(Node::as_str).unwrap_or_default()
    }

    /// The first field in `value` that the server does not know.
    pub fn unknown_field(self, value: &Node) -> Option<Vec<Step>> {
        let entries = value
            .entries_at(&[])
            .iter()
            .filter(|(key, it)| key != "openAPIV3Schema" && !it.is_null());
        let items =
            value.items_at(&[]).iter().enumerate().map(|(place, it)| (Step::Index(place), it));
        entries.map(|(key, it)| (Step::Key(key.clone()), it)).chain(items).find_map(
            |(step, child)| {
                let below = match self.step(&step) {
                    Some(schema) => schema.unknown_field(child)?,
                    None => self.lacks(std::slice::from_ref(&step)).then(Vec::new)?,
                };
                Some([vec![step], below].concat())
            },
        )
    }

    fn is_quantity(self) -> bool {
        reference_of(self.field).is_some_and(|name| name.ends_with(".resource.Quantity"))
    }

    fn step(self, step: &Step) -> Option<Self> {
        step.as_key().map_or_else(|| self.item(), |key| self.key(key))
    }

    fn resolved(self, field: &'a Node) -> Self {
        let definition =
            reference_of(field).and_then(|it| self.definitions.get(it.rsplit('/').next()?));
        Self { field, definition: definition.unwrap_or(field), ..self }
    }
}

/// A field that has attributes of its own wraps the reference to its type in `allOf`.
fn reference_of(field: &Node) -> Option<&str> {
    field.items_at(&["allOf"]).first().unwrap_or(field).str_at(&["$ref"])
}
