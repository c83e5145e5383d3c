//! Puts two paired sequences into one reading order, with the fewest moves.

/// One place in the reading order, with the places that it has in the old and new sequences.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Slot {
    Old(usize),
    New(usize),
    Both(usize, usize),
    MovedAway(usize, usize),
    MovedHere(usize, usize),
}

impl Slot {
    /// This slot with its places looked up in `olds` and `news`.
    pub fn renumbered(self, olds: &[usize], news: &[usize]) -> Self {
        match self {
            Self::Old(old) => Self::Old(olds[old]),
            Self::New(new) => Self::New(news[new]),
            Self::Both(old, new) => Self::Both(olds[old], news[new]),
            Self::MovedAway(old, new) => Self::MovedAway(olds[old], news[new]),
            Self::MovedHere(old, new) => Self::MovedHere(olds[old], news[new]),
        }
    }
}

/// The reading order, in which what left comes before what came. `partners` has the new place of
/// each old item.
pub fn interleave(partners: &[Option<usize>], new_count: usize) -> Vec<Slot> {
    let mut origins = vec![None; new_count];
    for (old, new) in partners.iter().enumerate().filter_map(|(old, new)| Some((old, (*new)?))) {
        origins[new] = Some(old);
    }
    let left = |old: usize| partners[old].map_or(Slot::Old(old), |new| Slot::MovedAway(old, new));
    let came = |new: usize| origins[new].map_or(Slot::New(new), |old| Slot::MovedHere(old, new));

    let mut slots = Vec::with_capacity(partners.len().max(new_count));
    let (mut next_old, mut next_new) = (0, 0);
    for (old, new) in unmoved(partners) {
        slots.extend((next_old..old).map(left).chain((next_new..new).map(came)));
        slots.push(Slot::Both(old, new));
        (next_old, next_new) = (old + 1, new + 1);
    }
    slots.extend((next_old..partners.len()).map(left).chain((next_new..new_count).map(came)));
    slots
}

/// The most pairs that keep their order: a longest increasing subsequence, in `n log n` steps.
pub fn unmoved(partners: &[Option<usize>]) -> Vec<(usize, usize)> {
    // `ends[n]` is the pair with the lowest new place that ends a run of `n + 1` pairs.
    let mut ends: Vec<(usize, usize)> = Vec::new();
    let mut before = vec![None; partners.len()];
    for (old, new) in partners.iter().enumerate().filter_map(|(old, new)| Some((old, (*new)?))) {
        let length = ends.partition_point(|&(_, end)| end < new);
        before[old] = length.checked_sub(1).map(|shorter| ends[shorter]);
        match ends.get_mut(length) {
            Some(end) => *end = (old, new),
            None => ends.push((old, new)),
        }
    }
    let mut run: Vec<_> = std::iter::successors(ends.pop(), |&(old, _)| before[old]).collect();
    run.reverse();
    run
}
