//! Confirms each witness with the validator, so that a bug in the solver cannot report a false
//! break.

use std::sync::OnceLock;

use serde_json::{Value, json};

use super::logic::{Doubt, Origin, Side};
use crate::diagnostic::{Error, Fault, pointer};
use crate::json_schema::load::{Bundle, limits, weight};
use crate::json_schema::validate::Checker;

/// A pattern this heavy may be refused by the validator for its size alone.
const HEAVY: u64 = 50_000;

/// Validates documents against the subschemas of one version that are being compared, which are its
/// *subjects*.
pub struct Judge<'a> {
    bundle: &'a Bundle,
    side: Side,
    /// Their pointers into the bundle.
    subjects: Vec<&'a str>,
    /// That of a large schema is compiled at the first witness.
    checker: OnceLock<Result<Checker, Doubt>>,
}

impl<'a> Judge<'a> {
    /// Fails if the validator refuses a schema of ordinary size.
    pub fn new(bundle: &'a Bundle, side: Side, subjects: Vec<&'a str>) -> Result<Self, Error> {
        let mut checker = OnceLock::new();
        if weight::of_schema(bundle).0 < HEAVY {
            let compiled =
                Checker::new(bundle.with_property_for_each(&subjects)).map_err(|fault| {
                    let pointer = in_bundle(&fault.pointer);
                    bundle.problems(vec![fault.moved_to(pointer)])
                });
            checker = Ok(compiled?).into();
        }
        Ok(Self {
            bundle,
            side,
            subjects,
            checker,
        })
    }

    fn compile_large(&self) -> Result<Checker, Doubt> {
        let (weight, pointer) = weight::of_schema(self.bundle);
        // Several validators are held at once, so each gets less room.
        let fits = weight <= weight::budget_of(self.bundle)
            && weight::too_large(self.bundle, limits::MAX_PATTERN_BYTES / 2).is_none();
        let checker =
            fits.then(|| Checker::new(self.bundle.with_property_for_each(&self.subjects)));
        checker.and_then(Result::ok).ok_or(Doubt {
            why: "this is too large for the validator to confirm a witness",
            origin: Some(Origin {
                side: self.side,
                pointer,
            }),
        })
    }

    /// Confirms that the subject with this index accepts the document.
    pub fn confirm_valid(&self, subject: usize, document: &Value) -> Result<(), Doubt> {
        match self.faults(subject, document)?.first() {
            None => Ok(()),
            Some(fault) => {
                Err(self.unconfirmed(fault.rule.as_ref().map(|rule| in_bundle(&rule.pointer()))))
            }
        }
    }

    /// Confirms that it refuses the document, and says why.
    pub fn confirm_invalid(&self, subject: usize, document: &Value) -> Result<Vec<Fault>, Doubt> {
        let faults = self.faults(subject, document)?;
        if faults.is_empty() {
            Err(self.unconfirmed(None))
        } else {
            Ok(faults)
        }
    }

    fn faults(&self, subject: usize, document: &Value) -> Result<Vec<Fault>, Doubt> {
        let checker = self.checker.get_or_init(|| self.compile_large());
        let checker = checker.as_ref().map_err(Doubt::clone)?;
        let faults = checker.faults_within_budget(&json!({ subject.to_string(): document }));
        let mut faults = faults.ok_or(Doubt::anywhere(
            "the validator would take too long to confirm a witness",
        ))?;
        for fault in &mut faults {
            fault.message = fault.message.replace(Bundle::NESTED, "");
            fault.pointer = pointer::below(&fault.pointer, &format!("/{subject}"))
                .unwrap_or_default()
                .into();
        }
        Ok(faults)
    }

    fn unconfirmed(&self, at: Option<String>) -> Doubt {
        let origin = at.map(|pointer| Origin {
            side: self.side,
            pointer,
        });
        Doubt {
            why: "the validator did not confirm the witness that was found",
            origin,
        }
    }
}

fn in_bundle(at: &str) -> String {
    pointer::below(at, Bundle::NESTED)
        .unwrap_or_default()
        .into()
}
