//! The public interface for comparing schemas.

use std::path::Path;

use super::{
    Comparison, DiffOptions, DiffReport, Operand, Required, SchemaInput, Versions, pair, paths,
};
use crate::diagnostic::{Error, Problem};
use crate::document::Source;
use crate::glob::PathFilter;
use crate::json_schema::load::Bundle;
use crate::json_schema::load::limits::COLLECTION;
use crate::os::parallel;

/// What `handoff schema diff` does. It fetches nothing, and its answer does not depend on the
/// machine's speed.
///
/// It reads drafts 4, 6, 7, 2019-09 and 2020-12. A schema without `$schema` is read as 2020-12. A
/// whole OpenAPI 3 description or Kubernetes CRD is compared schema by schema.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Diff {
    options: DiffOptions,
}

impl Diff {
    /// Compares the two roots. If a root only holds definitions, those are compared instead.
    pub fn new() -> Self {
        Self::default()
    }

    /// Also compares each definition with the one of the same name, whatever the root is.
    pub fn all_definitions(mut self) -> Self {
        self.options.all_definitions = true;
        self
    }

    /// Assumes that no document uses a property that only the new schema declares, unless the old
    /// one constrains it. A new optional property is then backward compatible.
    pub fn allow_new_properties(mut self) -> Self {
        self.options.allows_new_properties = true;
        self
    }

    /// Compares two schemas that are given as JSON. No file is read, so neither may refer to one.
    ///
    /// Fails if either is not a usable schema.
    pub fn compare(&self, old: &[u8], new: &[u8]) -> Result<DiffReport, Error> {
        let options = self.options.for_loading();
        let bundle =
            |name: &str, bytes: &[u8]| Bundle::self_contained(Source::json(name, bytes), options);
        report(|| pair::compare(&bundle("OLD", old)?, &bundle("NEW", new)?, self.options))
    }

    /// Compares two JSON or YAML files, with the local files that they refer to, or else two
    /// directories.
    ///
    /// A path cannot have a `#/pointer` here. Fails if either cannot be read, or is a file that is
    /// not a usable schema.
    pub fn compare_paths(&self, old: &Path, new: &Path) -> Result<DiffReport, Error> {
        let (old, new) = (&operand(old)?, &operand(new)?);
        report(|| paths::compare(Versions { old, new }, &PathFilter::default(), self.options))
    }

    /// Like [`Self::compare_paths`], but the old version comes from git: it is what the path was
    /// at the commit where `HEAD` left `revision`.
    pub fn compare_with_base(&self, revision: &str, path: &Path) -> Result<DiffReport, Error> {
        let new = operand(path)?;
        report(|| paths::compare_with_base(revision, &new, &PathFilter::default(), self.options))
    }
}

fn operand(path: &Path) -> Result<Operand<'_>, Problem> {
    if path.is_dir() {
        return Ok(Operand::Directory(path));
    }
    Ok(Operand::File(SchemaInput {
        source: Source::read(path, COLLECTION.bytes)?,
        pointer: String::new(),
    }))
}

fn report(compare: impl Fn() -> Result<Comparison, Error> + Sync) -> Result<DiffReport, Error> {
    let comparison = parallel::with_deep_stack(compare)?;
    Ok(DiffReport::new(comparison, Required::Backward))
}
