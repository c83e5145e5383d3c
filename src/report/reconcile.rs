//! An origin once it is masked. The comments on these types are descriptions in the JSON schema.

use schemars::JsonSchema;
use serde::Serialize;

use super::hidden::Hidden;
use super::names::{masked_path, masked_subject};
use super::origin::{Cause, Doubt, Edit, Layer, Origin, Place, Remedy, Setting};
use super::row::MASK;
use super::{Inspection, Options, some_of};
use crate::diff::Subject;
use crate::yaml::path::{Path, Step};
use crate::yaml::{Node, print};

/// A longer value is in the diff, and is not said again.
const MAX_VALUE_BYTES: usize = 60;

/// Where a drifted field comes from, and what to do about it.
#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Reconcile {
    /// `Kind/namespace/name`, or `cluster:Kind/name`.
    object: String,
    pub path: String,
    pub summary: String,
    origin: Source,
    /// The values that keep the live field, checked by a render. Left out if they hold a secret.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schemars(with = "Option<serde_json::Value>")]
    values_patch: Option<Node>,
    /// The other fields that those would change, as `Kind/name:path`.
    also_moves: Vec<String>,
}

/// The place and the text are those of the template's line, or else of the first key.
#[derive(Default, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct Source {
    /// `value`, `literal`, `direct` or `unknown`.
    kind: &'static str,
    keys: Vec<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    set_by: Option<Layer>,
    file: Option<String>,
    line: Option<usize>,
    column: Option<usize>,
    text: Option<String>,
    /// Why it is unknown.
    #[serde(skip_serializing_if = "Option::is_none")]
    reason: Option<Doubt>,
}

impl Inspection {
    /// `Kind/namespace/name`, masked.
    pub fn name(&self, options: &Options) -> String {
        subject(self, options).to_string()
    }
}

impl Origin {
    /// `Kind/namespace/name path`, masked.
    pub fn name(&self, inspection: &Inspection, options: &Options) -> String {
        format!("{} {}", subject(inspection, options), masked_path(&self.leaf.steps, options))
    }

    /// Its remedy if that may be shown, and else why there is none.
    pub fn shown_remedy(
        &self,
        inspection: &Inspection,
        options: &Options,
    ) -> Result<&Remedy, String> {
        let hidden = Hidden::in_object(inspection, options);
        match (&self.remedy, &self.cause) {
            (Some(_), _) if hidden.covers_field(self) => Err("it is secret".into()),
            (Some(it), _) if hidden.covers_values(&it.patch, it.repeats_secret) => {
                Err("its values would hold a secret".into())
            }
            (Some(remedy), _) => Ok(remedy),
            (_, Cause::Values { .. }) => Err("no edit was found that keeps it".into()),
            (_, Cause::Template { place, .. }) => Err(format!("it is fixed at {place}")),
            (_, Cause::Unknown(doubt)) => Err(doubt.to_string()),
        }
    }

    /// What else its remedy does, if anything.
    pub fn side_effects(&self, options: &Options) -> Option<String> {
        let moves = self.moves(options);
        match (moves.is_empty(), self.remedy.as_ref()?.is_partly_checked) {
            (true, false) => None,
            (true, true) => Some("may move fields whose templates could not be rendered".into()),
            (false, is_partial) => Some(format!(
                "also moves {}{}",
                some_of(moves),
                if is_partial { ", and perhaps others" } else { "" }
            )),
        }
    }

    fn moves(&self, options: &Options) -> Vec<String> {
        let moves = self.remedy.iter().flat_map(|remedy| &remedy.also_moves);
        let named = |(identity, steps): &(crate::kinds::Identity, Vec<Step>)| {
            let root = Node::empty_map().with(&["kind"], identity.kind.as_str().into());
            let root = root.with(&["metadata", "name"], identity.name.as_str().into());
            let identity = crate::kinds::Identity { namespace: "".into(), ..identity.clone() };
            format!(
                "{}:{}",
                masked_subject(&Subject::Object(identity), &root, options),
                masked_path(steps, options)
            )
        };
        moves.map(named).collect()
    }
}

