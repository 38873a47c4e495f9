//! The kinds of document, and how each is recognised and read.

use schemars::JsonSchema;
use serde::Serialize;
use serde_json::Value;

use crate::check;
use crate::delivery::{self, EVIDENCE_LIMITS, TASK_LIMITS};
use crate::ecl::audit::BASELINE_LIMITS;
use crate::ecl::{self, ENVELOPE_LIMITS};
use crate::json::{self, Fault, Label, Limits, Problem, Source, Syntax, members};
use crate::wire::record::MAX_RECORD_BYTES;
use crate::wire::{CONTRACT_LIMITS, PartialDocument, Schema, validators};

/// Wide enough for every kind, so that a document is judged by its own kind's limits. One of no kind has these.
pub const ANY_KIND: Limits = Limits { bytes: 64 << 20, values: 2_000_000, ..Limits::SCHEMA };

#[derive(Clone, Copy, PartialEq, Eq, clap::ValueEnum, Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Kind {
    Task,
    Receipt,
    Envelope,
    Contract,
    Baseline,
    #[value(name = "task-2")]
    #[serde(rename = "task-2")]
    Task2,
    Record,
}

impl Kind {
    pub fn schema(self) -> &'static Schema {
        self.describe().0
    }

    pub fn limits(self) -> Limits {
        self.describe().1
    }

    /// The value, and the source with the syntax that this kind is read in.
    pub fn parse(self, source: Source) -> Result<(Source, Value), Problem> {
        let syntax = match self {
            Self::Task2 => return check::parse_task(&source),
            Self::Contract => Syntax::Yaml,
            Self::Task | Self::Receipt | Self::Envelope | Self::Baseline | Self::Record => Syntax::Json,
        };
        let source = Source { syntax, ..source };
        let value = source.parse(self.limits())?;
        Ok((source, value))
    }

    fn describe(self) -> (&'static Schema, Limits) {
        match self {
            Self::Task => (&validators::TASK, TASK_LIMITS),
            Self::Receipt => (&validators::RECEIPT, EVIDENCE_LIMITS),
            Self::Envelope => (&validators::ENVELOPE, ENVELOPE_LIMITS),
            Self::Contract => (&validators::CONTRACT, CONTRACT_LIMITS),
            Self::Baseline => (&validators::BASELINE, BASELINE_LIMITS),
            Self::Task2 => (&validators::TASK2, check::TASK_LIMITS),
            Self::Record => (&validators::RECORD, Limits { bytes: MAX_RECORD_BYTES, ..ANY_KIND }),
        }
    }

    /// The faults that no schema can find, and the warnings.
    pub fn semantic(self, parts: &PartialDocument) -> (Vec<Fault>, Vec<Fault>) {
        match self {
            Self::Task => (shown(delivery::task_faults(parts)), Vec::new()),
            Self::Receipt => (shown(delivery::receipt_faults(parts)), Vec::new()),
            Self::Envelope => (Vec::new(), ecl::contradictions(parts)),
            Self::Task2 => (check::task_faults(parts), Vec::new()),
            Self::Contract | Self::Baseline | Self::Record => Default::default(),
        }
    }

    /// Fails if the document cannot be parsed.
    pub fn recognise(source: &Source) -> Result<Option<Self>, Problem> {
        if ecl::is_envelope(&source.name) {
            return Ok(Some(Self::Envelope));
        }
        // A record may be too large to parse whole, and starts with its version.
        let start =
            json::without_bom(&source.bytes).trim_ascii_start().strip_prefix(b"{").unwrap_or_default();
        if start.trim_ascii_start().starts_with(b"\"recordVersion\"") {
            return Ok(Some(Self::Record));
        }
        let problem = match source.parse(ANY_KIND) {
            Ok(document) => return Ok(Self::by_keys(&document)),
            Err(problem) => problem,
        };
        // A pipe has no name to say that it is YAML.
        let document = json::parse(&source.bytes, Syntax::Yaml, check::TASK_LIMITS).unwrap_or_default();
        if let kind @ Some(Self::Contract | Self::Task2) = Self::by_keys(&document) {
            return Ok(kind);
        }
        let says_so = source.syntax == Syntax::Json
            && String::from_utf8_lossy(&source.bytes).contains("contract_version:");
        Err(if says_so { problem.hint("pass --kind contract to read it as YAML") } else { problem })
    }

    /// The kind that a schema has the title of.
    pub fn of_schema(schema: &Value) -> Option<Self> {
        let titled =
            <Self as clap::ValueEnum>::from_str(&schema["title"].as_str()?.replace(' ', "-"), true).ok();
        let mut document = schema["properties"].clone();
        if let Some(version) = document.get_mut("schemaVersion") {
            *version = version["const"].take();
        }
        titled.filter(|kind| Self::by_keys(&document) == Some(*kind))
    }

    /// The one kind whose schema has the most of the keys, and at least two.
    fn by_keys(document: &Value) -> Option<Self> {
        let score = |kind: &Self| {
            let schema: Value = serde_json::from_str(kind.schema().source).unwrap_or_default();
            (members(&schema["properties"]).filter(|(name, _)| document.get(name).is_some()).count(), *kind)
        };
        // The two versions of a task share most keys, and a record shares some with a receipt.
        let other_task = if delivery::is_of_version_2(document) { Self::Task } else { Self::Task2 };
        let is_possible = |kind: &&Self| {
            **kind != other_task && (**kind != Self::Record || document.get("recordVersion").is_some())
        };
        let mut scores: Vec<_> =
            <Self as clap::ValueEnum>::value_variants().iter().filter(is_possible).map(score).collect();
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
