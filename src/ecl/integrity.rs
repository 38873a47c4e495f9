//! Checks a payload's bytes against the digests in its envelope.

use std::fmt;

use hmac::{Hmac, KeyInit, Mac};
use sha2::{Digest, Sha256};

use super::claims::Claims;
use crate::diagnostic::{Fault, Setting};
use crate::os::fs::{self, Keep, OpenFile};
use crate::wire::envelope::{IntegrityMethod, at};

/// A payload of up to this size is hashed again with each kind of line end. A larger one is hashed
/// again only with a kind that would give it the size that its envelope states.
const MAX_ALWAYS_REHASHED_BYTES: u64 = 16 << 20;

/// A shorter key may be guessed from a payload and its envelope. RFC 2104 advises the size of the
/// digest.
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
        Some(Self {
            hmac: Hmac::new_from_slice(bytes).ok()?,
            is_short: bytes.len() < SAFE_KEY_BYTES,
        })
    }

    /// Returns a warning about the key if it is too short.
    pub fn weakness(&self) -> Option<Fault> {
        if !self.is_short {
            return None;
        }
        let message = format!(
            "is shorter than {SAFE_KEY_BYTES} bytes, so it may be guessed from any envelope"
        );
        Some(Fault::new("", message).hint("make one with `openssl rand -hex 32`"))
    }
}

impl fmt::Debug for HmacKey {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("HmacKey(..)")
    }
}

/// Whether one of an envelope's two digests matches the payload.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Match {
    Yes,
    No,
    /// The envelope does not have this digest, or there is no key to check it with.
    Unknown,
}

impl From<bool> for Match {
    fn from(matches: bool) -> Self {
        if matches { Self::Yes } else { Self::No }
    }
}

#[derive(Clone, Copy)]
struct Agreement {
    integrity_value: Match,
    artifact_sha256: Match,
}

impl Agreement {
    fn any_is(self, wanted: Match) -> bool {
        self.integrity_value == wanted || self.artifact_sha256 == wanted
    }
}

/// A SHA-256 and, if there is a key, an HMAC of the same bytes.
struct Digests {
    plain: Sha256,
    keyed: Option<Hmac<Sha256>>,
}

impl Digests {
    fn new(key: Option<&HmacKey>) -> Self {
        Self {
            plain: Sha256::new(),
            keyed: key.map(|key| key.hmac.clone()),
        }
    }

    fn update(&mut self, bytes: &[u8]) {
        self.plain.update(bytes);
        if let Some(keyed) = &mut self.keyed {
            keyed.update(bytes);
        }
    }

    fn of(file: &OpenFile, key: Option<&HmacKey>) -> Result<Self, fs::Error> {
        let mut digests = Self::new(key);
        file.stream(|chunk| digests.update(chunk))?;
        Ok(digests)
    }

    /// Hashes the file as git would check it out with one kind of line end.
    fn of_converted(
        file: &OpenFile,
        key: Option<&HmacKey>,
        to_crlf: bool,
    ) -> Result<Self, fs::Error> {
        let mut digests = Self::new(key);
        // A CR is held back until the next byte shows whether it ends a line.
        let mut holds_cr = false;
        file.stream(|chunk| {
            let mut converted = Vec::with_capacity(2 * chunk.len());
            for &byte in chunk {
                let needs_cr = if byte == b'\n' { to_crlf } else { holds_cr };
                holds_cr = byte == b'\r';
                converted.extend(needs_cr.then_some(b'\r'));
                converted.extend((!holds_cr).then_some(byte));
            }
            digests.update(&converted);
        })?;
        digests.update(if holds_cr { b"\r" } else { b"" });
        Ok(digests)
    }

    fn sha256(&self) -> String {
        fs::hex(&self.plain.clone().finalize())
    }

