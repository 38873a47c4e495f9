//! Loads an OpenSSH private key, and signs with it. No message here quotes the key's file.

use std::fs::File;
use std::path::{Path, PathBuf};
use std::{fmt, io};

use data_encoding::BASE64_MIME_PERMISSIVE;
use ssh_key::{Cipher, LineEnding, PrivateKey};
use zeroize::Zeroizing;

use super::format::{NAMESPACE, without_padding};
use super::limits::MAX_KEY_BYTES;
use super::public_key::{MAKE_A_KEY, PublicKey};
use super::{Hasher, signature_path};
use crate::diagnostic::{Error, ErrorKind, Fault, Problem};
use crate::document;
use crate::os::fs::Staged;

const OPENSSH_HEADER: &str = "-----BEGIN OPENSSH PRIVATE KEY-----";

/// How other formats start, and what they are called.
const OTHER_FORMATS: [(&str, &str); 6] = [
    ("-----BEGIN RSA PRIVATE KEY", "an RSA key"),
    ("-----BEGIN EC PRIVATE KEY", "an ECDSA key"),
    ("-----BEGIN DSA PRIVATE KEY", "a DSA key"),
    ("-----BEGIN PRIVATE KEY", "a PKCS #8 key"),
    ("-----BEGIN ENCRYPTED PRIVATE KEY", "a PKCS #8 key"),
    ("PuTTY-User-Key-File", "a PuTTY key"),
];

/// Whether a text is one that must never be printed.
pub fn holds_private_key(text: &str) -> bool {
    text.contains("PRIVATE KEY-----")
}

/// A private key that may still need its passphrase. Its public half can be read without.
pub struct KeyFile {
    name: PathBuf,
    private: PrivateKey,
    pub public: PublicKey,
    /// The letters and digits of the text between its first line and its last.
    body: Zeroizing<String>,
}

/// An Ed25519 private key, ready to sign. It is wiped from memory when it is dropped.
pub struct SigningKey(KeyFile);

impl KeyFile {
    /// `name` is for messages.
    pub fn parse(name: &Path, bytes: &[u8]) -> Result<Self, Problem> {
        if bytes.len() as u64 > MAX_KEY_BYTES {
            let message =
                format!("is larger than the limit of {MAX_KEY_BYTES} bytes for a private key");
            return Err(Problem::with(name, message).kind(ErrorKind::InvalidKey));
        }
        let invalid = |fault: Box<Fault>| Problem::new(name, *fault).kind(ErrorKind::InvalidKey);
        let text = document::plain_text(bytes).map_err(|fault| invalid(fault.convert().into()))?;
        let text = &*Zeroizing::new(without_padding(text));
        let private = PrivateKey::from_openssh(text);
        let private = private.map_err(|_| invalid(why_unreadable(text).into()))?;
        let public = PublicKey::new(private.public_key().key_data()).map_err(invalid)?;
        if private.cipher() == Cipher::TdesCbc {
            let fault = Fault::new("", "is locked with 3DES, which is not supported");
            return Err(invalid(
                fault.hint("lock it anew with `ssh-keygen -p`").into(),
            ));
        }
        let after_header = text.split(OPENSSH_HEADER).last().unwrap_or(text);
        let body = letters_and_digits(
            after_header
                .split("-----")
                .next()
                .unwrap_or(after_header)
                .as_bytes(),
        );
        Ok(Self {
            name: name.into(),
            private,
            public,
            body,
        })
    }

    /// Whether a variable's value contains this key, in the ways that secrets are stored: with line
    /// breaks of any kind, or as Base64.
    pub fn is_held_by(&self, value: &[u8]) -> bool {
        let holds = |bytes: &[u8]| letters_and_digits(bytes).contains(self.body.as_str());
        holds(value)
            || BASE64_MIME_PERMISSIVE
                .decode(value.trim_ascii())
                .is_ok_and(|decoded| holds(&decoded))
    }

    pub fn needs_passphrase(&self) -> bool {
        self.private.is_encrypted()
    }

    /// A key that has no passphrase ignores the one that is given.
    pub fn unlock(mut self, passphrase: &[u8]) -> Result<SigningKey, Problem> {
        if self.needs_passphrase() {
            let wrong = Problem::with(&self.name, "cannot be unlocked: wrong passphrase");
            let unlocked = self.private.decrypt(passphrase);
            self.private = unlocked.map_err(|_| wrong.kind(ErrorKind::Passphrase))?;
        }
        let key = SigningKey(self);
        // A key whose halves do not match must fail now, and not after a long run.
        key.sign_hashed(Hasher::for_signing())?;
        Ok(key)
    }
}

