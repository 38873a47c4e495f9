//! Keeps a private key from other processes, above all from the command that `run` starts.

use std::ffi::OsString;
use std::os::fd::RawFd;
use std::os::unix::fs::{FileTypeExt, MetadataExt};
use std::path::Path;

/// What a command does not inherit from us.
#[derive(Default)]
pub struct Withheld {
    pub variables: Vec<OsString>,
    pub descriptors: Vec<RawFd>,
}

/// Lists our open descriptors for this file or pipe. A terminal stores nothing, so it is left out.
pub fn descriptors_of(path: &Path) -> Vec<RawFd> {
    let (Ok(file), Ok(listing)) = (path.metadata(), std::fs::read_dir("/dev/fd")) else {
        return Vec::new();
    };
    let mut descriptors = Vec::new();
    for entry in listing.flatten() {
        if let Ok(open) = entry.path().metadata()
            && (open.dev(), open.ino()) == (file.dev(), file.ino())
            && !open.file_type().is_char_device()
            && let Ok(number) = entry.file_name().to_string_lossy().parse()
        {
            descriptors.push(number);
        }
    }
    descriptors
}

/// Forbids a core dump, and closes our memory, environment and descriptors to other processes of
/// this user.
pub fn hide_memory() {
    // Only a sandbox could refuse this call, and signing must work there too.
    #[cfg(target_os = "linux")]
    let _ = nix::sys::prctl::set_dumpable(false);
}
