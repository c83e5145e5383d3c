//! Decides which old item of a list is which new one. By place alone, this one insertion would
//! read as an edit to every rule:
//!
//! ```yaml
//! rules:
//! +- resources: [drums]
//!  - resources: [anvils]
//!  - resources: [barrels]
//! ```
//!
//! Items pair by key, then by content, then by likeness, then by place. A poor pairing makes the
//! output longer but cannot hide a change, since every pair is then compared.

use std::collections::VecDeque;
use std::hash::Hash;
use std::mem::discriminant;

use foldhash::{HashMap, HashMapExt};
use similar::DiffOp;

use super::edit_script;
use super::likeness::{self, Likeness, fingerprint};
use super::order::unmoved;
use crate::kinds::ItemKey;
use crate::yaml::Node;

/// How alike two items must be to pair up where they stand.
const ALIKE_IN_PLACE: f32 = 0.25;
/// How alike they must be to pair up at the price of a move.
const ALIKE_TO_MOVE: f32 = 0.5;

/// For each of `olds`, its place among `news`. The list stands under the key `list`.
pub fn partners(list: &str, olds: &[Node], news: &[Node]) -> Vec<Option<usize>> {
    let is_equal = |(old, new): &(&Node, &Node)| old == new;
    let start = olds.iter().zip(news).take_while(is_equal).count();
    let ends = olds[start..].iter().rev().zip(news[start..].iter().rev());
    let end = ends.take_while(is_equal).count();

    let mut middle =
        Alignment::new(list, &olds[start..olds.len() - end], &news[start..news.len() - end]);
    middle.pair_by_unique_key();
    middle.pair_by_content();
    middle.pair_by_likeness(olds, news);
    middle.pair_by_place();

    let middle = middle.partners.into_iter().map(|new| new.map(|new| start + new));
    (0..start).map(Some).chain(middle).chain((news.len() - end..news.len()).map(Some)).collect()
}

struct Alignment<'a> {
    olds: &'a [Node],
    news: &'a [Node],
    old_keys: Vec<Option<ItemKey>>,
    new_keys: Vec<Option<ItemKey>>,
    partners: Vec<Option<usize>>,
}

impl<'a> Alignment<'a> {
    fn new(list: &str, olds: &'a [Node], news: &'a [Node]) -> Self {
        let keys = |items: &[Node]| items.iter().map(|item| ItemKey::of(list, item)).collect();
        let partners = vec![None; olds.len()];
        Self { olds, news, old_keys: keys(olds), new_keys: keys(news), partners }
    }

    /// The old and the new places without a partner, if there is still a choice to make.
    fn unpaired(&self) -> Option<(Vec<usize>, Vec<usize>)> {
        let mut is_free = vec![true; self.news.len()];
        self.partners.iter().flatten().for_each(|&new| is_free[new] = false);
        let olds: Vec<_> =
            (0..self.olds.len()).filter(|&old| self.partners[old].is_none()).collect();
        let news: Vec<_> = (0..self.news.len()).filter(|&new| is_free[new]).collect();
        (!olds.is_empty() && !news.is_empty()).then_some((olds, news))
    }

    fn pair_by_unique_key(&mut self) {
        let mut holders: HashMap<&ItemKey, [Vec<usize>; 2]> = HashMap::new();
        for (side, keys) in [&self.old_keys, &self.new_keys].into_iter().enumerate() {
            for (place, key) in keys.iter().enumerate() {
                key.iter().for_each(|key| holders.entry(key).or_default()[side].push(place));
            }
        }
        for [olds, news] in holders.values() {
            if let (&[old], &[new]) = (&olds[..], &news[..]) {
                self.partners[old] = Some(new);
            }
        }
    }

