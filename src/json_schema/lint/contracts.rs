//! Loads a directory of contracts, and checks that each is valid and that no edge has two.
//! The build runs this before any code is generated, so the caller supplies the validation.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use serde_json::Value;

use crate::diagnostic::{Error, ErrorKind, Fault, Problem, text};
use crate::document::{Disk, Limits, Source, Store, copied_bytes};
use crate::json_schema::validate::RunTotal;

/// All the contracts are in memory at once, and YAML aliases can make each far larger than its
/// file.
const MAX_BYTES: u64 = 128 << 20;

fn files(directory: &Path) -> Result<Vec<PathBuf>, Problem> {
    Source::list(directory, |path| {
        path.extension()
            .is_some_and(|extension| extension == "yaml" || extension == "yml")
    })
}

/// Parses each YAML file of a directory and passes it through `validate`. Fails with the problems
/// of all the files.
pub fn load<T>(
    directory: &Path,
    limits: Limits,
    validate: impl Fn(Value) -> Result<T, Vec<Fault>>,
) -> Result<Vec<(Source, T)>, Error> {
    let (contracts, problems) = load_usable(&Disk, &files(directory)?, limits, validate);
    Error::if_any(problems)?;
    Ok(contracts)
}

/// Returns the contracts that could be loaded, and the problems of the others.
pub fn load_usable<T>(
    store: &dyn Store,
    paths: &[PathBuf],
    limits: Limits,
    validate: impl Fn(Value) -> Result<T, Vec<Fault>>,
) -> (Vec<(Source, T)>, Vec<Problem>) {
    let mut contracts = Vec::new();
    let mut problems = Vec::new();
    let mut edges = HashMap::new();
    let mut total = RunTotal::default();
    let mut bytes = 0;
    for path in paths {
        let source = store.read(path, limits.bytes);
        let (value, source) = match source.and_then(|source| Ok((source.parse(limits)?, source))) {
            Ok(read) => read,
            Err(problem) => {
                problems.push(problem);
                continue;
            }
        };
        bytes += source.bytes.len() as u64 + copied_bytes(&value);
        if bytes > MAX_BYTES {
            let message =
                format!("takes the contracts past the limit of {MAX_BYTES} bytes of memory");
            let problem = Problem::with(path, message).kind(ErrorKind::LimitExceeded);
            problems.push(problem.hint("keep fewer contracts in one directory"));
            break;
        }
        let edge = format!("from {} to {}", value["from"], value["to"]);
        let checked = validate(value).and_then(|contract| match edges.insert(edge.clone(), path) {
            None => Ok(contract),
            Some(first) => {
                let message = format!(
                    "the edge {edge} already has a contract, {}",
                    text::path(first)
                );
                Err(vec![
                    Fault::new("/from", message).hint("merge the two files into one"),
                ])
            }
        });
        match checked {
            Ok(contract) => contracts.push((source, contract)),
            Err(faults) => problems.extend(total.admit(source.problems(faults))),
        }
    }
    (contracts, problems)
}
