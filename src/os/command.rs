//! Starts a command and waits for it. No other code starts a process.

use std::ffi::{CString, OsStr};
use std::os::fd::AsRawFd;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::process::ExitStatusExt;
use std::path::Path;
use std::process::Command;
use std::sync::atomic::{AtomicBool, Ordering};
use std::{io, thread};

use nix::errno::Errno;
use nix::fcntl::OFlag;
use nix::spawn::{PosixSpawnAttr, PosixSpawnFileActions, PosixSpawnFlags, posix_spawnp};
use nix::sys::signal::{self, SigSet, SigmaskHow, Signal};
use nix::sys::stat::Mode;
use nix::sys::wait::{WaitStatus, waitpid};
use nix::unistd::Pid;

use super::listener::{self, Listener, Redirection};
use super::parallel;
use super::secrecy::Withheld;
use super::signals::{Inbox, Received};

/// The signals that ask a program to stop.
const STOPPING: [Signal; 4] = [
    Signal::SIGHUP,
    Signal::SIGINT,
    Signal::SIGQUIT,
    Signal::SIGTERM,
];

/// Tells the main thread that the command has ended. SIGCHLD would not do: macOS drops it unless it
/// has a handler.
const WAKE: Signal = Signal::SIGVTALRM;

pub enum CommandEnd {
    /// It ended with this exit status, which is 128 + N if signal N killed it.
    Finished(u8),
    /// We were told to stop, so whatever it did may be unfinished. The status is never 0.
    Interrupted(u8),
    NotStarted(io::Error),
}

/// Runs a program in `directory`, without a shell. It inherits our streams and environment, except
/// what is `withheld` or listened to, and signals are passed on. This also changes our own working
/// directory, and must be called while no other thread is running.
pub fn run_command(
    words: &[String],
    directory: &Path,
    withheld: &Withheld,
    listener: Option<Listener<'_>>,
) -> io::Result<CommandEnd> {
    std::env::set_current_dir(directory)?;
    // The signals are blocked before the command starts, so that none is lost. The command gets the
    // old mask.
    let blocked: SigSet = STOPPING
        .into_iter()
        .chain([Signal::SIGUSR1, Signal::SIGUSR2, WAKE])
        .collect();
    let old_mask = blocked.thread_swap_mask(SigmaskHow::SIG_BLOCK)?;
    listener::while_listening(listener, |redirection| {
        let ending = Inbox::new(blocked).and_then(|inbox| {
            match start(words, directory, withheld, redirection, old_mask) {
                Ok(child) => wait(child, &inbox),
                Err(error) => Ok(CommandEnd::NotStarted(error)),
            }
        });
        // From here on a signal stops us, even if nobody takes the rest of the output.
        old_mask.thread_set_mask()?;
        ending
    })
}

/// Runs a command as a program that uses the library has set it up. Our signals and our working
/// directory stay as they are.
pub fn run_prepared(
    mut command: Command,
    listener: Option<Listener<'_>>,
) -> io::Result<CommandEnd> {
    listener::while_listening(listener, move |redirection| {
        if let Some(Redirection { pipe, takes_stderr }) = redirection {
            command.stdout(pipe.try_clone()?);
            if *takes_stderr {
                command.stderr(pipe.try_clone()?);
            }
        }
        let status = match command.spawn() {
            Ok(mut child) => child.wait()?,
            Err(error) => return Ok(CommandEnd::NotStarted(error)),
        };
        let code = status.code().or(status.signal().map(|signal| 128 + signal));
        Ok(CommandEnd::Finished(
            code.map_or(u8::MAX, |code| code as u8),
        ))
    })
}

