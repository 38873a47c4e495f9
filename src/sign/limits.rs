//! The limits on the files of keys and signatures.

/// An Ed25519 key or signature has under 500 bytes. These leave room to read the largest RSA one,
/// and name its kind.
pub const MAX_KEY_BYTES: u64 = 64 << 10;
pub const MAX_SIGNATURE_BYTES: u64 = 16 << 10;

/// This is room for about ten thousand keys.
pub const MAX_SIGNERS_BYTES: u64 = 1 << 20;

/// A file of another kind has a fault on every line.
pub const MAX_FAULTS: usize = 50;
