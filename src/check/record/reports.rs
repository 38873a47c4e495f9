//! The files in which a command writes its results.

use std::path::Path;

use super::write::RecordedOutput;
use crate::check::report::Blocked;
use crate::check::task::{REPORTS_DIRECTORY, is_in_reports};
use crate::check::tree::{self, Root, Subtrees};
use crate::diagnostic::{Error, Problem};
use crate::os::fs::{self, Dir, TreeError, spelling, tree_path};
use crate::testing::results::{Collector, Flaw, Format, Output, ResultsFault};

/// Makes room for a report in our own directory. Any other is the user's, and stays.
pub fn prepare(root: &Root, path: &str) -> Result<(), Error> {
    if !is_in_reports(path) {
        return Ok(());
    }
    let unusable = |error: fs::Error| Problem::unusable(path, &error);
    root.make_directory_of(Path::new(path)).map_err(unusable)?;
    for old in ours_at(root, path).map_err(Blocked::from)? {
        let name = spelling::for_system(tree_path::name(&old));
        directory_of(root, &old)
            .and_then(|dir| dir.remove(&name))
            .map_err(unusable)?;
    }
    Ok(())
}

/// Reads the file at `path`, or each file of the format under it that the command wrote.
pub fn read(
    root: &Root,
    path: &str,
    format: &Format,
    outputs: &[RecordedOutput],
    results: &mut Collector,
) {
    let is_report = |file: &str| {
        file == path
            || tree_path::is_within(file, path)
                && file.to_ascii_lowercase().ends_with(format.extension)
    };
    let reports = outputs
        .iter()
        .filter(|output| is_report(&output.entry.path));
    let mut written = match is_in_reports(path) {
        true => ours_at(root, path).unwrap_or_default(),
        false => reports
            .clone()
            .filter(|output| output.is_written)
            .map(|output| output.entry.path.clone())
            .collect(),
    };
    written.retain(|file| is_report(file));
    if written.is_empty() {
        results.note(match reports.count() {
            0 => ResultsFault::Missing,
            _ => ResultsFault::Unwritten,
        });
    }
    for file in written {
        let name = spelling::for_system(tree_path::name(&file));
        match directory_of(root, &file).and_then(|dir| dir.open_regular(&name, u64::MAX)) {
            Ok(file) => format.read(Output::new(&mut file.into_reader(), None), results),
            Err(error) => results.note(Flaw::new(ResultsFault::Unreadable, error)),
        }
    }
}

fn ours_at(root: &Root, path: &str) -> Result<Vec<String>, TreeError> {
    tree::paths_in(&root.dir, REPORTS_DIRECTORY, &Subtrees::new([path]))
}

fn directory_of(root: &Root, file: &str) -> Result<Dir, fs::Error> {
    root.dir.below(tree_path::parent(file))
}
