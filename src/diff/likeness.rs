//! How alike two list items are. These are hints for pairing, never a verdict on equality.

use std::hash::{BuildHasher, Hash};

use foldhash::quality::FixedState;
use foldhash::{HashMap, HashMapExt};

use crate::kinds::Quantity;
use crate::yaml::{Node, Value, print};

/// A leaf that more items share says little, and counting it would take quadratic time.
const MAX_HOLDERS: usize = 16;

fn hash(value: impl Hash) -> u64 {
    FixedState::default().hash_one(value)
}

/// A hash that is equal for equal trees, in whatever order of keys or spelling of quantities.
pub fn fingerprint(node: &Node) -> u64 {
    match (node.value(), Quantity::of(node)) {
        (_, Some(amount)) => hash(amount),
        (Value::Map(map), _) => {
            let entries = map.entries().iter().map(|(key, value)| hash((key, fingerprint(value))));
            entries.fold(0, u64::wrapping_add)
        }
        (Value::List(items), _) => items.iter().fold(1, |sum, item| hash((sum, fingerprint(item)))),
        (Value::String(text), _) => hash(text),
        _ => hash((print::one_line(node), "not a string")),
    }
}

/// A hash for each distinct leaf of `item`, made from its keys and its value.
fn leaves(item: &Node) -> Vec<u64> {
    fn collect(node: &Node, keys: u64, leaves: &mut Vec<u64>) {
        match node.value() {
            _ if !node.has_children() => leaves.push(hash((keys, fingerprint(node)))),
            Value::Map(map) => {
                map.entries()
                    .iter()
                    .for_each(|(key, value)| collect(value, hash((keys, key)), leaves));
            }
            _ => node.as_list().into_iter().flatten().for_each(|item| collect(item, keys, leaves)),
        }
    }
    let mut leaves = Vec::new();
    collect(item, 0, &mut leaves);
    leaves.sort_unstable();
    leaves.dedup();
    leaves
}

/// An old and a new item that have leaves in common.
pub struct Likeness {
    pub old: usize,
    pub new: usize,
    /// The share of their leaves that they have in common, from 0 to 1.
    pub score: f32,
    /// Whether they share a leaf that no other item of either list has.
    pub is_distinctive: bool,
}

/// The pairs of `olds` and `news` that share leaves. Each comes with its place, from `lists`.
pub fn best_first(
    olds: &[(usize, &Node)],
    news: &[(usize, &Node)],
    lists: [&[Node]; 2],
) -> Vec<Likeness> {
    if olds.is_empty() || news.is_empty() {
        return Vec::new();
    }
    let mut uses: HashMap<u64, usize> = HashMap::new();
    for leaf in lists.into_iter().flatten().flat_map(leaves) {
        *uses.entry(leaf).or_default() += 1;
    }
    let new_leaves: Vec<Vec<u64>> = news.iter().map(|(_, item)| leaves(item)).collect();
    let mut holders: HashMap<u64, Vec<usize>> = HashMap::new();
    for (holder, leaves) in new_leaves.iter().enumerate() {
        leaves.iter().for_each(|&leaf| holders.entry(leaf).or_default().push(holder));
    }
    let is_telling = |leaf: &&u64| holders.get(*leaf).is_none_or(|all| all.len() <= MAX_HOLDERS);
    let new_sizes: Vec<usize> =
        new_leaves.iter().map(|leaves| leaves.iter().filter(is_telling).count()).collect();

    let mut pairs = Vec::new();
    for &(old, item) in olds {
        let leaves: Vec<u64> = leaves(item).iter().filter(is_telling).copied().collect();
        let mut shared: HashMap<usize, (usize, bool)> = HashMap::new();
        for leaf in &leaves {
            for &holder in holders.get(leaf).into_iter().flatten() {
                let (count, is_distinctive) = shared.entry(holder).or_default();
                *count += 1;
                *is_distinctive |= uses.get(leaf) == Some(&2);
            }
        }
        pairs.extend(shared.into_iter().map(|(holder, (count, is_distinctive))| {
            let score = 2.0 * count as f32 / (leaves.len() + new_sizes[holder]) as f32;
            Likeness { old, new: news[holder].0, score, is_distinctive }
        }));
    }
    let nearness = |pair: &Likeness| (pair.old.abs_diff(pair.new), pair.old, pair.new);
    pairs.sort_by(|a, b| b.score.total_cmp(&a.score).then_with(|| nearness(a).cmp(&nearness(b))));
    pairs
}
