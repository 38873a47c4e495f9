//! Finds the envelopes under the paths, each once.

use std::collections::HashSet;
use std::ffi::{OsStr, OsString};
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

use super::Audited;
use crate::ecl::sidecar::{Pairing, less_suffix, stem};
use crate::fs::{self, Globs, Listing};
use crate::json::{Problem, Source};

pub struct Folder {
    pub path: PathBuf,
    /// The names to audit.
    pub envelopes: Vec<OsString>,
    /// All that is no directory, sorted.
    files: Vec<OsString>,
}

impl Folder {
    /// The files that have this stem and an extension.
    pub fn with_stem<'a>(&'a self, wanted: &'a OsStr) -> impl Iterator<Item = &'a OsStr> {
        let prefix = [wanted.as_bytes(), b"."].concat();
        let first = self.files.partition_point(|name| name.as_bytes() < &prefix[..]);
        let near = self.files.iter().skip(first).take_while(move |name| name.as_bytes().starts_with(&prefix));
        near.map(OsString::as_os_str).filter(move |name| stem(name) == wanted)
    }
}

#[derive(Default)]
pub struct Found {
    pub folders: Vec<Folder>,
    pub unlisted: Vec<Audited>,
    /// Whether a directory was named, so that each message's parent should be among those found.
    pub whole: bool,
}

pub fn search(paths: &[PathBuf], exclude: &Globs, project_root: &Path) -> Result<Found, Problem> {
    let real_root = Source::real(project_root)?;
    let (mut found, mut seen) = (Found::default(), HashSet::new());
    for path in paths {
        path.symlink_metadata().map_err(|error| Source::unreadable(path, &error))?;
        let only = match path.file_name() {
            Some(name) if less_suffix(name).is_some() => Some(name.to_owned()),
            _ if path.is_dir() => None,
            // A payload stands for its envelope.
            _ => match Pairing::find(path)?.and_then(|pairing| pairing.sidecar) {
                Some(sidecar) => Some(sidecar.name),
                None => {
                    return Err(Problem::with(path, "is no envelope, and has none")
                        .hint("seal it, or name its directory"));
                }
            },
        };
        let top = if only.is_some() { path.parent().unwrap_or(path) } else { path };
        let real_top = fs::or_here(top).canonicalize().map_err(|error| Source::unreadable(path, &error))?;
        let real = |path: &Path| real_top.join(path.strip_prefix(top).unwrap_or(path));
        // Without a leading slash, a pattern may also be written from the working directory or the named path.
        let excluded = |path: &Path| {
            !exclude.is_empty()
                && (exclude.matches(&real(path), &real_root)
                    || [path, path.strip_prefix(top).unwrap_or(path)]
                        .iter()
                        .any(|own| exclude.matches_loosely(own)))
        };
        let listings = match only {
            Some(_) => vec![(top.into(), Listing::of(top))],
            None => fs::walk(top, |folder| !folder.ends_with(".git") && !excluded(folder)),
        };
        found.whole |= only.is_none();
        for (folder, listing) in listings {
            let shown = folder.strip_prefix(".").unwrap_or(&folder).to_owned();
            let Listing { folders, files } = match listing {
                Ok(listing) => listing,
                Err(error) => {
                    found.unlisted.push(Audited::unreadable(fs::or_here(&shown).into(), &error.into(), None));
                    continue;
                }
            };
            // A directory under an envelope's name fails its payload in `incoming`, so it is audited too.
            let names = files.iter().chain(&folders).filter(|name| less_suffix(name).is_some());
            let names = names.filter(|name| only.as_ref().is_none_or(|only| only == *name));
            let names = names.filter(|name| exclude.is_empty() || !excluded(&folder.join(name)));
            let names = names.filter(|name| paths.len() == 1 || seen.insert(real(&folder.join(name))));
            let envelopes: Vec<_> = names.cloned().collect();
            match found.folders.last_mut() {
                _ if envelopes.is_empty() => {}
                Some(last) if last.path == shown => last.envelopes.extend(envelopes),
                _ => found.folders.push(Folder { path: shown, envelopes, files }),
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
