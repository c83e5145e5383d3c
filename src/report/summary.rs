//! A section in one line: `changed Deployment/shop/web: spec.replicas and 2 more`.

use super::entry::{Action, Block};
use super::fold::Section;
use crate::disruption::Disruption;

/// How many columns the paths in a line may take.
const PATH_COLUMNS: usize = 80;

/// The line of the summary format, which always gives the verdict.
pub fn with_verdict(section: &Section) -> String {
    let Some(block) = section.owner() else { return line(section) };
    let notes: String = block.notes.iter().map(|note| format!("; {note}")).collect();
    format!("{}{} # {}{notes}", name(block), changes(section), block.verdict)
}

/// The line that a section shrinks to under a budget.
pub fn line(section: &Section) -> String {
    match section.owner().map(|block| (block, block.verdict.disruption)) {
        Some((block, Disruption::InPlace | Disruption::Unknown)) => name(block) + &changes(section),
        Some((block, level)) => format!("{} ({}){}", name(block), level.name(), changes(section)),
        None => format!("the same change in {} objects{}", section.blocks.len(), changes(section)),
    }
}

fn name(block: &Block) -> String {
    format!("{} {}", block.action.name(), block.subject)
}

/// The riskiest paths that changed, and how many more did.
fn changes(section: &Section) -> String {
    let mut leaves = section.body.leaves();
    if section.blocks[0].action != Action::Changed || leaves.is_empty() {
        return String::new();
    }
    leaves.dedup_by(|next, kept| next.steps == kept.steps);
    leaves.sort_by_cached_key(|leaf| section.risk_of(leaf));
    let paths = leaves.iter().map(|leaf| leaf.path().to_string());
    let mut columns = 0;
    let fits = |path: &String| {
        columns += path.len();
        columns <= PATH_COLUMNS && !path.is_empty()
    };
    let paths: Vec<String> = paths.take_while(fits).collect();
    match (paths.len(), leaves.len() - paths.len()) {
        (0, 1) => ": 1 change".into(),
        (0, all) => format!(": {all} changes"),
        (_, 0) => format!(": {}", paths.join(", ")),
        (_, more) => format!(": {} and {more} more", paths.join(", ")),
    }
}
