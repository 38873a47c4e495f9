//! The receiver's check, in the order of its steps.

use std::path::{Path, PathBuf};
use std::time::SystemTime;

use serde_json::{Value, json};

use super::claims::Claims;
use super::pairing::{Pair, Pairing, PayloadFile};
use super::party::{label, or_unknown};
use super::strict::HashedPayload;
use super::trace::{Event, EventKind};
use super::verdict::Cause;
use super::{Contracts, Error, HmacKey, Outcome, Verdict, integrity, payload, sidecar, signature, strict};
use crate::fs::{self, Listings};
use crate::json::{Fault, Outline, Problem, Syntax, text};
use crate::render::sentence;
use crate::sign::AllowedSigners;
use crate::wire::Valid;
use crate::wire::common::EclCode;
use crate::wire::envelope::{Agent, CODES, Envelope};

const MAX_CAUSES: usize = 50;

/// Who receives hand-offs, and on what terms. It reads no environment variable and no clock.
///
/// It starts with the built-in contracts, no key and no trace, and skips a payload without an envelope.
#[derive(Clone, Debug)]
pub struct Receiver {
    /// None for whoever an envelope addresses.
    agent: Option<Agent>,
    contracts: Option<Contracts>,
    key: Option<HmacKey>,
    signers: Option<AllowedSigners>,
    needs_envelope: bool,
    needs_hmac: bool,
    is_strict: bool,
    project_root: PathBuf,
    is_traced: bool,
}

/// What the steps found. Only the first that fails has its say.
enum Finding {
    None,
    InEnvelope(EclCode, Vec<Fault>),
    InPayload(EclCode, Vec<Fault>),
}

impl Receiver {
    /// The receiver `NAME@VERSION`, which fails a hand-off that is addressed to another.
    pub fn named(name_at_version: &str) -> Result<Self, Error> {
        Ok(Self { agent: Some(super::agent(name_at_version).map_err(Error)?), ..Self::any() })
    }

    /// Whoever each envelope addresses, as for an orchestrator that checks everyone's mail.
    pub fn any() -> Self {
        Self {
            agent: None,
            contracts: None,
            key: None,
            signers: None,
            needs_envelope: false,
            needs_hmac: false,
            is_strict: false,
            project_root: ".".into(),
            is_traced: false,
        }
    }

    /// Replaces the built-in contracts.
    pub fn contracts(self, contracts: Contracts) -> Self {
        Self { contracts: Some(contracts), ..self }
    }

    /// The key for `hmac-sha256`. An empty key is no key.
    pub fn key(self, key: &[u8]) -> Self {
        Self { key: HmacKey::new(key), ..self }
    }

    /// Fails a payload that has no envelope.
    pub fn require_envelope(self) -> Self {
        Self { needs_envelope: true, ..self }
    }

    /// Fails a payload that has no envelope, or only a plain digest.
    pub fn require_hmac(self) -> Self {
        Self { needs_hmac: true, ..self.require_envelope() }
    }

    /// Fails a payload that has no envelope, or one that is not signed by a key of its sender.
    pub fn signers(self, signers: AllowedSigners) -> Self {
        Self { signers: Some(signers), ..self.require_envelope() }
    }

    /// Also fails a hand-off that is over a budget, lacks a section that its contract requires, calls for high
    /// trust with neither an HMAC nor a checked signature, or refuses or escalates without saying why.
    pub fn strict(self) -> Self {
        Self { is_strict: true, ..self }
    }

    /// Records each verification in `.eidolons/.trace/` under this directory.
    pub fn trace_under(self, project_root: impl Into<PathBuf>) -> Self {
        Self { project_root: project_root.into(), is_traced: true, ..self }
    }

    /// Sets where `artifact.path` starts, and whether a trace is written there.
    pub(crate) fn in_project(self, project_root: &Path, is_traced: bool) -> Self {
        Self { project_root: project_root.into(), is_traced, ..self }
    }

    /// Checks one payload, as `handoff incoming` does. `now` goes into the trace.
    ///
    /// The path of an envelope stands for its payload. That is looked for beside it, and at `artifact.path`
    /// from the directory of [`trace_under`](Self::trace_under), or else from the working directory.
    ///
    /// Fails only if the path has neither a file nor an envelope, or cannot be looked up.
    pub fn verify(&self, payload: &Path, now: SystemTime) -> Result<Verdict, Error> {
        self.verify_one_of_many(payload, now, &mut Listings::default())
    }

