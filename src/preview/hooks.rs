//! The hooks that will fire, and those that differ from the last revision's.

use super::object::pair;
use super::proposal::{Command, Proposal};
use crate::cluster::{Observation, Presence};
use crate::diff::Sides;
use crate::disruption::{Disruption, judge};
use crate::helm::{Declared, Hook};
use crate::kinds::as_stored;
use crate::report::{Forecast, Operation};

impl Proposal<'_> {
    pub(super) async fn hooks(&self) -> Vec<Forecast> {
        let events = match self.command {
            _ if self.flags.is_on("no-hooks") => return Vec::new(),
            Command::Install => ["pre-install", "post-install"],
            Command::Upgrade => ["pre-upgrade", "post-upgrade"],
            Command::Rollback => ["pre-rollback", "post-rollback"],
            Command::Uninstall => ["pre-delete", "post-delete"],
        };
        // A test never fires here, and neither will an install hook of a release that exists.
        let may_ever_fire = |hook: &Hook| {
            let is_past =
                |event: &str| event.ends_with("install") && self.command != Command::Install;
            hook.events.iter().any(|event| !event.starts_with("test") && !is_past(event))
        };
        let hooks = self.new.objects.iter().filter_map(|it| Some((it, it.hook()?)));
        let mut hooks: Vec<_> = hooks.filter(|(_, hook)| may_ever_fire(hook)).collect();
        hooks.sort_by_key(|(declared, hook)| (hook.weight, &declared.identity.name));

        let wanted: Vec<_> = hooks.iter().map(|(it, _)| (&it.identity, &it.root)).collect();
        let observed = hooks.iter().zip(self.cluster.observe(&wanted).await).enumerate();
        let forecasts = observed.map(|(place, (&(declared, hook), observation))| {
            let turns = events.iter().zip([place, hooks.len() + place]);
            let turns = turns.filter(|(event, _)| hook.events.iter().any(|it| it == **event));
            self.hook(
                declared,
                hook,
                observation,
                turns.map(|(event, turn)| (turn, *event)).collect(),
            )
        });
        forecasts.collect()
    }

    fn hook(
        &self,
        declared: &Declared,
        hook: &Hook,
        Observation { identity, queried, presence }: Observation,
        firings: Vec<(usize, &'static str)>,
    ) -> Forecast {
        let new = as_stored(&declared.root, &identity);
        let old = self.old.find(&declared.identity).map(|old| as_stored(&old.root, &identity));
        // To make room for a hook, Helm deletes what is there, whatever it holds.
        let removal = pair(&identity, Sides::Removed(new.clone()));
        let is_deleted =
            matches!(presence, Presence::Live(_)) && !firings.is_empty() && hook.makes_room();
        let loss = Some(judge(&removal, &[]))
            .filter(|it| is_deleted && it.disruption == Disruption::Destroy);
        let (pair, legend) = match old {
            Some(old) if old == new && loss.is_some() => (removal, "; Helm deletes it first"),
            Some(old) => {
                (pair(&identity, Sides::Both(old, new)), "; compared with the last revision's")
            }
            None => (pair(&identity, Sides::Added(new)), ""),
        };
        let (operation, evidence) = match firings.is_empty() {
            true => (Operation::Noop, "it is a hook that does not fire now"),
            false => (Operation::Effect, "it is a hook that will fire"),
        };
        let mut notes = vec![format!("{evidence}{legend}")];
        notes.extend(
            self.randomness
                .is_in(declared, &identity, None)
                .then(|| "partly random on every render".into()),
        );
        let is_in_the_way = matches!(presence, Presence::Live(_))
            && operation == Operation::Effect
            && !hook.makes_room()
            && !self.method.is_server_side();
        let failure =
            "this hook exists, and its delete policy lacks before-hook-creation; delete it first";
        Forecast {
            pair: Some(pair),
            loss,
            notes,
            failures: Vec::from_iter(is_in_the_way.then(|| failure.into())),
            firings: Some(firings),
            ..Forecast::new(self.inspection(identity, &declared.root, queried), operation, evidence)
        }
    }
}
