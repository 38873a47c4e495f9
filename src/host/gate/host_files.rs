//! Tells what a host itself leaves in the project from the agent's work, whatever the task says.

use crate::check::Difference;
use crate::os::fs::{EntryState, Sha256, tree_path};

/// The directories in which hosts keep their settings and their locks.
const HOST_DIRECTORIES: [&str; 3] = [".claude", ".codex", ".gemini"];

/// The directories in those that hosts fill by themselves.
const HOSTS_OWN: [&str; 3] = ["checkpoints", "plans", "worktrees"];

/// Claude Code's Linux sandbox masks these, and anything of its own in `.claude`. For one that is
/// not there it first makes an empty file, which a command that is killed leaves behind.
const MASKED_NAMES: [&str; 11] = [
    ".bash_profile",
    ".bashrc",
    ".gitconfig",
    ".gitmodules",
    ".idea",
    ".mcp.json",
    ".profile",
    ".ripgreprc",
    ".vscode",
    ".zprofile",
    ".zshrc",
];

pub fn is_agents_work(difference: &Difference) -> bool {
    let name = tree_path::name(&difference.path);
    let is_in_host_directory =
        HOST_DIRECTORIES.contains(&tree_path::name(tree_path::parent(&difference.path)));
    let is_lock = is_in_host_directory && name.ends_with(".lock");
    let can_be_masked =
        is_in_host_directory || MASKED_NAMES.contains(&name) || HOST_DIRECTORIES.contains(&name);
    let is_placeholder =
        can_be_masked && is_nothing(difference.before) && is_nothing(difference.after);
    !is_lock && !is_placeholder && !is_in_hosts_own_directory(&difference.path)
}

fn is_in_hosts_own_directory(path: &str) -> bool {
    let mut names = path.split('/');
    let mut has_next_among =
        |known: &[&str]| names.next().is_some_and(|name| known.contains(&name));
    has_next_among(&HOST_DIRECTORIES) && has_next_among(&HOSTS_OWN)
}

fn is_nothing(state: Option<EntryState>) -> bool {
    match state {
        None | Some(EntryState::Masked) => true,
        Some(EntryState::File { sha256, .. }) => sha256 == Sha256::of(b""),
        Some(EntryState::Symlink { .. } | EntryState::Special | EntryState::Changing) => false,
    }
}
