//! Pairs a payload with its envelope, starting from either. `incoming` and `audit` share this one rule.

use std::path::{Path, PathBuf};

use super::integrity::Key;
use super::payload::{self, Directory};
use super::sidecar::{self, Sidecar};
use crate::fs::{self, Dir, Kind, Listings, OpenFile};
use crate::json::Problem;
use crate::wire::envelope::MAX_PAYLOAD_BYTES;

/// A payload, and its envelope if it has one.
#[derive(Debug)]
pub struct Pairing {
    /// The payload's path, or the envelope's if that led to no payload.
    pub path: PathBuf,
    /// Whether something other than a directory lies at the payload's path.
    pub is_file: bool,
    pub pair: Option<Pair>,
}

/// An envelope, and the payload that is to be checked against it.
#[derive(Debug)]
pub struct Pair {
    pub envelope_path: PathBuf,
    pub sidecar: Sidecar,
    /// None if the envelope was asked about, and leads to no payload.
    pub payload: Option<Result<OpenFile, fs::Error>>,
}

impl Pairing {
    /// None if there is neither a file nor an envelope.
    pub fn of_payload(path: &Path, key: Option<&Key>) -> Result<Option<Self>, Problem> {
        let (Some(name), Some(dir)) = (path.file_name(), open_folder_of(path)?) else { return Ok(None) };
        let stat = dir.inspect(name);
        let is_file = match &stat {
            Ok(stat) => stat.kind != Kind::Directory,
            Err(fs::Error::Missing) => false,
            Err(error) => return Err(Problem::with(path, error)),
        };
        let sidecar = Sidecar::read(&dir, &sidecar::name_for(name)).or_else(|| {
            let shared = Sidecar::read(&dir, &sidecar::name_for(sidecar::stem(name)));
            shared.filter(|shared| !shared.belongs_to_sibling(&dir, name, key))
        });
        let Some(sidecar) = sidecar else {
            return Ok(is_file.then(|| Self { path: path.into(), is_file, pair: None }));
        };
        let payload = stat.and_then(|stat| dir.open(name, stat.regular()?.at_most(MAX_PAYLOAD_BYTES)?));
        let envelope_path = path.with_file_name(&sidecar.name);
        let pair = Some(Pair { envelope_path, sidecar, payload: Some(payload) });
        Ok(Some(Self { path: path.into(), is_file, pair }))
    }

    /// None if nothing lies at the path.
    pub fn of_envelope(
        path: &Path,
        project_root: &Path,
        key: Option<&Key>,
        listings: &mut Listings,
    ) -> Result<Option<Self>, Problem> {
        let (Some(name), Some(dir)) = (path.file_name(), open_folder_of(path)?) else { return Ok(None) };
        let Some(sidecar) = Sidecar::read(&dir, name) else { return Ok(None) };
        let folder = Directory { dir: &dir, shown: path.parent().unwrap_or(path) };
        let root = Dir::following_links(project_root).ok();
        let shown_root = project_root.strip_prefix(".").unwrap_or(project_root);
        let project = root.as_ref().map(|dir| Directory { dir, shown: shown_root });

        let mut found = payload::named_by(&sidecar, folder, project);
        if found.is_none()
            && let Ok(listing) = listings.of(folder.shown)
        {
            found = payload::paired_with(&sidecar, folder, &listing, None, key).next();
        }
        let (payload_path, payload) = match found {
            Some(found) => (found.shown, Some(found.file)),
            None => (path.into(), None),
        };
        let is_file = payload.is_some();
        let pair = Some(Pair { envelope_path: path.into(), sidecar, payload });
        Ok(Some(Self { path: payload_path, is_file, pair }))
    }
}

fn open_folder_of(path: &Path) -> Result<Option<Dir>, Problem> {
    match Dir::following_links(fs::folder_of(path)) {
        Ok(dir) => Ok(Some(dir)),
        Err(fs::Error::Missing) => Ok(None),
        Err(error) => Err(Problem::with(path, error)),
    }
}
