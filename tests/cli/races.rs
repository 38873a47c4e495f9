//! Verifies while a second thread swaps the file, its parent and the root. `RACES` sets how often.

use std::collections::BTreeMap;
use std::fs;
use std::sync::mpsc;
use std::time::Duration;

use handoff_verify::delivery::{Status, verify};
use serde_json::json;

use crate::support::{Project, artifact, equals, sha256, task};
use crate::swapper::Swapper;

const FILE: &str = "root/sub/a.json";
const TRUE: &str = r#"{"from": "truth"}"#;
const EDITED: &str = r#"{"from": "edits"}"#;
const DECOY: &str = r#"{"from": "decoy"}"#;

#[test]
fn no_swap_gets_a_decoy_read_or_other_bytes_passed() {
    let rounds = std::env::var("RACES").map_or(2000, |rounds| rounds.parse().unwrap());
    let project = Project::new();
    project
        .write("root/sub/a.json", TRUE)
        .write("decoy/sub/a.json", DECOY);
    let traps = "mkfifo fifo; ln decoy/sub/a.json twin; ln -s $PWD/decoy to-root; ln -s \
                 $PWD/decoy/sub to-sub; ln -s $PWD/twin to-file";
    project.sh(traps).exits(0);
    let document = task(
        vec![artifact("a", "sub/a.json", TRUE)],
        vec![equals("c", "a", "/from", json!("truth"))],
    )
    .to_string();

    // Not scoped, so that a verification that hangs fails the test instead of hanging it.
    let (root, (sender, reports)) = (project.root.join("root"), mpsc::channel());
    std::thread::spawn(move || while sender.send(verify(&root, document.as_bytes())).is_ok() {});
    let swaps = vec![
        (FILE, "to-file"),
        (FILE, "fifo"),
        (FILE, "twin"),
        ("root/sub", "to-sub"),
        ("root/sub", "fifo"),
        ("root", "to-root"),
    ];
    let swapper = Swapper::start(project.root.clone(), swaps, |base, random| {
        if random.u8(..8) == 0 {
            fs::write(base.join(FILE), EDITED).unwrap();
            fs::write(base.join(FILE), TRUE).unwrap();
        }
        std::thread::sleep(Duration::from_micros(random.u64(..100)));
    });

    let mut endings = BTreeMap::<String, usize>::new();
    while endings.values().sum::<usize>() < rounds
        || endings.len() < 3
        || !endings.contains_key("local_checks_completed")
    {
        assert!(
            endings.values().sum::<usize>() < rounds + 50_000,
            "the threads never raced: {endings:?}"
        );
        let report = reports
            .recv_timeout(Duration::from_secs(60))
            .expect("a verification hangs");
        let text = json!(report).to_string();
        assert!(!text.contains(&sha256(DECOY)), "{text}");
        // The criterion could only fail if it parsed other bytes than were hashed.
        assert!(!text.contains("json_assertion_mismatch"), "{text}");
        assert_eq!(
            report.status() == Status::Completed,
            json!(report)["artifactRefs"][0]["actualSha256"] == sha256(TRUE)
                && report.failures().count() == 0
        );
        *endings.entry(report.stop_code().to_string()).or_default() += 1;
    }
    swapper.stop();
    println!("{endings:?}");
}
