//! Takes a body apart into its changes, and puts some of them together again.

use super::Remark;
use super::row::{Body, Row};
use crate::yaml::path::{Path, Step};

/// A change that is shown whole or not at all: a value, or a list item that no key names.
pub struct Unit<'b> {
    /// The way to it, through its own key or place.
    pub steps: Vec<&'b Step>,
    pub body: &'b Body,
    pub is_header: bool,
    pub remark: Option<&'b Remark>,
}

impl Unit<'_> {
    pub fn path(&self) -> Path {
        Path { scope: None, steps: self.steps.iter().copied().cloned().collect() }
    }
}

/// What stays beside the chosen units.
#[derive(Clone, Copy, PartialEq)]
pub enum Surroundings {
    /// The header, and the context of those units.
    All,
    /// Only the keys of the list items on the way.
    Keys,
}

impl Row {
    fn is_unit(&self) -> bool {
        (self.body.rows().is_empty() || matches!(self.step, Step::Index(_))) && self.body.differs()
    }
}

impl Body {
    /// The units, in reading order.
    pub fn units(&self) -> Vec<Unit<'_>> {
        self.collect(Row::is_unit)
    }

    /// The smallest changes, in reading order. Unlike units, these lie inside any list item.
    pub fn leaves(&self) -> Vec<Unit<'_>> {
        self.collect(|row| row.body.rows().is_empty() && row.body.differs())
    }

    fn collect(&self, is_wanted: fn(&Row) -> bool) -> Vec<Unit<'_>> {
        fn walk<'b>(
            body: &'b Body,
            is_wanted: fn(&Row) -> bool,
            steps: &mut Vec<&'b Step>,
            found: &mut Vec<Unit<'b>>,
        ) {
            for row in body.rows() {
                steps.push(&row.step);
                if is_wanted(row) {
                    found.push(Unit {
                        steps: steps.clone(),
                        body: &row.body,
                        is_header: row.is_header,
                        remark: row.remark.as_deref(),
                    });
                } else {
                    walk(&row.body, is_wanted, steps, found);
                }
                steps.pop();
            }
        }
        let mut found = Vec::new();
        if self.rows().is_empty() && self.differs() {
            found.push(Unit { steps: Vec::new(), body: self, is_header: true, remark: None });
        }
        walk(self, is_wanted, &mut Vec::new(), &mut found);
        found
    }

    /// This body with only some of its units. `chosen` has an answer for each, in reading order.
    pub fn only(&self, mut chosen: impl Iterator<Item = bool>, surroundings: Surroundings) -> Self {
        self.filtered(&Step::AnyItem, &mut chosen, surroundings)
    }

    fn filtered(
        &self,
        step: &Step,
        chosen: &mut dyn Iterator<Item = bool>,
        around: Surroundings,
    ) -> Self {
        let rows = match self {
            Self::Fields(rows) | Self::Items(rows) => rows,
            Self::Json(tree) => return Self::Json(Box::new(tree.filtered(step, chosen, around))),
            _ => return self.clone(),
        };
        let is_key = |row: &Row| matches!(step, Step::Select(key) if key.iter().any(|(it, _)| row.step.as_key() == Some(it)));
        let mut has_change = false;
        let mut kept: Vec<Row> = Vec::new();
        for row in rows {
            let body = match row.is_unit() {
                true if chosen.next() == Some(true) => row.body.clone(),
                true => continue,
                false => row.body.filtered(&row.step, chosen, around),
            };
            let differs = body.differs();
            has_change |= differs;
            let is_context = row.body.rows().is_empty() || row.is_header;
            if differs || is_key(row) || (is_context && around == Surroundings::All) {
                let (step, remark) = (row.step.clone(), row.remark.clone());
                kept.push(Row { step, body, is_header: row.is_header, remark });
            }
        }
        kept.retain(|row| has_change || row.is_header || is_key(row));
        if matches!(self, Self::Fields(_)) { Self::Fields(kept) } else { Self::Items(kept) }
    }
}
