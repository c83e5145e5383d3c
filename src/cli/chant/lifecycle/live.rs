//! `helm chant lifecycle diff --live`.

use super::{latest, read};
use crate::cli::chant::Result;
use crate::cli::chant::origins::{OriginFlags, sources_of};
use crate::cli::chant::session::{Findings, Session};
use crate::cli::settings::Settings;
use crate::cluster::Target;
use crate::lifecycle::{
    Baseline, Branch, Census, Changes, Depth, Environment, Snapshot, Stack, Topic, Trees,
};
use crate::report::{Entry, Preamble, Purpose, plural};

pub struct Live<'a> {
    pub stack: &'a Stack,
    pub settings: &'a Settings,
    pub origins: &'a OriginFlags,
    pub update_baseline: bool,
    pub ambient: bool,
}

impl Live<'_> {
    pub async fn findings(&self, name: &str, target: &Target) -> Result<Findings> {
        read(self.stack, name, target, async |session, environment| {
            self.look(session, environment).await
        })
        .await
    }

    async fn look(&self, session: &Session, environment: &Environment) -> Result<Findings> {
        let (name, options, branch) =
            (&environment.name, &self.settings.options, Branch::open(self.stack)?);
        let (record, last) = latest(&branch, name, Trees::None)?.unzip();
        let ambient = self.ambient || last.as_ref().is_some_and(|last| last.index.depth.ambient);
        let reader = (&session.cluster, &session.store());
        let mut census =
            Census::take(reader, environment, last.as_ref(), &options.excludes, ambient).await?;
        let mut notes = vec![match record {
            Some(record) => format!("the last snapshot is {} of {}", record.short(), record.time),
            None => format!("{name} has no snapshot, so what has come or gone cannot be told"),
        }];
        let errors = self.apply_baseline(&branch, name, &mut census, &mut notes)?;

        let masks = last.as_ref().map(Snapshot::masks).unwrap_or_default();
        let now = Snapshot::of(&census, environment, None, Depth { deep: false, ambient }, &masks);
        let changes = Changes::live(environment, &census, &now, last.as_ref());
        let survey = &mut census.survey;
        for expectation in survey.expectations.iter().filter(|_| !self.origins.no_origins) {
            let member = environment.member(&expectation.history.to_string());
            let sources = member.map(|it| sources_of(it, &mut notes)).unwrap_or_default();
            notes.extend(
                self.origins
                    .trace(session, (expectation, &sources), &mut survey.objects, None)
                    .await?
                    .0,
            );
        }
        let settings = self.settings.knowing(&survey.secrets);
        let entries = survey
            .objects
            .iter()
            .map(|it| settings.mask(|options| Entry::of_inspection(&it.inspection, options)));
        let (releases, inventory) = (survey.releases.clone(), Some(changes.inventory));
        let preamble = Preamble {
            releases,
            notes,
            inventory,
            ..Preamble::new(Purpose::Environment, format!("drift in {name}"))
        };
        Ok(Findings {
            entries: entries.collect(),
            errors: [changes.errors, errors].concat(),
            preamble,
        })
    }

    /// Applies the baseline, after updating it if that is asked. Returns what went wrong with the remote.
    fn apply_baseline(
        &self,
        branch: &Branch,
        name: &str,
        census: &mut Census,
        notes: &mut Vec<String>,
    ) -> Result<Vec<String>> {
        let options = &self.settings.options;
        let (mut baseline, masks) =
            (Baseline::read(branch, name)?, census.storage_masks(&options.masks));
        let mut errors = Vec::from_iter(branch.warning.clone());
        if self.update_baseline {
            baseline = baseline.updated(census, &masks, &options.excludes);
            let summary = format!("{} accepted", plural(baseline.accepted.len(), "field"));
            let commit = branch.commit(name, Topic::Baseline, &summary, &baseline.files())?;
            notes.push(format!("baseline {}: {summary}", &commit[..8]));
            errors.extend(branch.push(&commit).err().map(|error| error.to_string()));
        }
        baseline.apply(&mut census.survey.objects, &masks, &options.excludes);
        Ok(errors)
    }
}
