//! Renders one field's template with edits, and tells what became of the field.

use std::cell::Cell;

use super::field::Field;
use super::lab::{Lab, Stage};
use super::values::Values;
use crate::helm::Rendered;
use crate::report::Edit;
use crate::yaml::Node;
use crate::yaml::path::Step;

/// One hard field must not use up the time of the others.
const MAX_RENDERS: usize = 40;

pub struct Probe<'a> {
    pub lab: &'a Lab<'a>,
    pub stage: &'a Stage,
    pub values: &'a Values,
    pub field: &'a Field,
    pub renders: Cell<usize>,
}

impl Probe<'_> {
    /// What `edits` make of the declared value at `address`, unless it is lost or Helm fails.
    pub async fn value_after(&self, edits: &[Edit], address: &[Step]) -> Option<Node> {
        let object = self.field.object_in(&self.render(edits).await?)?;
        self.field.find(&object, address).cloned()
    }

    /// The first of `attempts` after which the field is as it is live.
    pub async fn first_to_keep(&self, attempts: Vec<Vec<Edit>>) -> Option<Vec<Edit>> {
        for edits in attempts {
            if self.render(&edits).await.is_some_and(|render| self.field.is_live_in(&render)) {
                return Some(edits);
            }
        }
        None
    }

    pub async fn render(&self, edits: &[Edit]) -> Option<Vec<Rendered>> {
        (!self.is_spent()).then(|| self.renders.update(|count| count + 1))?;
        self.lab.render(self.stage, &self.values.patch(edits)).await.ok()
    }

    pub fn is_spent(&self) -> bool {
        self.renders.get() >= MAX_RENDERS
    }
}
