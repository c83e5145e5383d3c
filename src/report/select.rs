//! Chooses what is shown of a document: its changes, the way to them, its header and context.

use foldhash::HashMap;

use super::mask::Mask;
use super::row::{Body, Mark, Row};
use super::strings::{self, masked};
use super::{Options, inline};
use crate::diff::{Change, Child, Detail, Difference, Fate, Subject};
use crate::kinds::{ItemKey, SERVER_FILLED};
use crate::yaml::path::{Cursor, Path, Step};
use crate::yaml::{Node, Text, Value, print};

/// How many lines of unchanged fields may say which item is meant, when it has no key.
const IDENTIFYING_LINES: usize = 8;

/// What is shown of `difference`.
pub fn body(difference: &Difference, options: &Options) -> Body {
    let (state, roots) = match &difference.fate {
        Fate::Added(new) => (State::Whole(Mark::Added, new), [new, new]),
        Fate::Removed(old) => (State::Whole(Mark::Removed, old), [old, old]),
        Fate::Changed(change) => (State::Changed(change), [&change.old, &change.new]),
    };
    let server_filled;
    let mut excludes = Cursor::new(&options.excludes, roots[0])
        .intersection(&Cursor::new(&options.excludes, roots[1]));
    match (&difference.subject, state) {
        (Subject::OtherFile(_), _) => return Body::Fields(Vec::new()),
        (Subject::Object(_), State::Whole(_, root)) => {
            let steps = |keys: &[&str]| keys.iter().map(|&key| Step::Key(key.into())).collect();
            let path = |keys: &&[&str]| Path { scope: None, steps: steps(keys) };
            server_filled = SERVER_FILLED.iter().map(path).collect::<Vec<_>>();
            excludes = excludes.union(&Cursor::new(&server_filled, root));
        }
        _ => {}
    }
    let place = Place {
        mask: if options.show_secrets { Mask::off() } else { Mask::new(&options.masks, &roots) },
        excludes,
        header: Cursor::new(&options.includes, roots[1]),
        is_in_header: false,
        is_in_whole_object: matches!(state, State::Whole(..)),
        key: Text::default(),
        context: options.context,
    };
    place.body(state, Role::Entry).unwrap_or(Body::Fields(Vec::new()))
}

/// A node with its part in the change.
#[derive(Clone, Copy)]
enum State<'a> {
    Whole(Mark, &'a Node),
    Changed(&'a Change),
}

impl<'a> State<'a> {
    fn of_kept(change: &'a Option<Box<Change>>, node: &'a Node) -> Self {
        change.as_deref().map_or(Self::Whole(Mark::Same, node), Self::Changed)
    }

    /// The old and the new version, which are one node unless it changed.
    fn versions(self) -> [&'a Node; 2] {
        match self {
            Self::Whole(_, node) => [node, node],
            Self::Changed(change) => [&change.old, &change.new],
        }
    }

    fn is_same(self) -> bool {
        matches!(self, Self::Whole(Mark::Same, _))
    }
}

/// What a node is to its parent.
#[derive(Clone, Copy, PartialEq)]
enum Role {
    Entry,
    /// A list item, with the fields that name it.
    Item(&'static [&'static str]),
}

/// A child of a mapping or a list.
struct Sibling<'a, 'p> {
    step: Step,
    role: Role,
    state: State<'a>,
    place: Place<'p>,
    /// From where to where the item moved, if this is one end of a move.
    moved: Option<(usize, usize)>,
}

/// The settings, as they stand at one node.
#[derive(Clone)]
struct Place<'p> {
    mask: Mask<'p>,
    excludes: Cursor<'p>,
    header: Cursor<'p>,
    /// Whether an include path ends here or above.
    is_in_header: bool,
    is_in_whole_object: bool,
    /// The nearest key above.
    key: Text,
    context: usize,
}

impl<'p> Place<'p> {
    /// What is shown of a node for its own sake, which is nothing if it is unchanged.
    fn body(&self, state: State, role: Role) -> Option<Body> {
        let (mark, node) = match state {
            State::Changed(change) => return Some(self.changed(change, role)),
            State::Whole(mark, node) => (mark, node),
        };
        let may_hold_header =
            state.is_same() || (self.is_in_whole_object && node.as_map().is_some());
        if self.is_in_header && (state.is_same() || self.is_in_whole_object) {
            return self.value(node).map(|value| Body::Whole(Mark::Same, value));
        }
        if may_hold_header
            && self.header.reaches_below()
            && node.has_children()
            && !self.mask.hides(node)
        {
            let body = self.children(state, role);
            if body.rows().iter().any(|row| row.is_header) {
                return Some(body);
            }
        }
        (!state.is_same()).then(|| self.value(node).map(|value| Body::Whole(mark, value)))?
    }

