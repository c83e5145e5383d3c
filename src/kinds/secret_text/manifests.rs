//! The data of a Secret whose manifest is text inside another object, such as a chart's
//! `extraManifests` or a bootstrap ConfigMap.

use std::ops::Range;

use super::Line;

pub fn find(text: &str, found: &mut Vec<Range<usize>>) {
    if !text.contains("Secret") {
        return;
    }
    let mut start = 0;
    for document in text.split_inclusive("\n---") {
        let end = start + document.len();
        let lines = || Line::all_from(&text[..end], start);
        // A reference to a Secret has `kind: Secret` too, but not beside `data`.
        let mut columns: Vec<usize> =
            lines().filter(|line| declares_secret(*line)).map(Line::content_column).collect();
        columns.sort_unstable();
        let mut resume_at = 0;
        for line in lines() {
            let is_data = matches!(entry(line), Some(("data" | "stringData", _)));
            if is_data
                && line.start >= resume_at
                && columns.binary_search(&line.content_column()).is_ok()
            {
                resume_at = data_values(&text[..end], line, found);
            }
        }
        start = end;
    }
}

fn entry(line: Line<'_>) -> Option<(&str, &str)> {
    let (key, value) = line.content().split_once(':')?;
    Some((key.trim_matches(['"', '\'']), value.trim_ascii_start()))
}

fn declares_secret(line: Line) -> bool {
    let is_secret = |value: &str| {
        value.split(['"', '\'', ' ', ',']).find(|word| !word.is_empty()) == Some("Secret")
    };
    entry(line).is_some_and(|(key, value)| key == "kind" && is_secret(value))
}

/// Reports the values under `data`, but not their keys. Returns where they end.
fn data_values(text: &str, data: Line, found: &mut Vec<Range<usize>>) -> usize {
    let value_of = |line: Line| Some(line.end() - entry(line)?.1.len()..line.end());
    found.extend(value_of(data).filter(|value| !matches!(&text[value.clone()], "{" | "{}")));
    let mut key_indent = None;
    let mut value = data.end()..data.end();
    for line in data.nested(text) {
        if *key_indent.get_or_insert(line.indent()) >= line.indent() {
            let whole_line = line.start + line.indent()..line.end();
            found.push(std::mem::replace(&mut value, value_of(line).unwrap_or(whole_line)));
        }
        value.end = line.end();
    }
    found.push(value.clone());
    value.end
}
