//! Asks the server where a kind lives, and what its fields are.
//!
//! Each API version is asked for alone, so a dead aggregated API spoils only its own kinds.

use http::header::ACCEPT;

use super::{Cluster, Unobserved, escaped};
use crate::yaml::{Node, Text};

/// Where the objects of one kind are.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Resource {
    version_path: String,
    plural: Text,
    /// Whether each object lies in a namespace.
    pub is_namespaced: bool,
}

impl Resource {
    /// The path of the objects in `namespace`, or of all if that is empty.
    pub fn collection(&self, namespace: &str) -> String {
        let plural = escaped(&self.plural);
        match namespace {
            "" => format!("{}/{plural}", self.version_path),
            _ => format!("{}/namespaces/{}/{plural}", self.version_path, escaped(namespace)),
        }
    }
}

/// `/api/v1` or `/apis/apps/v1`.
pub(super) fn version_path(api_version: &str) -> String {
    match api_version.split_once('/') {
        Some((group, version)) => format!("/apis/{}/{}", escaped(group), escaped(version)),
        None => format!("/api/{}", escaped(api_version)),
    }
}

impl Cluster {
    /// The resource of `kind`, or nothing if the server has no such kind in any version.
    pub async fn resource(
        &self,
        api_version: &str,
        kind: &str,
    ) -> Result<Option<Resource>, Unobserved> {
        if let Some(resource) = self.resource_in_version(api_version, kind).await? {
            return Ok(Some(resource));
        }
        let Some((group, _)) = api_version.split_once('/') else { return Ok(None) };
        for other in self.api_versions().await? {
            let is_sibling = other.split_once('/').is_some_and(|(it, _)| it == group);
            if is_sibling && self.resource_in_version(&other, kind).await?.is_some() {
                let problem = format!("the server has {kind} in {other}, but not in {api_version}");
                return Err(Unobserved::failed(problem));
            }
        }
        Ok(None)
    }

    /// Every version of every named API group.
    async fn api_versions(&self) -> Result<Vec<String>, Unobserved> {
        let list = self.get_once("/apis").await?;
        let groups = list.as_ref().and_then(|list| list.get("groups")?.as_list());
        let groups = groups.ok_or_else(|| Unobserved::failed("/apis lists no API groups"))?;
        let versions = groups.iter().flat_map(|group| group.items_at(&["versions"]));
        Ok(versions.filter_map(|it| Some(it.str_at(&["groupVersion"])?.to_owned())).collect())
    }

    /// The server's version, such as `v1.34.3`.
    pub async fn version(&self) -> Result<String, Unobserved> {
        let info = self.get_once("/version").await?;
        let version = info.as_ref().and_then(|info| info.str_at(&["gitVersion"]));
        Ok(version.ok_or_else(|| Unobserved::failed("/version names no version"))?.to_owned())
    }

    /// Every API version and kind, as `apps/v1` and `apps/v1/Deployment`. Unlike asking each
    /// version in turn, this does not wait for an aggregated API that is dead.
    pub async fn apis(&self) -> Result<Vec<String>, Unobserved> {
        const AGGREGATED: &str = "application/json;g=apidiscovery.k8s.io;v=v2;as=APIGroupDiscoveryList,\
            application/json;g=apidiscovery.k8s.io;v=v2beta1;as=APIGroupDiscoveryList";
        let list = self.transport.get("/apis", &[(ACCEPT, AGGREGATED)]).await?.document()?;
        let mut apis = Vec::new();
        for group in list.items_at(&["items"]) {
            for version in group.items_at(&["versions"]) {
                let name = [group.str_at(&["metadata", "name"]), version.str_at(&["version"])];
                let name = name.map(Option::unwrap_or_default).join("/");
                let resources = version.items_at(&["resources"]).iter();
                let kinds = resources.filter_map(|it| it.str_at(&["responseKind", "kind"]));
                apis.extend(kinds.map(|kind| format!("{name}/{kind}")).chain([name.clone()]));
            }
        }
        let core = self.get_once("/api/v1").await?;
        let core = core.iter().flat_map(|list| list.items_at(&["resources"]));
        apis.extend(core.filter_map(|it| Some(format!("v1/{}", it.str_at(&["kind"])?))));
        Ok(apis)
    }

    /// The OpenAPI document of `api_version`, if the server publishes one.
    pub async fn open_api(&self, api_version: &str) -> Result<Option<Node>, Unobserved> {
        self.get_once(&format!("/openapi/v3{}", version_path(api_version))).await
    }

    async fn resource_in_version(
        &self,
        api_version: &str,
        kind: &str,
    ) -> Result<Option<Resource>, Unobserved> {
        let version_path = version_path(api_version);
        let Some(list) = self.get_once(&version_path).await? else { return Ok(None) };
        if list.str_at(&["kind"]) != Some("APIResourceList") {
            return Err(Unobserved::failed(format!("{version_path} lists no resources")));
        }
        Ok(list.items_at(&["resources"]).iter().find_map(|resource| {
            // `deployments/status` has the same kind as `deployments`.
            let plural = resource.str_at(&["name"]).filter(|name| !name.contains('/'))?;
            (resource.str_at(&["kind"])? == kind).then(|| Resource {
                version_path: version_path.clone(),
                plural: plural.into(),
                is_namespaced: resource.get("namespaced").is_some_and(Node::is_true),
            })
        }))
    }
}
