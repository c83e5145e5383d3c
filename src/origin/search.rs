//! The search for the origin of one field.

use super::chart::Location;
use super::library::Vocabulary;
use super::line::Line;
use super::probe::Probe;
use super::suspects::Clues;
use super::template::quoted;
use super::trace::{Found, Trace};
use super::values::Key;
use crate::report::{Doubt, Edit};
use crate::yaml::path::Step;
use crate::yaml::{Node, Value};

/// How many switches or lists to try for one field.
const MAX_ATTEMPTS: usize = 8;

pub enum Conclusion<'l> {
    Value(Found),
    Literal(Line<'l>),
    Unknown(Doubt),
}

/// A scalar that shows where a field comes from, with the line that writes it.
pub type Witness<'l> = (Vec<Step>, Option<Line<'l>>);

pub struct Search<'a> {
    pub probe: Probe<'a>,
    pub location: &'a Location,
    /// The words of the field's template.
    pub words: &'a Vocabulary,
}

impl Search<'_> {
    pub async fn run<'l>(&self, witnesses: Vec<Witness<'l>>) -> Conclusion<'l> {
        for (address, line) in witnesses {
            let conclusion = match self.probe.field.leaf.old {
                Some(_) => self.declared(&address, line).await,
                None => self.added(line).await,
            };
            if let Some(conclusion) = conclusion {
                return conclusion;
            }
        }
        Conclusion::Unknown(Doubt::NoValueFound)
    }

    async fn declared<'l>(
        &self,
        address: &[Step],
        line: Option<Line<'l>>,
    ) -> Option<Conclusion<'l>> {
        let field = self.probe.field;
        let scalar = field.declared.below(address).filter(|it| it.is_scalar());
        let text = scalar.map(|it| field.text_of(it));
        let live = field
            .leaf
            .new
            .as_ref()
            .filter(|it| it.is_scalar() && address == field.address && !field.leaf.is_move);
        let focus =
            drifted_lines(text.as_deref().unwrap_or_default(), live.map(|it| field.text_of(it)));
        let hints = line.as_ref().map(Line::hints).unwrap_or_default();

        if let Some(line) = line.as_ref().and_then(|line| fixed(line, text.as_deref(), &focus)) {
            let switch =
                self.switch(&line.words_of(line.conditions()), &line.conditions(), address).await;
            return Some(switch.map_or(Conclusion::Literal(line), Conclusion::Value));
        }
        if hints.calls(&["lookup"]) {
            return Some(Conclusion::Unknown(Doubt::LookedUp));
        }
        if line.as_ref().is_some_and(Line::is_checksum) {
            return Some(Conclusion::Unknown(Doubt::Checksum));
        }
        let (text, name) =
            (&text?, address.iter().rev().find_map(Step::as_key).unwrap_or_default());
        let clues = Clues {
            template: self.words,
            line: &hints,
            scope: &self.location.scope,
            name,
            text,
            focus: &focus,
        };
        let mut found =
            Trace::new(&self.probe, address, text, live).run(clues.groups(self.probe.values)).await;
        if found.edits.is_empty() && live.is_none() && !field.leaf.is_move {
            found = self.reshaped(found, address.len() - field.address.len()).await;
        }
        if let (true, Some(line)) =
            (found.edits.is_empty() && (found.keys.is_empty() || live.is_none()), &line)
        {
            let code = [line.code(), line.conditions()].concat();
            let switch = self.switch(&line.words_of(code.clone()), &code, address).await;
            found =
                switch.filter(|it| found.keys.is_empty() || !it.edits.is_empty()).unwrap_or(found);
        }
        (!found.keys.is_empty()).then_some(Conclusion::Value(found))
    }

    /// `found`, with the edit that removes or replaces the field. Its keys lie `depth` below that.
    async fn reshaped(&self, found: Found, depth: usize) -> Found {
        let value = self.probe.field.leaf.new.clone().unwrap_or(Value::Null.into());
        let above = |key: &Key, levels| {
            Some(key[..key.len().checked_sub(levels).filter(|it| *it > 0)?].to_vec())
        };
        let keys = (0..=depth)
            .rev()
            .flat_map(|levels| found.keys.iter().filter_map(move |key| above(key, levels)));
        let attempts = keys.take(MAX_ATTEMPTS).map(|key| vec![Edit { key, value: value.clone() }]);
        self.probe.first_to_keep(attempts.collect()).await.map_or(found, of_edits)
    }

    /// A key in `code` that makes the template write another value at `address`, or leave it out.
    async fn switch(&self, words: &Vocabulary, code: &[&str], address: &[Step]) -> Option<Found> {
        let Probe { values, field, .. } = self.probe;
        let (null, unset) = (Node::from(Value::Null), values.unset(words, &self.location.scope));
        let set = values.within(&self.location.scope).filter(|(_, own, _)| words.names(own));
        let keys =
            set.map(|(key, _, value)| (key, value)).chain(unset.iter().map(|key| (key, &null)));
        let attempts = keys.flat_map(|(key, value)| {
            let named = code.iter().flat_map(|it| quoted(it)).filter(|_| value.as_str().is_some());
            let others = opposite(value)
                .into_iter()
                .chain(named.map(Node::from))
                .filter(move |it| it != value);
            others.map(|value| Edit { key: key.clone(), value })
        });
        let mut mover = None;
        for edit in attempts.take(MAX_ATTEMPTS).collect::<Vec<_>>() {
            let Some(render) = self.probe.render(std::slice::from_ref(&edit)).await else {
                continue;
            };
            if field.is_live_in(&render) {
                return Some(of_edits(vec![edit]));
            }
            let object = field.object_in(&render);
            let value = object.as_ref().and_then(|object| field.find(object, address));
            if value.is_some()
                && value != field.declared.below(address)
                && field.is_in_place(&render, address)
            {
                mover = mover.or(Some(Found { keys: vec![edit.key], edits: Vec::new() }));
            }
        }
        mover
    }

    /// The origin of the declared list or mapping that the field was added to.
    async fn added<'l>(&self, line: Option<Line<'l>>) -> Option<Conclusion<'l>> {
        let Probe { values, field, .. } = self.probe;
        if let Some(line) = line.clone().filter(|line| line.is_fixed(None)) {
            return Some(Conclusion::Literal(line));
        }
        let hints = line.as_ref().map(Line::hints).unwrap_or_default();
        let (parent, value) = (field.declared.below(&field.address)?, field.leaf.new.as_ref()?);
        let rest = field.leaf.steps[field.address.len()..].iter();
        let rest: Key = rest
            .map(|step| if step.as_key().is_some() { step.clone() } else { Step::AnyItem })
            .collect();
        let fits = |it: &Node| {
            it.is_null()
                || (!it.is_scalar() && it.as_list().is_some() == parent.as_list().is_some())
        };
        let keys = values.within(&self.location.scope).filter(|(_, own, it)| {
            fits(it) && (hints.names(own) || (*it == parent && self.words.reaches(own)))
        });
        let mut keys: Vec<Key> = keys.map(|(key, ..)| key.clone()).collect();
        keys.extend(values.unset(&hints, &self.location.scope));
        let edit =
            |key: Key| vec![Edit { key: [key, rest.clone()].concat(), value: value.clone() }];
        let edits = self
            .probe
            .first_to_keep(keys.into_iter().take(MAX_ATTEMPTS).map(edit).collect())
            .await?;
        let keys = edits.iter().map(|it| it.key[..it.key.len() - rest.len()].to_vec()).collect();
        Some(Conclusion::Value(Found { keys, edits }))
    }
}

