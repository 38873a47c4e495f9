//! `handoff gate`, driven through whole turns, and `handoff init --host`.

mod bad_input;
mod briefing;
mod debts;
mod log;
mod merges;
mod place;
mod reason;
mod removal;
mod settings;
mod state;
mod task_edits;
mod turns;
mod verdicts;
mod worktrees;

use serde_json::{Value, json};

use crate::support::{Project, Ran, edited};

#[derive(Clone, Copy, Debug)]
enum Host {
    Claude,
    Codex,
    Gemini,
    Copilot,
}

const HOSTS: [Host; 4] = [Host::Claude, Host::Codex, Host::Gemini, Host::Copilot];

const RUN: &str = "handoff run -- sh tests/test.sh";
const TAP: &str = "handoff run -- sh tap.sh";
const TURNS: &str = ".local/state/handoff/turns";

const TESTS: &str = "\
def test_sum():
    assert total(2, 3) == 5


def test_zero():
    assert total(0, 0) == 0


def test_large():
    assert total(50, 50) == 100
";

/// A host's conversation in a project.
struct Conversation {
    host: Host,
    project: Project,
    /// Has the gate's state, and the last event.
    home: Project,
    /// The line that the host runs.
    command: String,
}

impl Conversation {
    /// The task keeps `tests/`, and demands [`RUN`], which passes while `app.txt` has `good`.
    fn new(host: Host) -> Self {
        let project = Project::with_criteria(json!([
            { "id": "scope", "type": "changes", "keep": ["/tests/"] },
            { "id": "test", "type": "run", "command": ["sh", "tests/test.sh"] },
        ]));
        project
            .write("app.txt", "good\n")
            .write("tests/test.sh", "grep -q good app.txt\n");
        Self::within(project, host)
    }

    /// A repository whose task has a `suite`, and demands [`TAP`]. That reports a test for each line
    /// of `app.txt`, which passes if the line ends in `good`.
    fn with_suite(host: Host) -> Self {
        let project = Project::with_criteria(json!([
            { "id": "suite", "type": "suite" },
            {
                "id": "tap", "type": "run", "command": ["sh", "tap.sh"], "results": { "format": "tap" },
                "inputs": ["/app.txt", "/code/"],
            },
        ]));
        let tap = r#"awk '{ print ($2 == "good" ? "ok " : "not ok ") NR " - " $1 } END { print "1.." NR }' app.txt"#;
        project
            .write("tap.sh", tap)
            .write("app.txt", "adds good\n")
            .write("code/a", "")
            .write("README.md", "")
            .write(".gitignore", "cache/\n")
            .write("test_a.py", TESTS);
        let chat = Self::within(project, host);
        chat.long_ago("git init -q -b main; git add -A; git commit -qm first");
        chat
    }

    fn within(project: Project, host: Host) -> Self {
        let home = Project::new();
        home.write(".gitconfig", "[user]\nname = n\nemail = n@example.org\n");
        Self {
            host,
            project,
            home,
            command: "handoff gate".into(),
        }
    }

    fn with_flags(self, flags: &str) -> Self {
        Self {
            command: format!("handoff gate {flags}"),
            ..self
        }
    }

    fn prompt_event(&self) -> Value {
        self.event(match self.host {
            Host::Claude => {
                json!({ "/hook_event_name": "UserPromptSubmit", "/prompt": "Fix it", "/prompt_id": "p1" })
            }
            Host::Codex => {
                json!({ "/hook_event_name": "UserPromptSubmit", "/prompt": "Fix it", "/turn_id": "t1" })
            }
            Host::Gemini => json!({ "/hook_event_name": "BeforeAgent", "/prompt": "Fix it" }),
            Host::Copilot => json!({ "/hook_event_name": "UserPromptSubmit", "/prompt": "Fix it" }),
        })
    }

    /// `stop_hook_active` stays false, as it does in Gemini after a tool call.
    fn stop_event(&self) -> Value {
        let stop = self.event(match self.host {
            Host::Claude => {
                json!({ "/hook_event_name": "Stop", "/effort": { "level": "low" }, "/background_tasks": [] })
            }
            Host::Codex => {
                json!({ "/hook_event_name": "Stop", "/turn_id": "t1", "/last_assistant_message": null })
            }
            Host::Gemini => {
                json!({ "/hook_event_name": "AfterAgent", "/prompt": "Fix it", "/prompt_response": "Fixed" })
            }
            Host::Copilot => json!({ "/hook_event_name": "Stop", "/stop_reason": "end_turn" }),
        });
        edited(stop, &json!({ "/stop_hook_active": false }))
    }

