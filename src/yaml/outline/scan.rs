//! One pass that lists a document's entries, or declines it.
//!
//! It admits block mappings and lists, scalars in every style, `{}`, `[]` and comments. `None`
//! means "not sure": anchors, tags, flow collections, tabs and every error end up there. Whatever
//! it admits, the YAML library must read without error and to the same value.

use memchr::{memchr, memchr2, memchr3};

use super::{Entry, Shape};
use crate::yaml::{MAX_DEPTH, events, scalar};

/// libyaml gives up on a key after 1,024 characters.
const MAX_KEY_BYTES: usize = 1000;

/// The entries of `text`, which ends in a newline.
pub fn scan(text: &str) -> Option<Vec<Entry>> {
    if !has_only_ordinary_characters(text) {
        return None;
    }
    let mut scanner = Scanner {
        text,
        bytes: text.as_bytes(),
        line: 0,
        at: 0,
        entries: Vec::with_capacity((text.len() / 16).min(64)),
    };
    scanner.seek_content(0);
    let root = scanner.open_entry(scanner.column()?)?;
    let shape = scanner.collection(1)?;
    scanner.close_entry(root, shape, text.len());
    scanner.column().is_none().then_some(scanner.entries)
}

/// Whether spaces are the only blanks and `\n` is the only line break.
fn has_only_ordinary_characters(text: &str) -> bool {
    const BLOCK: usize = 128;
    let is_ordinary = |character: char| {
        !events::is_forbidden(character)
            && !matches!(character, '\t' | '\r' | '\u{85}' | '\u{2028}' | '\u{2029}' | '\u{feff}')
    };
    text.as_bytes().chunks(BLOCK).enumerate().all(|(index, block)| {
        // Without an early exit, this loop compiles to vector instructions.
        let is_ascii = |all, &byte| all & ((b' '..=b'~').contains(&byte) | (byte == b'\n'));
        block.iter().fold(true, is_ascii) || {
            let start = text.ceil_char_boundary(index * BLOCK);
            text[start..text.ceil_char_boundary((index + 1) * BLOCK)].chars().all(is_ordinary)
        }
    })
}

/// What ends a stretch of unquoted text, and at which offset.
enum Stop {
    LineEnd(usize),
    Comment(usize),
    Colon(usize),
}

struct Scanner<'t> {
    text: &'t str,
    bytes: &'t [u8],
    /// Where the current line starts.
    line: usize,
    /// The next byte to read. Between entries, it is the first content of a line.
    at: usize,
    entries: Vec<Entry>,
}

