//! A comparison as `schema diff` reports it.

use schemars::JsonSchema;
use serde::Serialize;
use serde_json::Value;

use crate::json::text;
use crate::render::{Changes, Diagnostic, Level, sentence};
use crate::schema::diff::{Comparison, Compatibility, DiffFinding, Witness};

/// Characters of a witness shown to people.
const MAX_WITNESS_CHARACTERS: usize = 1200;

#[derive(Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
pub enum Required {
    Backward,
    Forward,
    Both,
}

/// What `handoff schema diff --format json` prints.
#[derive(Serialize, JsonSchema)]
pub struct Diff {
    /// Whether every document valid under OLD is valid under NEW.
    backward: Direction,
    /// The reverse.
    forward: Direction,
    /// What the verdicts leave out, such as a format that is not checked. Absent if nothing is.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    notes: Vec<Diagnostic>,
    pub exit_code: u8,
}

#[derive(Serialize, JsonSchema)]
struct Direction {
    verdict: Compatibility,
    /// The first break's witness. Null if there is none, though null can also be a witness. Absent if the only
    /// breaks are removed definitions.
    #[serde(skip_serializing_if = "Option::is_none")]
    witness: Option<Value>,
    /// The pointer of the definition that the witness is a document of. Absent for the root.
    #[serde(skip_serializing_if = "Option::is_none")]
    definition: Option<String>,
    /// Each independent break, and whatever could not be decided.
    findings: Vec<Change>,
    #[serde(skip)]
    is_required: bool,
}

#[derive(Serialize, JsonSchema)]
struct Change {
    verdict: Compatibility,
    #[serde(flatten)]
    diagnostic: Diagnostic,
    /// Absent for a doubt, for a break that is about no document, and once the witnesses have taken 32 MiB.
    #[serde(skip_serializing_if = "Option::is_none")]
    witness: Option<Value>,
    /// The pointer of the definition that was compared: in NEW's file, or in OLD's if it was removed.
    #[serde(skip_serializing_if = "Option::is_none")]
    definition: Option<String>,
}

/// How one direction is put to people.
struct Wording {
    name: &'static str,
    whom: &'static str,
    refuser: &'static str,
}

const BACKWARD: Wording =
    Wording { name: "backward", whom: "whoever stored, or still writes, what OLD allows", refuser: "NEW" };
const FORWARD: Wording = Wording { name: "forward", whom: "whoever still reads by OLD", refuser: "OLD" };

impl Diff {
    pub fn new(Comparison { backward, forward, notes }: Comparison, required: Required) -> Self {
        let backward = Direction::new(backward, &BACKWARD, required != Required::Forward);
        let forward = Direction::new(forward, &FORWARD, required != Required::Backward);
        let required = [&backward, &forward].into_iter().filter(|direction| direction.is_required);
        let exit_code = match required.map(|direction| direction.verdict).max() {
            Some(Compatibility::Compatible) | None => 0,
            Some(Compatibility::Breaking) => 1,
            Some(Compatibility::Unknown) => 3,
        };
        let notes = notes.iter().map(|note| Diagnostic::new(Level::Notice, note)).collect();
        Self { backward, forward, notes, exit_code }
    }

    /// What people are shown: both verdicts, and the findings of what is required.
    pub fn changes(&self) -> Changes {
        let (mut findings, mut verdicts) = (Vec::new(), Vec::new());
        for (direction, wording) in [(&self.backward, BACKWARD), (&self.forward, FORWARD)] {
            let verdict = format!("{}: {:?}", wording.name, direction.verdict).to_lowercase();
            if direction.is_required {
                findings.extend(direction.findings.iter().map(|change| change.diagnostic.clone()));
                verdicts.push(verdict);
            } else {
                verdicts.push(verdict + " (not required)");
            }
        }
        findings.sort_by_key(|finding| finding.level);
        let breaks = findings.iter().filter(|finding| finding.level == Level::Error).count();
        let mut count = text::count(breaks, "breaking change");
        if self.backward.is_required && self.forward.is_required && breaks > 0 {
            let backward = self
                .backward
                .findings
                .iter()
                .filter(|change| change.verdict == Compatibility::Breaking)
                .count();
            count += &format!(" ({backward} backward, {} forward)", breaks - backward);
        }
        if findings.len() > breaks {
            count += &format!(", {} undecided", findings.len() - breaks);
        }
        Changes { count, findings, notes: self.notes.clone(), verdicts }
    }
}

impl Direction {
    fn new(findings: Vec<DiffFinding>, wording: &Wording, is_required: bool) -> Self {
        let verdict = Compatibility::of(&findings);
        let mut findings =
            Vec::from_iter(findings.into_iter().map(|own| Change::new(own, wording, is_required)));
        if let Some(first) = findings.iter_mut().find(|change| change.verdict == Compatibility::Breaking) {
            first.diagnostic.notes.insert(0, format!("breaks: {}", wording.whom));
        }
        let mut breaks = findings.iter().filter(|change| change.verdict == Compatibility::Breaking);
        let (witness, definition) = match findings.iter().find(|change| change.witness.is_some()) {
            Some(first) => (first.witness.clone(), first.definition.clone()),
            // Null would pass for a document of the definition.
            None if verdict == Compatibility::Breaking
                && breaks.all(|change| change.definition.is_some()) =>
            {
                (None, None)
            }
            None => (Some(Value::Null), None),
        };
        Self { verdict, witness, definition, findings, is_required }
    }
}

impl Change {
    fn new(
        DiffFinding { verdict, problem, witness, definition }: DiffFinding,
        wording: &Wording,
        is_required: bool,
    ) -> Self {
        let level = match verdict {
            _ if !is_required => Level::Notice,
            Compatibility::Breaking => Level::Error,
            _ => Level::Warning,
        };
        let mut diagnostic = Diagnostic::new(level, &problem);
        diagnostic.code = Some(wording.name.into());
        if let Some(Witness { document, refusal }) = &witness {
            if let Some(definition) = &definition {
                diagnostic
                    .notes
                    .push(format!("definition: {}", text::clip(definition, MAX_WITNESS_CHARACTERS)));
            }
            let whole = document.to_string();
            let cut = if whole.chars().count() > MAX_WITNESS_CHARACTERS {
                " (whole with --format json)"
            } else {
                ""
            };
            diagnostic.notes.push(format!("witness: {}{cut}", text::clip(&whole, MAX_WITNESS_CHARACTERS)));
            diagnostic.notes.push(format!("{} refuses it: {}", wording.refuser, sentence::full(refusal)));
        }
        Self { verdict, diagnostic, witness: witness.map(|witness| witness.document), definition }
    }
}
