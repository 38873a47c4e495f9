//! Compares two directories: each schema with its namesake, and the contracts by edge.

use std::collections::HashSet;
use std::path::Path;

use super::{Comparison, Finding, Versions, contracts, labels, pair};
use crate::json::{Limits, Problem, Source};
use crate::lint::{Bundle, schema_files};

struct Contents {
    schemas: Vec<(String, Bundle)>,
    contracts: contracts::Loaded,
}

pub fn compare(old: &Path, new: &Path) -> Result<Comparison, Vec<Problem>> {
    let (before, after) = (read(old)?, read(new)?);
    if [&before, &after].iter().all(|own| own.schemas.is_empty() && own.contracts.is_empty()) {
        let hint = "name directories with `.json` schemas or `.yaml` contracts directly in them";
        return Err(Problem::with(new, "holds no schema and no contract").hint(hint).into());
    }
    let mut comparison = Comparison::default();
    for (name, old) in &before.schemas {
        let Some((_, new)) = after.schemas.iter().find(|(own, _)| own == name) else {
            let problem = Problem::with(old.file(), "this schema was removed");
            comparison.both_ways(Finding::breaking(problem.hint("keep it beside its successor")));
            continue;
        };
        let own = pair::compare(old, new)?;
        comparison.backward.extend(own.backward);
        comparison.forward.extend(own.forward);
        if old.schema != new.schema {
            labels::compare(Versions { old, new }, &mut comparison);
        }
    }
    contracts::compare(Versions { old: &before.contracts, new: &after.contracts }, &mut comparison);
    // A shared definition is met once through each schema that uses it.
    for findings in [&mut comparison.backward, &mut comparison.forward] {
        let mut seen = HashSet::new();
        findings.retain(|finding| seen.insert(finding.problem.to_string()));
    }
    Ok(comparison)
}

/// Contracts lie in `contracts/`, or in a directory without schemas.
fn read(folder: &Path) -> Result<Contents, Vec<Problem>> {
    let bundle = |(name, file): (String, std::path::PathBuf)| {
        Ok((name, Bundle::new(Source::read(&file, Limits::SCHEMA.bytes)?)?))
    };
    let schemas = schema_files(folder)?.into_iter().map(bundle).collect::<Result<Vec<_>, Vec<Problem>>>()?;
    let contracts = match folder.join("contracts") {
        inner if inner.is_dir() => contracts::load(&inner)?,
        _ if schemas.is_empty() => contracts::load(folder)?,
        _ => Vec::new(),
    };
    Ok(Contents { schemas, contracts })
}
