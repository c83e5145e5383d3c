//! Values that a user sets and that a chart ignores: a typo, or a key that it has renamed.

use futures_util::future::join_all;

use super::chart::ChartFiles;
use super::effects::differences;
use super::library::Library;
use super::values::Key;
use crate::helm::{Capabilities, Chart, Release, Rendered};
use crate::report::UnusedValue;
use crate::yaml::path::{Path, Step};
use crate::yaml::{Node, Text, Value, print, read_json};

/// How alike two names must be for one to be suggested, from 0 to 1.
const MIN_LIKENESS: f64 = 0.8;

/// The values of `release`, a dry run of `chart`, that the chart does not declare and that change
/// nothing when they are removed. Where a render fails, nothing is accused.
pub async fn unused_values(
    chart: Chart<'_>,
    capabilities: &Capabilities,
    release: &Release,
) -> Vec<UnusedValue> {
    let (Some(stored), Some(values)) = (release.stored_chart(), &release.values) else {
        return Vec::new();
    };
    let (defaults, mut keys) = (stored.values(), Vec::new());
    undeclared(values, &defaults, &defaults.merged(values), &mut Vec::new(), &mut keys);
    if keys.is_empty() {
        return Vec::new();
    }
    let files = ChartFiles::of_record(&stored);
    let library = Library::of(&files);
    let words = library.of_files(library.templates.keys().map(String::as_str));
    let schema = files.0.get("values.schema.json").and_then(|file| read_json(&file.text()).ok());
    keys.retain(|key| {
        !words.reads(key)
            && !schema.as_ref().is_some_and(|it| declares(it, key))
            && !stored.is_switch(key)
    });
    if keys.is_empty() {
        return Vec::new();
    }

    let render = async |values: Node| {
        chart.with_values(capabilities, &values, release.revision > 1).await.ok()
    };
    let marked = keys
        .iter()
        .enumerate()
        .fold(values.clone(), |all, (place, key)| with_sentinel(&all, key, place));
    let (Some(first), Some(second), marked) =
        tokio::join!(render(values.clone()), render(values.clone()), render(marked))
    else {
        return Vec::new();
    };
    // Most such keys are labels and the like, which one render shows to be in use.
    let printed = marked
        .iter()
        .flatten()
        .filter_map(|it: &Rendered| serde_json::to_string(&it.root).ok())
        .collect::<String>();
    let keys =
        keys.into_iter().enumerate().filter(|(place, _)| !printed.contains(&sentinel(*place)));
    let is_idle = async |(_, key): (usize, Key)| {
        let names: Vec<&str> = key.iter().filter_map(Step::as_key).collect();
        let without = render(values.without(&names)).await?;
        differences([&second, &first, &without])
            .is_empty()
            .then(|| accusation(key.clone(), &defaults))
    };
    join_all(keys.map(is_idle)).await.into_iter().flatten().collect()
}

/// The topmost keys of `values` that `defaults` lacks, where those are not free-form or switched off.
fn undeclared(values: &Node, defaults: &Node, all: &Node, above: &mut Key, keys: &mut Vec<Key>) {
    let is_off =
        !above.is_empty() && all.get("enabled").map(Node::value) == Some(&Value::Bool(false));
    if is_off || (!above.is_empty() && defaults.entries_at(&[]).is_empty()) {
        return;
    }
    // Globals are often shared by charts that each read a few.
    for (name, value) in
        values.entries_at(&[]).iter().filter(|(name, it)| name != "global" && !it.is_null())
    {
        above.push(Step::Key(name.clone()));
        match defaults.get(name).zip(all.get(name)) {
            Some((defaults, all)) => undeclared(value, defaults, all, above, keys),
            None => keys.push(above.clone()),
        }
        above.pop();
    }
}

fn declares(schema: &Node, key: &[Step]) -> bool {
    key.iter().try_fold(schema, |schema, step| schema.at(&["properties", step.as_key()?])).is_some()
}

fn with_sentinel(values: &Node, key: &Key, place: usize) -> Node {
    let is_text = values.below(key).and_then(Node::as_str).is_some();
    if is_text { values.with_below(key, sentinel(place).as_str().into()) } else { values.clone() }
}

fn sentinel(place: usize) -> String {
    format!("zq{place}qz")
}

fn accusation(key: Key, defaults: &Node) -> UnusedValue {
    let (own, above) = key
        .split_last()
        .map_or(("", &[][..]), |(last, above)| (last.as_key().unwrap_or_default(), above));
    let siblings = defaults.below(above).map_or(&[][..], |it| it.entries_at(&[]));
    let likeness = |name: &Text| strsim::jaro_winkler(&name.to_lowercase(), &own.to_lowercase());
    let nearest =
        siblings.iter().map(|(name, _)| name).max_by(|a, b| likeness(a).total_cmp(&likeness(b)));
    let nearest = nearest
        .filter(|name| likeness(name) >= MIN_LIKENESS)
        .map(|name| print::harmless(name).into_owned());
    UnusedValue { key: Path { scope: None, steps: key }.to_string(), nearest, release: None }
}
