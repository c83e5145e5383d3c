//! Spreads independent work over a few threads, once there is enough of it to pay for them.
//! A thread pool would start a thread per core, which takes longer than most diffs do.

use std::sync::Mutex;
use std::thread::{self, Scope, ScopedJoinHandle};
use std::time::{Duration, Instant};

/// Work that is expected to take less is done sooner alone.
const WORTH_A_THREAD: Duration = Duration::from_millis(2);
/// More threads only compete for memory.
const MAX_THREADS: usize = 8;
/// Into how many turns the work is cut, at most.
const BATCHES: usize = 256;
/// Room for the deepest trees that the limits allow.
const STACK_BYTES: usize = 8 << 20;

/// `work` applied to each of `items`, in order. Each item is dropped as soon as it is done.
pub fn map<T: Send, R: Send>(items: Vec<T>, work: impl Fn(T) -> R + Sync) -> Vec<R> {
    let started = Instant::now();
    let mut results = Vec::with_capacity(items.len());
    let mut items = items.into_iter();
    while let Some(item) = items.next() {
        results.push(work(item));
        if started.elapsed().mul_f32(items.len() as f32 / (results.len() + 1) as f32)
            > WORTH_A_THREAD
        {
            results.extend(share(items, &work));
            break;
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

fn share<T: Send, R: Send>(
    items: std::vec::IntoIter<T>,
    work: &(impl Fn(T) -> R + Sync),
) -> Vec<R> {
    let threads = thread::available_parallelism().map_or(1, usize::from).min(items.len());
    // Neighbours lie together in memory, and threads that free them by turns contend for the heap.
    let batch = items.len().div_ceil(BATCHES);
    let queue = Mutex::new(items.enumerate());
    let next_batch = || queue.lock().expect("taking cannot panic").by_ref().take(batch).collect();
    let take_turns = || {
        let batches =
            std::iter::repeat_with(next_batch).take_while(|batch: &Vec<_>| !batch.is_empty());
        batches.flatten().map(|(place, item)| (place, work(item))).collect::<Vec<_>>()
    };
    let mut results = thread::scope(|scope| {
        let helpers = 1..threads.min(MAX_THREADS);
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
