//! Builds trees from libyaml's events.

use std::io::{BufReader, Chain, Read, Repeat, Take};
use std::panic::{AssertUnwindSafe, catch_unwind};

use foldhash::HashMap;
use libyaml_safer::{Encoding, Event, EventData, Parser, ScalarStyle};

use super::{Cause, MAX_ALIAS_NODES, MAX_BYTES, MAX_DEPTH, Node, ReadError, Text, Value, scalar};

/// libyaml widens all that it is handed to four bytes a character, so it gets a little at a time.
const FEED_BYTES: usize = 1024;
/// Each `\'` costs another parse of its document.
const MAX_APOSTROPHE_ESCAPES: usize = 64;

/// How much a tree holds, with its aliases expanded.
#[derive(Clone, Copy, Default)]
pub struct Weight {
    nodes: usize,
    bytes: usize,
}

impl Weight {
    fn add(&mut self, other: Self) {
        self.nodes += other.nodes;
        self.bytes += other.bytes;
    }
}

/// Parses every document of `text`, which ends in a newline. `aliased` runs across one input.
pub fn parse(text: &str, aliased: &mut Weight) -> Result<Vec<Node>, ReadError> {
    let mut text = std::borrow::Cow::Borrowed(text);
    let mut escapes = 0;
    loop {
        let mut builder = Builder::new(&text, 0, *aliased);
        let documents = builder.documents();
        // go-yaml reads "it\'s" as "it's", and libyaml refuses it.
        match builder.unknown_escape {
            Some(at) if escapes < MAX_APOSTROPHE_ESCAPES && text[at..].starts_with("\\'") => {
                text.to_mut().remove(at);
                escapes += 1;
            }
            _ => {
                *aliased = builder.aliased;
                return documents;
            }
        }
    }
}

/// Parses a piece of a document, whose first line starts at `column`.
pub fn parse_fragment(text: &str, column: usize) -> Option<Node> {
    Builder::new(text, column, Weight::default()).documents().ok()?.pop()
}

#[derive(Clone)]
struct Built {
    node: Node,
    weight: Weight,
    height: usize,
}

struct Builder<'t> {
    text: &'t str,
    parser: Parser<BufReader<Chain<Take<Repeat>, &'t [u8]>>>,
    anchors: HashMap<String, Built>,
    aliased: Weight,
    /// The line of the latest event.
    line: usize,
    /// The offset of an escape that libyaml refused.
    unknown_escape: Option<usize>,
}

impl<'t> Builder<'t> {
    fn new(text: &'t str, column: usize, aliased: Weight) -> Self {
        let indented = std::io::repeat(b' ').take(column as u64).chain(text.as_bytes());
        let mut parser = Parser::new();
        parser.set_encoding(Encoding::Utf8);
        parser.set_input(BufReader::with_capacity(FEED_BYTES, indented));
        Self { text, parser, anchors: HashMap::default(), aliased, line: 1, unknown_escape: None }
    }

    fn documents(&mut self) -> Result<Vec<Node>, ReadError> {
        let read_all = || {
            let mut documents = Vec::new();
            loop {
                match self.next_event()?.data {
                    EventData::StreamEnd => return Ok(documents),
                    EventData::DocumentStart { .. } => {
                        let event = self.next_event()?;
                        documents.push(self.node(event, 0)?.node);
                    }
                    _ => {}
                }
            }
        };
        // libyaml-safer panics on a tag that runs into a comma, as in `[!b, c]`.
        catch_unwind(AssertUnwindSafe(read_all)).unwrap_or_else(|_| {
            let problem = "invalid YAML here or just after; check any `!` tag";
            Err(self.error(Cause::Syntax { problem, inside: None }))
        })
    }

    fn error(&self, cause: Cause) -> ReadError {
        ReadError { line: self.line, cause }
    }

    fn next_event(&mut self) -> Result<Event, ReadError> {
        let event = self.parser.parse().map_err(|error| self.syntax_error(&error))?;
        self.line = event.start_mark.line as usize + 1;
        Ok(event)
    }

    fn syntax_error(&mut self, error: &libyaml_safer::Error) -> ReadError {
        let Some(mark) = error.problem_mark() else {
            let at = self.text.find(is_forbidden).unwrap_or(0);
            return ReadError::at_offset(self.text, at, Cause::ControlCharacter);
        };
        if error.problem() == "found unknown escape character" {
            self.unknown_escape = Some(mark.index as usize);
        }
        let inside = error.context().zip(error.context_mark());
        let inside = inside.map(|(what, start)| (what, start.line as usize + 1));
        let line = mark.line as usize + 1;
        let inside = inside.filter(|(_, start)| *start != line);
        let rest = self.text.get(mark.index as usize..).unwrap_or_default();
        let problem = match error.problem() {
            "found character that cannot start any token" if rest.starts_with('\t') => {
                "YAML is indented with spaces, and this is a tab"
            }
            _ if rest.starts_with("```") => "this is a Markdown fence; remove it",
            problem => problem,
        };
        ReadError { line, cause: Cause::Syntax { problem, inside } }
    }

