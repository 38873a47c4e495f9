//! Writes the envelope for a payload, and only one that a receiver would take.
//!
//! A problem with an empty file name is about the envelope being drafted.

mod draft;
mod place;
mod signature;

use std::io::ErrorKind;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

pub use draft::{EnvelopeDraft, ids_of};
use place::place;
use serde_json::{Value, json};
use signature::SignatureUpdate;

use super::claims::Claims;
use super::contracts::Breach;
use super::integrity::{self, Measured};
use super::sidecar::{self, ENVELOPE_LIMITS, Sidecar};
use super::trace::{Event, EventKind};
use super::{Contracts, Error, HmacKey};
use crate::fs::{self, Dir, OpenFile, Staged};
use crate::json::{Fault, Label, Outline, Problem, Source, Syntax, text};
use crate::sign::SigningKey;
use crate::wire::envelope::{Envelope, IntegrityMethod, MAX_PAYLOAD_BYTES};
use crate::wire::validators::ADVICE;
use crate::wire::{PartialDocument, Valid};

/// A payload, open, and the place for its envelope.
pub struct Sealer<'a> {
    payload: &'a Path,
    dir: Dir,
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
    pub warnings: Vec<Fault>,
    bytes: Vec<u8>,
    signature: Option<String>,
}

impl<'a> Sealer<'a> {
    pub fn new(payload: &'a Path, contracts: &'a Contracts) -> Result<Self, Problem> {
        let unusable = |error: fs::Error| Problem::with(payload, &error).hint(error.remedy());
        let name = payload.file_name().ok_or(fs::Error::NotRegular).map_err(unusable)?;
        if sidecar::without_suffix(name).is_some() {
            return Err(Problem::with(payload, "is an envelope").hint("name the payload that it describes"));
        }
        let dir = Dir::following_links(fs::folder_of(payload)).map_err(unusable)?;
        let file = dir.open_regular(name, MAX_PAYLOAD_BYTES).map_err(unusable)?;
        let (target, existing) = place(&dir, payload, &file).map_err(|owner| {
            let message = format!("would take the envelope of {}", text::path(owner));
            Problem::with(payload, message).hint("rename one of the two files")
        })?;
        Ok(Self { payload, dir, file, target: payload.with_file_name(target), existing, contracts })
    }

    /// A new envelope, with an HMAC if there is a key. `force` lets it replace an existing one.
    pub fn draft(
        &self,
        draft: EnvelopeDraft,
        key: Option<&HmacKey>,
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
    pub fn refresh(&self, key: Option<&HmacKey>) -> Result<Sealed, Vec<Problem>> {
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

    fn measure(&self, key: Option<&HmacKey>) -> Result<Measured, Problem> {
        integrity::measure(&self.file, key)
            .map_err(|error| Problem::with(self.payload, &error).hint(error.remedy()))
    }

    /// Reads the bytes back as a receiver would.
    fn accept(&self, bytes: Vec<u8>) -> Result<Sealed, Vec<Fault>> {
        let (parts, envelope) = PartialDocument::read::<Envelope>(&bytes, Syntax::Json, ENVELOPE_LIMITS);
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
        Ok(Sealed { path: self.target.clone(), envelope, warnings, bytes, signature: None })
    }

    fn warnings(&self, envelope: &Value, claims: &Claims<'_>, undeclared: Option<Fault>) -> Vec<Fault> {
        let about_absence =
            |fault: &Fault| ["/edge_origin", "/context_delta"].contains(&fault.pointer.as_str());
        let mut faults = Vec::from_iter(undeclared);
        faults.extend(ADVICE.faults(envelope).into_iter().filter(|fault| !about_absence(fault)));
        let most = self.contracts.of_claims(claims).and_then(|contract| contract.budget());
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
        if let Some(old) = &self.existing {
            faults.extend(change_of_hmac(&old.claims(), claims));
        }
        faults
    }

    /// Writes the envelope and its `emit` event, or neither, and then writes or removes its signature.
    /// The envelope's path may change.
    pub fn write(
        &self,
        sealed: &mut Sealed,
        project_root: Option<&Path>,
        now: SystemTime,
    ) -> Result<(), Problem> {
        let (staged, planned_path) = (sealed.stage()?, sealed.path.clone());
        let mut update = SignatureUpdate::prepare(&sealed.path, sealed.signature.as_deref())?;
        let event = sealed.emit_event(now);
        let appended = project_root.map(|project_root| event.append(project_root)).transpose()?;
        let written = self.put_in_place(staged, sealed);
        if written.is_err()
            && let Some(appended) = appended
        {
            appended.undo();
        }
        written?;

        // A kill here leaves the old signature, which does not match a changed envelope.
        if sealed.path != planned_path {
            update = SignatureUpdate::prepare(&sealed.path, sealed.signature.as_deref())?;
        }
        if update.apply()? {
            let fault = Fault::new("", "is not signed now: its old signature was removed");
            sealed.warnings.push(fault.hint("pass --sign KEY to sign it again"));
        }
        Ok(())
    }

    fn put_in_place(&self, staged: Staged, sealed: &mut Sealed) -> Result<(), Problem> {
        let mut written = if self.existing.is_some() { staged.replace() } else { staged.create() };
        // A sibling that is being sealed at the same time may have taken the name that the two share.
        if written.as_ref().is_err_and(|error| error.kind() == ErrorKind::AlreadyExists)
            && let Ok((free, None)) = place(&self.dir, self.payload, &self.file)
        {
            sealed.path.set_file_name(free);
            written = sealed.stage()?.create();
        }
        written.map_err(|error| Source::unwritable(&sealed.path, &error))
    }
}

/// A warning if a receiver who holds the old envelope's key would no longer accept the new HMAC.
fn change_of_hmac(old: &Claims<'_>, new: &Claims<'_>) -> Option<Fault> {
    if old.method != Some(IntegrityMethod::HmacSha256) {
        return None;
    }
    if new.method == Some(IntegrityMethod::Sha256) {
        let fault = Fault::new("/integrity/method", "was an HMAC, and is now a plain digest");
        return Some(fault.hint("pass --hmac to give it an HMAC again"));
    }
    let message = if old.value.is_none() || old.value == new.value {
        return None;
    } else if old.sha256 == new.sha256 {
        "is now an HMAC under another key: the payload is the same, and the HMAC is not"
    } else if old.repeats_hmac() && old.size == new.size {
        "may now be an HMAC under another key: the payload's size is the same, and the HMAC is not"
    } else {
        return None;
    };
    let hint =
        "see that ECL_HMAC_KEY is the key that the receiver holds; if not, seal it again with that key";
    Some(Fault::new("/integrity/value", message).hint(hint))
}

impl Sealed {
    pub fn sign(&mut self, key: &SigningKey) -> Result<(), Error> {
        self.signature = Some(key.sign(&self.bytes)?);
        Ok(())
    }

    fn stage(&self) -> Result<Staged, Problem> {
        Staged::new(&self.path, &self.bytes).map_err(|error| Source::unwritable(&self.path, &error))
    }

    fn emit_event(&self, now: SystemTime) -> Event {
        let Envelope { context_delta, trace, .. } = &*self.envelope;
        Event {
            context_tokens: context_delta.as_ref().and_then(|context| context.tokens_used),
            model: Some(text::clip(&trace.model, 128)),
            tier: Some(trace.tier.to_string()),
            ..Event::new(EventKind::Emit, &json!(*self.envelope), now)
        }
    }
}
