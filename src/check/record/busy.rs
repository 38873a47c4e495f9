//! Shows that a run is going: each holds a shared lock on the directory of the receipts.

use std::path::Path;
use std::time::Duration;

use crate::check::tree::receipts_directory;
use crate::os::fs::{self, Dir, Lock, Sharing};

/// Whoever asks holds the lock for microseconds.
const LOCK_TIMEOUT: Duration = Duration::from_secs(1);

/// Marks a run as going until the lock is dropped. A run that gets no lock goes ahead, and the gate
/// does not wait for it.
pub fn announce(receipts: &Dir) -> Option<Lock> {
    receipts.lock(Sharing::Shared, LOCK_TIMEOUT).ok()
}

pub fn is_run_going(root: &Path) -> bool {
    let locked = Dir::following_links(root)
        .and_then(|root| root.descend(&receipts_directory(), |_| Ok(())))
        .and_then(|receipts| receipts.lock(Sharing::Exclusive, Duration::ZERO));
    matches!(locked, Err(fs::Error::Locked))
}