    /// Builds the node that `event` opens, below `depth` lists and mappings.
    fn node(&mut self, event: Event, depth: usize) -> Result<Built, ReadError> {
        let (anchor, built) = match event.data {
            EventData::Alias { anchor } => return self.alias(&anchor, depth),
            EventData::Scalar { anchor, tag, value, style, .. } => {
                let weight = Weight { nodes: 1, bytes: value.len() };
                let value = match tag {
                    Some(tag) => scalar::resolve_tagged(&tag, &value),
                    None if style == ScalarStyle::Plain => scalar::resolve(&value),
                    None => Ok(Value::String(value.into())),
                };
                let node = value.map_err(|cause| self.error(cause))?.into();
                (anchor, Built { node, weight, height: 0 })
            }
            _ if depth >= MAX_DEPTH => return Err(self.error(Cause::TooDeep)),
            EventData::SequenceStart { anchor, .. } => (anchor, self.list(depth + 1)?),
            EventData::MappingStart { anchor, .. } => (anchor, self.mapping(depth + 1)?),
            _ => return Err(self.error(Cause::Syntax { problem: "no value here", inside: None })),
        };
        if let Some(anchor) = anchor {
            self.anchors.insert(anchor, built.clone());
        }
        Ok(built)
    }

    fn alias(&mut self, anchor: &str, depth: usize) -> Result<Built, ReadError> {
        let built = self.anchors.get(anchor).ok_or_else(|| self.error(Cause::UnknownAlias))?;
        self.aliased.add(built.weight);
        if self.aliased.nodes > MAX_ALIAS_NODES || self.aliased.bytes > MAX_BYTES {
            return Err(self.error(Cause::AliasExpansion));
        }
        if depth + built.height > MAX_DEPTH {
            return Err(self.error(Cause::TooDeep));
        }
        Ok(built.clone())
    }

    fn list(&mut self, depth: usize) -> Result<Built, ReadError> {
        let (mut items, mut weight, mut height) = (Vec::new(), Weight { nodes: 1, bytes: 0 }, 0);
        loop {
            let event = self.next_event()?;
            if matches!(event.data, EventData::SequenceEnd) {
                let node = Value::List(items.into()).into();
                return Ok(Built { node, weight, height: height + 1 });
            }
            let item = self.node(event, depth)?;
            weight.add(item.weight);
            height = height.max(item.height);
            items.push(item.node);
        }
    }

    fn mapping(&mut self, depth: usize) -> Result<Built, ReadError> {
        let (mut entries, mut weight, mut height) = (Vec::new(), Weight { nodes: 1, bytes: 0 }, 0);
        loop {
            let event = self.next_event()?;
            if matches!(event.data, EventData::MappingEnd) {
                let node = entries.into_iter().collect();
                return Ok(Built { node, weight, height: height + 1 });
            }
            let key = if is_merge_key(&event) { None } else { Some(self.key(event, depth)?) };
            let event = self.next_event()?;
            let value = self.node(event, depth)?;
            weight.add(value.weight);
            height = height.max(value.height);
            match key {
                Some(key) => {
                    weight.bytes += key.len();
                    entries.push((key, value.node));
                }
                None => merge(&value.node, &mut entries).map_err(|cause| self.error(cause))?,
            }
        }
    }

    fn key(&mut self, event: Event, depth: usize) -> Result<Text, ReadError> {
        match &event.data {
            EventData::Scalar {
                anchor: None, tag: None, style: ScalarStyle::Plain, value, ..
            } => scalar::resolve_key(value),
            _ => scalar::key_of(self.node(event, depth)?.node.value()),
        }
        .map_err(|cause| self.error(cause))
    }
}

fn is_merge_key(event: &Event) -> bool {
    let EventData::Scalar { value, tag, plain_implicit, .. } = &event.data else { return false };
    value == "<<" && (*plain_implicit || tag.as_deref() == Some("tag:yaml.org,2002:merge"))
}

/// Appends what `<<: merged` stands for. As in kubectl, and against the YAML specification, it
/// overrides the keys above it. Within a list, the earlier mapping wins.
fn merge(merged: &Node, entries: &mut Vec<(Text, Node)>) -> Result<(), Cause> {
    for source in merged.as_list().unwrap_or(std::slice::from_ref(merged)).iter().rev() {
        entries.extend_from_slice(source.as_map().ok_or(Cause::Merge)?.entries());
    }
    Ok(())
}

/// Whether libyaml refuses `character` anywhere in its input.
pub fn is_forbidden(character: char) -> bool {
    match character {
        '\t' | '\n' | '\r' | '\u{85}' => false,
        _ => character.is_control() || matches!(character, '\u{fffe}' | '\u{ffff}'),
    }
}
