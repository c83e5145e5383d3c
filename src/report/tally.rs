//! The closing count: `5 changed (1 rolling, 2 unknown), 1 added, 12 unchanged`.

use std::fmt;

use super::entry::{Action, Block};
use crate::disruption::Disruption::{self, Destroy, Replace, Rolling, Unknown};

pub struct Tally {
    outcomes: Vec<(Action, Disruption)>,
    pub unchanged: usize,
    errors: usize,
}

impl Tally {
    pub fn of(blocks: &[Block], compared: usize, errors: usize) -> Self {
        let outcomes =
            blocks.iter().map(|block| (block.action, block.verdict.disruption)).collect();
        Self { outcomes, unchanged: compared - blocks.len(), errors }
    }

    pub fn count(&self, action: Action) -> usize {
        self.outcomes.iter().filter(|outcome| outcome.0 == action).count()
    }

    /// Whether the count says more than the blocks above it do.
    pub fn is_worth_printing(&self) -> bool {
        !self.outcomes.is_empty() && self.outcomes.len() + self.unchanged > 1
    }
}

/// Zeros are left out: without `--prune`, kubectl never tells of a removal, so `0 removed` would lie.
impl fmt::Display for Tally {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut parts = Vec::new();
        for action in [Action::Changed, Action::Added, Action::Removed] {
            let count = |level| self.outcomes.iter().filter(|it| **it == (action, level)).count();
            let levels = [Destroy, Replace, Rolling, Unknown].map(|it| (count(it), it.name()));
            parts.push(match counts(levels).as_str() {
                "" => (self.count(action), action.name().to_owned()),
                levels => (self.count(action), format!("{} ({levels})", action.name())),
            });
        }
        parts.push((self.unchanged, "unchanged".into()));
        parts.push((self.errors, if self.errors == 1 { "error" } else { "errors" }.into()));
        match counts(parts).as_str() {
            "" => out.write_str("0 objects"),
            counts => out.write_str(counts),
        }
    }
}

/// `2 rolling, 1 unknown`, without what there is none of.
pub fn counts(parts: impl IntoIterator<Item = (usize, impl fmt::Display)>) -> String {
    let parts = parts.into_iter().filter(|(count, _)| *count > 0);
    parts.map(|(count, what)| format!("{count} {what}")).collect::<Vec<_>>().join(", ")
}
