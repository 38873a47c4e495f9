//! The files of an agent host that a task must allow for.

use std::collections::BTreeSet;

/// Patterns for an agent host's files in the project.
#[derive(Default)]
pub struct HostFiles {
    /// The host's settings. They run the gate, so the agent may not change them.
    pub settings: BTreeSet<String>,
    /// What the host writes by itself, which is not part of the work.
    pub written_by_host: BTreeSet<String>,
}
