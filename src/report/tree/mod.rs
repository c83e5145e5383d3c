//! The tree format. `docs/format.md` describes it by example.

mod lines;
mod section;
mod text;

pub use lines::REMARK_OPENER;
pub use section::{riskiest_first, write};

use super::options::{Extent, Style};
use super::row::{Body, Mark, Row};
use super::{Side, inline};
use crate::yaml::path::Step;
use crate::yaml::{Node, Value, print};
use lines::{Lines, Spot};

pub fn write_body(out: &mut String, body: &Body, style: Style) {
    let mut lines = Lines::new(out, style);
    match body {
        Body::Fields(rows) => lines.fields(rows, 0, false),
        Body::Whole(mark, root) if root.as_map().is_some() && root.has_children() => {
            lines.whole_children(*mark, root, Spot::at(0, false));
        }
        Body::Items(rows) => lines.items(rows, 2),
        body => lines.body(body, Spot::at(2, true)),
    }
}

impl Lines<'_> {
    /// `is_shifted` says whether unmarked lines already carry a space for a marker.
    fn fields(&mut self, rows: &[Row], indent: usize, is_shifted: bool) {
        let shifts = indent > 0 && (is_shifted || rows.iter().any(|row| row.body.is_marked()));
        // The dash goes on an unmarked line, so that an item that survives does not look removed.
        let is_unchanged =
            |row: &Row| matches!(row.body, Body::Glance(_) | Body::Whole(Mark::Same, _));
        let first = (self.owes_dash())
            .then(|| {
                rows.iter()
                    .position(is_unchanged)
                    .or_else(|| rows.iter().position(|row| !row.body.is_marked()))
            })
            .flatten();
        for place in first.into_iter().chain((0..rows.len()).filter(|place| Some(*place) != first))
        {
            let row = &rows[place];
            let Step::Key(key) = &row.step else { continue };
            let is_shifted = if row.is_header && is_unchanged(row) { is_shifted } else { shifts };
            self.row(row, Spot { key: Some(key), indent, is_shifted });
        }
    }

    fn items(&mut self, rows: &[Row], dash_column: usize) {
        for row in rows {
            self.item(dash_column, |lines, spot| lines.row(row, spot));
        }
    }

    fn row(&mut self, row: &Row, spot: Spot) {
        if let Some(remark) = &row.remark {
            let live = if remark.live == Side::Old && !remark.holders.is_empty() {
                Mark::Removed
            } else {
                Mark::Added
            };
            let mark = matches!(row.body, Body::Replaced(..)).then_some(live);
            self.owed_remark = Some((mark, remark.to_string()));
        }
        self.body(&row.body, spot);
    }

    fn body(&mut self, body: &Body, spot: Spot) {
        match body {
            Body::Whole(mark, node) => self.whole(*mark, node, spot),
            Body::Glance(line) => self.line(Mark::Same, spot, &[line]),
            Body::Replaced(old, new) => self.replaced(old, new, spot),
            Body::Fields(rows) => {
                if spot.key.is_some() {
                    self.line(Mark::Same, spot, &[]);
                }
                self.fields(rows, spot.child_indent(), spot.is_shifted);
            }
            Body::Items(rows) => {
                self.line(Mark::Same, spot, &[]);
                self.items(rows, spot.dash_column());
            }
            Body::Text(text) => self.changed_text(&text.lines, spot),
            Body::Json(tree) => {
                self.line(Mark::Same, spot, &["# JSON"]);
                match &**tree {
                    Body::Fields(rows) => self.fields(rows, spot.child_indent(), true),
                    Body::Items(rows) => self.items(rows, spot.child_indent()),
                    tree => self.body(tree, Spot::at(spot.child_indent(), true)),
                }
            }
            // A hunk needs marked lines.
            Body::Reformatted(what) if self.style.extent == Extent::Document => {
                self.line(Mark::Removed, spot, &["# ", what, ", as it was formatted"]);
                self.line(Mark::Added, spot, &["# the same ", what, ", formatted anew"]);
            }
            Body::Reformatted(what) => {
                self.line(Mark::Same, spot, &["# ", what, ": only its formatting changed"])
            }
            Body::Moved { mark, item, key, from, to } => {
                let note = match mark {
                    Mark::Removed => format!(" # moved from [{from}]"),
                    _ => format!(" # moved to [{to}]"),
                };
                self.line(*mark, spot, &[&inline::item_label(item, key, self.style.extent), &note]);
            }
        }
    }

    fn replaced(&mut self, old: &Node, new: &Node, spot: Spot) {
        let (Some(old), Some(new)) = (old.as_str(), new.as_str()) else {
            self.whole(Mark::Removed, old, spot);
            return self.whole(Mark::Added, new, spot);
        };
        let notes = text::lookalike_notes(old, new);
        for ((mark, text), note) in [Mark::Removed, Mark::Added]
            .into_iter()
            .zip(inline::shrink(old, new, self.style.extent))
            .zip(notes)
        {
            self.line(mark, spot, &[&print::string(&text), &note]);
        }
    }

    fn whole(&mut self, mark: Mark, node: &Node, spot: Spot) {
        match (node.value(), inline::short_list(node)) {
            (_, Some(list)) => self.line(mark, spot, &[&list]),
            (Value::String(text), _) if text.trim_end_matches('\n').contains('\n') => {
                self.whole_text(mark, text, spot);
            }
            _ if !node.has_children() => self.line(mark, spot, &[&print::one_line(node)]),
            _ => {
                if spot.key.is_some() {
                    self.line(mark, spot, &[]);
                }
                let indent =
                    if node.as_list().is_some() { spot.dash_column() } else { spot.child_indent() };
                self.whole_children(mark, node, Spot::at(indent, spot.is_shifted));
            }
        }
    }

    fn whole_children(&mut self, mark: Mark, node: &Node, spot: Spot) {
        for (key, value) in node.as_map().map_or(&[][..], |map| map.entries()) {
            self.whole(mark, value, Spot { key: Some(key), ..spot });
        }
        for item in node.as_list().unwrap_or_default() {
            self.item(spot.indent, |lines, spot| lines.whole(mark, item, spot));
        }
    }
}
