//! Reads a command's output while the command runs.

use std::io::{self, PipeReader, PipeWriter, Read};
use std::os::fd::AsFd;
use std::thread;
use std::time::{Duration, Instant};

use nix::poll::{PollFd, PollFlags, PollTimeout, poll};

use super::parallel;

/// A process that the command left behind may keep the pipe open for ever. After the command has
/// ended, we wait this long for more, and read no more than a pipe can hold.
const GRACE: Duration = Duration::from_millis(500);
const MAX_BYTES_AFTER_END: usize = 1 << 20;

pub struct Listener<'a> {
    /// Whether stderr goes into the same pipe as stdout, which keeps their order.
    pub takes_stderr: bool,
    pub read: &'a mut (dyn FnMut(&mut dyn Read) + Send),
}

/// Where a command's output must go.
pub struct Redirection {
    pub pipe: PipeWriter,
    pub takes_stderr: bool,
}

/// Calls `run`, which starts a command and waits for it, while another thread does the reading.
pub fn while_listening<T>(
    listener: Option<Listener<'_>>,
    run: impl FnOnce(Option<&Redirection>) -> io::Result<T>,
) -> io::Result<T> {
    let Some(Listener { takes_stderr, read }) = listener else {
        return run(None);
    };
    let (output, pipe) = io::pipe()?;
    let (end, running) = io::pipe()?;
    thread::scope(|scope| {
        let mut output = Output {
            output,
            end,
            left: None,
        };
        let reader = thread::Builder::new().spawn_scoped(scope, move || read(&mut output))?;
        let ended = run(Some(&Redirection { pipe, takes_stderr }));
        drop(running);
        parallel::result_of(reader);
        ended
    })
}

struct Output {
    output: PipeReader,
    /// It is closed when the command has ended.
    end: PipeReader,
    /// The time and the bytes that are left, once it has.
    left: Option<(Duration, usize)>,
}

impl Read for Output {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let mut waited_for =
            [&self.output, &self.end].map(|pipe| PollFd::new(pipe.as_fd(), PollFlags::POLLIN));
        if self.left.is_none() {
            poll(&mut waited_for, PollTimeout::NONE)?;
            if waited_for[1].any() == Some(true) {
                self.left = Some((GRACE, MAX_BYTES_AFTER_END));
            }
        }
        let Some((time, bytes)) = &mut self.left else {
            return self.output.read(buffer);
        };
        let start = Instant::now();
        let timeout = PollTimeout::try_from(*time).unwrap_or(PollTimeout::ZERO);
        let is_ready = *bytes > 0 && poll(&mut waited_for[..1], timeout)? > 0;
        *time = time.saturating_sub(start.elapsed());
        let length = if is_ready {
            self.output.read(buffer)?
        } else {
            0
        };
        *bytes = bytes.saturating_sub(length);
        Ok(length)
    }
}
