//! The hunks between two versions of a text file, such as a template or a values file.

use std::fmt::Write;
use std::ops::Range;

use similar::{DiffOp, DiffTag, group_diff_ops};

use super::row::MASK;
use crate::diff::edit_script;
use crate::kinds::secret_text::Known;
use crate::kinds::secret_text::secrets_and_copies_in;
use crate::yaml::print;

const CONTEXT_LINES: usize = 3;

/// A unified diff without its file names. The lines are compared as they are, and then masked.
/// `known` are secrets that neither their names nor their shapes give away. Without any list,
/// nothing is masked.
pub fn masked_hunks(old: &str, new: &str, known: Option<&Known>) -> String {
    let [olds, news] = [old, new].map(|text| text.split_inclusive('\n').collect::<Vec<_>>());
    let [shown_olds, shown_news] = [old, new].map(|text| masked_lines(text, known));
    let mut out = String::new();
    for hunk in group_diff_ops(edit_script(&olds, &news), CONTEXT_LINES) {
        let span = |side: fn(&DiffOp) -> Range<usize>| {
            let length: usize = hunk.iter().map(|step| side(step).len()).sum();
            let start =
                hunk.iter().map(side).find(|it| !it.is_empty()).map_or(0, |it| it.start + 1);
            format!("{start},{length}")
        };
        _ = writeln!(out, "@@ -{} +{} @@", span(DiffOp::old_range), span(DiffOp::new_range));
        for step in &hunk {
            let (olds, news) = (&shown_olds[step.old_range()], &shown_news[step.new_range()]);
            if step.tag() == DiffTag::Equal {
                // A line may be a secret on one side only, by what stands above it there.
                let safer = |(old, new): (&String, _)| {
                    if old.contains(MASK) { old.clone() } else { String::clone(new) }
                };
                olds.iter().zip(news).for_each(|both| write_line(&mut out, ' ', &safer(both)));
            } else {
                olds.iter().for_each(|line| write_line(&mut out, '-', line));
                news.iter().for_each(|line| write_line(&mut out, '+', line));
            }
        }
    }
    out
}

fn write_line(out: &mut String, mark: char, line: &str) {
    out.push(mark);
    let (text, end) = line.split_at(line.trim_end_matches(['\r', '\n']).len());
    for character in text.chars() {
        match character != '\t' && print::is_invisible(character) {
            true => out.extend(character.escape_unicode()),
            false => out.push(character),
        }
    }
    out.push_str(if end.ends_with('\n') { end } else { "\n\\ No newline at end of file\n" });
}

fn masked_lines(text: &str, known: Option<&Known>) -> Vec<String> {
    let mut shown = text.to_owned();
    for secret in known.into_iter().flat_map(|known| secrets_and_copies_in(text, known)).rev() {
        let cover = |line: &str| if line.is_empty() { "" } else { MASK };
        let lines: Vec<&str> = text[secret.clone()].split('\n').map(cover).collect();
        shown.replace_range(secret, &lines.join("\n"));
    }
    shown.split_inclusive('\n').map(Into::into).collect()
}
