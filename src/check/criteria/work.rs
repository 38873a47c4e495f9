//! Judges the criteria of a version 2 task, each with the file in `criteria/` for its type.

use super::approval::{self, ApprovalContext};
use super::judgement::Judgement;
use super::run::{self, RunContext};
use super::{changes, data, file, tests};
use crate::check::paths;
use crate::check::record::{Receipt, Record, start};
use crate::check::report::{Blocked, FindingCode, CriterionResult, shell};
use crate::check::tree::{Evidence, Root, Unusable};
use crate::os::fs::{Entry, Sha256};
use crate::os::parallel;
use crate::wire::common::CheckCode;
use crate::wire::task_2::{Approval, Changes, Criterion, Run, Task2};

/// The work that is being checked, as it has been read.
pub struct Work<'a> {
    pub task: &'a Task2,
    pub task_sha256: Sha256,
    pub root: &'a Root,
    pub start: Option<&'a Record>,
    /// The entries that have been hashed.
    pub entries: &'a [Entry],
    pub is_whole_tree: bool,
    /// These go into the commands that findings suggest.
    pub run_flags: &'a [String],
    pub approve_flags: &'a [String],
}

impl Work<'_> {
    /// `first_receipt` is that of the first `run` criterion, which has been loaded already.
    pub fn judge_each(
        &self,
        criteria: &[Criterion],
        mut first_receipt: Option<Receipt>,
    ) -> Result<Vec<CriterionResult>, Blocked> {
        let advice = |path: &str| self.advice(path);
        let evidence = Evidence {
            root: &self.root.dir,
            entries: self.entries,
            is_whole: self.is_whole_tree,
            advice: &advice,
        };
        let mut results = Vec::new();
        for criterion in criteria {
            let mut run_line = None;
            let judgement = match criterion {
                Criterion::Changes(criterion) => self.judge_changes(criterion)?,
                Criterion::Run(criterion) => {
                    run_line = Some(self.run_line(criterion));
                    self.judge_run(criterion, first_receipt.take())?
                }
                Criterion::Approval(criterion) => self.judge_approval(criterion)?,
                Criterion::Tests(criterion) => or_failed(tests::judge(criterion, &evidence))?,
                Criterion::Data(criterion) => {
                    let judge = || data::judge(criterion, &evidence);
                    or_failed(parallel::with_deep_stack(judge))?
                }
                Criterion::File(criterion) => or_failed(file::judge(criterion, &evidence))?,
            };
            results.push(CriterionResult::new(criterion, judgement, run_line));
        }
        Ok(results)
    }

    fn judge_changes(&self, criterion: &Changes) -> Result<Judgement, Blocked> {
        let Some(start) = self.start else {
            let finding = start::missing(&self.root.start_place(None));
            return Ok(Judgement::unmet("not checked", finding));
        };
        changes::judge(criterion, self.task, start, self.entries)
    }

    fn judge_run(&self, criterion: &Run, loaded: Option<Receipt>) -> Result<Judgement, Blocked> {
        let receipt = loaded.unwrap_or_else(|| load_receipt(self.root, criterion));
        let context = RunContext {
            task: self.task,
            task_sha256: self.task_sha256,
            entries: self.entries,
            run_line: &self.run_line(criterion),
            signed_run_line: &shell::signed_run_line(self.run_flags, &criterion.command),
        };
        run::judge(criterion, &receipt, &context)
    }

    fn judge_approval(&self, criterion: &Approval) -> Result<Judgement, Blocked> {
        let needs_signature = true;
        let receipt = Receipt::load(self.root, &criterion.id, needs_signature);
        let context = ApprovalContext {
            task: self.task,
            task_sha256: self.task_sha256,
            entries: self.entries,
            approve_line: &shell::approve_line(self.approve_flags, &criterion.id),
        };
        approval::judge(criterion, &receipt, &context)
    }

    /// Returns the command that makes a run.
    fn run_line(&self, run: &Run) -> String {
        shell::run_line(self.run_flags, &run.command)
    }

    /// Returns the hint for an evidence file that is missing.
    fn advice(&self, path: &str) -> String {
        for run in self.task.runs() {
            if run
                .output_paths()
                .any(|output| paths::is_within(path, output))
            {
                return format!(
                    "the run `{}` should write it: {}",
                    run.id,
                    self.run_line(run)
                );
            }
        }
        "create it at this path from the root".into()
    }
}

pub fn load_receipt(root: &Root, run: &Run) -> Receipt {
    Receipt::load(root, &run.id, run.signers.is_some())
}

/// Turns missing or unusable evidence into a failed criterion.
fn or_failed(judged: Result<Judgement, Unusable>) -> Result<Judgement, Blocked> {
    match judged {
        Ok(judgement) => Ok(judgement),
        Err(Unusable::Blocks(blocked)) => Err(blocked),
        Err(Unusable::Fails(finding)) => {
            let is_missing = finding.code() == FindingCode::Check(CheckCode::EvidenceMissing);
            Ok(Judgement::unmet(
                if is_missing {
                    "no evidence"
                } else {
                    "unusable evidence"
                },
                finding,
            ))
        }
    }
}
