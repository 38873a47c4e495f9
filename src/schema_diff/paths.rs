//! Compares what two paths name, or one path with its version in git.

use std::path::Path;

use super::files::{self, SchemaInput};
use super::{Comparison, DiffOptions, Versions, directories};
use crate::diagnostic::{Error, Problem};
use crate::document::{Disk, Store};
use crate::git::BaseFiles;
use crate::glob::PathFilter;
use crate::json_schema::load::limits::COLLECTION;

/// What is compared. A file has been read by the caller, since it may be a pipe.
pub enum Operand<'a> {
    File(SchemaInput),
    Directory(&'a Path),
}

pub fn compare(
    operands: Versions<&Operand<'_>>,
    exclude: &PathFilter,
    options: DiffOptions,
) -> Result<Comparison, Error> {
    compare_in(&Disk, operands, exclude, options)
}

/// Compares a file or directory with itself at the commit where `HEAD` left a revision.
pub fn compare_with_base(
    revision: &str,
    new: &Operand<'_>,
    exclude: &PathFilter,
    options: DiffOptions,
) -> Result<Comparison, Error> {
    let (path, pointer) = match new {
        Operand::File(input) => (&*input.source.name, &*input.pointer),
        Operand::Directory(path) => (*path, ""),
    };
    let base = BaseFiles::around(path, revision)?;
    let old_path = base.path_of(path);
    let old = if base.is_directory(&old_path) {
        Operand::Directory(&old_path)
    } else {
        Operand::File(SchemaInput {
            source: base.read(&old_path, COLLECTION.bytes)?,
            pointer: pointer.into(),
        })
    };
    let mut comparison = compare_in(&base, Versions { old: &old, new }, exclude, options)?;
    comparison.notes.extend(base.note());
    Ok(comparison)
}

fn compare_in(
    old_store: &dyn Store,
    operands: Versions<&Operand<'_>>,
    exclude: &PathFilter,
    options: DiffOptions,
) -> Result<Comparison, Error> {
    match (operands.old, operands.new) {
        (Operand::File(old), Operand::File(new)) => {
            files::compare(Versions { old, new }, old_store, options)
        }
        (Operand::Directory(old), Operand::Directory(new)) => {
            directories::compare(Versions { old, new }, old_store, exclude, options)
        }
        (Operand::File(file), Operand::Directory(_))
        | (Operand::Directory(_), Operand::File(file)) => {
            let problem = Problem::with(&file.source.name, "is not a directory, and the other is");
            Err(problem.hint("name two files or two directories").into())
        }
    }
}
