//! The JSON format. The comments on these types are the descriptions in its published schema.

mod change;
mod text;

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::Serialize;

use super::block::{Action, Block};
use super::budget::{self, Kept, Limit, Piece, TooFewTokens};
use super::fold::Section;
use super::plan::Firing;
use super::reconcile::Reconcile;
use super::risk::{self, Risk};
use super::units::Unit;
use super::{Class, Inventory, Purpose, ReleaseState, Report};
use crate::diff::Subject;
use crate::disruption::{Disruption, Verdict};
use crate::yaml::path::Path;

pub use change::{Change, change};
pub use text::text;

const VERSION: u32 = 1;

/// The differences between two sets of Kubernetes objects. Secret values are masked.
#[derive(Serialize, JsonSchema)]
#[schemars(title = "structured-yaml-diff report")]
struct Document<'r> {
    /// The version of this format. Within a version, fields are only added.
    #[schemars(extend("const" = VERSION))]
    version: u32,
    summary: Summary,
    /// The releases that `helm chant` looked at.
    #[serde(skip_serializing_if = "Option::is_none")]
    releases: Option<&'r [ReleaseState]>,
    /// From `helm chant lifecycle`, how each object and each release stands.
    #[serde(skip_serializing_if = "Option::is_none")]
    inventory: Option<&'r Inventory>,
    /// Each object that differs, or could not be read.
    objects: Vec<Object<'r>>,
    /// From `helm chant`, what is no difference. Drift has `unclaimed`, `held`, `rewritten` and,
    /// under `--full`, `routine`; that of an environment has `accepted` too. A preview has `retained`, `skipped`, `surviving` and `held`.
    #[serde(flatten)]
    asides: BTreeMap<&'static str, Vec<Object<'r>>>,
    /// For drift, an entry for each drifted field of `objects`, unless origins were not asked for.
    #[serde(skip_serializing_if = "Option::is_none")]
    reconcile: Option<Vec<&'r Reconcile>>,
    #[serde(flatten)]
    outlook: Option<Outlook<'r>>,
    /// From `helm chant`, what else to know.
    #[serde(skip_serializing_if = "Option::is_none")]
    notes: Option<&'r [String]>,
    /// What could not be read. If there is any, the report is incomplete.
    errors: &'r [String],
    /// Disruptions that only excluded fields cause.
    warnings: &'r [String],
    /// What a token budget left out.
    #[serde(skip_serializing_if = "Option::is_none")]
    truncated: Option<String>,
}

/// What else is predicted of an upgrade.
#[derive(Serialize, JsonSchema)]
struct Outlook<'r> {
    /// The hooks that will fire, in order.
    hooks: &'r [Firing],
    /// Why it will fail, if it will.
    failures: &'r [String],
}

/// How many objects each thing happened to.
#[derive(Serialize, JsonSchema)]
struct Summary {
    changed: usize,
    added: usize,
    /// kubectl tells of a removal only under `--prune`.
    removed: usize,
    unchanged: usize,
    /// From `helm chant`, how many objects are `unobserved`, `missing`, `drifted`, `retained` or
    /// `skipped`, and how many fields are in each of the other lists.
    #[serde(flatten)]
    classes: BTreeMap<&'static str, usize>,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct Object<'r> {
    identity: Identity<'r>,
    /// Where it belongs, if the report covers several releases or environments.
    #[serde(skip_serializing_if = "Option::is_none")]
    within: Option<&'r str>,
    #[serde(flatten)]
    proposal: Option<Proposal>,
    #[serde(flatten)]
    sighting: Option<Sighting<'r>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    notes: Option<&'r [String]>,
    changes: Vec<Change>,
    /// How many changes a token budget left out.
    #[serde(skip_serializing_if = "Option::is_none")]
    changes_left_out: Option<usize>,
    #[serde(skip)]
    origins: &'r [Reconcile],
}

/// A change that is yet to be made.
#[derive(Serialize, JsonSchema)]
struct Proposal {
    action: Action,
    #[serde(flatten)]
    cost: Cost,
}

/// What a change costs.
#[derive(Clone, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Cost {
    pub disruption: Disruption,
    /// The reason for the disruption.
    pub disruption_detail: String,
    /// The paths that force it.
    disruption_because: Vec<String>,
}

impl From<&Verdict> for Cost {
    fn from(Verdict { disruption, reason, paths, .. }: &Verdict) -> Self {
        let disruption_because = paths.iter().map(Path::to_string).collect();
        Self { disruption: *disruption, disruption_detail: reason.to_string(), disruption_because }
    }
}

/// What was found in a cluster.
#[derive(Serialize, JsonSchema)]
struct Sighting<'r> {
    /// `unobserved`, `missing` or `drifted`. An aside has none.
    #[serde(skip_serializing_if = "Option::is_none")]
    verdict: Option<Class>,
    /// Its release, as `namespace/name`.
    release: &'r str,
    /// The address that was asked.
    queried: &'r str,
    /// Why it is unobserved: `no-credentials`, `forbidden`, `read-failed` or `timed-out`.
    #[serde(skip_serializing_if = "Option::is_none")]
    reason: Option<&'r str>,
    /// The server's words for that.
    #[serde(skip_serializing_if = "Option::is_none")]
    message: Option<&'r str>,
}

