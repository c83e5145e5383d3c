//! The live cluster against its declaration and the last snapshot.

use super::releases::releases;
use super::{Changes, MASKED_CHANGE, item};
use crate::cluster::Presence;
use crate::helm::Release;
use crate::lifecycle::snapshot::{Role, Verdict};
use crate::lifecycle::{Census, Environment, ObjectRecord, Snapshot};
use crate::report::{Inventory, Item, Standing};

impl Changes {
    /// The cluster `now`, which was made of `census`, against its declaration and the `last` snapshot.
    pub fn live(
        environment: &Environment,
        census: &Census,
        now: &Snapshot,
        last: Option<&Snapshot>,
    ) -> Self {
        let mut objects: Vec<Item> =
            now.objects.iter().map(|it| live_object(it, census, last)).collect();
        let gone = census.strays.iter().filter(|it| matches!(it.presence, Presence::Absent));
        let gone = gone.filter_map(|it| last?.object(&it.identity)).filter(|it| it.is_live());
        objects.extend(gone.map(|it| item(it, Standing::Disappeared)));

        let mut releases = releases(last.unwrap_or(now), now);
        for release in releases.iter_mut().filter(|_| last.is_none()) {
            // With nothing to compare them with, they are only counted.
            (release.standing, release.has_block) = (Standing::NewlyObserved, true);
        }
        for member in environment.members.iter().filter(|it| now.release(&it.key()).is_none()) {
            releases.retain(|item| item.name != member.key());
            releases.push(match now.covers(&member.namespace) {
                true => Item::new(member.key(), Standing::Missing)
                    .saying("it is declared, and not installed"),
                false => Item::new(member.key(), Standing::Unobserved),
            });
        }
        let unread =
            now.objects.iter().filter(|it| it.reason.is_some() && !is_surveyed(it, census));
        let unread = unread.map(|it| format!("{} could not be read", it.identity()));
        let errors = census.errors.iter().cloned().chain(unread).collect();
        Self { inventory: Inventory { objects, releases }, pairs: Vec::new(), errors }
    }
}

fn is_surveyed(record: &ObjectRecord, census: &Census) -> bool {
    !census
        .strays
        .iter()
        .any(|it| it.identity.name == record.name && it.identity == record.identity())
}

fn live_object(record: &ObjectRecord, census: &Census, last: Option<&Snapshot>) -> Item {
    let before = last.and_then(|last| last.object(&record.identity())).filter(|it| it.is_live());
    let with_block = |standing| Item { has_block: true, ..item(record, standing) };
    match (record.verdict, record.role, before) {
        (Verdict::Unobserved, ..) if is_surveyed(record, census) => {
            with_block(Standing::Unobserved)
        }
        (Verdict::Unobserved, ..) => {
            Item { detail: record.reason.clone(), ..item(record, Standing::Unobserved) }
        }
        (Verdict::Missing, _, Some(_)) => {
            with_block(Standing::Missing).saying("it has disappeared since the snapshot")
        }
        (Verdict::Missing, ..) => with_block(Standing::Missing),
        (Verdict::Drifted, ..) => with_block(Standing::Drifted),
        (_, Role::Orphan, _) => item(record, Standing::Orphan).saying(why_orphan(record, census)),
        (Verdict::Absent, _, Some(_)) => item(record, Standing::Disappeared),
        (Verdict::Present, _, None) if last.is_some() => item(record, Standing::NewlyObserved),
        (_, role, Some(before)) if before.digest != record.digest && role == Role::Ambient => {
            Item { difference: false, ..item(record, Standing::Changed).saying("it is ambient") }
        }
        // Only a Secret, since a workload's generation also moves with what is held or routine.
        (.., Some(before)) if before.stamp != record.stamp && record.kind == "Secret" => {
            Item { difference: false, ..item(record, Standing::Changed).saying(MASKED_CHANGE) }
        }
        _ => item(record, Standing::Unchanged),
    }
}

fn why_orphan(record: &ObjectRecord, census: &Census) -> String {
    let release = record.release.as_deref().unwrap_or_default();
    let is_kept = |it: &crate::lifecycle::strays::Stray| {
        it.identity == record.identity()
            && matches!(&it.presence, Presence::Live(live) if Release::is_kept(live))
    };
    let is_declared = census.survey.expectations.iter().any(|it| it.history.to_string() == release);
    let cause = match census.installed.find(release) {
        None => "is not installed",
        Some(_) if is_declared => "does not declare it",
        Some(_) => "is not in chant.yaml",
    };
    let policy =
        if census.strays.iter().any(is_kept) { "; helm.sh/resource-policy keeps it" } else { "" };
    format!("its release {release} {cause}{policy}")
}
