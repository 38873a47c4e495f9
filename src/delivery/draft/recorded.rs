//! Finds the files that a receipt is about, and turns it into the criterion that it meets.

use std::path::{Path, PathBuf};

use serde_json::Value;

use super::files::MeasuredFile;
use super::ids::{self, Ids};
use crate::delivery::receipt::read_receipt;
use crate::diagnostic::{Error, Fault, Problem, Setting, pointer, text};
use crate::document::{Source, members};
use crate::wire::Valid;
use crate::wire::common::Id;
use crate::wire::receipt::{Output, Receipt, at};
use crate::wire::task::{
    Assertion, MAX_ASSERTIONS, MAX_POINTER_CHARACTERS, ToolReceipt, ToolReceiptType,
};

/// Larger values are left to the receipt's digest, so that the task stays readable and within its
/// limit.
const MAX_ASSERTED_BYTES: usize = 1024;

/// A receipt, with the indices of its files among those of the delivery.
pub struct MatchedReceipt {
    name: PathBuf,
    receipt: Valid<Receipt>,
    /// The receipt's own file.
    file: usize,
    input: usize,
    outputs: Vec<MatchedOutput>,
}

#[derive(Clone, Copy)]
struct MatchedOutput {
    file: usize,
    /// Whether the file's name gives the id that the receipt has. If not, only its digest matched.
    has_name: bool,
}

/// Assigns each of the delivery's files to at most one role in a receipt.
struct Matching<'a> {
    files: &'a [MeasuredFile],
    /// The name from which each file would get its id.
    names: Vec<String>,
    receipt_file: usize,
    taken: Vec<usize>,
}

impl Matching<'_> {
    /// Takes the first free file that passes the test.
    fn take(&mut self, test: impl Fn(&Self, usize) -> bool) -> Option<usize> {
        let index = (0..self.files.len())
            .find(|&index| !self.taken.contains(&index) && test(self, index))?;
        self.taken.push(index);
        Some(index)
    }

    fn has_content(&self, index: usize, output: &Output) -> bool {
        let entry = &self.files[index].entry;
        entry.sha256 == output.sha256 && entry.bytes == output.bytes
    }

    fn has_name(&self, index: usize, output: &Output) -> bool {
        let file_name = self.files[index]
            .entry
            .path
            .rsplit('/')
            .next()
            .unwrap_or_default();
        let gives_id = |name| Ids::default().take(name) == output.id;
        index != self.receipt_file && (gives_id(file_name) || gives_id(&self.names[index]))
    }

    /// Matches each output by its content. Among equal files, the one whose name gives the output's
    /// id wins.
    fn outputs(&mut self, receipt: &Receipt) -> Vec<Option<MatchedOutput>> {
        let mut matched = Vec::new();
        for output in &receipt.output_artifacts {
            let file = self.take(|this, index| {
                this.has_content(index, output) && this.has_name(index, output)
            });
            matched.push(file.map(|file| MatchedOutput {
                file,
                has_name: true,
            }));
        }
        for (output, matched) in receipt.output_artifacts.iter().zip(&mut matched) {
            // If the file with that name has changed, an old copy of it must not be taken in its
            // place.
            let has_changed = (0..self.files.len()).any(|index| {
                self.has_name(index, output)
                    && !self.has_content(index, output)
                    && self.files[index].entry.sha256 != receipt.input_sha256
            });
            if matched.is_none() && !has_changed {
                let file = self.take(|this, index| this.has_content(index, output));
                *matched = file.map(|file| MatchedOutput {
                    file,
                    has_name: false,
                });
            }
        }
        matched
    }
}

impl MatchedReceipt {
    /// Finds the receipt's input and outputs by their digests. `file` is the index of the receipt
    /// itself.
    pub fn find(
        source: &Source,
        file: usize,
        files: &[MeasuredFile],
        task_id: &str,
    ) -> Result<Self, Error> {
        let receipt = read_receipt(&source.bytes).map_err(|faults| source.problems(faults))?;
        let paths = Vec::from_iter(
            files
                .iter()
                .map(|file| PathBuf::from(file.entry.path.as_str())),
        );
        let mut matching = Matching {
            files,
            names: ids::names(&paths),
            receipt_file: file,
            taken: vec![file],
        };
        let outputs = matching.outputs(&receipt);
        let input = matching.take(|_, index| files[index].entry.sha256 == receipt.input_sha256);

        let mut faults = Vec::new();
        if *receipt.task_id != task_id {
            let fault = Fault::new(at::TASK_ID, "is not the id of the task")
                .found(receipt.task_id.as_str());
            faults.push(
                fault
                    .hint("give the task and its receipts the same id")
                    .setting(Setting::TaskId),
            );
        }
        let not_found = |at: String| {
            let hint = "put the file under the artifact root and among the paths; if it changed, \
                        write the receipt again";
            Fault::new(at, "matches none of the task's files").hint(hint)
        };
        if input.is_none() {
            faults.push(not_found(at::INPUT_SHA256.into()));
        }
        for (index, output) in receipt.output_artifacts.iter().enumerate() {
            if outputs[index].is_none() {
                faults.push(
                    not_found(pointer::child(at::OUTPUT_ARTIFACTS, index))
                        .found(output.id.as_str()),
                );
            }
        }
        match input {
            Some(input) if faults.is_empty() => Ok(Self {
                name: source.name.clone(),
                receipt,
                file,
                input,
                outputs: outputs.into_iter().flatten().collect(),
            }),
            _ => Err(source.problems(faults).into()),
        }
    }

