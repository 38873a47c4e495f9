//! Recognises the gate in a hook, however it is spelt.

use serde_json::Value;

use super::script::{Part, split};
use crate::check::report::shell::LOG_FLAG;
use crate::os::fs::tree_path;

/// These do nothing that would be missed once the gate is gone.
const TRIFLES: [&str; 10] = [
    ":", "[", "cd", "command", "exit", "export", "test", "true", "type", "which",
];

/// Before `&&`, these may be what lets the gate run.
const PREPARATIONS: [&str; 8] = [
    ".", "[", "cd", "command", "export", "source", "test", "which",
];

/// Each shell within a shell needs another level of quotes, so nobody nests them deeper.
const MAX_SHELLS: usize = 3;

/// How a hook runs the gate.
pub struct Call {
    /// The hook's `command` and `args`, without anything else that it runs.
    pub command: String,
    pub args: Option<Vec<String>>,
    /// What must be installed for it to run. That may be a wrapper, such as `npx`.
    pub program: String,
    pub rest: Rest,
}

/// What else the hook runs.
#[derive(Debug, PartialEq, Eq)]
pub enum Rest {
    Nothing,
    Command(String),
    /// Taking the gate out could change what that does.
    Entangled,
}

impl Call {
    pub fn plain() -> Self {
        Self {
            command: "handoff gate".into(),
            args: None,
            program: "handoff".into(),
            rest: Rest::Nothing,
        }
    }

    pub fn in_hook(hook: &Value) -> Option<Self> {
        let command = hook["command"].as_str()?;
        let Some(args) = hook["args"].as_array().filter(|args| !args.is_empty()) else {
            return Self::in_script(command, MAX_SHELLS);
        };
        let args = Vec::from_iter(args.iter().filter_map(Value::as_str).map(str::to_owned));
        let words = [&[command.to_owned()], &args[..]].concat();
        let call = Self::in_words(command, &words, MAX_SHELLS)?;
        let args = (call.rest == Rest::Nothing).then_some(args);
        Some(Self { args, ..call })
    }

    fn in_script(script: &str, shells: usize) -> Option<Self> {
        let parts = split(script);
        let in_part = |part: &Part<'_>| Self::in_words(part.command(), &part.words, shells);
        let (place, mut call) = (0..)
            .zip(&parts)
            .find_map(|(place, part)| Some((place, in_part(part)?)))?;
        for pair in parts.get(..=place)?.windows(2).rev() {
            let [before, part] = pair else { break };
            if part.separator != "&&" || !starts_with_any(&before.words, &PREPARATIONS) {
                break;
            }
            call.command = format!("{} && {}", before.command(), call.command);
        }

        let others = Vec::from_iter(parts.iter().filter(|part| in_part(part).is_none()));
        let is_trifle =
            |part: &&Part<'_>| part.words.is_empty() || starts_with_any(&part.words, &TRIFLES);
        if call.rest != Rest::Nothing || parts.iter().any(Part::is_in_construct) {
            call.rest = Rest::Entangled;
        } else if others.iter().all(is_trifle) {
            call.command = script.trim().into();
        } else if parts.iter().all(Part::is_in_sequence) {
            let rest =
                String::from_iter(others.iter().flat_map(|part| [part.separator, part.text]));
            let first_separator = others.first().map_or("", |part| part.separator);
            call.rest = Rest::Command(rest.strip_prefix(first_separator)?.trim().into());
        } else {
            call.rest = Rest::Entangled;
        }
        Some(call)
    }

    /// `text` is the one command that has these words.
    fn in_words(text: &str, words: &[String], shells: usize) -> Option<Self> {
        let is_script_flag = |word: &&String| word.starts_with('-') && word.ends_with('c');
        let after_flag = words.iter().skip_while(|word| !is_script_flag(word)).nth(1);
        let in_parentheses = text
            .strip_prefix('(')
            .and_then(|rest| rest.rsplit_once(')'));
        let inner = in_parentheses
            .map(|(script, _)| script)
            .or(after_flag.map(String::as_str));
        if let Some(call) = inner.and_then(|script| Self::in_script(script, shells.checked_sub(1)?))
        {
            return Some(match call.rest {
                Rest::Nothing => Self {
                    command: text.into(),
                    ..call
                },
                Rest::Command(_) | Rest::Entangled => Self {
                    rest: Rest::Entangled,
                    ..call
                },
            });
        }
        let is_only_mentioned = starts_with_any(words, &["echo", "printf"]);
        let prints_log = words.iter().any(|word| word == LOG_FLAG);
        if is_only_mentioned || prints_log || !words.windows(2).any(is_gate) {
            return None;
        }
        let is_program = |word: &&String| {
            !word.contains('=') && !["command", "env", "exec"].contains(&word.as_str())
        };
        Some(Self {
            command: text.into(),
            args: None,
            program: words.iter().find(is_program)?.clone(),
            rest: Rest::Nothing,
        })
    }
}

