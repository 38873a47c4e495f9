//! Names and reads the envelope file beside a payload.

use std::cell::OnceCell;
use std::ffi::{OsStr, OsString};
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use unicode_normalization::UnicodeNormalization;

use super::claims::Claims;
use super::integrity::{self, HmacKey};
use crate::diagnostic::Fault;
use crate::document::{Limits, Syntax};
use crate::os::fs::{self, Dir, Identity};
use crate::sign::signed_path;
use crate::wire::envelope::{Envelope, MAX_ENVELOPE_BYTES, MAX_PAYLOAD_BYTES};
use crate::wire::{PartialDocument, Valid};

pub const ENVELOPE_LIMITS: Limits = Limits::strict(MAX_ENVELOPE_BYTES);

const SUFFIX: &str = ".envelope.json";

/// Returns `spec.md.envelope.json` for `spec.md`.
pub fn name_for(payload: &OsStr) -> OsString {
    OsString::from_iter([payload, SUFFIX.as_ref()])
}

/// Returns `spec` for `spec.envelope.json`, or None if the name is not that of an envelope.
pub fn without_suffix(name: &OsStr) -> Option<&OsStr> {
    name.as_bytes()
        .strip_suffix(SUFFIX.as_bytes())
        .map(OsStr::from_bytes)
}

pub fn is_envelope(path: &Path) -> bool {
    path.file_name().and_then(without_suffix).is_some()
}

/// Returns the envelope's path for the path of its signature, or None for any other path.
pub fn envelope_signed_by(path: &Path) -> Option<PathBuf> {
    signed_path(path).filter(|signed| is_envelope(signed))
}

/// Returns `spec` for `spec.md`.
pub fn stem(name: &OsStr) -> &OsStr {
    Path::new(name).file_stem().unwrap_or(name)
}

/// The file that has an envelope's name. It may be invalid, or even unreadable.
#[derive(Debug)]
pub struct Sidecar {
    pub name: OsString,
    pub bytes: Vec<u8>,
    pub document: PartialDocument,
    pub valid: Option<Valid<Envelope>>,
    /// When the file was last written, moved or replaced.
    pub written: Option<SystemTime>,
    /// Caches the file beside it that `artifact.path` names, if that file has the envelope's
    /// digest.
    owner: OnceCell<Option<Identity>>,
}

impl Sidecar {
    /// Returns None if there is no such file. Any other error becomes a fault of the document.
    pub fn read(dir: &Dir, name: &OsStr) -> Option<Self> {
        let mut sidecar = Self {
            name: name.into(),
            bytes: Vec::new(),
            document: PartialDocument::default(),
            valid: None,
            written: None,
            owner: OnceCell::new(),
        };
        let bytes = dir.open_regular(name, MAX_ENVELOPE_BYTES).and_then(|file| {
            sidecar.written = file.stat().changed();
            file.bytes()
        });
        match bytes {
            Ok(bytes) => {
                (sidecar.document, sidecar.valid) =
                    PartialDocument::read(&bytes, Syntax::Json, ENVELOPE_LIMITS);
                sidecar.bytes = bytes;
            }
            Err(fs::Error::Missing) => return None,
            Err(fs::Error::TooLarge { .. }) => {
                sidecar.document =
                    PartialDocument::unreadable(ENVELOPE_LIMITS.too_large().convert())
            }
            Err(error) => sidecar.document = PartialDocument::unreadable(Fault::from(&error)),
        }
        Some(sidecar)
    }

    pub fn claims(&self) -> Claims<'_> {
        match &self.valid {
            Some(envelope) => Claims::of(envelope),
            None => Claims::of_partial(&self.document),
        }
    }

    /// The file name in `artifact.path`.
    pub fn named(&self) -> Option<&OsStr> {
        Path::new(self.claims().path?).file_name()
    }

    /// Returns the file name in `artifact.path` if its stem is `wanted`, spelt as `wanted` is.
    /// The stems are compared in any Unicode form, because copying between file systems can change
    /// the form of a file's name, but not that of the name inside an envelope.
    pub fn named_with_stem(&self, wanted: &OsStr) -> Option<OsString> {
        let named = self.named()?;
        if stem(named) == wanted {
            return Some(named.into());
        }
        let named_stem = stem(named).to_str()?;
        let extension = Path::new(named).extension()?;
        let is_same = named_stem.nfc().eq(wanted.to_str()?.nfc());
        is_same.then(|| OsString::from_iter([wanted, ".".as_ref(), extension]))
    }

    /// Whether this envelope, which was found by the stem of `payload`, belongs to another file
    /// with that stem.
    pub fn belongs_to_sibling(&self, dir: &Dir, payload: &OsStr, key: Option<&HmacKey>) -> bool {
        let Some(sibling) = self
            .named_with_stem(stem(payload))
            .filter(|named| named != payload)
        else {
            return false;
        };
        let owner = self.owner.get_or_init(|| {
            let file = dir.open_regular(&sibling, MAX_PAYLOAD_BYTES).ok()?;
            integrity::matches_artifact_sha256(&file, &self.claims(), key)
                .then_some(file.stat().identity)
        });
        // A hard link to the same file, or its name in another case, does not count as a sibling.
        owner.is_some_and(|owner| {
            !dir.inspect(payload)
                .is_ok_and(|stat| stat.identity == owner)
        })
    }
}
