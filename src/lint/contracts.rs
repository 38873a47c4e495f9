//! A directory of contracts: each file valid, and no edge twice.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use serde_json::Value;

use crate::json::{Fault, Limits, Problem, Source, Syntax, text};

pub fn files(folder: &Path) -> Result<Vec<PathBuf>, Problem> {
    Source::list(folder, |path| Syntax::of(path) == Syntax::Yaml)
}

/// Loads each file through `validate`, or reports all that is wrong.
pub fn load<T>(
    paths: &[PathBuf],
    limits: Limits,
    validate: impl Fn(Value) -> Result<T, Vec<Fault>>,
) -> Result<Vec<(Source, T)>, Vec<Problem>> {
    let (mut contracts, mut problems, mut edges) = (Vec::new(), Vec::new(), HashMap::new());
    for path in paths {
        let read = Source::read(path, limits.bytes).and_then(|source| Ok((source.parse(limits)?, source)));
        let (value, source) = match read {
            Ok(read) => read,
            Err(problem) => {
                problems.push(problem);
                continue;
            }
        };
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
            Err(faults) => problems.extend(source.problems(faults)),
        }
    }
    if problems.is_empty() { Ok(contracts) } else { Err(problems) }
}
