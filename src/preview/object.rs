//! The forecast for one object of a manifest.

use super::proposal::{Command, Proposal};
use crate::cluster::{Observation, Presence, Unobserved};
use crate::diff::{Leaf, Pair, Sides, Subject, compare};
use crate::disruption::{Disruption, judge};
use crate::drift::{self, Deviations, Evidence};
use crate::helm::{Declared, Release};
use crate::kinds::secret_text::without_secrets;
use crate::kinds::{
    Field, Holder, Holders, Identity, Schema, as_stored, uid_of, with_blanks, without_server_fields,
};
use crate::merge::{Prediction, Write};
use crate::report::{Class, Finding, Forecast, Operation, Ownership, Remark, Side};
use crate::yaml::Node;
use crate::yaml::path::Path;

const RANDOM: &str = "random on every render";

impl Proposal<'_> {
    pub(super) async fn object(
        &self,
        old: Option<&Declared>,
        new: Option<&Declared>,
        Observation { identity, queried, presence }: Observation,
        excludes: &[Path],
    ) -> Forecast {
        let manifest = new.or(old).map_or_else(Node::empty_map, |it| it.root.clone());
        let inspection = self.inspection(identity, &manifest, queried);
        let mut forecast = Forecast::new(inspection, Operation::Noop, "");
        if let Presence::Live(live) = &presence {
            forecast.uid = Some(uid_of(live));
            forecast.ownership = match Release::owner_of(live) {
                _ if self.release.owns(live) => Ownership::Owned,
                Some(owner) if owner != forecast.inspection.release => Ownership::Foreign,
                _ => Ownership::Unknown,
            };
        }
        let outcome = match (presence, new) {
            (Presence::Unobserved(failure), _) => Err(failure),
            (Presence::Absent, Some(new)) => self.creation(&mut forecast, old.is_some(), new).await,
            (Presence::Live(live), Some(new)) => {
                self.update(&mut forecast, old, new, &live, excludes).await
            }
            (Presence::Live(live), None) => {
                // `helm uninstall` goes by the manifest, and an upgrade by the live object.
                let (policy, cause) = match self.command {
                    Command::Uninstall => (&manifest, "its release is uninstalled"),
                    _ => (&live, "the chart drops it"),
                };
                return removal(forecast, &live, Release::is_kept(policy), cause);
            }
            (Presence::Absent, None) => {
                return Forecast {
                    evidence: "the chart drops it, and it is gone already".into(),
                    ..forecast
                };
            }
        };
        if let Err(failure) = outcome {
            forecast.inspection.findings = vec![(&failure).into()];
            (forecast.operation, forecast.ownership) = (Operation::Unobserved, Ownership::Unknown);
            forecast.evidence = failure.to_string();
        }
        forecast
    }

    async fn creation(
        &self,
        forecast: &mut Forecast,
        was_declared: bool,
        new: &Declared,
    ) -> Result<(), Unobserved> {
        let identity = &forecast.inspection.identity.clone();
        let api_version = new.root.str_at(&["apiVersion"]).unwrap_or_default();
        if self.cluster.resource(api_version, &identity.kind).await?.is_none() {
            let will_be_defined = self.command == Command::Install
                && self.definitions.iter().any(|it| it.defines(identity));
            forecast
                .failures
                .extend((!will_be_defined).then(|| "the cluster has no such kind".into()));
        } else {
            let (open_api, nothing) = (self.open_api(new).await?, &Node::empty_map());
            let schema = open_api.as_ref().and_then(|document| Schema::of(document, &new.root));
            let write = Write {
                identity,
                old: nothing,
                new: &new.root,
                live: nothing,
                schema,
                method: self.method,
            };
            forecast.failures = write.predict().refusals;
        }
        forecast.operation = Operation::Create;
        forecast.evidence = "the server says that it is not there".into();
        forecast.pair = Some(pair(
            identity,
            Sides::Added(as_stored(&with_blanks(&new.root, identity), identity)),
        ));
        forecast.notes.extend(was_declared.then(|| "it was deleted, and is made again".into()));
        forecast
            .notes
            .extend(self.randomness.is_in(new, identity, None).then(|| format!("partly {RANDOM}")));
        Ok(())
    }

    async fn update(
        &self,
        forecast: &mut Forecast,
        old: Option<&Declared>,
        new: &Declared,
        live: &Node,
        excludes: &[Path],
    ) -> Result<(), Unobserved> {
        let identity = &forecast.inspection.identity.clone();
        let open_api = self.open_api(new).await?;
        let schema = open_api.as_ref().and_then(|document| Schema::of(document, &new.root));
        let original = match old {
            Some(old) => &old.rendered,
            // Helm 4 rolls back an object that the current revision lacks as if it had declared all of it.
            None if self.command == Command::Rollback => live,
            None => &new.root,
        };
        let write =
            Write { identity, old: original, new: &new.root, live, schema, method: self.method };
        let prediction = write.predict();
        let before = &prediction.before;
        let leaves = compare(before, &prediction.object, &[]).map(|it| it.leaves(Vec::new()));
        let pair = pair(identity, Sides::Both(before.clone(), prediction.object.clone()));

        let (operation, evidence) = match (old, &leaves) {
            (None, _) if forecast.ownership != Ownership::Owned => (Operation::Adopt, owner(live)),
            (_, Some(_)) => {
                (Operation::Update, "the live object differs from the prediction".into())
            }
            (_, None) => (Operation::Noop, "the live object equals the prediction".into()),
        };
        (forecast.operation, forecast.evidence) = (operation, evidence);
        forecast.failures = self.failures(forecast, old.is_some(), &prediction);
        if operation == Operation::Adopt {
            forecast.notes.push(format!("it exists already: {}", forecast.evidence));
        }
        let verdict = judge(&pair, &[]);
        if verdict.is_refused {
            let way_out = "delete it first, or keep the live value in the chart";
            forecast.failures.push(format!("{}; {way_out}", verdict.reason));
        }

        let (holders, declared) = (Holders::of(live), old.map(|it| as_stored(&it.root, identity)));
        let mut random_steps = Vec::new();
        for leaf in leaves.iter().flatten() {
            forecast.remarks.add(&leaf.steps, undoing(leaf, &holders, declared.as_ref()));
            if self.randomness.is_in(new, identity, Some(leaf)) {
                forecast.remarks.note(&leaf.steps, RANDOM);
                random_steps.push(&leaf.steps);
            }
        }
        if verdict.disruption == Disruption::Rolling
            && verdict.paths.iter().any(|it| random_steps.contains(&&it.steps))
        {
            forecast.notes.push("a random value restarts it on every upgrade".into());
        }
        let conflict =
            if self.flags.is_on("force-conflicts") { "taken by force" } else { "conflict" };
        for (path, holders) in &prediction.conflicts {
            let (holders, notes) = (holders.clone(), vec![conflict.into()]);
            forecast.remarks.add(&path.steps, Remark::new(holders, notes, Side::Old));
        }
        for path in &prediction.fallbacks {
            forecast.remarks.note(&path.steps, "no longer declared, so the default");
        }
        let evidence = Evidence { schema, held: &self.held, ..Evidence::default() };
        forecast.inspection.findings =
            self.survivors(identity, new, live, &prediction.object, evidence, excludes).await;
        forecast.pair = Some(pair);
        Ok(())
    }

    fn failures(
        &self,
        forecast: &Forecast,
        was_declared: bool,
        prediction: &Prediction,
    ) -> Vec<String> {
        let mut failures = prediction.refusals.clone();
        if self.command == Command::Rollback && !was_declared && !self.is_helm_4 {
            failures.push(
                "it exists, and Helm 3 does not find it in the current revision; delete it first"
                    .into(),
            );
        }
        let takes_over = self.flags.is_on("take-ownership") || self.command == Command::Rollback;
        if forecast.operation == Operation::Adopt && !takes_over {
            failures.push(format!(
                "it exists already: {}; --take-ownership adopts it",
                forecast.evidence
            ));
        }
        if let ([(path, _), rest @ ..], false) =
            (&prediction.conflicts[..], self.flags.is_on("force-conflicts"))
        {
            let holders = prediction.conflicts.iter().flat_map(|(_, holders)| holders);
            let mut names: Vec<String> =
                holders.map(|it| Holder { time: None, ..it.clone() }.to_string()).collect();
            names.sort();
            names.dedup();
            let more =
                if rest.is_empty() { String::new() } else { format!(" and {} more", rest.len()) };
            failures.push(format!(
                "conflict with {} over {}{more}; --force-conflicts overwrites it, or give the chart the live value or none",
                names.join(" and "),
                without_secrets(&path.to_string()),
            ));
        }
        failures
    }

    /// The drift that is left once `predicted` is written, and the fields that stay handed over.
    async fn survivors(
        &self,
        identity: &Identity,
        new: &Declared,
        live: &Node,
        predicted: &Node,
        evidence: Evidence<'_>,
        excludes: &[Path],
    ) -> Vec<Finding> {
        let keep = |object: Node, keys| {
            live.at(keys).map_or(object.clone(), |it| object.with(keys, it.clone()))
        };
        let afterwards = keep(
            keep(predicted.clone(), &["metadata", "managedFields"]),
            &["metadata", "generation"],
        );
        let mut deviations = Deviations::of(identity, &new.root, &afterwards, evidence);
        if let Ok(Some(name)) = drift::autoscaler(self.cluster, identity, &deviations).await {
            let evidence = Evidence { autoscaler: Some(&name), ..evidence };
            deviations = Deviations::of(identity, &new.root, &afterwards, evidence);
        }
        for deviation in deviations.all.iter_mut().flatten() {
            if matches!(deviation.class, Class::Drifted | Class::Unclaimed) {
                deviation.class = Class::Surviving;
            }
        }
        let finding = |class| deviations.finding(class, identity, excludes);
        let notes = vec!["from the chart (-) to the live value that stays (+)".into()];
        let findings = [Class::Surviving, Class::Held].into_iter().filter_map(finding);
        findings.map(|finding| Finding { notes: notes.clone(), ..finding }).collect()
    }

    /// The document that says how the lists of `object` merge.
    async fn open_api(&self, object: &Declared) -> Result<Option<Node>, Unobserved> {
        let api_version = object.root.str_at(&["apiVersion"]).unwrap_or_default();
        match (self.cluster.open_api(api_version).await?, object.identity.built_in_kind()) {
            (None, Some(_)) => {
                Err(Unobserved::failed(format!("{api_version} has no OpenAPI schema")))
            }
            (Some(document), None) => Ok(Some(self.redefined(document, object))),
            (document, _) => Ok(document),
        }
    }
}

