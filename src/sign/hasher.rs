//! Hashes a file for signing while it is read or written, so that the signature covers exactly
//! those bytes.

use std::io::{self, Read, Write};

use sha2::{Digest, Sha256, Sha512};
use ssh_key::HashAlg;

pub struct Hasher {
    state: HashState,
    /// Git may have converted the line ends, which is worth saying when a signature does not
    /// match.
    pub(super) has_carriage_return: bool,
}

enum HashState {
    Sha256(Sha256),
    Sha512(Sha512),
}

/// A reader or a writer whose bytes also go to a hasher.
pub struct Tee<'a, T> {
    inner: T,
    hasher: &'a mut Hasher,
}

impl Hasher {
    /// It uses SHA-512, as `ssh-keygen` does.
    pub fn for_signing() -> Self {
        Self::new(HashAlg::Sha512)
    }

    pub(super) fn new(algorithm: HashAlg) -> Self {
        let state = match algorithm {
            HashAlg::Sha256 => HashState::Sha256(Sha256::new()),
            _ => HashState::Sha512(Sha512::new()),
        };
        Self {
            state,
            has_carriage_return: false,
        }
    }

    pub fn tee<T>(&mut self, inner: T) -> Tee<'_, T> {
        Tee {
            inner,
            hasher: self,
        }
    }

    pub(super) fn update(&mut self, bytes: &[u8]) {
        self.has_carriage_return |= bytes.contains(&b'\r');
        match &mut self.state {
            HashState::Sha256(state) => state.update(bytes),
            HashState::Sha512(state) => state.update(bytes),
        }
    }

    pub(super) fn finish(self) -> (HashAlg, Vec<u8>) {
        match self.state {
            HashState::Sha256(state) => (HashAlg::Sha256, state.finalize().to_vec()),
            HashState::Sha512(state) => (HashAlg::Sha512, state.finalize().to_vec()),
        }
    }
}

impl<T: Read> Read for Tee<'_, T> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let length = self.inner.read(buffer)?;
        self.hasher.update(&buffer[..length]);
        Ok(length)
    }
}

impl<T: Write> Write for Tee<'_, T> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let length = self.inner.write(bytes)?;
        self.hasher.update(&bytes[..length]);
        Ok(length)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.inner.flush()
    }
}
