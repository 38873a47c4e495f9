//! Appends whole lines to a file that other processes append to as well.

use std::ffi::OsStr;
use std::fs::File;
use std::io::{self, Write};
use std::os::unix::fs::FileExt;
use std::time::Duration;

use nix::errno::Errno;
use nix::fcntl::{self, OFlag};
use nix::sys::stat::{self, Mode};

use super::dir::{SAFE_OPEN_FLAGS, single_name};
use super::{Dir, Error, Stat, lock};

/// An append holds the lock for microseconds, so a holder that takes this long is stuck.
const LOCK_TIMEOUT: Duration = Duration::from_secs(2);

impl Dir {
    /// Opens a subdirectory, and creates it first if it is missing.
    pub fn child_or_new(&self, name: &OsStr) -> Result<Self, Error> {
        match self.child(name) {
            Err(Error::Missing) => {
                match stat::mkdirat(self, single_name(name)?, Mode::from_bits_truncate(0o777)) {
                    Ok(()) | Err(Errno::EEXIST) => self.child(name),
                    Err(errno) => Err(errno.into()),
                }
            }
            found => found,
        }
    }

    /// Appends a line to a file, and creates the file if it is missing. It must be regular and have
    /// one link.
    pub fn append(&self, name: &OsStr, line: &str) -> Result<Appended, Error> {
        let file = self.open_to_append(name)?;
        Stat::of(&file)?.regular()?.single_link()?;
        lock::acquire(LOCK_TIMEOUT, || file.try_lock())?;
        let length = Stat::of(&file)?.size;
        let mut last = [b'\n'];
        if let Some(offset) = length.checked_sub(1) {
            file.read_exact_at(&mut last, offset)?;
        }
        let text = [if last == [b'\n'] { "" } else { "\n" }, line, "\n"].concat();
        // One write, so that not even a writer that takes no lock can land inside the line.
        let written = (&file).write(text.as_bytes())?;
        let appended = Appended {
            file,
            start: length,
            end: length + written as u64,
        };
        if written < text.len() {
            appended.undo();
            let cause = "the write was cut short, as by a full disk or a file-size limit";
            return Err(io::Error::other(cause).into());
        }
        Ok(appended)
    }

    fn open_to_append(&self, name: &OsStr) -> Result<File, Error> {
        let flags = OFlag::O_RDWR | OFlag::O_APPEND | SAFE_OPEN_FLAGS;
        let name = single_name(name)?;
        let open = |flags| fcntl::openat(self, name, flags, Mode::from_bits_truncate(0o666));
        let opened = match self.inspect(name).and_then(Stat::regular) {
            Ok(_) => open(flags),
            // Racing plain `O_CREAT` opens can fail with ENOENT on macOS.
            Err(Error::Missing) => match open(flags | OFlag::O_CREAT | OFlag::O_EXCL) {
                Err(Errno::EEXIST) => open(flags),
                created => created,
            },
            Err(error) => return Err(error),
        };
        Ok(opened?.into())
    }
}

/// A line that was just appended. The file stays locked until this is dropped.
pub struct Appended {
    file: File,
    /// The file's length before and after, if nobody else wrote to it.
    start: u64,
    end: u64,
}

impl Appended {
    /// Removes the line again, unless a writer that took no lock has added another after it. If our
    /// line stays unfinished, the next append still starts on a new line.
    pub fn undo(self) {
        if Stat::of(&self.file).is_ok_and(|stat| stat.size == self.end) {
            let _ = self.file.set_len(self.start);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn undo_leaves_the_line_of_a_writer_that_took_no_lock() {
        let directory = tempfile::tempdir().unwrap();
        let dir = Dir::following_links(directory.path()).unwrap();
        let path = directory.path().join("trace");
        dir.append("trace".as_ref(), "undone").unwrap().undo();
        let appended = dir.append("trace".as_ref(), "ours").unwrap();
        File::options()
            .append(true)
            .open(&path)
            .unwrap()
            .write_all(b"theirs\n")
            .unwrap();
        appended.undo();
        assert_eq!(std::fs::read_to_string(path).unwrap(), "ours\ntheirs\n");
    }
}
