//! Validates all the documents of one file.

use super::{Checker, FaultList};
use crate::diagnostic::Fault;
use crate::document::ParsedDocument;

impl Checker {
    /// Returns the faults of all the documents, sorted by position, or None if the validator could
    /// take too long. `locate` gives the faults of one document their positions in its text.
    pub fn faults_in(
        &self,
        documents: Vec<ParsedDocument<'_>>,
        locate: impl Fn(&[u8], &mut [Fault]),
    ) -> Option<Vec<Fault>> {
        if !self.is_quick_to_judge(documents.iter().map(|document| &document.value)) {
            return None;
        }
        let located_faults = |document: ParsedDocument<'_>| {
            let ParsedDocument {
                value,
                bytes,
                lines_before,
            } = document;
            let mut faults = self.faults(&value);
            // Finding the positions needs the memory.
            drop(value);
            locate(bytes, &mut faults);
            for position in faults
                .iter_mut()
                .filter_map(|fault| fault.position.as_mut())
            {
                position.line += lines_before;
            }
            faults
        };
        let mut faults = match <[_; 1]>::try_from(documents) {
            Ok([only]) => located_faults(only),
            Err(documents) => {
                let mut list = FaultList::default();
                let mut was_searched_whole = true;
                for document in documents {
                    if !list.is_full() {
                        for fault in located_faults(document) {
                            list.add(fault);
                        }
                    } else if !self.accepts(&document.value) {
                        // Explaining faults costs far more than finding that there are some.
                        was_searched_whole = false;
                        break;
                    }
                }
                list.finish(was_searched_whole)
            }
        };
        faults.sort_by_key(Fault::order);
        Some(faults)
    }
}
