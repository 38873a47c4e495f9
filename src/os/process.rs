//! Small requests to the operating system about this process.

use std::path::Path;

use nix::sys::signal::{SigSet, Signal};
use nix::unistd::{AccessFlags, access};

/// Makes a write past the file-size limit fail, instead of killing the process without a word.
pub fn survive_size_limit() {
    // Blocking a valid signal cannot fail.
    let _ = SigSet::from(Signal::SIGXFSZ).thread_block();
}

/// Whether this user has the permission to write to the file.
pub fn may_write(path: &Path) -> bool {
    access(path, AccessFlags::W_OK).is_ok()
}

/// Counts the cores that we may use. The standard library would open cgroup files for this, and
/// `verify` promises to open only what it is given.
#[cfg(target_os = "linux")]
pub fn cores() -> usize {
    use nix::sched::{CpuSet, sched_getaffinity};
    let allowed = |set: CpuSet| {
        (0..CpuSet::count())
            .filter(|&core| set.is_set(core) == Ok(true))
            .count()
    };
    sched_getaffinity(nix::unistd::Pid::from_raw(0)).map_or(1, allowed)
}

#[cfg(not(target_os = "linux"))]
pub fn cores() -> usize {
    std::thread::available_parallelism().map_or(1, usize::from)
}

/// Returns the core that this thread is on.
#[cfg(target_os = "linux")]
pub fn current_core() -> Option<usize> {
    nix::sched::sched_getcpu().ok()
}

#[cfg(not(target_os = "linux"))]
pub fn current_core() -> Option<usize> {
    None
}

/// Moves this thread off a core if it is on it, and then lets it run anywhere again.
#[cfg(target_os = "linux")]
pub fn leave_core(core: usize) {
    use nix::sched::{sched_getaffinity, sched_setaffinity};
    let this_thread = nix::unistd::Pid::from_raw(0);
    if current_core() == Some(core)
        && let Ok(allowed) = sched_getaffinity(this_thread)
    {
        // A failure only costs time.
        let mut others = allowed;
        let _ = others.unset(core);
        let _ = sched_setaffinity(this_thread, &others);
        let _ = sched_setaffinity(this_thread, &allowed);
    }
}

#[cfg(not(target_os = "linux"))]
pub fn leave_core(_: usize) {}
