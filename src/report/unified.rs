//! The unified format. The tree of a whole document is already a diff with every line in it, so
//! this only cuts it into hunks.

use std::fmt::Write;
use std::ops::Range;

use super::block::{Action, Block};
use super::options::Style;
use super::{Class, tree};
use crate::diff::Subject;
use crate::yaml::print;

/// How each object's diff opens, as under kubectl's own differ.
pub const OPENER: &str = "diff -u -N ";
const DEFAULT_CONTEXT: usize = 3;

pub fn write(out: &mut String, block: &Block, sides: [&str; 2], style: Style) {
    let [old, new] = sides.map(|side| format!("{}/{}", side.to_uppercase(), file_name(block)));
    let [old, new] = [&old, &new].map(|name| print::harmless(name));
    _ = writeln!(out, "{OPENER}{old} {new}");
    let comments =
        block.class().map(Class::name).into_iter().chain(block.notes.iter().map(|it| &**it));
    comments.for_each(|comment| _ = writeln!(out, "# {comment}"));
    _ = match (&block.subject, block.action) {
        (Subject::OtherFile(_), _) => writeln!(out, "Files {old} and {new} differ"),
        (_, Action::Changed) => writeln!(out, "--- {old}\n+++ {new}"),
        (_, Action::Added) => writeln!(out, "--- /dev/null\n+++ {new}"),
        (_, Action::Removed) => writeln!(out, "--- {old}\n+++ /dev/null"),
    };
    let mut text = String::new();
    tree::write_body(&mut text, &block.body, style);
    let lines: Vec<&str> =
        text.lines().map(|line| if line.is_empty() { " " } else { line }).collect();
    let context = if style.context == 0 { DEFAULT_CONTEXT } else { style.context };

    let count = |places: Range<usize>| {
        ['+', '-']
            .map(|other| lines[places.clone()].iter().filter(|it| !it.starts_with(other)).count())
    };
    let (mut counted, mut above) = (0, [0, 0]);
    for hunk in hunks(&lines, context) {
        let (skipped, inside) = (count(counted..hunk.start), count(hunk.clone()));
        let [old, new] = [0, 1].map(|side| {
            let start = above[side] + skipped[side];
            above[side] = start + inside[side];
            format!("{},{}", start + usize::from(inside[side] > 0), inside[side])
        });
        _ = writeln!(out, "@@ -{old} +{new} @@");
        counted = hunk.end;
        lines[hunk].iter().for_each(|line| out.extend([line, "\n"]));
    }
}

/// kubectl's name for an object: `[group.]version.Kind.namespace.name`.
fn file_name(block: &Block) -> String {
    match &block.subject {
        Subject::Object(it) => {
            format!(
                "{}.{}.{}.{}",
                block.api_version.replace('/', "."),
                it.kind,
                it.namespace,
                it.name
            )
        }
        Subject::Yaml(file) | Subject::OtherFile(file) => file.to_string(),
    }
}

fn hunks(lines: &[&str], context: usize) -> Vec<Range<usize>> {
    let mut hunks: Vec<Range<usize>> = Vec::new();
    for place in (0..lines.len()).filter(|&place| lines[place].starts_with(['-', '+'])) {
        let around =
            place.saturating_sub(context)..lines.len().min(context.saturating_add(place + 1));
        match hunks.last_mut() {
            Some(last) if around.start <= last.end => last.end = around.end,
            _ => hunks.push(around),
        }
    }
    hunks
}
