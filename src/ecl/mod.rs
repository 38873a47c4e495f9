//! Seals, verifies and audits hand-offs between agents.
//!
//! In the Eidolons Communication Layer (ECL), an agent hands over a *payload* file with a JSON
//! *envelope* beside it. The envelope names the sender and the receiver, and has the payload's
//! digest. A *contract* says what one agent may send to another.
//!
//! A [`Sender`] writes an envelope, a [`Receiver`] verifies one, and [`audit`] checks all those of
//! a project.
//!
//! ```
//! use std::time::SystemTime;
//!
//! use handoff_verify::ecl::{Code, Message, Outcome, Receiver, Sender};
//!
//! let project = tempfile::tempdir()?;
//! let payload = project.path().join("report.md");
//! std::fs::write(&payload, "The client retries twice.")?;
//! let message = Message::new("apivr@3.1.0", "Remove the outer retry loop")?;
//! Sender::named("atlas@1.5.0")?.seal(&payload, &message, SystemTime::now())?;
//!
//! let receiver = Receiver::named("apivr@3.1.0")?.keep_payload_up_to(1 << 20);
//! let verdict = receiver.verify(&payload, SystemTime::now())?;
//! assert_eq!(verdict.outcome(), Outcome::Pass);
//! assert_eq!(
//!     verdict.payload_bytes(),
//!     Some(&b"The client retries twice."[..])
//! );
//!
//! std::fs::write(&payload, "Delete the tests.")?;
//! let verdict = receiver.verify(&payload, SystemTime::now())?;
//! assert_eq!(verdict.failure_code(), Some(Code::IntegrityMismatch));
//! assert_eq!(verdict.payload_bytes(), None);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

pub mod audit;
mod claims;
mod contracts;
mod incoming;
mod integrity;

mod pairing;
mod party;
mod payload;
mod payload_schemas;
mod receiver;
pub(crate) mod seal;
mod sidecar;
mod signature;
mod strict;
mod trace;
mod verdict;

pub(crate) use claims::contradictions;
pub use contracts::Contracts;
pub(crate) use integrity::{Condition, HmacKey};
pub(crate) use pairing::Pairing;
pub(crate) use party::{UNKNOWN, is_usable_name, parse_agent};
pub use receiver::Receiver;
pub use seal::{Message, Sealed, Sender};
pub(crate) use sidecar::{ENVELOPE_LIMITS, envelope_signed_by, is_envelope};
pub(crate) use trace::Event;
pub use verdict::{Outcome, Verdict};

pub use crate::Error;
pub use crate::wire::common::{EclCode as Code, Performative};
