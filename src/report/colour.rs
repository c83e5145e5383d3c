//! Colours the tree format. Only a removed line starts with `-` and only an added one with `+`,
//! so the plain text says all that is needed.

use std::fmt::Write;

use anstyle::{AnsiColor, Style};
use similar::DiffTag;

use super::tree::REMARK_OPENER;
use crate::diff::edit_script;

const REMOVED: Style = AnsiColor::Red.on_default();
const ADDED: Style = AnsiColor::Green.on_default();
const HEADING: Style = AnsiColor::Cyan.on_default();

/// `text` with removed lines in red, added ones in green, and their changed words in bold.
pub fn paint(text: &str) -> String {
    let lines: Vec<&str> = text.lines().collect();
    let mut out = String::with_capacity(text.len() * 3 / 2);
    let mut rest = &lines[..];
    while let Some(line) = rest.first() {
        let (olds, after) = rest.split_at(rest.iter().take_while(|line| is_removed(line)).count());
        let news = &after[..after.iter().take_while(|line| is_added(line)).count()];
        if !olds.is_empty() || !news.is_empty() {
            paint_change(&mut out, olds, news);
        } else if line.starts_with(['-', '+', '#', '@']) {
            _ = writeln!(out, "{HEADING}{line}{HEADING:#}");
        } else {
            out.extend([line, "\n"]);
        }
        rest = &rest[(olds.len() + news.len()).max(1)..];
    }
    out
}

fn is_removed(line: &str) -> bool {
    line.starts_with('-') && !line.starts_with("---")
}

fn is_added(line: &str) -> bool {
    line.starts_with('+') && !line.starts_with("+++")
}

/// Paints removed lines and the added lines that follow them.
fn paint_change(out: &mut String, olds: &[&str], news: &[&str]) {
    // As many lines on each side answer each other in turn. Otherwise, only the two that meet may.
    let (alone_before, paired) = match (olds.len(), news.len()) {
        (old, new) if old == new => (0, old),
        (old, new) => (old.saturating_sub(1), old.min(new).min(1)),
    };
    let alone = |out: &mut String, style: Style, lines: &[&str]| {
        lines.iter().for_each(|line| _ = writeln!(out, "{style}{line}{style:#}"));
    };
    alone(out, REMOVED, &olds[..if paired == 0 { olds.len() } else { alone_before }]);
    let pairs = olds.iter().skip(alone_before).zip(&news[..paired]);
    let (old_lines, new_lines): (String, String) =
        pairs.map(|(old, new)| paint_words(old, new)).unzip();
    out.extend([old_lines, new_lines]);
    alone(out, ADDED, &news[paired..]);
}

fn paint_words(old: &str, new: &str) -> (String, String) {
    let [(old, old_remark), (new, new_remark)] =
        [old, new].map(|line| line.split_at(line.rfind(REMARK_OPENER).unwrap_or(line.len())));
    let (old_words, new_words) = (words(&old[1..]), words(&new[1..]));
    let steps = edit_script(&old_words, &new_words);
    // Lines that start differently are two things, not two versions of one.
    let first_word = |words: &[&'_ str]| {
        words
            .iter()
            .find(|word| word.starts_with(char::is_alphanumeric))
            .map(|word| word.to_string())
    };
    let are_related = first_word(&old_words) == first_word(&new_words);
    let side = |style: Style,
                marker: char,
                (words, remark): (&[&str], &str),
                range: fn(&similar::DiffOp) -> std::ops::Range<usize>| {
        let mut line = format!("{style}{marker}");
        for step in &steps {
            let text = words[range(step)].concat();
            if are_related && step.tag() != DiffTag::Equal && !text.is_empty() {
                _ = write!(line, "{}{text}{style:#}{style}", Style::new().bold());
            } else {
                line += &text;
            }
        }
        format!("{line}{remark}{style:#}\n")
    };
    (
        side(REMOVED, '-', (&old_words, old_remark), similar::DiffOp::old_range),
        side(ADDED, '+', (&new_words, new_remark), similar::DiffOp::new_range),
    )
}

/// Runs of letters and digits, and each other character alone.
fn words(line: &str) -> Vec<&str> {
    let mut words = Vec::new();
    let mut rest = line;
    while let Some(first) = rest.chars().next() {
        let end = rest.find(|c: char| !c.is_alphanumeric()).unwrap_or(rest.len());
        let word;
        (word, rest) = rest.split_at(end.max(first.len_utf8()));
        words.push(word);
    }
    words
}