    /// `node`, masked and without what is excluded.
    fn value(&self, node: &Node) -> Option<Node> {
        // Masks come first, as they may depend on a sibling that is excluded.
        (!self.excludes.is_match()).then(|| self.excludes.remove_from(&masked(node, &self.mask)))?
    }

    fn changed(&self, change: &Change, role: Role) -> Body {
        let Change { old, new, detail } = change;
        let is_hidden = self.mask.hides(old) || self.mask.hides(new);
        match detail {
            Detail::Replaced if old.has_children() || new.has_children() => {
                self.both_values(change)
            }
            _ if is_hidden => strings::replaced(old, new, &self.mask),
            Detail::Replaced => strings::replaced(old, new, &self.mask),
            Detail::Reformatted => Body::Reformatted("JSON"),
            Detail::Json(trees) => {
                let mask = self.mask.json(&[&trees.old, &trees.new]);
                Body::Json(Box::new(Self { mask, ..self.clone() }.changed(trees, Role::Entry)))
            }
            // An item that was or is `{}` has no line to keep its dash on.
            Detail::Children(_)
                if role != Role::Entry && !(old.has_children() && new.has_children()) =>
            {
                self.both_values(change)
            }
            Detail::Children(_) => {
                // A masked item needs a line of its own, to say whether it changed.
                let is_short =
                    |list| inline::short_list(list).is_some() && masked(list, &self.mask) == *list;
                if is_short(old) && is_short(new) {
                    return self.both_values(change);
                }
                self.children(State::Changed(change), role)
            }
        }
    }

    fn both_values(&self, Change { old, new, .. }: &Change) -> Body {
        if self.mask.hides(old) && self.mask.hides(new) {
            return strings::replaced(old, new, &self.mask);
        }
        let value = |node: &Node| {
            self.value(node).unwrap_or_else(|| match node.value() {
                Value::Map(_) => std::iter::empty::<(Text, Node)>().collect(),
                _ => std::iter::empty::<Node>().collect(),
            })
        };
        Body::Replaced(value(old), value(new))
    }

    /// The rows of a mapping or list.
    fn children(&self, state: State, role: Role) -> Body {
        let is_list = state.versions()[1].as_list().is_some();
        let siblings = if is_list { self.items(state) } else { self.entries(state) };
        let mut rows: Vec<Option<Row>> = siblings.iter().map(Sibling::row).collect();
        let key = match role {
            Role::Item(key) if !is_list => key,
            _ => &[],
        };
        if role == Role::Item(&[]) && !is_list && matches!(state, State::Changed(_)) {
            identify(&siblings, &mut rows);
        }
        let context = near_changes(&siblings, self.context);
        let key_rank =
            |step: &Step| key.iter().position(|field| matches!(step, Step::Key(it) if it == field));
        for ((sibling, row), is_context) in siblings.iter().zip(&mut rows).zip(context) {
            if row.is_none() && (is_context || key_rank(&sibling.step).is_some()) {
                *row = sibling.glance();
            }
        }
        let mut rows: Vec<Row> = rows.into_iter().flatten().collect();
        if is_list {
            return Body::Items(rows);
        }
        if !key.is_empty() || self.header.reaches_below() {
            rows.sort_by_cached_key(|row| match &row.step {
                Step::Key(name) if row.is_header => {
                    (key_rank(&row.step).unwrap_or(key.len()), self.header.rank_of(name))
                }
                step => (key_rank(step).unwrap_or(key.len()), usize::MAX),
            });
        }
        Body::Fields(rows)
    }

    fn below(&self, mask: Mask<'p>, excludes: Cursor<'p>, header: Cursor<'p>, key: &Text) -> Self {
        // A header is shown even from inside an excluded subtree, or no one could tell the object.
        let is_excluded = (self.excludes.is_match() || excludes.is_match()) && !header.is_match();
        let excludes = excludes.with_match(is_excluded);
        let is_in_header = self.is_in_header || header.is_match();
        Self { mask, excludes, header, is_in_header, key: key.clone(), ..*self }
    }

