//! The hosts that the gate can be added to, and how they differ.

use super::event::{AFTER_AGENT, BEFORE_AGENT, STOP, USER_PROMPT_SUBMIT};

/// A host that times out lets the agent go unchecked, so this is far more than any check takes.
const TIMEOUT_SECONDS: u32 = 600;

/// Where Claude Code and Codex keep hooks, under a project or a home directory. The other hosts
/// send a prompt after each refusal, which opens a new turn, so their hooks do not matter.
pub const FILES_WITH_STOP_HOOKS: [&str; 3] = [
    CLAUDE.settings,
    ".claude/settings.local.json",
    CODEX_SETTINGS,
];

const CODEX_SETTINGS: &str = ".codex/hooks.json";

pub struct Host {
    /// The name that the user types.
    pub id: &'static str,
    pub name: &'static str,
    /// The project's settings, from its root.
    pub settings: &'static str,
    /// The events for a prompt and for a stop.
    pub events: [&'static str; 2],
    /// The timeout is in the host's own unit.
    pub timeout: u32,
    pub allows_comments: bool,
    /// Patterns for what the host itself writes in the project during a turn.
    pub written_by_host: &'static [&'static str],
    /// What the user must still do before the host runs the gate.
    pub last_step: &'static str,
}

const CLAUDE: Host = Host {
    id: "claude",
    name: "Claude Code",
    settings: ".claude/settings.json",
    events: [USER_PROMPT_SUBMIT, STOP],
    timeout: TIMEOUT_SECONDS,
    allows_comments: false,
    written_by_host: &[
        "/.claude/settings.local.json",
        "/.claude/scheduled_tasks.lock",
        "/.claude/checkpoints/",
        "/.claude/plans/",
        "/.claude/worktrees/",
    ],
    last_step: "Start Claude Code in this directory. In a subfolder it loads no hooks.",
};

pub static HOSTS: [Host; 4] = [
    CLAUDE,
    Host {
        id: "codex",
        name: "Codex",
        settings: CODEX_SETTINGS,
        events: [USER_PROMPT_SUBMIT, STOP],
        timeout: TIMEOUT_SECONDS,
        allows_comments: false,
        written_by_host: &[],
        last_step: "Start Codex, trust this project, then trust both hooks under /hooks. Until \
                    then it skips them silently.",
    },
    Host {
        id: "gemini",
        name: "Gemini CLI",
        settings: ".gemini/settings.json",
        events: [BEFORE_AGENT, AFTER_AGENT],
        timeout: TIMEOUT_SECONDS * 1000,
        allows_comments: true,
        written_by_host: &[],
        last_step: "Start Gemini CLI in this directory, and trust the folder. In a subfolder it \
                    loads no hooks.",
    },
    // It reads Claude's file, and would run the gate twice if it were in a file of its own too.
    Host {
        id: "copilot",
        name: "Copilot CLI",
        last_step: "Start Copilot CLI, and trust this folder. Until then it skips the hooks \
                    silently.",
        ..CLAUDE
    },
];
