//! `handoff seal`

use std::path::PathBuf;
use std::time::SystemTime;

use super::flags::{self, FieldFlags, listed};
use super::key::NamedKey;
use super::settings::name_setting;
use super::{CommandResult, streams};
use crate::diagnostic::{Error, Problem, text};
use crate::ecl::seal::{self, EnvelopeDraft, Parent, PreparedEnvelope, Sealer};
use crate::ecl::{self, ENVELOPE_LIMITS, HmacKey};
use crate::wire::common::{EdgeOrigin, Performative, TrustLevel};
use crate::wire::envelope::{
    Agent, Constraints, ContextDelta, ExpectedResponse, IntegrityMethod, Ise, IseAssertionGrade,
    TraceTier, at,
};

#[derive(clap::Args)]
#[command(after_help = "\
The envelope of spec.md is spec.envelope.json, or spec.md.envelope.json if that may be a sibling's.
Its path is printed. The edge's contract, if one is known, gives the kind, the origin and the budget.
With --sign, ENVELOPE.sig is written too. Without, an old signature is removed.

Example:
  handoff seal report.md --from atlas@1.5.0 --to apivr@3.1.0 --objective 'Map the retry paths'
  handoff incoming --block report.md

Exit codes:
  0  sealed
  2  nothing was written: a file or a flag breaks a rule, or the contract forbids the hand-off;
     or the envelope was, and its signature could not be replaced or removed")]
pub struct Args {
    /// The file to hand over
    payload: PathBuf,
    /// The sender
    #[arg(long, value_name = "NAME@VERSION", required_unless_present = "refresh")]
    from: Option<String>,
    /// The receiver
    #[arg(long, value_name = "NAME@VERSION", required_unless_present = "refresh")]
    to: Option<String>,
    /// What the hand-off is meant to achieve
    #[arg(long, value_name = "TEXT", required_unless_present = "refresh")]
    objective: Option<String>,
    /// Sign the whole envelope with this Ed25519 private key: a file, a pipe, or - for stdin
    #[arg(long, value_name = "KEY")]
    sign: Option<PathBuf>,
    /// Give the payload an HMAC under the key in ECL_HMAC_KEY
    #[arg(long)]
    hmac: bool,
    /// Fill in the digests and the size of the existing envelope, and change no other byte
    #[arg(long, conflicts_with_all = ["force", "Fields"])]
    refresh: bool,
    /// Replace an existing envelope
    #[arg(long)]
    force: bool,
    /// Use the YAML contracts in this directory instead of the built-in ones
    #[arg(long, value_name = "DIR")]
    contracts: Option<PathBuf>,
    /// The directory that contains .eidolons/.trace/
    #[arg(long, value_name = "DIR", default_value = ".")]
    project_root: PathBuf,
    /// Write no trace
    #[arg(long)]
    no_trace: bool,
    #[command(flatten, next_help_heading = "Fields of a new envelope")]
    fields: Fields,
}

