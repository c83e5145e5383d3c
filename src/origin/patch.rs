//! The values file that keeps a release's drift.

use super::effects::Baseline;
use super::field::Field;
use crate::report::{Edit, Inspection, Options, Origin};
use crate::yaml::Node;

/// The values that keep what can be kept.
pub struct ValuesPatch {
    /// A mapping that holds no secret, to be given after the release's other values.
    pub values: Node,
    /// What it leaves out and why, and what else it moves.
    pub warnings: Vec<String>,
}

/// A drifted field with all that is known of it.
pub(super) struct Traced<'a> {
    pub inspection: &'a Inspection,
    pub origin: &'a Origin,
    pub field: Option<&'a Field>,
}

impl ValuesPatch {
    pub(super) async fn of(
        all: &[Traced<'_>],
        baseline: Option<&Baseline<'_>>,
        options: &Options,
    ) -> Self {
        let mut warnings = Vec::new();
        let mut warn = |it: &Traced, words: &str| {
            warnings.push(format!("{}: {words}", it.origin.name(it.inspection, options)))
        };
        let mut kept: Vec<(&Traced, &Field, &[Edit])> = Vec::new();
        for traced in all {
            match (traced.field, traced.origin.shown_remedy(traced.inspection, options)) {
                (Some(field), Ok(remedy)) => kept.push((traced, field, &remedy.edits)),
                (_, why) => {
                    warn(traced, &format!("left out, as {}", why.err().unwrap_or_default()))
                }
            }
        }
        // Each edit holds alone, but two fields may need different values of one key.
        let values = loop {
            let Some(baseline) = baseline.filter(|_| !kept.is_empty()) else {
                break Node::empty_map();
            };
            let edits = || kept.iter().flat_map(|(.., edits)| *edits);
            let render = baseline.render_with(&baseline.stage, edits()).await;
            let is_lost = |(_, field, _): &(_, &Field, _)| {
                render.as_ref().is_none_or(|it| !field.is_live_in(it))
            };
            match kept.iter().position(is_lost) {
                Some(place) => {
                    warn(kept.remove(place).0, "left out, as it clashes with another edit")
                }
                None => break baseline.values.patch(edits()),
            }
        };
        for (traced, ..) in kept {
            traced
                .origin
                .side_effects(options)
                .iter()
                .for_each(|words| warn(traced, &format!("kept, which {words}")));
        }
        Self { values, warnings }
    }
}
