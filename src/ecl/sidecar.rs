//! Finds and reads the envelope beside a payload. `incoming` and `audit` share this one rule.

use std::cell::OnceCell;
use std::ffi::{OsStr, OsString};
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

use super::claims::Claims;
use crate::fs::{self, Dir, Identity, Keep, Kind};
use crate::json::{Fault, Limits, Problem, Syntax};
use crate::wire::envelope::{Envelope, MAX_ENVELOPE_BYTES, MAX_PAYLOAD_BYTES};
use crate::wire::{Parts, Valid};

pub const ENVELOPE_LIMITS: Limits = Limits::strict(MAX_ENVELOPE_BYTES);

const SUFFIX: &str = ".envelope.json";

/// `spec.md.envelope.json` for `spec.md`.
pub fn name_for(payload: &OsStr) -> OsString {
    OsString::from_iter([payload, SUFFIX.as_ref()])
}

/// `spec` for `spec.envelope.json`, and None for a name that is no envelope's.
pub fn less_suffix(name: &OsStr) -> Option<&OsStr> {
    name.as_bytes().strip_suffix(SUFFIX.as_bytes()).map(OsStr::from_bytes)
}

pub fn is_envelope(path: &Path) -> bool {
    less_suffix(path.as_os_str()).is_some()
}

/// `spec` for `spec.md`.
pub fn stem(name: &OsStr) -> &OsStr {
    Path::new(name).file_stem().unwrap_or(name)
}

/// Whatever lies under an envelope's name, valid or not.
#[derive(Debug)]
pub struct Sidecar {
    pub name: OsString,
    pub bytes: Vec<u8>,
    pub parts: Parts,
    pub valid: Option<Valid<Envelope>>,
    /// The file that `artifact.path` names beside it, once that is known to have its digest.
    owner: OnceCell<Option<Identity>>,
}

impl Sidecar {
    /// None if nothing has the name.
    pub fn read(dir: &Dir, name: &OsStr) -> Option<Self> {
        let unreadable = |fault: Fault| (Vec::new(), (Parts::unreadable(fault), None));
        let (bytes, (parts, valid)) =
            match dir.open_regular(name, MAX_ENVELOPE_BYTES).and_then(|file| file.bytes()) {
                Ok(bytes) => {
                    let read = Parts::read(&bytes, Syntax::Json, ENVELOPE_LIMITS);
                    (bytes, read)
                }
                Err(fs::Error::Missing) => return None,
                Err(fs::Error::TooLarge { .. }) => unreadable(ENVELOPE_LIMITS.too_large().convert()),
                Err(error) => unreadable(Fault::new("", error.to_string()).hint(error.remedy())),
            };
        Some(Self { name: name.into(), bytes, parts, valid, owner: OnceCell::new() })
    }

    pub fn claims(&self) -> Claims<'_> {
        self.valid.as_ref().map_or_else(|| Claims::sound(&self.parts), Claims::of)
    }

    /// The file name in `artifact.path`.
    pub fn named(&self) -> Option<&OsStr> {
        Path::new(self.claims().path?).file_name()
    }

    /// Whether this, found under the stem of `payload`, is another file's envelope.
    pub fn belongs_to_sibling(&self, dir: &Dir, payload: &OsStr) -> bool {
        let Some(sibling) = self.named().filter(|named| *named != payload && stem(named) == stem(payload))
        else {
            return false;
        };
        let owner = self.owner.get_or_init(|| {
            let file = dir.open_regular(sibling, MAX_PAYLOAD_BYTES).ok()?;
            (file.measure(Keep::Nothing).ok()?.sha256.to_string() == self.claims().sha256?)
                .then_some(file.stat().identity)
        });
        // A second name for the same file, by a hard link or by case, is no sibling.
        owner.is_some_and(|owner| !dir.inspect(payload).is_ok_and(|own| own.identity == owner))
    }
}

/// A path that was asked about, and its envelope if it has one.
#[derive(Debug)]
pub struct Pairing {
    pub path: PathBuf,
    pub dir: Dir,
    pub name: OsString,
    /// What lies under the name, if anything does.
    pub kind: Option<Kind>,
    pub sidecar: Option<Sidecar>,
}

impl Pairing {
    /// None if there is neither a file nor an envelope.
    pub fn find(path: &Path) -> Result<Option<Self>, Problem> {
        let Some(name) = path.file_name() else { return Ok(None) };
        let found = Dir::following_links(fs::folder_of(path)).and_then(|dir| match dir.inspect(name) {
            Ok(stat) => Ok((dir, Some(stat.kind))),
            Err(fs::Error::Missing) => Ok((dir, None)),
            Err(error) => Err(error),
        });
        let (dir, kind) = match found {
            Ok(found) => found,
            Err(fs::Error::Missing) => return Ok(None),
            Err(error) => return Err(Problem::with(path, error)),
        };
        let shared =
            || Sidecar::read(&dir, &name_for(stem(name))).filter(|own| !own.belongs_to_sibling(&dir, name));
        let sidecar = Sidecar::read(&dir, &name_for(name)).or_else(shared);
        let pairing = Self { path: path.into(), dir, name: name.into(), kind, sidecar };
        Ok((pairing.is_file() || pairing.sidecar.is_some()).then_some(pairing))
    }

    /// Whether something other than a directory lies under the name.
    pub fn is_file(&self) -> bool {
        self.kind.is_some_and(|kind| kind != Kind::Directory)
    }
}
