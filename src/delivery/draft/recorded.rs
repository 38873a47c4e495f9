//! Turns a receipt into the criterion that it meets.

use std::path::{Path, PathBuf};

use serde_json::Value;

use super::files::MeasuredFile;
use super::ids::{self, Ids};
use crate::delivery::read_receipt;
use crate::json::{Fault, Problem, Source, members, pointer, text};
use crate::wire::Valid;
use crate::wire::common::Id;
use crate::wire::receipt::Receipt;
use crate::wire::task::{Assertion, MAX_ASSERTIONS, MAX_POINTER_CHARACTERS, ToolReceipt, ToolReceiptType};

/// Larger values are left to the receipt's digest, so that the task stays readable and within its limit.
const MAX_ASSERTED_BYTES: usize = 1024;

/// A receipt, and which of the delivery's files it is, read and wrote.
pub struct MatchedReceipt {
    name: PathBuf,
    receipt: Valid<Receipt>,
    own: usize,
    input: usize,
    outputs: Vec<usize>,
    /// The outputs, by their place in the receipt, whose file was found by its digest alone.
    renamed: Vec<usize>,
}

impl MatchedReceipt {
    /// Files are found by their digests. Among equal ones, an output is the file whose name gives its id.
    pub fn find(
        source: &Source,
        own: usize,
        files: &[MeasuredFile],
        task_id: &str,
    ) -> Result<Self, Vec<Problem>> {
        let receipt = read_receipt(&source.bytes).map_err(|faults| source.problems(faults))?;
        let wishes =
            ids::wishes(&Vec::from_iter(files.iter().map(|file| PathBuf::from(file.entry.path.as_str()))));
        let mut faults = Vec::new();
        if *receipt.task_id != task_id {
            let fault = Fault::new("/taskId", "is not the --task-id").found(receipt.task_id.as_str());
            faults.push(fault.hint("give the task and its receipts the same id"));
        }
        let mut taken = vec![own];
        let mut claim = |matches: &dyn Fn(usize, &MeasuredFile) -> bool| {
            let index =
                (0..files.len()).find(|index| !taken.contains(index) && matches(*index, &files[*index]));
            index.inspect(|index| taken.push(*index))
        };
        let is_named = |index: usize, id: &Id| {
            let name = files[index].entry.path.rsplit('/').next().unwrap_or_default();
            index != own && [name, &wishes[index]].iter().any(|wish| Ids::default().take(wish) == *id)
        };
        let mut outputs = vec![None; receipt.output_artifacts.len()];
        for by_name in [true, false] {
            for (output, found) in
                receipt.output_artifacts.iter().zip(&mut outputs).filter(|(_, found)| found.is_none())
            {
                let fits = |MeasuredFile { entry, .. }: &MeasuredFile| {
                    entry.sha256 == output.sha256 && entry.bytes == output.bytes
                };
                // If the file of that name has changed, an old copy of it must not stand in.
                let changed = |index: &usize| {
                    !fits(&files[*index]) && files[*index].entry.sha256 != receipt.input_sha256
                };
                if by_name || !(0..files.len()).filter(changed).any(|index| is_named(index, &output.id)) {
                    *found = claim(&|index, file| fits(file) && (!by_name || is_named(index, &output.id)));
                }
            }
        }
        let input = claim(&|_, file| file.entry.sha256 == receipt.input_sha256);
        let absent = |at: String| {
            let hint = "put the file under the artifact root and among the paths; if it changed, write the receipt again";
            Fault::new(at, "matches none of the task's files").hint(hint)
        };
        faults.extend(input.is_none().then(|| absent("/inputSha256".into())));
        let lost = outputs.iter().enumerate().filter(|(_, found)| found.is_none());
        faults.extend(lost.map(|(index, _)| {
            absent(format!("/outputArtifacts/{index}")).found(receipt.output_artifacts[index].id.as_str())
        }));
        let is_renamed = |place: &usize| {
            outputs[*place].is_some_and(|index| !is_named(index, &receipt.output_artifacts[*place].id))
        };
        let renamed = (0..outputs.len()).filter(is_renamed).collect();
        match input.filter(|_| faults.is_empty()) {
            Some(input) => Ok(Self {
                name: source.name.clone(),
                receipt,
                own,
                input,
                outputs: outputs.into_iter().flatten().collect(),
                renamed,
            }),
            None => Err(source.problems(faults)),
        }
    }

