//! The one diff of two sequences: of lines, of words, or of list items' hashes.

use std::hash::Hash;

use foldhash::{HashMap, HashMapExt};
use similar::algorithms::{Capture, Compact, DiffHook, Replace};
use similar::{Algorithm, DiffOp, capture_diff_slices};

/// The steps from `olds` to `news`.
///
/// Myers' time grows with the number of edits. What only one side has can match nothing, so it is
/// set aside first, and a rewritten text costs little more than an edited one.
pub fn edit_script<T: Hash + Eq>(olds: &[T], news: &[T]) -> Vec<DiffOp> {
    let mut numbers: HashMap<&T, usize> = HashMap::with_capacity(olds.len());
    let [olds, news]: [Vec<usize>; 2] = [olds, news].map(|side| {
        let number = |item| {
            let next = numbers.len();
            *numbers.entry(item).or_insert(next)
        };
        side.iter().map(number).collect()
    });
    steps(&olds, &news, numbers.len())
}

fn steps(olds: &[usize], news: &[usize], distinct: usize) -> Vec<DiffOp> {
    let shared = |ours: &[usize], theirs: &[usize]| -> (Vec<usize>, Vec<usize>) {
        let mut is_theirs = vec![false; distinct];
        theirs.iter().for_each(|&number| is_theirs[number] = true);
        ours.iter().copied().enumerate().filter(|&(_, number)| is_theirs[number]).unzip()
    };
    let ((old_places, shared_olds), (new_places, shared_news)) =
        (shared(olds, news), shared(news, olds));
    let matches = capture_diff_slices(Algorithm::Myers, &shared_olds, &shared_news).into_iter();
    let matches = matches.filter(|step| matches!(step, DiffOp::Equal { .. }));
    let matches = matches.flat_map(|step| step.old_range().zip(step.new_range()));
    let matches: Vec<_> = matches.map(|(old, new)| (old_places[old], new_places[new])).collect();

    // `Compact` slides each edit to where it joins its neighbours.
    let mut script = Compact::new(Replace::new(Capture::new()), olds, news);
    let runs = matches.chunk_by(|a, b| (a.0 + 1, a.1 + 1) == *b).map(|run| (run[0], run.len()));
    let (mut old_at, mut new_at) = (0, 0);
    for ((old, new), length) in runs.chain([((olds.len(), news.len()), 0)]) {
        if old > old_at {
            let Ok(()) = script.delete(old_at, old - old_at, new_at);
        }
        if new > new_at {
            let Ok(()) = script.insert(old, new_at, new - new_at);
        }
        if length > 0 {
            let Ok(()) = script.equal(old, new, length);
        }
        (old_at, new_at) = (old + length, new + length);
    }
    let Ok(()) = script.finish();
    script.into_inner().into_inner().into_ops()
}
