//! What the process asks of the system apart from safe reading.

use std::fs::File;
use std::io;
use std::os::unix::fs::OpenOptionsExt;
use std::path::Path;

use nix::fcntl::{FcntlArg, OFlag, fcntl};
use nix::sys::signal::{SigSet, Signal};

/// Opens a file or pipe that the user named. A FIFO that nobody writes to reads as empty.
pub fn open_named(path: &Path) -> io::Result<File> {
    let flags = OFlag::O_NONBLOCK | OFlag::O_NOCTTY;
    let file = File::options().read(true).custom_flags(flags.bits()).open(path)?;
    // Only the opening must not wait: a pipe's writer may be slow.
    fcntl(&file, FcntlArg::F_SETFL(OFlag::empty()))?;
    Ok(file)
}

/// Makes a write past the file-size limit fail, instead of killing the process without a word.
pub fn survive_size_limit() {
    // Blocking a valid signal cannot fail.
    let _ = SigSet::from(Signal::SIGXFSZ).thread_block();
}

/// The standard library would open cgroup files to answer this, and `verify` opens only what it is given.
#[cfg(target_os = "linux")]
pub fn cores() -> usize {
    use nix::sched::{CpuSet, sched_getaffinity};
    let allowed = |set: CpuSet| (0..CpuSet::count()).filter(|&core| set.is_set(core) == Ok(true)).count();
    sched_getaffinity(nix::unistd::Pid::from_raw(0)).map_or(1, allowed)
}

#[cfg(not(target_os = "linux"))]
pub fn cores() -> usize {
    std::thread::available_parallelism().map_or(1, usize::from)
}
