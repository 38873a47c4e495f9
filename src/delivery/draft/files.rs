//! Gathers the files of a delivery, and says why any cannot be in one.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use serde_json::json;

use crate::delivery::rules;
use crate::fs;
use crate::fs::{ConfinedRoot, Identity, Keep, Measurement};
use crate::json::{Problem, Source, pointer, text};
use crate::patterns::PathFilter;
use crate::wire::Document;
use crate::wire::common::Id;
use crate::wire::task::{Artifact, MAX_ARTIFACTS, MAX_EVIDENCE_BYTES, MAX_FILE_BYTES, MAX_TOTAL_BYTES, Task};

/// The artifact root, as it was typed and as it really is.
pub struct ArtifactRoot {
    typed: PathBuf,
    real: PathBuf,
}

/// A file that was read.
pub struct MeasuredFile {
    pub entry: Artifact,
    /// Its bytes, if they are few enough to be evidence.
    pub bytes: Option<Vec<u8>>,
}

impl ArtifactRoot {
    pub fn new(typed: &Path) -> Result<Self, Problem> {
        let real = Source::real(typed)?;
        let place = Self { typed: fs::normalise(typed), real };
        place.open().map(drop)?;
        Ok(place)
    }

    fn open(&self) -> Result<ConfinedRoot<'_>, Problem> {
        let refuse = || {
            Problem::with(fs::or_here(&self.typed), "cannot be an artifact root")
                .hint("name a directory that you can search, other than `/`")
        };
        ConfinedRoot::open(&self.real).and_then(Result::ok).ok_or_else(refuse)
    }

    pub fn real(&self) -> &Path {
        &self.real
    }

    /// A path below the root, as the user would find it.
    pub fn shown(&self, below: impl AsRef<Path>) -> PathBuf {
        self.typed.join(below)
    }

    /// The part below the root of a path that is typed from the working directory or from the root.
    pub fn below(&self, typed: &Path) -> Result<PathBuf, Problem> {
        let whole = std::path::absolute(typed).unwrap_or_default();
        let readings = [whole, self.real.join(typed)].map(|path| {
            let path = fs::normalise(&path);
            // Symlinks on the way to the root are the caller's choice, and those below it are not.
            let root =
                path.ancestors().filter(|above| above.canonicalize().is_ok_and(|real| real == self.real));
            root.last().and_then(|root| Some(path.strip_prefix(root).ok()?.to_owned()))
        });
        let mut readings = readings.into_iter().flatten();
        readings.find(|below| self.real.join(below).symlink_metadata().is_ok()).ok_or_else(|| {
            let why = if typed.symlink_metadata().is_ok() { "lies outside" } else { "is not found under" };
            Problem::with(typed, format!("{why} the artifact root, {}", text::path(fs::or_here(&self.typed))))
        })
    }

    /// All that is no directory at or under the paths. Whatever is left out gets a note, and what is `needed` never is.
    pub fn list(
        &self,
        paths: &[PathBuf],
        exclude: &PathFilter,
        needed: &[PathBuf],
        stdout_file: Option<Identity>,
        notes: &mut Vec<String>,
    ) -> Result<BTreeSet<PathBuf>, Problem> {
        let below = |path: &Path| path.strip_prefix(&self.real).unwrap_or(path).to_owned();
        let mut left_out = BTreeSet::new();
        let mut keep = |path: &Path| {
            let (below, typed) = (below(path), self.shown(below(path)));
            // From the working directory, a pattern counts only if it does not match the root itself.
            let from_here = exclude.matches_relative(&typed) && !exclude.matches_relative(&self.typed);
            let excluded = (from_here || exclude.matches(path, &self.real)) && !needed.contains(&below);
            if excluded {
                left_out.insert(typed);
            }
            !excluded
        };
        let mut files = Vec::new();
        for path in paths.iter().map(|path| self.real.join(path)) {
            if !path.symlink_metadata().is_ok_and(|metadata| metadata.is_dir()) {
                files.push(path);
                continue;
            }
            for (folder, listing) in fs::walk(&path, &mut keep) {
                let listing =
                    listing.map_err(|error| Source::unreadable(&self.shown(below(&folder)), &error))?;
                files.extend(listing.files.iter().map(|name| folder.join(name)));
            }
        }
        files.retain(|path| keep(path));
        if left_out.is_empty() && !exclude.is_empty() {
            notes.push("--exclude left nothing out".into());
        }
        notes.extend(left_out.iter().map(|path| format!("left out {}: it is excluded", text::path(path))));
        for path in files.extract_if(.., |path| stdout_file.is_some() && Identity::at(path) == stdout_file) {
            notes.push(format!(
                "left out {}: the task is being written to it",
                text::path(self.shown(below(&path)))
            ));
        }
        Ok(files.iter().map(|path| below(path)).collect())
    }

    /// Reads the files, or names every one that a task cannot carry. The entries have no ids yet.
    pub fn read(&self, paths: &[PathBuf]) -> Result<Vec<MeasuredFile>, Vec<Problem>> {
        let root = self.open()?;
        let names: Vec<_> = paths.iter().map(|path| path.to_string_lossy().into_owned()).collect();
        let mut problems = self.misnamed(&names);
        let (mut files, mut count, mut total) = (Vec::new(), 0, 0);
        for (name, problem) in names.iter().zip(&mut problems).filter(|(_, problem)| problem.is_none()) {
            let unusable = |error: fs::Error| Problem::with(self.shown(name), &error).hint(error.remedy());
            let past = |limit: String| {
                Problem::with(self.shown(name), format!("is past the limit of {limit}"))
                    .hint("split the delivery")
            };
            let file = root.inspect(name).map_err(unusable).and_then(|found| {
                let size = found.stat.at_most(MAX_FILE_BYTES).map_err(unusable)?.size;
                (count, total) = (count + 1, total + size);
                if count > MAX_ARTIFACTS {
                    return Err(past(format!("{MAX_ARTIFACTS} files in a task")));
                } else if total > MAX_TOTAL_BYTES {
                    return Err(past(format!("{MAX_TOTAL_BYTES} bytes in all")));
                }
                let measured =
                    found.open().and_then(|file| file.measure(Keep::UpTo(MAX_EVIDENCE_BYTES), |_| {}));
                let Measurement { size, sha256, bytes } = measured.map_err(unusable)?;
                Ok(MeasuredFile {
                    entry: Artifact { bytes: size, sha256: sha256.to_string().into(), ..unread(name) },
                    bytes,
                })
            });
            match file {
                Ok(file) => files.push(file),
                Err(found) => *problem = Some(found),
            }
        }
        let problems: Vec<_> = problems.into_iter().flatten().collect();
        if problems.is_empty() { Ok(files) } else { Err(problems) }
    }

    /// For each path, why the protocol does not take it, if it does not.
    fn misnamed(&self, names: &[String]) -> Vec<Option<Problem>> {
        let entries: Vec<_> = names.iter().map(|name| unread(name)).collect();
        let mut problems = vec![None; names.len()];
        for (index, first) in rules::repeated_paths(entries.iter().enumerate()) {
            let message = format!("differs only in case from {}", text::path(self.shown(&names[first])));
            problems[index] =
                Some(Problem::with(self.shown(&names[index]), message).hint("rename one of the two"));
        }
        for mut fault in Task::schema().faults(&json!({ "artifacts": entries })) {
            if let [_, index, field] = &pointer::steps(&fault.pointer).collect::<Vec<_>>()[..]
                && let Some(index) = index.parse::<usize>().ok().filter(|_| field == "path")
            {
                fault.message = format!("is not a portable path: {}", fault.message);
                (fault.pointer, fault.found) = (String::new(), None);
                fault.hint = Some(
                    "rename it, deliver a copy under a portable name, or leave it out with --exclude".into(),
                );
                problems[index] = Some(Problem::new(self.shown(&names[index]), fault));
            }
        }
        problems
    }
}

fn unread(path: &str) -> Artifact {
    Artifact { id: Id("file".into()), path: path.to_owned().into(), bytes: 0, sha256: "0".repeat(64).into() }
}
