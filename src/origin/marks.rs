//! Finds the line of a template that writes a field, by numbering its keys and rendering it:
//!
//! ```text
//! replicas: {{ .Values.n }}   becomes   replicaszzk7zz: {{ .Values.n }}
//! - --verbose                 becomes   - zzi8zz: --verbose
//! ```

use std::collections::BTreeSet;

use foldhash::HashMap;

use super::chart::{ChartFiles, File};
use super::library::Library;
use super::template::Template;
use crate::yaml::path::Step;
use crate::yaml::{Node, Text, Value};

/// The places in templates that bear a number.
#[derive(Default)]
pub struct Marks(Vec<Spot>);

/// Where a key or a list item stands in a template.
#[derive(Clone)]
pub struct Spot {
    pub path: String,
    pub start: usize,
    /// Where its value starts.
    pub value: usize,
}

/// What to number.
#[derive(Default)]
pub struct Wanted {
    pub keys: BTreeSet<Text>,
    pub items: BTreeSet<String>,
}

/// For each place in a document, the number that it bore.
pub type Numbers = HashMap<Vec<Step>, usize>;

impl Marks {
    /// Numbers what is `wanted` in the templates of `chart`.
    pub fn put(chart: &mut ChartFiles, library: &Library, wanted: &Wanted) -> Self {
        let mut marks = Self::default();
        for (path, file) in &mut chart.0 {
            let Some(template) = library.templates.get(path) else { continue };
            let mut insertions: Vec<(usize, String)> = Vec::new();
            let keys = wanted.keys.iter().flat_map(|key| keys_in(template, key));
            for (start, at, value) in keys.chain(items_in(template, &wanted.items)) {
                let number = marks.0.len();
                insertions.push((
                    at,
                    if at == start { format!("zzi{number}zz: ") } else { format!("zzk{number}zz") },
                ));
                marks.0.push(Spot { path: path.clone(), start, value });
            }
            insertions.sort();
            let (mut text, mut copied) = (String::new(), 0);
            for (at, mark) in insertions {
                text.extend([&template.text[std::mem::replace(&mut copied, at)..at], &mark]);
            }
            *file = File::made_up(text + &template.text[copied..]);
        }
        marks
    }

    pub fn spot(&self, number: usize) -> Option<&Spot> {
        self.0.get(number)
    }
}

/// Where each `key:` starts, where its mark goes, and where its value starts.
fn keys_in<'a>(
    template: &'a Template,
    key: &'a str,
) -> impl Iterator<Item = (usize, usize, usize)> {
    let text = &template.text;
    text.match_indices(key).filter_map(move |(start, _)| {
        let end = start + key.len();
        let value = text[end..].trim_start_matches(['"', '\'']).strip_prefix(':')?;
        let is_key = (start == 0 || text[..start].ends_with([' ', '\n', '{', '}', ',', '"', '\'']))
            && value.starts_with([' ', '\n', '{'])
            && !key.is_empty()
            && !template.is_in_action(start);
        is_key.then_some((start, end, text.len() - value.len()))
    })
}

/// The same for each `- item` that may come out as one of `items`.
fn items_in<'a>(
    template: &'a Template,
    items: &'a BTreeSet<String>,
) -> impl Iterator<Item = (usize, usize, usize)> {
    let text = &template.text;
    text.match_indices("- ").filter_map(move |(dash, _)| {
        let start = dash + 2;
        let item = text[start..].lines().next()?;
        let fixed = item.split("{{").next()?.split(" #").next()?.trim().trim_matches(['"', '\'']);
        let is_item = text[..dash].trim_end_matches(' ').ends_with('\n')
            && items.iter().any(|wanted| wanted.starts_with(fixed))
            && !item.contains(": ")
            && !item.contains("indent")
            && !item.trim().is_empty()
            && !template.is_in_action(dash);
        is_item.then_some((start, start, start))
    })
}

/// `node` as it would have come out unmarked. Its numbers go into `numbers`.
pub fn unmarked(node: &Node, steps: &mut Vec<Step>, numbers: &mut Numbers) -> Node {
    let mut below = |step, number: Option<usize>, child: &Node| {
        steps.push(step);
        numbers.extend(number.map(|number| (steps.clone(), number)));
        let child = unmarked(child, steps, numbers);
        steps.pop();
        child
    };
    match node.value() {
        Value::String(text) => split(text).0.as_str().into(),
        Value::List(items) => (items.iter().enumerate())
            .map(|(place, item)| match item.entries_at(&[]) {
                [(key, value)] if key.starts_with("zzi") => {
                    below(Step::Index(place), split(key).1, value)
                }
                _ => below(Step::Index(place), None, item),
            })
            .collect(),
        Value::Map(map) => (map.entries().iter())
            .map(|(key, value)| {
                let (plain, number) = split(key);
                // Where a value brings the same key, we cannot tell which of the two would win.
                let number = number.filter(|_| map.get(&plain).is_none());
                (plain.as_str().into(), below(Step::Key(plain.into()), number, value))
            })
            .collect(),
        _ => node.clone(),
    }
}

/// `text` without its marks, and the number of the last.
fn split(text: &str) -> (String, Option<usize>) {
    let (mut plain, mut number, mut rest) = (String::new(), None, text);
    while let Some(at) = rest.find("zz") {
        let marked = rest[at + 2..].strip_prefix(['k', 'i']).and_then(|it| it.split_once("zz"));
        match marked.and_then(|(digits, after)| Some((digits.parse().ok()?, after))) {
            Some((found, after)) => {
                plain += &rest[..at];
                let is_item = rest[at..].starts_with("zzi");
                (number, rest) =
                    (Some(found), after.strip_prefix(": ").filter(|_| is_item).unwrap_or(after));
            }
            None => {
                plain += &rest[..=at];
                rest = &rest[at + 1..];
            }
        }
    }
    (plain + rest, number)
}
