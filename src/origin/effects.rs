//! Checks edits against the whole chart: do they keep the live value, and what else do they move?

use foldhash::HashMap;
use futures_util::future::join_all;

use super::field::Field;
use super::lab::{Lab, Stage, stage};
use super::values::Values;
use crate::diff::compare;
use crate::helm::Rendered;
use crate::kinds::{Identity, as_stored};
use crate::report::Edit;
use crate::yaml::path::Step;
use crate::yaml::{Node, Text};

/// The chart as the release has it, to hold edits against.
pub struct Baseline<'a> {
    pub lab: &'a Lab<'a>,
    pub stage: Stage,
    pub render: Vec<Rendered>,
    pub values: Values,
    /// What the release record holds.
    pub stored: &'a [Rendered],
    /// Whether some templates had to be left out, as they do not render.
    pub is_partial: bool,
}

/// A field, or with no steps an object, that an edit changes as well.
#[derive(Clone)]
pub struct Move {
    source: Text,
    pub identity: Identity,
    pub steps: Vec<Step>,
}

impl Baseline<'_> {
    /// For each of `fields` whose edits do keep its live value, what else they move.
    pub async fn check(&self, fields: &[(&Field, &[Edit])]) -> Vec<Option<Vec<Move>>> {
        let drifted: Vec<&Field> = fields.iter().map(|(field, _)| *field).collect();
        let together =
            self.render_with(&self.stage, fields.iter().flat_map(|(_, edits)| *edits)).await;
        let moves = together.as_ref().map(|render| self.moves(render, None, &drifted));
        let sources: Vec<&Text> = moves.iter().flatten().map(|it| &it.source).collect();
        let check = async |&(field, edits): &(&Field, &[Edit])| {
            let is_kept = together.as_ref().is_some_and(|render| field.is_live_in(render));
            if fields.len() == 1 || (is_kept && sources.is_empty()) {
                return moves.clone().filter(|_| is_kept);
            }
            // Only the templates that all the edits move can be moved by one of them.
            let sources = is_kept.then(|| [&sources[..], &[&field.source]].concat());
            let part = sources.as_ref().and_then(|sources| self.part(sources));
            let render = self.render_with(part.as_ref().unwrap_or(&self.stage), edits).await?;
            field.is_live_in(&render).then(|| self.moves(&render, sources.as_deref(), &drifted))
        };
        join_all(fields.iter().map(check)).await
    }

    pub async fn render_with<'e>(
        &self,
        stage: &Stage,
        edits: impl IntoIterator<Item = &'e Edit>,
    ) -> Option<Vec<Rendered>> {
        self.lab.render(stage, &self.values.patch(edits)).await.ok()
    }

    fn part(&self, sources: &[&Text]) -> Option<Stage> {
        let locations: Vec<_> = sources.iter().filter_map(|it| self.lab.chart.locate(it)).collect();
        stage(self.lab.part(&locations.iter().map(|it| it.path.as_str()).collect::<Vec<_>>())).ok()
    }

    /// How `render` differs from the baseline in `sources`, apart from the `drifted` fields.
    fn moves(
        &self,
        render: &[Rendered],
        sources: Option<&[&Text]>,
        drifted: &[&Field],
    ) -> Vec<Move> {
        let moves = differences([self.stored, &self.render, render]).into_iter();
        let moves = moves.filter(|(source, ..)| sources.is_none_or(|all| all.contains(source)));
        let moves = moves.filter(|(source, identity, leaf)| {
            let is_it =
                |field: &&Field| field.source == **source && field.identity.name == identity.name;
            !drifted.iter().copied().filter(is_it).any(|field| {
                leaf.as_ref().is_some_and(|leaf| field.is(leaf) || field.is_its_item(leaf))
            })
        });
        moves
            .map(|(source, identity, leaf)| Move {
                source: source.clone(),
                identity,
                steps: leaf.map(|it| it.steps).unwrap_or_default(),
            })
            .collect()
    }
}

/// The fields, or whole objects, in which `after` differs from `before`. Those that `before` does
/// not share with `reference` are random, and are left out.
pub fn differences<'r>(
    [reference, before, after]: [&'r [Rendered]; 3],
) -> Vec<(&'r Text, Identity, Option<crate::diff::Leaf>)> {
    let objects =
        |render: &'r [Rendered]| render.iter().filter_map(|it| Some((Identity::of(&it.root)?, it)));
    let [references, befores, afters] =
        [reference, before, after].map(|it| objects(it).collect::<HashMap<_, _>>());
    let has_random_name = |it: &Rendered| {
        objects(before)
            .any(|(own, other)| other.source == it.source && !references.contains_key(&own))
    };
    let added = objects(after)
        .filter(|(identity, it)| !befores.contains_key(identity) && !has_random_name(it));
    let mut found: Vec<_> = added.map(|(identity, it)| (&it.source, identity, None)).collect();
    for (identity, old) in objects(before) {
        let Some(reference) = references.get(&identity) else { continue };
        match afters.get(&identity) {
            Some(new) if new.root == old.root => {}
            Some(new) => {
                let [reference, before, after]: [Node; 3] =
                    [reference, old, new].map(|it| as_stored(&it.root, &identity));
                let leaves =
                    compare(&before, &after, &[]).into_iter().flat_map(|it| it.leaves(Vec::new()));
                let leaves = leaves.filter(|leaf| {
                    leaf.find_in(&reference) == leaf.find_in(&before) || is_resized(leaf)
                });
                found.extend(leaves.map(|leaf| (&old.source, identity.clone(), Some(leaf))));
            }
            None => found.push((&old.source, identity, None)),
        }
    }
    found
}

/// Whether a value has changed by more than chance would. A random one keeps about its length.
fn is_resized(leaf: &crate::diff::Leaf) -> bool {
    let [old, new] =
        [&leaf.old, &leaf.new].map(|side| side.as_ref().and_then(Node::as_str).map(str::len));
    old.zip(new).is_some_and(|(old, new)| old.abs_diff(new) > 8 + old / 20)
}
