//! One direction of a comparison, with everything that the search needs.

use std::collections::{BTreeSet, HashSet};

use super::Versions;
use super::extent::Extents;
use super::judge::Judge;
use super::logic::Side;
use super::subjects::Subject;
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
    /// It is set if each break needs its fingerprint.
    pub extents: Option<Extents<'a>>,
    /// The version that must refuse the witnesses.
    pub refuser: Side,
    /// The names of NEW's new properties, if documents are assumed not to use them.
    pub new_names: Option<&'a BTreeSet<String>>,
}
