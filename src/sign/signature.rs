//! Reads the signature beside a file, and finds out who made it.
//! A fault's message follows the signature's name, as in "is empty". Only its `found` quotes the
//! signature.

use std::ffi::OsStr;
use std::path::{Path, PathBuf};

use ssh_key::SshSig;

use super::format::{NAMESPACE, without_padding};
use super::limits::MAX_SIGNATURE_BYTES;
use super::{Hasher, PublicKey};
use crate::diagnostic::{Fault, text};
use crate::document;
use crate::os::fs::{self, Dir};

const HEADER: &str = "-----BEGIN SSH SIGNATURE-----";

/// Returns `unit.json.sig` for `unit.json`.
pub fn signature_path(signed: impl AsRef<Path>) -> PathBuf {
    signed.as_ref().with_added_extension("sig")
}

/// Returns `unit.json` for `unit.json.sig`, or None if the path is not that of a signature.
pub fn signed_path(signature: &Path) -> Option<PathBuf> {
    (signature.extension()? == "sig").then(|| signature.with_extension(""))
}

/// The result of reading the signature beside a file.
#[derive(Debug)]
pub enum SignatureFile {
    Missing,
    Unusable(Box<Fault>),
    WellFormed(Box<Signature>),
}

/// An Ed25519 signature in our namespace. It has not been checked against any bytes.
#[derive(Debug)]
pub struct Signature {
    signature: SshSig,
    key: PublicKey,
}

impl SignatureFile {
    /// `signed` is the name of a file in `dir`.
    pub fn beside(dir: &Dir, signed: &OsStr) -> Self {
        let file = dir.open_regular(signature_path(signed).as_os_str(), MAX_SIGNATURE_BYTES);
        match file.and_then(|file| file.bytes()) {
            Ok(bytes) => Self::parse(&bytes),
            Err(fs::Error::Missing) => Self::Missing,
            Err(error @ fs::Error::Denied) => Self::Unusable(Fault::from(&error).into()),
            Err(error) => Self::Unusable(Fault::new("", error.to_string()).into()),
        }
    }

    pub(super) fn parse(bytes: &[u8]) -> Self {
        match Signature::parse(bytes) {
            Ok(signature) => Self::WellFormed(signature.into()),
            Err(fault) => Self::Unusable(fault),
        }
    }
}

impl Signature {
    fn parse(bytes: &[u8]) -> Result<Self, Box<Fault>> {
        let text = document::plain_text(bytes).map_err(|_| Fault::new("", "is not UTF-8 text"))?;
        let text = &*without_padding(text);
        if text.is_empty() {
            return Err(Fault::new("", "is empty").into());
        }
        // The decoder would pass over any text before the header, and takes a version that never
        // existed.
        if !text.starts_with(HEADER) {
            return Err(Fault::new("", "is not an SSH signature").into());
        }
        let signature = match SshSig::from_pem(text) {
            Ok(signature) if signature.version() == SshSig::VERSION => signature,
            _ => return Err(Fault::new("", "is damaged or cut short").into()),
        };
        let key = PublicKey::new(signature.public_key()).map_err(|fault| fault.suggest(None))?;
        if signature.namespace() != NAMESPACE {
            let fault = Fault::new(
                "",
                format!("was made for a namespace other than `{NAMESPACE}`"),
            );
            return Err(fault.found(text::brief(signature.namespace())).into());
        }
        Ok(Self { signature, key })
    }

    /// Returns a hasher with the signature's algorithm, for the bytes that it claims to cover.
    pub fn hasher(&self) -> Hasher {
        Hasher::new(self.signature.hash_alg())
    }

    /// Returns the key that signed the hashed bytes. The caller decides whether to trust that key.
    pub fn signer_of_hashed(&self, hasher: Hasher) -> Result<PublicKey, Box<Fault>> {
        let has_carriage_return = hasher.has_carriage_return;
        let (_, digest) = hasher.finish();
        if self
            .key
            .0
            .verify_prehash(NAMESPACE, &digest, &self.signature)
            .is_ok()
        {
            return Ok(self.key.clone());
        }
        if has_carriage_return {
            let fault = Fault::new(
                "",
                "does not match the file, whose line ends may have been converted to CRLF",
            );
            return Err(fault
                .hint("restore the line ends; in git, mark signed files `-text` in .gitattributes")
                .into());
        }
        Err(Fault::new(
            "",
            "does not match the file, so one of the two has changed since it was signed",
        )
        .into())
    }

    pub fn signer_of(&self, bytes: &[u8]) -> Result<PublicKey, Box<Fault>> {
        let mut hasher = self.hasher();
        hasher.update(bytes);
        self.signer_of_hashed(hasher)
    }
}
