//! Workloads that will go on with an old ConfigMap or Secret.

use foldhash::HashMap;

use super::Entry;
use crate::diff::Subject;
use crate::disruption::Configuration;
use crate::kinds::{Identity, configuration_of};

/// A changed ConfigMap or Secret, or a workload that may read one. Only `shown` is ever printed.
pub struct Link {
    pub identity: Identity,
    pub shown: Subject,
    pub configuration: Configuration,
}

/// Notes, on each changed ConfigMap and Secret, the workloads that read it and will not restart.
pub fn note_stale_consumers(entries: &mut [Entry]) {
    let links =
        || entries.iter().enumerate().filter_map(|(place, it)| Some((place, it.link.as_deref()?)));
    let mut changed: HashMap<(&str, &str), Vec<(usize, &str)>> = HashMap::default();
    for (place, Link { identity, configuration, .. }) in links() {
        if matches!(configuration, Configuration::Changed) {
            let name = (identity.kind.as_str(), identity.name.as_str());
            changed.entry(name).or_default().push((place, &identity.namespace));
        }
    }
    let mut consumers: HashMap<usize, Vec<String>> = HashMap::default();
    for (_, Link { identity, shown, configuration }) in links().filter(|_| !changed.is_empty()) {
        let Configuration::KeptBy(workload) = configuration else { continue };
        for name in configuration_of(identity, workload) {
            for &(place, namespace) in changed.get(&name).into_iter().flatten() {
                // A render may name the namespace on some objects and leave it to Helm on others.
                if namespace == identity.namespace || [namespace, &identity.namespace].contains(&"")
                {
                    consumers.entry(place).or_default().push(shown.to_string());
                }
            }
        }
    }
    for (place, names) in consumers {
        if let Some(block) = &mut entries[place].block {
            block.notes.push(format!("read by {}, which will not restart", names.join(", ")));
        }
    }
}
