//! Validates a file of no known kind under the user's own schema.

use super::kind::ANY_KIND;
use super::{FileProblems, Stop, Validity, unparsed};
use crate::explain::{Checker, FaultList};
use crate::json::{self, Outline, Problem, Source};

/// Checks each document of the file.
pub fn check(source: &Source, checker: &Checker) -> Result<FileProblems, Stop> {
    let documents = json::parse_documents(&source.bytes, source.syntax, ANY_KIND)
        .map_err(|fault| unparsed(Problem::new(&source.name, *fault)))?;
    if !checker.is_quick_to_judge(documents.iter().map(|document| &document.value)) {
        return Err((Validity::Unchecked, Problem::new(&source.name, Checker::too_slow())));
    }
    let (count, mut list) = (documents.len(), FaultList::default());
    for json::ParsedDocument { value, bytes, lines_before } in documents {
        // Explaining faults costs far more than finding that there are some.
        if list.is_full() {
            if checker.accepts(&value) {
                continue;
            }
            return Ok(FileProblems {
                errors: problems(source, list, false),
                documents: count,
                ..FileProblems::default()
            });
        }
        let mut faults = checker.faults(&value);
        // Finding positions needs the room.
        drop(value);
        Outline::locate(bytes, source.syntax, &mut faults);
        for position in faults.iter_mut().filter_map(|fault| fault.position.as_mut()) {
            position.line += lines_before;
        }
        if count == 1 {
            return Ok(FileProblems { errors: source.problems(faults), ..FileProblems::default() });
        }
        for fault in faults {
            list.add(fault);
        }
    }
    Ok(FileProblems { errors: problems(source, list, true), documents: count, ..FileProblems::default() })
}

fn problems(source: &Source, list: FaultList, was_searched_whole: bool) -> Vec<Problem> {
    let mut faults = list.finish(was_searched_whole);
    faults.sort_by_key(json::Fault::order);
    faults.into_iter().map(|fault| Problem::new(&source.name, fault)).collect()
}
