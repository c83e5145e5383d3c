//! The closing count: `5 changed (1 rolling, 2 unknown), 1 added, 12 unchanged`.

use std::fmt;

use super::block::{Action, Block};
use super::{Class, Entry, Operation, counts};
use crate::disruption::Disruption::{self, Destroy, InPlace, Replace, Rolling, Unknown};

pub struct Tally {
    outcomes: Vec<(Action, Disruption)>,
    /// For each class, how many objects have that verdict or how many fields are such an aside.
    classes: [usize; Class::ALL.len()],
    /// In a plan, each object's action and what it costs.
    operations: Vec<(Operation, Option<Disruption>)>,
    pub unchanged: usize,
    errors: usize,
}

impl Tally {
    pub fn of(entries: &[Entry], errors: usize) -> Self {
        let blocks = || entries.iter().flat_map(|entry| entry.block.iter().chain(&entry.asides));
        let outcome = |block: &Block| Some((block.action, block.disruption()?));
        let mut classes = [0; Class::ALL.len()];
        for (block, class) in blocks().filter_map(|block| Some((block, block.class()?))) {
            classes[class as usize] +=
                if class.is_about_fields() { block.field_count() } else { 1 };
        }
        classes[Class::Routine as usize] += entries.iter().map(|it| it.routine).sum::<usize>();
        let is_counted = |block: &Block| block.class().is_none_or(|it| !it.is_about_fields());
        let is_unchanged =
            |entry: &&Entry| !entry.block.iter().chain(&entry.asides).any(is_counted);
        let idle = entries.iter().filter_map(|entry| entry.outlook.as_ref()?.idle.as_ref());
        let planned = blocks().filter_map(|block| block.planned.as_deref()).chain(idle);
        Self {
            outcomes: blocks().filter_map(outcome).collect(),
            classes,
            operations: planned
                .map(|it| (it.action, it.cost.as_ref().map(|it| it.disruption)))
                .collect(),
            unchanged: entries.iter().filter(is_unchanged).count(),
            errors,
        }
    }

    pub fn count(&self, action: Action) -> usize {
        self.outcomes.iter().filter(|outcome| outcome.0 == action).count()
    }

    pub fn of_class(&self, class: Class) -> usize {
        self.classes[class as usize]
    }

    pub fn of_operation(&self, operation: Operation) -> usize {
        self.operations.iter().filter(|it| it.0 == operation).count()
    }

    /// `1 create, 2 update, 9 noop; disruption: 1 rolling, 1 in-place`.
    fn write_plan(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(&counts(Operation::ALL.map(|it| (self.of_operation(it), it.name()))))?;
        let count = |level| self.operations.iter().filter(|it| it.1 == Some(level)).count();
        let levels = [Destroy, Replace, Rolling, Unknown, InPlace].map(|it| (count(it), it.name()));
        match counts(levels).as_str() {
            "" => write!(out, "; no disruption{}", self.errors()),
            levels => write!(out, "; disruption: {levels}{}", self.errors()),
        }
    }

    fn classes(&self, are_fields: bool) -> impl Iterator<Item = (usize, String)> {
        let classes = Class::ALL.into_iter().filter(move |it| it.is_about_fields() == are_fields);
        classes.map(|class| (self.of_class(class), class.name().to_owned()))
    }

    /// `; fields: 2 held`, if there are any.
    pub fn fields(&self) -> String {
        match counts(self.classes(true)).as_str() {
            "" => String::new(),
            fields => format!("; fields: {fields}"),
        }
    }

    /// `; errors: 2`, if there are any.
    pub fn errors(&self) -> String {
        if self.errors == 0 { String::new() } else { format!("; errors: {}", self.errors) }
    }

    /// Whether the count says more than the blocks above it do.
    pub fn is_worth_printing(&self) -> bool {
        !self.outcomes.is_empty() && self.outcomes.len() + self.unchanged > 1
    }
}

/// Zeros are left out: without `--prune`, kubectl never tells of a removal, so `0 removed` would lie.
impl fmt::Display for Tally {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        if !self.operations.is_empty() {
            return self.write_plan(out);
        }
        let mut parts = Vec::new();
        for action in [Action::Changed, Action::Added, Action::Removed] {
            let count = |level| self.outcomes.iter().filter(|it| **it == (action, level)).count();
            let levels = [Destroy, Replace, Rolling, Unknown].map(|it| (count(it), it.name()));
            parts.push(match counts(levels).as_str() {
                "" => (self.count(action), action.name().to_owned()),
                levels => (self.count(action), format!("{} ({levels})", action.name())),
            });
        }
        parts.extend(self.classes(false));
        parts.push((self.unchanged, "unchanged".into()));
        parts.push((self.errors, if self.errors == 1 { "error" } else { "errors" }.into()));
        match counts(parts).as_str() {
            "" => out.write_str("0 objects"),
            objects => write!(out, "{objects}{}", self.fields()),
        }
    }
}
