//! Confirms each witness with the validator, so that a bug in the solver cannot report a false
//! break.

use serde_json::{Map, Value, json};

use super::logic::{Doubt, Origin, Side};
use crate::diagnostic::{Error, Fault, pointer};
use crate::json_schema::keywords;
use crate::json_schema::load::{Bundle, limits, reference_to, weight};
use crate::json_schema::validate::Checker;

/// A pattern this heavy may be refused by the validator for its size alone.
const HEAVY: u64 = 50_000;

/// Where the bundle stands in the schema that has a property for each subject.
const NESTED: &str = "/$defs/bundle";

/// Validates documents against the subschemas of one version that are being compared, which are its
/// *subjects*.
pub struct Judge {
    side: Side,
    checker: Result<Checker, Doubt>,
}

impl Judge {
    /// `subjects` are pointers into the bundle. Fails if the validator refuses a schema of ordinary
    /// size.
    pub fn new(bundle: &Bundle, side: Side, subjects: &[&str]) -> Result<Self, Error> {
        let (weight, pointer) = weight::of_schema(bundle);
        // Several validators are held at once, so each gets less room.
        let fits = weight < HEAVY
            || weight <= weight::BUDGET
                && weight::too_large(bundle, limits::MAX_PATTERN_BYTES / 2).is_none();
        let checker = match fits.then(|| Checker::new(with_property_for_each(bundle, subjects))) {
            Some(Ok(checker)) => Ok(checker),
            Some(Err(fault)) if weight < HEAVY => {
                let pointer = in_bundle(&fault.pointer);
                return Err(bundle.problems(vec![fault.moved_to(pointer)]).into());
            }
            _ => Err(Doubt {
                why: "this is too large for the validator to confirm a witness",
                origin: Some(Origin { side, pointer }),
            }),
        };
        Ok(Self { side, checker })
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
        let checker = self.checker.as_ref().map_err(Doubt::clone)?;
        let faults = checker.faults_within_budget(&json!({ subject.to_string(): document }));
        let mut faults = faults.ok_or(Doubt::anywhere(
            "the validator would take too long to confirm a witness",
        ))?;
        for fault in &mut faults {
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

/// Wraps the bundle in a schema that has a numbered property for each subject, so that it is
/// compiled only once.
fn with_property_for_each(bundle: &Bundle, subjects: &[&str]) -> Value {
    let nested = |at: &str| Value::from(reference_to(&format!("{NESTED}{at}")));
    let mut schema = bundle.schema.clone();
    for (at, node) in bundle.nodes() {
        if let Some(target) = keywords::referent(node)
            && let Some(node) = schema.pointer_mut(at)
        {
            node["$ref"] = nested(&target);
        }
    }
    let mut properties = Map::new();
    for (index, at) in subjects.iter().enumerate() {
        properties.insert(index.to_string(), json!({ "$ref": nested(at) }));
    }
    let mut whole = json!({ "properties": properties });
    whole["$defs"]["bundle"] = schema;
    whole
}

fn in_bundle(at: &str) -> String {
    pointer::below(at, NESTED).unwrap_or_default().into()
}
