//! Prepares the envelope for a payload, checks it as a receiver would, and writes it.

use std::io;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use serde_json::json;

use super::draft::EnvelopeDraft;
use super::place::{self, Placement};
use super::prepared::PreparedEnvelope;
use super::signature::SignatureUpdate;
use super::warnings;
use crate::diagnostic::{Error, ErrorKind, Fault, Label, Problem, Setting, text};
use crate::document::{Outline, Source, Syntax};
use crate::ecl::claims::Claims;
use crate::ecl::contracts::Breach;
use crate::ecl::integrity::{self, Measured};
use crate::ecl::sidecar::{self, ENVELOPE_LIMITS, Sidecar};
use crate::ecl::strict::HashedPayload;
use crate::ecl::{Contracts, HmacKey};
use crate::os::fs::{self, Dir, OpenFile, Staged};
use crate::wire::PartialDocument;
use crate::wire::envelope::{Agent, Envelope, MAX_PAYLOAD_BYTES, at};

/// An open payload, and the path that its envelope will have.
pub struct Sealer<'a> {
    payload: &'a Path,
    dir: Dir,
    file: OpenFile,
    target: PathBuf,
    /// The envelope that is at `target` now.
    existing: Option<Sidecar>,
    contracts: &'a Contracts,
}

impl<'a> Sealer<'a> {
    pub fn new(payload: &'a Path, contracts: &'a Contracts) -> Result<Self, Problem> {
        let unusable = |error| Problem::unusable(payload, &error);
        let name = payload
            .file_name()
            .ok_or(fs::Error::NotRegular)
            .map_err(unusable)?;
        if sidecar::without_suffix(name).is_some() {
            return Err(
                Problem::with(payload, "is an envelope").hint("name the payload that it describes")
            );
        }
        let dir = Dir::following_links(fs::directory_of(payload)).map_err(unusable)?;
        let file = dir
            .open_regular(name, MAX_PAYLOAD_BYTES)
            .map_err(unusable)?;
        let (target, existing) = match place::choose(&dir, payload, &file) {
            Placement::Free { name } => (name, None),
            Placement::Existing(sidecar) => (sidecar.name.clone(), Some(*sidecar)),
            Placement::TakenBy { sibling } => {
                let message = format!("would take the envelope of {}", text::path(sibling));
                return Err(Problem::with(payload, message).hint("rename one of the two files"));
            }
        };
        Ok(Self {
            payload,
            dir,
            file,
            target: payload.with_file_name(target),
            existing,
            contracts,
        })
    }

    /// A new envelope, with an HMAC if there is a key. `force` lets it replace an existing one.
    pub fn draft(
        &self,
        from: Agent,
        draft: EnvelopeDraft,
        key: Option<&HmacKey>,
        force: bool,
        now: SystemTime,
    ) -> Result<PreparedEnvelope, Error> {
        if self.existing.is_some() && !force {
            let hint = "refresh its digests, or replace it";
            return Err(Problem::with(&self.target, "already exists")
                .kind(ErrorKind::AlreadyExists)
                .hint(hint)
                .setting(Setting::RefreshOrReplace)
                .into());
        }
        let contract = self.contracts.of_edge(&from.eidolon, &draft.to.eidolon);
        let envelope = draft.envelope(from, self.payload, self.measure(key)?, contract, now)?;
        let prepared = self.read_back(text::document(&envelope).into_bytes());
        prepared.map_err(Error::in_draft)
    }

    /// Prepares the existing envelope with the payload's current digests and size. Every other byte
    /// is kept.
    pub fn refresh(&self, key: Option<&HmacKey>) -> Result<PreparedEnvelope, Error> {
        let Some(old) = &self.existing else {
            let hint = "seal it with a new envelope; or if siblings share an envelope, name this \
                        file in its `artifact.path`";
            return Err(
                Problem::with(&self.target, "is missing, so there is nothing to refresh")
                    .kind(ErrorKind::NotFound)
                    .hint(hint)
                    .into(),
            );
        };
        let refuse = |faults| Error::from(Source::json(&self.target, &*old.bytes).problems(faults));
        let is_object = old.document.value.is_object();
        let outline = is_object.then(|| Outline::new(&old.bytes, Syntax::Json));
        let Some(outline) = outline.flatten() else {
            return Err(refuse(old.document.faults.clone()));
        };
        let is_hmac = old.claims().is_hmac();
        if is_hmac && key.is_none() {
            return Err(refuse(vec![integrity::missing_key()]));
        }
        let measured = self.measure(key.filter(|_| is_hmac))?;
        let edits = [
            (at::artifact::SHA256, json!(measured.sha256)),
            (at::artifact::SIZE_BYTES, json!(measured.size)),
            (at::integrity::VALUE, json!(measured.value)),
        ];
        // Faults get their positions in the file as it is now, not as it would be after the edit.
        let prepared = self.read_back(outline.replace(&old.bytes, &edits));
        prepared.map_err(|faults| refuse(faults.into_iter().map(|fault| fault.at(None)).collect()))
    }

