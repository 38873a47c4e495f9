//! Finds each `default` that its own subschema refuses. The generated types would apply it to a
//! document that has already been validated.

use serde_json::{Map, Value};

use crate::diagnostic::{Fault, pointer, sentence};
use crate::json_schema::load::Bundle;
use crate::json_schema::validate::Checker;

/// The bundle must be one that compiles.
pub fn faults(bundle: &Bundle) -> Vec<Fault> {
    let (holders, defaults): (Vec<&str>, Vec<&Value>) = bundle
        .nodes()
        .filter_map(|(at, node)| Some((at, node.get("default")?)))
        .unzip();
    if holders.is_empty() {
        return Vec::new();
    }
    let numbered = (0..)
        .zip(defaults)
        .map(|(index, value): (usize, _)| (index.to_string(), value.clone()));
    let document = Value::Object(Map::from_iter(numbered));
    let checker = Checker::new(bundle.with_property_for_each(&holders));
    let Some(refusals) = checker
        .ok()
        .and_then(|checker| checker.faults_within_budget(&document))
    else {
        return vec![Fault::new(
            "",
            "has defaults that would take too long to check",
        )];
    };
    let mut faults = Vec::new();
    for (index, holder) in holders.iter().enumerate() {
        let own = |refusal: &Fault| {
            let inside = pointer::below(&refusal.pointer, &format!("/{index}"))?;
            Some(refusal.clone().moved_to(inside))
        };
        if let Some(refusal) = refusals.iter().find_map(own) {
            let message = format!("is refused by its own schema: {}", sentence::full(&refusal));
            let fault = Fault::new(pointer::child(holder, "default"), message);
            faults.push(fault.hint("change the default, or the rule"));
        }
    }
    // A list that was cut short has a last fault of the whole document.
    faults.extend(
        refusals
            .into_iter()
            .filter(|refusal| refusal.unlisted.is_some()),
    );
    faults
}
