//! Writes the envelope for a payload, and only one that a receiver would take.
//!
//! A problem with an empty file name is about the envelope being drafted.

mod draft;
mod place;

use std::path::{Path, PathBuf};
use std::time::SystemTime;

pub use draft::{Draft, ids_of};
use place::place;
use serde_json::{Value, json};

use super::claims::Claims;
use super::contracts::Breach;
use super::integrity::{self, Measured};
use super::sidecar::{self, ENVELOPE_LIMITS, Sidecar};
use super::trace::{Event, Happening};
use super::{Contracts, Key};
use crate::fs::{self, Dir, OpenFile, Staged};
use crate::json::{Fault, Label, Outline, Problem, Source, Syntax, text};
use crate::wire::envelope::{Envelope, IntegrityMethod, MAX_PAYLOAD_BYTES};
use crate::wire::validators::ADVICE;
use crate::wire::{Parts, Valid};

/// A payload, open, and the place for its envelope.
pub struct Sealer<'a> {
    payload: &'a Path,
    file: OpenFile,
    target: PathBuf,
    existing: Option<Sidecar>,
    contracts: &'a Contracts,
}

/// An envelope that passed every check, and is not written yet.
pub struct Sealed {
    pub path: PathBuf,
    pub envelope: Valid<Envelope>,
    /// What a receiver or an audit may object to.
    pub warnings: Vec<String>,
    bytes: Vec<u8>,
    replaces: bool,
}

impl<'a> Sealer<'a> {
    pub fn new(payload: &'a Path, contracts: &'a Contracts) -> Result<Self, Problem> {
        let unusable = |error: fs::Error| Problem::with(payload, &error).hint(error.remedy());
        let name = payload.file_name().ok_or(fs::Error::NotRegular).map_err(unusable)?;
        if sidecar::less_suffix(name).is_some() {
            return Err(Problem::with(payload, "is an envelope").hint("name the payload that it describes"));
        }
        let dir = Dir::following_links(fs::folder_of(payload)).map_err(unusable)?;
        let file = dir.open_regular(name, MAX_PAYLOAD_BYTES).map_err(unusable)?;
        let (target, existing) = place(&dir, payload, &file).map_err(|owner| {
            let message = format!("would take the envelope of {}", text::path(owner));
            Problem::with(payload, message).hint("rename one of the two files")
        })?;
        Ok(Self { payload, file, target: payload.with_file_name(target), existing, contracts })
    }

    /// A new envelope, signed if there is a key. `force` lets it replace an existing one.
    pub fn draft(
        &self,
        draft: Draft,
        key: Option<&Key>,
        force: bool,
        now: SystemTime,
    ) -> Result<Sealed, Vec<Problem>> {
        if self.existing.is_some() && !force {
            let hint = "pass --refresh to update its digests, or --force to replace it";
            return Err(Problem::with(&self.target, "already exists").hint(hint).into());
        }
        let contract =
            self.contracts.of_edge(&draft.from.eidolon, &draft.to.eidolon).map(|contract| &**contract);
        let envelope = draft.envelope(self.payload, self.measure(key)?, contract, now)?;
        let sealed = self.accept(text::document(&envelope).into_bytes());
        sealed.map_err(|faults| faults.into_iter().map(|fault| Problem::new("", fault)).collect())
    }

    /// The existing envelope with the payload's digests and size, and every other byte kept.
    pub fn refresh(&self, key: Option<&Key>) -> Result<Sealed, Vec<Problem>> {
        let Some(old) = &self.existing else {
            let hint = "seal it without --refresh; or if siblings share an envelope, name this file in its `artifact.path`";
            return Err(Problem::with(&self.target, "is missing, so there is nothing to refresh")
                .hint(hint)
                .into());
        };
        // Positions are those in the file as it is, not as it would have been.
        let refuse = |faults: Vec<Fault>| {
            let source = Source { name: self.target.clone(), bytes: old.bytes.clone(), syntax: Syntax::Json };
            source.problems(faults)
        };
        let outline = old.parts.value.is_object().then(|| Outline::new(&old.bytes, Syntax::Json)).flatten();
        let outline = outline.ok_or_else(|| refuse(old.parts.faults.clone()))?;
        let key = match old.claims().method {
            Some(IntegrityMethod::HmacSha256) => {
                Some(key.ok_or_else(|| refuse(vec![integrity::missing_key()]))?)
            }
            _ => None,
        };
        let Measured { size, sha256, value, .. } = self.measure(key)?;
        let fills = [
            ("/artifact/sha256", json!(sha256)),
            ("/artifact/size_bytes", json!(size)),
            ("/integrity/value", json!(value)),
        ];
        let fills = fills.map(|(pointer, value)| (pointer.to_owned(), value));
        let unplaced = |fault| Fault { position: None, ..fault };
        self.accept(outline.replace(&old.bytes, &fills))
            .map_err(|faults| refuse(faults.into_iter().map(unplaced).collect()))
    }

