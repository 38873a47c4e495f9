//! Finds the payload of an envelope. `incoming` and `audit` share this one rule.

use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

use super::integrity::Key;
use super::sidecar::{self, Sidecar};
use crate::fs::{self, Dir, Kind, Listing, OpenFile};
use crate::json::{Fault, text};
use crate::wire::envelope::MAX_PAYLOAD_BYTES;

/// A file that stands for the payload, under the name by which it is shown.
#[derive(Debug)]
pub struct Payload {
    pub shown: PathBuf,
    pub file: Result<OpenFile, fs::Error>,
}

/// An open directory, and the path by which it is shown.
#[derive(Clone, Copy)]
pub struct Directory<'a> {
    pub dir: &'a Dir,
    pub shown: &'a Path,
}

impl Directory<'_> {
    /// None if the path leads to nothing, to a directory, or through a symlink.
    fn along(self, path: &Path) -> Option<Payload> {
        let parent = self.dir.descend(path.parent()?.iter(), |_| Ok(())).ok()?;
        Some(Payload { shown: self.shown.join(path), file: open(&parent, path.file_name()?)? })
    }

    /// None if the name is absent or a directory.
    fn payload(self, name: &OsStr) -> Option<Payload> {
        Some(Payload { shown: self.shown.join(name), file: open(self.dir, name)? })
    }
}

fn open(dir: &Dir, name: &OsStr) -> Option<Result<OpenFile, fs::Error>> {
    match dir.inspect(name) {
        Err(fs::Error::Missing) => None,
        Ok(stat) if stat.kind == Kind::Directory => None,
        stat => Some(stat.and_then(|stat| dir.open(name, stat.regular()?.at_most(MAX_PAYLOAD_BYTES)?))),
    }
}

/// The file that an envelope in `folder` names, by its own name or by `artifact.path`.
pub fn named_by(sidecar: &Sidecar, folder: Directory<'_>, project: Option<Directory<'_>>) -> Option<Payload> {
    if let Some(payload) = folder.payload(sidecar::less_suffix(&sidecar.name)?) {
        return Some(payload);
    }
    let path = Path::new(sidecar.claims().path?);
    folder.payload(path.file_name()?).or_else(|| project?.along(path)).or_else(|| folder.along(path))
}

/// The files in `folder`, other than `except`, that have the envelope's stem and no envelope but this one.
pub fn paired_with<'a>(
    sidecar: &'a Sidecar,
    folder: Directory<'a>,
    listing: &'a Listing,
    except: Option<&'a Path>,
    key: Option<&'a Key>,
) -> impl Iterator<Item = Payload> {
    let is_paired = move |name: &&OsStr| {
        except != Some(&folder.shown.join(name))
            && matches!(folder.dir.inspect(&sidecar::name_for(name)), Err(fs::Error::Missing))
            && !sidecar.belongs_to_sibling(folder.dir, name, key)
    };
    let stem = sidecar::less_suffix(&sidecar.name).unwrap_or_default();
    with_stem(listing, stem).filter(is_paired).filter_map(move |name| folder.payload(name))
}

/// The files that have this stem and an extension.
fn with_stem<'a>(listing: &'a Listing, stem: &'a OsStr) -> impl Iterator<Item = &'a OsStr> {
    let prefix = [stem.as_bytes(), b"."].concat();
    let first = listing.files.partition_point(|name| name.as_bytes() < &prefix[..]);
    let near = listing.files.iter().skip(first).take_while(move |name| name.as_bytes().starts_with(&prefix));
    near.map(|name| name.as_os_str()).filter(move |name| sidecar::stem(name) == stem)
}

/// The fault of an envelope whose payload is nowhere to be found.
pub fn missing(artifact_path: &str) -> Fault {
    let hint = "put the payload beside the envelope, or at that path from the project root, with no symlink on the way";
    Fault::new("/artifact/path", "names a payload that is missing")
        .found(text::brief(artifact_path))
        .hint(hint)
}