/// A Kubernetes object has `apiVersion`, `kind` and `name`. Anything else has `file`.
#[derive(Default, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct Identity<'r> {
    #[serde(skip_serializing_if = "Option::is_none")]
    api_version: Option<&'r str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    kind: Option<&'r str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    namespace: Option<&'r str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    name: Option<&'r str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    file: Option<&'r str>,
    /// Which one it is, counted from one, if several documents have this identity.
    #[serde(skip_serializing_if = "Option::is_none")]
    ordinal: Option<usize>,
}

/// The JSON Schema of the format.
pub fn json_schema() -> String {
    text(&schemars::schema_for!(Document))
}

pub fn render(report: &Report, max_tokens: Option<usize>) -> Result<String, TooFewTokens> {
    let document = |all: Vec<(Option<Class>, Object)>, truncated| {
        let classes = report.purpose().map_or(&[][..], Purpose::classes).iter().copied();
        let is_listed = |class: &Class| class.is_aside() && *class != Class::Routine;
        let mut asides: BTreeMap<_, _> =
            classes.clone().filter(is_listed).map(|class| (class.name(), Vec::new())).collect();
        let mut objects = Vec::new();
        for (class, object) in all {
            match class.filter(|class| class.is_aside()) {
                Some(class) => asides.entry(class.name()).or_default().push(object),
                None => objects.push(object),
            }
        }
        let count = |action| report.tally.count(action);
        let summary = Summary {
            changed: count(Action::Changed),
            added: count(Action::Added),
            removed: count(Action::Removed),
            unchanged: report.tally.unchanged,
            classes: classes.map(|class| (class.name(), report.tally.of_class(class))).collect(),
        };
        let (errors, warnings) = (&report.errors[..], &report.warnings[..]);
        let releases = report.preamble.as_ref().map(|preamble| &preamble.releases[..]);
        let preview = report.preamble.as_ref().filter(|it| it.purpose == Purpose::Preview);
        let (hooks, failures) = (&report.hooks[..], &report.failures[..]);
        let outlook = preview.map(|_| Outlook { hooks, failures });
        let notes = report.preamble.as_ref().map(|preamble| &preamble.notes[..]);
        let reconcile = objects.iter().flat_map(|object: &Object| object.origins);
        let reconcile = matches!(report.purpose(), Some(Purpose::Drift | Purpose::Environment))
            .then(|| reconcile.collect());
        let version = VERSION;
        text(&Document {
            version,
            summary,
            releases,
            inventory: report.inventory(),
            objects,
            asides,
            reconcile,
            outlook,
            notes,
            errors,
            warnings,
            truncated,
        })
    };
    let blocks = report.blocks.iter();
    let objects = blocks.map(|it| (it.class(), object(it, &it.body.leaves(), usize::MAX)));
    let whole = document(objects.collect(), None);
    let Some(limit) = max_tokens.map(Limit::tokens).filter(|limit| limit.share(&whole) > 1.0)
    else {
        return Ok(whole);
    };
    let sections = risk::ranked(report.blocks.iter().map(Section::whole).collect());
    let pieces: Vec<Piece> = sections.into_iter().map(piece).collect();
    budget::fit(&pieces, limit, |kept| {
        let objects = pieces.iter().zip(kept).filter_map(|(piece, kept)| {
            let most = match kept {
                Kept::Nothing => return None,
                Kept::Line => 0,
                Kept::Part(lines) => lines.matches("}\n").count(),
                Kept::Whole => usize::MAX,
            };
            let block = piece.section.blocks[0];
            Some((block.class(), object(block, &piece.section.ranked_leaves(), most)))
        });
        document(objects.collect(), Some(budget::shortfall(&pieces, kept)))
    })
}

/// To the budget, an object is its identity as a frame and then one line for each change.
fn piece((risk, section): (Risk, Section<'_>)) -> Piece<'_> {
    let leaves = section.ranked_leaves();
    let line = text(&object(section.blocks[0], &leaves, 0));
    let as_line = |change: Change| text(&change).trim_end().replace('\n', "\t") + "\n";
    let whole: String = leaves.iter().filter_map(change).map(as_line).collect();
    Piece { section, risk, frame: line.clone(), line, divisible: Some(whole.clone().into()), whole }
}

/// `block` with the `most` first changes of its `leaves`.
fn object<'r>(block: &'r Block, leaves: &[Unit], most: usize) -> Object<'r> {
    let mut changes = leaves.iter().filter_map(change);
    let identity = match &block.subject {
        Subject::Object(it) => Identity {
            api_version: Some(&block.api_version),
            kind: Some(&it.kind),
            namespace: Some(it.namespace.as_str()).filter(|namespace| !namespace.is_empty()),
            name: Some(&it.name),
            ..Identity::default()
        },
        Subject::Yaml(file) | Subject::OtherFile(file) => {
            Identity { file: Some(file), ..Identity::default() }
        }
    };
    Object {
        identity: Identity { ordinal: block.ordinal, ..identity },
        within: block.within.as_deref(),
        proposal: block
            .verdict
            .as_ref()
            .map(|it| Proposal { action: block.action, cost: it.into() }),
        sighting: block.found.as_ref().map(|found| Sighting {
            verdict: Some(found.class).filter(|class| !class.is_aside()),
            release: &found.release,
            queried: &found.queried,
            reason: found.failure.as_ref().map(|(reason, _)| *reason),
            message: found.failure.as_ref().map(|(_, words)| words.as_str()),
        }),
        notes: Some(&block.notes[..]).filter(|notes| !notes.is_empty()),
        changes: changes.by_ref().take(most).collect(),
        changes_left_out: Some(changes.count()).filter(|count| *count > 0),
        origins: &block.origins()[..block.origins().len().min(most)],
    }
}
