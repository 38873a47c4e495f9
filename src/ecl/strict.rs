//! What ECL demands of a receiver, and only a strict one checks. `incoming` and `audit` share these rules.

use std::path::Path;

use serde_json::Value;

use super::claims::Claims;
use crate::evidence::sections::{self, MAX_MARKUP};
use crate::fs::{self, Keep, Measurement, OpenFile};
use crate::json::{self, Fault, text};
use crate::wire::advice;
use crate::wire::common::{Gate, TrustLevel};
use crate::wire::contract::{Contract, MAX_MARKDOWN_BYTES};
use crate::wire::envelope::IntegrityMethod;
use crate::wire::validators::ADVICE;

/// A payload whose digest has been taken.
pub struct HashedPayload<'a> {
    pub path: &'a Path,
    pub file: &'a OpenFile,
    pub sha256: &'a str,
}

/// The faults of a `.md` payload that lacks a section of its contract. They read on from the payload's name.
pub fn missing_sections(payload: &HashedPayload<'_>, claims: &Claims<'_>, contract: &Contract) -> Vec<Fault> {
    let names = claims.kind.map(|kind| contract.required_sections(kind)).unwrap_or_default();
    // The envelope's name for it counts too, or renaming a signed payload would switch this check off.
    let is_markdown =
        has_md_extension(payload.path) || claims.path.map(Path::new).is_some_and(has_md_extension);
    if names.is_empty() || !is_markdown {
        return Vec::new();
    }
    let unsearchable = |why: &str, hint: &str| {
        vec![Fault::new("", format!("cannot be searched for its required sections: it {why}")).hint(hint)]
    };
    let bytes = match read(payload) {
        Ok(bytes) => bytes,
        Err(error) => return unsearchable(&error.to_string(), error.remedy()),
    };
    let markdown = match json::plain_text(&bytes) {
        Ok(markdown) => markdown,
        Err(fault) => return unsearchable(&fault.message, fault.hint.as_deref().unwrap_or_default()),
    };
    let Some(found) = sections::find(markdown, &names) else {
        return unsearchable(&format!("has more than {MAX_MARKUP} lines and markup characters"), "split it");
    };

    let hint = format!(
        "the contract from {} to {} requires that heading, with content under it",
        contract.from, contract.to
    );
    let mut faults = Vec::new();
    for (name, section) in names.iter().zip(found) {
        if let Some(message) = section.complaint(&format!("`{}`", text::brief(name))) {
            faults.push(Fault::new("", message).hint(&hint));
        }
    }
    faults
}

fn has_md_extension(path: &Path) -> bool {
    path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("md"))
}

/// The very bytes that have the digest.
fn read(payload: &HashedPayload<'_>) -> Result<Vec<u8>, fs::Error> {
    payload.file.stat().at_most(MAX_MARKDOWN_BYTES)?;
    match payload.file.measure(Keep::UpTo(MAX_MARKDOWN_BYTES))? {
        Measurement { sha256, bytes: Some(bytes), .. } if sha256.to_string() == payload.sha256 => Ok(bytes),
        _ => Err(fs::Error::Changed),
    }
}

/// The fault of an envelope that calls for high trust and has only a plain digest. A signature that was
/// checked makes up for it.
pub fn unproven_trust(claims: &Claims<'_>, contract: Option<&Contract>) -> Option<Fault> {
    if claims.method != Some(IntegrityMethod::Sha256) {
        return None;
    }
    let source = match (claims.trust_level, contract.and_then(|contract| contract.trust_level)) {
        (Some(TrustLevel::High), _) => "the envelope",
        (None, Some(TrustLevel::High)) => "its contract",
        _ => return None,
    };
    let message = format!("is a plain `sha256` with no checked signature, and {source} calls for high trust");
    let hint = "have the sender seal it with --hmac, or with --sign while you pass --signers";
    Some(Fault::new("/integrity/method", message).hint(hint))
}

/// The faults of a `REFUSE` or an `ESCALATE` that does not say why, or how the work can go on.
pub fn unexplained_refusal(envelope: &Value) -> Vec<Fault> {
    let mut faults = ADVICE.faults(envelope);
    faults.retain(|fault| advice::GATES.of(fault) == Some(Gate::X3));
    faults
}
