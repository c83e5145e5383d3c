//! The releases that a change of the source touches, going by their renders.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use futures_util::future::join_all;
use serde::Serialize;

use super::checkout::{Checkout, is_exact_version};
use super::source::Render;
use super::{Git, Located, Member, Renderer, Result, Stack};
use crate::diff::{self, Difference, Pair};
use crate::helm::{Capabilities, Helm, Secrets};
use crate::origin::{dependence_of, shown_path};

/// Two versions of a repository, to be compared.
pub struct Comparison<'a> {
    pub stack: &'a Stack,
    pub helm: &'a Helm,
    pub base: &'a str,
    /// Without one, it is the work tree.
    pub head: Option<&'a str>,
    /// Without one, all are compared.
    pub environment: Option<&'a str>,
    /// For an environment, its default namespace and what its cluster can do.
    pub surroundings: &'a dyn Fn(&str) -> (String, Capabilities),
}

#[derive(Default, Serialize)]
pub struct Affected {
    pub changed: Vec<Touched>,
    pub dependents: Vec<Touched>,
    pub indeterminate: Vec<Touched>,
    pub unchanged: Vec<Touched>,
    pub errors: Vec<String>,
    #[serde(skip)]
    pub secrets: Secrets,
}

#[derive(Serialize)]
pub struct Touched {
    pub environment: String,
    pub namespace: String,
    pub name: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub reason: Option<String>,
    #[serde(skip)]
    pub pairs: Vec<Pair>,
    #[serde(skip)]
    needs: Vec<String>,
}

/// One release in one checkout.
pub(super) struct Version {
    pub member: Member,
    /// Whether its chart could be given its subcharts, and then whether their versions are open.
    completion: std::result::Result<bool, String>,
}

/// The releases of a checkout, by environment and `namespace/name`.
pub(super) type Versions = BTreeMap<(String, String), Version>;

impl Comparison<'_> {
    pub async fn run(&self) -> Result<Affected> {
        let git = Git::around(self.stack.folder())?;
        let head = self.head.map(|head| git.named_commit(head)).transpose()?;
        let checkouts = [
            Checkout::of(&git, Some(&git.named_commit(self.base)?))?,
            Checkout::of(&git, head.as_deref())?,
        ];
        let (olds, news) =
            (self.versions(&checkouts[0]).await?, self.versions(&checkouts[1]).await?);
        let keys: BTreeSet<_> = olds.keys().chain(news.keys()).collect();
        let names: BTreeSet<&String> = keys.iter().map(|(environment, _)| environment).collect();
        let capabilities: BTreeMap<_, _> =
            names.into_iter().map(|it| (it, (self.surroundings)(it).1)).collect();
        let comparisons = keys.iter().map(|&key| {
            let renderer = Renderer { helm: self.helm, capabilities: &capabilities[&key.0] };
            compare(renderer, [olds.get(key), news.get(key)])
        });

        let mut affected = Affected::default();
        for (&key, compared) in keys.iter().zip(join_all(comparisons).await) {
            let (old, new) = (olds.get(key), news.get(key));
            let Some(Version { member, .. }) = new.or(old) else { continue };
            let (list, reason, pairs) = match compared {
                Ok((pairs, secrets, doubt)) => {
                    affected.secrets.add_all(secrets);
                    match (old, new, doubt) {
                        (None, ..) => (&mut affected.changed, Some("it is new".into()), pairs),
                        (_, None, _) => {
                            (&mut affected.changed, Some("it is no longer declared".into()), pairs)
                        }
                        _ if pairs.iter().any(|it| Difference::of(it, &[]).is_some()) => {
                            (&mut affected.changed, None, pairs)
                        }
                        (.., Some(doubt)) => {
                            (&mut affected.indeterminate, Some(doubt.into()), pairs)
                        }
                        _ => (&mut affected.unchanged, None, pairs),
                    }
                }
                Err(error) => {
                    let error = checkouts.iter().fold(error, |it, copy| {
                        let root = copy.root();
                        it.replace(&format!("{}/", shown_path(&root)), "")
                            .replace(&format!("{}/", root.display()), "")
                    });
                    affected.errors.push(format!("release {} in {}: {error}", key.1, key.0));
                    (&mut affected.indeterminate, Some("it does not render".into()), Vec::new())
                }
            };
            let (namespace, name, needs) =
                (member.namespace.clone(), member.spec.name.clone(), member.needs.clone());
            list.push(Touched {
                environment: key.0.clone(),
                namespace,
                name,
                reason,
                pairs,
                needs,
            });
        }
        Ok(affected)
    }

    /// Where `chant.yaml` is not committed yet, today's stands in, for the releases whose files are there.
    pub(super) async fn versions(&self, checkout: &Checkout) -> Result<Versions> {
        let own = checkout.stack(self.stack)?;
        let (stack, mut versions) = (own.as_ref().unwrap_or(self.stack), Versions::new());
        let mut completions = BTreeMap::new();
        for name in stack
            .environments
            .keys()
            .filter(|it| self.environment.is_none_or(|wanted| wanted == *it))
        {
            let members = stack.environment(name, &(self.surroundings)(name).0)?.members;
            let members = members.iter().map(|member| checkout.moved(member));
            for member in
                members.filter(|it| own.is_some() || it.paths().iter().all(|path| path.exists()))
            {
                let chart = member.local_chart().unwrap_or_default();
                if !completions.contains_key(&chart) {
                    let completion = checkout.complete(&chart, self.helm).await;
                    completions
                        .insert(chart.clone(), completion.map_err(|error| error.to_string()));
                }
                versions.insert(
                    (name.clone(), member.key()),
                    Version { member, completion: completions[&chart].clone() },
                );
            }
        }
        Ok(versions)
    }
}

