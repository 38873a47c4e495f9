//! `handoff gate`, driven through whole turns, and `handoff init --host`.

mod bad_input;
mod place;
mod reason;
mod settings;
mod turns;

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
const TURNS: &str = ".local/state/handoff/turns";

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

    fn within(project: Project, host: Host) -> Self {
        Self {
            host,
            project,
            home: Project::new(),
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

    /// Sends a prompt, to which the gate must say nothing.
    #[track_caller]
    fn prompt(&self) -> &Self {
        self.send(&self.prompt_event()).is_silent();
        self
    }

    #[track_caller]
    fn stop(&self) -> Ran {
        self.send(&self.stop_event())
    }

    fn open_turns(&self) -> usize {
        self.home
            .root
            .join(TURNS)
            .read_dir()
            .map_or(0, Iterator::count)
    }
}

impl Ran {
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
