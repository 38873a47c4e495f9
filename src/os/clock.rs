//! Formats timestamps, and waits for a file system's clock to tick.

use std::time::{Duration, Instant, SystemTime};

use super::fs::{Dir, Error, Stat, Temporary};

/// The coarsest clock in use is FAT's.
const COARSEST_SECONDS: i64 = 2;

const CLOCK_TIMEOUT: Duration = Duration::from_secs(5);

/// Formats a time as RFC 3339 in UTC, to the second.
pub fn timestamp(now: SystemTime) -> String {
    // The formatter takes only the years 1970 to 9999.
    let last = SystemTime::UNIX_EPOCH + Duration::from_secs(253_402_300_799);
    humantime::format_rfc3339_seconds(now.clamp(SystemTime::UNIX_EPOCH, last)).to_string()
}

impl Dir {
    /// Waits until a write to any of the files would give it a later ctime than it has now. After
    /// five seconds it stops waiting, and returns `Ok`.
    ///
    /// A file system's clock lags behind the system's, so the time is read from a new file in this
    /// directory.
    pub fn wait_for_clock(&self, files: impl Iterator<Item = Stat>) -> Result<(), Error> {
        let end_of_tick = |file: Stat| match file.ctime {
            // A time in whole seconds suggests that the file is on a file system with a coarse
            // clock.
            (seconds, 0) => (seconds.saturating_add(COARSEST_SECONDS), 0),
            fine => fine,
        };
        let start = Instant::now();
        let mut not_yet_passed = Vec::from_iter(files.map(end_of_tick));
        while !not_yet_passed.is_empty() && start.elapsed() < CLOCK_TIMEOUT {
            let now = Temporary::new(self.duplicate()?)?.stat()?.ctime;
            // There is no need to wait for a ctime far in the future, because any write changes it.
            let (now_seconds, _) = now;
            let far_future = now_seconds.saturating_add(COARSEST_SECONDS);
            not_yet_passed.retain(|&(seconds, nanoseconds)| {
                (seconds, nanoseconds) >= now && seconds <= far_future
            });
            if !not_yet_passed.is_empty() {
                std::thread::sleep(Duration::from_millis(2));
            }
        }
        Ok(())
    }
}
