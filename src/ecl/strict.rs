//! The rules of ECL that only a strict receiver enforces. `incoming` and `audit` both use them.

use std::path::Path;

use serde_json::Value;

use super::claims::Claims;
use crate::diagnostic::{Fault, Setting, text};
use crate::document;
use crate::document::{MAX_MARKUP, sections};
use crate::os::fs::{self, Keep, Measurement, OpenFile};
use crate::wire::advice;
use crate::wire::common::{Gate, TrustLevel};
use crate::wire::contract::{Contract, MAX_MARKDOWN_BYTES};
use crate::wire::envelope::{IntegrityMethod, at};
use crate::wire::validators::ADVICE;

/// A payload whose digest has been taken.
pub struct HashedPayload<'a> {
    pub path: &'a Path,
    pub file: &'a OpenFile,
    pub sha256: &'a str,
}

/// Returns a fault for each section that the contract requires and a `.md` payload lacks.
pub fn missing_sections(
    payload: &HashedPayload<'_>,
    claims: &Claims<'_>,
    contract: &Contract,
) -> Vec<Fault> {
    let names = claims
        .kind
        .map(|kind| contract.required_sections(kind))
        .unwrap_or_default();
    // The envelope's name for it counts too, or renaming a signed payload would switch this check
    // off.
    let is_markdown =
        has_md_extension(payload.path) || claims.path.map(Path::new).is_some_and(has_md_extension);
    if names.is_empty() || !is_markdown {
        return Vec::new();
    }
    let unsearchable = |why: &str, hint: &str| {
        vec![
            Fault::new(
                "",
                format!("cannot be searched for its required sections: it {why}"),
            )
            .hint(hint),
        ]
    };
    let bytes = match read(payload) {
        Ok(bytes) => bytes,
        Err(error) => return unsearchable(&error.to_string(), error.remedy()),
    };
    let markdown = match document::plain_text(&bytes) {
        Ok(markdown) => markdown,
        Err(fault) => {
            return unsearchable(&fault.message, fault.hint.as_deref().unwrap_or_default());
        }
    };
    let Some(found) = sections::find(markdown, &names) else {
        return unsearchable(
            &format!("has more than {MAX_MARKUP} lines and markup characters"),
            "split it",
        );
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
    path.extension()
        .is_some_and(|extension| extension.eq_ignore_ascii_case("md"))
}

/// Reads the payload again, and fails unless it still has the digest that was verified.
fn read(payload: &HashedPayload<'_>) -> Result<Vec<u8>, fs::Error> {
    payload.file.stat().at_most(MAX_MARKDOWN_BYTES)?;
    match payload.file.measure(Keep::UpTo(MAX_MARKDOWN_BYTES))? {
        Measurement {
            sha256,
            bytes: Some(bytes),
            ..
        } if sha256.to_string() == payload.sha256 => Ok(bytes),
        _ => Err(fs::Error::Changed),
    }
}

/// Returns a fault if high trust is required and the envelope has only a plain digest. The caller
/// skips this if it has checked a signature.
pub fn unproven_trust(claims: &Claims<'_>, contract: Option<&Contract>) -> Option<Fault> {
    if claims.method != Some(IntegrityMethod::Sha256) {
        return None;
    }
    let source = match (
        claims.trust_level,
        contract.and_then(|contract| contract.trust_level),
    ) {
        (Some(TrustLevel::High), _) => "the envelope",
        (None, Some(TrustLevel::High)) => "its contract",
        _ => return None,
    };
    let message =
        format!("is a plain `sha256` with no checked signature, and {source} calls for high trust");
    let hint = "have the sender use an HMAC, or a signature that you check";
    Some(
        Fault::new(at::integrity::METHOD, message)
            .hint(hint)
            .setting(Setting::SealWithHmacOrSignature),
    )
}

/// Returns the faults under the advice schema that fail a strict receiver, such as a `REFUSE` that
/// does not say why.
pub fn binding_advice(envelope: &Value) -> Vec<Fault> {
    let mut faults = ADVICE.faults(envelope);
    faults.retain(|fault| advice::GATES.of(fault).is_some_and(Gate::fails_if_strict));
    faults
}