    fn entries<'a>(&self, state: State<'a>) -> Vec<Sibling<'a, 'p>> {
        let [Some(old_map), Some(new_map)] = state.versions().map(Node::as_map) else {
            return Vec::new();
        };
        let (olds, news) = (old_map.entries(), new_map.entries());
        let entry = |key: &Text, state| {
            let mask = self.mask.field(key, &[old_map, new_map]);
            let place = self.below(mask, self.excludes.key(key), self.header.key(key), key);
            Sibling { step: Step::Key(key.clone()), role: Role::Entry, state, place, moved: None }
        };
        match state {
            State::Whole(mark, _) => {
                news.iter().map(|(key, node)| entry(key, State::Whole(mark, node))).collect()
            }
            State::Changed(change) => (change.children().iter())
                .map(|child| match *child {
                    Child::Removed { old } | Child::MovedAway { old, .. } => {
                        entry(&olds[old].0, State::Whole(Mark::Removed, &olds[old].1))
                    }
                    Child::Added { new } => {
                        entry(&news[new].0, State::Whole(Mark::Added, &news[new].1))
                    }
                    Child::Kept { new, ref change, .. }
                    | Child::MovedHere { new, ref change, .. } => {
                        entry(&news[new].0, State::of_kept(change, &news[new].1))
                    }
                })
                .collect(),
        }
    }

    fn items<'a>(&self, state: State<'a>) -> Vec<Sibling<'a, 'p>> {
        let [olds, news] = state.versions().map(|list| list.as_list().unwrap_or_default());
        let mut holders: HashMap<ItemKey, [usize; 2]> = HashMap::default();
        for (side, list) in [olds, news].into_iter().enumerate() {
            let keys = list.iter().filter_map(|item| ItemKey::of(&self.key, item));
            keys.for_each(|key| holders.entry(key).or_default()[side] += 1);
        }
        // `places` has the item's place in each list that holds it, the newer last.
        let item = |places: [(&'a [Node], usize); 2], state, moved| {
            let [first, last] = places.map(|(list, index)| self.excludes.item(index, &list[index]));
            let (index, node) = (places[1].1, &places[1].0[places[1].1]);
            let header = self.header.item(index, node);
            let place =
                self.below(self.mask.item(&places), first.intersection(&last), header, &self.key);
            let key = ItemKey::of(&self.key, node);
            let unique = key.as_ref().filter(|key| holders[*key].iter().all(|&count| count <= 1));
            let step =
                unique.and_then(|key| place.selector(node, key)).unwrap_or(Step::Index(index));
            let role = Role::Item(key.map_or(&[], |key| key.fields()));
            Sibling { step, role, state, place, moved }
        };
        let whole = |mark, list: &'a [Node], index: usize| {
            item([(list, index); 2], State::Whole(mark, &list[index]), None)
        };
        let State::Changed(change) = state else {
            return (0..news.len()).map(|index| whole(Mark::Same, news, index)).collect();
        };
        let mut siblings = Vec::new();
        for child in change.children() {
            let both = |old, new| [(olds, old), (news, new)];
            match *child {
                Child::Removed { old } => siblings.push(whole(Mark::Removed, olds, old)),
                Child::Added { new } => siblings.push(whole(Mark::Added, news, new)),
                Child::Kept { old, new, ref change } => {
                    siblings.push(item(both(old, new), State::of_kept(change, &news[new]), None));
                }
                Child::MovedAway { old, new } => {
                    siblings.push(item(
                        both(old, new),
                        State::Whole(Mark::Removed, &olds[old]),
                        Some((old, new)),
                    ));
                }
                Child::MovedHere { old, new, ref change } => {
                    siblings.push(item(
                        both(old, new),
                        State::Whole(Mark::Added, &news[new]),
                        Some((old, new)),
                    ));
                    siblings.extend(
                        change
                            .as_deref()
                            .map(|change| item(both(old, new), State::Changed(change), None)),
                    );
                }
            }
        }
        siblings
    }

    /// `[name=app]` for `item`, unless its key is secret.
    fn selector(&self, item: &Node, key: &ItemKey) -> Option<Step> {
        let map = item.as_map().filter(|_| !self.mask.hides(item))?;
        let present =
            key.fields().iter().filter_map(|&field| Some((Text::from(field), map.get(field)?)));
        let fields = present.map(|(field, value)| {
            let text = value.as_str().map_or_else(|| print::one_line(value).into(), Text::from);
            (masked(value, &self.mask.field(&field, &[map])) == *value).then_some((field, text))
        });
        fields.collect::<Option<_>>().map(Step::Select)
    }
}

