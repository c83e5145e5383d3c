//! What the line of a template that writes a field says about it.

use std::ops::Range;

use super::field::text_of;
use super::library::{Library, Vocabulary};
use super::marks::Spot;
use super::template::{Block, Template, is_control};
use crate::yaml::{Node, Position, Reading, read_stream};

#[derive(Clone)]
pub struct Line<'l> {
    pub spot: Spot,
    library: &'l Library,
    template: &'l Template,
}

impl<'l> Line<'l> {
    pub fn at(spot: &Spot, library: &'l Library) -> Option<Self> {
        Some(Self { template: library.templates.get(&spot.path)?, spot: spot.clone(), library })
    }

    pub fn position(&self) -> Position {
        let before = &self.template.text[..self.spot.start];
        let column = before[self.start()..].chars().count() + 1;
        Position { line: before.matches('\n').count() + 1, column }
    }

    pub fn text(&self) -> &'l str {
        self.template.text[self.start()..].lines().next().unwrap_or_default().trim()
    }

    /// Whether its file is a plain manifest.
    pub fn is_plain(&self) -> bool {
        self.template.all_code().next().is_none()
    }

    /// Whether no value has a part in its own value, which comes out as `text` if it is a scalar.
    pub fn is_fixed(&self, text: Option<&str>) -> bool {
        let rest = self.template.text[self.spot.value..].trim_start_matches([' ', '"', '\'']);
        let after = text.filter(|it| !it.is_empty()).and_then(|text| rest.strip_prefix(text));
        let code = self.code();
        // A `{{-` on the next line may yet add to it.
        let own = format!("key: {}", &self.template.text[self.extent()]);
        let own = read_stream(own.into(), Reading::Whole).documents.pop();
        let is_all =
            |own: &Node| !own.is_scalar() || text.is_none_or(|it| it.trim() == text_of(own).trim());
        after.is_some_and(|it| {
            it.trim_start_matches([' ', '"', '\'']).starts_with(['\n', ',', '}', ']', '#'])
        }) || (code.is_empty() && own.as_ref().and_then(|it| it.get("key")).is_none_or(is_all))
            || self.words_of(code).is_built_in()
    }

    /// Whether its value is a digest of other content.
    pub fn is_checksum(&self) -> bool {
        self.hints().calls(&["sha1sum", "sha256sum", "sha512sum", "adler32sum"])
    }

    /// The line in its value that is exactly `text`.
    pub fn find(&self, text: &str) -> Option<Self> {
        let extent = self.extent();
        let found = self.template.text[extent.clone()].match_indices(text.trim());
        let at = |start| Self { spot: Spot { start, value: start, ..self.spot.clone() }, ..*self };
        let mut lines = found.map(|(offset, _)| at(extent.start + offset));
        lines
            .find(|line| line.text() == text.trim() && !self.template.is_in_action(line.spot.start))
    }

    /// The words of its value, and of what gives `.` its meaning there.
    pub fn hints(&self) -> Vocabulary {
        let blocks = self.template.blocks_around(self.spot.start);
        let scopes = blocks
            .filter(|it| matches!(it.keyword(), "with" | "range"))
            .map(|it| it.heads[0].as_str());
        self.words_of(self.code().into_iter().chain(scopes).collect())
    }

    /// The code that decides whether this line is written or another in its place.
    pub fn conditions(&self) -> Vec<&'l str> {
        let is_about_a_part = |it: &Block| !self.template.text[it.span.clone()].contains("\nkind:");
        let blocks =
            self.template.blocks_around(self.spot.start).filter(|it| it.keyword() != "define");
        let blocks = blocks
            .enumerate()
            .filter(|(level, it)| it.heads.len() > 1 || (*level == 0 && is_about_a_part(it)));
        blocks.flat_map(|(_, block)| block.heads.iter().map(String::as_str)).collect()
    }

    /// The code in its value.
    pub fn code(&self) -> Vec<&'l str> {
        self.template.code_in(self.extent()).collect()
    }

    pub fn words_of(&self, code: Vec<&'l str>) -> Vocabulary {
        self.library.vocabulary(code, Some(self.template))
    }

    fn start(&self) -> usize {
        self.template.text[..self.spot.start].rfind('\n').map_or(0, |at| at + 1)
    }

    /// The rest of this line, with the lines that are nested under it.
    fn extent(&self) -> Range<usize> {
        let (text, column) = (&self.template.text, self.spot.start - self.start());
        let mut lines = text[self.spot.value..].split_inclusive('\n');
        let first = lines.next().unwrap_or_default();
        let (mut end, mut at) = (self.spot.value + first.len(), self.spot.value + first.len());
        let opens = first.trim().is_empty()
            || first.trim_start().starts_with(['|', '>', '#'])
            || is_control(first);
        for line in lines.take_while(|_| opens) {
            let content = line.trim_start_matches(' ');
            let indent = line.len() - content.len();
            let is_nested = indent > column || (indent == column && content.starts_with("- "));
            let is_inside = self.template.is_in_action(at);
            at += line.len();
            match content.trim() {
                "" => {}
                _ if is_control(line) || is_inside => {}
                _ if is_nested || content.starts_with("{{") => end = at,
                _ => break,
            }
        }
        self.spot.value..end
    }
}