#[derive(clap::Args)]
struct Fields {
    /// What the message asks of its receiver
    #[arg(long, value_name = "WORD", value_parser = listed::<Performative>, default_value_t = seal::DEFAULT_PERFORMATIVE)]
    performative: Performative,
    /// The kind of payload [default: the contract's, if it has only one]
    #[arg(long)]
    kind: Option<String>,
    /// The version of that kind of document
    #[arg(long, value_name = "X.Y", default_value = seal::DEFAULT_PAYLOAD_VERSION)]
    schema_version: String,
    /// The ECL version. Every receiver accepts 1.0
    #[arg(long, value_name = "X.Y", default_value = seal::DEFAULT_ECL_VERSION)]
    ecl_version: String,
    /// Continue the thread of this envelope, as an answer to it
    #[arg(long, value_name = "ENVELOPE")]
    reply_to: Option<PathBuf>,
    /// How the edge was declared [default: the contract's]
    #[arg(long, value_name = "ORIGIN", value_parser = listed::<EdgeOrigin>)]
    edge_origin: Option<EdgeOrigin>,
    /// The context in a few sentences [default: the objective]
    #[arg(long, value_name = "TEXT")]
    summary: Option<String>,
    /// How many tokens the context may take [default: the contract's maximum]
    #[arg(long, value_name = "N")]
    token_budget: Option<u64>,
    /// How many it takes [default: estimated from the summary]
    #[arg(long, value_name = "N")]
    tokens_used: Option<u64>,
    /// A file or an earlier message that the sender drew on. May be repeated
    #[arg(long, value_name = "HANDLE")]
    input_handle: Option<Vec<String>>,
    /// Something that the sender took for granted. May be repeated
    #[arg(long, value_name = "TEXT")]
    assumption: Option<Vec<String>>,
    /// How sure the sender is, from 0 to 1
    #[arg(long, value_name = "NUMBER", allow_negative_numbers = true, value_parser = flags::finite)]
    confidence: Option<serde_json::Number>,
    /// How much assurance the hand-off calls for, such as high
    #[arg(long, value_name = "LEVEL", value_parser = listed::<TrustLevel>)]
    trust_level: Option<TrustLevel>,
    /// When the answer is due, as in 2026-05-07T12:00:00Z
    #[arg(long, value_name = "TIME")]
    deadline: Option<String>,
    /// The performative of the answer that the sender hopes for
    #[arg(long, value_name = "WORD", value_parser = listed::<Performative>)]
    expect: Option<Performative>,
    /// What the answer should look like
    #[arg(long, value_name = "TEXT")]
    shape_hint: Option<String>,
    /// Who checked the payload's claims, such as self-attested. Not in ECL 1.0
    #[arg(long, value_name = "GRADE", value_parser = listed::<IseAssertionGrade>)]
    assertion_grade: Option<IseAssertionGrade>,
    /// The program that ran the sender
    #[arg(long, value_name = "NAME", default_value = ecl::UNKNOWN)]
    host: String,
    /// The model behind the sender
    #[arg(long, value_name = "NAME", default_value = ecl::UNKNOWN)]
    model: String,
    /// The sender's mode of work
    #[arg(long, value_parser = listed::<TraceTier>, default_value_t = seal::DEFAULT_TIER)]
    tier: TraceTier,
}

const FLAGS: FieldFlags<'_> = &[
    (at::ENVELOPE_VERSION, "--ecl-version"),
    (at::PERFORMATIVE, "--performative"),
    (at::EDGE_ORIGIN, "--edge-origin"),
    (at::OBJECTIVE, "--objective"),
    (at::artifact::KIND, "--kind"),
    (at::artifact::SCHEMA_VERSION, "--schema-version"),
    (at::artifact::PATH, "the payload's name"),
    (at::context_delta::TOKEN_BUDGET, "--token-budget"),
    (at::context_delta::TOKENS_USED, "--tokens-used"),
    (at::context_delta::INPUT_HANDLES, "--input-handle"),
    (at::context_delta::SUMMARY, "--summary"),
    (at::constraints::DEADLINE_TS, "--deadline"),
    (at::CONFIDENCE, "--confidence"),
    (at::ISE, "--assertion-grade"),
    (at::integrity::METHOD, "--hmac"),
];

