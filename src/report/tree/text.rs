//! Text with several lines, in the tree format:
//!
//! ```yaml
//!   relay.conf: | # from line 41
//!      upstream:
//! -      timeout: 5s
//! +      timeout: 30s
//! ```

use std::borrow::Cow;

use super::lines::{Lines, Spot};
use crate::report::inline;
use crate::report::options::{Extent, Style};
use crate::report::row::{Mark, TextLine};
use crate::yaml::print;

impl Lines<'_> {
    pub(super) fn whole_text(&mut self, mark: Mark, text: &str, spot: Spot) {
        let stated_indent = if text.trim_start_matches('\n').starts_with(' ') { "2" } else { "" };
        let (text, chomping) = match text.strip_suffix('\n') {
            Some(text) => (text, if text.ends_with('\n') { "+" } else { "" }),
            None => (text, "-"),
        };
        self.line(mark, spot, &["|", stated_indent, chomping]);
        for line in text.split('\n') {
            self.line(
                mark,
                Spot::at(spot.child_indent(), spot.is_shifted),
                &[&visible(line, false)],
            );
        }
    }

    pub(super) fn changed_text(&mut self, lines: &[TextLine], spot: Spot) {
        let inside = Spot::at(spot.child_indent(), true);
        let mut opener = Some(spot);
        let Style { context, extent } = self.style;
        for hunk in hunks(lines, if extent == Extent::Short { context } else { usize::MAX }) {
            let from = format!("# from line {}", hunk.number);
            match opener.take() {
                Some(spot) if extent != Extent::Short => self.line(Mark::Same, spot, &["|"]),
                Some(spot) => self.line(Mark::Same, spot, &["| ", &from]),
                // Text stands further in, so no line of it can pose as this one.
                None => {
                    self.line(Mark::Same, Spot::at(inside.indent - 2, spot.is_shifted), &[&from])
                }
            }
            for run in hunk.lines.chunk_by(|a, b| (a.mark == Mark::Same) == (b.mark == Mark::Same))
            {
                for (line, text) in run.iter().zip(shown(run, extent)) {
                    let note = if line.lacks_newline { " # no final newline" } else { "" };
                    self.line(line.mark, inside, &[&text, note]);
                }
            }
        }
    }
}

/// Changed lines that are close together, with the unchanged lines shown around them.
struct Hunk<'t> {
    /// The number of the first changed line.
    number: usize,
    lines: Vec<&'t TextLine>,
}

fn hunks(lines: &[TextLine], context: usize) -> Vec<Hunk<'_>> {
    let mut hunks: Vec<Hunk> = Vec::new();
    // The unchanged lines that the current line is nested in.
    let mut parents: Vec<usize> = Vec::new();
    // Lines before `shown_to` are dealt with, and those before `context_to` follow a change.
    let (mut shown_to, mut context_to) = (0, 0);
    for (place, line) in lines.iter().enumerate() {
        if let Some(depth) = depth(&line.text) {
            while parents
                .pop_if(|parent| self::depth(&lines[*parent].text) >= Some(depth))
                .is_some()
            {}
        }
        if line.mark != Mark::Same {
            let lead = if parents.is_empty() { context.max(1) } else { context };
            let lead_from = place.saturating_sub(lead).max(shown_to);
            let crumbs =
                parents.iter().copied().filter(|parent| (shown_to..lead_from).contains(parent));
            let places: Vec<usize> = crumbs.chain(lead_from..place).collect();
            if hunks.is_empty() || shown_to + places.len() < place {
                hunks.push(Hunk { number: line.number, lines: Vec::new() });
            }
            hunks
                .last_mut()
                .into_iter()
                .for_each(|hunk| hunk.lines.extend(places.iter().map(|&place| &lines[place])));
            context_to = (place + 1).saturating_add(context);
        } else if depth(&line.text).is_some() {
            parents.push(place);
        }
        if let Some(hunk) = hunks.last_mut().filter(|_| place < context_to) {
            hunk.lines.push(line);
            shown_to = place + 1;
        }
    }
    hunks
}

/// How deep a line is nested, unless it is blank. A dash in its key's column is still below it.
fn depth(line: &str) -> Option<usize> {
    let content = line.trim_ascii_start();
    let indent = line.len() - content.len();
    (!content.is_empty()).then_some(2 * indent + usize::from(content.starts_with("- ")))
}

/// The text to print for a run of unchanged lines, or of removed and then added ones.
fn shown(run: &[&TextLine], extent: Extent) -> Vec<String> {
    let (olds, news) = run.split_at(run.partition_point(|line| line.mark == Mark::Removed));
    if olds.len() != news.len() {
        let text = |line: &&TextLine| match line.mark {
            Mark::Same => visible(&inline::cut(&line.text, extent), false).into_owned(),
            _ => visible(&line.text, false).into_owned(),
        };
        return run.iter().map(text).collect();
    }
    let (mut olds, news): (Vec<String>, Vec<String>) = (olds.iter().zip(news))
        .map(|(old, new)| {
            let (old, new) = (old.text.as_str(), new.text.as_str());
            let show_tabs = old.split_ascii_whitespace().eq(new.split_ascii_whitespace());
            let ([old_text, new_text], [old_note, new_note]) =
                (inline::shrink(old, new, extent), lookalike_notes(old, new));
            (
                visible(&old_text, show_tabs).into_owned() + &old_note,
                visible(&new_text, show_tabs).into_owned() + &new_note,
            )
        })
        .unzip();
    olds.extend(news);
    olds
}

/// `line` as it is, or in quotes after its indentation if it holds something that cannot be seen.
fn visible(line: &str, show_tabs: bool) -> Cow<'_, str> {
    let has_escapes =
        print::needs_escapes(line) && (show_tabs || line.split('\t').any(print::needs_escapes));
    if !has_escapes && !line.ends_with([' ', '\t']) {
        return line.into();
    }
    let content =
        Some(line.trim_start_matches(' ')).filter(|content| !content.is_empty()).unwrap_or(line);
    [&line[..line.len() - content.len()], &print::double_quoted(content)].concat().into()
}

/// A comment for each side that names its characters, where a letter or two changed to ones that
/// may look the same, such as a Cyrillic `а` for a Latin `a`.
pub fn lookalike_notes(old: &str, new: &str) -> [String; 2] {
    if old.is_ascii() && new.is_ascii() {
        return Default::default();
    }
    let (start, end) = inline::shared_ends(old, new);
    let changed = [old, new].map(|text| &text[start..text.len() - end]);
    let is_slight = changed.iter().all(|text| (1..=2).contains(&text.chars().take(3).count()));
    changed.map(|text| {
        let foreign =
            text.chars().filter(|&c| is_slight && !c.is_ascii() && !print::is_invisible(c));
        let codes: String = foreign.map(|c| format!(" U+{:04X}", u32::from(c))).collect();
        if codes.is_empty() { codes } else { format!(" # with{codes}") }
    })
}
