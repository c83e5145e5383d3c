//! Prints once what many objects share, such as the label that a new chart version sets on all.

use std::borrow::Cow;
use std::collections::BTreeMap;

use foldhash::HashMap;

use super::block::{Action, Block};
use super::options::Extent;
use super::row::Body;
use super::units::{Surroundings, Unit};
use super::{Class, Remark};
use crate::diff::Subject;
use crate::parallel;
use crate::yaml::path::Step;

/// How many objects must share a change for it to print once.
const MIN_SHARERS: usize = 4;

/// What prints under one separator: an object's own changes, or those that several share.
pub struct Section<'r> {
    pub blocks: Vec<&'r Block>,
    pub body: Cow<'r, Body>,
}

impl<'r> Section<'r> {
    pub fn whole(block: &'r Block) -> Self {
        Self { blocks: vec![block], body: Cow::Borrowed(&block.body) }
    }

    /// The one object that this section is about, unless it is shared.
    pub fn owner(&self) -> Option<&'r Block> {
        match self.blocks[..] {
            [block] => Some(block),
            _ => None,
        }
    }
}

/// The objects' own sections, and then the shared ones.
pub fn sections(blocks: &[Block], extent: Extent) -> Vec<Section<'_>> {
    if extent != Extent::Short || blocks.len() < MIN_SHARERS {
        return blocks.iter().map(Section::whole).collect();
    }
    let (changes_of, holders) = distinct_changes(blocks);
    let is_shared =
        |change: &Option<usize>| change.is_some_and(|it| holders[it].len() >= MIN_SHARERS);

    let own_sections =
        parallel::map(blocks.iter().zip(&changes_of).collect(), |(block, changes)| {
            if !changes.iter().any(is_shared) {
                return Some(Section::whole(block));
            }
            let has_more_to_say =
                block.disruptive_verdict().is_some() || block.comments().next().is_some();
            (has_more_to_say || !changes.iter().all(is_shared)).then(|| {
                let own =
                    block.body.only(changes.iter().map(|it| !is_shared(it)), Surroundings::All);
                Section { blocks: vec![block], body: Cow::Owned(own) }
            })
        });
    let mut sections: Vec<Section> = own_sections.into_iter().flatten().collect();

    // Changes that the same objects share stand together. Each list of changes ascends.
    let mut groups: BTreeMap<&[usize], Vec<usize>> = BTreeMap::new();
    for (change, sharers) in holders.iter().enumerate().filter(|(_, it)| it.len() >= MIN_SHARERS) {
        groups.entry(sharers).or_default().push(change);
    }
    let mut groups: Vec<_> = groups.into_iter().collect();
    groups.sort_by_key(|(sharers, _)| std::cmp::Reverse(sharers.len()));
    sections.extend(groups.into_iter().map(|(sharers, group)| {
        let is_in_group =
            |change: &Option<usize>| change.is_some_and(|it| group.binary_search(&it).is_ok());
        let chosen = changes_of[sharers[0]].iter().map(is_in_group);
        let body = Cow::Owned(blocks[sharers[0]].body.only(chosen, Surroundings::Keys));
        Section { blocks: sharers.iter().map(|&place| &blocks[place]).collect(), body }
    }));
    sections.sort_by_key(|section| section.blocks[0].class());
    sections
}

/// Numbers the distinct changes. Returns the number of each block's units, where they may fold,
/// and for each number the blocks that hold it.
fn distinct_changes(blocks: &[Block]) -> (Vec<Vec<Option<usize>>>, Vec<Vec<usize>>) {
    type Shown<'b> = (Option<Class>, Vec<&'b Step>, &'b Body, Option<&'b Remark>);
    let mut numbers: HashMap<Shown, usize> = HashMap::default();
    let mut holders: Vec<Vec<usize>> = Vec::new();
    let mut changes_of = vec![Vec::new(); blocks.len()];
    for (place, block) in blocks.iter().enumerate().filter(|(_, block)| may_share(block)) {
        for mut unit in block.body.units() {
            let number = may_fold(&unit).then(|| {
                // The place of an item is not printed, so it does not set two changes apart.
                if let Some(step @ Step::Index(_)) = unit.steps.last_mut() {
                    *step = &Step::AnyItem;
                }
                *numbers.entry((block.class(), unit.steps, unit.body, unit.remark)).or_insert_with(
                    || {
                        holders.push(Vec::new());
                        holders.len() - 1
                    },
                )
            });
            // An item that one object gains twice is shared once, and its own once.
            let number = number.filter(|&number| holders[number].last() != Some(&place));
            number.into_iter().for_each(|number| holders[number].push(place));
            changes_of[place].push(number);
        }
    }
    (changes_of, holders)
}

fn may_share(block: &Block) -> bool {
    matches!(block.subject, Subject::Object(_))
        && block.action == Action::Changed
        && block.ordinal.is_none()
        && block.planned.is_none()
}

/// Masked values look alike whether or not they are.
fn may_fold(unit: &Unit) -> bool {
    // `false` in a list of arguments means nothing without the flag before it.
    let is_bare_item = matches!(unit.steps.last(), Some(Step::Index(_)))
        && matches!(unit.body, Body::Replaced(_, new) if !new.as_str().is_some_and(|it| it.contains('=')));
    !unit.is_header
        && !is_bare_item
        && !matches!(unit.body, Body::Moved { .. })
        && !unit.body.has_mask()
}
