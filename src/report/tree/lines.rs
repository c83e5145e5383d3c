//! Writes one line of the tree: its marker, indentation, dashes and key.

use crate::report::options::{Extent, Style};
use crate::report::row::Mark;
use crate::yaml::print;

/// What stands between a line and a remark on it.
pub const REMARK_OPENER: &str = "  # ";

/// Where a value is printed.
#[derive(Clone, Copy)]
pub struct Spot<'a> {
    /// Its key, unless it is a list item.
    pub key: Option<&'a str>,
    pub indent: usize,
    /// Whether an unmarked line carries a space, to align with its marked siblings.
    pub is_shifted: bool,
}

impl Spot<'_> {
    pub fn at(indent: usize, is_shifted: bool) -> Self {
        Self { key: None, indent, is_shifted }
    }

    /// Where the value's entries or lines of text start.
    pub fn child_indent(self) -> usize {
        self.indent + if self.key.is_some() { 2 } else { 0 }
    }

    /// Where the value's dashes stand. In the first column they would read as removals.
    pub fn dash_column(self) -> usize {
        self.indent.max(2)
    }
}

pub struct Lines<'o> {
    out: &'o mut String,
    pub style: Style,
    /// The columns of the dashes that the next old line and the next new line must carry. An item
    /// whose fields all changed has no line on both sides, so it gets a dash on each.
    owed_dashes: [Vec<usize>; 2],
    /// A remark for the next line, or for the next that has this mark.
    pub owed_remark: Option<(Option<Mark>, String)>,
}

impl<'o> Lines<'o> {
    pub fn new(out: &'o mut String, style: Style) -> Self {
        Self { out, style, owed_dashes: Default::default(), owed_remark: None }
    }

    pub fn owes_dash(&self) -> bool {
        self.owed_dashes.iter().all(|columns| !columns.is_empty())
    }

    /// Writes a list item by calling `content` with its spot.
    pub fn item(&mut self, dash_column: usize, content: impl FnOnce(&mut Self, Spot)) {
        self.owed_dashes.iter_mut().for_each(|columns| columns.push(dash_column));
        content(self, Spot::at(dash_column + 2, true));
        for columns in &mut self.owed_dashes {
            columns.retain(|&column| column < dash_column);
        }
    }

    /// Writes the key of `spot`, if it has one, and then `value`.
    pub fn line(&mut self, mark: Mark, spot: Spot, value: &[&str]) {
        let (marker, side) = match mark {
            Mark::Removed => ("-", 0),
            Mark::Added => ("+", 1),
            Mark::Same if spot.is_shifted || self.style.extent == Extent::Document => (" ", 1),
            Mark::Same => ("", 1),
        };
        self.out.push_str(marker);
        let mut column = 0;
        for dash in self.owed_dashes[side].drain(..) {
            pad(self.out, dash - column);
            self.out.push_str("- ");
            column = dash + 2;
        }
        if mark == Mark::Same {
            self.owed_dashes[0].clear();
        }
        pad(self.out, spot.indent.saturating_sub(column));
        match spot.key {
            // In the first column, these would read as a marker or a separator.
            Some(key) if spot.indent == 0 && key.starts_with(['-', '+']) => {
                self.out.extend([&print::double_quoted(key), ": "]);
            }
            Some(key) => self.out.extend([&print::string(key), ": "]),
            None => {}
        }
        self.out.extend(value.iter().copied());
        self.out.truncate(self.out.trim_end_matches(' ').len());
        if let Some((_, remark)) =
            self.owed_remark.take_if(|(it, _)| it.is_none_or(|it| it == mark))
        {
            self.out.extend([REMARK_OPENER, &remark]);
        }
        self.out.push('\n');
    }
}

fn pad(out: &mut String, columns: usize) {
    const SPACES: &str = "                                                                ";
    for _ in 0..columns / SPACES.len() {
        out.push_str(SPACES);
    }
    out.push_str(&SPACES[..columns % SPACES.len()]);
}
