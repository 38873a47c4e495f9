//! A progress bar on a terminal, for work that takes long.

use std::time::Duration;

use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};

use crate::os::fs::{Progress, Watcher};

/// Most runs end sooner, and a bar would only flicker.
const DELAY: Duration = Duration::from_secs(1);

/// It is drawn only if stderr is a terminal, and is cleared when it is dropped.
pub struct Bar(ProgressBar);

impl Bar {
    pub fn new() -> Self {
        let style = ProgressStyle::with_template("[{bar:24}] {pos}/{len}{msg}");
        let style = style.unwrap_or_else(|_| ProgressStyle::default_bar());
        let bar = ProgressBar::no_length().with_style(style.progress_chars("#-"));
        Self(bar.with_finish(ProgressFinish::AndClear))
    }

    pub fn show(&self, done: u64, total: u64, detail: impl FnOnce() -> String) {
        if self.0.elapsed() >= DELAY {
            self.0.set_length(total);
            self.0.set_position(done);
            self.0.set_message(detail());
        }
    }
}

/// Gives `work` a watcher for the hashing of a tree.
pub fn while_hashing<T>(work: impl FnOnce(Watcher<'_>) -> T) -> T {
    let bar = Bar::new();
    let show = |progress: Progress| {
        let detail = || format!(" files, {} MiB hashed", progress.bytes_done >> 20);
        bar.show(progress.entries_done, progress.entries, detail);
    };
    work((!bar.0.is_hidden()).then_some(&show))
}
