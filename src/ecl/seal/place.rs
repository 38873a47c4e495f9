//! Chooses the name of a payload's envelope, so that no sibling loses its own.
//!
//! The envelope of `spec.md` is `spec.envelope.json` if possible. That short name also fits
//! `spec.yaml`, so the full name `spec.md.envelope.json` is used if the short one may be a
//! sibling's.

use std::ffi::{OsStr, OsString};
use std::path::Path;

use crate::ecl::sidecar::{self, Sidecar};
use crate::os::fs::{self, Dir, FileKind, Listing, OpenFile};

pub enum Placement {
    /// Nothing has this name yet.
    Free { name: OsString },
    /// This envelope would be replaced.
    Existing(Box<Sidecar>),
    /// Even the full name is in use, as the short name of this other file.
    TakenBy { sibling: OsString },
}

/// This is stricter than pairing: a sibling keeps its envelope even if that has an out-of-date
/// digest.
pub fn choose(dir: &Dir, path: &Path, file: &OpenFile) -> Placement {
    let payload = path.file_name().unwrap_or_default();
    let is_other_file = |name: &OsStr| {
        dir.inspect(name).is_ok_and(|stat| {
            stat.kind != FileKind::Directory && stat.identity != file.stat().identity
        })
    };

    let full_name = sidecar::name_for(payload);
    if let Some(existing) = Sidecar::read(dir, &full_name) {
        return match existing.named_with_stem(payload) {
            Some(sibling) if is_other_file(&sibling) => Placement::TakenBy { sibling },
            _ => Placement::Existing(existing.into()),
        };
    }

    let stem = sidecar::stem(payload);
    let short_name = sidecar::name_for(stem);
    let may_have_sibling = || match Listing::of(fs::directory_of(path)) {
        Ok(listing) => listing
            .files
            .iter()
            .any(|name| sidecar::stem(name) == stem && is_other_file(name)),
        Err(_) => true,
    };
    match Sidecar::read(dir, &short_name) {
        Some(existing) if existing.named_with_stem(stem).as_deref() == Some(payload) => {
            Placement::Existing(existing.into())
        }
        // The short name is the full name of a file without an extension.
        _ if is_other_file(stem) => Placement::Free { name: full_name },
        // An envelope that does not name this payload may belong to any sibling.
        Some(_) if may_have_sibling() => Placement::Free { name: full_name },
        Some(existing) => Placement::Existing(existing.into()),
        None => Placement::Free { name: short_name },
    }
}
