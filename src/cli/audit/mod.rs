//! `handoff audit`

mod summary;

use std::path::PathBuf;

use super::flags::{self, listed};
use super::format::Format;
use super::progress::Bar;
use super::settings::name_setting;
use super::{CommandResult, streams};
use crate::diagnostic::{Error, Problem, text};
use crate::ecl::HmacKey;
use crate::ecl::audit::{self, Audit, AuditReport, BASELINE_LIMITS, KnownFindings};
use crate::glob::PathFilter;
use crate::sign::AllowedSigners;
use crate::wire::common::Gate;

/// It is not 2 as for other commands, because ECL's own checker uses 2 for a failed gate.
pub const COULD_NOT_RUN: u8 = 1;

#[derive(clap::Args)]
#[command(after_help = "\
Checks every *.envelope.json under the paths, with its payload, its contract and its thread.
ECL_HMAC_KEY holds the key for hand-offs with an HMAC. No trace is written.

Example:
  handoff audit --contracts contracts --exclude templates .

Exit codes:
  0  every gate holds, or --write-baseline has recorded those that do not
  1  wrong arguments, unusable contracts, signers or baseline, or no envelope found
  2  a gate fails
  4  a gate warns, and none fails")]
pub struct Args {
    /// Directories to search, envelopes, or payloads, which stand for their envelopes
    #[arg(required = true, value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// Use the YAML contracts in this directory instead of the built-in ones
    #[arg(long, value_name = "DIR")]
    contracts: Option<PathBuf>,
    /// Fail an envelope that is not signed by a key that this allowed-signers file gives its
    /// sender
    #[arg(long, value_name = "FILE")]
    signers: Option<PathBuf>,
    /// Fail an envelope that has only a plain digest (I-3)
    #[arg(long)]
    require_hmac: bool,
    /// Also enforce a contract's sections, schema and handles, high trust (I-5),
    /// and the reason of a REFUSE or ESCALATE
    #[arg(long)]
    strict: bool,
    /// Where artifact paths, baseline paths and the trace start
    #[arg(long, value_name = "DIR", default_value = ".")]
    project_root: PathBuf,
    /// Leave out what matches, much as in .gitignore. May be repeated
    #[arg(long, value_name = "GLOB")]
    exclude: Vec<String>,
    /// Gates to leave out, as in
    #[arg(long, value_name = "GATE", value_delimiter = ',', value_parser = listed::<Gate>)]
    ignore: Vec<Gate>,
    /// Report only the findings that are not in this file
    #[arg(long, value_name = "FILE")]
    baseline: Option<PathBuf>,
    /// Record the findings in this file, as accepted for now
    #[arg(long, value_name = "FILE", conflicts_with = "baseline")]
    write_baseline: Option<PathBuf>,
    /// List every finding, instead of each kind once
    #[arg(long)]
    verbose: bool,
    /// Draw each thread, with each message's verdict and its last verification in the trace
    #[arg(long)]
    tree: bool,
    /// How to print the findings
    #[arg(long, value_enum, default_value_t)]
    format: Format,
}

pub fn run(args: &Args) -> CommandResult {
    if args.tree && args.format != Format::Human {
        return Err(Problem::with("--tree", "is drawn for people")
            .hint("leave out --format")
            .into());
    }
    let unusable = |error: Error| args.format.refuse(error);
    let contracts = flags::contracts(args.contracts.as_deref()).map_err(unusable)?;
    let signers = match &args.signers {
        Some(path) => Some(AllowedSigners::load(path).map_err(unusable)?),
        None => None,
    };
    let audit = Audit {
        contracts,
        key: HmacKey::new(&flags::hmac_key()),
        signers,
        needs_hmac: args.require_hmac,
        is_strict: args.strict,
        project_root: args.project_root.clone(),
        exclude: PathFilter::new("--exclude", &args.exclude)?,
        ignore: args.ignore.iter().copied().collect(),
        // It may come from a pipe, and the tree is drawn without it, so it is applied below.
        baseline: None,
    };
    if args.require_hmac {
        flags::warn_of_weak_key(audit.key.as_ref());
    }
    let known = match &args.baseline {
        Some(path) => Some(KnownFindings::read(
            &streams::read(path, BASELINE_LIMITS.bytes)?,
            &args.project_root,
        )?),
        None => None,
    };
    let bar = Bar::new();
    let mut audited = audit.check_all(&args.paths, move |done, total| {
        bar.show(done as u64, total as u64, String::new);
    })?;

    for envelope in &mut audited {
        for finding in &mut envelope.findings {
            name_setting(&mut finding.fault);
        }
    }
    // The tree is drawn first, so that a baseline does not make a faulty envelope look fine.
    let tree = if args.tree {
        audit::draw(&audit, &audited)?
    } else {
        String::new()
    };
    let mut baseline_note = String::new();
    if let Some(known) = known {
        baseline_note = format!(
            "{} in the baseline\n",
            text::count(known.subtract(&mut audited), "known finding")
        );
    }
    let mut exit_code = audit::exit_code(&audited);
    if let Some(path) = &args.write_baseline {
        KnownFindings::of(&audited, &args.project_root)?.write(path)?;
        let count = text::count(
            audited.iter().map(|envelope| envelope.findings.len()).sum(),
            "finding",
        );
        baseline_note = format!("recorded {count} in {}\n", text::path(path));
        exit_code = 0;
    }

    streams::print(&tree)?;
    if args.format == Format::Json {
        let mut report = AuditReport::new(&audited);
        report.exit_code = exit_code;
        streams::print_json(&report)?;
    } else {
        let is_grouped = args.format == Format::Human && !args.verbose;
        let (diagnostics, rest) = if is_grouped {
            summary::grouped(&audited)
        } else {
            (summary::each(&audited), String::new())
        };
        args.format.print(
            &diagnostics,
            &(rest + &baseline_note + &summary::last_line(&audited)),
            &(),
        )?;
    }
    Ok(exit_code)
}
