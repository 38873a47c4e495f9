//! Looks up what the findings already cover, so that no note repeats it.

use std::collections::HashMap;
use std::path::Path;

use super::logic::Side;
use super::{Comparison, DiffFinding};
use crate::diagnostic::pointer;
use crate::json_schema::load::Bundle;

/// A finding, with the version that refuses.
type Directed<'a> = (Side, &'a DiffFinding);

/// The findings by their file, and by each pointer at or above theirs.
pub struct Reported<'a>(HashMap<&'a Path, HashMap<&'a str, Vec<Directed<'a>>>>);

impl<'a> Reported<'a> {
    pub fn in_findings(judged: &'a Comparison) -> Self {
        let mut reported = Self(HashMap::new());
        for (refuser, findings) in [(Side::New, &judged.backward), (Side::Old, &judged.forward)] {
            for finding in findings {
                let file = finding.problem.file.as_deref().unwrap_or(Path::new(""));
                let places = reported.0.entry(file).or_default();
                for at in pointer::ancestors(&finding.problem.fault.pointer) {
                    places.entry(at).or_default().push((refuser, finding));
                }
            }
        }
        reported
    }

    /// Whether some finding lies at or under a pointer of the bundle.
    pub fn has_place(&self, bundle: &Bundle, at: &str) -> bool {
        !self.under(bundle, at).is_empty()
    }

    /// Whether a finding there, in the direction of this `refuser`, says that a property came or
    /// went.
    pub fn has_property(&self, bundle: &Bundle, holder: &str, name: &str, refuser: Side) -> bool {
        let mut findings = self.under(bundle, holder).iter();
        findings
            .any(|(side, finding)| *side == refuser && finding.property.as_deref() == Some(name))
    }

    fn under(&self, bundle: &Bundle, at: &str) -> &[Directed<'a>] {
        let (source, at) = bundle.origin(at);
        let places = self.0.get(source.name.as_path());
        places
            .and_then(|places| places.get(at.as_str()))
            .map_or(&[], Vec::as_slice)
    }
}
