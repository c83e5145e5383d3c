//! The renders that the fields of one release share, and the conclusion on each.

use std::collections::BTreeMap;

use futures_util::future::join_all;
use futures_util::{StreamExt, stream};
use tokio::time::{Instant, timeout_at};

use super::Sources;
use super::chart::Location;
use super::effects::{Baseline, Move};
use super::field::Field;
use super::lab::{Lab, stage, values_in};
use super::probe::Probe;
use super::search::{Conclusion, Search};
use super::site::{Numbered, Site};
use super::values::{Key, Values};
use crate::helm::{HelmError, Rendered, Secrets};
use crate::report::{Cause, Doubt, Edit, Origin, Place, Remedy, Setting};
use crate::yaml::Node;

/// With more at once, all would run out of time together.
const PARALLEL_TEMPLATES: usize = 8;

pub struct Inquiry<'a> {
    pub lab: &'a Lab<'a>,
    pub sources: &'a Sources,
    pub secrets: &'a Secrets,
    pub stored: &'a [Rendered],
    /// When the searches must end.
    pub deadline: Instant,
}

/// A field whose template is at hand. Its origin is out of time until it is known better.
pub struct Case<'c> {
    field: &'c Field,
    location: Location,
    origin: &'c mut Origin,
    edits: Vec<Edit>,
}

impl<'c> Case<'c> {
    pub fn open(lab: &Lab, field: Option<&'c Field>, origin: &'c mut Origin) -> Option<Self> {
        let location = field.and_then(|field| lab.chart.locate(&field.source));
        origin.cause = Cause::Unknown(match (field, &location) {
            (None, _) => Doubt::NotRendered,
            (Some(field), None) if field.source.contains("/charts/") => Doubt::Subchart,
            (_, None) => Doubt::NoTemplate,
            _ => Doubt::OutOfTime,
        });
        Some(Self { field: field?, location: location?, origin, edits: Vec::new() })
    }
}

impl<'a> Inquiry<'a> {
    /// Settles `cases`, and returns what they were held against.
    pub async fn run(&self, mut cases: Vec<Case<'_>>) -> Option<Baseline<'a>> {
        let fields: Vec<&Field> = cases.iter().map(|case| case.field).collect();
        let paths: Vec<String> = cases.iter().map(|case| case.location.path.clone()).collect();
        let paths: Vec<&str> = paths.iter().map(String::as_str).collect();
        paths.first()?;
        let (baseline, numbered) =
            tokio::join!(self.baseline(&paths), Numbered::render(self.lab, &paths, &fields));
        let baseline = match baseline {
            Ok(baseline) => baseline,
            Err(error) => {
                let doubt = if matches!(error, HelmError::Start(_)) {
                    Doubt::NoHelm
                } else {
                    self.failure()
                };
                cases.into_iter().for_each(|case| case.origin.cause = Cause::Unknown(doubt));
                return None;
            }
        };
        self.explain(
            &baseline,
            cases.extract_if(.., |it| !it.field.is_declared_in(&baseline.render)).collect(),
        )
        .await;

        let mut templates: BTreeMap<String, Vec<&mut Case>> = BTreeMap::new();
        cases
            .iter_mut()
            .for_each(|case| templates.entry(case.location.path.clone()).or_default().push(case));
        let searches = stream::iter(templates).for_each_concurrent(
            PARALLEL_TEMPLATES,
            async |(path, cases)| {
                let fields: Vec<&Field> = cases.iter().map(|case| case.field).collect();
                let site =
                    Site::of(self.lab, &path, &fields, numbered.clone(), &baseline.stage).await;
                join_all(cases.into_iter().map(|case| self.search(&baseline, &site, case))).await;
            },
        );
        _ = timeout_at(self.deadline, searches).await;

        cases.retain(|case| !case.edits.is_empty());
        let edited: Vec<_> = cases.iter().map(|case| (case.field, &case.edits[..])).collect();
        let checks = if edited.is_empty() { Vec::new() } else { baseline.check(&edited).await };
        for (case, moves) in cases.into_iter().zip(checks) {
            case.origin.remedy = moves.map(|moves| self.remedy(&baseline, case.edits, moves));
        }
        Some(baseline)
    }

    /// The whole chart, or else those of the templates at `paths` that do render.
    async fn baseline(&self, paths: &[&str]) -> Result<Baseline<'a>, HelmError> {
        let (lab, nothing) = (self.lab, &Node::empty_map());
        let mut whole = lab.whole()?;
        let mut render = lab.render(&whole, nothing).await;
        let is_partial = matches!(render, Err(HelmError::Failed(_)));
        if is_partial {
            let mut paths = paths.to_vec();
            paths.sort();
            paths.dedup();
            let renders = async |path| {
                lab.render(&stage(lab.part(&[path])).ok()?, nothing).await.ok().and(Some(path))
            };
            let sound: Vec<&str> =
                join_all(paths.into_iter().map(renders)).await.into_iter().flatten().collect();
            whole = stage(lab.part(&sound))?;
            render = lab.render(&whole, nothing).await;
        }
        let render = render?;
        let values = Values::new(values_in(&render).ok_or(HelmError::Unreadable)?);
        Ok(Baseline { lab, stage: whole, render, values, stored: self.stored, is_partial })
    }

