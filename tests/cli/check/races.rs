//! Checks a tree while a second thread swaps its files and directories. `RACES` sets how often.

use std::collections::BTreeMap;
use std::fs;
use std::sync::mpsc;
use std::time::Duration;

use handoff_verify::check::{Check, Status};
use serde_json::json;

use crate::support::Project;
use crate::swapper::Swapper;

const FILE: &str = "root/sub/a.json";

#[test]
fn no_swap_during_the_walk_gets_a_decoy_read_or_other_bytes_passed() {
    let rounds = std::env::var("RACES").map_or(1000, |rounds| rounds.parse().unwrap());
    let project = Project::new();
    let task = json!({ "schemaVersion": 2, "taskId": "t", "criteria": [
        { "id": "tree", "type": "changes", "allow": [] },
        { "id": "value", "type": "data", "path": "sub/a.json", "assertions": [{ "equals": "truth" }] },
    ] });
    project
        .put("root/handoff.yaml", &task)
        .write("root/sub/a.json", "\"truth\"")
        .write("root/sub/deep/b", "");
    project
        .write("decoy/a.json", "\"DECOY\"")
        .write("decoy/DECOY", "");
    project.after(
        "mkfifo fifo; ln -s $PWD/decoy to-folder; ln -s $PWD/decoy/a.json to-file; handoff start \
         --root root",
    );

    // Not scoped, so that a check that hangs fails the test instead of hanging it.
    let check = Check::new(
        project.root.join("root"),
        project.read("root/handoff.yaml").as_bytes(),
    );
    let (sender, reports) = mpsc::channel();
    std::thread::spawn(move || while sender.send(check.run()).is_ok() {});
    let swaps = vec![
        (FILE, "to-file"),
        (FILE, "fifo"),
        ("root/sub", "to-folder"),
        ("root/sub", "fifo"),
        ("root/sub/deep", "to-folder"),
    ];
    let swapper = Swapper::start(project.root.clone(), swaps, |base, random| {
        if random.bool() {
            for text in ["\"edits\"", "\"truth\""] {
                fs::write(base.join(FILE), text).unwrap();
                std::thread::sleep(Duration::from_micros(random.u64(..500)));
            }
        }
        std::thread::sleep(Duration::from_micros(random.u64(..3000)));
    });

    let mut endings = BTreeMap::<String, usize>::new();
    while endings.values().sum::<usize>() < rounds
        || !endings.contains_key("Completed")
        || !endings.contains_key("tree_changed")
    {
        assert!(
            endings.values().sum::<usize>() < rounds + 20_000,
            "the threads never raced: {endings:?}"
        );
        let report = reports
            .recv_timeout(Duration::from_secs(60))
            .expect("a check hangs");
        let text = json!(report).to_string();
        assert!(!text.contains("DECOY"), "{text}");
        // The two criteria can disagree on the file's content only if it was parsed from other
        // bytes than were hashed.
        assert!(
            !text.contains("assertion_failed") || text.contains("was modified"),
            "{text}"
        );
        assert!(
            !text.contains("was modified") || !text.contains("1 of 1 assertion met"),
            "{text}"
        );
        let ending = match report.status() {
            Status::Blocked => report.errors()[0].code().to_string(),
            status => format!("{status:?}"),
        };
        assert!(
            ["Completed", "Failed", "tree_changed"].contains(&ending.as_str()),
            "{text}"
        );
        *endings.entry(ending).or_default() += 1;
    }
    swapper.stop();
    println!("{endings:?}");
}
