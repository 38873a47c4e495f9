//! Stores the open turns, each in a directory outside the project.

use std::fs::{self, DirBuilder};
use std::io::{self, ErrorKind};
use std::os::unix::fs::DirBuilderExt;
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use crate::diagnostic::{Problem, Setting};
use crate::os::fs::{Sha256, normalise};

/// A turn that a host never ended is removed after this long.
const LIFETIME: Duration = Duration::from_secs(7 * 24 * 60 * 60);

const LET_THROUGH_MARK: &str = "let-through";

pub struct Store {
    path: PathBuf,
}

/// The directory of one open turn.
pub struct TurnDirectory {
    path: PathBuf,
}

impl Store {
    pub fn under(state_home: &Path) -> Self {
        Self {
            path: state_home.join("handoff/turns"),
        }
    }

    pub fn find(&self, session_id: &str) -> Result<Option<TurnDirectory>, Problem> {
        let path = self.path_of(session_id);
        match path.symlink_metadata() {
            Ok(_) => Ok(Some(TurnDirectory { path })),
            Err(error)
                if matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory) =>
            {
                Ok(None)
            }
            Err(error) => Err(Problem::unreadable(&path, &error)),
        }
    }

    /// Fails if the store is under `root`, or would be once it is made. `root` has no symlinks.
    pub fn confirm_outside(&self, root: &Path) -> Result<(), Problem> {
        let real = self.path.ancestors().find_map(|existing| {
            Some(
                existing
                    .canonicalize()
                    .ok()?
                    .join(self.path.strip_prefix(existing).ok()?),
            )
        });
        if real.is_some_and(|real| normalise(&real).starts_with(root)) {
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

    /// Creates a turn's directory atomically. If another process creates it first, that one is
    /// kept.
    pub fn create(
        &self,
        session_id: &str,
        fill: impl FnOnce(&TurnDirectory) -> io::Result<()>,
    ) -> Result<(), Problem> {
        let draft = TurnDirectory {
            path: self.path.join(temporary_name()),
        };
        let create = || {
            // A start record names every file of the project.
            DirBuilder::new()
                .recursive(true)
                .mode(0o700)
                .create(&draft.path)?;
            fill(&draft)?;
            fs::rename(&draft.path, self.path_of(session_id))
        };
        let Err(error) = create() else { return Ok(()) };
        let _ = draft.remove();
        match self.find(session_id) {
            Ok(Some(_)) => Ok(()),
            Ok(None) | Err(_) => Err(Problem::unwritable(&self.path, &error)),
        }
    }

    /// Removes old turns. Whatever cannot be removed now is tried again at the next event.
    pub fn remove_expired(&self, now: SystemTime) {
        let Ok(entries) = self.path.read_dir() else {
            return;
        };
        for entry in entries.flatten() {
            let Ok(modified) = entry.metadata().and_then(|metadata| metadata.modified()) else {
                continue;
            };
            if now.duration_since(modified).is_ok_and(|age| age > LIFETIME) {
                let _ = TurnDirectory { path: entry.path() }.remove();
            }
        }
    }

    /// An id may be any text, so its digest names the directory.
    fn path_of(&self, session_id: &str) -> PathBuf {
        self.path
            .join(Sha256::of(session_id.as_bytes()).to_string())
    }
}

impl TurnDirectory {
    pub fn file(&self, name: &str) -> PathBuf {
        self.path.join(name)
    }

    /// Whether the gate passed the turn's last stop, so that a prompt starts the next turn.
    pub fn is_let_through(&self) -> bool {
        self.file(LET_THROUGH_MARK).exists()
    }

    pub fn set_let_through(&self, is_let_through: bool) -> Result<(), Problem> {
        let mark = self.file(LET_THROUGH_MARK);
        let result = if is_let_through {
            DirBuilder::new().create(&mark)
        } else {
            fs::remove_dir(&mark)
        };
        match result {
            Err(error) if self.is_let_through() != is_let_through => {
                Err(Problem::unwritable(&mark, &error))
            }
            _ => Ok(()),
        }
    }

    pub fn exists(&self) -> bool {
        self.path.symlink_metadata().is_ok()
    }

    pub fn remove(&self) -> Result<(), Problem> {
        // Moved first, so that no other gate finds half a turn. A full disk may not allow that.
        let moved = self.path.with_file_name(temporary_name());
        let path = if fs::rename(&self.path, &moved).is_ok() {
            &moved
        } else {
            &self.path
        };
        let removed = match fs::remove_dir_all(path) {
            Err(error) if error.kind() == ErrorKind::NotADirectory => fs::remove_file(path),
            removed => removed,
        };
        match removed {
            Err(error) if error.kind() != ErrorKind::NotFound => {
                Err(Problem::with(path, format!("cannot be removed: {error}")))
            }
            _ => Ok(()),
        }
    }
}

fn temporary_name() -> String {
    format!("{}.tmp", uuid::Uuid::now_v7().simple())
}
