//! Finds what controllers have made for some objects, by following `ownerReferences` down.

use foldhash::{HashMap, HashSet};
use futures_util::future::join_all;

use super::{Cluster, Query, Unobserved, escaped};
use crate::kinds::{Identity, uid_of};
use crate::yaml::Text;

/// The API group, the kind and the path of what workloads and operators commonly make. Secrets are
/// not among them, since Helm's records would be most of that list.
const KINDS: &[[&str; 3]] = &[
    ["", "ConfigMap", "configmaps"],
    ["", "PersistentVolumeClaim", "persistentvolumeclaims"],
    ["", "Pod", "pods"],
    ["", "Service", "services"],
    ["apps", "ControllerRevision", "controllerrevisions"],
    ["apps", "DaemonSet", "daemonsets"],
    ["apps", "Deployment", "deployments"],
    ["apps", "ReplicaSet", "replicasets"],
    ["apps", "StatefulSet", "statefulsets"],
    ["batch", "Job", "jobs"],
    ["discovery.k8s.io", "EndpointSlice", "endpointslices"],
];

/// An object that another owns.
#[derive(Clone, Debug)]
pub struct Child {
    /// Which one it is.
    pub identity: Identity,
    /// The one that owns it.
    pub owner: Identity,
    /// The address of the list that it was in.
    pub queried: String,
}

/// The descendants of some objects.
#[derive(Debug, Default)]
pub struct Children {
    /// Each after its owner.
    pub found: Vec<Child>,
    /// The kinds that could not be listed, each as `Kind/namespace`.
    pub unobserved: Vec<(String, Unobserved)>,
}

impl Cluster {
    /// The descendants of the `objects` that have these `uid`s, in the namespaces of those.
    pub async fn children(&self, objects: &[(&Identity, Text)]) -> Children {
        let mut namespaces: Vec<&Text> = objects.iter().map(|(it, _)| &it.namespace).collect();
        namespaces.retain(|namespace| !namespace.is_empty());
        namespaces.sort();
        namespaces.dedup();
        let places = || namespaces.iter().flat_map(|it| KINDS.iter().map(move |kind| (*it, kind)));
        let lists = places().map(|(namespace, kind)| async move {
            let path = &collection(namespace, kind);
            self.list(Query { path, labels: "", is_metadata_only: true }).await
        });

        let mut children = Children::default();
        let mut by_owner: HashMap<Text, Vec<(Identity, Text, String)>> = HashMap::default();
        for ((namespace, place @ &[group, kind, _]), list) in places().zip(join_all(lists).await) {
            let failed = |it| children.unobserved.push((format!("{kind}/{namespace}"), it));
            for object in list.map_err(failed).unwrap_or_default() {
                let name = object.str_at(&["metadata", "name"]).unwrap_or_default().into();
                let queried = collection(namespace, place);
                let (group, kind, namespace) = (group.into(), kind.into(), namespace.clone());
                let child = (Identity { group, kind, namespace, name }, uid_of(&object), queried);
                for owner in object.items_at(&["metadata", "ownerReferences"]) {
                    let owner = owner.str_at(&["uid"]).unwrap_or_default().into();
                    by_owner.entry(owner).or_default().push(child.clone());
                }
            }
        }
        let mut seen: HashSet<Text> = objects.iter().map(|(_, uid)| uid.clone()).collect();
        let mut owners: Vec<_> =
            objects.iter().rev().map(|(it, uid)| ((*it).clone(), uid.clone())).collect();
        while let Some((owner, uid)) = owners.pop() {
            for (identity, uid, queried) in by_owner.remove(&uid).unwrap_or_default() {
                if seen.insert(uid.clone()) {
                    children.found.push(Child {
                        identity: identity.clone(),
                        owner: owner.clone(),
                        queried,
                    });
                    owners.push((identity, uid));
                }
            }
        }
        children
    }
}

fn collection(namespace: &str, [group, _, plural]: &[&str; 3]) -> String {
    let api = if group.is_empty() { "/api".to_owned() } else { format!("/apis/{group}") };
    format!("{api}/v1/namespaces/{}/{plural}", escaped(namespace))
}
