//! Reads and writes the file of a baseline, of an audit or of a schema diff.

use std::path::Path;

use super::{Document, PartialDocument, Valid};
use crate::diagnostic::{Error, Problem, Setting};
use crate::document::{Disk, Limits, Source, Store, Syntax};
use crate::os::fs::Staged;

pub fn read<T: Document>(source: &Source, limits: Limits) -> Result<Valid<T>, Error> {
    let (document, valid) = PartialDocument::read(&source.bytes, Syntax::Json, limits);
    valid.ok_or_else(|| source.problems(document.faults).into())
}

/// Writes the file, unless one is there that is neither empty nor has this `version_field`.
pub fn write(baseline: &Source, version_field: &str, limits: Limits) -> Result<(), Problem> {
    let path = &baseline.name;
    if !may_replace(path, version_field, limits)? {
        return Err(not_a_baseline(path));
    }
    let written = Staged::new(&Disk.identity(path), &baseline.bytes).and_then(Staged::replace);
    written.map_err(|error| Problem::unwritable(path, &error))
}

pub fn not_a_baseline(path: &Path) -> Problem {
    Problem::with(path, "is not a baseline, so it is not replaced")
        .hint("give the baseline a file of its own")
        .setting(Setting::BaselineToWrite)
}

fn may_replace(path: &Path, version_field: &str, limits: Limits) -> Result<bool, Problem> {
    if !path.is_file() {
        return Ok(!path.exists());
    }
    let old = Source::read(path, limits.bytes)?.read_as(Syntax::Json);
    let is_baseline = old
        .parse(limits)
        .is_ok_and(|value| value.get(version_field).is_some());
    Ok(old.bytes.is_empty() || is_baseline)
}
