//! The kinds of document, and how each is recognised and read.

use schemars::JsonSchema;
use serde::Serialize;
use serde_json::Value;

use crate::delivery::{self, EVIDENCE_LIMITS, TASK_LIMITS};
use crate::ecl::audit::BASELINE_LIMITS;
use crate::ecl::{self, ENVELOPE_LIMITS};
use crate::json::{self, Fault, Label, Limits, Problem, Source, Syntax};
use crate::lint::keywords::members;
use crate::wire::{CONTRACT_LIMITS, Parts, Schema, validators};

/// Wide enough for every kind, so that a document is judged by its own kind's limits.
pub const ANY_KIND: Limits = Limits { depth: Limits::SCHEMA.depth, large_numbers: true, ..BASELINE_LIMITS };

#[derive(Clone, Copy, PartialEq, Eq, clap::ValueEnum, Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Kind {
    Task,
    Receipt,
    Envelope,
    Contract,
    Baseline,
}

impl Kind {
    pub fn schema(self) -> &'static Schema {
        self.describe().0
    }

    pub fn limits(self) -> Limits {
        self.describe().1
    }

    pub fn syntax(self) -> Syntax {
        if self == Self::Contract { Syntax::Yaml } else { Syntax::Json }
    }

    fn describe(self) -> (&'static Schema, Limits) {
        match self {
            Self::Task => (&validators::TASK, TASK_LIMITS),
            Self::Receipt => (&validators::RECEIPT, EVIDENCE_LIMITS),
            Self::Envelope => (&validators::ENVELOPE, ENVELOPE_LIMITS),
            Self::Contract => (&validators::CONTRACT, CONTRACT_LIMITS),
            Self::Baseline => (&validators::BASELINE, BASELINE_LIMITS),
        }
    }

    /// The faults that no schema can find, and the warnings.
    pub fn semantic(self, parts: &Parts) -> (Vec<Fault>, Vec<Fault>) {
        match self {
            Self::Task => (shown(delivery::task_faults(parts)), Vec::new()),
            Self::Receipt => (shown(delivery::receipt_faults(parts)), Vec::new()),
            Self::Envelope => (Vec::new(), ecl::contradictions(parts)),
            Self::Contract | Self::Baseline => Default::default(),
        }
    }

    /// Fails if the document cannot be parsed.
    pub fn recognise(source: &Source) -> Result<Option<Self>, Problem> {
        if ecl::is_envelope(&source.name) {
            return Ok(Some(Self::Envelope));
        }
        source.parse(ANY_KIND).map(|document| Self::by_keys(&document)).or_else(|problem| {
            // A contract in a pipe has no name to say that it is YAML.
            let document = json::parse(&source.bytes, Syntax::Yaml, CONTRACT_LIMITS).unwrap_or_default();
            Self::by_keys(&document).filter(|kind| *kind == Self::Contract).map(Some).ok_or_else(|| {
                let says_so = source.syntax == Syntax::Json
                    && String::from_utf8_lossy(&source.bytes).contains("contract_version:");
                if says_so { problem.hint("pass --kind contract to read it as YAML") } else { problem }
            })
        })
    }

    /// The kind that a schema has the title of.
    pub fn of_schema(schema: &Value) -> Option<Self> {
        let titled = <Self as clap::ValueEnum>::from_str(schema["title"].as_str()?, true).ok();
        titled.filter(|kind| Self::by_keys(&schema["properties"]) == Some(*kind))
    }

    /// The one kind whose schema has the most of the keys, and at least two.
    fn by_keys(document: &Value) -> Option<Self> {
        let score = |kind: &Self| {
            let schema: Value = serde_json::from_str(kind.schema().source).unwrap_or_default();
            (members(&schema["properties"]).filter(|(name, _)| document.get(name).is_some()).count(), *kind)
        };
        let mut scores: Vec<_> = <Self as clap::ValueEnum>::value_variants().iter().map(score).collect();
        scores.sort_by_key(|(score, _)| *score);
        match scores[..] {
            [.., (second, _), (best, kind)] if best > second.max(1) => Some(kind),
            _ => None,
        }
    }
}

fn shown(faults: Vec<Fault<impl Into<Label>>>) -> Vec<Fault> {
    faults.into_iter().map(Fault::convert).collect()
}
