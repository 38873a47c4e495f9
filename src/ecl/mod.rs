//! Verifies ECL hand-offs: a payload against its envelope and the contract of its edge.
//!
//! ```
//! use std::time::SystemTime;
//!
//! use handoff_verify::ecl::{Outcome, Receiver};
//!
//! let project = tempfile::tempdir()?;
//! let payload = project.path().join("report.md");
//! let digest = "ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad";
//! let id = "0198c0de-0000-7000-8000-000000000001";
//! let envelope = serde_json::json!({
//!     "envelope_version": "1.0", "message_id": id, "thread_id": id, "parent_id": null,
//!     "from": {"eidolon": "atlas", "version": "1.5.0"},
//!     "to": {"eidolon": "apivr", "version": "3.1.0"},
//!     "performative": "PROPOSE", "objective": "Map the retry paths.",
//!     "artifact": {"kind": "scout-report", "schema_version": "1.0",
//!                  "path": "report.md", "sha256": digest, "size_bytes": 3},
//!     "integrity": {"method": "sha256", "value": digest},
//!     "trace": {"ts": "2026-09-01T08:30:00Z", "host": "shell", "model": "none", "tier": "standard"}
//! });
//! std::fs::write(project.path().join("report.envelope.json"), envelope.to_string())?;
//!
//! let receiver = Receiver::named("apivr@3.1.0")?.trace_under(project.path());
//! std::fs::write(&payload, "abc")?;
//! assert_eq!(receiver.verify(&payload, SystemTime::now())?.outcome(), Outcome::Pass);
//!
//! std::fs::write(&payload, "abd")?;
//! let verdict = receiver.verify(&payload, SystemTime::now())?;
//! assert_eq!(verdict.code().as_deref(), Some("INTEGRITY_MISMATCH"));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

pub(crate) mod audit;
mod claims;
mod contracts;
mod incoming;
mod integrity;
mod line_ends;
mod pairing;
mod party;
mod payload;
pub(crate) mod seal;
mod sidecar;
mod signature;
mod strict;
mod trace;
mod verdict;

pub(crate) use claims::contradictions;
pub use contracts::Contracts;
pub use incoming::Receiver;
pub(crate) use integrity::HmacKey;
pub(crate) use pairing::Pairing;
pub(crate) use party::{agent, is_usable_name};
pub(crate) use sidecar::{ENVELOPE_LIMITS, envelope_signed_by, is_envelope};
pub(crate) use trace::Event;
pub use verdict::{Outcome, Verdict};

pub use crate::Error;
