//! The public interface for sealing a payload. The work is done in `sealer.rs`.

use std::path::{Path, PathBuf};
use std::time::SystemTime;

use super::message::Message;
use super::prepared::PreparedEnvelope;
use super::sealer::Sealer;
use crate::diagnostic::{Error, ErrorKind, Problem};
use crate::ecl::{Contracts, HmacKey, parse_agent};
use crate::sign::SigningKey;
use crate::wire::envelope::{Agent, IntegrityMethod};

/// Writes the envelopes for one agent's payloads, as `handoff seal` does.
///
/// It starts with the built-in contracts, no key and no trace. It writes nothing that a known
/// contract forbids.
///
/// ```
/// use std::time::SystemTime;
///
/// use handoff_verify::ecl::{Message, Outcome, Performative, Receiver, Sender};
///
/// let project = tempfile::tempdir()?;
/// let payload = project.path().join("report.md");
/// std::fs::write(&payload, "The client retries twice.")?;
///
/// let key = b"a long random secret that both sides share";
/// let sender = Sender::named("atlas@1.5.0")?.key(key)?;
/// let message =
///     Message::new("apivr@3.1.0", "Report the retry paths")?.performative(Performative::Inform);
/// let sealed = sender.seal(&payload, &message, SystemTime::now())?;
/// assert!(sealed.path().ends_with("report.envelope.json"));
///
/// // After an edit, the envelope needs the new digests.
/// std::fs::write(&payload, "The client retries three times.")?;
/// sender.refresh(&payload, SystemTime::now())?;
/// let receiver = Receiver::named("apivr@3.1.0")?.key(key).require_hmac();
/// assert_eq!(
///     receiver.verify(&payload, SystemTime::now())?.outcome(),
///     Outcome::Pass
/// );
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Debug)]
#[non_exhaustive]
pub struct Sender {
    agent: Agent,
    contracts: Contracts,
    hmac_key: Option<HmacKey>,
    signing_key: Option<SigningKey>,
    trace_root: Option<PathBuf>,
    may_replace: bool,
}

/// An envelope that has been written.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Sealed {
    path: PathBuf,
    warnings: Vec<String>,
}

impl Sender {
    /// The sender `NAME@VERSION`.
    pub fn named(name_at_version: &str) -> Result<Self, Error> {
        Ok(Self {
            agent: parse_agent(name_at_version)?,
            contracts: Contracts::built_in(),
            hmac_key: None,
            signing_key: None,
            trace_root: None,
            may_replace: false,
        })
    }

    /// Replaces the built-in contracts.
    pub fn contracts(self, contracts: Contracts) -> Self {
        Self { contracts, ..self }
    }

    /// Gives each payload an HMAC under this key, instead of a plain digest. Fails if the key is
    /// empty.
    pub fn key(self, key: &[u8]) -> Result<Self, Error> {
        let empty = || Problem::general("the HMAC key is empty").kind(ErrorKind::InvalidKey);
        let key = HmacKey::new(key).ok_or_else(empty)?;
        Ok(Self {
            hmac_key: Some(key),
            ..self
        })
    }

    /// Also writes a signature beside each envelope. Without a signing key, an old signature is
    /// removed.
    pub fn sign_with(self, key: SigningKey) -> Self {
        Self {
            signing_key: Some(key),
            ..self
        }
    }

    /// Records each envelope in `.eidolons/.trace/` under this directory.
    pub fn trace_under(self, project_root: impl Into<PathBuf>) -> Self {
        Self {
            trace_root: Some(project_root.into()),
            ..self
        }
    }

    /// Lets [`Self::seal`] replace a payload's existing envelope, which is otherwise an error.
    pub fn replace_existing(self) -> Self {
        Self {
            may_replace: true,
            ..self
        }
    }

    /// Writes a new envelope beside the payload. `now` goes into the envelope and the trace.
    pub fn seal(
        &self,
        payload: &Path,
        message: &Message,
        now: SystemTime,
    ) -> Result<Sealed, Error> {
        let sealer = Sealer::new(payload, &self.contracts)?;
        let (from, key) = (self.agent.clone(), self.hmac_key.as_ref());
        let prepared = sealer.draft(from, message.0.clone(), key, self.may_replace, now);
        self.write(&sealer, prepared?, now)
    }

    /// Updates the digests and the size in the payload's existing envelope, and changes no other
    /// byte of it.
    ///
    /// Fails if the envelope is from another sender, or if only one of the two has an HMAC.
    pub fn refresh(&self, payload: &Path, now: SystemTime) -> Result<Sealed, Error> {
        let sealer = Sealer::new(payload, &self.contracts)?;
        let prepared = sealer.refresh(self.hmac_key.as_ref())?;
        let refuse = |why| {
            Err(Problem::with(&prepared.path, why)
                .hint("replace it with a new envelope")
                .into())
        };
        if prepared.envelope.from != self.agent {
            return refuse("is from another sender, or from another version of this one");
        }
        if self.hmac_key.is_some()
            && prepared.envelope.integrity.method != IntegrityMethod::HmacSha256
        {
            return refuse("has a plain digest, and refreshing cannot turn that into an HMAC");
        }
        self.write(&sealer, prepared, now)
    }

    fn write(
        &self,
        sealer: &Sealer<'_>,
        mut prepared: PreparedEnvelope,
        now: SystemTime,
    ) -> Result<Sealed, Error> {
        if let Some(key) = &self.signing_key {
            prepared.sign(key)?;
        }
        sealer.write(&mut prepared, self.trace_root.as_deref(), now)?;
        let PreparedEnvelope { path, warnings, .. } = prepared;
        let mut warnings: Vec<_> = warnings
            .into_iter()
            .map(|fault| Problem::new(&path, fault).to_string())
            .collect();
        if let Some(fault) = self.hmac_key.as_ref().and_then(HmacKey::weakness) {
            warnings.push(Problem::new("the HMAC key", fault).to_string());
        }
        Ok(Sealed { path, warnings })
    }
}

impl Sealed {
    /// The path of the envelope.
    pub fn path(&self) -> &Path {
        &self.path
    }

    /// What a receiver or an audit may object to, such as a short key or an edge without a known
    /// contract.
    pub fn warnings(&self) -> &[String] {
        &self.warnings
    }
}