impl Reconcile {
    pub(super) fn new(origin: &Origin, inspection: &Inspection, options: &Options) -> Self {
        let hidden = Hidden::in_object(inspection, options);
        let is_secret = hidden.covers_field(origin);
        let remedy = origin.shown_remedy(inspection, options).ok();
        let (source, summary) = match &origin.cause {
            Cause::Unknown(doubt) => (
                Source { kind: "unknown", reason: Some(*doubt), ..Source::default() },
                format!(
                    "unknown, as {doubt}; as a fallback, revert it or patch it after each upgrade"
                ),
            ),
            Cause::Template { place, text, is_direct } => {
                let is_covered = is_secret
                    || hidden.covers_values(&text.as_str().into(), false)
                    || hidden
                        .0
                        .iter()
                        .any(|it| text.contains(it.as_str().unwrap_or(&print::one_line(it))));
                let text = Some(if is_covered { MASK.into() } else { text.clone() });
                let (kind, advice) = if *is_direct {
                    ("direct", "change it there")
                } else {
                    ("literal", "make it a value, or patch it")
                };
                (
                    Source { kind, text, ..Source::at(Some(place)) },
                    format!("{kind} at {place}; {advice}"),
                )
            }
            Cause::Values { settings, is_direct } => {
                let kind = if *is_direct { "direct" } else { "value" };
                let advice = match (&origin.remedy, is_direct) {
                    (_, true) => "change it there".to_owned(),
                    (None, _) => "no edit was found that keeps it".to_owned(),
                    (Some(own), _) => {
                        let edits: Vec<_> = own
                            .edits
                            .iter()
                            .map(|edit| described(edit, remedy.is_some()))
                            .collect();
                        let effects =
                            origin.side_effects(options).map(|it| format!(", which {it}"));
                        format!(
                            "to keep it, {}{}",
                            if edits.len() > 2 { some_of(edits) } else { edits.join(" and ") },
                            effects.unwrap_or_default()
                        )
                    }
                };
                let first = settings.first();
                let source = Source {
                    kind,
                    keys: settings.iter().map(|it| key_of(&it.key)).collect(),
                    set_by: first.map(|it| it.layer),
                    text: first.and_then(|it| source_text(it, &hidden, is_secret)),
                    ..Source::at(first.and_then(|it| it.place.as_ref()))
                };
                (
                    source,
                    format!(
                        "{kind} {}; {advice}",
                        some_of(settings.iter().map(ToString::to_string).collect())
                    ),
                )
            }
        };
        Self {
            object: subject(inspection, options).key(),
            path: masked_path(&origin.leaf.steps, options).to_string(),
            summary,
            origin: source,
            values_patch: remedy.map(|remedy| remedy.patch.clone()),
            also_moves: origin.moves(options),
        }
    }
}

impl Source {
    fn at(place: Option<&Place>) -> Self {
        let (file, position) = place.map(|it| (it.file.clone(), it.position)).unzip();
        Self {
            file,
            line: position.map(|it| it.line),
            column: position.map(|it| it.column),
            ..Self::default()
        }
    }
}

fn subject(inspection: &Inspection, options: &Options) -> Subject {
    masked_subject(&Subject::Object(inspection.identity.clone()), &inspection.root, options)
}

/// `key: value`. The line itself may hold other values, or a comment with an old password.
fn source_text(setting: &Setting, hidden: &Hidden, is_secret: bool) -> Option<String> {
    let value = setting.value.as_ref()?;
    let is_secret = is_secret
        || hidden.covers_values(
            &Node::empty_map().with_below(&setting.key, value.clone()),
            setting.is_secret,
        );
    let lead =
        setting.key.last()?.as_key().map_or("-".into(), |key| format!("{}:", print::string(key)));
    Some(format!("{lead} {}", if is_secret { MASK.into() } else { print::one_line(value) }))
}

fn described(Edit { key, value }: &Edit, may_show_value: bool) -> String {
    let text = Some(print::one_line(value))
        .filter(|it| may_show_value && !value.has_children() && it.len() <= MAX_VALUE_BYTES);
    match (key.split_last(), text) {
        (Some((Step::AnyItem, list)), _) => format!("add the item to {}", key_of(list)),
        (Some((Step::Index(_), _)), _) if value.is_null() => format!("remove {}", key_of(key)),
        _ if value.is_null() => format!("set {}: null", key_of(key)),
        (_, Some(text)) => format!("set {}: {text}", key_of(key)),
        (_, None) => format!("give {} the live value", key_of(key)),
    }
}

fn key_of(steps: &[Step]) -> String {
    Path { scope: None, steps: steps.to_vec() }.to_string()
}

/// `values.yaml:3`.
impl std::fmt::Display for Place {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(out, "{}:{}", print::harmless(&self.file), self.position.line)
    }
}

/// `image.tag (values.yaml:3)`.
impl std::fmt::Display for Setting {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let source = match (&self.place, self.layer) {
            (Some(place), _) => &place.to_string(),
            (_, Layer::Set) => "--set",
            (_, Layer::File | Layer::Release) => "set for the release",
            (_, Layer::Default) => "the chart's default",
            (_, Layer::Unset) => "not set",
        };
        write!(out, "{} ({source})", key_of(&self.key))
    }
}
