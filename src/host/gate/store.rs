//! Where the gate keeps its state, outside the project: a directory for each conversation, and a
//! file of digests for each root.
//!
//! Nothing is synced to disk, which would cost more than the check of a small tree. What is read
//! back is checked instead.

use std::fs::{self, DirBuilder, File};
use std::io::{self, ErrorKind, Write};
use std::os::unix::fs::DirBuilderExt;
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use crate::diagnostic::{Problem, Setting};
use crate::document::Source;
use crate::os::fs::{self as os_fs, BYTES_PER_DIGEST, Digests, Dir, Lock, Sha256, Sharing};
use crate::wire::record::MAX_ENTRIES;

/// State is removed this long after it was last written.
const LIFETIME: Duration = Duration::from_secs(7 * 24 * 60 * 60);

/// It is less than the shortest time-out of a host.
const LOCK_TIMEOUT: Duration = Duration::from_secs(25);

/// A file may be there twice, if it changed between two readings.
const MAX_DIGESTS_BYTES: u64 = 2 * MAX_ENTRIES * BYTES_PER_DIGEST as u64;

const CONVERSATIONS: &str = "turns";
const DIGESTS: &str = "digests";

pub struct Store {
    path: PathBuf,
}

/// The directory of one conversation, which no other gate uses meanwhile.
pub struct ConversationDirectory {
    pub path: PathBuf,
    /// Whether another gate was at work on the conversation when this one began.
    pub has_waited: bool,
    _lock: Lock,
}

impl Store {
    pub fn under(state_home: &Path) -> Self {
        Self {
            path: state_home.join("handoff"),
        }
    }

    pub fn knows(&self, session_id: &str) -> bool {
        self.path_of(session_id).symlink_metadata().is_ok()
    }

    /// Creates the conversation's directory if it is missing.
    pub fn open(&self, session_id: &str) -> Result<ConversationDirectory, Problem> {
        let path = self.path_of(session_id);
        let open = || {
            if !path.is_dir() && path.symlink_metadata().is_ok() {
                // It is moved inside, where it counts as damage like any other.
                let aside = temporary_beside(&path);
                fs::rename(&path, &aside)?;
                create_private(&path)?;
                fs::rename(&aside, temporary_beside(&path.join(CONVERSATIONS)))?;
            }
            create_private(&path)?;
            let dir = Dir::following_links(&path)?;
            let (lock, has_waited) = match dir.lock(Sharing::Exclusive, Duration::ZERO) {
                Err(os_fs::Error::Locked) => (dir.lock(Sharing::Exclusive, LOCK_TIMEOUT)?, true),
                lock => (lock?, false),
            };
            Ok::<_, io::Error>(ConversationDirectory {
                path: path.clone(),
                has_waited,
                _lock: lock,
            })
        };
        open().map_err(|error| Problem::unwritable(&self.path, &error))
    }

    pub fn conversations(&self) -> impl Iterator<Item = PathBuf> {
        paths_in(&self.path.join(CONVERSATIONS))
    }

    /// Fails if the store is under `root`, or would be once it is made. `root` has no symlinks.
    pub fn confirm_outside(&self, root: &Path) -> Result<(), Problem> {
        let real = self.path.ancestors().find_map(|existing| {
            let rest = self.path.strip_prefix(existing).ok()?;
            Some(existing.canonicalize().ok()?.join(rest))
        });
        if real.is_some_and(|real| os_fs::normalise(&real).starts_with(root)) {
            let problem = Problem::with(
                &self.path,
                "is inside the project, so the gate cannot keep its state there",
            );
            return Err(problem
                .hint("use a directory outside it")
                .setting(Setting::StateDirectory));
        }
        Ok(())
    }

    pub fn digests_of(&self, root: &Path, now: SystemTime) -> Digests {
        let file = Source::read(&self.digests_path(root), MAX_DIGESTS_BYTES);
        Digests::from_bytes(file.map(|file| file.bytes).unwrap_or_default(), now)
    }

    /// If they cannot be kept, the next event only takes longer.
    pub fn keep_digests(&self, root: &Path, digests: &Digests) {
        if let Some(bytes) = digests.to_bytes() {
            let _ = create_private(&self.path.join(DIGESTS))
                .and_then(|()| replace(&self.digests_path(root), &bytes));
        }
    }

    /// Whatever cannot be removed now is tried again at the next event.
    pub fn remove_expired(&self, now: SystemTime) {
        for path in self
            .conversations()
            .chain(paths_in(&self.path.join(DIGESTS)))
        {
            let written = path.symlink_metadata().and_then(|found| found.modified());
            if written.is_ok_and(|time| now.duration_since(time).is_ok_and(|age| age > LIFETIME)) {
                remove(&path);
            }
        }
    }

    /// An id may be any text, so its digest names the directory.
    fn path_of(&self, session_id: &str) -> PathBuf {
        let name = Sha256::of(session_id.as_bytes()).to_string();
        self.path.join(CONVERSATIONS).join(name)
    }

    fn digests_path(&self, root: &Path) -> PathBuf {
        let name = Sha256::of(root.as_os_str().as_encoded_bytes()).to_string();
        self.path.join(DIGESTS).join(name)
    }
}

impl ConversationDirectory {
    pub fn is_empty(&self) -> bool {
        paths_in(&self.path).next().is_none()
    }

    pub fn remove_all_but(&self, kept: &[PathBuf]) {
        for path in paths_in(&self.path).filter(|path| !kept.contains(path)) {
            remove(&path);
        }
    }
}

/// A start record names every file of the project, so nobody else may read the state.
pub fn create_private(directory: &Path) -> io::Result<()> {
    DirBuilder::new()
        .recursive(true)
        .mode(0o700)
        .create(directory)
}

/// Replaces a file in one step, so that no reader finds half of it.
pub fn replace(path: &Path, bytes: &[u8]) -> io::Result<()> {
    let temporary = temporary_beside(path);
    let replaced = File::create_new(&temporary)
        .and_then(|mut file| file.write_all(bytes))
        .and_then(|()| fs::rename(&temporary, path));
    replaced.inspect_err(|_| remove(&temporary))
}

/// What cannot be removed only takes room.
pub fn remove(path: &Path) {
    if fs::remove_dir_all(path).is_err_and(|error| error.kind() == ErrorKind::NotADirectory) {
        let _ = fs::remove_file(path);
    }
}

fn temporary_beside(path: &Path) -> PathBuf {
    path.with_file_name(format!("{}.tmp", uuid::Uuid::now_v7().simple()))
}

fn paths_in(directory: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    let entries = directory.read_dir().into_iter().flatten().flatten();
    entries.map(|entry| entry.path())
}
