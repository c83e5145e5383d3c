//! Values that a name gives away, in whatever syntax the text happens to have:
//!
//! ```text
//! password: hunter2        "token": "hunter2"      --client-secret hunter2
//! API_KEY=hunter2          requirepass hunter2     <password>hunter2</password>
//! ```
//!
//! The text is not parsed, since it may be a template or a fragment. Where the end of a value is
//! in doubt, more is masked.

use std::ops::Range;

use super::Line;
use crate::kinds::credentials::{Naming, holds_parents_values};

/// How far back on a line we look, so that one very long line takes linear time.
const REACH: usize = 200;
/// How many lines up we look for the key above.
const MAX_SIBLING_LINES: usize = 20;

pub fn find(text: &str, found: &mut Vec<Range<usize>>) {
    let mut resume_at = 0;
    let mut previous = None;
    for line in Line::all_from(text, 0) {
        let mut at = line.start.max(resume_at);
        while let Some(name) = next_name(text, at, line.end()) {
            at = name.end;
            if let Some(secret) = (Site { text, line, previous, name }).secret() {
                at = at.max(secret.end);
                found.push(secret);
            }
        }
        (resume_at, previous) = (at, Some(line));
    }
}

fn next_name(text: &str, from: usize, to: usize) -> Option<Range<usize>> {
    let is_name = |byte: &u8| byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'-' | b'.');
    let bytes = &text.as_bytes()[..to];
    let start = from + bytes.get(from..)?.iter().position(is_name)?;
    Some(start..start + bytes[start..].iter().take_while(|byte| is_name(byte)).count())
}

/// Whether what follows `PASSWORD=word` is a command, and not more words of the password.
fn opens_command(rest: &str) -> bool {
    let rest = &rest[..rest.floor_char_boundary(REACH)];
    rest.starts_with(' ')
        && [" -", " /", " ./", " &&", " | ", " \\"].iter().any(|sign| rest.contains(sign))
}

/// A word that may be the name of a credential.
struct Site<'t> {
    text: &'t str,
    line: Line<'t>,
    previous: Option<Line<'t>>,
    name: Range<usize>,
}

