//! Deleting a Namespace or a CRD deletes far more than itself.

use super::Teardown;
use crate::cluster::Query;
use crate::helm::{Declared, Release};
use crate::kinds::Identity;
use crate::lifecycle::Result;
use crate::yaml::Node;

impl Teardown<'_> {
    /// Something that must stay and would go with `container`, which is an object of `release`.
    pub(super) async fn victim_of(
        &self,
        container: &Declared,
        release: &Release,
    ) -> Result<Option<String>> {
        match container.identity.kind.as_str() {
            "Namespace" => self.victim_in(&container.identity.name, release).await,
            _ => self.victim_among_kind(&container.root).await,
        }
    }

    async fn victim_in(&self, namespace: &str, release: &Release) -> Result<Option<String>> {
        let mut manifests = vec![release.declared()];
        for tenant in self
            .store
            .histories(Some(namespace), None)
            .await?
            .iter()
            .filter(|it| !it.is_uninstalled())
        {
            if !self.environment.has_marked(tenant) {
                return Ok(Some(format!("release {tenant}, which is not ours,")));
            }
            manifests.push(self.store.release(tenant, tenant.latest().number).await?.declared());
        }
        let mut objects = manifests.iter().flat_map(|manifest| &manifest.objects);
        let kept =
            objects.find(|it| it.identity.namespace == namespace && Release::is_kept(&it.root));
        Ok(kept.map(|it| format!("{}, which is to be kept,", it.identity)))
    }

    async fn victim_among_kind(&self, definition: &Node) -> Result<Option<String>> {
        let text = |keys: &[&str]| definition.str_at(keys).unwrap_or_default();
        let mut versions = definition.items_at(&["spec", "versions"]).iter();
        let version = versions
            .find(|it| it.get("served").is_some_and(Node::is_true))
            .and_then(|it| it.str_at(&["name"]));
        let api_version = format!("{}/{}", text(&["spec", "group"]), version.unwrap_or_default());
        let Some(resource) =
            self.cluster.resource(&api_version, text(&["spec", "names", "kind"])).await?
        else {
            return Ok(None);
        };
        for object in
            self.cluster.list(Query { path: &resource.collection(""), ..Query::default() }).await?
        {
            let has_controller = !object.items_at(&["metadata", "ownerReferences"]).is_empty();
            let why = match Release::owner_of(&object) {
                _ if Release::is_kept(&object) => "is to be kept",
                _ if has_controller => continue,
                Some(owner) if self.is_marked(&owner).await? => continue,
                _ => "is not ours",
            };
            return Ok(Identity::of(&object).map(|identity| format!("{identity}, which {why},")));
        }
        Ok(None)
    }

    async fn is_marked(&self, release: &str) -> Result<bool> {
        let Some((namespace, name)) = release.split_once('/') else { return Ok(false) };
        let histories = self.store.histories(Some(namespace), None).await?;
        Ok(histories.iter().any(|it| it.name == name && self.environment.has_marked(it)))
    }
}