/// The line that spells out `text`, or all of its drifted lines.
fn fixed<'l>(line: &Line<'l>, text: Option<&str>, focus: &str) -> Option<Line<'l>> {
    let is_long = text.is_some_and(|text| text.trim().contains('\n'));
    let lines: Option<Vec<Line>> =
        focus.lines().filter(|_| is_long).map(|it| line.find(it)).collect();
    lines
        .and_then(|lines| lines.into_iter().next())
        .or_else(|| line.is_fixed(text).then(|| line.clone()))
}

/// The lines of `declared` that the `live` text lacks, or else all of it.
fn drifted_lines(declared: &str, live: Option<String>) -> String {
    let kept: foldhash::HashSet<&str> = live.iter().flat_map(|live| live.lines()).collect();
    let lines: Vec<&str> = declared.lines().filter(|line| !kept.contains(line)).collect();
    if lines.is_empty() { declared.into() } else { lines.join("\n") }
}

/// A value that a condition takes the other way.
fn opposite(value: &Node) -> Option<Node> {
    Some(match value.value() {
        Value::Bool(is_on) => Value::Bool(!is_on).into(),
        Value::Null => Value::Bool(true).into(),
        Value::Int(number) => Value::Int((*number == 0).into()).into(),
        Value::String(text) => if text.is_empty() { "on" } else { "" }.into(),
        _ => value.has_children().then_some(Value::Null)?.into(),
    })
}

fn of_edits(edits: Vec<Edit>) -> Found {
    Found { keys: edits.iter().map(|edit| edit.key.clone()).collect(), edits }
}
