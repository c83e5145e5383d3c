//! Follows a set of paths down a tree, one step at a time.

use super::{Path, Scope, Step};
use crate::yaml::{Node, Text, Value, print};

/// Where a set of paths stands at one node. Away from all of them, stepping costs nothing.
#[derive(Clone, Debug, Default)]
pub struct Cursor<'p> {
    /// What is left of each path that may match further down.
    pending: Vec<&'p [Step]>,
    is_match: bool,
}

impl<'p> Cursor<'p> {
    /// The cursor at the root of `object`, for those of `paths` whose scope takes it in.
    pub fn new(paths: &'p [Path], object: &Node) -> Self {
        let mut cursor = Self::default();
        for path in paths {
            if path.scope.as_ref().is_none_or(|scope| scope.covers(object)) {
                cursor.add(&path.steps);
            }
        }
        cursor
    }

    /// Whether a path ends at this node.
    pub fn is_match(&self) -> bool {
        self.is_match
    }

    /// Whether a path may end below this node.
    pub fn reaches_below(&self) -> bool {
        !self.pending.is_empty()
    }

    /// Whether a path names something below this node, and does not only search for it with `**`.
    pub fn leads_below(&self) -> bool {
        let searches = |steps: &[Step]| {
            self.pending.iter().any(|it| {
                it[0] == Step::AnyDepth
                    && (std::ptr::eq(*it, steps) || std::ptr::eq(&it[1..], steps))
            })
        };
        self.pending.iter().any(|steps| !searches(steps))
    }

    /// The cursor at the value under `key`.
    pub fn key(&self, key: &str) -> Self {
        self.step(|steps, next| match &steps[0] {
            Step::Key(exact) if exact == key => next.add(&steps[1..]),
            Step::Word(_) => next.add_after_words(steps, key),
            _ => {}
        })
    }

    /// How many paths come before the first that goes on through `key`.
    pub fn rank_of(&self, key: &str) -> usize {
        let leads_elsewhere = |steps: &&&'p [Step]| {
            let next = Self { pending: vec![steps], is_match: false }.key(key);
            !next.is_match && !next.reaches_below()
        };
        self.pending.iter().take_while(leads_elsewhere).count()
    }

    /// The cursor at `item`, which is at `index` in its list.
    pub fn item(&self, index: usize, item: &Node) -> Self {
        self.step(|steps, next| {
            let takes_item = match &steps[0] {
                Step::AnyItem => true,
                Step::Index(wanted) => *wanted == index,
                Step::Select(fields) => fields.iter().all(|field| has_field(item, field)),
                // `ports.0` and `ports.*`, as other tools spell them.
                Step::Word(word) => word == "*" || word.parse() == Ok(index),
                Step::Key(_) | Step::AnyDepth => false,
            };
            if takes_item {
                next.add(&steps[1..]);
            }
        })
    }

    /// The paths of either cursor.
    pub fn union(mut self, other: &Self) -> Self {
        self.is_match |= other.is_match;
        other.pending.iter().for_each(|steps| self.add(steps));
        self
    }

    /// The paths of both cursors.
    pub fn intersection(mut self, other: &Self) -> Self {
        self.is_match &= other.is_match;
        self.pending.retain(|steps| other.is_pending(steps));
        self
    }

    /// This cursor, as if `is_match` said whether a path ends here.
    pub fn with_match(self, is_match: bool) -> Self {
        Self { is_match, ..self }
    }

    /// `node` without what the paths match, and without the lists and mappings that this empties.
    pub fn remove_from(&self, node: &Node) -> Option<Node> {
        if self.is_match {
            return None;
        }
        if !self.reaches_below() || !node.has_children() {
            return Some(node.clone());
        }
        let rest: Node = match node.value() {
            Value::Map(map) => (map.entries().iter())
                .filter_map(|(key, child)| Some((key.clone(), self.key(key).remove_from(child)?)))
                .collect(),
            _ => (node.as_list()?.iter().enumerate())
                .filter_map(|(index, item)| self.item(index, item).remove_from(item))
                .collect(),
        };
        rest.has_children().then_some(rest)
    }

    fn step(&self, advance: impl Fn(&'p [Step], &mut Self)) -> Self {
        let mut next = Self::default();
        for &steps in &self.pending {
            match steps[0] {
                Step::AnyDepth => next.add(steps),
                _ => advance(steps, &mut next),
            }
        }
        next
    }

    fn is_pending(&self, steps: &[Step]) -> bool {
        self.pending.iter().any(|pending| std::ptr::eq(*pending, steps))
    }

    fn add(&mut self, steps: &'p [Step]) {
        if steps.is_empty() {
            self.is_match = true;
        } else if !self.is_pending(steps) {
            self.pending.push(steps);
            if steps[0] == Step::AnyDepth {
                self.add(&steps[1..]);
            }
        }
    }

    /// A key with dots takes up several words: `helm` and `sh/chart` match `helm.sh/chart`.
    fn add_after_words(&mut self, steps: &'p [Step], key: &str) {
        let mut joined = String::new();
        for (place, step) in steps.iter().enumerate() {
            let Step::Word(word) = step else { break };
            if place == 0 && !word.starts_with('*') && word.bytes().next() != key.bytes().next() {
                break;
            }
            if place == 0 && !key.contains('.') {
                if matches_glob(word, key) {
                    self.add(&steps[1..]);
                }
                break;
            }
            joined.extend([if place == 0 { "" } else { "." }, word]);
            if matches_glob(&joined, key) {
                self.add(&steps[place + 1..]);
            }
        }
    }
}

impl Scope {
    fn covers(&self, object: &Node) -> bool {
        let text = |keys| object.str_at(keys).unwrap_or_default();
        let allows = |glob: &Option<Text>, text| glob.iter().all(|glob| matches_glob(glob, text));
        matches_glob(&self.kind.to_ascii_lowercase(), &text(&["kind"]).to_ascii_lowercase())
            && allows(&self.namespace, text(&["metadata", "namespace"]))
            && allows(&self.name, text(&["metadata", "name"]))
    }
}

fn has_field(item: &Node, (field, wanted): &(Text, Text)) -> bool {
    item.get(field).is_some_and(|value| match value.as_str() {
        Some(text) => text == wanted,
        None => print::one_line(value) == wanted.as_str(),
    })
}

/// Whether `text` matches `glob`, in which `*` is any text.
fn matches_glob(glob: &str, text: &str) -> bool {
    let Some((start, rest)) = glob.split_once('*') else { return glob == text };
    let (middle, end) = rest.rsplit_once('*').unwrap_or(("", rest));
    let between = text.strip_prefix(start).and_then(|text| text.strip_suffix(end));
    let after_part = |text, part| str::split_once(text, part).map(|(_, rest)| rest);
    between.and_then(|text| middle.split('*').try_fold(text, after_part)).is_some()
}
