//! Which keys may have a part in a field, in groups to be tried from the likeliest on.

use super::field::text_of;
use super::library::Vocabulary;
use super::sentinel::Suspect;
use super::values::{Key, Values};
use crate::yaml::path::{Path, Step};
use crate::yaml::{Node, Text, Value};

/// The groups after these are only tried while no key has been found.
pub const LIKELY_GROUPS: usize = 3;

/// What is known of a field before any probe.
pub struct Clues<'a> {
    /// The words of its template.
    pub template: &'a Vocabulary,
    /// The words of its line, if that was found.
    pub line: &'a Vocabulary,
    pub scope: &'a [Text],
    /// Its own key.
    pub name: &'a str,
    pub text: &'a str,
    /// The lines of `text` that have drifted, or all of it.
    pub focus: &'a str,
}

impl Clues<'_> {
    pub fn groups(&self, values: &Values) -> [Vec<Suspect>; 6] {
        let mut groups: [Vec<Suspect>; 6] = Default::default();
        let null = Node::from(Value::Null);
        let unset =
            [self.line, self.template].map(|words| values.unset(words, self.scope)).concat();
        let unset = [unset, self.unset_in_loops(values)].concat();
        let own =
            |key: &'_ [Step]| if key[0].as_key() == Some("global") { 0 } else { self.scope.len() };
        let unset = unset.iter().map(|key| (key, &key[own(key)..], &null));
        let texts = values.within(self.scope).filter_map(|(.., value)| value.as_str());
        let templates: String = texts.filter(|text| text.contains("{{")).collect();
        let is_in_tpl = |key: &[Step]| {
            templates.contains(&format!(".Values.{}", Path { scope: None, steps: key.into() }))
        };
        for (key, own, value) in
            values.within(self.scope).filter(|it| it.2.is_scalar()).chain(unset)
        {
            let text = text_of(value);
            let is_blank = value.is_null() || text.trim().is_empty();
            let part = self.part_of(&text);
            let shows = !is_blank
                && (part.is_some()
                    || self.focus.contains(text.trim())
                    || (self.text.contains(text.trim()) && text.contains(self.focus.trim())));
            let is_reached = self.template.reaches(own) || (shows && is_in_tpl(own));
            let is_hinted = self.line.reaches(own)
                || (is_reached && self.is_read_in_loop(own))
                || (is_reached && own.last().and_then(Step::as_key) == Some(self.name));
            // A blank key may stand in for a default, and a template in a value for anything.
            let group = match (shows, is_blank || text.contains("{{")) {
                (true, _) if is_hinted => 0,
                (true, _) if is_reached => 1,
                (false, true) if is_hinted => 2,
                (true, _) => 3,
                (false, true) if is_reached => 4,
                (false, false) if self.line.names(own) => 5,
                _ => continue,
            };
            let suspect = Suspect { key: key.clone(), value: value.clone(), part };
            if !groups[group].contains(&suspect) {
                groups[group].push(suspect);
            }
        }
        groups
    }

    /// The keys that `$port.target` would read under `range .Values.ports`, and that nobody has set.
    fn unset_in_loops(&self, values: &Values) -> Vec<Key> {
        let is_member = |own: &[Step]| self.template.names(&own[..own.len() - 1]);
        let members = values
            .within(self.scope)
            .filter(|(_, own, it)| it.as_map().is_some() && is_member(own));
        let lacking = members.flat_map(|(key, _, member)| {
            let names = self
                .line
                .chains
                .iter()
                .filter_map(|chain| chain.first().filter(|_| chain.len() == 1));
            let names = names
                .filter(move |it| it.starts_with(char::is_lowercase) && member.get(it).is_none());
            names.map(move |name| [key.clone(), vec![Step::Key(name.clone())]].concat())
        });
        lacking.collect()
    }

    fn is_read_in_loop(&self, own: &[Step]) -> bool {
        let last = own.last().and_then(Step::as_key);
        self.line.chains.iter().any(|chain| chain.len() == 1 && Some(&*chain[0]) == last)
    }

    /// Where the field stands in a value that is a piece of YAML.
    fn part_of(&self, value: &str) -> Option<std::ops::Range<usize>> {
        let is_whole = |&(at, _): &(usize, &str)| {
            let before = value[..at].trim_end_matches([' ', '"', '\'']);
            let after = value[at + self.text.len()..].trim_start_matches([' ', '"', '\'']);
            (before.strip_suffix(':').is_some_and(|it| it.ends_with(self.name))
                || before.ends_with('-'))
                && (after.is_empty() || after.starts_with(['\n', ',', '}', '#']))
        };
        let (at, _) =
            value.match_indices(self.text).filter(|_| value.contains(": ")).find(is_whole)?;
        Some(at..at + self.text.len())
    }
}