    /// Compares the two digests in the envelope with the payload's.
    fn agreement(&self, claims: &Claims<'_>) -> Agreement {
        let sha256 = self.sha256();
        let integrity_value = match (claims.method, claims.value) {
            (Some(IntegrityMethod::Sha256), Some(value)) => Match::from(value == sha256),
            (Some(IntegrityMethod::HmacSha256), Some(value)) => self.hmac_match(value),
            (None, _) | (_, None) => Match::Unknown,
        };
        let artifact_sha256 = match claims.sha256 {
            Some(claimed) if claimed == sha256 => Match::Yes,
            Some(_) if claims.repeats_hmac() => integrity_value,
            Some(_) => Match::No,
            None => Match::Unknown,
        };
        Agreement {
            integrity_value,
            artifact_sha256,
        }
    }

    fn hmac_match(&self, claimed_hex: &str) -> Match {
        let Some(keyed) = self.keyed.clone() else {
            return Match::Unknown;
        };
        let Ok(claimed) = data_encoding::HEXLOWER.decode(claimed_hex.as_bytes()) else {
            return Match::No;
        };
        // `verify_slice` takes constant time.
        Match::from(keyed.verify_slice(&claimed).is_ok())
    }
}

/// Whether the file is the one that `artifact.sha256` describes.
pub fn matches_artifact_sha256(
    file: &OpenFile,
    claims: &Claims<'_>,
    key: Option<&HmacKey>,
) -> bool {
    let key = key.filter(|_| claims.repeats_hmac());
    Digests::of(file, key)
        .is_ok_and(|digests| digests.agreement(claims).artifact_sha256 == Match::Yes)
}

/// Whether the file can be read, and no digest that can be checked is wrong. This is cheaper than
/// [`check`], which also looks for the cause of a mismatch.
pub fn may_match(file: &OpenFile, claims: &Claims<'_>, key: Option<&HmacKey>) -> bool {
    let key = key.filter(|_| claims.is_hmac());
    Digests::of(file, key).is_ok_and(|digests| !digests.agreement(claims).any_is(Match::No))
}

/// The values that a new envelope needs for its payload.
pub struct Measured {
    pub size: u64,
    pub sha256: String,
    pub method: IntegrityMethod,
    pub value: String,
}

/// Hashes a payload, with an HMAC if there is a key.
pub fn measure(file: &OpenFile, key: Option<&HmacKey>) -> Result<Measured, fs::Error> {
    let digests = Digests::of(file, key)?;
    let sha256 = digests.sha256();
    let (method, value) = match digests.keyed {
        Some(keyed) => (
            IntegrityMethod::HmacSha256,
            fs::hex(&keyed.finalize().into_bytes()),
        ),
        None => (IntegrityMethod::Sha256, sha256.clone()),
    };
    Ok(Measured {
        size: file.stat().size,
        sha256,
        method,
        value,
    })
}

/// What is known about a payload. Sorting puts the worst last.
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
    /// It is empty exactly when nothing is known to be wrong.
    pub faults: Vec<Fault>,
    /// The bytes that were hashed, if the caller asked to keep them.
    pub bytes: Option<Vec<u8>>,
}