    pub(crate) fn verify_one_of_many(
        &self,
        path: &Path,
        now: SystemTime,
        listings: &mut Listings,
    ) -> Result<Verdict, Error> {
        // A shell's `*` names the signatures too.
        let signed_envelope = if self.signers.is_some() { sidecar::envelope_signed_by(path) } else { None };
        let path = signed_envelope.as_deref().unwrap_or(path);
        let pairing = if sidecar::is_envelope(path) {
            Pairing::of_envelope(path, &self.project_root, self.key.as_ref(), listings)
        } else {
            self.pair(path)
        };
        let absent =
            || Problem::with(path, "is no file, and has no envelope").hint("name a payload or its envelope");
        let pairing = pairing.and_then(|pairing| pairing.ok_or_else(absent));
        Ok(self.judge(&pairing?, now))
    }

    /// None if there is neither a file nor an envelope.
    pub(crate) fn pair(&self, payload: &Path) -> Result<Option<Pairing>, Problem> {
        Pairing::of_payload(payload, self.key.as_ref())
    }

    pub(crate) fn judge(&self, pairing: &Pairing, now: SystemTime) -> Verdict {
        let sidecar = pairing.pair.as_ref().map(|pair| &pair.sidecar);
        let envelope = sidecar.map_or(&Value::Null, |sidecar| &sidecar.parts.value);
        let envelope_path = pairing.pair.as_ref().map(|pair| &pair.envelope_path);
        let (code, mut faults, file) = match self.steps(pairing) {
            Finding::None => (None, Vec::new(), None),
            Finding::InEnvelope(code, faults) => (Some(code), faults, envelope_path),
            Finding::InPayload(code, faults) => (Some(code), faults, None),
        };
        let unlisted = faults.iter().skip(MAX_CAUSES).map(Fault::count).sum();
        faults.truncate(MAX_CAUSES);
        if let Some(sidecar) = sidecar.filter(|sidecar| sidecar.valid.is_some() && file.is_some()) {
            Outline::locate(&sidecar.bytes, Syntax::Json, &mut faults);
        }
        let advisory = code.filter(|code| *code == EclCode::ContextOverBudget && !self.is_strict);
        let code = code.filter(|_| advisory.is_none());
        let (outcome, happening) = match (code, sidecar) {
            (Some(_), _) => (Outcome::Fail, Some(EventKind::VerifyFail)),
            (None, Some(_)) => (Outcome::Pass, Some(EventKind::VerifyPass)),
            (None, None) => (Outcome::Skipped, None),
        };
        let receiver = self.agent.as_ref().map_or_else(|| envelope["to"].clone(), |agent| json!(agent));
        let mut untraced = None;
        if self.is_traced
            && let Some(happening) = happening
        {
            let verify_failure_code = code.map(|code| code.to_string());
            let event =
                Event { to: label(&receiver), verify_failure_code, ..Event::new(happening, envelope, now) };
            untraced = event.append(&self.project_root).err();
        }
        let cause = |fault: &Fault| Cause {
            pointer: file.map(|_| fault.full_pointer()),
            message: sentence::placed_reason(fault),
        };
        Verdict {
            payload: pairing.path.to_string_lossy().into(),
            envelope: envelope_path.map(|path| path.to_string_lossy().into()),
            outcome,
            code,
            causes: faults.iter().map(cause).collect(),
            advisories: Vec::from_iter(advisory),
            problems: faults
                .into_iter()
                .map(|fault| Problem::new(file.unwrap_or(&pairing.path), fault))
                .collect(),
            unlisted,
            sender: or_unknown(&envelope["from"]["eidolon"]).into(),
            receiver: or_unknown(&receiver["eidolon"]).into(),
            untraced,
        }
    }

    fn steps(&self, pairing: &Pairing) -> Finding {
        match &pairing.pair {
            None if self.needs_envelope => {
                let expected = text::path(sidecar::name_for(pairing.path.file_stem().unwrap_or_default()));
                let fault = Fault::new("", "has no envelope, and one is required");
                Finding::InPayload(
                    EclCode::SchemaInvalid,
                    vec![fault.hint(format!("{expected} is missing, or is another file's"))],
                )
            }
            None => Finding::None,
            Some(pair) => match &pair.sidecar.valid {
                None => Finding::InEnvelope(CODES.root, pair.sidecar.parts.faults.clone()),
                Some(envelope) => self.steps_of_valid(&pairing.path, pair, envelope),
            },
        }
    }