    fn event(&self, fields: Value) -> Value {
        let event = edited(
            json!({ "session_id": "one", "cwd": self.project.root }),
            &fields,
        );
        let of_host = match self.host {
            Host::Claude => {
                json!({ "/transcript_path": "/log.jsonl", "/permission_mode": "default" })
            }
            Host::Codex => {
                json!({ "/transcript_path": null, "/model": "m", "/permission_mode": "default" })
            }
            Host::Gemini | Host::Copilot => json!({ "/timestamp": "2030-01-02T03:04:05.678Z" }),
        };
        edited(event, &of_host)
    }

    #[track_caller]
    fn send(&self, event: &Value) -> Ran {
        self.send_bytes(event.to_string())
    }

    #[track_caller]
    fn send_bytes(&self, event: impl AsRef<[u8]>) -> Ran {
        self.home.write("event", event);
        self.sh(&format!("exec < ~/event; {}", self.command))
            .exits(0)
    }

    fn sh(&self, script: &str) -> Ran {
        Ran::of(
            script,
            self.project.command(script).env("HOME", &self.home.root),
        )
    }

    /// What the agent does. It must succeed.
    #[track_caller]
    fn after(&self, script: &str) -> &Self {
        self.sh(&format!("set -e; {script}")).exits(0);
        self
    }

    /// Like [`Self::after`], and its commits are older than any turn.
    #[track_caller]
    fn long_ago(&self, script: &str) -> &Self {
        self.after(&format!(
            "export GIT_{{AUTHOR,COMMITTER}}_DATE=2020-01-01T00:00:00Z; {script}"
        ))
    }

    /// Sends a prompt, at which the gate must tell the user nothing.
    #[track_caller]
    fn prompt(&self) -> &Self {
        self.prompt_in("")
    }

    #[track_caller]
    fn prompt_in(&self, folder: &str) -> &Self {
        let cwd = json!({ "/cwd": self.project.root.join(folder) });
        self.send(&edited(self.prompt_event(), &cwd)).briefing();
        self
    }

    #[track_caller]
    fn stop_in(&self, folder: &str) -> Ran {
        let cwd = json!({ "/cwd": self.project.root.join(folder) });
        self.send(&edited(self.stop_event(), &cwd))
    }

    /// Stops until the gate gives up, and returns its last answer.
    #[track_caller]
    fn give_up(&self) -> Ran {
        let mut answers = (0..4).map(|_| self.stop());
        let last = answers.find(|answer| answer.json()["decision"].is_null());
        last.unwrap().tells_user("NOT verified")
    }

    #[track_caller]
    fn stop(&self) -> Ran {
        self.send(&self.stop_event())
    }

    fn conversations(&self) -> usize {
        self.home
            .root
            .join(TURNS)
            .read_dir()
            .map_or(0, Iterator::count)
    }
}

impl Ran {
    /// What the model is told at a prompt, which may be nothing. The user is told nothing.
    #[track_caller]
    fn briefing(&self) -> String {
        assert_eq!(self.err, "");
        if self.out.is_empty() {
            return String::new();
        }
        let answer = self.json();
        assert!(answer["systemMessage"].is_null(), "{answer}");
        let context = answer["hookSpecificOutput"]["additionalContext"].as_str();
        context.unwrap().into()
    }

    /// The agent is let go, and the user is told in one line that the work is verified.
    #[track_caller]
    fn shows_a_pass(self) -> Self {
        self.tells_user("handoff: verified: ").never_says("\\n")
    }

    /// The reason of a refusal, which has no key that would void it in Codex.
    #[track_caller]
    fn reason(&self) -> String {
        let answer = self.json();
        assert_eq!(
            answer,
            json!({ "decision": "block", "reason": answer["reason"] })
        );
        let reason = answer["reason"].as_str().unwrap();
        assert!(reason.len() < 4000, "{}", reason.len());
        reason.into()
    }

    #[track_caller]
    fn sends_back(self, text: &str) -> Self {
        assert!(
            self.reason().contains(text),
            "should say {text}\n{}",
            self.reason()
        );
        self
    }

    /// The agent is let go, and the user is told this.
    #[track_caller]
    fn tells_user(self, text: &str) -> Self {
        let answer = self.json();
        assert_eq!(answer, json!({ "systemMessage": answer["systemMessage"] }));
        assert!(
            answer["systemMessage"].as_str().unwrap().contains(text),
            "should say {text}\n{answer}"
        );
        self
    }
}

/// The first command under a sentence of a reason.
#[track_caller]
fn line_under<'a>(reason: &'a str, sentence: &str) -> &'a str {
    let mut lines = reason
        .lines()
        .skip_while(|line| !line.starts_with(sentence));
    lines
        .nth(1)
        .unwrap_or_else(|| panic!("no `{sentence}` in\n{reason}"))
}

/// A script that edits the tests of [`Conversation::with_suite`].
fn replacing(old: &str, new: &str) -> String {
    format!("sed 's/{old}/{new}/' test_a.py > ~/edited; cat ~/edited > test_a.py")
}

/// A script that changes what `test_sum` expects.
fn weaken() -> String {
    replacing("== 5", "== 6")
}