    /// Says why the chart does not render the fields of `cases` as it did for the release.
    async fn explain(&self, baseline: &Baseline<'_>, cases: Vec<Case<'_>>) {
        let again =
            if cases.is_empty() { None } else { baseline.render_with(&baseline.stage, []).await };
        for Case { field, location, origin, .. } in cases {
            let is_random = again
                .as_ref()
                .is_some_and(|it| field.value_in(it) != field.value_in(&baseline.render));
            origin.cause = Cause::Unknown(match field.object_in(&baseline.render) {
                None if baseline.is_partial => self.failure(),
                _ if self.lab.library.of_files([location.path.as_str()]).calls(&["lookup"]) => {
                    Doubt::LookedUp
                }
                _ if is_random => Doubt::Random,
                _ if self.lacks_subcharts() => Doubt::Subchart,
                _ => Doubt::NotReproduced,
            });
        }
    }

    fn failure(&self) -> Doubt {
        if self.lacks_subcharts() { Doubt::Subchart } else { Doubt::RenderFailed }
    }

    fn lacks_subcharts(&self) -> bool {
        self.lab.release.has_dependencies()
            && !self.lab.chart.0.keys().any(|it| it.starts_with("charts/"))
    }

    async fn search(&self, baseline: &Baseline<'_>, site: &Site, case: &mut Case<'_>) {
        let (lab, field, values) = (self.lab, case.field, &baseline.values);
        let probe = Probe { lab, stage: &site.stage, values, field, renders: 0.into() };
        let words = &lab.library.of_files([case.location.path.as_str()]);
        let search = Search { probe, location: &case.location, words };
        case.origin.cause = match search.run(site.witnesses(lab, field)).await {
            Conclusion::Unknown(doubt) => Cause::Unknown(doubt),
            Conclusion::Literal(line) => {
                let file = lab.chart.0.get(&line.spot.path).and_then(|file| file.shown.clone());
                let place = Place { file: file.unwrap_or_default(), position: line.position() };
                Cause::Template { place, text: line.text().into(), is_direct: line.is_plain() }
            }
            Conclusion::Value(found) => {
                case.edits = found.edits;
                let is_direct =
                    found.keys.iter().all(|key| values.holds_object(key, &field.identity.kind));
                let settings = found.keys.into_iter().map(|key| self.setting(values, field, key));
                Cause::Values { settings: settings.collect(), is_direct }
            }
        };
    }

    fn setting(&self, values: &Values, field: &Field, key: Key) -> Setting {
        let (layer, place) =
            self.sources.layer_of(&key, &self.lab.release.values(), &self.lab.chart);
        let value = values.tree.below(&key).cloned();
        let is_secret = value.as_ref().is_some_and(|it| {
            Some(it) != field.leaf.old.as_ref() && !self.secrets.paths_in(it).is_empty()
        });
        Setting { key, value, is_secret, layer, place }
    }

    fn remedy(&self, baseline: &Baseline, edits: Vec<Edit>, moves: Vec<Move>) -> Remedy {
        let patch = baseline.values.patch(&edits);
        // What an edit sets stands in the diff too. The rest of its list does not.
        let is_edited = |steps: &[_]| edits.iter().any(|edit| steps.starts_with(&edit.key));
        let repeats_secret =
            self.secrets.paths_in(&patch).iter().any(|path| !is_edited(&path.steps));
        let is_global = edits.iter().any(|edit| edit.key[0].as_key() == Some("global"));
        Remedy {
            is_partly_checked: baseline.is_partial || (is_global && self.lacks_subcharts()),
            also_moves: moves.into_iter().map(|it| (it.identity, it.steps)).collect(),
            edits,
            patch,
            repeats_secret,
        }
    }
}