    pub fn name(&self) -> &Path {
        &self.name
    }

    /// Each output's file, and the id that the receipt has for it.
    pub fn outputs(&self) -> impl Iterator<Item = (usize, &Id)> {
        self.outputs.iter().copied().zip(self.receipt.output_artifacts.iter().map(|output| &output.id))
    }

    pub fn criterion(
        &self,
        files: &[MeasuredFile],
        ids: &mut Ids,
        notes: &mut Vec<String>,
    ) -> Result<ToolReceipt, Problem> {
        let Receipt { tool, tool_version, invocation_id, .. } = &*self.receipt;
        self.note_guesses(files, notes);
        Ok(ToolReceipt {
            id: ids.take(&format!("receipt-{tool}")),
            description: format!("{} records a successful run of {tool}", files[self.own].entry.path).into(),
            type_: ToolReceiptType::ToolReceipt,
            receipt_artifact_id: files[self.own].entry.id.clone(),
            input_artifact_id: files[self.input].entry.id.clone(),
            output_artifact_ids: self.outputs().map(|(_, id)| id.clone()).collect(),
            tool: tool.clone(),
            tool_version: tool_version.clone(),
            invocation_id: invocation_id.clone(),
            assertions: self.assertions(notes)?,
        })
    }

    /// A receipt has no paths, so a copy can stand in for a file that has changed since. Only its author can tell.
    fn note_guesses(&self, files: &[MeasuredFile], notes: &mut Vec<String>) {
        let mut roles = vec![("the input".to_owned(), self.input)];
        for &place in &self.renamed {
            roles.push((
                format!("the output `{}`", self.receipt.output_artifacts[place].id),
                self.outputs[place],
            ));
        }
        for (role, index) in roles {
            let chosen = &files[index].entry;
            let mut note =
                format!("took {} as {role} of {}, by its digest", chosen.path, text::path(&self.name));
            let entries = files.iter().map(|file| &file.entry);
            let twins = entries.filter(|other| other.sha256 == chosen.sha256 && other.path != chosen.path);
            let twins = text::list(twins.map(|twin| &twin.path));
            if !twins.is_empty() {
                note += &format!("; the same bytes are in {twins}");
            }
            notes.push(note);
        }
    }

    /// One for each small field of the result. If there is none, one for a value further down.
    fn assertions(&self, notes: &mut Vec<String>) -> Result<Vec<Assertion>, Problem> {
        let result = &self.receipt.result;
        let fields = || result.iter().map(|(key, value)| (pointer::child("/result", key), value));
        let assert = |(pointer, value): (String, &Value)| {
            let fits = pointer.chars().count() as u64 <= MAX_POINTER_CHARACTERS
                && value.to_string().len() <= MAX_ASSERTED_BYTES;
            fits.then(|| Assertion { pointer: pointer.into(), equals: value.clone() })
        };
        let mut assertions: Vec<_> = fields().filter_map(assert).take(MAX_ASSERTIONS as usize).collect();
        let left = fields()
            .map(|(pointer, _)| pointer)
            .filter(|pointer| assertions.iter().all(|own| *own.pointer != *pointer));
        let left = text::clip(&text::list(left), 300);
        if !left.is_empty() {
            notes.push(format!(
                "{} has too many or too large results to assert; only its digest holds {left}",
                text::path(&self.name)
            ));
        }
        if assertions.is_empty() {
            let leaves = fields().filter_map(|field| std::iter::successors(Some(field), first_inside).last());
            let smallest = leaves.min_by_key(|(pointer, value)| pointer.len() + value.to_string().len());
            assertions.extend(
                smallest.map(|(pointer, value)| Assertion { pointer: pointer.into(), equals: value.clone() }),
            );
        }
        if assertions.is_empty() {
            let fault = Fault::new("/result", "is empty, and a criterion must assert something in it");
            return Err(Problem::new(
                &self.name,
                fault.hint("write the receipt with a result such as {\"ok\": true}"),
            ));
        }
        Ok(assertions)
    }
}

fn first_inside<'a>((at, value): &(String, &'a Value)) -> Option<(String, &'a Value)> {
    let member = members(value).next().map(|(key, inner)| (pointer::child(at, key), inner));
    member.or_else(|| Some((pointer::child(at, 0), value.get(0)?)))
}