    fn measure(&self, key: Option<&HmacKey>) -> Result<Measured, Problem> {
        integrity::measure(&self.file, key).map_err(|error| Problem::unusable(self.payload, &error))
    }

    /// Checks the new envelope's bytes as a receiver would.
    fn read_back(&self, bytes: Vec<u8>) -> Result<PreparedEnvelope, Vec<Fault>> {
        let (document, envelope) =
            PartialDocument::read::<Envelope>(&bytes, Syntax::Json, ENVELOPE_LIMITS);
        let envelope = envelope.ok_or_else(|| document.faults.clone())?;
        let claims = Claims::of(&envelope);
        // The receiver may hold a contract that we were not given.
        let mut warnings = Vec::new();
        let mut faults = Vec::new();
        for breach in self.contracts.check(&claims) {
            match breach.code {
                Breach::Edge => warnings.push(breach.code(Label::None)),
                _ => faults.push(breach.code(Label::None)),
            }
        }
        if faults.is_empty() {
            faults.extend(claims.over_own_budget());
        }
        if !faults.is_empty() {
            return Err(faults);
        }
        let old = self.existing.as_ref().map(Sidecar::claims);

        warnings.extend(warnings::find(
            &document.value,
            &claims,
            old,
            self.contracts.of_claims(&claims),
            self.payload,
        ));
        let payload = HashedPayload {
            path: self.payload,
            file: &self.file,
            sha256: &envelope.artifact.sha256,
        };
        warnings.extend(warnings::of_strict_receiver(
            &document.value,
            &claims,
            &payload,
            self.contracts,
        ));
        let unproven_trust = warnings::unproven_trust(&claims, self.contracts.of_claims(&claims));
        Ok(PreparedEnvelope {
            path: self.target.clone(),
            envelope,
            warnings,
            unproven_trust,
            bytes,
            signature: None,
        })
    }

    /// Writes the envelope together with its `emit` event in the trace, then writes or removes its
    /// signature. If the first step fails, neither is written. `sealed.path` changes if a
    /// sibling has just taken that name.
    pub fn write(
        &self,
        prepared: &mut PreparedEnvelope,
        project_root: Option<&Path>,
        now: SystemTime,
    ) -> Result<(), Problem> {
        let staged = prepared.stage()?;
        let planned_path = prepared.path.clone();
        let mut update = SignatureUpdate::prepare(&prepared.path, prepared.signature.as_deref())?;
        let event = prepared.emit_event(now);
        let appended = project_root
            .map(|project_root| event.append(project_root))
            .transpose()?;
        let written = self.put_in_place(staged, prepared);
        if written.is_err()
            && let Some(appended) = appended
        {
            appended.undo();
        }
        written?;

        if prepared.signature.is_none() {
            prepared.warnings.extend(prepared.unproven_trust.take());
        }

        // A kill here leaves the old signature, which does not match a changed envelope.
        if prepared.path != planned_path {
            update = SignatureUpdate::prepare(&prepared.path, prepared.signature.as_deref())?;
        }
        if update.apply()? {
            let fault = Fault::new("", "is not signed now: its old signature was removed");
            prepared.warnings.push(
                fault
                    .hint("sign it again")
                    .setting(Setting::SealWithSignature),
            );
        }
        Ok(())
    }

    fn put_in_place(&self, staged: Staged, prepared: &mut PreparedEnvelope) -> Result<(), Problem> {
        let mut written = if self.existing.is_some() {
            staged.replace()
        } else {
            staged.create()
        };
        // A sibling that is being sealed at the same time may have taken the name that the two
        // share.
        if written
            .as_ref()
            .is_err_and(|error| error.kind() == io::ErrorKind::AlreadyExists)
            && let Placement::Free { name } = place::choose(&self.dir, self.payload, &self.file)
        {
            prepared.path.set_file_name(name);
            written = prepared.stage()?.create();
        }
        written.map_err(|error| Problem::unwritable(&prepared.path, &error))
    }
}
