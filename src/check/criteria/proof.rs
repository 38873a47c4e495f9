//! What a pass needs.

use crate::check::record::Record;
use crate::check::tree::{Comparison, EvidenceFile};

/// Shows that a criterion had something to look at. It cannot be made from nothing: a `Record`
/// comes only from validation, and a `Comparison` or an `EvidenceFile` only from the tree.
#[derive(Clone, Copy)]
pub struct Proof(());

impl From<&Record> for Proof {
    fn from(_: &Record) -> Self {
        Self(())
    }
}

impl From<&Comparison> for Proof {
    fn from(_: &Comparison) -> Self {
        Self(())
    }
}

impl From<&EvidenceFile> for Proof {
    fn from(_: &EvidenceFile) -> Self {
        Self(())
    }
}
