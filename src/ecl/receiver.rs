//! The public interface for verifying a hand-off. The checks themselves are in `incoming.rs`.

use std::path::{Path, PathBuf};
use std::time::SystemTime;

use serde_json::{Value, json};

use super::incoming::{Requirements, SeenPayload, StepFailure};
use super::pairing::Pairing;
use super::party::{UNKNOWN, is_usable_name, label, name_at, parse_agent};
use super::trace::{Event, EventKind};
use super::verdict::PayloadBytes;
use super::{Contracts, HmacKey, Outcome, Verdict, sidecar};
use crate::diagnostic::{Error, ErrorKind, Fault, Problem};
use crate::document::{Outline, Syntax};
use crate::os::fs::{Keep, Listings};
use crate::sign::AllowedSigners;
use crate::wire::envelope::at;

/// One envelope can have 50,000 faults, and a verdict is one line of JSON.
const MAX_CAUSES: usize = 50;

/// Who receives hand-offs, and on what terms. It reads no environment variable and no clock.
///
/// It starts with the built-in contracts, no key and no trace, and skips a payload without an
/// envelope.
#[derive(Clone, Debug)]
pub struct Receiver {
    requirements: Requirements,
    keep: Keep,
    project_root: PathBuf,
    is_traced: bool,
}

impl Receiver {
    /// The receiver `NAME@VERSION`, which fails a hand-off that is addressed to another.
    pub fn named(name_at_version: &str) -> Result<Self, Error> {
        let mut receiver = Self::any();
        receiver.requirements.addressee = Some(parse_agent(name_at_version)?);
        Ok(receiver)
    }

    /// Accepts any addressee, as an orchestrator that checks the hand-offs of all its agents would.
    pub fn any() -> Self {
        Self {
            requirements: Requirements::default(),
            keep: Keep::Nothing,
            project_root: ".".into(),
            is_traced: false,
        }
    }

    /// Replaces the built-in contracts.
    pub fn contracts(mut self, contracts: Contracts) -> Self {
        self.requirements.contracts = Some(contracts);
        self
    }

    /// Sets the key for `hmac-sha256`. An empty key counts as none.
    pub fn key(mut self, key: &[u8]) -> Self {
        self.requirements.key = HmacKey::new(key);
        self
    }

    /// Fails a payload that has no envelope.
    pub fn require_envelope(mut self) -> Self {
        self.requirements.needs_envelope = true;
        self
    }

    /// Fails a payload that has no envelope, or only a plain digest.
    pub fn require_hmac(mut self) -> Self {
        self.requirements.needs_hmac = true;
        self.require_envelope()
    }

    /// Fails a payload that has no envelope, or one that is not signed by a key of its sender.
    pub fn signers(mut self, signers: AllowedSigners) -> Self {
        self.requirements.signers = Some(signers);
        self.require_envelope()
    }

    /// Also fails a hand-off that is over a budget; lacks a section or a handle that its contract
    /// requires; is invalid under its contract's schema; calls for high trust with neither an HMAC
    /// nor a checked signature; or refuses or escalates without saying why.
    pub fn strict(mut self) -> Self {
        self.requirements.is_strict = true;
        self
    }

    /// Keeps a payload of up to this many bytes while it is hashed, for [`Verdict::payload_bytes`].
    ///
    /// The file can change after it has been verified, so using these bytes is safer than reading
    /// it again.
    pub fn keep_payload_up_to(self, max_bytes: u64) -> Self {
        Self {
            keep: Keep::UpTo(max_bytes),
            ..self
        }
    }

    /// Records each verification in `.eidolons/.trace/` under this directory.
    pub fn trace_under(self, project_root: impl Into<PathBuf>) -> Self {
        Self {
            project_root: project_root.into(),
            is_traced: true,
            ..self
        }
    }

    /// Sets the directory that `artifact.path` is relative to, and whether a trace is written
    /// there.
    pub(crate) fn in_project(self, project_root: &Path, is_traced: bool) -> Self {
        Self {
            project_root: project_root.into(),
            is_traced,
            ..self
        }
    }

    /// Checks one payload, as `handoff incoming` does. `now` goes into the trace.
    ///
    /// The path may also be that of an envelope. Its payload is then looked for beside it, and at
    /// `artifact.path` from the directory of [`trace_under`](Self::trace_under), or else from
    /// the working directory.
    ///
    /// A hand-off that fails gives a [`Verdict`]. This returns an error only if the path has
    /// neither a file nor an envelope, or cannot be looked up.
    pub fn verify(&self, payload: &Path, now: SystemTime) -> Result<Verdict, Error> {
        self.verify_one_of_many(payload, now, &mut Listings::default())
    }

