//! `helm chant diff` without a chart: drift, with its origins.

use super::origins::{OriginFlags, SourceFlags, sources_of};
use super::session::{Findings, Session};
use super::{Exit, Result, exit_after};
use crate::cli::settings::Settings;
use crate::cli::streams;
use crate::drift::{Survey, Terms};
use crate::origin::{Sources, ValuesPatch};
use crate::report::{Class, Entry, Preamble, Purpose};
use crate::yaml::print;

pub struct Request<'a> {
    /// Without one, every release is checked.
    pub release: Option<&'a str>,
    pub origins: &'a OriginFlags,
    pub sources: &'a SourceFlags,
    pub settings: &'a Settings,
}

impl Request<'_> {
    pub async fn findings(&self, session: &Session) -> Result<Findings> {
        let (Survey { releases, objects, errors, secrets, expectations }, notes, _) =
            self.survey(session).await?;
        let settings = self.settings.knowing(&secrets);
        let entries = (objects.iter())
            .map(|it| settings.mask(|options| Entry::of_inspection(&it.inspection, options)))
            .collect();
        // The process is about to end, and freeing the trees would take a tenth of its time.
        std::mem::forget((objects, expectations));
        let title = match (self.release, &releases[..]) {
            (Some(name), [state]) => {
                format!("drift from {name} revision {}", state.compared_revision)
            }
            _ => "drift from each release".into(),
        };
        let preamble = Preamble { releases, notes, ..Preamble::new(Purpose::Drift, title) };
        Ok(Findings { entries, errors, preamble })
    }

    pub async fn print_values_patch(&self, session: &Session) -> Result<Exit> {
        let (Survey { releases, objects, mut errors, .. }, mut warnings, patch) =
            self.survey(session).await?;
        warnings.extend(releases.into_iter().filter_map(|release| release.trouble));
        for inspection in objects.iter().map(|object| &object.inspection) {
            let name = inspection.name(&self.settings.options);
            match inspection.verdict().map(|finding| (finding.class, &finding.failure)) {
                Some((_, Some((reason, _)))) => {
                    errors.push(format!("{name} could not be read: {reason}"))
                }
                Some((Class::Missing, _)) => {
                    warnings.push(format!("{name}: left out, as it is missing"))
                }
                _ => {}
            }
            if inspection.findings.iter().any(|finding| finding.class == Class::Unclaimed) {
                warnings.push(format!("{name}: its unclaimed fields are left out"));
            }
        }
        if let Some(ValuesPatch { values, warnings: own }) = patch {
            streams::print(&print::document(&values))?;
            warnings.extend(own);
        }
        warnings.iter().for_each(|warning| streams::tell("warning", warning));
        Ok(exit_after(&errors))
    }

    async fn survey(
        &self,
        session: &Session,
    ) -> Result<(Survey, Vec<String>, Option<ValuesPatch>)> {
        let (named, declarations) = (Sources::read(&self.sources.source)?, session.declarations()?);
        let mut histories = match self.release {
            Some(name) => vec![session.release(session.namespace(), name).await?],
            None => session.store().histories(None, None).await?,
        };
        histories.retain(|history| !history.is_uninstalled());
        let terms = Terms { excludes: &self.settings.options.excludes, held: &declarations.held() };
        let mut survey = Survey::of(&session.cluster, &session.store(), histories, terms).await;

        let (mut notes, mut patch) = (Vec::new(), None);
        let options =
            self.sources.values_patch.then(|| self.settings.knowing(&survey.secrets).options);
        let wants_origins =
            !self.origins.no_origins && (self.release.is_some() || self.sources.origins);
        for expectation in survey.expectations.iter().filter(|_| wants_origins) {
            let member = declarations.member(&expectation.history.to_string());
            let declared = member
                .filter(|_| self.sources.source.is_empty())
                .map(|it| sources_of(it, &mut notes));
            let sources = (expectation, declared.as_ref().unwrap_or(&named));
            let own;
            (own, patch) =
                self.origins.trace(session, sources, &mut survey.objects, options.as_ref()).await?;
            notes.extend(own);
        }
        Ok((survey, notes, patch))
    }
}
