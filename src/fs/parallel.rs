//! Spreads work over the cores.

use std::sync::atomic::{AtomicUsize, Ordering};
use std::thread;

use super::process::cores;

/// More threads than this only contend for the disk, and each holds buffers and descriptors.
const MAX_THREADS: usize = 32;

const DEEP_STACK: usize = 96 << 20;

/// Applies `work` to each item, on up to `threads` threads, and keeps the items' order.
///
/// Items are started in order. The caller works too, so a thread that cannot be had costs only time.
pub fn map<T: Sync, R: Send>(items: &[T], threads: usize, work: impl Fn(usize, &T) -> R + Sync) -> Vec<R> {
    let next = AtomicUsize::new(0);
    let drain = || {
        let claims = std::iter::repeat_with(|| next.fetch_add(1, Ordering::Relaxed));
        claims.map_while(|index| Some((index, work(index, items.get(index)?)))).collect::<Vec<_>>()
    };
    let threads = match threads.min(items.len()) {
        0 | 1 => 1,
        wanted => wanted.min(cores()).min(MAX_THREADS),
    };
    let mut results = thread::scope(|scope| {
        let spawn = |_| thread::Builder::new().spawn_scoped(scope, drain).ok();
        let helpers: Vec<_> = (1..threads).map_while(spawn).collect();
        let mut results = drain();
        for helper in helpers {
            results.extend(result_of(helper));
        }
        results
    });
    results.sort_unstable_by_key(|(index, _)| *index);
    results.into_iter().map(|(_, result)| result).collect()
}

/// Runs the two at once, or in turn if no thread can be had.
pub fn join<A, B: Send>(first: impl FnOnce() -> A, second: impl Fn() -> B + Sync) -> (A, B) {
    join_on(thread::Builder::new(), first, second)
}

/// The same, for a caller under [`with_deep_stack`] whose second task needs as much room.
pub fn join_with_deep_stack<A, B: Send>(first: impl FnOnce() -> A, second: impl Fn() -> B + Sync) -> (A, B) {
    join_on(thread::Builder::new().stack_size(DEEP_STACK), first, second)
}

fn join_on<A, B: Send>(
    builder: thread::Builder,
    first: impl FnOnce() -> A,
    second: impl Fn() -> B + Sync,
) -> (A, B) {
    thread::scope(|scope| {
        let helper = builder.spawn_scoped(scope, &second);
        let done = first();
        match helper {
            Ok(helper) => (done, result_of(helper)),
            Err(_) => (done, second()),
        }
    })
}

/// Runs `work` with room for the recursion that a schema's longest chain of references needs.
pub fn with_deep_stack<R: Send>(work: impl Fn() -> R + Sync) -> R {
    thread::scope(|scope| match thread::Builder::new().stack_size(DEEP_STACK).spawn_scoped(scope, &work) {
        Ok(worker) => result_of(worker),
        Err(_) => work(),
    })
}

/// Waits for a thread. Its panic, if it had one, goes on in the caller.
pub fn result_of<R>(thread: thread::ScopedJoinHandle<'_, R>) -> R {
    thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
}
