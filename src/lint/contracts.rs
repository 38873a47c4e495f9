//! A directory of contracts: each file valid, and no edge twice.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use serde_json::Value;

use crate::explain::RunTotal;
use crate::json::{Fault, Limits, Problem, Source, copied_bytes, text};

/// All are held at once, and aliases can make each far larger than its file.
const MAX_BYTES: u64 = 128 << 20;

pub fn files(folder: &Path) -> Result<Vec<PathBuf>, Problem> {
    Source::list(folder, |path| path.extension().is_some_and(|own| own == "yaml" || own == "yml"))
}

/// Loads each file through `validate`, or reports all that is wrong.
pub fn load<T>(
    paths: &[PathBuf],
    limits: Limits,
    validate: impl Fn(Value) -> Result<T, Vec<Fault>>,
) -> Result<Vec<(Source, T)>, Vec<Problem>> {
    let (contracts, problems) = load_usable(paths, limits, validate);
    if problems.is_empty() { Ok(contracts) } else { Err(problems) }
}

/// The contracts that could be loaded, and the problems of the others.
pub fn load_usable<T>(
    paths: &[PathBuf],
    limits: Limits,
    validate: impl Fn(Value) -> Result<T, Vec<Fault>>,
) -> (Vec<(Source, T)>, Vec<Problem>) {
    let (mut contracts, mut problems, mut edges) = (Vec::new(), Vec::new(), HashMap::new());
    let (mut total, mut bytes) = (RunTotal::default(), 0);
    for path in paths {
        let read = Source::read(path, limits.bytes).and_then(|source| Ok((source.parse(limits)?, source)));
        let (value, source) = match read {
            Ok(read) => read,
            Err(problem) => {
                problems.push(problem);
                continue;
            }
        };
        bytes += source.bytes.len() as u64 + copied_bytes(&value);
        if bytes > MAX_BYTES {
            let message = format!("takes the contracts past the limit of {MAX_BYTES} bytes of memory");
            problems.push(Problem::with(path, message).hint("keep fewer contracts in one directory"));
            break;
        }
        let edge = format!("from {} to {}", value["from"], value["to"]);
        let checked = validate(value).and_then(|contract| match edges.insert(edge.clone(), path) {
            None => Ok(contract),
            Some(first) => {
                let message = format!("the edge {edge} already has a contract, {}", text::path(first));
                Err(vec![Fault::new("/from", message).hint("merge the two files into one")])
            }
        });
        match checked {
            Ok(contract) => contracts.push((source, contract)),
            Err(faults) => problems.extend(total.admit(source.problems(faults))),
        }
    }
    (contracts, problems)
}
