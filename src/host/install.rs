//! Puts the gate into a project's settings file for a host, or leaves the file alone.

use std::io::{self, ErrorKind};
use std::os::unix::fs::MetadataExt;
use std::path::Path;

use super::known::Host;
use super::settings::{self, Edited, SETTINGS_LIMITS};
use crate::diagnostic::Problem;
use crate::document::{self, Source};
use crate::os;
use crate::os::fs::{self, Staged};

pub struct Installed {
    /// False if the gate was there already.
    pub is_added: bool,
    pub notes: Vec<String>,
}

/// The project is the working directory.
pub fn install(host: &Host) -> Result<Installed, Problem> {
    let path = Path::new(host.settings);
    let old = read(path)?;
    let bytes = old.as_deref().unwrap_or_default();
    let old_text = document::plain_text(bytes).map_err(|fault| Problem::new(path, *fault))?;
    let Edited {
        text,
        disables_gate,
    } = settings::with_gate(old_text, host).map_err(|fault| Problem::new(path, *fault))?;

    if text.as_bytes() != bytes {
        confirm_replaceable(path)?;
        write(path, &text, old.is_some()).map_err(|error| Problem::unwritable(path, &error))?;
    }
    let mut notes = Vec::new();
    if old_text.len() < bytes.len() {
        notes.push(format!(
            "removed the byte order mark from {}: most hosts skip a file with one",
            host.settings
        ));
    }
    if disables_gate {
        notes.push(format!(
            "{} switches the gate off, so it does not run until you change that",
            host.settings
        ));
    }
    Ok(Installed {
        is_added: text != old_text,
        notes,
    })
}

/// Returns None if there is no such file.
fn read(path: &Path) -> Result<Option<Vec<u8>>, Problem> {
    if path
        .metadata()
        .is_err_and(|error| error.kind() == ErrorKind::NotFound)
    {
        return Ok(None);
    }
    let bytes = Source::read(path, SETTINGS_LIMITS.bytes)?.bytes;
    if bytes.len() as u64 > SETTINGS_LIMITS.bytes {
        return Err(Problem::new(path, SETTINGS_LIMITS.too_large()));
    }
    Ok(Some(bytes))
}

/// A link may be shared with other projects, and replacing a file would undo its link or its
/// protection.
fn confirm_replaceable(path: &Path) -> Result<(), Problem> {
    for place in [fs::directory_of(path), path] {
        if place.is_symlink() {
            return Err(Problem::with(
                place,
                "is a symlink, so other projects may share it",
            ));
        }
    }
    let Ok(metadata) = path.metadata() else {
        return Ok(());
    };
    if metadata.nlink() > 1 {
        return Err(Problem::with(
            path,
            "has another hard link, so other projects may share it",
        ));
    }
    if metadata.permissions().readonly() || !os::may_write(path) {
        return Err(Problem::with(path, "is read-only"));
    }
    Ok(())
}

fn write(path: &Path, text: &str, exists: bool) -> io::Result<()> {
    std::fs::create_dir_all(fs::directory_of(path))?;
    let staged = Staged::new(path, text.as_bytes())?;
    if exists {
        staged.replace()
    } else {
        staged.create()
    }
}
