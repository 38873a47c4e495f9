//! Drafts the receipt of a run that has already happened.

use std::path::{Path, PathBuf};

use serde_json::Value;

use super::drafted::Drafted;
use super::ids::{self, Ids};
use crate::delivery::EVIDENCE_LIMITS;
use crate::delivery::receipt::read_receipt;
use crate::diagnostic::{Error, Fault, Problem, text};
use crate::document::Source;
use crate::os::fs::{self, Dir, Identity, Keep, Stat};
use crate::wire::common::{Digest, Id};
use crate::wire::receipt::{EXIT_CODE, Output, Receipt, ReceiptStatus, SCHEMA_VERSION};
use crate::wire::task::MAX_FILE_BYTES;

pub struct ReceiptDraft<'a> {
    pub task_id: &'a str,
    pub tool: &'a str,
    pub tool_version: &'a str,
    /// A new one if None.
    pub invocation_id: Option<&'a str>,
    pub input: &'a Path,
    /// Each file, with its id if the user chose one.
    pub outputs: Vec<(Option<&'a str>, &'a Path)>,
    pub result: Source,
    /// The file that the receipt is being written to, which it cannot describe.
    pub stdout_file: Option<Identity>,
}

pub fn receipt(draft: &ReceiptDraft<'_>) -> Result<Drafted, Error> {
    let Value::Object(result) = draft.result.parse(EVIDENCE_LIMITS)? else {
        let fault =
            Fault::new("", "must be a JSON object").hint("wrap the value, as in {\"rows\": 3}");
        return Err(draft.result.problems(vec![fault]).into());
    };
    let measure = |path: &Path| match measure(path)? {
        (stat, _) if Some(stat.identity) == draft.stdout_file => Err(Problem::with(
            path,
            "is the file that the receipt is being written to",
        )
        .hint("leave it out")),
        measured => Ok(measured),
    };
    let (input, input_sha256) = measure(draft.input)?;
    let mut ids = Ids::default();
    for (id, path) in &draft.outputs {
        if let Some(id) = id
            && !ids.reserve(id)
        {
            return Err(Problem::with(path, "is given the id of another output").into());
        }
    }
    let paths = draft
        .outputs
        .iter()
        .map(|(_, path)| *path)
        .chain([draft.input]);
    let real: Vec<PathBuf> = paths
        .map(|path| path.canonicalize().unwrap_or_else(|_| path.into()))
        .collect();
    let mut output_artifacts = Vec::new();
    let mut seen = vec![input.identity];
    // Ids are numbered in the order of the real paths, as they are in a drafted task.
    let names = ids::names(&real);
    let mut order: Vec<_> = (0..draft.outputs.len()).collect();
    order.sort_by_key(|&index| &real[index]);
    for index in order {
        let (id, path) = draft.outputs[index];
        let (stat, sha256) = measure(path)?;
        if seen.contains(&stat.identity) {
            let hint = "the input and each output must be different files";
            return Err(Problem::with(path, "is named twice").hint(hint).into());
        }
        seen.push(stat.identity);
        let id = match id {
            Some(id) => Id(id.into()),
            None => ids.take(&names[index]),
        };
        output_artifacts.push(Output {
            id,
            bytes: stat.size,
            sha256,
        });
    }
    let empty = result
        .is_empty()
        .then(|| "the result is empty, so no criterion can assert anything in it".into());
    let text = text::document(&Receipt {
        schema_version: SCHEMA_VERSION,
        task_id: Id(draft.task_id.into()),
        tool: Id(draft.tool.into()),
        tool_version: Id(draft.tool_version.into()),
        invocation_id: Id(draft
            .invocation_id
            .map_or_else(|| uuid::Uuid::now_v7().to_string(), str::to_owned)),
        input_sha256,
        status: ReceiptStatus::Completed,
        exit_code: EXIT_CODE,
        output_artifacts,
        result,
    });
    read_receipt(text.as_bytes()).map_err(Error::in_draft)?;
    Ok(Drafted {
        text,
        notes: Vec::from_iter(empty),
    })
}

/// Hashes a file, and fails unless a task could contain it.
fn measure(path: &Path) -> Result<(Stat, Digest), Problem> {
    let read = || {
        let name = path.file_name().ok_or(fs::Error::NotRegular)?;
        let file =
            Dir::following_links(fs::directory_of(path))?.open_regular(name, MAX_FILE_BYTES)?;
        Ok((
            file.stat().single_link()?,
            file.measure(Keep::Nothing)?.sha256.to_string().into(),
        ))
    };
    read().map_err(|error| Problem::unusable(path, &error))
}
