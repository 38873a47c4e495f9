//! Runs work on several threads.

use std::sync::atomic::{AtomicUsize, Ordering};
use std::thread;

use super::process::{cores, current_core, leave_core};

/// More threads than this only contend for the disk, and each holds buffers and descriptors.
const MAX_THREADS: usize = 32;

const DEEP_STACK: usize = 96 << 20;

/// Applies `work` to each item and its index, on up to `threads` threads. The results are in the
/// items' order.
///
/// Items are started in order. The calling thread works too, so failing to start another only costs
/// time.
pub fn map<T: Sync, R: Send>(
    items: &[T],
    threads: usize,
    work: impl Fn(usize, &T) -> R + Sync,
) -> Vec<R> {
    let next = AtomicUsize::new(0);
    let work_until_done = || {
        let mut results = Vec::new();
        loop {
            let index = next.fetch_add(1, Ordering::Relaxed);
            let Some(item) = items.get(index) else {
                return results;
            };
            results.push((index, work(index, item)));
        }
    };
    let threads = match threads.min(items.len()) {
        0 | 1 => 1,
        wanted => wanted.min(cores()).min(MAX_THREADS),
    };
    // Linux can leave a new thread on its parent's core for 10 ms while another core is idle. So
    // each helper moves away, and the parent yields to let it do that at once.
    let parents_core = current_core();
    let help = || {
        if let Some(core) = parents_core {
            leave_core(core);
        }
        work_until_done()
    };
    let mut results = thread::scope(|scope| {
        let mut helpers = Vec::new();
        for _ in 1..threads {
            let Ok(helper) = thread::Builder::new().spawn_scoped(scope, help) else {
                break;
            };
            helpers.push(helper);
            thread::yield_now();
        }
        let mut results = work_until_done();
        for helper in helpers {
            results.extend(result_of(helper));
        }
        results
    });
    results.sort_unstable_by_key(|(index, _)| *index);
    results.into_iter().map(|(_, result)| result).collect()
}

/// Runs two functions at the same time, or one after the other if no thread can be started.
pub fn join<A, B: Send>(first: impl FnOnce() -> A, second: impl Fn() -> B + Sync) -> (A, B) {
    join_on(thread::Builder::new(), first, second)
}

/// Like [`join`], but the second function gets a stack as large as that of [`with_deep_stack`].
pub fn join_with_deep_stack<A, B: Send>(
    first: impl FnOnce() -> A,
    second: impl Fn() -> B + Sync,
) -> (A, B) {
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

/// Runs `work` on a thread whose stack is large enough for a schema's longest chain of references.
pub fn with_deep_stack<R: Send>(work: impl Fn() -> R + Sync) -> R {
    thread::scope(|scope| {
        match thread::Builder::new()
            .stack_size(DEEP_STACK)
            .spawn_scoped(scope, &work)
        {
            Ok(worker) => result_of(worker),
            Err(_) => work(),
        }
    })
}

/// Waits for a thread and returns its result. If it panicked, the caller panics too.
pub fn result_of<R>(thread: thread::ScopedJoinHandle<'_, R>) -> R {
    thread
        .join()
        .unwrap_or_else(|panic| std::panic::resume_unwind(panic))
}
