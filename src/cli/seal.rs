//! `handoff seal`

use std::path::{Path, PathBuf};
use std::time::SystemTime;

use super::flags::{self, listed};
use super::key::NamedKey;
use super::{CommandError, CommandResult, streams};
use crate::ecl::seal::{self, EnvelopeDraft, Sealed, Sealer};
use crate::ecl::{self, ENVELOPE_LIMITS, HmacKey};
use crate::json::{Problem, text};
use crate::wire::common::{EdgeOrigin, Performative, TrustLevel};
use crate::wire::envelope::{
    Agent, Constraints, ContextDelta, ExpectedResponse, IntegrityMethod, Ise, IseAssertionGrade, TraceTier,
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
    /// The directory that holds .eidolons/.trace/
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
    #[arg(long, value_name = "WORD", value_parser = listed::<Performative>, default_value = "PROPOSE")]
    performative: Performative,
    /// The kind of payload [default: the contract's, if it has only one]
    #[arg(long)]
    kind: Option<String>,
    /// The version of that kind of document
    #[arg(long, value_name = "X.Y", default_value = "1.0")]
    schema_version: String,
    /// The ECL version. Every receiver accepts 1.0
    #[arg(long, value_name = "X.Y", default_value = "1.0")]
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
    #[arg(long, value_name = "NAME", default_value = "unknown")]
    host: String,
    /// The model behind the sender
    #[arg(long, value_name = "NAME", default_value = "unknown")]
    model: String,
    /// The sender's mode of work
    #[arg(long, value_parser = listed::<TraceTier>, default_value = "standard")]
    tier: TraceTier,
}

const FLAGS: &[(&str, &str)] = &[
    ("/envelope_version", "--ecl-version"),
    ("/performative", "--performative"),
    ("/edge_origin", "--edge-origin"),
    ("/objective", "--objective"),
    ("/artifact/kind", "--kind"),
    ("/artifact/schema_version", "--schema-version"),
    ("/artifact/path", "the payload's name"),
    ("/context_delta/token_budget", "--token-budget"),
    ("/context_delta/tokens_used", "--tokens-used"),
    ("/context_delta/input_handles", "--input-handle"),
    ("/context_delta/summary", "--summary"),
    ("/constraints/deadline_ts", "--deadline"),
    ("/confidence", "--confidence"),
    ("/ise", "--assertion-grade"),
    ("/integrity/method", "--hmac"),
];

pub fn run(args: &Args) -> CommandResult {
    let (contracts, now) = (flags::contracts(args.contracts.as_deref())?, SystemTime::now());
    let key = HmacKey::new(&flags::hmac_key());
    if args.hmac && key.is_none() {
        return Err(Problem::with("--hmac", "needs a key, and ECL_HMAC_KEY is unset or empty").into());
    }
    let sealer = Sealer::new(&args.payload, &contracts)?;
    let mut sealed = match args.refresh {
        true => sealer.refresh(key.as_ref())?,
        false => (sealer.draft(draft(args)?, key.as_ref().filter(|_| args.hmac), args.force, now))
            .map_err(|problems| flags::blame(problems, "the envelope", FLAGS))?,
    };
    kept(args, &sealed)?;
    if let Some(path) = &args.sign {
        sealed.sign(&NamedKey::read(path)?.unlock()?)?;
    }
    sealer.write(&mut sealed, Some(args.project_root.as_path()).filter(|_| !args.no_trace), now)?;
    for fault in sealed.warnings {
        streams::print_to_stderr(&format!("warning: {}\n", Problem::new(&sealed.path, fault)));
    }
    if sealed.envelope.integrity.method == IntegrityMethod::HmacSha256 {
        flags::warn_of_weak_key(key.as_ref());
    }
    streams::print_after_writing("sealed", &(text::path(&sealed.path) + "\n"));
    Ok(0)
}

/// `--refresh` changes nothing but digests and size, so a flag must not say otherwise than the envelope.
fn kept(args: &Args, Sealed { path, envelope, .. }: &Sealed) -> Result<(), Problem> {
    let label = |agent: &Agent| format!("{}@{}", agent.eidolon, agent.version);
    let differs = |given: &Option<String>, own: String| given.as_ref().is_some_and(|given| *given != own);
    let flags = [
        ("--from", differs(&args.from, label(&envelope.from))),
        ("--to", differs(&args.to, label(&envelope.to))),
        ("--objective", differs(&args.objective, envelope.objective.clone())),
        ("--hmac", args.hmac && envelope.integrity.method != IntegrityMethod::HmacSha256),
    ];
    flags.into_iter().find(|(_, differs)| *differs).map_or(Ok(()), |(flag, _)| {
        let message =
            format!("disagrees with {}, and --refresh changes only digests and size", text::path(path));
        Err(Problem::with(flag, message)
            .hint("leave the flag out, edit the envelope, or replace it with --force"))
    })
}

fn draft(args: &Args) -> Result<EnvelopeDraft, CommandError> {
    let agent = |flag, typed: &Option<String>| {
        ecl::agent(typed.as_deref().unwrap_or_default()).map_err(|problems| flags::blame(problems, flag, &[]))
    };
    let parent = |path: &Path| seal::ids_of(&streams::read(path, ENVELOPE_LIMITS.bytes)?);
    let own = &args.fields;
    let (thread_id, parent_id) = own.reply_to.as_deref().map(parent).transpose()?.unzip();
    let constraints = Constraints { deadline_ts: own.deadline.clone(), trust_level: own.trust_level };
    let expected = ExpectedResponse { performative: own.expect, shape_hint: own.shape_hint.clone() };
    Ok(EnvelopeDraft {
        version: own.ecl_version.clone(),
        from: agent("--from", &args.from)?,
        to: agent("--to", &args.to)?,
        objective: args.objective.clone().unwrap_or_default(),
        performative: own.performative,
        kind: own.kind.clone(),
        schema_version: own.schema_version.clone(),
        origin: own.edge_origin,
        thread_id,
        parent_id,
        context: ContextDelta {
            token_budget: own.token_budget,
            tokens_used: own.tokens_used,
            input_handles: own.input_handle.clone(),
            summary: own.summary.clone(),
        },
        constraints: (constraints != Constraints::default()).then_some(constraints),
        expected_response: (expected != ExpectedResponse::default()).then_some(expected),
        confidence: own.confidence.clone(),
        assumptions: own.assumption.clone(),
        ise: (own.assertion_grade).map(|assertion_grade| Ise {
            assertion_grade,
            provenance: None,
            receiver_authorization: None,
            verification: None,
        }),
        host: own.host.clone(),
        model: own.model.clone(),
        tier: own.tier,
    })
}
