//! Computes the size and digest of a file.

use std::fmt;

use data_encoding::{HEXLOWER, HEXLOWER_PERMISSIVE};
use serde::{Deserialize, Serialize};
use sha2::Digest;

use super::{Error, OpenFile};

/// A digest. It is displayed in lowercase hex.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(into = "String", try_from = "String")]
pub struct Sha256([u8; 32]);

impl Sha256 {
    pub fn of(bytes: &[u8]) -> Self {
        Self(sha2::Sha256::digest(bytes).into())
    }

    /// Returns a digest for something that is known only by an id. No file can be made to have it.
    pub fn stand_in_for(id: &[u8]) -> Self {
        Self(Self::of(id).0.map(|byte| !byte))
    }

    /// Accepts upper and lower case.
    pub fn from_hex(hex: &str) -> Option<Self> {
        let mut digest = [0; 32];
        let is_read = hex.len() == 64
            && HEXLOWER_PERMISSIVE
                .decode_mut(hex.as_bytes(), &mut digest)
                .is_ok();
        is_read.then_some(Self(digest))
    }

    pub(super) fn as_bytes(&self) -> &[u8; 32] {
        &self.0
    }
}

impl From<[u8; 32]> for Sha256 {
    fn from(digest: [u8; 32]) -> Self {
        Self(digest)
    }
}

impl From<Sha256> for String {
    fn from(digest: Sha256) -> Self {
        hex(&digest.0)
    }
}

impl TryFrom<String> for Sha256 {
    type Error = &'static str;

    fn try_from(hex: String) -> Result<Self, Self::Error> {
        Self::from_hex(&hex).ok_or("not a SHA-256")
    }
}

impl fmt::Display for Sha256 {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&hex(&self.0))
    }
}

pub fn hex(bytes: &[u8]) -> String {
    HEXLOWER.encode(bytes)
}

/// Whether to keep a file's bytes while hashing it.
#[derive(Clone, Copy, Debug)]
pub enum Keep {
    Nothing,
    /// Keep them if the file has at most this many.
    UpTo(u64),
}

#[derive(Debug)]
pub struct Measurement {
    pub size: u64,
    pub sha256: Sha256,
    /// Exactly the bytes that were hashed, if they were kept.
    pub bytes: Option<Vec<u8>>,
}

impl OpenFile {
    pub fn measure(&self, keep: Keep) -> Result<Measurement, Error> {
        self.measure_with(keep, |_| {})
    }

    /// Like [`Self::measure`], and passes each chunk on as it is hashed.
    pub fn measure_with(
        &self,
        keep: Keep,
        mut sink: impl FnMut(&[u8]),
    ) -> Result<Measurement, Error> {
        let mut hasher = sha2::Sha256::new();
        let bytes = self.stream_keeping(keep, |chunk| {
            hasher.update(chunk);
            sink(chunk);
        })?;
        Ok(Measurement {
            size: self.stat().size,
            sha256: Sha256(hasher.finalize().into()),
            bytes,
        })
    }

    /// Like [`Self::stream`], and also returns the bytes that `sink` got, if `keep` asks for them.
    pub fn stream_keeping(
        &self,
        keep: Keep,
        mut sink: impl FnMut(&[u8]),
    ) -> Result<Option<Vec<u8>>, Error> {
        let size = self.stat().size;
        let mut bytes = match keep {
            Keep::UpTo(limit) if size <= limit => Some(Vec::with_capacity(size as usize)),
            Keep::UpTo(_) | Keep::Nothing => None,
        };
        self.stream(|chunk| {
            sink(chunk);
            if let Some(bytes) = &mut bytes {
                bytes.extend_from_slice(chunk);
            }
        })?;
        Ok(bytes)
    }
}
