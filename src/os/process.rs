//! Small requests to the operating system about this process.

use std::path::Path;

use nix::sys::signal::{SigSet, Signal};
use nix::unistd::{AccessFlags, access};

/// Makes a write past the file-size limit fail, instead of killing the process without a word.
pub fn survive_size_limit() {
    // Blocking a valid signal cannot fail.
    let _ = SigSet::from(Signal::SIGXFSZ).thread_block();
}

/// Whether it is a file that this user may run.
pub fn may_execute(path: &Path) -> bool {
    path.is_file() && access(path, AccessFlags::X_OK).is_ok()
}

/// Whether this user has the permission to write to the file.
pub fn may_write(path: &Path) -> bool {
    access(path, AccessFlags::W_OK).is_ok()
}
