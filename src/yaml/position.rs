//! Where the keys and items of a text stand.

use std::rc::Rc;

use foldhash::HashMap;
use libyaml_safer::{Event, EventData, Parser};

use super::MAX_DEPTH;
use super::path::Step;

/// A place in a text, counted from one.
#[derive(Clone, Copy, Debug, PartialEq)]
#[allow(missing_docs, reason = "the names say it")]
pub struct Position {
    pub line: usize,
    pub column: usize,
}

/// The positions in one document. An alias leads to its anchor's.
#[derive(Clone, Default)]
pub struct Positions(Rc<Vec<(Step, Position, Positions)>>);

struct Reader<'t> {
    parser: Parser<&'t [u8]>,
    anchors: HashMap<String, Positions>,
}

impl Positions {
    /// Those of each document of `text` that is a mapping, up to the first fault.
    pub fn of_documents(text: &str) -> Vec<Self> {
        let text = format!("{text}\n");
        let mut reader = Reader { parser: Parser::new(), anchors: HashMap::default() };
        reader.parser.set_input(text.as_bytes());
        let mut documents = Vec::new();
        while let Some(event) = reader.next().filter(|it| !matches!(it.data, EventData::StreamEnd))
        {
            if matches!(event.data, EventData::MappingStart { .. }) {
                let Some(document) = reader.node(event, 0) else { break };
                documents.push(document);
            }
        }
        documents
    }

    /// Where the key or the item at the end of `steps` stands.
    pub fn of(&self, steps: &[Step]) -> Option<Position> {
        let (step, rest) = steps.split_first()?;
        let (_, position, below) = self.child(step)?;
        if rest.is_empty() { Some(*position) } else { below.of(rest) }
    }

    fn child(&self, step: &Step) -> Option<&(Step, Position, Self)> {
        self.0.iter().rev().find_map(|child @ (own, _, merged)| match own.as_key() {
            Some("<<") => merged.child(step).or_else(|| {
                merged.0.iter().filter(|it| it.0.as_key().is_none()).find_map(|it| it.2.child(step))
            }),
            _ => (own == step).then_some(child),
        })
    }
}

impl Reader<'_> {
    fn next(&mut self) -> Option<Event> {
        // The library panics on some bad input.
        std::panic::catch_unwind(std::panic::AssertUnwindSafe(|| self.parser.parse().ok())).ok()?
    }

    fn node(&mut self, event: Event, depth: usize) -> Option<Positions> {
        let (anchor, is_list) = match event.data {
            _ if depth > MAX_DEPTH => return None,
            EventData::SequenceStart { anchor, .. } => (anchor, true),
            EventData::MappingStart { anchor, .. } => (anchor, false),
            EventData::Alias { anchor } => {
                return Some(self.anchors.get(&anchor).cloned().unwrap_or_default());
            }
            _ => return Some(Positions::default()),
        };
        let mut children = Vec::new();
        loop {
            let event = self.next()?;
            let (line, column) =
                (event.start_mark.line as usize + 1, event.start_mark.column as usize + 1);
            let (step, value) = match &event.data {
                EventData::SequenceEnd | EventData::MappingEnd => break,
                _ if is_list => (Step::Index(children.len()), event),
                EventData::Scalar { value, .. } => (Step::Key(value.into()), self.next()?),
                _ => (Step::AnyItem, self.node(event, depth + 1).and_then(|_| self.next())?),
            };
            children.push((step, Position { line, column }, self.node(value, depth + 1)?));
        }
        let positions = Positions(Rc::new(children));
        self.anchors.extend(anchor.map(|anchor| (anchor, positions.clone())));
        Some(positions)
    }
}
