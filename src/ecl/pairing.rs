//! Pairs a payload with its envelope, starting from either.

use std::path::{Path, PathBuf};

use super::integrity::HmacKey;
use super::payload::{self, Candidates, Directory, Payload};
use super::sidecar::{self, Sidecar};
use crate::diagnostic::Problem;
use crate::os::fs::{self, Dir, FileKind, Listings, OpenFile};
use crate::wire::envelope::MAX_PAYLOAD_BYTES;

/// A payload, and its envelope if it has one.
#[derive(Debug)]
pub struct Pairing {
    /// The payload's path. It is the envelope's if the caller named that, and its payload was not
    /// found.
    pub path: PathBuf,
    /// Whether there is something other than a directory at the payload's path.
    pub is_file: bool,
    pub pair: Option<Pair>,
}

/// An envelope, and the payload that is to be checked against it.
#[derive(Debug)]
pub struct Pair {
    pub envelope_path: PathBuf,
    /// The directory that contains the envelope, and its signature if it has one.
    pub directory: Dir,
    pub sidecar: Sidecar,
    pub payload: PayloadFile,
}

#[derive(Debug)]
pub enum PayloadFile {
    Open(OpenFile),
    Unusable(fs::Error),
    /// The caller named the envelope, and its payload was not found.
    NotFound,
}

impl From<Result<OpenFile, fs::Error>> for PayloadFile {
    fn from(opened: Result<OpenFile, fs::Error>) -> Self {
        opened.map_or_else(Self::Unusable, Self::Open)
    }
}

impl Pairing {
    /// Finds the envelope of a payload. Returns None if there is neither a file nor an envelope.
    pub fn of_payload(path: &Path, key: Option<&HmacKey>) -> Result<Option<Self>, Problem> {
        let (Some(name), Some(dir)) = (path.file_name(), open_directory_of(path)?) else {
            return Ok(None);
        };
        let stat = dir.inspect(name);
        let is_file = match &stat {
            Ok(stat) => stat.kind != FileKind::Directory,
            Err(fs::Error::Missing) => false,
            Err(error) => return Err(Problem::unusable(path, error)),
        };
        let sidecar = Sidecar::read(&dir, &sidecar::name_for(name)).or_else(|| {
            let shared = Sidecar::read(&dir, &sidecar::name_for(sidecar::stem(name)));
            shared.filter(|shared| !shared.belongs_to_sibling(&dir, name, key))
        });
        let Some(sidecar) = sidecar else {
            return Ok(is_file.then(|| Self {
                path: path.into(),
                is_file,
                pair: None,
            }));
        };
        let payload = stat.and_then(|stat| dir.open_inspected(name, stat, MAX_PAYLOAD_BYTES));
        let envelope_path = path.with_file_name(&sidecar.name);
        let pair = Some(Pair {
            envelope_path,
            directory: dir,
            sidecar,
            payload: payload.into(),
        });
        Ok(Some(Self {
            path: path.into(),
            is_file,
            pair,
        }))
    }

    /// Finds the payload of an envelope. Returns None if there is nothing at the path.
    pub fn of_envelope(
        path: &Path,
        project_root: &Path,
        key: Option<&HmacKey>,
        listings: &mut Listings,
    ) -> Result<Option<Self>, Problem> {
        let (Some(name), Some(dir)) = (path.file_name(), open_directory_of(path)?) else {
            return Ok(None);
        };
        let Some(sidecar) = Sidecar::read(&dir, name) else {
            return Ok(None);
        };
        let directory = Directory {
            dir: &dir,
            shown: path.parent().unwrap_or(path),
        };
        let root = Dir::following_links(project_root).ok();
        let shown_root = project_root.strip_prefix(".").unwrap_or(project_root);
        let project = root.as_ref().map(|dir| Directory {
            dir,
            shown: shown_root,
        });

        // If the directory cannot be listed, only the files that the envelope names are found.
        let listing = listings.of(directory.shown).unwrap_or_default();
        let found = payload::find(&sidecar, directory, project, &listing, key);
        let is_file = found.is_some();
        let (payload_path, payload) =
            match found.map(|found| first_mismatch_or_payload(found, &sidecar, directory, key)) {
                Some(Payload { shown, file }) => (shown, file.into()),
                None => (path.into(), PayloadFile::NotFound),
            };
        let pair = Some(Pair {
            envelope_path: path.into(),
            directory: dir,
            sidecar,
            payload,
        });
        Ok(Some(Self {
            path: payload_path,
            is_file,
            pair,
        }))
    }
}

/// Returns the first candidate that does not match the envelope, or else its payload. That way an
/// intact copy cannot hide a file that has changed.
fn first_mismatch_or_payload(
    found: Candidates,
    sidecar: &Sidecar,
    directory: Directory<'_>,
    key: Option<&HmacKey>,
) -> Payload {
    if found.others.is_empty() || !found.payload.may_match(sidecar, key) {
        return found.payload;
    }
    let mut others = found
        .others
        .iter()
        .filter_map(|name| directory.payload(name));
    others
        .find(|other| !other.may_match(sidecar, key))
        .unwrap_or(found.payload)
}

fn open_directory_of(path: &Path) -> Result<Option<Dir>, Problem> {
    match Dir::following_links(fs::directory_of(path)) {
        Ok(dir) => Ok(Some(dir)),
        Err(fs::Error::Missing) => Ok(None),
        Err(error) => Err(Problem::unusable(path, &error)),
    }
}