fn removal(mut forecast: Forecast, live: &Node, is_kept: bool, cause: &str) -> Forecast {
    if is_kept {
        let evidence = format!("{cause}, but helm.sh/resource-policy keeps it");
        let notes = vec![evidence.clone()];
        forecast.inspection.findings.push(Finding { notes, ..Finding::new(Class::Retained) });
        return Forecast { operation: Operation::Retain, evidence, ..forecast };
    }
    if forecast.ownership != Ownership::Owned {
        forecast.notes.push(format!("Helm deletes it although {}", owner(live)));
    }
    let (identity, object) =
        (&forecast.inspection.identity, without_server_fields(live).without_nulls());
    let object = identity
        .built_in_kind()
        .map_or(object.clone(), |kind| Field::root(kind).without_defaults(&object));
    let pair = Some(pair(identity, Sides::Removed(object)));
    Forecast { operation: Operation::Delete, evidence: cause.into(), pair, ..forecast }
}

fn owner(live: &Node) -> String {
    let lacks_marks = || "it lacks this release's label or annotations".to_owned();
    Release::owner_of(live)
        .map_or_else(lacks_marks, |owner| format!("it is marked as release {owner}'s"))
}

/// Whose edit the change at `leaf` undoes, if anyone's. `declared` is the deployed manifest.
fn undoing(leaf: &Leaf, holders: &Holders, declared: Option<&Node>) -> Remark {
    let was = declared.and_then(|root| leaf.find_in(root));
    let holding = holders.at(&leaf.steps, &leaf.items);
    let holders: Vec<Holder> = holding.strangers().filter(|_| !leaf.is_move).cloned().collect();
    let note = match &leaf.old {
        None if was.is_some() && was == leaf.new.as_ref() => Some("undoes its removal"),
        Some(live) if !holders.is_empty() && was != Some(live) => Some("undoes this edit"),
        _ => None,
    };
    let holders = holders.into_iter().filter(|_| note.is_some()).collect();
    Remark::new(holders, note.into_iter().map(Into::into).collect(), Side::Old)
}

pub(super) fn pair(identity: &Identity, sides: Sides) -> Pair {
    Pair { subject: Subject::Object(identity.clone()), ordinal: None, sides }
}
