//! A start record that is known by its digest. The agent is told where it is, and could replace it.

use std::fs::File;
use std::io;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use crate::check::record::{Purpose, Record, RecordDraft, StartPlace};
use crate::check::tree::Root;
use crate::diagnostic::{Error, Problem};
use crate::os::fs::{self, Dir, Keep, Sha256};
use crate::wire::common::Id;
use crate::wire::record::{Baseline, MAX_RECORD_BYTES};

#[derive(Clone, Serialize, Deserialize)]
pub struct KeptStart {
    /// It is absolute.
    pub path: PathBuf,
    sha256: Sha256,
    /// The record's baselines, so that it need not be read for them. It is empty for a named one.
    pub(super) baselines: Vec<Baseline>,
}

impl KeptStart {
    /// Takes a record that the user named. Fails unless it is a start record.
    pub fn named(named: &Path, root: &Path) -> Result<Self, Error> {
        let at = |path: PathBuf| Self::at(&path);
        let kept = std::path::absolute(named)
            .and_then(at)
            .map_err(|error| Problem::unreadable(named, &error))?;
        kept.read(&Root::open(root)?)?;
        Ok(kept)
    }

    /// It is not synced to disk, which would cost more than the check of a small tree. Its digest
    /// shows any damage.
    pub(super) fn write(path: &Path, draft: &RecordDraft<'_>) -> io::Result<Self> {
        let _ = std::fs::remove_file(path);
        draft.write(&mut File::create_new(path)?)?;
        let baselines = match &draft.purpose {
            Purpose::Start { baselines, .. } => baselines.clone(),
            Purpose::Run { .. } | Purpose::Approval(_) => Vec::new(),
        };
        Ok(Self {
            baselines,
            ..Self::at(path)?
        })
    }

    pub(super) fn baseline_of(&self, run: &Id) -> Option<&Baseline> {
        self.baselines.iter().find(|found| found.criterion == *run)
    }

    pub fn confirm_intact(&self) -> Result<(), Problem> {
        match Self::at(&self.path) {
            Ok(now) if now.sha256 == self.sha256 => Ok(()),
            Ok(_) => Err(Problem::with(&self.path, "was damaged or replaced")),
            Err(error) => Err(Problem::unreadable(&self.path, &error)),
        }
    }

    pub(super) fn read(&self, root: &Root) -> Result<Record, Error> {
        let place = StartPlace::new(root, Some(&self.path));
        let record = place.load(true)?;
        record.ok_or_else(|| Problem::from(place.missing()).into())
    }

    /// The record's place without symlinks, which is where its copies are.
    pub(super) fn real_path(&self) -> PathBuf {
        self.path.canonicalize().unwrap_or(self.path.clone())
    }

    /// It must be a regular file, so that a FIFO cannot make us wait.
    fn at(path: &Path) -> io::Result<Self> {
        let real = path.canonicalize()?;
        let directory = Dir::following_links(fs::directory_of(&real))?;
        let file =
            directory.open_regular(real.file_name().unwrap_or_default(), MAX_RECORD_BYTES)?;
        Ok(Self {
            path: path.into(),
            sha256: file.measure(Keep::Nothing)?.sha256,
            baselines: Vec::new(),
        })
    }
}
