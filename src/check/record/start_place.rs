//! Where a start record is kept, and how it is read from there and written there.

use std::io::{self, Read};
use std::path::{Component, Path, PathBuf};

use super::copies::{self, Copies, Wanted};
use super::read::{self, Record, RecordError};
use super::write::RecordDraft;
use crate::check::report::shell::BASE_FLAG;
use crate::check::report::{Blocked, Finding};
use crate::check::tree::{Root, START_RECORD, STATE_DIRECTORY};
use crate::diagnostic::{ErrorKind, Problem, Setting};
use crate::os;
use crate::os::fs::{self, Dir, FileKind, Identity};
use crate::wire::common::CheckCode;
use crate::wire::record::{MAX_RECORD_BYTES, RecordKind};

const WHEN_TO_START: &str =
    "whoever sets the task runs `handoff start` on the tree as it is before the work";

pub struct StartPlace<'a> {
    root: &'a Root,
    /// It is from the root if it is in the state directory, and otherwise as the caller named it.
    pub path: PathBuf,
    region: Region,
}

#[derive(PartialEq, Eq)]
enum Region {
    StateDirectory,
    Tree,
    Outside,
}

impl<'a> StartPlace<'a> {
    pub fn new(root: &'a Root, named: Option<&Path>) -> Self {
        let place = |path, region| Self { root, path, region };
        let Some(named) = named else {
            let path = Path::new(STATE_DIRECTORY).join(START_RECORD);
            return place(path, Region::StateDirectory);
        };
        let state = root.path.join(STATE_DIRECTORY);
        // Symlinks are resolved on the way to the record, except from `.handoff` on.
        let mut reached = PathBuf::new();
        let absolute = std::path::absolute(named).unwrap_or_else(|_| named.into());
        for component in absolute.components() {
            if !reached.starts_with(&state) {
                reached = reached.canonicalize().unwrap_or(reached);
            }
            match component {
                Component::ParentDir => {
                    reached.pop();
                }
                component => reached.push(component),
            }
        }
        let is_in_state = reached.starts_with(&state) && reached != state;
        match reached.strip_prefix(&root.path) {
            Ok(below) if is_in_state => place(below.into(), Region::StateDirectory),
            Ok(_) => place(named.into(), Region::Tree),
            Err(_) => place(named.into(), Region::Outside),
        }
    }

    /// Loads the start record. If there is none, that is an error only if it `is_needed`.
    pub fn load(&self, is_needed: bool) -> Result<Option<Record>, Blocked> {
        let read = self.open().map_err(RecordError::File);
        let invalid = |message: String| {
            let help = format!("restore it; otherwise {WHEN_TO_START}");
            self.about(Finding::new(CheckCode::StartInvalid, message, help))
        };
        let finding = match read.and_then(|mut file| Ok(read::read(&mut file)?)) {
            Ok(record) if record.kind() == RecordKind::Start => return Ok(Some(record)),
            Ok(_) => invalid("is a receipt, not a start record".into()),
            // If `.handoff` is not a directory, there is no record.
            Err(RecordError::File(fs::Error::Missing | fs::Error::NotDirectory)) if !is_needed => {
                return Ok(None);
            }
            Err(RecordError::File(fs::Error::Missing)) => self.missing(),
            Err(error) => invalid(error.to_string()).at(error.position()),
        };
        Err(finding.into())
    }

    pub fn missing(&self) -> Finding {
        let message = "is missing, so there is no start to compare with";
        let help = format!("{WHEN_TO_START}; a branch needs no record with `{BASE_FLAG} REVISION`");
        self.about(Finding::new(CheckCode::StartMissing, message, help))
    }

    /// Fails unless a record may be written here. `shown` is the place as the user would type it.
    pub fn confirm_free(
        &self,
        shown: &Path,
        task: &Path,
        may_replace: bool,
    ) -> Result<(), Problem> {
        let refuse = |message: &str, hint: &str| Problem::with(shown, message).hint(hint);
        let directory = match self.region {
            Region::StateDirectory => self.root.directory_of(&self.path),
            Region::Tree => {
                let hint = "put it outside the root, or under .handoff";
                return Err(refuse("is inside the tree that it would record", hint));
            }
            Region::Outside => match Dir::following_links(fs::directory_of(&self.path)) {
                Err(fs::Error::Missing) => {
                    let error = io::Error::other("its directory is missing");
                    return Err(Problem::unwritable(shown, &error));
                }
                directory => directory,
            },
        };
        match directory.and_then(|dir| dir.inspect(self.path.file_name().unwrap_or_default())) {
            Err(fs::Error::Missing) => Ok(()),
            Err(error) => Err(Problem::unusable(shown, &error)),
            Ok(stat) if stat.kind != FileKind::File => {
                let problem = refuse("is not a regular file", "name another place");
                Err(problem.setting(Setting::StartRecord))
            }
            Ok(stat) if Some(stat.identity) == Identity::at(task) => {
                let hint = "give the record a file of its own";
                Err(refuse("is the task itself", hint))
            }
            Ok(_) if may_replace => Ok(()),
            Ok(_) => {
                let hint = "if you replace it, every change so far counts as part of the start";
                let problem = refuse("already exists", hint).kind(ErrorKind::AlreadyExists);
                Err(problem.setting(Setting::ReplaceStartRecord))
            }
        }
    }

    /// The copies are written first, so that no record is ever without them.
    pub fn write(
        &self,
        draft: &RecordDraft<'_>,
        to_copy: &[Wanted<'_>],
        may_replace: bool,
    ) -> io::Result<()> {
        let dir = match self.region {
            Region::StateDirectory => self.root.make_directory_of(&self.path)?,
            Region::Tree | Region::Outside => Dir::following_links(fs::directory_of(&self.path))?,
        };
        copies::write(&self.root.dir, to_copy, &dir, &self.path)?;
        let staged = draft.stage(dir.duplicate()?, &self.path, None)?;
        if may_replace {
            staged.replace()?;
        } else {
            staged.create()?;
        }
        copies::remove_others(to_copy.iter().map(|file| file.sha256), &dir, &self.path);
        Ok(())
    }

    pub fn copies(&self) -> Copies {
        if self.region == Region::StateDirectory {
            return Copies::beside(&self.path, self.root.directory_of(&self.path));
        }
        let record = match self.path.is_symlink() {
            true => self
                .path
                .canonicalize()
                .unwrap_or_else(|_| self.path.clone()),
            false => self.path.clone(),
        };
        Copies::beside(&record, Dir::following_links(fs::directory_of(&record)))
    }

    fn open(&self) -> Result<Box<dyn Read>, fs::Error> {
        if self.region == Region::StateDirectory {
            return Ok(Box::new(self.root.open_record(&self.path)?.into_reader()));
        }
        // The caller chose it, so it may be a pipe or lie behind a symlink.
        let limit = MAX_RECORD_BYTES;
        if self.path.metadata()?.len() > limit {
            return Err(fs::Error::TooLarge { limit });
        }
        Ok(Box::new(os::open_named(&self.path)?.take(limit)))
    }

    fn about(&self, finding: Finding) -> Finding {
        match self.region {
            Region::StateDirectory => finding.about(&self.path.to_string_lossy()),
            Region::Tree | Region::Outside => finding.in_file(&self.path),
        }
    }
}
