//! Names and reads the envelope beside a payload.

use std::cell::OnceCell;
use std::ffi::{OsStr, OsString};
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use unicode_normalization::UnicodeNormalization;

use super::claims::Claims;
use super::integrity::{self, HmacKey};
use crate::fs::{self, Dir, Identity};
use crate::json::{Fault, Limits, Syntax};
use crate::sign::signed_path;
use crate::wire::envelope::{Envelope, MAX_ENVELOPE_BYTES, MAX_PAYLOAD_BYTES};
use crate::wire::{PartialDocument, Valid};

pub const ENVELOPE_LIMITS: Limits = Limits::strict(MAX_ENVELOPE_BYTES);

const SUFFIX: &str = ".envelope.json";

/// `spec.md.envelope.json` for `spec.md`.
pub fn name_for(payload: &OsStr) -> OsString {
    OsString::from_iter([payload, SUFFIX.as_ref()])
}

/// `spec` for `spec.envelope.json`, and None for a name that is no envelope's.
pub fn without_suffix(name: &OsStr) -> Option<&OsStr> {
    name.as_bytes().strip_suffix(SUFFIX.as_bytes()).map(OsStr::from_bytes)
}

pub fn is_envelope(path: &Path) -> bool {
    path.file_name().and_then(without_suffix).is_some()
}

/// The envelope's path for that of its signature, and None for any other.
pub fn envelope_signed_by(path: &Path) -> Option<PathBuf> {
    signed_path(path).filter(|signed| is_envelope(signed))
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
    pub parts: PartialDocument,
    pub valid: Option<Valid<Envelope>>,
    /// When the file was last written, moved or replaced.
    pub written: Option<SystemTime>,
    /// The file that `artifact.path` names beside it, once that is known to have its digest.
    owner: OnceCell<Option<Identity>>,
}

impl Sidecar {
    /// None if nothing has the name.
    pub fn read(dir: &Dir, name: &OsStr) -> Option<Self> {
        let unreadable = |fault: Fault| (Vec::new(), (PartialDocument::unreadable(fault), None));
        let file = dir.open_regular(name, MAX_ENVELOPE_BYTES);
        let written = file.as_ref().ok().and_then(|file| file.stat().changed());
        let (bytes, (parts, valid)) = match file.and_then(|file| file.bytes()) {
            Ok(bytes) => {
                let read = PartialDocument::read(&bytes, Syntax::Json, ENVELOPE_LIMITS);
                (bytes, read)
            }
            Err(fs::Error::Missing) => return None,
            Err(fs::Error::TooLarge { .. }) => unreadable(ENVELOPE_LIMITS.too_large().convert()),
            Err(error) => unreadable(Fault::new("", error.to_string()).hint(error.remedy())),
        };
        Some(Self { name: name.into(), bytes, parts, valid, written, owner: OnceCell::new() })
    }

    pub fn claims(&self) -> Claims<'_> {
        self.valid.as_ref().map_or_else(|| Claims::sound(&self.parts), Claims::of)
    }

    /// The file name in `artifact.path`.
    pub fn named(&self) -> Option<&OsStr> {
        Path::new(self.claims().path?).file_name()
    }

    /// That name with this stem, if the two stems are the same text in any Unicode form. Copying between
    /// file systems can change the form of a file's name, and not that of the name in an envelope.
    pub fn named_with_stem(&self, wanted: &OsStr) -> Option<OsString> {
        let named = self.named()?;
        if stem(named) == wanted {
            return Some(named.into());
        }
        let (named_stem, extension) = (stem(named).to_str()?, Path::new(named).extension()?);
        let is_same = named_stem.nfc().eq(wanted.to_str()?.nfc());
        is_same.then(|| OsString::from_iter([wanted, ".".as_ref(), extension]))
    }

    /// Whether this, found under the stem of `payload`, is another file's envelope.
    pub fn belongs_to_sibling(&self, dir: &Dir, payload: &OsStr, key: Option<&HmacKey>) -> bool {
        let Some(sibling) = self.named_with_stem(stem(payload)).filter(|named| named != payload) else {
            return false;
        };
        let owner = self.owner.get_or_init(|| {
            let file = dir.open_regular(&sibling, MAX_PAYLOAD_BYTES).ok()?;
            integrity::has_artifact_digest(&file, &self.claims(), key).then_some(file.stat().identity)
        });
        // A second name for the same file, by a hard link or by case, is no sibling.
        owner.is_some_and(|owner| !dir.inspect(payload).is_ok_and(|own| own.identity == owner))
    }
}
