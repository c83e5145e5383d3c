//! Reads the live version of many objects at once.
//!
//! One list is cheaper than many gets, but it may be forbidden, and it misses an object whose
//! labels were edited. So a list only saves work: what it does not bring is asked for by name.

use foldhash::{HashMap, HashSet};
use futures_util::future::join_all;

use super::discovery::version_path;
use super::{Cluster, Query, Resource, Unobserved, escaped};
use crate::kinds::Identity;
use crate::yaml::{Node, Text};

/// Fewer objects of one kind are read by name.
const WORTH_A_LIST: usize = 6;
/// A list goes on while one in this many of its objects is wanted.
const MAX_WASTE: usize = 8;

/// What a read found.
#[derive(Clone, Debug)]
pub struct Observation {
    /// The object, with the namespace that it has on the server.
    pub identity: Identity,
    /// The address that was asked.
    pub queried: String,
    /// The answer.
    pub presence: Presence,
}

/// Whether an object is there.
#[derive(Clone, Debug)]
pub enum Presence {
    /// It is, like this.
    Live(Node),
    /// The server says that it is not.
    Absent,
    /// We cannot tell.
    Unobserved(Unobserved),
}

impl Presence {
    /// The object, if it is there.
    pub fn into_live(self) -> Option<Node> {
        match self {
            Self::Live(live) => Some(live),
            Self::Absent | Self::Unobserved(_) => None,
        }
    }
}

/// An object to read, with where it should be.
struct Wanted<'a> {
    place: usize,
    identity: Identity,
    declared: &'a Node,
}

impl Cluster {
    /// An observation for each of `objects`, which are manifests with their identities.
    pub async fn observe(&self, objects: &[(&Identity, &Node)]) -> Vec<Observation> {
        let mut kinds: HashMap<(&str, &str), Vec<Wanted>> = HashMap::default();
        for (place, &(identity, declared)) in objects.iter().enumerate() {
            let api_version = declared.str_at(&["apiVersion"]).unwrap_or_default();
            let wanted = kinds.entry((api_version, &identity.kind)).or_default();
            wanted.push(Wanted { place, identity: identity.clone(), declared });
        }
        let reads = kinds.into_iter().map(|(kind, wanted)| self.observe_kind(kind, wanted));
        let mut observations: Vec<_> = join_all(reads).await.into_iter().flatten().collect();
        observations.sort_by_key(|(place, _)| *place);
        observations.into_iter().map(|(_, observation)| observation).collect()
    }

    async fn observe_kind(
        &self,
        (api_version, kind): (&str, &str),
        mut wanted: Vec<Wanted<'_>>,
    ) -> Vec<(usize, Observation)> {
        let resource = match self.resource(api_version, kind).await {
            Ok(Some(resource)) => resource,
            no_resource => {
                let presence = no_resource.map_or_else(Presence::Unobserved, |_| Presence::Absent);
                let observe = |Wanted { place, identity, .. }| {
                    let (queried, presence) = (version_path(api_version), presence.clone());
                    (place, Observation { identity, queried, presence })
                };
                return wanted.into_iter().map(observe).collect();
            }
        };
        if !resource.is_namespaced {
            wanted.iter_mut().for_each(|it| it.identity.namespace = Text::default());
        }
        let (listed, resource) = (&self.listed(&resource, &wanted).await, &resource);
        let observe = |Wanted { place, identity, .. }| async move {
            let collection = resource.collection(&identity.namespace);
            let queried = format!("{collection}/{}", escaped(&identity.name));
            let presence = match listed.get(&identity) {
                Some(live) => Presence::Live(live.clone()),
                None => self.presence(&queried, &identity).await,
            };
            (place, Observation { identity, queried, presence })
        };
        join_all(wanted.into_iter().map(observe)).await
    }

    async fn presence(&self, path: &str, identity: &Identity) -> Presence {
        match self.get(path).await {
            Ok(Some(live)) if Identity::of(&live).as_ref() == Some(identity) => {
                Presence::Live(live)
            }
            Ok(Some(_)) => Presence::Unobserved(Unobserved::failed("the answer is another object")),
            Ok(None) => Presence::Absent,
            Err(unobserved) => Presence::Unobserved(unobserved),
        }
    }

    /// Those of `wanted` that a list of their common labels brings.
    async fn listed(&self, resource: &Resource, wanted: &[Wanted<'_>]) -> HashMap<Identity, Node> {
        let mut found = HashMap::default();
        let labelled: Vec<&Wanted> = wanted.iter().filter(|it| !labels(it).is_empty()).collect();
        // Strangers among CRDs would be megabytes each.
        if labelled.len() < WORTH_A_LIST || resource.collection("").ends_with("definitions") {
            return found;
        }
        let is_common =
            |label: &&(Text, Node)| labelled.iter().all(|it| labels(it).contains(label));
        let common = labels(labelled[0]).iter().filter(is_common);
        let terms = common.filter_map(|(key, value)| Some(format!("{key}={}", value.as_str()?)));
        let selector = terms.collect::<Vec<_>>().join(",");
        if selector.is_empty() {
            return found;
        }
        let namespace = &labelled[0].identity.namespace;
        let is_one_namespace = labelled.iter().all(|it| it.identity.namespace == *namespace);
        let path = resource.collection(if is_one_namespace { namespace } else { "" });

        let identities: HashSet<&Identity> = labelled.iter().map(|it| &it.identity).collect();
        let mut seen = 0;
        let keep_wanted = |page: Vec<Node>| {
            seen += page.len();
            let page = page.into_iter().filter_map(|live| Some((Identity::of(&live)?, live)));
            found.extend(page.filter(|(identity, _)| identities.contains(identity)));
            found.len() < identities.len() && found.len() * MAX_WASTE >= seen
        };
        let query = Query { path: &path, labels: &selector, is_metadata_only: false };
        // If the list fails, the gets will tell why, or will succeed.
        _ = self.pages(query, keep_wanted).await;
        found
    }
}

fn labels<'a>(wanted: &Wanted<'a>) -> &'a [(Text, Node)] {
    wanted.declared.entries_at(&["metadata", "labels"])
}
