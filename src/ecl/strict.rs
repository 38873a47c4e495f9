//! The rules of ECL that only a strict receiver enforces. `incoming`, `audit` and `seal` all use
//! them.

use std::cell::LazyCell;
use std::collections::HashSet;
use std::path::Path;

use serde_json::Value;

use super::Contracts;
use super::claims::Claims;
use crate::diagnostic::{Fault, Setting, pointer, text};
use crate::document::{self, MAX_MARKUP, Syntax, items, sections};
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

/// What a payload lacks of its contract's demands. The messages follow the payload's name.
#[derive(Default)]
pub struct PayloadFaults {
    pub sections: Vec<Fault>,
    pub schema: Vec<Fault>,
}

pub fn payload_faults(
    payload: &HashedPayload<'_>,
    claims: &Claims<'_>,
    contracts: &Contracts,
) -> PayloadFaults {
    let mut faults = PayloadFaults::default();
    let Some((contract, kind)) = contracts.of_claims(claims).zip(claims.kind) else {
        return faults;
    };
    let read_once = LazyCell::new(|| read(payload));
    let content = || {
        read_once.as_deref().map_err(|error| {
            Fault::new("", error.to_string())
                .hint(error.remedy())
                .into()
        })
    };
    // The envelope's name for it counts too, or renaming a signed payload would switch this off.
    let names = [Some(payload.path), claims.path.map(Path::new)];
    let is_prose = !names.into_iter().flatten().all(Syntax::is_named_by);
    let sections = contract.required_sections(kind);
    if is_prose && !sections.is_empty() {
        let missing = content().and_then(|bytes| missing_sections(bytes, &sections, contract));
        faults.sections =
            missing.unwrap_or_else(|why| cannot("be searched for its required sections", *why));
    }
    for schema in contract.schemas(kind) {
        faults.schema.extend(
            match content().and_then(|bytes| data_in(bytes, payload.path)) {
                Ok((data, syntax)) => contracts.schema_faults(contract, schema, data, syntax),
                Err(why) => cannot("be validated under its contract's schema", *why),
            },
        );
    }
    faults
}

/// Turns a fault of a payload into one of its envelope.
pub fn of_envelope(fault: Fault, payload: &Path) -> Fault {
    let mut place = text::path(payload);
    if let Some(position) = fault.position {
        place += &format!(":{position}");
    }
    let found = match fault.found {
        Some(found) => format!("{found} in {place}"),
        None => place,
    };
    let message = format!("describes a payload that {}", fault.message);
    Fault::new(at::ARTIFACT, message)
        .found(found)
        .suggest(fault.hint)
}

fn cannot(what: &str, why: Fault) -> Vec<Fault> {
    vec![Fault::new("", format!("cannot {what}: it {}", why.message)).suggest(why.hint)]
}

/// Returns a fault for each of these sections that the text lacks.
fn missing_sections(
    bytes: &[u8],
    names: &[String],
    contract: &Contract,
) -> Result<Vec<Fault>, Box<Fault>> {
    let markdown = document::plain_text(bytes).map_err(|fault| fault.convert())?;
    let found = sections::find(markdown, names).ok_or_else(|| {
        Fault::new(
            "",
            format!("has more than {MAX_MARKUP} lines and markup characters"),
        )
        .hint("split it")
    })?;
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
    Ok(faults)
}

/// Returns the part of a payload that a schema applies to.
fn data_in<'a>(bytes: &'a [u8], path: &Path) -> Result<(&'a [u8], Syntax), Box<Fault>> {
    if Syntax::is_named_by(path) {
        return Ok((bytes, Syntax::of(path)));
    }
    let text = document::plain_text(bytes).map_err(|fault| fault.convert())?;
    let hint = "start it with its fields, between two lines of `---`";
    let yaml = document::front_matter(text)
        .ok_or_else(|| Fault::new("", "has no YAML front matter").hint(hint))?;
    Ok((yaml.as_bytes(), Syntax::Yaml))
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

/// Returns a fault for each handle that the contract requires and the envelope does not list.
pub fn missing_handles(envelope: &Value, contract: Option<&Contract>) -> Vec<Fault> {
    let listed = pointer::get(envelope, at::context_delta::INPUT_HANDLES).map_or(&[][..], items);
    let listed = HashSet::<&str>::from_iter(listed.iter().filter_map(Value::as_str));
    let required = contract.map(Contract::required_handles).unwrap_or_default();
    let fault = |handle: &String| {
        let message = format!(
            "lacks `{}`, which the contract requires",
            text::brief(handle)
        );
        let fault = Fault::new(at::context_delta::INPUT_HANDLES, message);
        fault
            .hint("have the sender draw on it, and list it")
            .setting(Setting::SealWithHandle)
    };
    required
        .iter()
        .filter(|handle| !listed.contains(handle.as_str()))
        .map(fault)
        .collect()
}

/// Returns a fault if the envelope or its contract calls for high trust, and the envelope has only
/// a plain digest. The caller skips this if it has checked a signature.
pub fn unproven_trust(claims: &Claims<'_>, contract: Option<&Contract>) -> Option<Fault> {
    if claims.method != Some(IntegrityMethod::Sha256) {
        return None;
    }
    let source = match (
        claims.trust_level,
        contract.and_then(|contract| contract.trust_level),
    ) {
        (Some(TrustLevel::High), _) => "the envelope",
        (_, Some(TrustLevel::High)) => "its contract",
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
