//! From bytes to documents. As kubectl does, we cut at `---` first and parse each piece alone, so
//! one broken document does not take the others with it.

use std::borrow::Cow;
use std::ops::Range;
use std::sync::Arc;

use super::{Cause, MAX_BYTES, Node, ReadError, events, json, outline};

/// How much to parse up front. Both ways give the same trees and the same errors.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Reading {
    /// Check every line, but parse a subtree only when something reads it.
    #[default]
    Deferred,
    /// Give all of the text to the YAML library.
    Whole,
}

/// What one input holds.
#[derive(Debug, Default)]
pub struct Stream {
    /// The documents that were read, without the empty ones.
    pub documents: Vec<Node>,
    /// The documents that were not.
    pub unreadable: Vec<Unreadable>,
}

/// A document that could not be read.
#[derive(Debug)]
pub struct Unreadable {
    /// Why not.
    pub error: ReadError,
    /// Its text, which hints at the object that it was meant to be. Never print it.
    pub text: String,
}

/// Reads a stream of YAML or JSON documents, in UTF-8 or in UTF-16 with a byte order mark.
pub fn read_stream(bytes: Vec<u8>, reading: Reading) -> Stream {
    let text = match decode(bytes) {
        Ok(text) => Arc::new(text),
        Err(unreadable) => return Stream { documents: Vec::new(), unreadable: vec![unreadable] },
    };
    let mut stream = Stream::default();
    let mut aliased = events::Weight::default();
    let (mut counted, mut lines_above) = (0, 0);
    for piece in pieces(&text) {
        match read_piece(&text, piece.clone(), reading, &mut aliased) {
            Ok(documents) => stream.documents.extend(documents),
            Err(error) => {
                lines_above += text[counted..piece.start].matches('\n').count();
                counted = piece.start;
                let error = error.below(lines_above);
                stream.unreadable.push(Unreadable { error, text: text[piece].to_owned() });
            }
        }
    }
    stream.documents.retain(|document| !document.is_null());
    stream
}

fn decode(bytes: Vec<u8>) -> Result<String, Unreadable> {
    if bytes.len() > MAX_BYTES {
        let error = ReadError { line: 1, cause: Cause::TooLarge };
        return Err(Unreadable { error, text: String::new() });
    }
    let (text, _, malformed) = encoding_rs::UTF_8.decode(&bytes);
    if malformed {
        let at = text.find(char::REPLACEMENT_CHARACTER).unwrap_or(0);
        let error = ReadError::at_offset(&text, at, Cause::Encoding);
        return Err(Unreadable { error, text: text.into_owned() });
    }
    let mut text = match text {
        // Keep the buffer: copying it would take longer than comparing it.
        Cow::Borrowed(text) if text.len() == bytes.len() => String::from_utf8(bytes)
            .unwrap_or_else(|error| String::from_utf8_lossy(error.as_bytes()).into_owned()),
        text => text.into_owned(),
    };
    // kubectl ends every line, and libyaml panics on a block scalar that is not ended.
    if !text.ends_with('\n') {
        text.push('\n');
    }
    Ok(text)
}

/// The stretches of `text` between separator lines. A separator with content on it is kept.
fn pieces(text: &str) -> Vec<Range<usize>> {
    let mut pieces = Vec::new();
    let mut start = 0;
    let separators = memchr::memmem::find_iter(text.as_bytes(), b"\n---").map(|at| at + 1);
    for separator in text.starts_with("---").then_some(0).into_iter().chain(separators) {
        if holds_only_directives(&text[start..separator]) {
            continue;
        }
        pieces.push(start..separator);
        let line = text[separator..].split_inclusive('\n').next().unwrap_or_default();
        let rest = line["---".len()..].trim();
        // A lone carriage return also ends a line, and so a comment.
        let is_bare = rest.is_empty() || (rest.starts_with('#') && !rest.contains('\r'));
        // An empty document that `...` ends is no document at all without its `---`.
        let mut below = text[separator + line.len()..].lines().map(str::trim_ascii_start);
        let first_content = below.find(|line| !line.is_empty() && !line.starts_with('#'));
        let is_bare = is_bare && !first_content.is_some_and(|line| line.starts_with("..."));
        start = separator + if is_bare { line.len() } else { 0 };
    }
    pieces.push(start..text.len());
    pieces.retain(|piece| !piece.is_empty());
    pieces
}

/// Whether `text` is `%YAML 1.1` or the like, which belongs to the document after it.
fn holds_only_directives(text: &str) -> bool {
    let mut content = text.lines().filter(|line| !line.is_empty() && !line.starts_with('#'));
    content.next().is_some_and(|line| line.starts_with('%'))
        && content.all(|line| line.starts_with('%'))
}

fn read_piece(
    text: &Arc<String>,
    mut piece: Range<usize>,
    reading: Reading,
    aliased: &mut events::Weight,
) -> Result<Vec<Node>, ReadError> {
    // Files that were joined with `cat` keep their byte order marks.
    if text[piece.clone()].starts_with('\u{feff}') {
        piece.start += '\u{feff}'.len_utf8();
    }
    let own_text = &text[piece.clone()];
    if own_text.strip_prefix("---").is_some_and(|rest| !rest.starts_with(char::is_whitespace)) {
        return Err(ReadError { line: 1, cause: Cause::Separator });
    }
    if json::may_be_json(own_text) {
        return json::parse(own_text).or_else(|json_error| {
            // Flow-style YAML opens the same way. The reader that got further names the fault.
            events::parse(own_text, aliased)
                .map_err(|error| if error.line > json_error.line { error } else { json_error })
        });
    }
    match (reading == Reading::Deferred).then(|| outline::read(text, piece)).flatten() {
        Some(document) => Ok(vec![document]),
        None => events::parse(own_text, aliased),
    }
}
