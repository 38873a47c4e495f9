//! Finds the envelopes under the paths, each once.

use std::collections::HashSet;
use std::ffi::{OsStr, OsString};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::AuditedEnvelope;
use crate::ecl::sidecar::{envelope_signed_by, without_suffix};
use crate::ecl::{HmacKey, Pairing};
use crate::fs;
use crate::fs::{Listing, Listings};
use crate::json::{Problem, Source};
use crate::patterns::PathFilter;

pub struct EnvelopeFolder {
    pub path: PathBuf,
    /// The names to audit.
    pub envelopes: Vec<OsString>,
    pub listing: Arc<Listing>,
}

#[derive(Default)]
pub struct SearchResult {
    pub folders: Vec<EnvelopeFolder>,
    pub unlisted: Vec<AuditedEnvelope>,
    /// Whether a directory was named, so that each message's parent should be among those found.
    pub whole: bool,
}

pub fn search(
    paths: &[PathBuf],
    exclude: &PathFilter,
    project_root: &Path,
    key: Option<&HmacKey>,
) -> Result<SearchResult, Problem> {
    let real_root = Source::real(project_root)?;
    let (mut found, mut seen, mut listed) = (SearchResult::default(), HashSet::new(), Listings::default());
    for path in paths {
        let only = envelope_named_by(path, key)?;
        let top = if only.is_some() { path.parent().unwrap_or(path) } else { path };
        let real_top = fs::or_here(top).canonicalize().map_err(|error| Source::unreadable(path, &error))?;
        let real = |path: &Path| real_top.join(path.strip_prefix(top).unwrap_or(path));
        // Without a leading slash, a pattern may also be written from the working directory or the named path.
        let excluded = |path: &Path| {
            !exclude.is_empty()
                && (exclude.matches(&real(path), &real_root)
                    || [path, path.strip_prefix(top).unwrap_or(path)]
                        .iter()
                        .any(|own| exclude.matches_relative(own)))
        };
        let listings = match only {
            Some(_) => vec![(top.into(), listed.of(top))],
            None => {
                let walked = fs::walk(top, |folder| !folder.ends_with(".git") && !excluded(folder));
                walked.into_iter().map(|(folder, listing)| (folder, listing.map(Arc::new))).collect()
            }
        };
        found.whole |= only.is_none();
        for (folder, listing) in listings {
            let shown = folder.strip_prefix(".").unwrap_or(&folder).to_owned();
            let listing = match listing {
                Ok(listing) => listing,
                Err(error) => {
                    found.unlisted.push(AuditedEnvelope::unreadable(
                        fs::or_here(&shown).into(),
                        &error.into(),
                        None,
                    ));
                    continue;
                }
            };
            let names = match &only {
                Some(name) => vec![name],
                None => envelopes_in(&folder, &listing),
            };
            let names = names.into_iter().filter(|name| exclude.is_empty() || !excluded(&folder.join(name)));
            let names = names.filter(|name| paths.len() == 1 || seen.insert(real(&folder.join(name))));
            let envelopes: Vec<_> = names.cloned().collect();
            match found.folders.last_mut() {
                _ if envelopes.is_empty() => {}
                Some(last) if last.path == shown => last.envelopes.extend(envelopes),
                _ => found.folders.push(EnvelopeFolder { path: shown, envelopes, listing }),
            }
        }
    }
    if found.folders.is_empty() && found.unlisted.is_empty() {
        let named = paths
            .first()
            .filter(|_| paths.len() == 1)
            .map_or(Path::new("each of the paths"), PathBuf::as_path);
        let hint = "an envelope's name ends in .envelope.json; see that --exclude leaves some";
        return Err(Problem::with(named, "holds no envelope").hint(hint));
    }
    Ok(found)
}

/// The name of the one envelope that a path stands for, or None if the path is a directory to search.
fn envelope_named_by(path: &Path, key: Option<&HmacKey>) -> Result<Option<OsString>, Problem> {
    path.symlink_metadata().map_err(|error| Source::unreadable(path, &error))?;
    if let Some(name) = path.file_name().filter(|name| without_suffix(name).is_some()) {
        return Ok(Some(name.into()));
    }
    if path.is_dir() {
        return Ok(None);
    }
    if let Some(pair) = Pairing::of_payload(path, key)?.and_then(|pairing| pairing.pair) {
        return Ok(Some(pair.sidecar.name));
    }
    match envelope_signed_by(path) {
        Some(envelope) => Ok(envelope.file_name().map(OsStr::to_owned)),
        None => {
            Err(Problem::with(path, "is no envelope, and has none").hint("seal it, or name its directory"))
        }
    }
}

fn envelopes_in<'a>(folder: &Path, listing: &'a Listing) -> Vec<&'a OsString> {
    // Emacs marks a file that has unsaved changes with such a link, which leads nowhere.
    let is_editor_lock = |name: &OsStr| {
        name.as_encoded_bytes().starts_with(b".#")
            && folder.join(name).is_symlink()
            && !folder.join(name).exists()
    };
    // A directory under an envelope's name fails its payload in `incoming`, so it is audited too.
    let names = listing.files.iter().chain(&listing.folders);
    names.filter(|name| without_suffix(name).is_some() && !is_editor_lock(name)).collect()
}
