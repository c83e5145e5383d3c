//! The objects that no declared release declares: orphans, ambient ones, and what a snapshot saw.

use std::collections::{BTreeMap, BTreeSet};

use foldhash::HashSet;
use futures_util::future::join_all;

use super::snapshot::Role;
use super::{Environment, Installed, Snapshot};
use crate::cluster::{Cluster, Observation, Presence, Query, Unobserved};
use crate::drift::Survey;
use crate::helm::{Release, Store};
use crate::kinds::Identity;
use crate::yaml::path::{Cursor, Path};
use crate::yaml::{Node, Text};

pub struct Stray {
    pub api_version: Text,
    pub identity: Identity,
    pub presence: Presence,
    /// The release that it bears the marks of, or that once declared it.
    pub release: Option<String>,
    /// What it is, unless only the last snapshot makes it of interest.
    pub role: Option<Role>,
}

pub struct Search<'a> {
    pub cluster: &'a Cluster,
    pub environment: &'a Environment,
    pub installed: &'a Installed,
    pub survey: &'a Survey,
    pub last: Option<&'a Snapshot>,
    pub excludes: &'a [Path],
    pub wants_ambient: bool,
}

/// An API version and a kind.
type Kind = (Text, Text);

impl Search<'_> {
    /// The strays, and why there may be more.
    pub async fn run(&self, store: &Store<'_>) -> (Vec<Stray>, Vec<String>) {
        let declared: HashSet<&Identity> =
            self.survey.objects.iter().map(|it| &it.inspection.identity).collect();
        let (mut headers, mut errors) = self.known_headers(store).await;
        let roots =
            self.survey.objects.iter().map(|it| &it.inspection.root).chain(headers.values());
        let kinds: BTreeSet<Kind> = roots.filter_map(kind_of).collect();
        let mut whole = BTreeMap::new();
        for (kind, list) in kinds.iter().zip(join_all(kinds.iter().map(|it| self.list(it))).await) {
            let failed = |failure| {
                errors.push(format!(
                    "cannot look for undeclared objects of the kind {}: {failure}",
                    kind.1
                ))
            };
            for listed in list.map_err(failed).unwrap_or_default() {
                let root = listed
                    .with(&["apiVersion"], kind.0.as_str().into())
                    .with(&["kind"], kind.1.as_str().into());
                match Identity::of(&root)
                    .filter(|it| !declared.contains(it) && self.role(it, &root).is_some())
                {
                    Some(identity) if self.wants_ambient => _ = whole.insert(identity, root),
                    Some(identity) => _ = headers.insert(identity, root),
                    None => {}
                }
            }
        }
        let is_wanted = |root: &Node| !Cursor::new(self.excludes, root).is_match();
        whole.retain(|_, root| is_wanted(root));
        headers.retain(|it, root| {
            is_wanted(root) && !declared.contains(it) && !whole.contains_key(it)
        });
        let observed = self.cluster.observe(&headers.iter().collect::<Vec<_>>()).await;
        let observed =
            headers.values().zip(observed).map(|(root, Observation { identity, presence, .. })| {
                self.stray(identity, root, presence)
            });
        let listed = whole
            .into_iter()
            .map(|(identity, root)| self.stray(identity, &root, Presence::Live(root.clone())));
        let mut seen = HashSet::default();
        // Only the server knows that a kind has no namespace, so two headers may be one object.
        let is_new =
            |it: &Stray| !declared.contains(&it.identity) && seen.insert(it.identity.clone());
        (listed.chain(observed).filter(is_new).collect(), errors)
    }

    /// The objects of the last snapshot, and of the marked releases that are not declared.
    async fn known_headers(&self, store: &Store<'_>) -> (BTreeMap<Identity, Node>, Vec<String>) {
        let remembered =
            self.last.iter().flat_map(|last| &last.objects).filter(|it| it.may_be_live());
        let remembered = remembered.map(|it| (it.identity(), it.header()));
        let mut headers: BTreeMap<_, _> =
            remembered.filter(|(_, root)| !Cursor::new(self.excludes, root).is_match()).collect();
        let undeclared = self.installed.undeclared(self.environment).map(|(history, _)| history);
        let abandoned: Vec<_> = undeclared.filter(|it| self.environment.has_marked(it)).collect();
        let reads = abandoned.iter().map(|it| store.release(it, it.last_deployed().number));
        let mut errors = Vec::new();
        for (history, release) in abandoned.iter().zip(join_all(reads).await) {
            match release {
                Ok(release) => headers.extend(
                    release
                        .declared()
                        .objects
                        .into_iter()
                        .filter(|it| it.hook().is_none())
                        .map(|it| (it.identity, it.root)),
                ),
                Err(error) => errors.push(format!("release {history}: {error}")),
            }
        }
        (headers, errors)
    }

    /// The objects of `kind` in the environment's namespaces that may be strays.
    async fn list(&self, (api_version, kind): &Kind) -> Result<Vec<Node>, Unobserved> {
        let Some(resource) = self.cluster.resource(api_version, kind).await? else {
            return Ok(Vec::new());
        };
        let labels = match kind.as_str() {
            _ if !self.wants_ambient => "app.kubernetes.io/managed-by=Helm",
            "Secret" | "ConfigMap" => "owner!=helm",
            _ => "",
        };
        let list = async |namespace: &str| {
            let path = &resource.collection(namespace);
            self.cluster.list(Query { path, labels, is_metadata_only: !self.wants_ambient }).await
        };
        let namespaces = self.environment.namespaces();
        if !resource.is_namespaced {
            return list("").await;
        }
        if namespaces.len() > 1
            && !self.wants_ambient
            && let Ok(everywhere) = list("").await
        {
            return Ok(everywhere);
        }
        let lists = join_all(namespaces.iter().map(|namespace| list(namespace))).await;
        Ok(lists.into_iter().collect::<Result<Vec<_>, _>>()?.concat())
    }

    fn stray(&self, identity: Identity, header: &Node, presence: Presence) -> Stray {
        let before = self.last.and_then(|last| last.object(&identity));
        let (owner, role) = match &presence {
            Presence::Live(live) => (Release::owner_of(live), self.role(&identity, live)),
            Presence::Absent => (None, None),
            Presence::Unobserved(_) => {
                (Release::owner_of(header), Some(before.map_or(Role::Orphan, |it| it.role)))
            }
        };
        let api_version = header.str_at(&["apiVersion"]).unwrap_or_default().into();
        Stray {
            api_version,
            identity,
            presence,
            release: owner.or_else(|| before?.release.clone()),
            role,
        }
    }

    fn role(&self, identity: &Identity, live: &Node) -> Option<Role> {
        // A controller's children may copy Helm's marks from their owner.
        if !live.items_at(&["metadata", "ownerReferences"]).is_empty() {
            return None;
        }
        let is_copy = identity.built_in_kind() == Some("Endpoints");
        match Release::owner_of(live).filter(|owner| !is_copy && self.is_ours(owner)) {
            Some(owner) if self.is_unread(&owner) => Some(Role::Declared),
            Some(_) => Some(Role::Orphan),
            None => self.wants_ambient.then_some(Role::Ambient),
        }
    }

    fn is_ours(&self, release: &str) -> bool {
        let was_ours = |last: &Snapshot| {
            last.objects
                .iter()
                .any(|it| it.role != Role::Ambient && it.release.as_deref() == Some(release))
        };
        match self.installed.find(release) {
            _ if self.environment.member(release).is_some() => true,
            Some(history) => self.environment.has_marked(history),
            None => self.last.is_some_and(was_ours),
        }
    }

    /// Whether `release` may well declare an object, for all that we could read.
    fn is_unread(&self, release: &str) -> bool {
        let namespace = release.split('/').next().unwrap_or_default();
        let was_read =
            || self.survey.expectations.iter().any(|it| it.history.to_string() == release);
        !self.installed.covers(namespace)
            || (self.environment.member(release).and(self.installed.find(release)).is_some()
                && !was_read())
    }
}

fn kind_of(root: &Node) -> Option<Kind> {
    Some((root.str_at(&["apiVersion"])?.into(), root.str_at(&["kind"])?.into()))
}
