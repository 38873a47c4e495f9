//! Finds the payload of an envelope. `incoming` and `audit` both use these rules, which
//! docs/reference/audit.md lists.

use std::ffi::{OsStr, OsString};
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

use unicode_normalization::UnicodeNormalization;

use super::integrity::{self, HmacKey};
use super::sidecar::{self, Sidecar};
use crate::diagnostic::{Fault, text};
use crate::os::fs::{self, Dir, FileKind, Listing, OpenFile};
use crate::wire::envelope::{MAX_PAYLOAD_BYTES, at};

/// A file that may be an envelope's payload, and its path for messages.
#[derive(Debug)]
pub struct Payload {
    pub shown: PathBuf,
    pub file: Result<OpenFile, fs::Error>,
}

impl Payload {
    /// Whether it can be read, and has the envelope's digests as far as can be told.
    pub fn may_match(&self, sidecar: &Sidecar, key: Option<&HmacKey>) -> bool {
        self.file
            .as_ref()
            .is_ok_and(|file| integrity::may_match(file, &sidecar.claims(), key))
    }
}

/// An open directory, and its path for messages.
#[derive(Clone, Copy)]
pub struct Directory<'a> {
    pub dir: &'a Dir,
    pub shown: &'a Path,
}

impl Directory<'_> {
    /// Opens the file at a relative path. Returns None if it is missing, is a directory, or is
    /// behind a symlink.
    fn at_path(self, path: &Path) -> Option<Payload> {
        let parent = self.dir.descend(path.parent()?.iter(), |_| Ok(())).ok()?;
        Some(Payload {
            shown: self.shown.join(path),
            file: open(&parent, path.file_name()?)?,
        })
    }

    /// Opens the file with this name. Returns None if it is missing or is a directory.
    pub fn payload(self, name: &OsStr) -> Option<Payload> {
        Some(Payload {
            shown: self.shown.join(name),
            file: open(self.dir, name)?,
        })
    }
}

fn open(dir: &Dir, name: &OsStr) -> Option<Result<OpenFile, fs::Error>> {
    match dir.inspect(name) {
        Err(fs::Error::Missing) => None,
        Ok(stat) if stat.kind == FileKind::Directory => None,
        stat => Some(stat.and_then(|stat| dir.open_inspected(name, stat, MAX_PAYLOAD_BYTES))),
    }
}

/// The files that a receiver would check against one envelope. Each of them must match it.
pub struct Candidates {
    pub payload: Payload,
    /// Whether the payload was found only by its stem, and `artifact.path` names another file.
    pub is_misnamed: bool,
    /// The other files beside the envelope that have its stem, and no envelope but this one.
    pub others: Vec<OsString>,
}

/// Finds the files for an envelope that lies in `directory`, which `listing` lists.
pub fn find(
    sidecar: &Sidecar,
    directory: Directory<'_>,
    project: Option<Directory<'_>>,
    listing: &Listing,
    key: Option<&HmacKey>,
) -> Option<Candidates> {
    let named = named_by(sidecar, directory, project);
    let is_paired = |name: &&OsStr| {
        named
            .as_ref()
            .is_none_or(|named| named.shown != directory.shown.join(name))
            && matches!(
                directory.dir.inspect(&sidecar::name_for(name)),
                Err(fs::Error::Missing)
            )
            && !sidecar.belongs_to_sibling(directory.dir, name, key)
    };
    let stem = sidecar::without_suffix(&sidecar.name)?;
    let mut others = Vec::from_iter(
        with_stem(listing, stem)
            .filter(is_paired)
            .map(OsStr::to_owned),
    );
    if let Some(payload) = named {
        return Some(Candidates {
            payload,
            is_misnamed: false,
            others,
        });
    }

    // Copying between file systems can change the case or the Unicode form of a name.
    let folded = |name: &OsStr| {
        name.to_str()
            .map(|name| String::from_iter(name.nfc()).to_lowercase())
    };
    let claimed = sidecar.named().and_then(folded);
    let same_name = others
        .iter()
        .position(|name| claimed.is_some() && folded(name) == claimed);
    let has_digest = |name: &OsString| {
        directory
            .payload(name)
            .is_some_and(|other| other.may_match(sidecar, key))
    };
    let index = same_name
        .or_else(|| others.iter().position(has_digest))
        .unwrap_or(0);
    let payload = directory.payload(others.get(index)?)?;
    others.remove(index);
    Some(Candidates {
        payload,
        is_misnamed: same_name.is_none(),
        others,
    })
}

/// Finds the file that an envelope names, either by its own file name or by `artifact.path`.
fn named_by(
    sidecar: &Sidecar,
    directory: Directory<'_>,
    project: Option<Directory<'_>>,
) -> Option<Payload> {
    if let Some(payload) = directory.payload(sidecar::without_suffix(&sidecar.name)?) {
        return Some(payload);
    }
    let path = Path::new(sidecar.claims().path?);
    directory
        .payload(path.file_name()?)
        .or_else(|| project?.at_path(path))
        .or_else(|| directory.at_path(path))
}

/// Returns the files that have this stem and an extension.
fn with_stem<'a>(listing: &'a Listing, stem: &'a OsStr) -> impl Iterator<Item = &'a OsStr> {
    let prefix = [stem.as_bytes(), b"."].concat();
    let first = listing
        .files
        .partition_point(|name| name.as_bytes() < &prefix[..]);
    let near = listing
        .files
        .iter()
        .skip(first)
        .take_while(move |name| name.as_bytes().starts_with(&prefix));
    near.map(|name| name.as_os_str())
        .filter(move |name| sidecar::stem(name) == stem)
}

/// Returns the fault for an envelope whose payload was not found.
pub fn missing(artifact_path: &str) -> Fault {
    let hint = "put the payload beside the envelope, or at that path from the project root, with \
                no symlink on the way";
    Fault::new(at::artifact::PATH, "names a payload that is missing")
        .found(text::brief(artifact_path))
        .hint(hint)
}
