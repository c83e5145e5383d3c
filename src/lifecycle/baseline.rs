//! Drift that a team has accepted. This is a stored format, as a snapshot is.
//!
//! An acceptance is bound to both values. A masked value cannot be stored, so its acceptance is
//! bound to the object's stamp, and ends with the next write to the object.

use foldhash::{HashMap, HashSet};
use serde::{Deserialize, Serialize};

use super::record::{Files, read_versioned};
use super::snapshot::stamp_of;
use super::{Branch, Census, Result, Topic};
use crate::diff::Leaf;
use crate::drift::{Checked, Deviation};
use crate::kinds::without_server_fields;
use crate::report::{Class, Storable, StorageMasks, json_text};
use crate::yaml::path::{Path, Step};
use crate::yaml::{Node, Text, Value};

const VERSION: u64 = 1;
const FILE: &str = "index.json";

#[derive(Serialize, Deserialize)]
pub struct Baseline {
    version: u64,
    pub accepted: Vec<Acceptance>,
}

/// One accepted field.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Acceptance {
    /// As `namespace/name`.
    release: Text,
    /// The API group of the object.
    group: Text,
    /// `Kind/namespace/name`, or `cluster:Kind/name`.
    object: String,
    path: String,
    /// Its masked value in the release.
    declared: Option<Node>,
    /// Its masked live value, unless it was removed.
    value: Option<Node>,
    #[serde(skip_serializing_if = "Option::is_none")]
    stamp: Option<String>,
}

/// One object's two sides, as they are and as they may be stored.
struct Sides<'c> {
    release: &'c Text,
    group: &'c Text,
    object: String,
    live: &'c Node,
    stored_live: Storable,
    stored_declared: Storable,
}

impl Baseline {
    /// The latest baseline of `environment`, which may be empty.
    pub fn read(branch: &Branch, environment: &str) -> Result<Self> {
        match branch.latest(environment, Topic::Baseline)? {
            Some(record) => {
                read_versioned(&record, &branch.files(&record, |_| true)?, FILE, VERSION)
            }
            None => Ok(Self::default()),
        }
    }

    pub fn files(&self) -> Files {
        Files::from([(FILE.into(), json_text(self).into_bytes())])
    }

    /// A baseline that accepts the drift in `census`. Where that cannot tell, ours stands.
    pub fn updated(&self, census: &Census, masks: &StorageMasks, excludes: &[Path]) -> Self {
        let (mut accepted, mut compared) = (Vec::new(), HashSet::default());
        for object in &census.survey.objects {
            if object.inspection.verdict().is_none_or(|it| it.class != Class::Unobserved) {
                compared.insert(object.inspection.identity.key());
            }
            let Some((sides, deviations)) =
                Sides::of(object, masks).zip(object.deviations.as_ref())
            else {
                continue;
            };
            for Deviation { leaf, .. } in deviations.iter().filter(|it| it.class == Class::Drifted)
            {
                // Nobody has seen what is excluded, so nobody accepts it now.
                let acceptance = sides.acceptance(leaf);
                if !leaf.is_within(excludes, &deviations.declared)
                    || self.accepted.contains(&acceptance)
                {
                    accepted.push(acceptance);
                }
            }
        }
        let unseen = |it: &&Acceptance| {
            !compared.contains(&it.object) && !census.has_dropped(&it.release, &it.object)
        };
        accepted.extend(self.accepted.iter().filter(unseen).cloned());
        accepted.sort_by(|a, b| (&a.object, &a.path).cmp(&(&b.object, &b.path)));
        Self { version: VERSION, accepted }
    }

    /// Turns the drift that it accepts into an aside, and notes on other drift what it accepted there.
    pub fn apply(&self, objects: &mut [Checked], masks: &StorageMasks, excludes: &[Path]) {
        let mut by_object: HashMap<&str, Vec<&Acceptance>> = HashMap::default();
        self.accepted.iter().for_each(|it| by_object.entry(&it.object).or_default().push(it));
        for object in objects {
            let Some(accepted) = by_object.get(object.inspection.identity.key().as_str()) else {
                continue;
            };
            let Some((sides, deviations)) =
                Sides::of(object, masks).zip(object.deviations.as_ref())
            else {
                continue;
            };
            let drifted = deviations.iter().filter(|it| it.class == Class::Drifted);
            let today: Vec<Acceptance> = drifted.map(|it| sides.acceptance(&it.leaf)).collect();
            let drifted = object.deviations.iter_mut().flat_map(|it| &mut it.all).flatten();
            for (deviation, today) in drifted.filter(|it| it.class == Class::Drifted).zip(today) {
                let here = || {
                    accepted
                        .iter()
                        .filter(|it| (&it.group, &it.path) == (&today.group, &today.path))
                };
                match here().next() {
                    _ if here().any(|it| **it == today) => deviation.class = Class::Accepted,
                    Some(before)
                        if (&before.value, &before.stamp) == (&today.value, &today.stamp) =>
                    {
                        deviation
                            .remark
                            .notes
                            .push("accepted once, against another declared value".into());
                    }
                    Some(before) if before.stamp.is_some() || today.stamp.is_some() => {
                        deviation
                            .remark
                            .notes
                            .push("accepted once, but the object was written to since".into());
                    }
                    Some(before) => {
                        deviation.remark.accepted =
                            Some(before.value.clone().unwrap_or(Value::Null.into()))
                    }
                    None => {}
                }
            }
            object.review(excludes);
        }
    }
}

impl Default for Baseline {
    fn default() -> Self {
        Self { version: VERSION, accepted: Vec::new() }
    }
}

impl<'c> Sides<'c> {
    fn of(object: &'c Checked, masks: &StorageMasks) -> Option<Self> {
        let (live, deviations, identity) =
            (object.live.as_ref()?, object.deviations.as_ref()?, &object.inspection.identity);
        let (stored_live, stored_declared) =
            (masks.cover(&without_server_fields(live)), masks.cover(&deviations.declared));
        Some(Self {
            release: &object.inspection.release,
            group: &identity.group,
            object: identity.key(),
            live,
            stored_live,
            stored_declared,
        })
    }

    fn acceptance(&self, leaf: &Leaf) -> Acceptance {
        let stored = |side: &Option<Node>, root: &Storable| {
            side.as_ref().and_then(|_| leaf.find_in(root.root())).cloned()
        };
        let (declared, value) =
            (stored(&leaf.old, &self.stored_declared), stored(&leaf.new, &self.stored_live));
        // The way is lost if an item on it has a masked key, which the path must not give away.
        let is_found = if leaf.new.is_some() { value.is_some() } else { declared.is_some() };
        let step = |step: &Step| {
            if is_found || step.as_key().is_some() { step.clone() } else { Step::AnyItem }
        };
        let is_exact = is_found
            && !leaf.is_move
            && leaf.new.as_ref().is_none_or(|_| value.as_ref() == leaf.find_in(self.live));
        Acceptance {
            release: self.release.clone(),
            group: self.group.clone(),
            object: self.object.clone(),
            path: Path { scope: None, steps: leaf.steps.iter().map(step).collect() }.to_string(),
            declared,
            value,
            stamp: (!is_exact).then(|| stamp_of(self.live, leaf.keys().next() == Some("metadata"))),
        }
    }
}
