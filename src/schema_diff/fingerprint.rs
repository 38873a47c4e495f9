//! Tells one break from another at the same place, so that a baseline accepts no more than it
//! lists.

use std::collections::BTreeSet;

use super::Versions;
use crate::document::Source;
use crate::json_schema::load::Bundle;
use crate::os::fs::Sha256;

/// A digest for each cause that a finding stands for. Without one, it cannot be accepted.
#[derive(Clone, Debug, Default)]
pub struct Fingerprint(BTreeSet<String>);

impl Fingerprint {
    /// For a change that a text states whole.
    pub fn of_text(text: &str) -> Self {
        Self([Sha256::of(text.as_bytes()).to_string()].into())
    }

    /// For a finding that may stand for any change, as a doubt does.
    pub fn of_all(bundles: Versions<&Bundle>) -> Self {
        Self::of_files(bundles.old.sources().chain(bundles.new.sources()))
    }

    pub fn of_files<'a>(sources: impl IntoIterator<Item = &'a Source>) -> Self {
        let mut digests = String::new();
        for source in sources {
            let bytes = Vec::from_iter(source.bytes_without_carriage_returns());
            digests += &Sha256::of(&bytes).to_string();
        }
        Self::of_text(&digests)
    }

    /// Adds the name of the schema or contract that a break affects. Those that share a file have
    /// one finding between them, whose digest must change when another one starts to use the file.
    pub fn bind_to(&mut self, user: &str) {
        let bound = |digest| Sha256::of(format!("{digest}{user}").as_bytes()).to_string();
        self.0 = self.0.iter().map(bound).collect();
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn covers(&self, other: &Self) -> bool {
        self.0.is_superset(&other.0)
    }

    pub fn merge(&mut self, other: Self) {
        self.0.extend(other.0);
    }

    pub fn digest(&self) -> Option<Sha256> {
        let joined = String::from_iter(self.0.iter().map(String::as_str));
        (!self.is_empty()).then(|| Sha256::of(joined.as_bytes()))
    }
}
