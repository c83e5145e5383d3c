//! `helm chant lifecycle plan`.

use futures_util::{StreamExt, stream};

use super::{read, stack};
use crate::cli::chant::plan::PlanFlags;
use crate::cli::chant::predict::{Prediction, Question, Request};
use crate::cli::chant::session::{Findings, Session};
use crate::cli::chant::{Exit, Result};
use crate::cli::settings::Settings;
use crate::cluster::Target;
use crate::helm::{History, Secrets, UpgradeFlags};
use crate::kinds::Identity;
use crate::lifecycle::{Environment, Installed, Located, Member};
use crate::report::{Forecast, Inspection, Operation, Ownership, Preamble, Purpose, some_of};
use crate::yaml::Node;

/// Each prediction runs Helm twice, and waits for the cluster for much of its time.
const PARALLEL_PREDICTIONS: usize = 4;
/// What a pipeline that goes by `chant.yaml` alone gives to `helm upgrade`.
const HELM_SWITCHES: [&str; 3] = ["install", "reset-values", "create-namespace"];

/// Plan all of an environment's releases at once
#[derive(clap::Args)]
#[command(
    after_help = "Example:\n  helm chant lifecycle plan prod --report markdown --fail-on replace,delete"
)]
pub struct Arguments {
    /// The environment
    env: String,
    #[command(flatten)]
    plan: PlanFlags,
}

struct Planner<'a> {
    session: &'a Session,
    environment: &'a Environment,
    flags: &'a PlanFlags,
    settings: &'a Settings,
}

enum Step<'a> {
    Apply(&'a Member),
    Uninstall(&'a History),
}

pub async fn run(Arguments { env, plan: flags }: Arguments, target: &Target) -> Result<Exit> {
    let (settings, flags) = (&flags.settings()?, &flags);
    flags.gates.check(Purpose::Plan)?;
    if let Some(flag) = flags.helm.first_for_a_chart() {
        return Err(format!("--{flag} is for one chart; an environment's are in chant.yaml").into());
    }
    let mut forecasts = &[][..];
    let findings = read(&stack()?, &env, target, async |session, environment| {
        let (prediction, errors) = Planner { session, environment, flags, settings }.run().await?;
        let findings;
        (findings, forecasts) = prediction.findings(flags.owned, settings);
        Ok(Findings { errors, ..findings })
    })
    .await;
    Ok(flags.gates.exit(Findings::deliver(findings, Purpose::Plan, settings), forecasts))
}

impl Planner<'_> {
    /// One prediction for all releases, and why it lacks some.
    async fn run(&self) -> Result<(Prediction, Vec<String>)> {
        let installed = Installed::list(&self.session.store(), self.environment).await?;
        let (abandoned, foreign): (Vec<_>, Vec<_>) = installed
            .undeclared(self.environment)
            .partition(|(it, _)| self.environment.has_marked(it));
        let steps = self
            .environment
            .members
            .iter()
            .map(Step::Apply)
            .chain(abandoned.iter().map(|(it, _)| Step::Uninstall(it)));
        let mut predictions =
            stream::iter(steps).map(|step| self.predict(step)).buffered(PARALLEL_PREDICTIONS);

        let preamble = Preamble::new(Purpose::Plan, format!("plan for {}", self.environment.name));
        let mut all = Prediction { forecasts: Vec::new(), preamble, secrets: Secrets::default() };
        let mut errors = installed.errors.clone();
        while let Some((release, prediction)) = predictions.next().await {
            match prediction {
                Ok(prediction) => add(&mut all, prediction, &release),
                Err(error) => errors.push(format!("release {release}: {error}")),
            }
        }
        let deletes = abandoned.iter().map(|(it, _)| (*it, Operation::Delete, Ownership::Owned));
        let adopts = foreign.iter().filter(|_| !self.flags.owned);
        let adopts = adopts.map(|&(it, is_marked)| {
            (it, Operation::Adopt, if is_marked { Ownership::Foreign } else { Ownership::Unknown })
        });
        for (releases, marker) in
            [(deletes.collect::<Vec<_>>(), "with"), (adopts.collect(), "without")]
        {
            let Some((_, operation, _)) = releases.first() else { continue };
            let evidence = format!("not declared, and {marker} this environment's marker");
            let names = some_of(releases.iter().map(|(it, ..)| it.to_string()).collect());
            all.preamble.notes.push(format!("{} release {names}: {evidence}", operation.name()));
            all.forecasts.extend(releases.iter().map(|&(it, operation, ownership)| Forecast {
                ownership,
                ..Forecast::new(inspection(it), operation, &evidence)
            }));
        }
        Ok((all, errors))
    }

    async fn predict(&self, step: Step<'_>) -> (String, Result<Prediction>) {
        let (namespace, release) = match step {
            Step::Apply(member) => (&*member.namespace, &*member.spec.name),
            Step::Uninstall(history) => (&*history.namespace, &*history.name),
        };
        let prediction = async {
            let located = if let Step::Apply(member) = step {
                Located::of(member, &self.session.helm).await?
            } else {
                None
            };
            let switches = UpgradeFlags::of(HELM_SWITCHES.map(|name| (name, "true".into())));
            let (question, helm) = match (&step, &located) {
                (_, Some(located)) => {
                    (Question::Upgrade(located.chart.clone()), switches.and(&located.flags))
                }
                (Step::Apply(_), None) => (Question::Again, UpgradeFlags::default()),
                (Step::Uninstall(_), None) => (Question::Uninstall, UpgradeFlags::default()),
            };
            let request = Request {
                release,
                question,
                helm: helm.and(&self.flags.helm),
                purpose: Purpose::Plan,
                is_owned_only: self.flags.owned,
            };
            request.predict(self.session, namespace, &self.environment.held(), self.settings).await
        };
        (format!("{namespace}/{release}"), prediction.await)
    }
}

/// Adds the `prediction` for `release`, whose hooks fire after those that are there.
fn add(
    all: &mut Prediction,
    Prediction { mut forecasts, preamble, secrets }: Prediction,
    release: &str,
) {
    let turns =
        all.forecasts.iter().flat_map(|it| it.firings.iter().flatten().map(|(turn, _)| turn + 1));
    let turns_taken = turns.max().unwrap_or(0);
    forecasts
        .iter_mut()
        .flat_map(|it| it.firings.iter_mut().flatten())
        .for_each(|(turn, _)| *turn += turns_taken);
    all.forecasts.extend(forecasts);
    all.secrets.add_all(secrets);
    all.preamble.releases.extend(preamble.releases);
    all.preamble
        .notes
        .extend(preamble.notes.iter().map(|note| format!("release {release}: {note}")));
    for mut unused in preamble.unused_values {
        unused.release = Some(release.into());
        all.preamble.unused_values.push(unused);
    }
}

/// A release as an entry of the plan, which is named `Release/namespace/name`.
fn inspection(history: &History) -> Inspection {
    let identity = Identity {
        group: "helm.sh".into(),
        kind: "Release".into(),
        namespace: history.namespace.clone(),
        name: history.name.clone(),
    };
    Inspection::new(identity, &Node::empty_map(), &history.to_string(), "Helm's records".into())
}
