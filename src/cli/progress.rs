//! A progress bar on a terminal, for work that takes long.

use std::io::IsTerminal;
use std::sync::OnceLock;
use std::time::{Duration, Instant};

use indicatif::{HumanBytes, ProgressBar, ProgressStyle};

use crate::fs::{Progress, Watcher};

const PATIENCE: Duration = Duration::from_secs(1);

/// It is cleared when it is dropped.
pub struct Bar {
    start: Instant,
    shown: OnceLock<ProgressBar>,
}

impl Bar {
    /// None unless somebody is watching.
    pub fn new() -> Option<Self> {
        std::io::stderr().is_terminal().then(|| Self { start: Instant::now(), shown: OnceLock::new() })
    }

    pub fn show(&self, done: u64, total: u64, detail: impl FnOnce() -> String) {
        if self.start.elapsed() < PATIENCE {
            return;
        }
        let bar = self.shown.get_or_init(|| {
            let style = ProgressStyle::with_template("{wide_bar} {pos}/{len}{msg}");
            ProgressBar::new(total).with_style(style.unwrap_or_else(|_| ProgressStyle::default_bar()))
        });
        bar.set_position(done);
        bar.set_message(detail());
    }
}

impl Drop for Bar {
    fn drop(&mut self) {
        if let Some(bar) = self.shown.get() {
            bar.finish_and_clear();
        }
    }
}

/// Gives `work` a watcher for the hashing of a tree.
pub fn while_hashing<T>(work: impl FnOnce(Watcher<'_>) -> T) -> T {
    let Some(bar) = Bar::new() else { return work(None) };
    work(Some(&|Progress { entries_done, entries, bytes_done }| {
        bar.show(entries_done, entries, || format!(" files, {} hashed", HumanBytes(bytes_done)));
    }))
}