    fn measure(&self, key: Option<&Key>) -> Result<Measured, Problem> {
        integrity::measure(&self.file, key)
            .map_err(|error| Problem::with(self.payload, &error).hint(error.remedy()))
    }

    /// Reads the bytes back as a receiver would.
    fn accept(&self, bytes: Vec<u8>) -> Result<Sealed, Vec<Fault>> {
        let (parts, envelope) = Parts::read::<Envelope>(&bytes, Syntax::Json, ENVELOPE_LIMITS);
        let envelope = envelope.ok_or_else(|| parts.faults.clone())?;
        let claims = Claims::of(&envelope);
        let mut breaches = self.contracts.check(&claims);
        // The receiver may hold a contract that we were not given.
        let undeclared =
            breaches.pop_if(|fault| fault.code == Breach::Edge).map(|fault| fault.code(Label::None));
        let mut faults: Vec<_> = breaches.into_iter().map(|fault| fault.code(Label::None)).collect();
        if faults.is_empty() {
            faults.extend(claims.over_own_budget());
        }
        if !faults.is_empty() {
            return Err(faults);
        }
        let warnings = self.warnings(&parts.value, &claims, undeclared);
        let (path, replaces) = (self.target.clone(), self.existing.is_some());
        Ok(Sealed { path, envelope, warnings, bytes, replaces })
    }

    fn warnings(&self, envelope: &Value, claims: &Claims<'_>, undeclared: Option<Fault>) -> Vec<String> {
        let about_absence =
            |fault: &Fault| ["/edge_origin", "/context_delta"].contains(&fault.pointer.as_str());
        let mut faults = Vec::from_iter(undeclared);
        faults.extend(ADVICE.faults(envelope).into_iter().filter(|fault| !about_absence(fault)));
        let most =
            claims.from.zip(claims.to).and_then(|(from, to)| self.contracts.of_edge(from, to)?.budget());
        if let Some(most) = most.filter(|most| claims.token_budget > Some(*most)) {
            faults.push(Fault::new(
                "/context_delta/token_budget",
                format!("is above the contract's maximum, {most}"),
            ));
        }
        if claims.path.and_then(|path| Path::new(path).file_name()) != self.payload.file_name() {
            let fault = Fault::new("/artifact/path", format!("does not name {}", text::path(self.payload)));
            faults.push(fault.hint("correct it, or an audit may look for another payload"));
        }
        let was_signed = self
            .existing
            .as_ref()
            .is_some_and(|old| old.claims().method == Some(IntegrityMethod::HmacSha256));
        if was_signed && claims.method == Some(IntegrityMethod::Sha256) {
            faults.push(
                Fault::new("/integrity/method", "was an HMAC, and is now a plain digest")
                    .hint("pass --hmac to sign"),
            );
        }
        faults.into_iter().map(|fault| Problem::new(&self.target, fault).to_string()).collect()
    }
}

impl Sealed {
    /// Writes the envelope and its `emit` event, or neither.
    pub fn write(&self, project_root: Option<&Path>, now: SystemTime) -> Result<(), Problem> {
        let unwritable = |error| Source::unwritable(&self.path, &error);
        let staged = Staged::new(&self.path, &self.bytes).map_err(unwritable)?;
        let Envelope { context_delta, trace, .. } = &*self.envelope;
        let event = Event {
            context_tokens: context_delta.as_ref().and_then(|context| context.tokens_used),
            model: Some(text::clip(&trace.model, 128)),
            tier: Some(trace.tier.to_string()),
            ..Event::new(Happening::Emit, &json!(*self.envelope), now)
        };
        let appended = project_root.map(|project_root| event.append(project_root)).transpose()?;
        let written = if self.replaces { staged.replace() } else { staged.create() };
        written.inspect_err(|_| appended.into_iter().for_each(fs::Appended::undo)).map_err(unwritable)
    }
}