impl Version {
    pub(super) async fn render(&self, renderer: Renderer<'_>) -> Result<Option<(Located, Render)>> {
        self.completion.clone().map_err(super::Error::Refused)?;
        let Some(located) = Located::of(&self.member, renderer.helm).await? else {
            return Ok(None);
        };
        let render = renderer.render(&self.member, &located).await?;
        Ok(Some((located, render)))
    }

    /// Why an equal render may still not mean an equal release.
    fn doubt(&self, located: Option<&Located>) -> Option<&'static str> {
        let (Some(located), Some(chart)) = (located, &self.member.spec.chart) else {
            return Some("chant.yaml names no chart for it");
        };
        let names_version = chart.ends_with(".tgz")
            || chart.contains("@sha256:")
            || chart.rsplit_once(':').is_some_and(|(_, tag)| is_exact_version(tag));
        let is_pinned = self.member.local_chart().is_some()
            || names_version
            || self.member.spec.version.as_deref().is_some_and(is_exact_version);
        // `tpl` runs what a value holds.
        let holds_lookup = |text: String| {
            text.split("{{")
                .skip(1)
                .any(|it| it.split("}}").next().is_some_and(|code| code.contains("lookup ")))
        };
        let mut values = self.member.values_files().into_iter().flat_map(std::fs::read_to_string);
        if !is_pinned || self.completion == Ok(true) {
            Some("its chart or a subchart is not pinned to one version")
        } else if dependence_of(Path::new(&located.chart)).ok().is_none_or(|it| it.on_cluster)
            || values.any(holds_lookup)
        {
            Some("its chart looks into the cluster")
        } else {
            None
        }
    }
}

type Compared = (Vec<Pair>, Secrets, Option<&'static str>);

async fn compare(
    renderer: Renderer<'_>,
    versions: [Option<&Version>; 2],
) -> std::result::Result<Compared, String> {
    let failed = |side: usize| move |error| format!("at the {}: {error}", ["base", "head"][side]);
    let render = async |side: usize| match versions[side] {
        Some(version) => version.render(renderer).await.map_err(failed(side)),
        None => Ok(None),
    };
    let (old, new) = tokio::try_join!(render(0), render(1))?;
    let doubt = versions[1].and_then(|it| it.doubt(new.as_ref().map(|(located, _)| located)));
    let is_same = old.as_ref().map(|it| &it.1.objects) == new.as_ref().map(|it| &it.1.objects);
    let steady = async |side: usize, rendered: Option<(Located, Render)>| match versions[side]
        .zip(rendered)
    {
        Some((_, (_, render))) if is_same => Ok(render),
        Some((version, (located, render))) => {
            renderer.steadied(&version.member, &located, render).await.map_err(failed(side))
        }
        None => Ok(Render::default()),
    };
    let (mut old, new) = tokio::try_join!(steady(0, old), steady(1, new))?;
    let pairs = diff::pair(old.documents(), new.documents());
    old.secrets.add_all(new.secrets);
    Ok((pairs, old.secrets, doubt))
}

impl Affected {
    /// Finds the releases that need a changed one, at any remove.
    pub fn add_dependents(&mut self) {
        loop {
            let need_of = |release: &Touched| {
                let mut moved = self.changed.iter().chain(&self.dependents);
                moved
                    .find(|it| {
                        it.environment == release.environment && release.needs.contains(&it.key())
                    })
                    .map(Touched::key)
            };
            let is_listed = |release: &&Touched| {
                self.dependents
                    .iter()
                    .any(|it| (&it.environment, it.key()) == (&release.environment, release.key()))
            };
            let mut others =
                self.unchanged.iter().chain(&self.indeterminate).filter(|it| !is_listed(it));
            let Some((release, need)) = others.find_map(|it| Some((it, need_of(it)?))) else {
                break;
            };
            let Touched { environment, namespace, name, .. } = release;
            let (environment, namespace, name) =
                (environment.clone(), namespace.clone(), name.clone());
            self.dependents.push(Touched {
                environment,
                namespace,
                name,
                reason: Some(format!("it needs {need}")),
                pairs: Vec::new(),
                needs: Vec::new(),
            });
        }
    }
}

impl Touched {
    pub fn key(&self) -> String {
        format!("{}/{}", self.namespace, self.name)
    }
}
