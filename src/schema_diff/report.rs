//! The result of a comparison, for programs and for people.

use schemars::JsonSchema;
use serde::Serialize;
use serde_json::Value;

use super::{Comparison, Compatibility, DiffFinding, Witness};
use crate::diagnostic::{Changes, Diagnostic, Level, sentence, text};

/// People are shown this much of a witness. The JSON report has all of it.
const MAX_WITNESS_CHARACTERS: usize = 1200;

/// The directions that set the exit code, and whose findings people are shown.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Required {
    Backward,
    Forward,
    Both,
}

/// The result of comparing two schemas. It serialises to what the `schema diff` command prints as
/// JSON.
#[derive(Clone, Debug, Serialize, JsonSchema)]
#[non_exhaustive]
pub struct DiffReport {
    /// Whether every document valid under OLD is valid under NEW.
    backward: Direction,
    /// The reverse.
    forward: Direction,
    /// What the verdicts leave out, such as a format that is not checked. Absent if nothing is.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    notes: Vec<Diagnostic>,
    pub(crate) exit_code: u8,
}

/// The verdict and the changes for one direction.
#[derive(Clone, Debug, Serialize, JsonSchema)]
#[non_exhaustive]
pub struct Direction {
    verdict: Compatibility,
    /// The first break's witness. Null if there is none, though null can also be a witness. Absent
    /// if the only breaks are removed definitions, or accepted ones.
    #[serde(skip_serializing_if = "Option::is_none")]
    witness: Option<Value>,
    /// The pointer of the definition that the witness is a document of. Absent for the root.
    #[serde(skip_serializing_if = "Option::is_none")]
    definition: Option<String>,
    /// Each independent break, and whatever could not be decided.
    findings: Vec<SchemaChange>,
    /// How many more a baseline accepts. They count for the verdict, and not for the exit code.
    /// Absent if there are none.
    #[serde(skip_serializing_if = "Option::is_none")]
    accepted: Option<usize>,
    #[serde(skip)]
    is_required: bool,
}

/// A change that breaks, or a place where that could not be decided.
#[derive(Clone, Debug, Serialize, JsonSchema)]
#[non_exhaustive]
pub struct SchemaChange {
    verdict: Compatibility,
    #[serde(flatten)]
    diagnostic: Diagnostic,
    /// Absent for a doubt, for a break that is about no document, and once the witnesses have
    /// taken 32 MiB.
    #[serde(skip_serializing_if = "Option::is_none")]
    witness: Option<Value>,
    /// The pointer of the definition that was compared: in NEW's file, or in OLD's if it was
    /// removed.
    #[serde(skip_serializing_if = "Option::is_none")]
    definition: Option<String>,
}

/// The words for one direction.
struct Wording {
    name: &'static str,
    whom: &'static str,
    refuser: &'static str,
}

const BACKWARD: Wording = Wording {
    name: "backward",
    whom: "whoever stored, or still writes, what OLD allows",
    refuser: "NEW",
};
const FORWARD: Wording = Wording {
    name: "forward",
    whom: "whoever still reads by OLD",
    refuser: "OLD",
};

impl DiffReport {
    /// Whether the new schema accepts every document that the old one does.
    pub fn backward(&self) -> &Direction {
        &self.backward
    }

    /// Whether the old schema accepts every document that the new one does.
    pub fn forward(&self) -> &Direction {
        &self.forward
    }

    /// What the verdicts leave out, such as a format that is not checked.
    pub fn notes(&self) -> impl Iterator<Item = &str> {
        self.notes.iter().map(|note| note.message.as_str())
    }

    pub(crate) fn new(
        Comparison {
            backward,
            forward,
            notes,
            paths: _,
        }: Comparison,
        required: Required,
    ) -> Self {
        let backward = Direction::new(backward, &BACKWARD, required != Required::Forward);
        let forward = Direction::new(forward, &FORWARD, required != Required::Backward);
        let required = [&backward, &forward]
            .into_iter()
            .filter(|direction| direction.is_required);
        let exit_code = match required
            .flat_map(Direction::changes)
            .map(SchemaChange::verdict)
            .max()
        {
            Some(Compatibility::Compatible) | None => 0,
            Some(Compatibility::Breaking) => 1,
            Some(Compatibility::Unknown) => 3,
        };
        let notes = notes
            .iter()
            .map(|note| Diagnostic::new(Level::Notice, note))
            .collect();
        Self {
            backward,
            forward,
            notes,
            exit_code,
        }
    }

