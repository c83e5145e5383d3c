//! How an environment's objects and releases stand against a snapshot.

mod live;
mod releases;

use std::collections::{BTreeMap, BTreeSet};

use crate::diff::{Pair, Sides, Subject};
use crate::kinds::Identity;
use crate::lifecycle::snapshot::{Rendered, Role};
use crate::lifecycle::{Environment, Member, ObjectRecord, Snapshot, Source};
use crate::report::{Inventory, Item, Standing};
use crate::yaml::Node;

const MASKED_CHANGE: &str = "it was written to, so a masked value may have changed";

/// An inventory, with the trees of what changed as far as they are known.
#[derive(Default)]
pub struct Changes {
    pub inventory: Inventory,
    pub pairs: Vec<Pair>,
    /// What keeps the two sides from being compared in full.
    pub errors: Vec<String>,
}

impl Changes {
    /// From one snapshot to another.
    pub fn between(old: &Snapshot, new: &Snapshot) -> Self {
        let mut changes = Self::default();
        changes.inventory.releases = releases::releases(old, new);
        let identities: BTreeSet<Identity> =
            old.objects.iter().chain(&new.objects).map(ObjectRecord::identity).collect();
        for identity in &identities {
            changes.add_object(identity, [old, new]);
        }
        for (side, snapshot) in [("old", old), ("new", new)] {
            changes.errors.extend(
                snapshot.index.errors.iter().map(|it| format!("in the {side} snapshot: {it}")),
            );
        }
        changes
    }

    fn add_object(&mut self, identity: &Identity, snapshots: [&Snapshot; 2]) {
        let records = snapshots.map(|snapshot| snapshot.object(identity));
        let Some(record) = records[1].or(records[0]) else { return };
        let [old, new] = records.map(|record| record.filter(|it| it.is_live()));
        let was_not_looked_for = |side: usize| {
            record.role == Role::Ambient
                && records[side].is_none()
                && !snapshots[side].index.depth.ambient
        };
        let mut item = match (old, new, records.iter().flatten().find_map(|it| it.reason.as_ref()))
        {
            (.., Some(reason)) => {
                self.errors.push(format!("{identity} was not read for one of the snapshots"));
                item(record, Standing::Unobserved).saying(reason)
            }
            (None, None, _) => return,
            _ if was_not_looked_for(1) => return,
            _ if was_not_looked_for(0) => item(record, Standing::NewlyObserved),
            (None, Some(_), _) => item(record, Standing::Added),
            (Some(_), None, _) => item(record, Standing::Removed),
            (Some(old), Some(new), _) if old.digest != new.digest => item(new, Standing::Changed),
            (Some(old), Some(new), _) if old.uid != new.uid => {
                item(new, Standing::Changed).saying("it was made anew")
            }
            (Some(old), Some(new), _) if old.stamp != new.stamp => {
                item(new, Standing::Changed).saying(MASKED_CHANGE)
            }
            _ => item(record, Standing::Unchanged),
        };
        if item.difference && item.detail.is_none() {
            item.has_block =
                self.add_pair(identity, [old, new].map(|it| it.map(|it| it.tree.as_ref())));
        }
        // A change in the clear must not hide a masked one beside it.
        if let (Some(old), Some(new), true) = (old, new, item.has_block)
            && old.stamp.is_some()
            && old.stamp != new.stamp
        {
            item.detail = Some(MASKED_CHANGE.into());
        }
        self.inventory.objects.push(item);
    }

    /// From the `sources` of the `last` snapshot to those of today.
    pub fn of_sources(
        environment: &Environment,
        last: &Snapshot,
        sources: &BTreeMap<String, Source>,
    ) -> Self {
        let mut changes = Self::default();
        let nothing = Source::default();
        for key in sources.keys().chain(last.sources.keys().filter(|it| !sources.contains_key(*it)))
        {
            let [old, new] = [&last.sources, sources].map(|side| side.get(key));
            let error = new.and_then(|it| it.error.clone()).or_else(|| {
                old?.error
                    .as_ref()
                    .map(|_| "it did not render for the snapshot; take a new one".into())
            });
            let standing = match (old, new, error) {
                (.., Some(error)) => {
                    changes.errors.push(format!("release {key}: {error}"));
                    Standing::Unobserved
                }
                _ => match (
                    changes.add_source(key, old.unwrap_or(&nothing), new.unwrap_or(&nothing)),
                    old,
                    new,
                ) {
                    (_, None, _) => Standing::Added,
                    (_, _, None) => Standing::Removed,
                    (true, ..) => Standing::Changed,
                    (false, ..) => Standing::Unchanged,
                },
            };
            changes.inventory.releases.push(Item::new(key.clone(), standing));
        }
        let chartless = environment.members.iter().filter(|it| it.spec.chart.is_none());
        for key in chartless.map(Member::key).filter(|key| !last.sources.contains_key(key)) {
            changes.errors.push(format!(
                "release {key} has no source to compare; name its chart in chant.yaml"
            ));
            changes.inventory.releases.push(Item::new(key, Standing::Unobserved));
        }
        changes
    }

    /// Whether the two sources differ.
    fn add_source(&mut self, release: &str, old: &Source, new: &Source) -> bool {
        let mut sides: BTreeMap<Identity, [Vec<&Rendered>; 2]> = BTreeMap::new();
        for (side, source) in [old, new].into_iter().enumerate() {
            source
                .objects
                .iter()
                .for_each(|it| sides.entry(it.identity()).or_default()[side].push(it));
        }
        let mut differs = false;
        for (identity, [olds, news]) in &sides {
            for both in (0..olds.len().max(news.len())).map(|nth| [olds.get(nth), news.get(nth)]) {
                let standing = match both {
                    [None, _] => Standing::Added,
                    [_, None] => Standing::Removed,
                    [Some(old), Some(new)] if old.digest != new.digest => Standing::Changed,
                    _ => Standing::Unchanged,
                };
                let mut item =
                    Item { release: Some(release.into()), ..Item::new(identity.key(), standing) };
                item.has_block = item.difference
                    && self.add_pair(identity, both.map(|it| it.map(|it| it.tree.as_ref())));
                differs |= item.difference;
                self.inventory.objects.push(item);
            }
        }
        differs
    }

    /// Adds the pair of two sides, each of which may be absent or have no tree. Says whether it could.
    fn add_pair(&mut self, identity: &Identity, sides: [Option<Option<&Node>>; 2]) -> bool {
        let sides = match sides {
            [Some(Some(old)), Some(Some(new))] => Sides::Both(old.clone(), new.clone()),
            [None, Some(Some(new))] => Sides::Added(new.clone()),
            [Some(Some(old)), None] => Sides::Removed(old.clone()),
            _ => return false,
        };
        self.pairs.push(Pair { subject: Subject::Object(identity.clone()), ordinal: None, sides });
        true
    }
}

fn item(record: &ObjectRecord, standing: Standing) -> Item {
    Item { release: record.release.clone(), ..Item::new(record.identity().key(), standing) }
}
