//! Changes a project's settings file for a host, or leaves the file alone. The project is the
//! working directory.

use std::io::{self, ErrorKind};
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

use super::call::Call;
use super::edit;
use super::layers::{self, Layers};
use super::parse::SETTINGS_LIMITS;
use crate::diagnostic::{Fault, Problem};
use crate::document::{self, Source};
use crate::host::known::Host;
use crate::os;
use crate::os::fs::{self, Staged};

pub struct Installed {
    /// The file that had the gate already, if there was nothing to add.
    pub already_in: Option<PathBuf>,
    /// Most hosts skip a file with one.
    pub had_byte_order_mark: bool,
}

#[derive(Default)]
pub struct Removed {
    pub from: Vec<PathBuf>,
    /// The files that were left alone, and may still have the gate.
    pub problems: Vec<Problem>,
}

pub fn install(host: &Host) -> Result<Installed, Problem> {
    let layers = Layers::read(host, &[Path::new("")], None);
    let mut missing = Vec::from(host.triggers());
    missing.retain(|trigger| layers.gate_for(trigger.event).is_none());
    // The user may have given the gate a path or flags for one event, and all must agree.
    let found = layers
        .gate_for(host.stop)
        .or_else(|| layers.gate_for(host.prompt));
    let (file, call) = found.unzip();
    let call = call.unwrap_or_else(Call::plain);
    let had_byte_order_mark = rewrite(Path::new(host.settings), |text| {
        edit::with_gate(text, host, &missing, &call)
    })?;
    Ok(Installed {
        already_in: file.filter(|_| missing.is_empty()).map(Into::into),
        had_byte_order_mark,
    })
}

pub fn uninstall(host: &Host) -> Removed {
    let layers = Layers::read(host, &[Path::new("")], None);
    let mut removed = Removed::default();
    let own = Path::new(host.settings);
    if !layers.files_with_gate().any(|path| path == own) {
        // It is among the layers only if it can be read.
        let unreadable = read(own).and_then(|bytes| {
            edited(own, &bytes.unwrap_or_default(), |text| {
                edit::without_gate(text, host)
            })
        });
        removed.problems.extend(unreadable.err());
    }
    for path in layers.files_with_gate() {
        let outcome =
            match layers::is_toml(path) {
                true => Err(Problem::with(path, "has the gate, and is not JSON")
                    .hint("take it out by hand")),
                false => rewrite(path, |text| edit::without_gate(text, host)),
            };
        match outcome {
            Ok(_) => removed.from.push(path.into()),
            Err(problem) => removed.problems.push(problem),
        }
    }
    removed
}

/// Returns whether the file had a byte order mark, which is not written again.
fn rewrite(
    path: &Path,
    edit: impl FnOnce(&str) -> Result<String, Box<Fault>>,
) -> Result<bool, Problem> {
    let old = read(path)?;
    let bytes = old.as_deref().unwrap_or_default();
    let text = edited(path, bytes, edit)?;
    if text.as_bytes() != bytes {
        confirm_replaceable(path)?;
        write(path, &text, old.is_some()).map_err(|error| Problem::unwritable(path, &error))?;
    }
    Ok(document::without_bom(bytes).len() < bytes.len())
}

fn edited(
    path: &Path,
    bytes: &[u8],
    edit: impl FnOnce(&str) -> Result<String, Box<Fault>>,
) -> Result<String, Problem> {
    let text = document::plain_text(bytes).map_err(|fault| Problem::new(path, *fault))?;
    edit(text).map_err(|fault| Problem::new(path, *fault))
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
