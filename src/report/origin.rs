//! Where a drifted field comes from, on its way into a report. Its values are the real ones.

use schemars::JsonSchema;
use serde::Serialize;

use crate::diff::Leaf;
use crate::kinds::Identity;
use crate::yaml::path::Step;
use crate::yaml::{Node, Position};

/// The origin of one field.
#[derive(Clone, Debug)]
pub struct Origin {
    /// The field, from its declared value to its live one.
    pub leaf: Leaf,
    /// What set it.
    pub cause: Cause,
    /// How to keep its live value, if a render has shown a way.
    pub remedy: Option<Remedy>,
}

/// What set a field. It is direct if its object is written out whole.
#[derive(Clone, Debug)]
#[allow(missing_docs, reason = "each variant describes its fields")]
pub enum Cause {
    /// These values.
    Values { settings: Vec<Setting>, is_direct: bool },
    /// This line of a template, whose text is given.
    Template { place: Place, text: String, is_direct: bool },
    /// We cannot tell.
    Unknown(Doubt),
}

/// Why an origin is not known.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, JsonSchema, thiserror::Error)]
#[serde(rename_all = "kebab-case")]
#[allow(missing_docs, reason = "each message describes its variant")]
pub enum Doubt {
    #[error("it is random on every render")]
    Random,
    #[error("the chart looks it up in the cluster")]
    LookedUp,
    #[error("it needs a subchart's source; name the chart with --source")]
    Subchart,
    #[error("the search ran out of time; see --origins-timeout")]
    OutOfTime,
    #[error("it is a checksum of other content")]
    Checksum,
    #[error("no template writes it")]
    NotRendered,
    #[error("the stored manifest names no template for it, as after a post-renderer")]
    NoTemplate,
    #[error("the chart does not render it as the release has it")]
    NotReproduced,
    #[error("no value or line was found that sets it")]
    NoValueFound,
    #[error("the chart does not render without the cluster")]
    RenderFailed,
    #[error("the release's chart cannot be read; name it with --source")]
    NoChart,
    #[error("Helm cannot be run; put it on PATH, or name it in HELM_BIN")]
    NoHelm,
}

/// One key of a release's values.
#[derive(Clone, Debug)]
pub struct Setting {
    /// Its keys and indices.
    pub key: Vec<Step>,
    /// Its value, if it has one.
    pub value: Option<Node>,
    /// Whether a Secret holds that value too.
    pub is_secret: bool,
    /// What set it.
    pub layer: Layer,
    /// Where, if the file is at hand.
    pub place: Option<Place>,
}

/// What set a value.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Layer {
    /// One of the user's files.
    File,
    /// The release's values have it and none of the user's files does, as after `--set`.
    Set,
    /// The release's values. No file was named, or the file says otherwise.
    Release,
    /// The chart's `values.yaml`.
    Default,
    /// Nothing. The chart reads it, and falls back on something else.
    Unset,
}

/// A place in a file.
#[derive(Clone, Debug)]
#[allow(missing_docs, reason = "the names say it")]
pub struct Place {
    pub file: String,
    pub position: Position,
}

/// A change to one value.
#[derive(Clone, Debug)]
pub struct Edit {
    /// Its keys and indices. `[*]` is a new item at the end of a list.
    pub key: Vec<Step>,
    /// `null` removes it.
    pub value: Node,
}

/// Edits after which the chart renders a field as it is live.
#[derive(Clone, Debug)]
pub struct Remedy {
    /// The edits.
    pub edits: Vec<Edit>,
    /// The values file that makes them.
    pub patch: Node,
    /// Whether that file repeats a value that a Secret holds.
    pub repeats_secret: bool,
    /// The other fields that they change. An object that comes or goes has no steps.
    pub also_moves: Vec<(Identity, Vec<Step>)>,
    /// Whether some templates were not at hand, or did not render.
    pub is_partly_checked: bool,
}

/// A value that the user sets and that has no effect.
#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct UnusedValue {
    /// Its release, as `namespace/name`, in the plan of an environment.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub release: Option<String>,
    /// Its path in the values.
    pub key: String,
    /// A key beside it that the chart declares, and that looks like it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub nearest: Option<String>,
}

impl Origin {
    /// That the origin of `leaf` is not known.
    pub fn unknown(leaf: &Leaf, doubt: Doubt) -> Self {
        Self { leaf: leaf.clone(), cause: Cause::Unknown(doubt), remedy: None }
    }
}
