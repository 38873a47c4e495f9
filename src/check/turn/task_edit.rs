//! Says what an edit of a task may have taken away.

use serde::Serialize;
use serde_json::Value;

use crate::check::report::Blocked;
use crate::check::task::Task;
use crate::document::Source;
use crate::wire::task_2::{Criterion, Task2};

/// Lists the ids of the old task's criteria that the new one lacks or has otherwise. That is all of
/// them if it ignores other files. Returns None for a version 1 task, which is not compared.
pub fn altered_criteria(old: &Source, new: &Source) -> Result<Option<Vec<String>>, Blocked> {
    let (old, new) = (Task::read(old)?, Task::read(new)?);
    let Some(old) = old.version_2() else {
        return Ok(None);
    };
    let tree_of = |task: &Task2| value((&task.ignore, task.follows_git()));
    let with_same_tree = new.version_2().filter(|new| tree_of(new) == tree_of(old));
    let kept = Vec::from_iter(
        with_same_tree
            .iter()
            .flat_map(|new| &new.criteria)
            .map(value),
    );
    let is_altered = |criterion: &&Criterion| !kept.contains(&value(criterion));
    let altered = old.criteria.iter().filter(is_altered);
    Ok(Some(altered.map(|found| found.id().to_string()).collect()))
}

fn value(part: impl Serialize) -> Value {
    serde_json::to_value(part).unwrap_or_default()
}
