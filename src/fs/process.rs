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