    fn pair_by_content(&mut self) {
        let Some((olds, news)) = self.unpaired() else { return };
        let prints = |items: &[Node], places: &[usize]| -> HashMap<usize, u64> {
            places.iter().map(|&place| (place, fingerprint(&items[place]))).collect()
        };
        let (old_prints, new_prints) = (prints(self.olds, &olds), prints(self.news, &news));
        let old_run: Vec<u64> = olds.iter().map(|old| old_prints[old]).collect();
        let new_run: Vec<u64> = news.iter().map(|new| new_prints[new]).collect();
        // Among equal items, only a sequence diff can tell which ones stayed where they were.
        if has_repeats(&old_run) || has_repeats(&new_run) {
            for step in edit_script(&old_run, &new_run) {
                if let DiffOp::Equal { old_index, new_index, len } = step {
                    let pairs = olds[old_index..][..len].iter().zip(&news[new_index..]);
                    pairs.for_each(|(&old, &new)| self.partners[old] = Some(new));
                }
            }
        }
        self.pair_in_order(|_, old| old_prints[&old], |_, new| new_prints[&new]);
    }

    /// `all_olds` and `all_news` are the whole lists, against which a field counts as distinctive.
    fn pair_by_likeness(&mut self, all_olds: &[Node], all_news: &[Node]) {
        let Some((olds, news)) = self.unpaired() else { return };
        let (old_gaps, new_gaps) = self.gaps();
        let containers = |items: &'a [Node], places: Vec<usize>| -> Vec<(usize, &'a Node)> {
            let items = places.into_iter().map(|place| (place, &items[place]));
            items.filter(|(_, item)| item.has_children()).collect()
        };
        let (olds, news) = (containers(self.olds, olds), containers(self.news, news));
        let mut is_taken = vec![false; self.news.len()];
        let mut must_not_move = Vec::new();
        for pair in likeness::best_first(&olds, &news, [all_olds, all_news]) {
            let Likeness { old, new, score, is_distinctive } = pair;
            let may_move = is_distinctive && score >= ALIKE_TO_MOVE;
            let may_stay = old_gaps[old] == new_gaps[new] && score >= ALIKE_IN_PLACE;
            let is_free = self.partners[old].is_none() && !is_taken[new];
            if is_free && (may_move || may_stay) && self.old_keys[old] == self.new_keys[new] {
                (self.partners[old], is_taken[new]) = (Some(new), true);
                must_not_move.extend((!may_move).then_some((old, new)));
            }
        }
        let unmoved = unmoved(&self.partners);
        for (old, _) in must_not_move.iter().filter(|pair| unmoved.binary_search(pair).is_err()) {
            self.partners[*old] = None;
        }
    }

    /// Items with one key pair in order. So do items without any, if they share a gap and a type.
    fn pair_by_place(&mut self) {
        let (old_gaps, new_gaps) = self.gaps();
        let class = |key: &Option<ItemKey>, gap: usize, item: &Node| {
            let shape = item.has_children().then(|| discriminant(item.value()));
            key.clone().ok_or((gap, shape))
        };
        self.pair_in_order(
            |this, old| class(&this.old_keys[old], old_gaps[old], &this.olds[old]),
            |this, new| class(&this.new_keys[new], new_gaps[new], &this.news[new]),
        );
    }

    /// Pairs the first unpaired old item of each class with the first new one, and so on.
    fn pair_in_order<Class: Hash + Eq>(
        &mut self,
        class_of_old: impl Fn(&Self, usize) -> Class,
        class_of_new: impl Fn(&Self, usize) -> Class,
    ) {
        let Some((olds, news)) = self.unpaired() else { return };
        let mut waiting: HashMap<Class, VecDeque<usize>> = HashMap::new();
        for new in news {
            waiting.entry(class_of_new(self, new)).or_default().push_back(new);
        }
        for old in olds {
            let queue = waiting.get_mut(&class_of_old(self, old));
            self.partners[old] = queue.and_then(VecDeque::pop_front);
        }
    }

    /// For each old and each new item, how many unmoved pairs precede it.
    fn gaps(&self) -> (Vec<usize>, Vec<usize>) {
        let (olds, news): (Vec<usize>, Vec<usize>) = unmoved(&self.partners).into_iter().unzip();
        let gaps = |anchors: Vec<usize>, count: usize| {
            (0..count).map(|place| anchors.partition_point(|&anchor| anchor < place)).collect()
        };
        (gaps(olds, self.olds.len()), gaps(news, self.news.len()))
    }
}

fn has_repeats(prints: &[u64]) -> bool {
    prints.iter().collect::<foldhash::HashSet<_>>().len() < prints.len()
}
