//! A thread that keeps putting traps in the place of files and directories.

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::mpsc::{self, Sender, TryRecvError};
use std::thread::JoinHandle;

use fastrand::Rng;

pub struct Swapper {
    running: Sender<()>,
    thread: JoinHandle<()>,
}

impl Swapper {
    /// Each swap is a real path and a trap, both under `base`. It is undone at once, and then
    /// `between` runs.
    pub fn start(
        base: PathBuf,
        swaps: Vec<(&'static str, &'static str)>,
        between: fn(&Path, &mut Rng),
    ) -> Self {
        let (running, stopped) = mpsc::channel();
        let thread = std::thread::spawn(move || {
            let mut random = Rng::with_seed(1);
            while stopped.try_recv() == Err(TryRecvError::Empty) {
                let (real, trap) = swaps[random.usize(..swaps.len())];
                for (from, to) in [(real, "aside"), (trap, real), (real, trap), ("aside", real)] {
                    fs::rename(base.join(from), base.join(to)).unwrap();
                }
                between(&base, &mut random);
            }
        });
        Self { running, thread }
    }

    pub fn stop(self) {
        drop(self.running);
        self.thread.join().unwrap();
    }
}
