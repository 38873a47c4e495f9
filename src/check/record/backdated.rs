//! Gives a new date to the inputs that a build tool may take for unchanged.
//!
//! A file that is moved back into place keeps its old mtime. Tools such as make and Cargo then
//! reuse what they built from the file that was there in between, and the run succeeds on code that
//! is not in the tree.

use std::collections::{BTreeSet, HashMap};
use std::path::Path;
use std::time::Duration;

use super::read::Record;
use crate::check::record;
use crate::check::report::Blocked;
use crate::check::tree::{Root, STATE_DIRECTORY, Subtrees, Tree, entries};
use crate::diagnostic::{Error, Problem};
use crate::git::GITIGNORE;
use crate::os::fs::{self, EntryState, FileKind, Stat, spelling, tree_path};

/// An editor that saves by renaming a new file leaves less than this between its two times.
const SAVING_TAKES: Duration = Duration::from_millis(100);

/// The last moment at which the dates of the inputs could be trusted.
pub struct LastRun {
    /// It is None if that run was killed, or if there has only been a start.
    receipt: Option<Record>,
    /// That of the receipt, or else of the first file that was written under `.handoff`.
    written: Stat,
}

/// How sure it is that an input's content is not that of the last run.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Change {
    Modified,
    /// It is new among the inputs, or a symlink now leads to it.
    Appeared,
}

impl LastRun {
    /// Returns None if nothing has been recorded in this tree yet.
    pub fn load(root: &Root, receipt: &Path) -> Option<Self> {
        let first_file = || root.open_record(&Path::new(STATE_DIRECTORY).join(GITIGNORE));
        let Ok(file) = root.open_record(receipt) else {
            let written = first_file().ok()?.stat();
            return Some(Self {
                receipt: None,
                written,
            });
        };
        Some(Self {
            written: file.stat(),
            receipt: record::read(&mut file.into_reader()).ok(),
        })
    }

    pub fn receipt(&self) -> Option<&Record> {
        self.receipt.as_ref()
    }

    /// Returns the inputs that got a new date. Fails if a modified one needs it and cannot get it.
    pub fn redate(&self, root: &Root, inputs: &Tree) -> Result<Vec<String>, Error> {
        let changes = self.changes(inputs);
        let paths = Vec::from_iter(inputs.entries.iter().map(|entry| entry.path.as_str()));
        let files = fs::inspect_all(&root.dir, &paths).map_err(Blocked::from)?;
        let directories = BTreeSet::from_iter(
            paths
                .iter()
                .flat_map(|path| tree_path::directories_above(path)),
        );
        let mut moved =
            fs::inspect_all(&root.dir, &Vec::from_iter(directories)).map_err(Blocked::from)?;
        moved.retain(|(_, directory)| self.was_moved_since(*directory));
        let moved = Subtrees::new(moved.into_iter().map(|(path, _)| path));

        let mut redated = Vec::new();
        for (path, stat) in files
            .into_iter()
            .filter(|(_, stat)| stat.kind == FileKind::File)
        {
            let change = changes
                .get(path)
                .filter(|_| stat.mtime < self.written.mtime);
            if change.is_none() && !self.was_moved_since(stat) && !moved.covers(path) {
                continue;
            }
            let name = spelling::for_system(tree_path::name(path));
            match root
                .dir
                .below(tree_path::parent(path))
                .and_then(|dir| dir.touch(&name))
            {
                Ok(()) => redated.push(spelling::for_people(path)),
                Err(error) if change == Some(&Change::Modified) => {
                    return Err(cannot_redate(path, error).into());
                }
                // A mere doubt is no reason to refuse a tree that this user may not write.
                Err(_) => {}
            }
        }
        Ok(redated)
    }

    fn changes(&self, inputs: &Tree) -> HashMap<String, Change> {
        let mut changes = HashMap::new();
        let Some(receipt) = &self.receipt else {
            return changes;
        };
        for difference in entries::differences(receipt.entries(), &inputs.entries, |_| true) {
            if inputs.links.contains(&difference.path) {
                let end = inputs.links.way_of(&difference.path).end;
                for target in end
                    .iter()
                    .flat_map(|end| entries::within(&inputs.entries, end))
                {
                    changes
                        .entry(target.path.clone())
                        .or_insert(Change::Appeared);
                }
            } else if difference.has_new_content() {
                let was_file = matches!(difference.before, Some(EntryState::File { .. }));
                changes.insert(
                    difference.path,
                    if was_file {
                        Change::Modified
                    } else {
                        Change::Appeared
                    },
                );
            }
        }
        changes
    }

    /// The content may be that of the last run again, after a build of something else. Moving a
    /// file or a directory, or setting its mtime, gives it a ctime of that moment.
    fn was_moved_since(&self, stat: Stat) -> bool {
        let lag = stat
            .changed()
            .zip(stat.modified())
            .and_then(|(ctime, mtime)| ctime.duration_since(mtime).ok());
        stat.ctime > self.written.ctime && lag.is_some_and(|lag| lag > SAVING_TAKES)
    }
}

fn cannot_redate(path: &str, error: fs::Error) -> Problem {
    let message = format!(
        "has changed since the last run but is dated before it, and its date cannot be set, so \
         nothing was started: {}",
        std::io::Error::from(error)
    );
    Problem::with(spelling::for_people(path), message)
        .hint("a build tool would reuse its old build; have the file's owner `touch` it")
}
