//! Writes a file whole or not at all.

use std::fs::Permissions;
use std::io::{self, Write};
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

use tempfile::NamedTempFile;

/// New contents, complete on disk beside the file that they are for. Dropping it removes them.
pub struct Staged {
    file: NamedTempFile,
    target: PathBuf,
}

impl Staged {
    /// A file that is replaced keeps its permissions.
    pub fn new(target: &Path, bytes: &[u8]) -> io::Result<Self> {
        if target.symlink_metadata().is_ok_and(|old| old.is_dir()) {
            return Err(io::ErrorKind::IsADirectory.into());
        }
        let mut builder = tempfile::Builder::new();
        builder.prefix(".handoff-").suffix(".tmp").permissions(Permissions::from_mode(0o666));
        // The error would name the temporary file.
        let mut file = builder.tempfile_in(super::folder_of(target)).map_err(|error| match error.kind() {
            io::ErrorKind::NotFound => io::Error::other("its directory is missing"),
            kind => kind.into(),
        })?;
        if let Some(old) = target.symlink_metadata().ok().filter(|old| old.is_file()) {
            file.as_file().set_permissions(old.permissions())?;
        }
        file.as_file_mut().write_all(bytes)?;
        file.as_file().sync_all()?;
        Ok(Self { file, target: target.into() })
    }

    pub fn replace(self) -> io::Result<()> {
        Ok(self.file.persist(self.target).map(drop)?)
    }

    /// Fails if the name has been taken meanwhile.
    pub fn create(self) -> io::Result<()> {
        Ok(self.file.persist_noclobber(self.target).map(drop)?)
    }
}
