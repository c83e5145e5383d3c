//! The prediction behind previews and plans, for one release or for several.

use super::Result;
use super::session::{Findings, Session};
use crate::cli::settings::Settings;
use crate::drift::HeldField;
use crate::helm::{Capabilities, Chart, Secrets, UpgradeFlags};
use crate::origin::unused_values;
use crate::preview::Proposal;
use crate::report::{Entry, Forecast, Operation, Preamble, Purpose};

/// What is to be predicted.
pub enum Question {
    Upgrade(String),
    Rollback(Option<u32>),
    Again,
    Uninstall,
}

pub struct Request<'a> {
    pub release: &'a str,
    pub question: Question,
    pub helm: UpgradeFlags,
    pub purpose: Purpose,
    pub is_owned_only: bool,
}

pub struct Prediction {
    pub forecasts: Vec<Forecast>,
    pub preamble: Preamble,
    pub secrets: Secrets,
}

impl Request<'_> {
    pub async fn predict(
        &self,
        session: &Session,
        namespace: &str,
        held: &[HeldField],
        settings: &Settings,
    ) -> Result<Prediction> {
        let Self { release, question, helm: flags, purpose, is_owned_only } = self;
        let (cluster, helm, store) = (&session.cluster, &session.helm, &session.store());
        let chart = |reference| Chart { helm, namespace, release, reference, flags };
        let mut proposal = match question {
            Question::Upgrade(reference) => {
                Proposal::upgrade(cluster, store, chart(reference)).await?
            }
            Question::Rollback(revision) => {
                let history = session.history(namespace, release).await?;
                Proposal::rollback((cluster, flags), (helm, store), &history, *revision).await?
            }
            Question::Again => {
                Proposal::again(
                    (cluster, flags),
                    (helm, store),
                    &session.release(namespace, release).await?,
                )
                .await?
            }
            Question::Uninstall => {
                Proposal::uninstall(
                    (cluster, flags),
                    store,
                    &session.release(namespace, release).await?,
                )
                .await?
            }
        };
        proposal.held = HeldField::in_release(held, &format!("{namespace}/{release}"));
        let mut forecasts = proposal.forecasts(&settings.options.excludes).await;
        let mut preamble = Preamble::new(*purpose, proposal.title.clone());
        (preamble.releases, preamble.notes) =
            (Vec::from_iter(proposal.state.clone()), proposal.notes.clone());
        if *purpose == Purpose::Plan && !is_owned_only {
            let (runtime, unlisted) = proposal.runtime(&forecasts).await;
            forecasts.extend(runtime);
            let note = || {
                format!(
                    "runtime objects may be left out, as {} kinds could not be listed",
                    unlisted.len()
                )
            };
            preamble.notes.extend((!unlisted.is_empty()).then(note));
        }
        if let (Question::Upgrade(reference), Purpose::Plan) = (question, purpose) {
            preamble.unused_values = unused_values(
                chart(reference),
                &Capabilities::of(cluster).await?,
                &proposal.release,
            )
            .await;
        }
        let secrets = proposal.secrets(&forecasts);
        // The process is about to end, and freeing the trees would take a tenth of its time.
        std::mem::forget(proposal);
        Ok(Prediction { forecasts, preamble, secrets })
    }
}

impl Prediction {
    /// Its report, and the forecasts that gates look at.
    pub fn findings(
        self,
        is_owned_only: bool,
        settings: &Settings,
    ) -> (Findings, &'static [Forecast]) {
        let Self { forecasts, preamble, secrets } = self;
        let settings = settings.knowing(&secrets);
        let shown = forecasts.iter().filter(|forecast| {
            // What makes the upgrade fail is never left out.
            let is_ours = !matches!(forecast.operation, Operation::Adopt | Operation::Runtime);
            is_ours || !is_owned_only || !forecast.failures.is_empty()
        });
        let mask = |it| settings.mask(|options| Entry::of_forecast(it, preamble.purpose, options));
        (
            Findings { entries: shown.map(mask).collect(), errors: Vec::new(), preamble },
            forecasts.leak(),
        )
    }
}