impl<'t> Site<'t> {
    fn name(&self) -> &'t str {
        &self.text[self.name.clone()]
    }

    fn before(&self) -> &'t str {
        &self.text[self.line.start..self.name.start]
    }

    /// Where `rest`, which runs to the end of the line, starts.
    fn offset_of(&self, rest: &str) -> usize {
        self.line.end() - rest.len()
    }

    /// Whether nothing but indentation, a dash, a quote or a comment sign precedes the name.
    fn opens_line(&self) -> bool {
        self.before().bytes().rev().all(|byte| b" \t-#;/\"'".contains(&byte))
    }

    fn secret(&self) -> Option<Range<usize>> {
        let after = &self.text[self.name.end..self.line.end()];
        // Most words stand in running text.
        if let [b' ', b'a'..=b'z' | b'A'..=b'Z', ..] = after.as_bytes()
            && !matches!(self.name(), "Basic" | "Bearer" | "auth")
            && !self.name().ends_with("password")
            && !self.name().starts_with('-')
            && !self.opens_line()
        {
            return None;
        }
        let after_name = after.trim_start_matches(['\\', '"', '\'', ']']);
        let rest = after_name.trim_ascii_start();
        let separator = ["=>", ":=", "=", ":"].into_iter().find(|sign| rest.starts_with(sign));
        match separator {
            Some(_) if rest.starts_with("://") || rest.starts_with("==") => None,
            Some(separator) => self.assigned(separator, &rest[separator.len()..]),
            None if after.starts_with('>') && self.before().ends_with('<') => self.element(),
            None if rest.starts_with(',')
                && self.before().trim_end_matches(['"', '\'']).ends_with('(') =>
            {
                self.second_argument(rest[1..].trim_ascii_start())
            }
            None if self.name().starts_with('-') => self.flag_argument(rest),
            None if after.starts_with([' ', '\t']) => self.directive_argument(rest),
            None => None,
        }
    }

    fn covered(&self, naming: Naming, value: Range<usize>) -> Option<Range<usize>> {
        naming.covers(&self.text[value.clone()]).then_some(value)
    }

    /// `name: value` and `name=value`.
    fn assigned(&self, separator: &str, after_separator: &'t str) -> Option<Range<usize>> {
        if let Some(items) = self.list_items(after_separator.trim_ascii_start()) {
            let naming = if holds_parents_values(self.name()) {
                self.parent_naming()
            } else {
                Naming::of_list(self.name())
            }?;
            let mut values = self.text[items.clone()]
                .split([',', '\n'])
                .map(|it| it.trim_matches([' ', '-', '"', '\'']));
            return values.any(|value| naming.covers(value)).then_some(items);
        }
        let naming = match self.name() {
            "value" => self.sibling_naming(),
            _ if self.before().ends_with("checksum/") => Some(Naming::Clear),
            name => Naming::of(name),
        }?;
        let rest = after_separator.trim_ascii_start();
        let is_spaced = rest.len() < after_separator.len();
        let start = self.offset_of(rest);
        if self.closes_quote(start) {
            return None;
        }
        let value = match self.quoted(start) {
            Some(value) => value,
            // `${TOKEN:-default}` holds a secret, and `secret:reader` in running text does not.
            None if separator == ":" && !is_spaced && !self.may_be_unspaced_pair(rest) => {
                return None;
            }
            None if self.opens_line() && (is_spaced || rest.is_empty()) => {
                self.rest_of_entry(rest)?
            }
            None if separator == "=" && !is_spaced => self.argument(start),
            None if rest.starts_with(['{', '[']) && !rest.starts_with("{{") => return None,
            None => self.until(start, |c| c == '"' || self.ends_flow_value(c)),
        };
        self.covered(naming, value)
    }

    /// The scalars of the list that is the value: in `rest`, or on the lines below.
    fn list_items(&self, rest: &str) -> Option<Range<usize>> {
        if let Some(inside) = rest.strip_prefix('[') {
            let inside = &inside
                [..inside.find([']', '[', '{']).filter(|end| inside[*end..].starts_with(']'))?];
            let start = self.offset_of(rest) + 1;
            // A password may look like a list, and go on after it.
            let after = self.text[start + inside.len() + 1..self.line.end()].trim_ascii_start();
            return after
                .chars()
                .next()
                .is_none_or(|next| ",}#".contains(next))
                .then(|| start..start + inside.len());
        }
        let is_item = |line: &Line| {
            line.indent() >= self.line.content_column()
                && line.content_column() > line.indent()
                && !line.text.contains(": ")
                && !line.text.ends_with(':')
        };
        let mut items = Line::all_from(self.text, self.line.start).skip(1).take_while(is_item);
        let first = (rest.is_empty() && self.opens_line()).then(|| items.next())??;
        Some(first.start + first.content_column()..items.last().unwrap_or(first).end())
    }

    /// The naming of the key that this line is nested under.
    fn parent_naming(&self) -> Option<Naming> {
        let above = self.text[..self.line.start].lines().rev().take(MAX_SIBLING_LINES);
        let parent = above
            .map(|text| Line { start: 0, text })
            .find(|it| it.indent() < self.line.indent())?;
        Naming::of(parent.content().trim_end().trim_matches([':', '"', '\'']))
    }

    /// Whether a quote at `at` ends a string, as in `echo "Enter password: "`.
    fn closes_quote(&self, at: usize) -> bool {
        let (before, rest) = (&self.text[self.line.start..at], &self.text[at..self.line.end()]);
        let [quote @ (b'"' | b'\''), after @ ..] = rest.as_bytes() else { return false };
        after.first().is_none_or(|next| b" );,".contains(next))
            && before.bytes().rev().take(REACH).filter(|byte| byte == quote).count() % 2 == 1
    }

    /// `define('DB_PASSWORD', 'hunter2')`.
    fn second_argument(&self, rest: &str) -> Option<Range<usize>> {
        self.covered(Naming::of(self.name())?, self.quoted(self.offset_of(rest))?)
    }

    /// Whether one of `words` stands shortly before the name, on its line.
    fn follows(&self, words: &[&str]) -> bool {
        words.iter().any(|word| self.just_before().contains(word))
    }

    fn just_before(&self) -> &'t str {
        let before = self.before();
        &before[before.ceil_char_boundary(before.len().saturating_sub(REACH))..]
    }

    fn may_be_unspaced_pair(&self, rest: &str) -> bool {
        self.opens_line()
            || self.before().ends_with(['{', '"', '\'', ','].as_slice()) && !rest.is_empty()
    }

    fn ends_flow_value(&self, character: char) -> bool {
        matches!(character, ',' | '}') && self.line.text.ends_with(['}', ']', ','])
    }

    /// The naming of `name: DB_PASSWORD`, for the `value` on its line or next to it.
    fn sibling_naming(&self) -> Option<Naming> {
        let naming_in = |text: &str| {
            let text = text.rsplit_once("</").map_or(text, |(element, _)| element);
            let (_, rest) = text.rsplit_once("name").or_else(|| text.rsplit_once("key"))?;
            Naming::of(&rest[next_name(rest, 0, rest.len())?])
        };
        if !self.opens_line() && self.before().trim_ascii() != "<" {
            return naming_in(self.just_before());
        }
        let neighbour = if self.before().contains('-') {
            Line::all_from(self.text, self.line.start).nth(1)
        } else {
            self.previous
        };
        naming_in(neighbour?.text)
    }

    /// A value that has the line to itself, with the lines that continue it.
    fn rest_of_entry(&self, rest: &str) -> Option<Range<usize>> {
        let is_block = rest.starts_with(['|', '>']) && rest.len() <= "|2-".len();
        let mut nested = self.line.nested(self.text).peekable();
        let start = if is_block || rest.is_empty() {
            let first = nested.peek()?;
            let content = first.text.trim_ascii_start();
            let opens_subtree =
                content.contains(": ") || content.ends_with(':') || content.starts_with(['-', '#']);
            (is_block || !opens_subtree).then_some(first.start + first.indent())?
        } else if matches!(rest, "{" | "[") || rest.starts_with('#') {
            return None;
        } else {
            self.offset_of(rest)
        };
        let is_continuation = |line: &Line| is_block || !line.text.contains(": ");
        let end = nested.take_while(is_continuation).last().unwrap_or(self.line).end();
        Some(start..start + self.text[start..end].trim_end_matches([',', ';']).len())
    }

    /// The value of `name=value`, which ends with its query parameter, its word or its line.
    fn argument(&self, start: usize) -> Range<usize> {
        let rest = &self.text[start..self.line.end()];
        let is_variable = !self.name().contains(|c: char| c.is_lowercase() || c == '-');
        if self.before().ends_with(['?', '&']) {
            self.until(start, |c| c.is_whitespace() || "&\"'".contains(c))
        } else if is_variable
            && (rest.starts_with('$') || opens_command(&rest[self.word(start).len()..]))
        {
            self.word(start)
        } else if self.opens_line() && !self.name().starts_with('-') && !rest.starts_with('$') {
            start..self.line.end()
        } else if self.line.text.len() == self.text.len() && self.name.start == 0 {
            // The whole text is one argument, spaces and all.
            start..self.line.end()
        } else {
            self.word(start)
        }
    }

    /// `--password hunter2`, also as two items of a list.
    fn flag_argument(&self, rest: &str) -> Option<Range<usize>> {
        let name = self.name();
        if name.starts_with("-p") && name.len() > 2 && self.follows(&["mysql", "mariadb"]) {
            return self.covered(Naming::Clear, self.word(self.name.start + "-p".len()));
        }
        let naming = match name {
            "-u" | "--user" => None,
            "-a" if self.follows(&["redis-cli", "valkey-cli"]) => Some(Naming::Clear),
            _ => Some(Naming::of(name)?),
        };
        let rest = rest.trim_start_matches([',', ' ']);
        let start = if matches!(rest, "" | "\\") {
            let next = Line::all_from(self.text, self.line.start).nth(1)?;
            next.start + next.content_column()
        } else {
            self.offset_of(rest)
        };
        if self.text[start..].trim_start_matches(['"', '\'']).starts_with(['-', '|', '&', '<', '>'])
        {
            return None;
        }
        let value = self.quoted(start).unwrap_or_else(|| self.word(start));
        match naming {
            Some(naming) => self.covered(naming, value),
            // curl takes `-u user:password`, and docker takes `-u 1000:1000`.
            None => {
                let password = value.start + self.text[value.clone()].find(':')? + 1;
                self.covered(Naming::Loose, password..value.end)
            }
        }
    }

    /// `requirepass hunter2` alone on a line, SQL's `PASSWORD 'hunter2'`, and `Bearer hunter2`.
    fn directive_argument(&self, rest: &str) -> Option<Range<usize>> {
        let (name, start) = (self.name(), self.offset_of(rest));
        if rest.starts_with(['"', '\'']) {
            let is_sql = name == "BY" && self.before().ends_with("IDENTIFIED ");
            let is_named = || self.opens_line() || name.eq_ignore_ascii_case("password");
            if is_sql || (is_named() && Naming::of(name) == Some(Naming::Clear)) {
                return self.covered(Naming::Clear, self.quoted(start)?);
            }
        }
        // netrc and HAProxy have several settings on a line.
        let opens_with =
            |words: &[&str]| words.iter().any(|it| self.line.content().starts_with(it));
        if (name.ends_with("password")
            && opens_with(&["machine ", "login ", "default login ", "user "]))
            || (name == "auth" && opens_with(&["stats auth "]))
            || (name == "Basic" && self.follows(&["uthorization"]))
        {
            return self.covered(Naming::Clear, self.word(start));
        }
        if name == "Bearer" {
            let value = self.word(start);
            let is_prose = self.text[value.clone()]
                .trim_end_matches(['.', ','])
                .chars()
                .all(char::is_alphabetic);
            return self
                .covered(Naming::Clear, value)
                .filter(|value| !is_prose || value.len() > 16);
        }
        // Prose has two-word lines too, but those are capitalised or end a sentence.
        let is_prose = || {
            let is_capitalised =
                name.starts_with(char::is_uppercase) && name[1..].chars().all(char::is_lowercase);
            rest.ends_with(['.', ':', '{'])
                || (is_capitalised && rest.chars().all(char::is_alphabetic))
        };
        if !self.opens_line() || rest.contains(' ') || is_prose() {
            return None;
        }
        let naming = Naming::of(name).filter(|naming| *naming == Naming::Clear)?;
        self.covered(naming, start..start + rest.trim_end_matches(';').len())
    }

    /// `<password>hunter2</password>`.
    fn element(&self) -> Option<Range<usize>> {
        let naming =
            if self.name() == "value" { self.sibling_naming() } else { Naming::of(self.name()) }?;
        let start = self.name.end + 1;
        let stop = if self.text[start..].starts_with("<![CDATA[") { '>' } else { '<' };
        self.covered(naming, start..start + self.text[start..].find(stop)?)
    }

    /// What is inside the quotes that open at `start`, over several lines if need be.
    fn quoted(&self, start: usize) -> Option<Range<usize>> {
        let rest = &self.text[start..];
        let quotes = ["\"\"\"", "'''", "\\\"", "\"", "'"];
        let quote = quotes.into_iter().find(|quote| rest.starts_with(quote))?;
        let inside = start + quote.len();
        let mut at = inside;
        while let Some(rest) = self.text.get(at..).filter(|rest| !rest.is_empty()) {
            at += match rest.as_bytes() {
                [b'\'', b'\'', ..] if quote == "'" => 2,
                _ if rest.starts_with(quote) => return Some(inside..at),
                [b'\\', b'"' | b'\'' | b'\\', ..] => 2,
                _ => rest.ceil_char_boundary(1),
            };
        }
        Some(inside..self.text.trim_ascii_end().len().max(inside))
    }

    /// The shell word at `start`, with a template or substitution in it kept whole.
    fn word(&self, start: usize) -> Range<usize> {
        let mut depth = 0usize;
        self.until(start, |character| {
            match character {
                '{' | '(' => depth += 1,
                '}' | ')' => depth = depth.saturating_sub(1),
                _ => {}
            }
            depth == 0 && (character.is_whitespace() || character == '"')
        })
    }

    /// From `start` to the first character that `stops`, or to the end of that line.
    fn until(&self, start: usize, mut stops: impl FnMut(char) -> bool) -> Range<usize> {
        let rest = &self.text[start..];
        let length = rest.find(|c| stops(c) || c == '\n' || c == '\r').unwrap_or(rest.len());
        start..start + length
    }
}
