//! Reads what only some deviations need in order to be understood, so a clean release costs none.
//!
//! If such a read fails, the deviation stays what it seemed: nothing is excused without evidence.

use super::deviations::Deviations;
use crate::cluster::{Cluster, Unobserved, escaped};
use crate::kinds::Identity;
use crate::report::Class;
use crate::yaml::Node;

/// The OpenAPI document of the object's kind, if a field that is gone may be one that the server
/// does not know, or if a custom resource's new field may be a default.
pub async fn open_api(
    cluster: &Cluster,
    identity: &Identity,
    deviations: &Deviations,
) -> Option<Node> {
    let is_custom = identity.built_in_kind().is_none();
    deviations.iter().find(|it| {
        let is_in_doubt = it.leaf.new.is_none() || (is_custom && it.leaf.old.is_none());
        matches!(it.class, Class::Drifted | Class::Unclaimed | Class::Rewritten)
            && is_in_doubt
            && !it.leaf.is_item()
    })?;
    cluster.open_api(deviations.declared.str_at(&["apiVersion"])?).await.ok()?
}

/// The name of an autoscaler that targets the object, if its replicas deviate.
pub async fn autoscaler(
    cluster: &Cluster,
    identity: &Identity,
    deviations: &Deviations,
) -> Result<Option<String>, Unobserved> {
    if !deviations.iter().any(|it| it.leaf.keys().eq(["spec", "replicas"])) {
        return Ok(None);
    }
    let namespace = escaped(&identity.namespace);
    let path = format!("/apis/autoscaling/v1/namespaces/{namespace}/horizontalpodautoscalers");
    let list = cluster.get_once(&path).await?;
    let targets_it = |autoscaler: &&Node| {
        ["kind", "name"].map(|key| autoscaler.str_at(&["spec", "scaleTargetRef", key]))
            == [Some(identity.kind.as_str()), Some(identity.name.as_str())]
    };
    let found = list.iter().flat_map(|list| list.items_at(&["items"])).find(targets_it);
    Ok(found.and_then(|it| it.str_at(&["metadata", "name"])).map(Into::into))
}
