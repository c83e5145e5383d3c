//! Spreads independent work over a few threads, when there is enough of it to pay for them.

use std::sync::OnceLock;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::thread;

/// Starting a thread takes about as long as reading this much.
const BYTES_PER_THREAD: usize = 64 << 10;
/// More threads only compete for memory.
const MAX_THREADS: usize = 8;
/// Room for the deepest trees that the limits allow.
const STACK_BYTES: usize = 8 << 20;

/// `work` applied to each of `items`, in order. `bytes` is a rough size of the whole job.
///
/// A thread pool would start a thread per core, which takes longer than most diffs do.
pub fn map<T: Sync, R: Send>(items: &[T], bytes: usize, work: impl Fn(&T) -> R + Sync) -> Vec<R> {
    static CORES: OnceLock<usize> = OnceLock::new();
    let wanted = (bytes / BYTES_PER_THREAD).min(items.len()).min(MAX_THREADS);
    if wanted < 2 {
        return items.iter().map(work).collect();
    }
    let cores = *CORES.get_or_init(|| thread::available_parallelism().map_or(1, usize::from));
    let next = AtomicUsize::new(0);
    let take_turns = || {
        let turns = std::iter::repeat_with(|| next.fetch_add(1, Ordering::Relaxed));
        turns.map_while(|place| Some((place, work(items.get(place)?)))).collect::<Vec<_>>()
    };
    let mut results = thread::scope(|scope| {
        // If the system refuses a thread, the others do its share.
        let spawn =
            |_| thread::Builder::new().stack_size(STACK_BYTES).spawn_scoped(scope, take_turns).ok();
        let helpers: Vec<_> = (1..wanted.min(cores)).filter_map(spawn).collect();
        let mut results = take_turns();
        for helper in helpers {
            results.extend(helper.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)));
        }
        results
    });
    results.sort_by_key(|(place, _)| *place);
    results.into_iter().map(|(_, result)| result).collect()
}