fn start(
    words: &[String],
    directory: &Path,
    withheld: &Withheld,
    redirection: Option<&Redirection>,
    mut mask: SigSet,
) -> io::Result<Pid> {
    // Blocking SIGXFSZ and ignoring SIGPIPE are this program's choices, not its caller's.
    mask.remove(Signal::SIGXFSZ);
    let mut attributes = PosixSpawnAttr::init()?;
    attributes.set_sigmask(&mask)?;
    attributes.set_sigdefault(&Signal::SIGPIPE.into())?;
    attributes.set_flags(
        PosixSpawnFlags::POSIX_SPAWN_SETSIGMASK | PosixSpawnFlags::POSIX_SPAWN_SETSIGDEF,
    )?;

    let mut actions = PosixSpawnFileActions::init()?;
    for &descriptor in &withheld.descriptors {
        match descriptor {
            // Programs expect their three streams to be open.
            0..=2 => actions.add_open(descriptor, "/dev/null", OFlag::O_RDWR, Mode::empty())?,
            _ => actions.add_close(descriptor)?,
        }
    }
    if let Some(Redirection { pipe, takes_stderr }) = redirection {
        actions.add_dup2(pipe.as_raw_fd(), 1)?;
        if *takes_stderr {
            actions.add_dup2(pipe.as_raw_fd(), 2)?;
        }
    }

    let mut environment = Vec::new();
    for (name, value) in std::env::vars_os().filter(|(name, _)| !withheld.variables.contains(name))
    {
        let has_moved = name == "PWD"
            && !Path::new(&value)
                .canonicalize()
                .is_ok_and(|real| real == directory);
        let value: &OsStr = if has_moved {
            directory.as_ref()
        } else {
            &value
        };
        environment.push(CString::new(
            [name.as_bytes(), b"=", value.as_bytes()].concat(),
        )?);
    }
    let words = words
        .iter()
        .map(|word| CString::new(word.as_str()))
        .collect::<Result<Vec<_>, _>>()?;
    let program = words.first().ok_or(io::ErrorKind::NotFound)?;
    Ok(posix_spawnp(
        program,
        &actions,
        &attributes,
        &words,
        &environment,
    )?)
}

fn wait(child: Pid, inbox: &Inbox) -> io::Result<CommandEnd> {
    let has_ended = AtomicBool::new(false);
    thread::scope(|scope| {
        let waiter = thread::Builder::new().spawn_scoped(scope, || {
            let status = exit_status(child);
            has_ended.store(true, Ordering::SeqCst);
            let _ = signal::kill(Pid::this(), WAKE);
            status
        })?;
        let mut interruption = None;
        loop {
            let Received {
                signal,
                reached_command,
            } = inbox.next()?;
            let has_ended = has_ended.load(Ordering::SeqCst);
            if signal == WAKE && has_ended {
                break;
            }
            if STOPPING.contains(&signal) && !inbox.is_ignored(signal) {
                interruption = Some(signal);
            }
            if !has_ended && !reached_command {
                let _ = signal::kill(child, signal);
            }
        }
        let status = parallel::result_of(waiter)?;
        Ok(match interruption {
            None => CommandEnd::Finished(status),
            Some(signal) if status == 0 => CommandEnd::Interrupted(status_of(signal)),
            Some(_) => CommandEnd::Interrupted(status),
        })
    })
}

fn exit_status(child: Pid) -> io::Result<u8> {
    loop {
        match waitpid(child, None) {
            Ok(WaitStatus::Exited(_, code)) => return Ok(code as u8),
            Ok(WaitStatus::Signaled(_, signal, _)) => return Ok(status_of(signal)),
            Ok(_) | Err(Errno::EINTR) => {}
            Err(Errno::ECHILD) => {
                return Err(io::Error::other(
                    "its exit status is lost, since our caller has SIGCHLD ignored",
                ));
            }
            // The status cannot be decoded for a signal without a name.
            Err(Errno::EINVAL) => return Err(io::Error::other("a real-time signal killed it")),
            Err(errno) => return Err(errno.into()),
        }
    }
}

fn status_of(signal: Signal) -> u8 {
    128 + signal as u8
}