/// Hashes the payload once, and compares the result with the envelope's digests.
pub fn check(
    file: &OpenFile,
    claims: &Claims<'_>,
    key: Option<&HmacKey>,
    keep: Keep,
) -> Result<IntegrityResult, fs::Error> {
    let is_hmac = claims.is_hmac();
    let key = key.filter(|_| is_hmac);
    let mut digests = Digests::new(key);
    let bytes = file.stream_keeping(keep, |chunk| digests.update(chunk))?;
    let sha256 = digests.sha256();
    let agreement = digests.agreement(claims);

    let changed =
        |pointer| changed_payload(pointer, file, claims, key).found(format!("SHA-256 {sha256}"));
    let seal_again = "have the sender seal it again";
    let mismatch = match (agreement.integrity_value, agreement.artifact_sha256) {
        (Match::No, Match::Yes) if is_hmac => Some(
            Fault::new(
                at::integrity::VALUE,
                "is not the payload's HMAC, though `artifact.sha256` matches",
            )
            .hint("either the envelope is forged, or the HMAC key is not the sender's")
            .setting(Setting::HmacKey),
        ),
        (Match::No, Match::Yes) => {
            let message = "does not match the payload, though `artifact.sha256` does";
            Some(Fault::new(at::integrity::VALUE, message).hint(seal_again))
        }
        (Match::Yes, Match::No) => {
            let message = "does not match the payload, though `integrity.value` does";
            Some(Fault::new(at::artifact::SHA256, message).hint(seal_again))
        }
        (Match::No, _) => Some(changed(at::integrity::VALUE)),
        (_, Match::No) => Some(changed(at::artifact::SHA256)),
        (Match::Yes | Match::Unknown, Match::Yes | Match::Unknown) => None,
    };

    let lacks_key = is_hmac && key.is_none();
    let condition = if mismatch.is_some() {
        Condition::Changed
    } else if lacks_key || !agreement.any_is(Match::Yes) {
        Condition::Unchecked
    } else {
        Condition::Intact
    };
    let mut faults = Vec::from_iter(mismatch);
    if lacks_key {
        faults.push(missing_key());
    }
    Ok(IntegrityResult {
        condition,
        sha256,
        faults,
        bytes,
    })
}

/// Returns the fault for a payload that matches no digest, with the likeliest cause as its hint.
fn changed_payload(
    pointer: &str,
    file: &OpenFile,
    claims: &Claims<'_>,
    key: Option<&HmacKey>,
) -> Fault {
    if differs_in_line_ends(file, claims, key) {
        return Fault::new(
            pointer,
            "does not match the payload, but would with other line ends (CRLF against LF)",
        )
        .hint("restore the line ends; in git, mark payloads `-text` in .gitattributes");
    }
    let fault = Fault::new(pointer, "does not match the payload");
    if claims.repeats_hmac() {
        fault
            .hint(
                "either the payload is not the one that was sealed, or the HMAC key is not the \
                 sender's",
            )
            .setting(Setting::HmacKey)
    } else {
        fault.hint("the payload is not the one that was sealed: ask for it again")
    }
}

pub fn missing_key() -> Fault {
    Fault::new(
        at::integrity::METHOD,
        "is an HMAC, and there is no key for it",
    )
    .hint("use the key that the sender and the receiver share")
    .setting(Setting::MissingHmacKey)
}

/// Whether the payload would match with all its line ends as LF, or all as CRLF.
fn differs_in_line_ends(file: &OpenFile, claims: &Claims<'_>, key: Option<&HmacKey>) -> bool {
    let Ok((lf_size, crlf_size)) = converted_sizes(file) else {
        return false;
    };
    let size = file.stat().size;
    let would_match = |new_size, to_crlf| {
        new_size != size
            && (size <= MAX_ALWAYS_REHASHED_BYTES || claims.size == Some(new_size))
            && Digests::of_converted(file, key, to_crlf)
                .is_ok_and(|digests| digests.agreement(claims).any_is(Match::Yes))
    };
    would_match(lf_size, false) || would_match(crlf_size, true)
}

/// The file's size with LF and with CRLF. Counting is much quicker than converting and hashing.
fn converted_sizes(file: &OpenFile) -> Result<(u64, u64), fs::Error> {
    let (mut ends, mut crlf_ends, mut last) = (0, 0, None);
    file.stream(|chunk| {
        ends += chunk.iter().filter(|byte| **byte == b'\n').count() as u64;
        crlf_ends += chunk.windows(2).filter(|pair| pair == b"\r\n").count() as u64;
        crlf_ends += u64::from(last == Some(b'\r') && chunk.starts_with(b"\n"));
        last = chunk.last().copied();
    })?;
    let lf_size = file.stat().size.saturating_sub(crlf_ends);
    Ok((lf_size, lf_size + ends))
}
