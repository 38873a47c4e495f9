//! Advisory locks. The system releases one when its process ends, however that happens.

use std::fs::{File, TryLockError};
use std::io;
use std::time::{Duration, Instant};

use nix::errno::Errno;
use nix::fcntl::{self, OFlag};
use nix::sys::stat::Mode;

use super::{Dir, Error};

const PAUSE: Duration = Duration::from_millis(1);

/// It is held until it is dropped. A child process does not inherit it.
pub struct Lock {
    _directory: File,
}

#[derive(Clone, Copy)]
pub enum Sharing {
    Shared,
    Exclusive,
}

impl Dir {
    /// Locks the directory itself, which writes nothing. Fails with [`Error::Locked`] after
    /// `timeout`.
    pub fn lock(&self, sharing: Sharing, timeout: Duration) -> Result<Lock, Error> {
        let flags = OFlag::O_RDONLY | OFlag::O_DIRECTORY | OFlag::O_CLOEXEC;
        let directory = File::from(fcntl::openat(self, ".", flags, Mode::empty())?);
        acquire(timeout, || match sharing {
            Sharing::Shared => directory.try_lock_shared(),
            Sharing::Exclusive => directory.try_lock(),
        })?;
        Ok(Lock {
            _directory: directory,
        })
    }
}

/// Waits for the lock. On a file system that has no locks, such as some network mounts, it goes on
/// without one.
pub(super) fn acquire(
    timeout: Duration,
    try_lock: impl Fn() -> Result<(), TryLockError>,
) -> Result<(), Error> {
    const NO_LOCKS: [Errno; 6] = [
        // NFS locks only what is open for writing, which a directory never is.
        Errno::EBADF,
        Errno::ENOLCK,
        Errno::ENOSYS,
        Errno::ENOTSUP,
        Errno::EOPNOTSUPP,
        Errno::EINVAL,
    ];
    let has_no_locks =
        |error: &io::Error| NO_LOCKS.contains(&Errno::from_raw(error.raw_os_error().unwrap_or(0)));
    let start = Instant::now();
    loop {
        match try_lock() {
            Ok(()) => return Ok(()),
            Err(TryLockError::Error(error)) if has_no_locks(&error) => return Ok(()),
            Err(TryLockError::Error(error)) => return Err(error.into()),
            Err(TryLockError::WouldBlock) if start.elapsed() >= timeout => {
                return Err(Error::Locked);
            }
            Err(TryLockError::WouldBlock) => std::thread::sleep(PAUSE),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_file_system_without_locks_is_used_without_one() {
        let failing_with =
            |errno: Errno| acquire(Duration::ZERO, || Err(TryLockError::Error(errno.into())));
        for errno in [
            Errno::ENOLCK,
            Errno::ENOSYS,
            Errno::EOPNOTSUPP,
            Errno::EINVAL,
        ] {
            assert!(failing_with(errno).is_ok(), "{errno}");
        }
        assert!(matches!(failing_with(Errno::EIO), Err(Error::Other(_))));
    }
}
