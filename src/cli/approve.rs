//! `handoff approve`

use std::fs::File;
use std::io::{self, BufRead, BufReader, IsTerminal, Write};
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use super::check_flags::CheckFlags;
use super::key::NamedKey;
use super::{CommandResult, format, progress, streams};
use crate::check::{CriterionStatus, Review};
use crate::diagnostic::{self, Allowance, Error, Problem, text};

#[derive(clap::Args)]
#[command(after_help = "\
It shows the criterion, the changes to the tests, the files that changed since the start and the other
verdicts, and then signs exactly those files. That settles the changes to the tests in them. On a
terminal it first asks for the key's passphrase, or else for a yes.
The record and its signature go to .handoff/receipts/.

Example:
  handoff approve review --sign ~/.ssh/id_ed25519

Exit codes:
  0  approved
  2  nothing was signed: no such approval, a key that is unusable or not among its signers,
     work that cannot be checked, or no yes")]
pub struct Args {
    /// The id of an `approval` criterion
    id: String,
    /// Your Ed25519 private key: a file, a pipe, or - for stdin
    #[arg(long, value_name = "KEY")]
    sign: PathBuf,
    #[command(flatten)]
    flags: CheckFlags,
    /// Do not ask for a yes
    #[arg(long)]
    yes: bool,
}

pub fn run(args: &Args) -> CommandResult {
    let (check, root) = args.flags.check()?;
    let key = NamedKey::read(&args.sign)?;

    let review = progress::while_hashing(|watcher| check.review_watched(&args.id, watcher))?;
    let signer = review.admit_signer(&key.file.public)?;

    streams::print(
        &[
            criterion(&review),
            test_changes(&review),
            changes(&review),
            other_criteria(&review),
        ]
        .concat(),
    )?;
    // One terminal is enough, so that neither a pager nor a key on stdin skips the question.
    let is_watched = io::stdin().is_terminal() || io::stdout().is_terminal();
    if is_watched && !args.yes && !key.file.needs_passphrase() {
        ask(&format!("Approve as {signer}? [y/N] "))?;
    }
    review.approve(&key.unlock()?, SystemTime::now())?;

    let files = text::count(review.paths().count(), "file");
    let record = text::path(root.join(review.record_path()));
    streams::print_after_writing(
        "approved",
        &format!("approved {files} as {signer} in {record}\n"),
    );
    Ok(0)
}

fn criterion(review: &Review) -> String {
    let criterion = review.criterion();
    let mut lines = format!(
        "Approval `{}` of the task `{}`\n",
        criterion.id,
        review.task_id()
    );
    if let Some(description) = review.description() {
        lines += &text::indent(
            "  ",
            &text::lines(description.trim().lines().map(text::escape)),
        );
    }
    let covered = text::count(review.paths().count(), "file");
    lines += &match &criterion.inputs {
        Some(inputs) => format!("  covers {covered}: {}", text::escape(&text::list(inputs))),
        None => format!("  covers {covered}: the whole tree"),
    };
    if let Some(except) = criterion
        .except
        .as_ref()
        .filter(|except| !except.is_empty())
    {
        lines += &format!(", except {}", text::escape(&text::list(except)));
    }
    if review.follows_git() {
        lines += "\n  does not cover what git ignores";
    }
    if !review.ignored().is_empty() {
        lines += &format!(
            "\n  does not cover what the task ignores: {}",
            text::escape(&text::list(review.ignored()))
        );
    }
    lines + "\n\n"
}

/// An approval settles these, so its signer reads them first.
fn test_changes(review: &Review) -> String {
    let mut lines = String::new();
    for suite in review
        .other_criteria()
        .iter()
        .filter(|other| !other.test_changes().is_empty())
    {
        let row = suite.row(Path::new(""), Allowance::UNLIMITED);
        let rows = diagnostic::rows(&[row], format::is_coloured());
        lines += &format!("Changes to the tests\n{}\n", text::indent("  ", &rows));
    }
    lines
}

/// Every change is listed, since a limit would let a worker bury one.
fn changes(review: &Review) -> String {
    let Some(changes) = review.changes() else {
        return "There is no start record, so what changed cannot be shown. For a branch, pass \
                --base.\n\n"
            .into();
    };
    let mut lines = format!(
        "{} changed since the start\n",
        text::count(changes.len(), "file")
    );
    for change in changes {
        let remark = if change.is_covered() {
            ""
        } else {
            " (not covered by this approval)"
        };
        lines += &format!(
            "  {}: {}{remark}\n",
            text::path(change.path()),
            change.description()
        );
    }
    lines + "\n"
}

/// These come last, so that a long list of changes cannot push a failure off the screen.
fn other_criteria(review: &Review) -> String {
    let others = review.other_criteria();
    if others.is_empty() {
        return "The task has no other criterion.\n\n".into();
    }
    let failed = others
        .iter()
        .filter(|other| other.status() == CriterionStatus::Failed)
        .count();
    let mut rows = Vec::from_iter(
        others
            .iter()
            .map(|other| other.row(Path::new(""), Allowance::REPORT)),
    );
    // The changes to the tests are shown already.
    for row in rows.iter_mut().filter(|row| row.review.is_some()) {
        (row.review, row.findings, row.omitted) = (None, Vec::new(), 0);
    }
    let mut lines = format!(
        "Other criteria\n{}",
        text::indent("  ", &diagnostic::rows(&rows, format::is_coloured()))
    );
    if failed > 0 {
        lines += &format!("  {failed} of these failed, and an approval does not change that\n");
    }
    lines + "\n"
}

fn ask(question: &str) -> Result<(), Error> {
    let mut answer = String::new();
    let asked = File::options()
        .read(true)
        .write(true)
        .open("/dev/tty")
        .and_then(|mut terminal| {
            terminal.write_all(question.as_bytes())?;
            BufReader::new(terminal).read_line(&mut answer)
        });
    asked.map_err(|error| {
        Problem::general(format!("cannot ask on the terminal: {error}")).hint("pass --yes")
    })?;
    match answer.trim().to_lowercase().as_str() {
        "y" | "yes" => Ok(()),
        _ => Err(Problem::general("the answer was not yes, so nothing was signed").into()),
    }
}
