//! Turns one mutant on, or notes which ones a test reaches. Compiled into the scratch copy only.

use std::io::Write;
use std::sync::LazyLock;
use std::sync::atomic::{AtomicBool, Ordering};

static ACTIVE: LazyLock<Option<usize>> =
    LazyLock::new(|| std::env::var("MUTANT").ok()?.parse().ok());
static REACHED: [AtomicBool; 10_000] = [const { AtomicBool::new(false) }; 10_000];

pub fn on(number: usize) -> bool {
    if ACTIVE.is_none()
        && !REACHED[number].swap(true, Ordering::Relaxed)
        && let Some(path) = std::env::var_os("MUTANT_LOG")
        && let Ok(mut log) = std::fs::File::options().append(true).open(path)
    {
        let _ = log.write_all(format!("{number}\n").as_bytes());
    }
    *ACTIVE == Some(number)
}
