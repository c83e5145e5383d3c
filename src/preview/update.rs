//! The forecast for an object that is live, and that the new revision declares.

use super::object::{RANDOM, owner, pair};
use super::proposal::{Command, Proposal};
use crate::cluster::Unobserved;
use crate::diff::{Leaf, Sides, compare};
use crate::disruption::{Disruption, judge};
use crate::drift::{self, Deviations, Evidence};
use crate::helm::Declared;
use crate::kinds::secret_text::without_secrets;
use crate::kinds::{Holder, Holders, Identity, Schema, as_stored};
use crate::merge::{Prediction, Write};
use crate::report::{Class, Finding, Forecast, Operation, Ownership, Remark, Side};
use crate::yaml::Node;
use crate::yaml::path::Path;

impl Proposal<'_> {
    pub(super) async fn update(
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
        let unknown = |root| schema.filter(|_| !self.method.is_server_side())?.unknown_field(root);
        if let Some(steps) = (*original != new.rendered).then(|| unknown(&new.rendered)).flatten() {
            let path = without_secrets(&Path { scope: None, steps }.to_string());
            let notes = vec![format!("the server drops {path}, a field that it does not know")];
            forecast.inspection.findings.push(Finding { notes, ..Finding::new(Class::Skipped) });
        }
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
