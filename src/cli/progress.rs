//! A progress bar on a terminal, for work that takes long.
//!
//! It is drawn here because the libraries for it link libm, whose loading would slow every small
//! run by 6%.

use std::io::IsTerminal;
use std::sync::Mutex;
use std::time::{Duration, Instant};

use super::streams;
use crate::os::fs::{Progress, Watcher};

const DELAY: Duration = Duration::from_secs(1);
const BETWEEN_DRAWS: Duration = Duration::from_millis(100);
const WIDTH: u64 = 24;

/// Goes to the start of the line, and erases it.
const CLEAR: &str = "\r\u{1b}[K";

/// It is cleared when it is dropped.
pub struct Bar {
    start: Instant,
    last_drawn: Mutex<Option<Instant>>,
}

impl Bar {
    /// Returns None unless stderr is a terminal.
    pub fn new() -> Option<Self> {
        let is_watched = std::io::stderr().is_terminal()
            && std::env::var_os("TERM").is_none_or(|name| name != "dumb");
        is_watched.then(|| Self {
            start: Instant::now(),
            last_drawn: Mutex::new(None),
        })
    }

    pub fn show(&self, done: u64, total: u64, detail: impl FnOnce() -> String) {
        // A thread that finds another one drawing goes on with its work.
        let Ok(mut last_drawn) = self.last_drawn.try_lock() else {
            return;
        };
        if self.start.elapsed() < DELAY
            || last_drawn.is_some_and(|last| last.elapsed() < BETWEEN_DRAWS)
        {
            return;
        }
        *last_drawn = Some(Instant::now());
        let filled = "#".repeat((WIDTH * done / total.max(1)) as usize);
        streams::print_to_stderr(&format!(
            "{CLEAR}[{filled:-<width$}] {done}/{total}{}",
            detail(),
            width = WIDTH as usize
        ));
    }
}

impl Drop for Bar {
    fn drop(&mut self) {
        if self.last_drawn.get_mut().is_ok_and(|last| last.is_some()) {
            streams::print_to_stderr(CLEAR);
        }
    }
}

/// Gives `work` a watcher for the hashing of a tree.
pub fn while_hashing<T>(work: impl FnOnce(Watcher<'_>) -> T) -> T {
    let Some(bar) = Bar::new() else {
        return work(None);
    };
    work(Some(&|Progress {
                    entries_done,
                    entries,
                    bytes_done,
                }| {
        bar.show(entries_done, entries, || {
            format!(" files, {} MiB hashed", bytes_done >> 20)
        });
    }))
}
