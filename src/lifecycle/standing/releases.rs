//! A cluster's releases, from one snapshot to another.

use crate::lifecycle::{ReleaseRecord, Snapshot};
use crate::report::{Item, Standing};

pub fn releases(old: &Snapshot, new: &Snapshot) -> Vec<Item> {
    let only_old = old.index.releases.iter().filter(|it| new.release(&it.key()).is_none());
    let release = |record: &ReleaseRecord| {
        let item = |standing| Item::new(record.key(), standing);
        let state = format!("revision {}, {}", record.revision, record.status);
        let state = if record.declared { state } else { format!("{state}, not declared") };
        let [before, after] =
            [old, new].map(|it| it.sources.get(&record.key()).filter(|it| it.error.is_none()));
        let has_other_source =
            before.zip(after).is_some_and(|(before, after)| !before.is_like(after));
        match (old.release(&record.key()), new.release(&record.key())) {
            (None, _) if !old.covers(&record.namespace) => {
                item(Standing::NewlyObserved).saying(state)
            }
            (_, None) if !new.covers(&record.namespace) => item(Standing::Unobserved),
            (None, _) => item(Standing::Added).saying(state),
            (_, None) => item(Standing::Removed),
            (Some(old), Some(new)) => match how_changed(old, new, has_other_source) {
                Some(how) => item(Standing::Changed).saying(how),
                None => item(Standing::Unchanged),
            },
        }
    };
    new.index.releases.iter().chain(only_old).map(release).collect()
}

fn how_changed(old: &ReleaseRecord, new: &ReleaseRecord, has_other_source: bool) -> Option<String> {
    let change = |what: &str, old: &dyn ToString, new: &dyn ToString| {
        let (old, new) = (old.to_string(), new.to_string());
        (old != new).then(|| format!("{what}{old} to {new}"))
    };
    let chart = old
        .chart
        .as_ref()
        .zip(new.chart.as_ref())
        .and_then(|(old, new)| change("chart ", old, new));
    let is_anew = new.revision <= old.revision && old.uid != new.uid;
    let parts = [
        is_anew.then(|| "installed anew".into()),
        change("revision ", &old.revision, &new.revision),
        change("", &old.status, &new.status),
        chart,
        has_other_source.then(|| "its source differs".into()),
    ];
    Some(parts.into_iter().flatten().collect::<Vec<_>>().join(", ")).filter(|it| !it.is_empty())
}
