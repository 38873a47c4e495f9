//! Times the checks that read a git repository beside a check of the same files that does not.

use std::fs;

use serde_json::Value;

use super::{binary, median, mib, source_tree, time, words};

const MOST_RATIO: f64 = 1.3;

/// Whether each meets the target.
pub fn measure(files: usize, rounds: usize) -> bool {
    let folder = tempfile::tempdir().unwrap();
    std::env::set_current_dir(&folder).unwrap();
    fs::write("stdin", "").unwrap();
    source_tree(folder.path(), files);

    // A second task differs only in `gitignore`, and in the id of its run, which names the receipt.
    let mut task: Value = fs::read_to_string("handoff.yaml").unwrap().parse().unwrap();
    task["gitignore"] = true.into();
    task["criteria"][1]["id"] = "g".into();
    fs::write("task.log", task.to_string()).unwrap();
    let rules = String::from_iter((0..100).map(|number| format!("*.x{number}\n/build{number}/\n")));
    fs::write("src/.gitignore", rules).unwrap();
    let commit = "git init -qb main && git add src handoff.yaml && \
                  git -c user.name=n -c user.email=n -c gc.auto=0 commit -qm m && git gc -q";
    time(&["sh", "-c", commit].map(str::to_owned));
    let handoff = |arguments: &str| [vec![binary()], words(arguments)].concat();
    let with_git = "--task task.log --start .handoff/git.json";
    for arguments in [
        "start --force",
        "run -- true",
        &format!("start {with_git}"),
        "run --task task.log -- true",
    ] {
        time(&handoff(arguments));
    }

    let mut met = true;
    for (name, arguments) in [("gitignore: true", with_git), ("--base", "--base main")] {
        let ours = handoff(&format!("check {arguments}"));
        // The first pair warms the caches.
        let pairs = Vec::from_iter((0..=rounds).map(|_| (time(&ours), time(&handoff("check")))));
        let ms = median(pairs[1..].iter().map(|pair| pair.0));
        let ratio = median(pairs[1..].iter().map(|(ours, plain)| ours / plain));
        println!(
            "{:<36} {ms:>7.2} ms  {ratio:.2}x (at most {MOST_RATIO})  {:.0} MiB",
            format!("{files} files: {name}"),
            mib(ours, 0)
        );
        met &= ratio <= MOST_RATIO;
    }
    met
}
