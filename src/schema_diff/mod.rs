//! Compares two schemas, or two directories of schemas and contracts.
//!
//! To compare two schemas in one direction, `search` repeats these steps until no break is left:
//!
//! 1. The solver in `logic` finds a witness: a document that one version accepts and the
//!    other refuses.
//! 2. `judge` has the validator confirm it.
//! 3. `blame` follows it through both versions to the rules that differ, and `change` puts those
//!    into words.
//! 4. `relax` removes those rules, so that the next witness shows another break.
//!
//! The version that must refuse the witness is the *refuser*: NEW for backward, and OLD for
//! forward.

mod blame;
mod cause;
mod change;
mod comparison;
mod contracts;
mod counterpart;
mod directories;
mod disputes;
mod interface;
mod judge;
mod known_names;
mod labels;
mod likeness;
mod limits;
mod logic;
mod losses;
mod pair;
mod question;
mod relax;
mod report;
mod search;
mod subjects;
mod uncompared;
mod unions;
mod usage;
mod vacuity;
mod values;
mod versions;
mod witness_part;

pub use comparison::{Comparison, Compatibility, DiffFinding, DiffOptions};
use comparison::{Witness, WitnessRoom};
pub use directories::compare as directories;
pub use interface::Diff;
pub use pair::compare as schemas;
pub use report::{DiffReport, Direction, Required, SchemaChange};
pub use vacuity::Vacuity;
use versions::Versions;

#[cfg(test)]
mod tests;
