//! The children of a mapping or a list, each with its part in the change and its settings.

use foldhash::HashMap;

use super::{Place, Role, State};
use crate::diff::Child;
use crate::kinds::ItemKey;
use crate::report::inline;
use crate::report::mask::Mask;
use crate::report::options::Extent;
use crate::report::row::{Body, Mark, Row};
use crate::report::strings::masked;
use crate::yaml::path::{Cursor, Step};
use crate::yaml::{Node, Text};

/// A child of a mapping or a list.
pub(super) struct Sibling<'a, 'p> {
    pub step: Step,
    role: Role,
    pub state: State<'a>,
    pub place: Place<'p>,
    /// From where to where the item moved, if this is one end of a move.
    moved: Option<(usize, usize)>,
}

impl<'p> Place<'p> {
    fn below(&self, mask: Mask<'p>, excludes: Cursor<'p>, header: Cursor<'p>, key: &Text) -> Self {
        // A header is shown even from inside an excluded subtree, or no one could tell the object.
        let is_excluded = (self.excludes.is_match() || excludes.is_match()) && !header.is_match();
        let excludes = excludes.with_match(is_excluded);
        let is_in_header = self.is_in_header || header.is_match();
        Self { mask, excludes, header, is_in_header, key: key.clone(), ..*self }
    }

    pub(super) fn entries<'a>(&self, state: State<'a>) -> Vec<Sibling<'a, 'p>> {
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

    pub(super) fn items<'a>(&self, state: State<'a>) -> Vec<Sibling<'a, 'p>> {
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
        let shows_all = self.style.extent == Extent::Document;
        for child in change.children() {
            let both = |old, new| [(olds, old), (news, new)];
            match *child {
                Child::MovedAway { old, .. } if shows_all => {
                    siblings.push(whole(Mark::Removed, olds, old))
                }
                Child::MovedHere { new, .. } if shows_all => {
                    siblings.push(whole(Mark::Added, news, new))
                }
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
        let is_plain = |field: &&str| {
            map.get(field)
                .is_none_or(|it| masked(it, &self.mask.field(&(*field).into(), &[map])) == *it)
        };
        key.fields().iter().all(is_plain).then(|| key.selector(item))
    }
}

impl Sibling<'_, '_> {
    pub fn with_body(&self, body: Body) -> Row {
        let is_header = self.place.header.is_match() || body.rows().iter().any(|row| row.is_header);
        Row::new(self.step.clone(), body, is_header)
    }

    /// The row that this sibling has for its own sake.
    pub fn row(&self) -> Option<Row> {
        let body = match (self.moved, self.state, self.role) {
            (Some((from, to)), State::Whole(mark, node), Role::Item(key)) => {
                Body::Moved { mark, item: self.place.value(node)?, key, from, to }
            }
            _ => self.place.body(self.state, self.role)?,
        };
        Some(self.with_body(body))
    }

    /// The node, if it is unchanged and not excluded.
    pub fn unchanged(&self) -> Option<&Node> {
        let node = self.state.versions()[1];
        (self.state.is_same() && self.place.excludes.remove_from(node).is_some()).then_some(node)
    }

    /// One line for an unchanged sibling.
    pub fn glance(&self) -> Option<Row> {
        let (node, extent) = (self.unchanged()?, self.place.style.extent);
        let line = match self.role {
            Role::Item(key) if !key.is_empty() => {
                inline::item_label(&masked(node, &self.place.mask), key, extent)
            }
            _ if node.has_children() && !self.place.mask.hides(node) => {
                inline::glance(node, extent)
            }
            _ => inline::glance(&masked(node, &self.place.mask), extent),
        };
        Some(self.with_body(Body::Glance(line)))
    }
}
