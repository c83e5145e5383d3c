//! A section in one line: `changed Deployment/shop/web: spec.replicas and 2 more`.

use super::block::{Action, Block};
use super::fold::Section;
use super::risk::Risk;
use crate::disruption::Verdict;

/// How many columns the paths in a line may take.
const PATH_COLUMNS: usize = 80;

/// The line of the summary format, which always gives the verdict or the holders.
pub fn with_verdict(block: &Block) -> String {
    let mut comments = Vec::from_iter(block.verdict.as_ref().map(Verdict::to_string));
    comments.extend(block.found.as_ref().and_then(|found| Some(found.failure.as_ref()?.0.into())));
    for remark in Section::whole(block).ranked_leaves().iter().filter_map(|leaf| leaf.remark) {
        let remark = remark.to_string().trim_start_matches(['!', ' ']).to_owned();
        if !remark.is_empty() && !comments.contains(&remark) {
            comments.push(remark);
        }
    }
    comments.extend(block.notes.iter().cloned());
    let line = name(block) + &changes(&Section::whole(block));
    if comments.is_empty() { line } else { format!("{line} # {}", comments.join("; ")) }
}

/// The line that a section shrinks to under a budget. The shorter it is, the more can be named.
pub fn line(section: &Section, risk: Risk) -> String {
    let Some(block) = section.owner() else {
        return format!("the same change in {} objects{}", section.blocks.len(), changes(section));
    };
    let mut line = name(block);
    if let Some(verdict) = block.disruptive_verdict() {
        line.extend([" (", verdict.disruption.name(), ")"]);
    }
    if risk.is_urgent() { line + &changes(section) } else { line }
}

fn name(block: &Block) -> String {
    format!("{} {}", block.word(), block.subject)
}

/// The riskiest paths that changed, and how many more did.
fn changes(section: &Section) -> String {
    let mut leaves = section.ranked_leaves();
    if section.blocks[0].action != Action::Changed || leaves.is_empty() {
        return String::new();
    }
    leaves.dedup_by(|next, kept| next.steps == kept.steps);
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
