//! The objects of a release, as Helm sends them to the server.

use foldhash::HashSet;

use super::{Hook, Release};
use crate::kinds::{Identity, unwrap_lists};
use crate::yaml::{Node, Reading, print, read_stream};

/// What marks an object as a release's, and is not in the stored manifest.
const MANAGED_BY: [&str; 3] = ["metadata", "labels", "app.kubernetes.io/managed-by"];
const RELEASE_NAME: [&str; 3] = ["metadata", "annotations", "meta.helm.sh/release-name"];
const RELEASE_NAMESPACE: [&str; 3] = ["metadata", "annotations", "meta.helm.sh/release-namespace"];

/// All that one revision declares.
#[derive(Debug, Default)]
pub struct Manifest {
    /// The manifest's objects, and then the hooks.
    pub objects: Vec<Declared>,
    /// What is wrong with each document that is not among them.
    pub faults: Vec<String>,
}

/// One object of a release.
#[derive(Clone, Debug)]
pub struct Declared {
    /// Which one it is. If it names no namespace it has the release's, even if its kind has none.
    pub identity: Identity,
    /// What it holds, with Helm's marks.
    pub root: Node,
    /// What the chart rendered, which is all that Helm knows of an earlier revision.
    pub rendered: Node,
    /// How it gets into the cluster.
    pub channel: Channel,
}

/// The two ways in which a chart makes objects.
#[derive(Clone, Debug)]
pub enum Channel {
    /// Helm keeps it as declared, from revision to revision.
    Manifest,
    /// Helm makes it anew at certain events.
    Hook(Hook),
}

impl Release {
    /// The objects of both channels. One that is declared twice counts as it was last applied.
    pub fn declared(&self) -> Manifest {
        let mut manifest = Manifest::default();
        let hooks = self.hooks.iter().flatten();
        let mut hooks: Vec<Hook> = hooks.map(|hook| hook.since(&self.info.last_deployed)).collect();
        hooks.sort_by_key(Hook::has_run);
        for hook in hooks {
            manifest.add(self, &hook.manifest, &Channel::Hook(hook.clone()));
        }
        manifest.add(self, &self.manifest, &Channel::Manifest);

        let mut seen = HashSet::default();
        manifest.objects.reverse();
        manifest.objects.retain(|it| seen.insert(it.identity.clone()));
        manifest.objects.reverse();
        manifest.objects.sort_by_key(|it| it.hook().is_some());
        manifest
    }

    /// Whether `live` bears the marks of this release.
    pub fn owns(&self, live: &Node) -> bool {
        [MANAGED_BY, RELEASE_NAME, RELEASE_NAMESPACE].map(|keys| live.str_at(&keys))
            == ["Helm", &self.name, &self.namespace].map(Some)
    }

    /// The release that `live` says it belongs to, as `namespace/name`.
    pub fn owner_of(live: &Node) -> Option<String> {
        let name = format!("{}/{}", live.str_at(&RELEASE_NAMESPACE)?, live.str_at(&RELEASE_NAME)?);
        Some(print::harmless(&name).into_owned())
    }

    /// Whether Helm leaves `live` in the cluster when a chart drops it.
    pub fn is_kept(live: &Node) -> bool {
        live.str_at(&["metadata", "annotations", "helm.sh/resource-policy"]) == Some("keep")
    }

    fn marked(&self, root: &Node) -> Node {
        root.with(&MANAGED_BY, "Helm".into())
            .with(&RELEASE_NAME, self.name.as_str().into())
            .with(&RELEASE_NAMESPACE, self.namespace.as_str().into())
    }
}

impl Manifest {
    /// The object that has `identity`.
    pub fn find(&self, identity: &Identity) -> Option<&Declared> {
        self.objects.iter().find(|declared| declared.identity == *identity)
    }

    fn add(&mut self, release: &Release, text: &str, channel: &Channel) {
        let stream = read_stream(text.into(), Reading::Deferred);
        self.faults.extend(stream.unreadable.iter().map(|it| it.error.to_string()));
        let mut roots = Vec::new();
        stream.documents.into_iter().for_each(|document| unwrap_lists(document, &mut roots));
        for rendered in roots {
            match Identity::of(&rendered) {
                Some(mut identity) => {
                    if identity.namespace.is_empty() {
                        identity.namespace = release.namespace.clone();
                    }
                    let is_hook = matches!(channel, Channel::Hook(_));
                    let root = if is_hook { rendered.clone() } else { release.marked(&rendered) };
                    self.objects.push(Declared {
                        identity,
                        root,
                        rendered,
                        channel: channel.clone(),
                    });
                }
                None => self.faults.push("a document lacks an apiVersion, a kind or a name".into()),
            }
        }
    }
}

impl Declared {
    /// The hook, if it is one.
    pub fn hook(&self) -> Option<&Hook> {
        match &self.channel {
            Channel::Hook(hook) => Some(hook),
            Channel::Manifest => None,
        }
    }

    /// Whether the server makes up its name, which Helm does not record.
    pub fn has_generated_name(&self) -> bool {
        self.root.str_at(&["metadata", "name"]).is_none_or(str::is_empty)
            && self.root.at(&["metadata", "generateName"]).is_some()
    }

    /// Whether it may be gone although nobody deleted it.
    pub fn may_be_absent(&self) -> bool {
        let has_time_to_live = self.identity.built_in_kind() == Some("Job")
            && self.root.at(&["spec", "ttlSecondsAfterFinished"]).is_some_and(|it| !it.is_null());
        has_time_to_live
            || self.hook().is_some_and(|hook| !hook.should_exist() || self.has_generated_name())
    }
}