    /// What people are shown: both verdicts, and the findings of what is required.
    pub(crate) fn for_people(&self) -> Changes {
        let mut findings = Vec::new();
        let mut verdicts = Vec::new();
        for (direction, wording) in [(&self.backward, BACKWARD), (&self.forward, FORWARD)] {
            let mut verdict = format!("{}: {}", wording.name, text::name(direction.verdict));
            if let Some(accepted) = direction.accepted {
                verdict += &format!(
                    ", with {} accepted in the baseline",
                    text::count(accepted, "change")
                );
            }
            if direction.is_required {
                findings.extend(
                    direction
                        .findings
                        .iter()
                        .map(|change| change.diagnostic.clone()),
                );
                verdicts.push(verdict);
            } else {
                verdicts.push(verdict + " (not required)");
            }
        }
        findings.sort_by_key(|finding| finding.level);
        let breaks = findings
            .iter()
            .filter(|finding| finding.level == Level::Error)
            .count();
        let has_baseline = self.backward.accepted.or(self.forward.accepted).is_some();
        let noun = if has_baseline {
            "new breaking change"
        } else {
            "breaking change"
        };
        let mut count = text::count(breaks, noun);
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
        Changes {
            count,
            findings,
            notes: self.notes.clone(),
            verdicts,
        }
    }
}

impl Direction {
    /// The worst verdict among the changes, or [`Compatibility::Compatible`] if there are none.
    pub fn verdict(&self) -> Compatibility {
        self.verdict
    }

    /// Each independent break, and each place that could not be decided.
    pub fn changes(&self) -> &[SchemaChange] {
        &self.findings
    }

    fn new(mut findings: Vec<DiffFinding>, wording: &Wording, is_required: bool) -> Self {
        let verdict = Compatibility::of(&findings);
        let accepted = findings
            .extract_if(.., |finding| finding.is_accepted)
            .count();
        let mut findings = Vec::from_iter(
            findings
                .into_iter()
                .map(|finding| SchemaChange::new(finding, wording, is_required)),
        );
        if let Some(first) = findings
            .iter_mut()
            .find(|change| change.verdict == Compatibility::Breaking)
        {
            first
                .diagnostic
                .notes
                .insert(0, format!("breaks: {}", wording.whom));
        }
        let mut breaks = findings
            .iter()
            .filter(|change| change.verdict == Compatibility::Breaking);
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
        Self {
            verdict,
            witness,
            definition,
            findings,
            accepted: (accepted > 0).then_some(accepted),
            is_required,
        }
    }
}

impl SchemaChange {
    /// Whether it breaks, or is undecided.
    pub fn verdict(&self) -> Compatibility {
        self.verdict
    }

    /// The file that has the change. It is that of the new version, unless only the old one has the
    /// place.
    pub fn file(&self) -> &str {
        &self.diagnostic.file
    }

    /// The JSON pointer of the change in that file.
    pub fn pointer(&self) -> &str {
        &self.diagnostic.pointer
    }

    /// What changed, such as "`maxLength` changed from 9 to 5".
    pub fn message(&self) -> &str {
        &self.diagnostic.message
    }

    /// A document that the change breaks. There is none for a removed definition or an undecided
    /// change, nor once the witnesses have taken 32 MiB.
    pub fn witness(&self) -> Option<&Value> {
        self.witness.as_ref()
    }

    /// The pointer of the definition that was compared, if it was not the root. The witness is a
    /// document of it.
    pub fn definition(&self) -> Option<&str> {
        self.definition.as_deref()
    }

    fn new(
        DiffFinding {
            verdict,
            problem,
            witness,
            definition,
            ..
        }: DiffFinding,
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
                diagnostic.notes.push(format!(
                    "definition: {}",
                    text::clip(definition, MAX_WITNESS_CHARACTERS)
                ));
            }
            let whole = document.to_string();
            let cut = if whole.chars().count() > MAX_WITNESS_CHARACTERS {
                " (the JSON report has all of it)"
            } else {
                ""
            };
            diagnostic.notes.push(format!(
                "witness: {}{cut}",
                text::clip(&whole, MAX_WITNESS_CHARACTERS)
            ));
            diagnostic.notes.push(format!(
                "{} refuses it: {}",
                wording.refuser,
                sentence::full(refusal)
            ));
        }
        Self {
            verdict,
            diagnostic,
            witness: witness.map(|witness| witness.document),
            definition,
        }
    }
}