    pub fn name(&self) -> &Path {
        &self.name
    }

    /// Returns the index of each output's file, with the id that the receipt has for it.
    pub fn outputs(&self) -> impl Iterator<Item = (usize, &Id)> {
        self.outputs.iter().map(|output| output.file).zip(
            self.receipt
                .output_artifacts
                .iter()
                .map(|output| &output.id),
        )
    }

    pub fn criterion(
        &self,
        files: &[MeasuredFile],
        ids: &mut Ids,
        notes: &mut Vec<String>,
    ) -> Result<ToolReceipt, Problem> {
        let Receipt {
            tool,
            tool_version,
            invocation_id,
            ..
        } = &*self.receipt;
        self.note_guesses(files, notes);
        Ok(ToolReceipt {
            id: ids.take(&format!("receipt-{tool}")),
            description: format!(
                "{} records a successful run of {tool}",
                files[self.file].entry.path
            )
            .into(),
            type_: ToolReceiptType::ToolReceipt,
            receipt_artifact_id: files[self.file].entry.id.clone(),
            input_artifact_id: files[self.input].entry.id.clone(),
            output_artifact_ids: self.outputs().map(|(_, id)| id.clone()).collect(),
            tool: tool.clone(),
            tool_version: tool_version.clone(),
            invocation_id: invocation_id.clone(),
            assertions: self.assertions(notes)?,
        })
    }

    /// Says which files were matched by digest alone. A receipt has no paths, so a copy may have
    /// been taken for a file that has changed since, and only the author can tell.
    fn note_guesses(&self, files: &[MeasuredFile], notes: &mut Vec<String>) {
        let mut roles = vec![("the input".to_owned(), self.input)];
        for (matched, output) in self.outputs.iter().zip(&self.receipt.output_artifacts) {
            if !matched.has_name {
                roles.push((format!("the output `{}`", output.id), matched.file));
            }
        }
        for (role, index) in roles {
            let chosen = &files[index].entry;
            let mut note = format!(
                "took {} as {role} of {}, by its digest",
                chosen.path,
                text::path(&self.name)
            );
            let entries = files.iter().map(|file| &file.entry);
            let twins =
                entries.filter(|other| other.sha256 == chosen.sha256 && other.path != chosen.path);
            let twins = text::list(twins.map(|twin| &twin.path));
            if !twins.is_empty() {
                note += &format!("; the same bytes are in {twins}");
            }
            notes.push(note);
        }
    }

    /// Asserts each small field of the result. If there is none, it asserts one value further down.
    fn assertions(&self, notes: &mut Vec<String>) -> Result<Vec<Assertion>, Problem> {
        let mut assertions = Vec::new();
        let mut skipped = Vec::new();
        for (key, value) in &self.receipt.result {
            let pointer = pointer::child(at::RESULT, key);
            let is_small = pointer.chars().count() as u64 <= MAX_POINTER_CHARACTERS
                && value.to_string().len() <= MAX_ASSERTED_BYTES;
            if is_small && (assertions.len() as u64) < MAX_ASSERTIONS {
                assertions.push(Assertion {
                    pointer: pointer.into(),
                    equals: value.clone(),
                });
            } else {
                skipped.push((pointer, value));
            }
        }
        if !skipped.is_empty() {
            let pointers = text::clip(&text::list(skipped.iter().map(|(pointer, _)| pointer)), 300);
            notes.push(format!(
                "{} has too many or too large results to assert; only its digest holds {pointers}",
                text::path(&self.name)
            ));
        }
        if assertions.is_empty() {
            let leaves = skipped
                .into_iter()
                .map(|(pointer, value)| first_leaf(pointer, value));
            let Some((pointer, value)) =
                leaves.min_by_key(|(pointer, value)| pointer.len() + value.to_string().len())
            else {
                let fault = Fault::new(
                    at::RESULT,
                    "is empty, and a criterion must assert something in it",
                );
                return Err(Problem::new(
                    &self.name,
                    fault.hint("write the receipt with a result such as {\"ok\": true}"),
                ));
            };
            assertions.push(Assertion {
                pointer: pointer.into(),
                equals: value.clone(),
            });
        }
        Ok(assertions)
    }
}

/// Steps into the first member or item of a value until there is none. Returns that value and its
/// pointer.
fn first_leaf(at: String, value: &Value) -> (String, &Value) {
    if let Some((key, member)) = members(value).next() {
        return first_leaf(pointer::child(&at, key), member);
    }
    match value.get(0) {
        Some(item) => first_leaf(pointer::child(&at, 0), item),
        None => (at, value),
    }
}
