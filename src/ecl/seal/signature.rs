//! Writes or removes the signature beside an envelope that has been sealed again.

use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use crate::diagnostic::{Problem, Setting};
use crate::os::fs::Staged;
use crate::sign::signature_path;

/// What must happen to the signature once its envelope is in place. Dropping it changes nothing.
pub struct SignatureUpdate {
    path: PathBuf,
    /// None removes what is there.
    new: Option<Staged>,
}

impl SignatureUpdate {
    /// Writes the new signature under a temporary name, so that most errors come before the
    /// envelope is replaced.
    pub fn prepare(envelope: &Path, signature: Option<&str>) -> Result<Self, Problem> {
        let path = signature_path(envelope);
        let Some(text) = signature else {
            return Ok(Self { path, new: None });
        };
        let staged = match path.symlink_metadata() {
            // The name may be too long with its suffix.
            Err(error) if error.kind() != ErrorKind::NotFound => Err(error),
            _ => Staged::new(&path, text.as_bytes()),
        };
        let new = Some(staged.map_err(|error| Problem::unwritable(&path, &error))?);
        Ok(Self { path, new })
    }

    /// Returns whether an old signature was removed and not replaced.
    pub fn apply(self) -> Result<bool, Problem> {
        let done = match self.new {
            Some(new) => new.replace().map(|()| false),
            None if self.path.symlink_metadata().is_ok_and(|old| !old.is_dir()) => {
                std::fs::remove_file(&self.path).map(|()| true)
            }
            None => Ok(false),
        };
        done.map_err(|error| {
            let problem = Problem::with(
                &self.path,
                format!("cannot be replaced or removed: {error}"),
            );
            problem
                .kind((&error).into())
                .hint("the envelope itself is written: correct this, then refresh it")
                .setting(Setting::Refresh)
        })
    }
}