impl Scanner<'_> {
    /// The current column, or `None` at the end of the text.
    fn column(&self) -> Option<usize> {
        (self.at < self.bytes.len()).then_some(self.at - self.line)
    }

    fn is_blank(&self, at: usize) -> bool {
        matches!(self.bytes[at], b' ' | b'\n')
    }

    fn is_at_dash(&self) -> bool {
        self.bytes[self.at] == b'-' && self.is_blank(self.at + 1)
    }

    fn after_spaces(&self, mut at: usize) -> usize {
        while self.bytes[at..].starts_with(&[b' '; 8]) {
            at += 8;
        }
        while self.bytes.get(at) == Some(&b' ') {
            at += 1;
        }
        at
    }

    fn after_line(&self, at: usize) -> usize {
        memchr(b'\n', &self.bytes[at..]).map_or(self.bytes.len(), |found| at + found + 1)
    }

    /// Moves to the first line from `line` on that is not blank.
    fn seek_text(&mut self, line: usize) {
        (self.line, self.at) = (line, self.after_spaces(line));
        while self.bytes.get(self.at) == Some(&b'\n') {
            (self.line, self.at) = (self.at + 1, self.after_spaces(self.at + 1));
        }
    }

    /// Moves to the first line from `line` on that is neither blank nor a comment.
    fn seek_content(&mut self, line: usize) {
        self.seek_text(line);
        self.skip_comments();
    }

    fn skip_comments(&mut self) {
        while self.bytes.get(self.at) == Some(&b'#') {
            self.seek_text(self.after_line(self.at));
        }
    }

    /// Leaves a line on which only a comment may follow `at`.
    fn finish_line(&mut self, at: usize) -> Option<()> {
        let next = self.after_spaces(at);
        let is_finished = self.bytes[next] == b'\n' || (self.bytes[next] == b'#' && next > at);
        is_finished.then(|| self.seek_content(self.after_line(next)))
    }

    fn open_entry(&mut self, column: usize) -> Option<usize> {
        let (start, column) = (self.at as u32, column.try_into().ok()?);
        let shape = Shape::Plain;
        self.entries.push(Entry { start, key_end: start, end: start, next: 0, column, shape });
        Some(self.entries.len() - 1)
    }

    fn close_entry(&mut self, index: usize, shape: Shape, end: usize) {
        let next = self.entries.len() as u32;
        let entry = &mut self.entries[index];
        (entry.shape, entry.end, entry.next) = (shape, end as u32, next);
    }

    /// Reads the mapping or list that starts here.
    fn collection(&mut self, depth: usize) -> Option<Shape> {
        let column = self.column().filter(|_| depth < MAX_DEPTH)?;
        let is_list = self.is_at_dash();
        // Whatever stops this loop must suit a collection further out, or `scan` declines.
        while self.column() == Some(column) && self.is_at_dash() == is_list {
            let index = self.open_entry(column)?;
            if !is_list {
                self.at = self.key_end()?;
                self.entries[index].key_end = self.at as u32;
            }
            self.at += 1;
            let (shape, end) = self.value(column, is_list, depth)?;
            self.close_entry(index, shape, end);
        }
        Some(if is_list { Shape::List } else { Shape::Map })
    }

    /// The offset of the colon, if a key starts here.
    fn key_end(&self) -> Option<usize> {
        let colon = match self.bytes[self.at] {
            quote @ (b'"' | b'\'') => {
                let found = self.at + 1 + memchr3(quote, b'\\', b'\n', &self.bytes[self.at + 1..])?;
                let is_key = self.bytes[found..].starts_with(&[quote, b':']);
                (is_key && self.is_blank(found + 2)).then_some(found + 1)?
            }
            first if first.is_ascii_alphanumeric() || b"_./$".contains(&first) => {
                let Stop::Colon(colon) = self.plain_stop(self.at) else { return None };
                let key = &self.text[self.at..colon];
                let may_be_invalid = matches!(first, b'.' | b'n' | b'N');
                let is_invalid =
                    may_be_invalid && (key.starts_with("...") || scalar::resolve_key(key).is_err());
                (!is_invalid && !key.ends_with(' ')).then_some(colon)?
            }
            _ => return None,
        };
        (colon - self.at < MAX_KEY_BYTES).then_some(colon)
    }

    fn plain_stop(&self, mut at: usize) -> Stop {
        loop {
            at += memchr3(b':', b'#', b'\n', &self.bytes[at..]).unwrap_or_default();
            match self.bytes[at] {
                b':' if self.is_blank(at + 1) => return Stop::Colon(at),
                b'#' if self.bytes[at - 1] == b' ' => return Stop::Comment(at),
                b':' | b'#' => at += 1,
                _ => return Stop::LineEnd(at),
            }
        }
    }

    /// Reads what follows the colon or dash of an entry in `column`. Returns its shape and end.
    fn value(&mut self, column: usize, is_item: bool, depth: usize) -> Option<(Shape, usize)> {
        let after_indicator = self.at;
        self.at = self.after_spaces(self.at);
        let shape = match self.bytes[self.at] {
            b'\n' | b'#' => {
                self.seek_content(self.after_line(self.at));
                let is_flush_list = !is_item && self.column() == Some(column) && self.is_at_dash();
                if self.column() <= Some(column) && !is_flush_list {
                    return Some((Shape::Plain, after_indicator));
                }
                self.collection(depth + 1)?
            }
            _ if is_item && (self.is_at_dash() || self.key_end().is_some()) => {
                self.collection(depth + 1)?
            }
            b'|' | b'>' => self.block_scalar(column)?,
            quote @ (b'"' | b'\'') => return self.quoted_scalar(quote, column),
            b'{' => return self.empty_collection(b'}', Shape::EmptyMap),
            b'[' => return self.empty_collection(b']', Shape::EmptyList),
            b'&' | b'*' | b'!' | b'%' | b'@' | b'`' | b',' | b']' | b'}' => return None,
            b'-' | b'?' | b':' if self.is_blank(self.at + 1) => return None,
            _ => return self.plain_scalar(column),
        };
        Some((shape, self.line))
    }

    fn empty_collection(&mut self, closer: u8, shape: Shape) -> Option<(Shape, usize)> {
        let end = (self.bytes[self.at + 1] == closer).then_some(self.at + 2)?;
        self.finish_line(end).map(|()| (shape, end))
    }

    fn plain_scalar(&mut self, column: usize) -> Option<(Shape, usize)> {
        let (start, first_line) = (self.at, self.line);
        let (last_line, end) = loop {
            let line = self.line;
            match self.plain_stop(self.at) {
                Stop::Colon(_) => return None,
                Stop::Comment(end) => {
                    self.seek_text(self.after_line(end));
                    break (line, end);
                }
                Stop::LineEnd(end) => {
                    self.seek_text(end + 1);
                    if self.column() <= Some(column) || self.bytes[self.at] == b'#' {
                        break (line, end);
                    }
                }
            }
        };
        self.skip_comments();
        if last_line != first_line {
            return Some((Shape::Encoded, self.line));
        }
        let written = self.text[start..end].trim_ascii_end();
        let is_invalid = written.starts_with(['.', '+', '-']) && scalar::resolve(written).is_err();
        (!is_invalid).then_some((Shape::Plain, start + written.len()))
    }

    fn quoted_scalar(&mut self, quote: u8, column: usize) -> Option<(Shape, usize)> {
        let mut is_verbatim = true;
        self.at += 1;
        loop {
            let rest = &self.bytes[self.at..];
            self.at += match quote {
                b'"' => memchr3(quote, b'\n', b'\\', rest)?,
                _ => memchr2(quote, b'\n', rest)?,
            };
            match self.bytes[self.at..] {
                [b'\n', ..] => {
                    self.seek_text(self.at + 1);
                    self.column().filter(|&continued| continued > column)?;
                }
                [b'\\', b'\n', ..] => self.at += 1,
                [b'\\', escaped, ..] if b"\"\\ 0abefnrtvLNP_".contains(&escaped) => self.at += 2,
                [b'\\', ..] => return None,
                [b'\'', b'\'', ..] => self.at += 2,
                _ => break,
            }
            is_verbatim = false;
        }
        let end = self.at + 1;
        self.finish_line(end)?;
        Some(if is_verbatim { (Shape::Quoted, end) } else { (Shape::Encoded, self.line) })
    }

    fn block_scalar(&mut self, column: usize) -> Option<Shape> {
        let body = self.after_line(self.at);
        let stated_indent = match self.bytes[self.at + 1..body - 1] {
            [] | [b'-' | b'+'] => None,
            [digit @ b'1'..=b'9'] | [digit @ b'1'..=b'9', b'-' | b'+'] => Some(digit - b'0'),
            _ => return None,
        };
        self.seek_text(body);
        let indent = match stated_indent {
            Some(indent) => column + usize::from(indent),
            // Spaces on a leading blank line would take part in setting the indentation.
            None if self.bytes[body..self.line].contains(&b' ') => return None,
            None => self.column().unwrap_or_default().max(column + 1),
        };
        while self.column() >= Some(indent) {
            self.seek_text(self.after_line(self.at));
        }
        self.skip_comments();
        Some(Shape::Encoded)
    }
}
