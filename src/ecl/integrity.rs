//! Holds a payload's bytes against the digests in its envelope.

use std::fmt;

use hmac::{Hmac, KeyInit, Mac};
use sha2::{Digest, Sha256};

use super::claims::Claims;
use super::line_ends;
use crate::fs::{self, OpenFile};
use crate::json::{Fault, Problem};
use crate::wire::envelope::IntegrityMethod;

/// Up to this size, other line ends are tried even if they would not give the size that the envelope states.
const QUICKLY_HASHED: u64 = 16 << 20;

/// The size of the digest, as RFC 2104 advises.
const SAFE_KEY_BYTES: usize = 32;

/// An HMAC key that is not empty.
#[derive(Clone)]
pub struct HmacKey {
    hmac: Hmac<Sha256>,
    is_short: bool,
}

impl HmacKey {
    pub fn new(bytes: &[u8]) -> Option<Self> {
        if bytes.is_empty() {
            return None;
        }
        Some(Self { hmac: Hmac::new_from_slice(bytes).ok()?, is_short: bytes.len() < SAFE_KEY_BYTES })
    }

    /// Whoever has a payload and its envelope can try keys at leisure, so a short one is worth a warning.
    pub fn weakness(&self) -> Option<Problem> {
        self.is_short.then(|| {
            let message =
                format!("is shorter than {SAFE_KEY_BYTES} bytes, so it may be guessed from any envelope");
            Problem::with("ECL_HMAC_KEY", message).hint("make one with `openssl rand -hex 32`")
        })
    }
}

impl fmt::Debug for HmacKey {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("Key(..)")
    }
}

/// The digests of some bytes, as they come in.
struct Digests {
    plain: Sha256,
    keyed: Option<Hmac<Sha256>>,
}

impl Digests {
    fn new(key: Option<&HmacKey>) -> Self {
        Self { plain: Sha256::new(), keyed: key.map(|key| key.hmac.clone()) }
    }

    fn update(&mut self, bytes: &[u8]) {
        self.plain.update(bytes);
        self.keyed.iter_mut().for_each(|keyed| keyed.update(bytes));
    }

    fn of(file: &OpenFile, key: Option<&HmacKey>) -> Result<Self, fs::Error> {
        let mut digests = Self::new(key);
        file.stream(|chunk| digests.update(chunk)).map(|()| digests)
    }

    fn sha256(&self) -> String {
        fs::hex(&self.plain.clone().finalize())
    }

    /// Whether `integrity.value` and `artifact.sha256` match, each as far as can be told.
    fn agreement(&self, claims: &Claims<'_>) -> [Option<bool>; 2] {
        let sha256 = self.sha256();
        let value = claims.value.zip(claims.method).and_then(|(value, method)| match method {
            IntegrityMethod::Sha256 => Some(value == sha256),
            IntegrityMethod::HmacSha256 => {
                let (keyed, tag) = (self.keyed.clone()?, data_encoding::HEXLOWER.decode(value.as_bytes()));
                // `verify_slice` takes constant time.
                Some(tag.is_ok_and(|tag| keyed.verify_slice(&tag).is_ok()))
            }
        });
        match claims.sha256 {
            Some(claimed) if claimed == sha256 => [value, Some(true)],
            Some(_) if claims.repeats_hmac() => [value, value],
            Some(_) => [value, Some(false)],
            None => [value, None],
        }
    }
}

/// Whether the file is the one that `artifact.sha256` describes.
pub fn has_artifact_digest(file: &OpenFile, claims: &Claims<'_>, key: Option<&HmacKey>) -> bool {
    let key = if claims.repeats_hmac() { key } else { None };
    Digests::of(file, key).is_ok_and(|digests| matches!(digests.agreement(claims), [_, Some(true)]))
}

/// Whether the file can be read, and no digest that can be checked is wrong. Unlike [`check`], it seeks no cause.
pub fn may_match(file: &OpenFile, claims: &Claims<'_>, key: Option<&HmacKey>) -> bool {
    let key = if claims.method == Some(IntegrityMethod::HmacSha256) { key } else { None };
    Digests::of(file, key).is_ok_and(|digests| !digests.agreement(claims).contains(&Some(false)))
}

