//! The two files of one name in two directories, apart from what they mean as schemas.

use super::Versions;
use crate::diagnostic::Problem;
use crate::document::{self, Source, Syntax};
use crate::json_schema::load::limits::COLLECTION;

/// A version is None if its directory has no file of that name.
pub type Namesakes = Versions<Option<Result<Source, Problem>>>;

/// Sorting puts first what matters most.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Difference {
    Removed,
    Changed,
    /// One of the two cannot be read, or is too large.
    NotRead,
    Added,
}

impl Difference {
    pub fn word(self) -> &'static str {
        match self {
            Self::Removed => "removed",
            Self::Changed => "changed",
            Self::NotRead => "not read",
            Self::Added => "added",
        }
    }
}

/// Returns None if they have the same text.
pub fn difference(sources: &Namesakes) -> Option<Difference> {
    let is_whole = |source: &Source| source.bytes.len() as u64 <= COLLECTION.bytes;
    let content = Source::bytes_without_carriage_returns;
    match (&sources.old, &sources.new) {
        (None, _) => Some(Difference::Added),
        (_, None) => Some(Difference::Removed),
        (Some(Ok(old)), Some(Ok(new))) if !content(old).eq(content(new)) => {
            Some(Difference::Changed)
        }
        (Some(Ok(_)), Some(Ok(new))) if is_whole(new) => None,
        _ => Some(Difference::NotRead),
    }
}

/// Whether a file is a stream of YAML documents, as Kubernetes manifests often are.
pub fn has_several_documents(source: &Source) -> bool {
    let documents = || document::parse_documents(&source.bytes, source.syntax, COLLECTION);
    source.syntax == Syntax::Yaml
        && source.mentions("\n---")
        && documents().is_ok_and(|documents| documents.len() > 1)
}
