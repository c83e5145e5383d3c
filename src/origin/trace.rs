//! Finds the keys that a scalar is made of. A group of suspects gets sentinels all at once, and is
//! halved only if that breaks the render or changes the scalar in a way that they do not explain.

use super::field::text_of;
use super::probe::Probe;
use super::sentinel::{Pattern, Suspect, sentinels};
use super::suspects::LIKELY_GROUPS;
use super::values::Key;
use crate::report::Edit;
use crate::yaml::Node;
use crate::yaml::path::Step;

/// The keys that are known to move a field, and the edits that should keep its live value.
#[derive(Default)]
pub struct Found {
    pub keys: Vec<Key>,
    pub edits: Vec<Edit>,
}

pub struct Trace<'a> {
    probe: &'a Probe<'a>,
    address: &'a [Step],
    declared: String,
    /// The scalar's live value, if it has one.
    live: Option<&'a Node>,
    /// The keys whose values stand in it.
    parts: Vec<Suspect>,
    /// Those that move it in some other way, or would if they were set.
    movers: Vec<Key>,
}

impl<'a> Trace<'a> {
    pub fn new(
        probe: &'a Probe<'a>,
        address: &'a [Step],
        declared: &str,
        live: Option<&'a Node>,
    ) -> Self {
        Self {
            probe,
            address,
            declared: declared.into(),
            live,
            parts: Vec::new(),
            movers: Vec::new(),
        }
    }

    pub async fn run(mut self, groups: [Vec<Suspect>; 6]) -> Found {
        for (rank, group) in groups.into_iter().enumerate() {
            let has_keys = !self.parts.is_empty() || !self.movers.is_empty();
            if has_keys && (rank >= LIKELY_GROUPS || self.live.is_none()) {
                break;
            }
            let mut groups = vec![group];
            while let Some(group) = groups.pop().filter(|_| !self.probe.is_spent()) {
                if let Some(edits) = self.try_group(group, &mut groups).await {
                    self.movers.clear();
                    return self.found(edits);
                }
            }
        }
        self.found(Vec::new())
    }

    /// The edits that `group` leads to. What is still to be tried of it goes on `groups`.
    async fn try_group(
        &mut self,
        group: Vec<Suspect>,
        groups: &mut Vec<Vec<Suspect>>,
    ) -> Option<Vec<Edit>> {
        group.first()?;
        let (known, all) = (self.parts.len(), [&self.parts[..], &group].concat());
        let sentinels = sentinels(&all, &self.declared);
        let edits: Vec<Edit> =
            all.iter().zip(&sentinels).map(|(it, value)| it.set_to(value.clone())).collect();
        let seen = self.probe.value_after(&edits, self.address).await.filter(Node::is_scalar);
        let seen = seen.map(|it| self.probe.field.text_of(&it));
        let pattern = seen.as_deref().map(|text| Pattern::of(text, &sentinels));
        let places: Vec<usize> = pattern.iter().flat_map(Pattern::places).collect();
        let (shown, rest): (Vec<_>, Vec<_>) =
            (known..all.len()).partition(|place| places.contains(place));
        let suspects =
            |places: &[usize]| places.iter().map(|&place| all[place].clone()).collect::<Vec<_>>();

        let own: Vec<String> = places.iter().map(|&place| all[place].text()).collect();
        let own: Vec<&str> = own.iter().map(String::as_str).collect();
        let declared = self.declared.clone();
        if let Some((pattern, now)) =
            pattern.as_ref().and_then(|it| Some((it, it.fill(&declared, &own)?)))
        {
            shown.first()?;
            let (blank, set): (Vec<_>, Vec<_>) =
                suspects(&shown).into_iter().partition(Suspect::is_blank);
            self.parts.extend(set);
            self.movers.extend(blank.into_iter().map(|it| it.key));
            return self.solve(pattern, &all, &now);
        }
        let [suspect] = &group[..] else {
            let (first, second) = group.split_at(group.len() / 2);
            let is_telling = !shown.is_empty() && !rest.is_empty();
            groups.extend(if is_telling {
                [suspects(&rest), suspects(&shown)]
            } else {
                [second.into(), first.into()]
            });
            return None;
        };
        if seen.is_some() && !suspect.is_blank() {
            self.movers.push(suspect.key.clone());
        }
        // A blank key may bring its own frame, as a digest brings `@sha256:`.
        let framed =
            pattern.filter(|_| !shown.is_empty()).and_then(|it| self.solve(&it, &all, &own));
        let is_plain = !suspect.is_blank() && (seen.is_some() || suspect.text() == self.declared);
        let plain = self.live.filter(|_| is_plain).map(|live| vec![self.edit_for(suspect, live)]);
        self.probe.first_to_keep(framed.into_iter().chain(plain).collect()).await
    }

    /// The edits that turn `pattern`, whose slots hold `now`, into the live value.
    fn solve(&self, pattern: &Pattern, suspects: &[Suspect], now: &[&str]) -> Option<Vec<Edit>> {
        let live = self.probe.field.text_of(self.live?);
        let slots = pattern.places().zip(pattern.fill(&live, now)?).zip(now);
        let edit = |((place, text), now): ((usize, &str), &&str)| match &suspects[place] {
            _ if text == *now => None,
            suspect if text == live => Some(self.edit_for(suspect, self.live?)),
            suspect => Some(suspect.set_to(suspect.value_for(text, now))),
        };
        let mut edits: Vec<Edit> = slots.filter_map(edit).collect();
        edits.dedup_by(|next, kept| next.key == kept.key);
        Some(edits).filter(|edits| !edits.is_empty())
    }

    /// The edit for a `suspect` that is the whole field.
    fn edit_for(&self, suspect: &Suspect, live: &Node) -> Edit {
        let text = self.probe.field.text_of(live);
        let is_text = live.as_str().is_some() && text == text_of(live);
        suspect.set_to(match suspect.value.as_str() {
            _ if live.as_str().is_none() => live.clone(),
            Some(_) if is_text => live.clone(),
            _ => suspect.value_for(&text, &suspect.text()),
        })
    }

    fn found(self, edits: Vec<Edit>) -> Found {
        let edited = edits.iter().map(|edit| edit.key.clone());
        let mut keys: Vec<Key> = Vec::new();
        let movers = self.movers.into_iter().filter(|_| self.parts.is_empty());
        for key in edited.chain(self.parts.iter().map(|it| it.key.clone())).chain(movers) {
            if !keys.contains(&key) {
                keys.push(key);
            }
        }
        Found { keys, edits }
    }
}
