//! A start in the making: the tree as it is now, with some parts as they were earlier.

use std::collections::BTreeMap;
use std::io;
use std::path::Path;
use std::time::SystemTime;

use super::kept_start::KeptStart;
use super::unsettled::Unsettled;
use crate::check::record::{Purpose, RecordDraft, Shelf, Start, copies};
use crate::check::suite;
use crate::check::task::Task;
use crate::check::tree::{Root, entries};
use crate::diagnostic::{Error, Problem};
use crate::git::RuleFile;
use crate::os::fs::{self, Dir, EntryState, Sha256};
use crate::wire::record;

/// What a start has otherwise than the tree.
pub struct Earlier<'a> {
    pub states: BTreeMap<String, Option<EntryState>>,
    pub rules: &'a [RuleFile],
    pub baselines: Vec<record::Baseline>,
    /// Its copies are kept too.
    pub unsettled: &'a Unsettled,
}

pub struct Draft<'a> {
    root: &'a Root,
    task: &'a Task,
    pub present: Start<'a>,
    record: &'a Path,
    now: SystemTime,
}

impl<'a> Draft<'a> {
    pub fn new(
        root: &'a Root,
        task: &'a Task,
        earlier_rules: Option<&[RuleFile]>,
        record: &'a Path,
        now: SystemTime,
    ) -> Result<Self, Error> {
        Ok(Self {
            root,
            task,
            present: Start::take_under(earlier_rules, root, task, None)?,
            record,
            now,
        })
    }

    pub fn shelf(&self) -> Result<Shelf, Problem> {
        Shelf::beside(self.record).map_err(|error| self.unwritable(&error))
    }

    /// A file that only the new task takes for a test has no copy, and is taken as it is now.
    pub fn drop_those_without_copy(
        &self,
        states: &mut BTreeMap<String, Option<EntryState>>,
        shelf: &Shelf,
    ) -> Result<(), Error> {
        let Some(task) = self.task.version_2().filter(|task| task.reads_tests()) else {
            return Ok(());
        };
        let tree = &self.present.tree;
        let earlier = entries::overlaid(&tree.entries, states);
        for file in suite::paths_to_copy(task, &self.root.dir, tree, &earlier)? {
            if states.contains_key(file.path) && shelf.get(file.sha256).is_none() {
                states.remove(file.path);
            }
        }
        Ok(())
    }

    /// The copies of the earlier states and baselines must be on the shelf already.
    pub fn write(&self, earlier: Earlier<'_>) -> Result<KeptStart, Error> {
        let wanted = self.present.files_to_copy()?;
        let of_files = earlier
            .states
            .values()
            .filter_map(|state| state.as_ref()?.digest_of_file());
        let of_baselines =
            (earlier.baselines.iter()).filter_map(|run| Sha256::from_hex(&run.sha256));
        let kept = (wanted.iter().map(|file| file.sha256))
            .chain(of_files.chain(of_baselines))
            .chain(earlier.unsettled.copies());

        let present = &self.present.tree.entries;
        let overlaid =
            (!earlier.states.is_empty()).then(|| entries::overlaid(present, &earlier.states));
        let write = || {
            let parent = Dir::following_links(fs::directory_of(self.record))?;
            copies::write(&self.root.dir, &wanted, &parent, self.record)?;
            copies::remove_others(kept, &parent, self.record);
            let draft = RecordDraft {
                task: self.task,
                time: self.now,
                purpose: Purpose::Start {
                    rules: earlier.rules,
                    baselines: earlier.baselines.clone(),
                },
                entries: overlaid.as_ref().unwrap_or(present),
            };
            KeptStart::write(self.record, &draft)
        };
        Ok(write().map_err(|error| self.unwritable(&error))?)
    }

    pub fn unwritable(&self, error: &io::Error) -> Problem {
        Problem::unwritable(self.record, error)
    }
}
