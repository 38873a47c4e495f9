//! Chooses the name of a payload's envelope, so that no sibling loses its own.

use std::ffi::{OsStr, OsString};
use std::path::Path;

use crate::ecl::sidecar::{self, Sidecar};
use crate::fs::{self, Dir, FileKind, Listing, OpenFile};

/// The name for a payload's envelope and what lies there now, or else the file that has that name.
///
/// Stricter than pairing: a sibling keeps its envelope even while that has a stale digest.
pub fn place(dir: &Dir, path: &Path, file: &OpenFile) -> Result<(OsString, Option<Sidecar>), OsString> {
    let payload = path.file_name().unwrap_or_default();
    let is_other = |name: &&OsStr| {
        dir.inspect(name)
            .is_ok_and(|stat| stat.kind != FileKind::Directory && stat.identity != file.stat().identity)
    };
    let owner = |sidecar: &Option<Sidecar>, stem: &OsStr| {
        sidecar.as_ref()?.named_with_stem(stem).filter(|named| is_other(&named.as_os_str()))
    };
    let (full, stem) = (sidecar::name_for(payload), sidecar::stem(payload));
    let own = Sidecar::read(dir, &full);
    if let Some(owner) = owner(&own, payload) {
        return Err(owner);
    }
    if own.is_some() {
        return Ok((full, own));
    }
    let short = sidecar::name_for(stem);
    let shared = Sidecar::read(dir, &short);
    if shared.as_ref().is_some_and(|shared| shared.named_with_stem(stem).as_deref() == Some(payload)) {
        return Ok((short, shared));
    }
    // One that does not name this payload may be any sibling's.
    let is_sibling = |name: &OsString| sidecar::stem(name) == stem && is_other(&name.as_os_str());
    let has_sibling =
        || Listing::of(fs::folder_of(path)).map_or(true, |listing| listing.files.iter().any(is_sibling));
    Ok(if is_other(&stem) || shared.is_some() && has_sibling() { (full, None) } else { (short, shared) })
}
