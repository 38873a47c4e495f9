//! One direction of a comparison, with everything that the search needs.

use std::collections::HashSet;

use super::Versions;
use super::judge::Judge;
use super::logic::Side;
use super::subjects::Subject;
use super::usage::Usage;
use crate::json_schema::load::Bundle;

pub struct Question<'a> {
    pub bundles: Versions<&'a Bundle>,
    pub subjects: &'a [Subject],
    /// The subschemas that are the same in both versions.
    pub unchanged: &'a HashSet<String>,
    /// The references that need not be looked through. See `modular`.
    pub opaque: &'a HashSet<String>,
    /// The subschemas that are the same, apart from what those lead to.
    pub settled: &'a HashSet<String>,
    pub judges: Versions<&'a Judge<'a>>,
    /// They are set if each break needs its fingerprint.
    pub usages: Option<Versions<&'a Usage>>,
    /// The version that must refuse the witnesses.
    pub refuser: Side,
    pub allows_new_properties: bool,
}