/// The program may have a path, a version or an extension, or be in a variable.
fn is_gate(pair: &[String]) -> bool {
    let [program, first] = pair else { return false };
    let after = first.strip_prefix("gate");
    tree_path::name(program).to_lowercase().contains("handoff")
        && after.is_some_and(|after| after.is_empty() || after.starts_with(['<', '>']))
}

fn starts_with_any(words: &[String], known: &[&str]) -> bool {
    words
        .first()
        .is_some_and(|first| known.contains(&first.as_str()))
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn rest_of(command: &str) -> Option<Rest> {
        Call::in_hook(&json!({ "command": command })).map(|call| call.rest)
    }

    #[test]
    fn the_gate_is_recognised_however_it_is_spelt() {
        for command in [
            "handoff gate",
            "  handoff   'gate' --always # checks",
            r#""$CLAUDE_PROJECT_DIR/my tools/handoff" gate"#,
            r"/my\ tools/handoff.exe gate",
            "A=1 env B=2 timeout 60 handoff gate",
            "npx -y handoff-verify@0.3 gate",
            "$(which handoff) gate",
            "${HANDOFF_BIN:-handoff} gate >>log 2>&1",
            "handoff gate||true",
            "(handoff gate);",
            "bash -lc 'cd \"$A\" && handoff gate'",
            "command -v handoff >/dev/null && handoff gate || true",
        ] {
            assert_eq!(rest_of(command), Some(Rest::Nothing), "{command}");
        }
        for hook in [
            json!({ "command": "/my tools/handoff", "args": ["gate", "--always"] }),
            json!({ "command": "sh", "args": ["-c", "handoff gate"] }),
        ] {
            let call = Call::in_hook(&hook).unwrap();
            assert_eq!(json!({ "command": call.command, "args": call.args }), hook);
        }
    }

    #[test]
    fn another_event_gets_its_flags_and_preparations_and_no_other_command() {
        for (command, alone) in [
            (
                "source env && handoff gate && lint",
                "source env && handoff gate",
            ),
            (". ./lint; handoff gate | ./post", "handoff gate"),
            ("cat | handoff gate --always", "handoff gate --always"),
            (
                "if true; then handoff gate --root \"$A\"; fi",
                "handoff gate --root \"$A\"",
            ),
            (
                "sh -c 'lint; handoff gate --always'",
                "handoff gate --always",
            ),
        ] {
            assert_eq!(
                Call::in_hook(&json!({ "command": command }))
                    .unwrap()
                    .command,
                alone
            );
        }
    }

    #[test]
    fn a_mention_of_it_is_not() {
        for command in [
            "# handoff gate",
            "echo handoff gate",
            "notify 'handoff gate; done'",
            "handoff gates",
            "handoff gate --log",
            "/handoff/other gate",
            "handoff check",
        ] {
            assert_eq!(rest_of(command), None, "{command}");
        }
    }

    #[test]
    fn it_is_parted_only_from_a_plain_list() {
        for (command, rest) in [
            ("make format && handoff gate", Some("make format")),
            ("handoff gate; say 'a; b'", Some("say 'a; b'")),
            ("a && handoff gate; b", Some("a ; b")),
            (". ./lint.sh; handoff gate", Some(". ./lint.sh")),
            ("lint || handoff gate", None),
            ("handoff gate || ./notify", None),
            ("handoff gate|./post", None),
            ("handoff gate & ./lint", None),
            ("(handoff gate; lint)", None),
            ("if true; then handoff gate; fi", None),
            ("sh -c 'lint; handoff gate'", None),
        ] {
            let rest = rest.map_or(Rest::Entangled, |rest| Rest::Command(rest.into()));
            assert_eq!(rest_of(command), Some(rest), "{command}");
        }
    }
}
