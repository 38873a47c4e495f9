//! `handoff incoming`

use std::path::{Path, PathBuf};
use std::time::SystemTime;

use super::settings::name_setting;
use super::{CommandResult, flags, streams};
use crate::diagnostic::{Error, text};
use crate::ecl::{Contracts, Receiver, Verdict};
use crate::host::Policy;
use crate::os::fs::Listings;
use crate::sign::AllowedSigners;

#[derive(clap::Args)]
#[command(after_help = "\
The envelope of spec.md is spec.md.envelope.json or spec.envelope.json. An envelope's path stands for
its payload. A pass is silent, and so is a payload without an envelope. ECL_HMAC_KEY holds the key
for hand-offs with an HMAC.

Example:
  handoff incoming --block --receiver apivr@3.1.0 reports/scout-report.md

Exit codes:
  0  passed or skipped; without --block, also a failure, which only warns
  2  wrong arguments, unusable contracts or signers, or a path with neither a file nor an envelope
  3  with --block: a hand-off failed, or its trace could not be written")]
pub struct Args {
    /// The files that were handed over, or their envelopes
    #[arg(required = true, value_name = "PAYLOAD")]
    payloads: Vec<PathBuf>,
    #[command(flatten)]
    receiver_flags: ReceiverFlags,
}

// The flags that `incoming` and `hook` share.
#[derive(clap::Args)]
pub struct ReceiverFlags {
    /// Refuse a hand-off that fails, instead of warning
    #[arg(long)]
    block: bool,
    /// Who receives the hand-off
    #[arg(long, value_name = "NAME@VERSION", default_value = "apivr@3.1.0")]
    receiver: String,
    /// Take the receiver from each envelope, to check the hand-offs of all agents
    #[arg(long, conflicts_with = "receiver")]
    any_receiver: bool,
    /// Use the YAML contracts in this directory instead of the built-in ones
    #[arg(long, value_name = "DIR")]
    pub contracts: Option<PathBuf>,
    /// Fail a payload that has no envelope
    #[arg(long)]
    require_envelope: bool,
    /// Fail a payload that has no envelope, or only a plain digest
    #[arg(long)]
    require_hmac: bool,
    /// Fail a payload whose envelope is not signed by a key that this allowed-signers file gives
    /// its sender
    #[arg(long, value_name = "FILE")]
    pub signers: Option<PathBuf>,
    /// Also enforce budgets, a contract's sections, schema and handles, high trust, and the reason
    /// of a REFUSE or ESCALATE
    #[arg(long)]
    strict: bool,
    /// The directory that contains .eidolons/.trace/, and where artifact paths start
    #[arg(long, value_name = "DIR")]
    pub project_root: Option<PathBuf>,
    /// Write no trace
    #[arg(long)]
    pub no_trace: bool,
    /// With json, also print a line on stdout for each payload. `hook` accepts and ignores it
    #[arg(long, value_enum, default_value_t)]
    format: VerdictFormat,
}

#[derive(Clone, Copy, Default, PartialEq, Eq, clap::ValueEnum)]
enum VerdictFormat {
    #[default]
    Human,
    Json,
}

impl ReceiverFlags {
    /// Builds the receiver. The caller adds the trace, and loads the files of `--contracts` and
    /// `--signers`.
    pub fn receiver(&self) -> Result<Receiver, Error> {
        let mut receiver = if self.any_receiver {
            Receiver::any()
        } else {
            Receiver::named(&self.receiver)
                .map_err(|error| flags::blame(error, "--receiver", &[]))?
        };
        if self.require_envelope || self.signers.is_some() {
            receiver = receiver.require_envelope();
        }
        if self.require_hmac {
            receiver = receiver.require_hmac();
        }
        if self.strict {
            receiver = receiver.strict();
        }
        Ok(receiver.key(&flags::hmac_key()))
    }

    pub fn policy(&self) -> Policy {
        if self.block {
            Policy::Block
        } else {
            Policy::Warn
        }
    }
}

pub fn run(
    Args {
        payloads,
        receiver_flags,
    }: &Args,
) -> CommandResult {
    let project_root = receiver_flags
        .project_root
        .as_deref()
        .unwrap_or(Path::new("."));
    let mut receiver = receiver_flags
        .receiver()?
        .in_project(project_root, !receiver_flags.no_trace);
    if let Some(directory) = &receiver_flags.contracts {
        receiver = receiver.contracts(Contracts::load(directory)?);
    }
    if let Some(path) = &receiver_flags.signers {
        receiver = receiver.signers(AllowedSigners::load(path)?);
    }
    let mut refused = false;
    let mut absent = Vec::new();
    let mut listings = Listings::default();
    for payload in payloads {
        match receiver.verify_one_of_many(payload, SystemTime::now(), &mut listings) {
            Ok(mut verdict) => {
                verdict.reword(name_setting);
                refused |= receiver_flags.policy().refuses(&verdict);
                streams::print_to_stderr(&warnings(receiver_flags.policy(), &verdict));
                if receiver_flags.format == VerdictFormat::Json {
                    streams::print_json(&verdict)?;
                }
            }
            Err(error) => absent.extend(error.problems),
        }
    }
    Error::if_any(absent)?;
    Ok(if refused { 3 } else { 0 })
}

fn warnings(policy: Policy, verdict: &Verdict) -> String {
    let mut lines = String::new();
    if let Some(headline) = policy.headline(verdict) {
        lines += &format!(
            "{headline}\n{}",
            text::indent("  ", &text::lines(&verdict.problems))
        );
    }
    if verdict.unlisted > 0 {
        lines += &format!(
            "  and {} more; `handoff validate` lists further ones\n",
            verdict.unlisted
        );
    }
    if let Some(problem) = &verdict.trace_problem {
        lines += &format!(
            "{}\n{}",
            policy.trace_headline(verdict),
            text::indent("  ", &problem.to_string())
        );
    }
    lines
}