impl Sibling<'_, '_> {
    fn with_body(&self, body: Body) -> Row {
        let is_header = self.place.header.is_match() || body.rows().iter().any(|row| row.is_header);
        Row { step: self.step.clone(), body, is_header }
    }

    /// The row that this sibling has for its own sake.
    fn row(&self) -> Option<Row> {
        let body = match (self.moved, self.state, self.role) {
            (Some((from, to)), State::Whole(mark, node), Role::Item(key)) => {
                Body::Moved { mark, item: self.place.value(node)?, key, from, to }
            }
            _ => self.place.body(self.state, self.role)?,
        };
        Some(self.with_body(body))
    }

    /// The node, if it is unchanged and not excluded.
    fn unchanged(&self) -> Option<&Node> {
        let node = self.state.versions()[1];
        (self.state.is_same() && self.place.excludes.remove_from(node).is_some()).then_some(node)
    }

    /// One line for an unchanged sibling.
    fn glance(&self) -> Option<Row> {
        let node = self.unchanged()?;
        let line = match self.role {
            Role::Item(key) if !key.is_empty() => {
                inline::item_label(&masked(node, &self.place.mask), key)
            }
            _ if node.has_children() && !self.place.mask.hides(node) => inline::glance(node),
            _ => inline::glance(&masked(node, &self.place.mask)),
        };
        Some(self.with_body(Body::Glance(line)))
    }
}

/// Adds the unchanged fields of an item without a key: those on one line first, then larger ones.
fn identify(siblings: &[Sibling], rows: &mut [Option<Row>]) {
    let mut candidates: Vec<(usize, usize)> = (0..siblings.len())
        .filter(|&place| rows[place].is_none())
        .filter_map(|place| Some((place, line_count(siblings[place].unchanged()?))))
        .collect();
    candidates.sort_by_key(|&(_, lines)| lines > 1);
    let mut left = IDENTIFYING_LINES;
    for (place, lines) in candidates {
        let sibling = &siblings[place];
        let node = sibling.state.versions()[1];
        if left > 0 && (lines > left || node.is_scalar()) {
            (rows[place], left) = (sibling.glance(), left - 1);
        } else if lines <= left {
            let whole = sibling.place.value(node).map(|value| Body::Whole(Mark::Same, value));
            (rows[place], left) = (whole.map(|body| sibling.with_body(body)), left - lines);
        }
    }
}

/// How many lines `node` takes under a key. Past [`IDENTIFYING_LINES`] the count is rough.
fn line_count(node: &Node) -> usize {
    let sum = |lines: &mut dyn Iterator<Item = usize>| lines.take(IDENTIFYING_LINES).sum::<usize>();
    match node.value() {
        Value::Map(map) => 1 + sum(&mut map.entries().iter().map(|(_, value)| line_count(value))),
        Value::List(items) if inline::short_list(node).is_none() => {
            // The first entry of an item shares its line with the dash.
            let dash_lines =
                |item: &Node| usize::from(item.as_map().is_some() && item.has_children());
            1 + sum(&mut items.iter().map(|item| line_count(item) - dash_lines(item)))
        }
        Value::String(text) if text.trim_end().contains('\n') => 1 + text.lines().count(),
        _ => 1,
    }
}

/// For each sibling, whether it is among the `context` unchanged ones before or after a change.
fn near_changes(siblings: &[Sibling], context: usize) -> Vec<bool> {
    let mut is_near = vec![false; siblings.len()];
    let mut sweep = |places: &mut dyn Iterator<Item = usize>| {
        let mut left = 0;
        for place in places {
            if !siblings[place].state.is_same() {
                left = context;
            } else if left > 0 && siblings[place].unchanged().is_some() {
                (is_near[place], left) = (true, left - 1);
            }
        }
    };
    sweep(&mut (0..siblings.len()));
    sweep(&mut (0..siblings.len()).rev());
    is_near
}
