//! The few earlier receipts that are kept of a run with `results`.
//!
//! One of them may be on the very tree of a start, and is then its baseline. A run does not know
//! where the start is, so it keeps the first receipt for its task, and the latest ones.

use std::ffi::OsString;
use std::path::PathBuf;

use crate::check::tree::{Root, receipt_path};
use crate::os::fs::{self, Dir, Sha256};
use crate::sign::signature_path;
use crate::wire::common::Id;

const KEPT: usize = 5;

/// The paths that such receipts may have, from the root, the oldest first.
pub fn paths(criterion: &Id, task: Sha256) -> impl Iterator<Item = PathBuf> {
    (0..KEPT).map(move |place| directory(criterion).join(name(task, place)))
}

/// Moves the criterion's receipt and its signature among the earlier ones.
pub fn keep(root: &Root, criterion: &Id, task: Sha256) -> Result<(), fs::Error> {
    let receipt = receipt_path(criterion);
    let receipts = root.directory_of(&receipt)?;
    let earlier = receipts.child_or_new(directory(criterion).file_name().unwrap_or_default())?;
    remove_those_of_other_tasks(&earlier, task)?;
    let free = (0..KEPT).find(|place| earlier.inspect(&name(task, *place)).is_err());
    if free.is_none() {
        for place in 2..KEPT {
            move_signed(&earlier, name(task, place), &earlier, name(task, place - 1))?;
        }
    }
    let current = receipt.file_name().unwrap_or_default().into();
    move_signed(
        &receipts,
        current,
        &earlier,
        name(task, free.unwrap_or(KEPT - 1)),
    )
}

fn directory(criterion: &Id) -> PathBuf {
    receipt_path(criterion).with_extension("earlier")
}

fn name(task: Sha256, place: usize) -> OsString {
    format!("{task}-{place}.json").into()
}

fn move_signed(from: &Dir, name: OsString, to: &Dir, new_name: OsString) -> Result<(), fs::Error> {
    let [signature, new_signature] = [&name, &new_name].map(signature_path);
    to.remove(new_signature.as_os_str())?;
    match from.rename(signature.as_os_str(), to, new_signature.as_os_str()) {
        Ok(()) | Err(fs::Error::Missing) => from.rename(&name, to, &new_name),
        Err(error) => Err(error),
    }
}

fn remove_those_of_other_tasks(earlier: &Dir, task: Sha256) -> Result<(), fs::Error> {
    let mut others = Vec::new();
    earlier.list(|found| {
        let digest = found
            .name
            .to_str()
            .and_then(|name| Sha256::from_hex(name.split('-').next()?));
        others.extend(
            digest
                .filter(|digest| *digest != task)
                .map(|_| found.name.to_owned()),
        );
        Ok::<_, fs::Error>(())
    })?;
    others.iter().try_for_each(|name| earlier.remove(name))
}
