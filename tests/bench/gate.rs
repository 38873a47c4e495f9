//! Times each of the gate's events beside a `check` of the same tree.

use std::fs;

use serde_json::json;

use super::{binary, median, source_tree, time, words};

const MOST_RATIO: f64 = 1.3;
const EVENTS: [&str; 4] = [
    "a prompt",
    "a stop after a question",
    "a refusal",
    "a stop that passes",
];

/// Milliseconds of one event, and of the `check` that follows it.
struct Times {
    gate: f64,
    check: f64,
}

/// Whether every event meets the target.
pub fn measure(files: usize, rounds: usize) -> bool {
    let folder = tempfile::tempdir().unwrap();
    let state = tempfile::tempdir().unwrap();
    std::env::set_current_dir(&folder).unwrap();
    fs::write("stdin", "").unwrap();
    source_tree(folder.path(), files);

    let check = [vec![binary()], words("check")].concat();
    let send = |name: &str, expected: &str| {
        fs::write(
            "stdin",
            json!({ "hook_event_name": name, "session_id": "s" }).to_string(),
        )
        .unwrap();
        let mut gate = super::command(&[vec![binary()], words("gate --max-refusals 1")].concat());
        gate.env("XDG_STATE_HOME", state.path())
            .stdout(fs::File::create("answer.log").unwrap());
        let ms = super::time_command(gate, 0);
        // The gate exits 0 even when it cannot work.
        let answer = fs::read_to_string("answer.log").unwrap();
        assert!(
            answer.contains(expected) && answer.is_empty() == expected.is_empty(),
            "{answer}"
        );
        ms
    };
    let round = || {
        let prompt = Times {
            gate: send("UserPromptSubmit", ""),
            check: time(&check),
        };
        let question = Times {
            gate: send("Stop", ""),
            check: time(&check),
        };
        send("UserPromptSubmit", "");
        fs::write("src/new.py", "").unwrap();
        let refusal = Times {
            gate: send("Stop", "receipt_stale"),
            check: super::time_to_exit(&check, 1),
        };
        fs::remove_file("src/new.py").unwrap();
        let pass = Times {
            gate: send("Stop", ""),
            check: time(&check),
        };
        [prompt, question, refusal, pass]
    };
    // The first round warms the caches.
    round();
    let rounds = Vec::from_iter((0..rounds).map(|_| round()));

    let mut met = true;
    for (index, event) in EVENTS.into_iter().enumerate() {
        let ms = median(rounds.iter().map(|round| round[index].gate));
        let ratio = median(
            rounds
                .iter()
                .map(|round| round[index].gate / round[index].check),
        );
        println!(
            "{:<36} {ms:>7.2} ms  {ratio:.2}x (at most {MOST_RATIO})",
            format!("{files} files: {event}")
        );
        met &= ratio <= MOST_RATIO;
    }
    met
}