/// Keeps only the ASCII letters and digits, but not the letters of the escapes `\n` and `\r`.
fn letters_and_digits(bytes: &[u8]) -> Zeroizing<String> {
    let mut kept = String::with_capacity(bytes.len());
    let mut previous = 0;
    for &byte in bytes {
        let is_escape = previous == b'\\' && matches!(byte, b'n' | b'r');
        if byte.is_ascii_alphanumeric() && !is_escape {
            kept.push(byte.into());
        }
        previous = byte;
    }
    kept.into()
}

fn why_unreadable(text: &str) -> Fault {
    if text.is_empty() {
        return Fault::new("", "is empty")
            .hint("name the file or pipe that contains the private key");
    }
    if text.contains(OPENSSH_HEADER) {
        let fault = Fault::new("", "is a damaged private key");
        return fault.hint("copy the file again, whole and with its line breaks");
    }
    if let Some((_, format)) = OTHER_FORMATS
        .iter()
        .find(|(start, _)| text.starts_with(start))
    {
        return Fault::new("", format!("is {format}, not an OpenSSH Ed25519 key")).hint(MAKE_A_KEY);
    }
    if ssh_key::Certificate::from_openssh(text).is_ok() {
        return Fault::new("", "is a certificate, which is not supported")
            .hint("name the private key itself");
    }
    if ssh_key::PublicKey::from_openssh(text).is_ok() {
        let fault = Fault::new("", "is a public key, and signing needs the private one");
        return fault.hint("name the file without `.pub`");
    }
    Fault::new("", "is not an OpenSSH private key").hint(MAKE_A_KEY)
}

impl SigningKey {
    /// Reads what `ssh-keygen -t ed25519` writes.
    pub fn from_openssh(private_key: &[u8], passphrase: Option<&[u8]>) -> Result<Self, Error> {
        let name = Path::new("private key");
        let file = KeyFile::parse(name, private_key)?;
        if file.needs_passphrase() && passphrase.is_none() {
            let problem = Problem::with(name, "has a passphrase, and none was given");
            return Err(problem.kind(ErrorKind::Passphrase).into());
        }
        file.unlock(passphrase.unwrap_or_default())
            .map_err(Error::from)
    }

    /// The public half, as a task's `signers` and an allowed-signers file take it.
    pub fn public_key(&self) -> String {
        self.public().0.to_string()
    }

    /// The text of a `.sig` file for these bytes.
    pub fn sign(&self, bytes: &[u8]) -> Result<String, Error> {
        let mut hasher = Hasher::for_signing();
        hasher.update(bytes);
        self.sign_hashed(hasher).map_err(Error::from)
    }

    /// Signs a receipt or an envelope as it is on disk, and writes the signature beside it, whole
    /// or not at all.
    pub fn sign_file(&self, path: &Path) -> Result<(), Error> {
        let unreadable = |error| Problem::unreadable(path, &error);
        let mut hasher = Hasher::for_signing();
        let file = File::open(path).map_err(unreadable)?;
        io::copy(&mut hasher.tee(file), &mut io::sink()).map_err(unreadable)?;

        let target = signature_path(path);
        let signature = self.sign_hashed(hasher)?;
        let written = Staged::new(&target, signature.as_bytes()).and_then(Staged::replace);
        Ok(written.map_err(|error| Problem::unwritable(&target, &error))?)
    }

    pub(crate) fn public(&self) -> &PublicKey {
        &self.0.public
    }

    pub(crate) fn sign_hashed(&self, hasher: Hasher) -> Result<String, Problem> {
        let (algorithm, digest) = hasher.finish();
        let signature = self.0.private.sign_prehash(NAMESPACE, algorithm, &digest);
        let damaged = Problem::with(&self.0.name, "is a damaged private key, which cannot sign");
        signature
            .and_then(|signature| signature.to_pem(LineEnding::LF))
            .map_err(|_| damaged.kind(ErrorKind::InvalidKey))
    }
}

impl fmt::Debug for SigningKey {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "SigningKey({})", self.public().fingerprint())
    }
}