    fn steps_of_valid(&self, path: &Path, pair: &Pair, envelope: &Valid<Envelope>) -> Finding {
        let unreadable = |error: &fs::Error| {
            let fault = Fault::new("", error.to_string()).hint(error.remedy());
            Finding::InPayload(EclCode::IntegrityMismatch, vec![fault])
        };
        let file = match &pair.payload {
            PayloadFile::Open(file) => file,
            PayloadFile::Unusable(error) => return unreadable(error),
            PayloadFile::NotFound => {
                let fault = payload::missing(&envelope.artifact.path);
                return Finding::InEnvelope(EclCode::IntegrityMismatch, vec![fault]);
            }
        };
        let claims = Claims::of(envelope);
        let checked = match integrity::check(file, &claims, self.key.as_ref()) {
            Ok(checked) => checked,
            Err(error) => return unreadable(&error),
        };
        let mut faults = Vec::from_iter(checked.faults.into_iter().map(|fault| about(path, pair, fault)));
        if self.needs_hmac {
            faults.extend(claims.lacks_hmac());
        }
        if let Some(signers) = &self.signers {
            faults.extend(signature::fault(signers, &pair.folder, &pair.sidecar));
        }
        if !faults.is_empty() {
            return Finding::InEnvelope(EclCode::IntegrityMismatch, faults);
        }

        let built_in;
        let contracts = match &self.contracts {
            Some(contracts) => contracts,
            None => {
                built_in = Contracts::built_in();
                &built_in
            }
        };
        match self.contract(envelope, &claims, contracts) {
            Finding::None if self.is_strict => {
                let payload = HashedPayload { path, file, sha256: &checked.sha256 };
                self.strict_steps(&pair.sidecar.parts.value, &claims, &payload, contracts)
            }
            finding => finding,
        }
    }

    fn contract(&self, envelope: &Valid<Envelope>, claims: &Claims<'_>, contracts: &Contracts) -> Finding {
        if let Some(agent) = self.agent.as_ref().filter(|agent| agent.eidolon != envelope.to.eidolon) {
            let fault = Fault::new("/to/eidolon", format!("is not the receiver, {}", agent.eidolon));
            let fault =
                fault.found(text::brief(&envelope.to.eidolon)).hint("pass --receiver or --any-receiver");
            return Finding::InEnvelope(EclCode::UndeclaredEdge, vec![fault]);
        }
        for fault in contracts.check(claims) {
            if let Some(code) = fault.code.code() {
                return Finding::InEnvelope(code, vec![fault.code(code).convert()]);
            }
        }
        Finding::None
    }

    /// The contract's own budget has been checked with the rest of the contract.
    fn strict_steps(
        &self,
        envelope: &Value,
        claims: &Claims<'_>,
        payload: &HashedPayload<'_>,
        contracts: &Contracts,
    ) -> Finding {
        if let Some(fault) = claims.over_own_budget() {
            return Finding::InEnvelope(EclCode::ContextOverBudget, vec![fault]);
        }
        let contract = contracts.of_claims(claims);
        let missing =
            contract.map(|contract| strict::missing_sections(payload, claims, contract)).unwrap_or_default();
        if !missing.is_empty() {
            return Finding::InPayload(EclCode::MissingRequiredSection, missing);
        }
        // With signers, the signature has been checked by now.
        if self.signers.is_none()
            && let Some(fault) = strict::unproven_trust(claims, contract)
        {
            return Finding::InEnvelope(EclCode::IntegrityMismatch, vec![fault]);
        }
        let unexplained = strict::unexplained_refusal(envelope);
        if unexplained.is_empty() {
            Finding::None
        } else {
            Finding::InEnvelope(EclCode::SchemaInvalid, unexplained)
        }
    }
}

/// Names the file whose digest was found, which need not be the one that the envelope describes.
fn about(path: &Path, pair: &Pair, fault: Fault) -> Fault {
    let Some(digest) = fault.found.clone() else { return fault };
    let name = path.file_name().unwrap_or_default();
    let fault = fault.found(format!("{digest} for {}", text::path(name)));
    match pair.sidecar.named().filter(|named| *named != name) {
        Some(named) => {
            let hint = fault.hint.clone().unwrap_or_default();
            fault.hint(format!(
                "{hint}; note that `artifact.path` names {}",
                text::brief(&named.to_string_lossy())
            ))
        }
        None => fault,
    }
}
