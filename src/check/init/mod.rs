//! Drafts a first task that fits a project.

mod host_files;
mod project;
mod template;

use std::path::{Path, PathBuf};

use project::Project;

use super::limits::TASK_LIMITS;
use super::report::{Blocked, shell};
use super::task::patterns::Patterns;
use super::task::{TASK_FILE, Task};
use super::tree::{Listing, Root, Scope};
use crate::diagnostic::{Error, text};
use crate::document::{Source, Syntax};
use crate::git;
use crate::os::fs::{Unlisted, spelling};
use crate::testing::Layout;
use crate::testing::runners::{CARGO, Cache};

pub use host_files::HostFiles;

pub struct DraftedTask {
    pub text: String,
    /// The kind of project that was recognised, such as `pytest`.
    pub kind: &'static str,
    /// The command that runs its tests through `handoff run`, if that is known.
    pub run_line: Option<String>,
    pub counts_tests: bool,
    pub notes: Vec<String>,
}

/// Reads the project under `root`, and writes nothing. `search_path` is where programs are looked
/// for.
pub fn draft(root: &Path, search_path: &[PathBuf], host: &HostFiles) -> Result<DraftedTask, Error> {
    let opened = Root::open(root)?;
    let caches = caches(&opened)?;
    let listing = Listing::of(
        &opened,
        &Scope::of_project(&caches).map_err(Blocked::from)?,
        None,
    )?;
    let files = Vec::from_iter(listing.paths());
    let unreadable = |directory: &Unlisted| {
        let path = text::path(spelling::for_people(&directory.path));
        format!("{path} cannot be read; add it to `ignore`")
    };
    let mut notes = Vec::from_iter(listing.unlisted.iter().map(unreadable));
    let project = Project::recognise(root, &files, search_path);

    let places = Patterns::new(Layout::usual_places()).map_err(Blocked::from)?;
    if !files
        .iter()
        .any(|path| places.covers(path) || CARGO.reads(path))
    {
        notes.push("no test files were found; if there are some, name them in `tests`".into());
    }

    if project.command.is_empty() {
        notes.push(
            "no test runner was recognised, so the task requires next to nothing until you add \
             criteria"
                .into(),
        );
    }

    let name = opened.path.file_name().and_then(|name| name.to_str());
    let read_back = |task_id: &str| {
        let text = template::task(task_id, &project, &caches, host);
        Task::read(&Source::json(TASK_FILE, text.clone()).read_as(Syntax::Yaml)).map(|_| text)
    };
    // The directory's name may not be a valid id.
    let text = read_back(name.unwrap_or_default()).or_else(|_| read_back("task"))?;
    let run_line =
        (!project.command.is_empty()).then(|| shell::Commands::default().run(&project.command));
    Ok(DraftedTask {
        text,
        kind: project.kind,
        run_line,
        counts_tests: project.report.is_some(),
        notes,
    })
}

/// Returns the patterns for the project's usual caches, which it may have no rule for.
fn caches(root: &Root) -> Result<Vec<&'static str>, Blocked> {
    let tracked = git::tracked_paths(&root.path)?;
    let mut patterns = Vec::new();
    for cache in project::caches(&root.path) {
        let (Cache::Always(pattern) | Cache::UnlessTracked(pattern)) = cache;
        let covered = Patterns::new([pattern])?;
        let has_sources = matches!(cache, Cache::UnlessTracked(_))
            && tracked.iter().any(|path| covered.covers(path));
        if !has_sources {
            patterns.push(pattern);
        }
    }
    Ok(patterns)
}

/// Returns the patterns for a host's files that the project's task lacks. Fails if the task is
/// invalid.
pub fn missing_from_task(path: &Path, mut host: HostFiles) -> Result<HostFiles, Error> {
    let task = Task::read(&Source::read(path, TASK_LIMITS.bytes)?)?;
    let Some(task) = task.version_2() else {
        return Ok(HostFiles::default());
    };
    let as_path = |pattern: &String| pattern.trim_start_matches('/').to_owned();
    let scope = Scope::of(Some(task)).map_err(Blocked::from)?;
    host.written_by_host
        .retain(|pattern| scope.takes_tracked(&as_path(pattern)));
    for criterion in task.changes() {
        let denied = Patterns::of(&criterion.deny).map_err(Blocked::from)?;
        host.settings
            .retain(|pattern| !denied.covers(&as_path(pattern)));
    }
    Ok(host)
}
