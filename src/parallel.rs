//! Spreads independent work over a few threads, once there is enough of it to pay for them.
//! A thread pool would start a thread per core, which takes longer than most diffs do.

use std::sync::atomic::{AtomicUsize, Ordering};
use std::thread::{self, Scope, ScopedJoinHandle};
use std::time::{Duration, Instant};

/// Work that is expected to take less is done sooner alone.
const WORTH_A_THREAD: Duration = Duration::from_millis(2);
/// More threads only compete for memory.
const MAX_THREADS: usize = 8;
/// Room for the deepest trees that the limits allow.
const STACK_BYTES: usize = 8 << 20;

/// `work` applied to each of `items`, in order.
pub fn map<T: Sync, R: Send>(items: &[T], work: impl Fn(&T) -> R + Sync) -> Vec<R> {
    let started = Instant::now();
    let mut results = Vec::with_capacity(items.len());
    while let [item, rest @ ..] = &items[results.len()..] {
        results.push(work(item));
        let expected = started.elapsed().mul_f32(rest.len() as f32 / (results.len() + 1) as f32);
        if expected > WORTH_A_THREAD {
            results.extend(share(rest, &work));
        }
    }
    results
}

/// The results of two jobs that run side by side.
pub fn join<R: Send>(first: impl Fn() -> R + Sync, second: impl Fn() -> R + Sync) -> (R, R) {
    thread::scope(|scope| {
        let helper = spawn(scope, &second);
        (first(), helper.map_or_else(&second, finish))
    })
}

fn share<T: Sync, R: Send>(items: &[T], work: &(impl Fn(&T) -> R + Sync)) -> Vec<R> {
    let threads = thread::available_parallelism().map_or(1, usize::from);
    let next = AtomicUsize::new(0);
    let take_turns = || {
        let turns = std::iter::repeat_with(|| next.fetch_add(1, Ordering::Relaxed));
        turns.map_while(|place| Some((place, work(items.get(place)?)))).collect::<Vec<_>>()
    };
    let mut results = thread::scope(|scope| {
        let helpers = 1..threads.min(MAX_THREADS).min(items.len());
        let helpers: Vec<_> = helpers.filter_map(|_| spawn(scope, &take_turns)).collect();
        let mut results = take_turns();
        results.extend(helpers.into_iter().flat_map(finish));
        results
    });
    results.sort_by_key(|(place, _)| *place);
    results.into_iter().map(|(_, result)| result).collect()
}

/// Starts `job`, unless the system refuses a thread.
fn spawn<'s, R: Send + 's>(
    scope: &'s Scope<'s, '_>,
    job: &'s (impl Fn() -> R + Sync),
) -> Option<ScopedJoinHandle<'s, R>> {
    thread::Builder::new().stack_size(STACK_BYTES).spawn_scoped(scope, job).ok()
}

fn finish<R>(helper: ScopedJoinHandle<R>) -> R {
    helper.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
}
