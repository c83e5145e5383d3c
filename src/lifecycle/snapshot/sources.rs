//! The rendered source of an environment. One release may copy what another's Secret holds, so
//! nothing is masked until all are rendered.

use std::collections::BTreeMap;

use futures_util::future::join_all;

use super::{Rendered, Snapshot, Source};
use crate::helm::Secrets;
use crate::kinds::Identity;
use crate::lifecycle::source::Render;
use crate::lifecycle::{Environment, Error, Located, Member, Renderer, Result};
use crate::parallel;
use crate::report::StorageMasks;
use crate::yaml::Node;
use crate::yaml::path::Path;

/// The render of each release that has a chart, without random values.
pub struct Renders {
    each: Vec<(String, Result<Render>)>,
    /// What their Secrets hold.
    pub secrets: Secrets,
}

impl Renderer<'_> {
    /// A release that comes out as in the `last` snapshot has nothing random, and is rendered only once.
    pub async fn environment(self, environment: &Environment, last: Option<&Snapshot>) -> Renders {
        let first = async |member: &Member| {
            let Some(located) = Located::of(member, self.helm).await? else { return Ok(None) };
            Ok(Some((self.render(member, &located).await?, located)))
        };
        let mut firsts: Vec<Result<_>> = join_all(environment.members.iter().map(first)).await;
        let mut secrets = Secrets::default();
        for (render, _) in firsts.iter_mut().flatten().flatten() {
            secrets.add_all(std::mem::take(&mut render.secrets));
        }
        let masks = &StorageMasks::new(
            &last.map(Snapshot::masks).unwrap_or_default(),
            secrets.distinctive(),
        );
        let steady = async |(member, first): (&Member, Result<Option<(Render, Located)>>)| {
            let last = last.and_then(|last| last.sources.get(&member.key()));
            let render = match first.transpose()? {
                Ok((render, _))
                    if last.is_some_and(|it| it.is_like(&Source::of(&render, masks))) =>
                {
                    Ok(render)
                }
                Ok((render, located)) => self.steadied(member, &located, render).await,
                Err(error) => Err(error),
            };
            Some((member.key(), render))
        };
        let each = join_all(environment.members.iter().zip(firsts).map(steady)).await;
        Renders { each: each.into_iter().flatten().collect(), secrets }
    }
}

impl Renders {
    /// Whether `release` is among them, and did render.
    pub fn has(&self, release: &str) -> bool {
        self.each.iter().any(|(key, render)| key == release && render.is_ok())
    }

    pub fn sources(self, masks: &[Path]) -> BTreeMap<String, Source> {
        let masks = &StorageMasks::new(masks, self.secrets.distinctive());
        let failed = |error: Error| Source { error: Some(error.to_string()), objects: Vec::new() };
        let sources = parallel::map(self.each, |(key, render)| {
            (key, render.map_or_else(failed, |it| Source::of(&it, masks)))
        });
        sources.into_iter().collect()
    }
}

impl Source {
    fn of(render: &Render, masks: &StorageMasks) -> Self {
        let rendered = |(identity, root): &(Identity, Node)| {
            let (Identity { group, kind, namespace, name }, stored) =
                (identity.clone(), masks.cover(root));
            Rendered {
                group,
                kind,
                namespace,
                name,
                digest: stored.digest(),
                tree: Some(stored.root().clone()),
            }
        };
        Self { error: None, objects: render.objects.iter().map(rendered).collect() }
    }

    /// Whether both have the same digests.
    pub fn is_like(&self, other: &Self) -> bool {
        self.objects.iter().map(|it| &it.digest).eq(other.objects.iter().map(|it| &it.digest))
    }

    pub fn drop_trees(&mut self) {
        self.objects.iter_mut().for_each(|object| object.tree = None);
    }
}
