//! An Ed25519 public key. Other kinds are refused here, by name.

use ssh_key::HashAlg;
use ssh_key::public::KeyData;

use crate::diagnostic::{Fault, text};

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct PublicKey(pub(super) ssh_key::PublicKey);

pub const MAKE_A_KEY: &str = "make an Ed25519 key with `ssh-keygen -t ed25519`";

impl PublicKey {
    /// Reads the kind and the key that start a line of a `.pub` file. The comment is left out.
    pub fn parse(line: &str) -> Result<Self, Box<Fault>> {
        let kind_and_key = Vec::from_iter(line.split_whitespace().take(2)).join(" ");
        match ssh_key::PublicKey::from_openssh(&kind_and_key) {
            Ok(key) => Self::new(key.key_data()),
            Err(_) => {
                let fault = Fault::new("", "has a public key that is damaged or cut short");
                Err(fault.hint("copy the whole line of the `.pub` file").into())
            }
        }
    }

    pub(super) fn new(key: &KeyData) -> Result<Self, Box<Fault>> {
        match key {
            KeyData::Ed25519(_) => Ok(Self(key.clone().into())),
            KeyData::Certificate(_) => Err(another_kind("a certificate")),
            _ => Err(another_kind(key.algorithm().as_str())),
        }
    }

    /// Returns it as `ssh-keygen -l` prints it.
    pub fn fingerprint(&self) -> String {
        self.0.fingerprint(HashAlg::Sha256).to_string()
    }
}

pub fn another_kind(kind: &str) -> Box<Fault> {
    Fault::new("", "has a kind of key other than ssh-ed25519")
        .found(text::brief(kind))
        .hint(MAKE_A_KEY)
        .into()
}
