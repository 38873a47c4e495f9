//! The generated types, with a module for each schema.

#![allow(dead_code, missing_docs, clippy::all, reason = "generated")]

include!(concat!(env!("OUT_DIR"), "/types.rs"));

/// Reads an optional field that is present. Serde would otherwise read `null` as absent.
fn present<'de, D: serde::Deserializer<'de>>(
    parser: D,
) -> Result<Option<serde_json::Value>, D::Error> {
    serde::Deserialize::deserialize(parser).map(Some)
}
