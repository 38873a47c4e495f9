//! SSH signatures, the same that `ssh-keygen -Y sign -n handoff` makes and `ssh-keygen -Y verify`
//! checks.
//!
//! ```
//! use handoff_verify::sign::{AllowedSigners, SigningKey};
//!
//! # let directory = tempfile::tempdir()?;
//! # let key_file = directory.path().join("atlas");
//! # std::process::Command::new("ssh-keygen").args(["-q", "-t", "ed25519", "-N", "", "-f"]).arg(&key_file).status()?;
//! let key = SigningKey::from_openssh(&std::fs::read(key_file)?, None)?;
//! let signature = key.sign(b"Approved")?;
//!
//! let signers = AllowedSigners::parse(format!("atlas {}", key.public_key()).as_bytes())?;
//! assert!(signers.verify("atlas", b"Approved", signature.as_bytes()).is_ok());
//! assert!(signers.verify("atlas", b"Rejected", signature.as_bytes()).is_err());
//! assert!(signers.verify("forge", b"Approved", signature.as_bytes()).is_err());
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod allowed_signers;
mod format;
mod hasher;
mod limits;
mod private_key;
mod public_key;
mod signature;

pub use allowed_signers::AllowedSigners;
pub(crate) use hasher::Hasher;
pub(crate) use limits::MAX_KEY_BYTES;
pub use private_key::SigningKey;
pub(crate) use private_key::{KeyFile, holds_private_key};
pub(crate) use public_key::PublicKey;
pub(crate) use signature::{SignatureFile, signature_path, signed_path};