/// What an envelope must say of a payload.
pub struct Measured {
    pub size: u64,
    pub sha256: String,
    pub method: IntegrityMethod,
    pub value: String,
}

/// With an HMAC if there is a key.
pub fn measure(file: &OpenFile, key: Option<&HmacKey>) -> Result<Measured, fs::Error> {
    let digests = Digests::of(file, key)?;
    let sha256 = digests.sha256();
    let (method, value) = match digests.keyed {
        Some(keyed) => (IntegrityMethod::HmacSha256, fs::hex(&keyed.finalize().into_bytes())),
        None => (IntegrityMethod::Sha256, sha256.clone()),
    };
    Ok(Measured { size: file.stat().size, sha256, method, value })
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Condition {
    Intact,
    Unchecked,
    Changed,
}

#[derive(Debug)]
pub struct IntegrityResult {
    pub condition: Condition,
    pub sha256: String,
    pub faults: Vec<Fault>,
}

pub fn check(
    file: &OpenFile,
    claims: &Claims<'_>,
    key: Option<&HmacKey>,
) -> Result<IntegrityResult, fs::Error> {
    let signed = claims.method == Some(IntegrityMethod::HmacSha256);
    let key = key.filter(|_| signed);
    let digests = Digests::of(file, key)?;
    let (sha256, agreement) = (digests.sha256(), digests.agreement(claims));
    let mut faults = Vec::new();
    let changed = |pointer| {
        let (message, hint) = match differs_in_line_ends(file, claims, key) {
            true => (
                "does not match the payload, but would with other line ends (CRLF against LF)",
                "restore the line ends; in git, mark payloads `-text` in .gitattributes",
            ),
            false if claims.repeats_hmac() => (
                "does not match the payload",
                "either the payload is not the one that was sealed, or ECL_HMAC_KEY is not the sender's key",
            ),
            false => {
                ("does not match the payload", "the payload is not the one that was sealed: ask for it again")
            }
        };
        Fault::new(pointer, message).hint(hint).found(format!("SHA-256 {sha256}"))
    };
    faults.extend(match agreement {
        [Some(false), Some(true)] if signed => {
            let fault =
                Fault::new("/integrity/value", "is not the payload's HMAC, though `artifact.sha256` matches");
            Some(fault.hint("either ECL_HMAC_KEY is not the sender's key, or the envelope is forged"))
        }
        [Some(false), Some(true)] => {
            let fault =
                Fault::new("/integrity/value", "does not match the payload, though `artifact.sha256` does");
            Some(fault.hint("have the sender seal it again"))
        }
        [Some(true), Some(false)] => {
            let fault =
                Fault::new("/artifact/sha256", "does not match the payload, though `integrity.value` does");
            Some(fault.hint("have the sender seal it again"))
        }
        [Some(false), _] => Some(changed("/integrity/value")),
        [_, Some(false)] => Some(changed("/artifact/sha256")),
        _ => None,
    });
    let keyless = signed && key.is_none();
    let condition = match agreement {
        _ if !faults.is_empty() => Condition::Changed,
        [None, None] => Condition::Unchecked,
        _ if keyless => Condition::Unchecked,
        _ => Condition::Intact,
    };
    faults.extend(keyless.then(missing_key));
    Ok(IntegrityResult { condition, sha256, faults })
}

pub fn missing_key() -> Fault {
    Fault::new("/integrity/method", "is an HMAC, and ECL_HMAC_KEY is unset or empty")
        .hint("set ECL_HMAC_KEY to the key that sender and receiver share")
}

/// Whether the payload would match with all its line ends as LF, or all as CRLF.
fn differs_in_line_ends(file: &OpenFile, claims: &Claims<'_>, key: Option<&HmacKey>) -> bool {
    let Ok(conversions) = line_ends::conversions(file) else { return false };
    conversions.into_iter().any(|conversion| {
        if file.stat().size > QUICKLY_HASHED && claims.size != Some(conversion.size) {
            return false;
        }
        let mut digests = Digests::new(key);
        let read = conversion.stream(file, |chunk| digests.update(chunk));
        read.is_ok() && digests.agreement(claims).contains(&Some(true))
    })
}
