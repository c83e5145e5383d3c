//! Lists, which the server hands out a page at a time.

use http::header::ACCEPT;

use super::{Cluster, Unobserved, escaped};
use crate::kinds::unwrap_lists;
use crate::yaml::Node;

const PAGE_SIZE: usize = 500;
const METADATA_ONLY: &str =
    "application/json;as=PartialObjectMetadataList;g=meta.k8s.io;v=v1,application/json";

/// Which objects to list.
#[derive(Clone, Copy, Default)]
pub struct Query<'a> {
    /// The path of their collection.
    pub path: &'a str,
    /// A label selector, which may be empty.
    pub labels: &'a str,
    /// Whether their metadata is enough.
    pub is_metadata_only: bool,
}

impl Cluster {
    /// Every object that `query` selects.
    pub async fn list(&self, query: Query<'_>) -> Result<Vec<Node>, Unobserved> {
        let mut objects = Vec::new();
        let keep = |page| {
            objects.extend::<Vec<Node>>(page);
            true
        };
        self.pages(query, keep).await?;
        Ok(objects)
    }

    /// Gives each page to `wants_more`, until there is none left or it has had enough.
    pub(super) async fn pages(
        &self,
        query: Query<'_>,
        mut wants_more: impl FnMut(Vec<Node>) -> bool,
    ) -> Result<(), Unobserved> {
        let accept = if query.is_metadata_only { METADATA_ONLY } else { "application/json" };
        let mut token = String::new();
        loop {
            let (labels, rest) = (escaped(query.labels), escaped(&token));
            let path =
                format!("{}?limit={PAGE_SIZE}&labelSelector={labels}&continue={rest}", query.path);
            let page = self.transport.get(&path, &[(ACCEPT, accept)]).await?.document()?;
            let next = page.str_at(&["metadata", "continue"]).unwrap_or_default().to_owned();
            let is_list = page.str_at(&["kind"]).is_some_and(|kind| kind.ends_with("List"));
            if !is_list || page.get("items").is_none() || (next == token && !next.is_empty()) {
                return Err(Unobserved::failed(format!("{} gave no sound list", query.path)));
            }
            let mut objects = Vec::new();
            unwrap_lists(page, &mut objects);
            // A page may be empty and still not be the last.
            if !wants_more(objects) || next.is_empty() {
                return Ok(());
            }
            token = next;
        }
    }
}
