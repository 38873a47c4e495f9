//! What is asked on a terminal: a passphrase, and a reviewer's yes.

use std::fs::File;
use std::io::{Read, Write};
use std::time::Duration;

use nix::pty::openpty;
use nix::sys::termios::{LocalFlags, tcgetattr};
use serde_json::json;

use super::{APPROVAL, Keys, RECEIPT};
use crate::support::{Project, Ran, SEAL};

const PASSPHRASE: &str = "sésame ouvre-toi";
const PASSPHRASE_PROMPT: &str = "Enter passphrase for";

/// Runs a script on a pseudo-terminal of its own, and types `answer` once it shows `prompt`.
/// Its `out` is what the terminal showed before that, and its `err` what it showed afterwards.
fn converse(project: &Project, script: &str, prompt: &str, answer: &str) -> Ran {
    let terminal = openpty(None, None).unwrap();
    let mut command = project.command("exec setsid --ctty --wait bash --norc -c \"$SCRIPT\"");
    let stream = || terminal.slave.try_clone().unwrap();
    let mut child = command
        .env("SCRIPT", script)
        .stdin(stream())
        .stdout(stream())
        .stderr(stream())
        .spawn()
        .unwrap();
    drop((command, terminal.slave));

    let mut master = File::from(terminal.master);
    let mut before = Vec::new();
    let mut byte = [0];
    while !before.ends_with(prompt.as_bytes()) {
        master
            .read_exact(&mut byte)
            .unwrap_or_else(|_| panic!("no prompt: {}", String::from_utf8_lossy(&before)));
        before.push(byte[0]);
    }
    // Echo goes off just after the prompt, sooner than a person could type.
    while prompt == PASSPHRASE_PROMPT
        && tcgetattr(&master)
            .unwrap()
            .local_flags
            .contains(LocalFlags::ECHO)
    {
        assert_eq!(child.try_wait().unwrap(), None);
        std::thread::sleep(Duration::from_millis(1));
    }
    master.write_all(answer.as_bytes()).unwrap();
    let code = child.wait().unwrap().code();
    assert!(
        tcgetattr(&master)
            .unwrap()
            .local_flags
            .contains(LocalFlags::ECHO),
        "echo stays off: {script}"
    );
    let mut after = Vec::new();
    // It ends in an error once the other side is closed.
    let _ = master.read_to_end(&mut after);
    let [out, err] = [before, after].map(|bytes| String::from_utf8(bytes).unwrap());
    Ran {
        script: script.into(),
        code,
        out,
        err,
    }
}

fn keys_with_a_locked_one() -> Keys {
    let keys = Keys::new();
    keys.add("locked", &format!("-t ed25519 -a 1 -N '{PASSPHRASE}'"));
    keys
}

fn project_with_approval(keys: &Keys, name: &str) -> Project {
    let project = Project::with_criteria(
        json!([{ "id": "review", "type": "approval", "signers": [keys.public(name)] }]),
    );
    project.after("handoff start; touch new");
    project
}

#[test]
fn a_passphrase_is_typed_on_the_terminal_and_goes_nowhere_else() {
    let keys = keys_with_a_locked_one();
    let project = keys.project_with_run("locked");
    let typed = format!("{PASSPHRASE}\n");
    project.write("test.sh", "env; cat; echo > out");
    let run = format!("echo piped | {}", keys.signed_run("locked"));
    converse(&project, &run, PASSPHRASE_PROMPT, &typed)
        .exits(0)
        .says("piped")
        .never_says("ouvre");
    keys.stock_verify(&project, "locked", RECEIPT);

    let seal = format!("cat {} | {SEAL} out --sign -", keys.path("locked"));
    converse(&project, &seal, PASSPHRASE_PROMPT, &typed)
        .exits(0)
        .never_says("ouvre");
    keys.stock_verify(&project, "locked", "out.envelope.json");
}

#[test]
fn without_the_right_passphrase_nothing_runs() {
    let keys = keys_with_a_locked_one();
    let project = keys.project_with_run("locked");
    let run = keys.signed_run("locked");
    converse(&project, &run, PASSPHRASE_PROMPT, "guess\n")
        .exits(125)
        .says("wrong passphrase")
        .never_says("guess");
    converse(&project, &run, PASSPHRASE_PROMPT, "\n")
        .exits(125)
        .says("wrong passphrase");
    converse(&project, &run, PASSPHRASE_PROMPT, "\u{4}")
        .exits(125)
        .says("none was typed");
    assert_ne!(
        converse(&project, &run, PASSPHRASE_PROMPT, "\u{3}").code,
        Some(0)
    );
    project
        .sh(&format!("echo '{PASSPHRASE}' | setsid --wait {run}"))
        .exits(125)
        .says("could not be asked for on a terminal");
    assert!(!project.has("out") && !project.has(".handoff"));
}

#[test]
fn a_reviewer_sees_the_work_before_being_asked() {
    let keys = keys_with_a_locked_one();
    let project = project_with_approval(&keys, "locked");
    let ran = converse(
        &project,
        &keys.approve("locked"),
        PASSPHRASE_PROMPT,
        &format!("{PASSPHRASE}\n"),
    )
    .exits(0);
    assert!(ran.out.contains("new: was added"), "{}", ran.out);
    project.sh("handoff check").exits(0);

    let project = project_with_approval(&keys, "ana");
    let question = "Approve as ana? [y/N] ";
    for answer in ["n\n", "\n", "\u{4}"] {
        converse(&project, &keys.approve("ana"), question, answer)
            .exits(2)
            .says("nothing was signed");
        assert!(!project.has(APPROVAL));
    }
    for piped in [
        keys.approve("ana") + " | cat",
        format!("handoff approve review --sign - < {}", keys.path("ana")),
    ] {
        converse(&project, &piped, question, "n\n").says("nothing was signed");
        assert!(!project.has(APPROVAL));
    }
    converse(&project, &keys.approve("ana"), question, "y\n")
        .exits(0)
        .says("new: was added");
    project.sh("handoff check").exits(0);
    converse(&project, &(keys.approve("ana") + " --yes"), "approved", "")
        .exits(0)
        .never_says(question);
}