    /// Like [`Self::verify`], with a cache of directory listings that several calls can share.
    pub(crate) fn verify_one_of_many(
        &self,
        path: &Path,
        now: SystemTime,
        listings: &mut Listings,
    ) -> Result<Verdict, Error> {
        // A shell's `*` names the signatures too.
        let signed_envelope = if self.requirements.signers.is_some() {
            sidecar::envelope_signed_by(path)
        } else {
            None
        };
        let path = signed_envelope.as_deref().unwrap_or(path);
        let pairing = if sidecar::is_envelope(path) {
            Pairing::of_envelope(
                path,
                &self.project_root,
                self.requirements.key.as_ref(),
                listings,
            )?
        } else {
            self.pair(path)?
        };
        match pairing {
            Some(pairing) => Ok(self.judge(&pairing, now)),
            None => Err(Problem::with(path, "is not a file, and has no envelope")
                .kind(ErrorKind::NotFound)
                .hint("name a payload or its envelope")
                .into()),
        }
    }

    /// Finds a payload's envelope. Returns None if there is neither a file nor an envelope.
    pub(crate) fn pair(&self, payload: &Path) -> Result<Option<Pairing>, Problem> {
        Pairing::of_payload(payload, self.requirements.key.as_ref())
    }

    /// Runs the checks, and writes the trace.
    pub(crate) fn judge(&self, pairing: &Pairing, now: SystemTime) -> Verdict {
        let mut seen = SeenPayload::default();
        let result = self.requirements.check(pairing, self.keep, &mut seen);
        let envelope = pairing
            .pair
            .as_ref()
            .map_or(&Value::Null, |pair| &pair.sidecar.document.value);
        let mut verdict = Verdict::new(pairing, seen.sha256);
        verdict.sender_name = name_at(envelope, at::from::EIDOLON).into();
        verdict.receiver = match &self.requirements.addressee {
            Some(addressee) if is_usable_name(&addressee.eidolon) => addressee.eidolon.to_string(),
            Some(_) => UNKNOWN.into(),
            None => name_at(envelope, at::to::EIDOLON).into(),
        };
        if let Err(failure) = result {
            self.add_failure(&mut verdict, failure, pairing);
        }
        if verdict.outcome == Outcome::Pass {
            verdict.payload_bytes = seen.bytes.map(PayloadBytes);
        }
        if self.is_traced {
            verdict.trace_problem = self.trace(&verdict, envelope, now).err();
        }
        verdict
    }

    fn add_failure(&self, verdict: &mut Verdict, failure: StepFailure, pairing: &Pairing) {
        let StepFailure {
            code,
            mut faults,
            is_in_envelope,
        } = failure;
        if code.only_advises() && !self.requirements.is_strict {
            verdict.advisories.push(code);
        } else {
            verdict.outcome = Outcome::Fail;
            verdict.code = Some(code);
        }
        verdict.unlisted = faults.iter().skip(MAX_CAUSES).map(Fault::count).sum();
        faults.truncate(MAX_CAUSES);
        let mut file = &pairing.path;
        if is_in_envelope && let Some(pair) = &pairing.pair {
            file = &pair.envelope_path;
            // The faults of an invalid envelope have their positions already.
            if pair.sidecar.valid.is_some() {
                Outline::locate(&pair.sidecar.bytes, Syntax::Json, &mut faults);
            }
        }
        for fault in faults {
            verdict.add_cause(Problem::new(file, fault), is_in_envelope);
        }
    }

    fn trace(&self, verdict: &Verdict, envelope: &Value, now: SystemTime) -> Result<(), Problem> {
        let kind = match verdict.outcome {
            Outcome::Pass => EventKind::VerifyPass,
            Outcome::Fail => EventKind::VerifyFail,
            Outcome::Skipped => return Ok(()),
        };
        let mut event = Event::new(kind, envelope, now);
        event.verify_failure_code = verdict.code.map(|code| code.to_string());
        if let Some(addressee) = &self.requirements.addressee {
            event.to = label(&json!(addressee));
        }
        event.append(&self.project_root)?;
        Ok(())
    }
}
