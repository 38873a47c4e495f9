//! Compares two files: as schemas, as collections of schemas, or as contracts.

use super::comparison::Compared;
use super::{Comparison, DiffOptions, Versions, contracts, pair};
use crate::diagnostic::Error;
use crate::document::{Disk, Source, Store};
use crate::json_schema::load::Bundle;
use crate::os::parallel;

/// A file, or one subschema of it.
pub struct SchemaInput {
    pub source: Source,
    pub pointer: String,
}

/// NEW refers to files on the disk, and OLD to those in `old_store`.
pub fn compare(
    inputs: Versions<&SchemaInput>,
    old_store: &dyn Store,
    options: DiffOptions,
) -> Result<Comparison, Error> {
    let stores = Versions {
        old: old_store,
        new: &Disk,
    };
    let is_contract =
        |input: &SchemaInput| input.pointer.is_empty() && contracts::is_contract(&input.source);
    let mut comparison = if is_contract(inputs.old) && is_contract(inputs.new) {
        contracts::compare_files(inputs.map(|input| &input.source), stores, options)?
    } else {
        let bundle = |input: &SchemaInput, store: &dyn Store| {
            Bundle::in_store(
                input.source.clone(),
                &input.pointer,
                options.for_loading(),
                store,
            )
        };
        let (old, new) = parallel::join(
            || bundle(inputs.old, old_store),
            || bundle(inputs.new, &Disk),
        );
        pair::compare(&old?, &new?, options)?
    };
    comparison.paths = inputs.map(|input| Compared::File(input.source.name.clone()));
    Ok(comparison)
}