pub fn run(args: &Args) -> CommandResult {
    let contracts = flags::contracts(args.contracts.as_deref())?;
    let now = SystemTime::now();
    let key = HmacKey::new(&flags::hmac_key());
    if args.hmac && key.is_none() {
        return Err(
            Problem::with("--hmac", "needs a key, and ECL_HMAC_KEY is unset or empty").into(),
        );
    }
    let sealer = Sealer::new(&args.payload, &contracts)?;
    let mut sealed = if args.refresh {
        let refreshed = sealer.refresh(key.as_ref())?;
        check_flags_agree(args, &refreshed)?;
        refreshed
    } else {
        let key = if args.hmac { key.as_ref() } else { None };
        let drafted = sealer.draft(
            agent("--from", &args.from)?,
            draft(args)?,
            key,
            args.force,
            now,
        );
        drafted.map_err(|error| flags::blame(error, "the envelope", FLAGS))?
    };
    if let Some(path) = &args.sign {
        sealed.sign(&NamedKey::read(path)?.unlock()?)?;
    }
    let trace_root = (!args.no_trace).then_some(args.project_root.as_path());
    sealer.write(&mut sealed, trace_root, now)?;
    for mut fault in sealed.warnings {
        name_setting(&mut fault);
        streams::print_to_stderr(&format!("warning: {}\n", Problem::new(&sealed.path, fault)));
    }
    if sealed.envelope.integrity.method == IntegrityMethod::HmacSha256 {
        flags::warn_of_weak_key(key.as_ref());
    }
    streams::print_after_writing("sealed", &(text::path(&sealed.path) + "\n"));
    Ok(0)
}

/// `--refresh` changes only the digests and the size, so no other flag may disagree with the
/// envelope.
fn check_flags_agree(
    args: &Args,
    PreparedEnvelope { path, envelope, .. }: &PreparedEnvelope,
) -> Result<(), Problem> {
    let label = |agent: &Agent| format!("{}@{}", agent.eidolon, agent.version);
    let differs =
        |given: &Option<String>, actual: &str| given.as_ref().is_some_and(|given| given != actual);
    let flag = if differs(&args.from, &label(&envelope.from)) {
        "--from"
    } else if differs(&args.to, &label(&envelope.to)) {
        "--to"
    } else if differs(&args.objective, &envelope.objective) {
        "--objective"
    } else if args.hmac && envelope.integrity.method != IntegrityMethod::HmacSha256 {
        "--hmac"
    } else {
        return Ok(());
    };
    let message = format!(
        "disagrees with {}, and --refresh changes only digests and size",
        text::path(path)
    );
    Err(Problem::with(flag, message)
        .hint("leave the flag out, edit the envelope, or replace it with --force"))
}

fn agent(flag: &str, typed: &Option<String>) -> Result<Agent, Error> {
    let parsed = ecl::parse_agent(typed.as_deref().unwrap_or_default());
    parsed.map_err(|error| flags::blame(error, flag, &[]))
}

fn draft(args: &Args) -> Result<EnvelopeDraft, Error> {
    let fields = &args.fields;
    let parent = match &fields.reply_to {
        Some(path) => Some(Parent::of(&streams::read(path, ENVELOPE_LIMITS.bytes)?)?),
        None => None,
    };
    let constraints = Constraints {
        deadline_ts: fields.deadline.clone(),
        trust_level: fields.trust_level,
    };
    let expected = ExpectedResponse {
        performative: fields.expect,
        shape_hint: fields.shape_hint.clone(),
    };
    Ok(EnvelopeDraft {
        version: fields.ecl_version.clone(),
        to: agent("--to", &args.to)?,
        objective: args.objective.clone().unwrap_or_default(),
        performative: fields.performative,
        kind: fields.kind.clone(),
        schema_version: fields.schema_version.clone(),
        origin: fields.edge_origin,
        parent,
        context: ContextDelta {
            token_budget: fields.token_budget,
            tokens_used: fields.tokens_used,
            input_handles: fields.input_handle.clone(),
            summary: fields.summary.clone(),
        },
        constraints: (constraints != Constraints::default()).then_some(constraints),
        expected_response: (expected != ExpectedResponse::default()).then_some(expected),
        confidence: fields.confidence.clone(),
        assumptions: fields.assumption.clone(),
        ise: fields.assertion_grade.map(|assertion_grade| Ise {
            assertion_grade,
            provenance: None,
            receiver_authorization: None,
            verification: None,
        }),
        host: fields.host.clone(),
        model: fields.model.clone(),
        tier: fields.tier,
    })
}
