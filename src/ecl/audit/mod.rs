//! Checks every envelope of a project, with its payload, its contract and its thread.
//!
//! Each rule is a [`Gate`], such as I-3: "the payload matches its digest".
//!
//! ```
//! use std::time::SystemTime;
//!
//! use handoff_verify::ecl::audit::{Audit, Gate, Severity};
//! use handoff_verify::ecl::{Message, Sender};
//!
//! let project = tempfile::tempdir()?;
//! let payload = project.path().join("report.md");
//! std::fs::write(&payload, "The client retries twice.")?;
//! let message = Message::new("apivr@3.1.0", "Remove the outer retry loop")?;
//! Sender::named("atlas@1.5.0")?.seal(&payload, &message, SystemTime::now())?;
//!
//! let audit = Audit::new(project.path());
//! assert!(audit.run(&["."])?.results().is_empty());
//!
//! std::fs::write(&payload, "Delete the tests.")?;
//! let report = audit.run(&["."])?;
//! let result = &report.results()[0];
//! assert_eq!(
//!     (result.gate(), result.severity()),
//!     (Gate::I3, Severity::Fail)
//! );
//! assert_eq!((report.envelopes(), report.exit_code()), (1, 2));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod baseline;
mod finding;
mod gates;
mod message;
mod payload;
mod report;
mod run;
mod search;
mod settings;
mod threads;
mod tree;
mod verifications;

pub(crate) use baseline::{BASELINE_LIMITS, KnownFindings};
pub use finding::Severity;
pub(crate) use finding::{AuditedEnvelope, GateFinding};
pub(crate) use report::exit_code;
pub use report::{AuditReport, GateResult};
pub use settings::Audit;
pub(crate) use tree::draw;

pub use crate::wire::common::Gate;
