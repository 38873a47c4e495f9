//! Runs work on several threads.

use std::sync::OnceLock;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::thread;

/// More threads than this only contend for the disk, and each holds buffers and descriptors.
const MAX_THREADS: usize = 32;

/// A schema's longest legal chain of references fits in this.
const DEEP_STACK: usize = 96 << 20;

/// Counts the threads that can run at once. A container's CPU quota lowers it.
fn cores() -> usize {
    static CORES: OnceLock<usize> = OnceLock::new();
    *CORES.get_or_init(|| thread::available_parallelism().map_or(1, usize::from))
}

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

    let mut results = thread::scope(|scope| {
        let start_helper = |_| {
            let leave = off_this_core();
            let help = move || {
                // A failure only costs time.
                let _ = leave();
                work_until_done()
            };
            let helper = thread::Builder::new().spawn_scoped(scope, help);
            // The helper has to run here once before it can leave.
            thread::yield_now();
            helper.ok()
        };
        let helpers: Vec<_> = (1..threads).map_while(start_helper).collect();
        let mut results = work_until_done();
        for helper in helpers {
            results.extend(result_of(helper));
        }
        results
    });
    results.sort_unstable_by_key(|(index, _)| *index);
    results.into_iter().map(|(_, result)| result).collect()
}

/// Returns a function that moves the thread that calls it off the current core, without pinning
/// it. Linux can leave a new thread on its parent's core for 10 ms while another core is idle.
#[cfg(target_os = "linux")]
fn off_this_core() -> impl Fn() -> nix::Result<()> {
    use nix::sched::{sched_getaffinity, sched_getcpu, sched_setaffinity};
    let (core, caller) = (sched_getcpu(), nix::unistd::Pid::from_raw(0));
    move || {
        let allowed = sched_getaffinity(caller)?;
        let mut others = allowed;
        others.unset(core?)?;
        sched_setaffinity(caller, &others)?;
        sched_setaffinity(caller, &allowed)
    }
}

#[cfg(not(target_os = "linux"))]
fn off_this_core() -> impl Fn() -> nix::Result<()> {
    || Ok(())
}

/// Runs two functions at the same time, or one after the other if there is no thread to spare. The
/// second may need a stack as deep as that of [`with_deep_stack`], if the caller has one.
pub fn join<A, B: Send>(first: impl FnOnce() -> A, second: impl Fn() -> B + Sync) -> (A, B) {
    if cores() == 1 {
        return (first(), second());
    }
    thread::scope(|scope| {
        let helper = deep_thread().spawn_scoped(scope, &second);
        (first(), helper.map_or_else(|_| second(), result_of))
    })
}

/// Runs `work` on a stack that is deep enough for any schema, while the calling thread waits.
pub fn with_deep_stack<R: Send>(work: impl Fn() -> R + Sync) -> R {
    thread::scope(|scope| {
        let worker = deep_thread().spawn_scoped(scope, &work);
        worker.map_or_else(|_| work(), result_of)
    })
}

fn deep_thread() -> thread::Builder {
    thread::Builder::new().stack_size(DEEP_STACK)
}

/// Waits for a thread and returns its result. If it panicked, the caller panics too.
pub fn result_of<R>(thread: thread::ScopedJoinHandle<'_, R>) -> R {
    thread
        .join()
        .unwrap_or_else(|panic| std::panic::resume_unwind(panic))
}
