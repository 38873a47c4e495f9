//! Times a turn of the gate, a prompt, an edit and a stop, beside one hashing of the same tree.

use std::fs;
use std::io::Write;

use serde_json::json;

use super::{binary, median, source_tree, time, words};

const FILES: usize = 50_000;
const ROUNDS: usize = 9;
const MOST_RATIO: f64 = 0.6;

/// Whether it meets the target.
pub fn measure() -> bool {
    let folder = tempfile::tempdir().unwrap();
    let state = tempfile::tempdir().unwrap();
    std::env::set_current_dir(&folder).unwrap();
    fs::write("stdin", "").unwrap();
    source_tree(folder.path(), FILES);
    let criteria = json!([{ "id": "c", "type": "changes", "allow": ["/src/"] }]);
    let task = json!({ "schemaVersion": 2, "taskId": "t", "criteria": criteria, "ignore": ["*.log", "/stdin"] });
    fs::write("handoff.yaml", task.to_string()).unwrap();

    let send = |name: &str| {
        let event = json!({ "hook_event_name": name, "session_id": "s" });
        fs::write("stdin", event.to_string()).unwrap();
        let mut gate = super::command(&[vec![binary()], words("gate")].concat());
        gate.env("XDG_STATE_HOME", state.path())
            .stdout(fs::File::create("answer.log").unwrap());
        super::time_command(gate, 0)
    };
    let hash_all = [
        "sh",
        "-c",
        "find src -type f -print0 | xargs -0 openssl dgst -sha256",
    ]
    .map(String::from);
    let round = || {
        let prompt = send("UserPromptSubmit");
        let mut edited = fs::File::options()
            .append(true)
            .open("src/0/0/0.py")
            .unwrap();
        edited.write_all(b"\n").unwrap();
        let stop = send("Stop");
        // The gate exits 0 even when it cannot work.
        let answer = fs::read_to_string("answer.log").unwrap();
        assert!(answer.contains("handoff: verified"), "{answer}");
        (prompt + stop, time(&hash_all))
    };
    // The first turn in a project reads every file.
    let (first, hashing) = round();
    let rounds = Vec::from_iter((0..ROUNDS).map(|_| round()));
    let ms = median(rounds.iter().map(|(turn, _)| *turn));
    let ratio = median(rounds.iter().map(|(turn, hashing)| turn / hashing));
    println!(
        "{:<36} {ms:>7.2} ms  {ratio:.2}x (at most {MOST_RATIO}); the first {:.2}x",
        format!("a turn on {FILES} files"),
        first / hashing
    );
    ratio <= MOST_RATIO
}
