//! The public interface for comparing schemas.

use std::path::Path;

use super::{Comparison, DiffOptions, DiffReport, Required, directories, pair};
use crate::diagnostic::Error;
use crate::document::{Limits, Source};
use crate::json_schema::load::{Bundle, SchemaOptions};
use crate::os::parallel;

/// What `handoff schema diff` does. It fetches nothing, and its answer does not depend on the
/// machine's speed.
///
/// It reads drafts 4, 6, 7, 2019-09 and 2020-12. A schema without `$schema` is read as 2020-12.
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

    /// Assumes that no document uses a property that the old schema leaves undeclared and
    /// unconstrained. A new optional property is then backward compatible.
    pub fn allow_new_properties(mut self) -> Self {
        self.options.allows_new_properties = true;
        self
    }

    /// Compares two schemas that are given as JSON. No file is read, so neither may refer to one.
    ///
    /// Fails if either is not a usable schema.
    pub fn compare(&self, old: &[u8], new: &[u8]) -> Result<DiffReport, Error> {
        let bundle = |name: &str, bytes: &[u8]| Bundle::self_contained(Source::json(name, bytes));
        report(|| pair::compare(&bundle("OLD", old)?, &bundle("NEW", new)?, self.options))
    }

    /// Compares two JSON or YAML files, with the local files that they refer to, or else two
    /// directories.
    ///
    /// A path cannot have a `#/pointer` here. Fails if either cannot be read, or is a file that is
    /// not a usable schema.
    pub fn compare_paths(&self, old: &Path, new: &Path) -> Result<DiffReport, Error> {
        let defaults = SchemaOptions::default();
        if old.is_dir() && new.is_dir() {
            return report(|| directories::compare(old, new, &defaults, self.options));
        }
        let bundle = |path| Bundle::new(Source::read(path, Limits::SCHEMA.bytes)?, "", &defaults);
        report(|| pair::compare(&bundle(old)?, &bundle(new)?, self.options))
    }
}

fn report(compare: impl Fn() -> Result<Comparison, Error> + Sync) -> Result<DiffReport, Error> {
    let comparison = parallel::with_deep_stack(compare)?;
    Ok(DiffReport::new(comparison, Required::Backward))
}
