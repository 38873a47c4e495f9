//! Times some workloads, the reading of results and a turn of the gate beside their baselines, and
//! weighs the worst legal task and a large `schema diff`: `cargo bench`.
//! Needs git, sha256sum, openssl, jq and GNU time.

mod gate;
mod openapi;
mod repository;
mod results;

use std::fs::{self, File};
use std::path::Path;
use std::process::{Command, ExitCode, Stdio};
use std::time::Instant;

use serde_json::{Value, json};
use sha2::{Digest, Sha256};

const WORST_MIB: f64 = 96.0;

struct Workload {
    name: &'static str,
    /// Writes the files, and gives our arguments and the baseline's command.
    prepare: fn(&Path) -> (String, Vec<String>),
    rounds: usize,
    most_ratio: f64,
    most_mib: f64,
}

const WORKLOADS: [Workload; 11] = [
    Workload {
        name: "50,000 files / xargs openssl dgst",
        prepare: tree,
        rounds: 9,
        most_ratio: 0.7,
        most_mib: 128.0,
    },
    Workload {
        name: "50,000 files / sha256sum -c",
        prepare: listed_tree,
        rounds: 9,
        most_ratio: 1.0,
        most_mib: 128.0,
    },
    Workload {
        name: "start, 100,000 tests / openssl dgst",
        prepare: suite_started_again,
        rounds: 9,
        most_ratio: 1.2,
        most_mib: 128.0,
    },
    Workload {
        name: "check, 100,000 tests / openssl dgst",
        prepare: suite_grown,
        rounds: 9,
        most_ratio: 1.0,
        most_mib: 128.0,
    },
    Workload {
        name: "one small file / sha256sum",
        prepare: small,
        rounds: 400,
        most_ratio: 2.0,
        most_mib: 12.0,
    },
    Workload {
        name: "32 MiB / openssl dgst",
        prepare: full,
        rounds: 60,
        most_ratio: 0.65,
        most_mib: 16.0,
    },
    Workload {
        name: "128 criteria / jq empty",
        prepare: evidence,
        rounds: 60,
        most_ratio: 0.4,
        most_mib: 32.0,
    },
    Workload {
        name: "one hand-off / sha256sum",
        prepare: incoming,
        rounds: 400,
        most_ratio: 2.2,
        most_mib: 12.0,
    },
    Workload {
        name: "10,000 hand-offs / xargs sha256sum",
        prepare: audit,
        rounds: 9,
        most_ratio: 1.0,
        most_mib: 64.0,
    },
    Workload {
        name: "4,000 named envelopes / sha256sum",
        prepare: audit_named,
        rounds: 9,
        most_ratio: 2.0,
        most_mib: 64.0,
    },
    Workload {
        name: "256 MiB of changed lines / openssl",
        prepare: changed_lines,
        rounds: 9,
        most_ratio: 3.0,
        most_mib: 12.0,
    },
];

fn binary() -> String {
    format!("{}/handoff", env!("CARGO_TARGET_TMPDIR"))
}

/// A binary starts sooner or later by how it came into the page cache, so each workload gets a new
/// copy. `HANDOFF` is the absolute path of another binary to time, such as that of a release.
fn install() {
    let built = std::env::var("HANDOFF").unwrap_or(env!("CARGO_BIN_EXE_handoff").into());
    fs::copy(built, binary()).unwrap();
}

fn words(line: &str) -> Vec<String> {
    line.split(' ').map(str::to_owned).collect()
}

fn write(path: &Path, bytes: &[u8]) -> String {
    fs::write(path, bytes).unwrap();
    data_encoding::HEXLOWER.encode(&Sha256::digest(bytes))
}

fn deliver(root: &Path, files: &[Vec<u8>], criteria: Vec<Value>) -> String {
    let artifacts = files.iter().enumerate().map(|(number, bytes)| {
        let name = format!("f{number}");
        json!({ "id": name, "path": name, "bytes": bytes.len(), "sha256": write(&root.join(&name), bytes) })
    });
    let task = json!({ "schemaVersion": 1, "taskId": "t", "artifacts": Vec::from_iter(artifacts), "criteria": criteria });
    write(&root.join("stdin"), task.to_string().as_bytes());
    format!("verify --input-json - --artifact-root {}", root.display())
}

fn intact() -> Vec<Value> {
    vec![json!({ "id": "c", "description": "d", "type": "artifact_integrity", "artifactId": "f0" })]
}

fn small(root: &Path) -> (String, Vec<String>) {
    (
        deliver(root, &[b"abc".into()], intact()),
        words("sha256sum f0"),
    )
}

fn full(root: &Path) -> (String, Vec<String>) {
    let files: Vec<_> = (0..64).map(|number| vec![number; 512 << 10]).collect();
    let names = (0..64).map(|number| format!("f{number}"));
    (
        deliver(root, &files, intact()),
        words("openssl dgst -sha256")
            .into_iter()
            .chain(names)
            .collect(),
    )
}

fn evidence(root: &Path) -> (String, Vec<String>) {
    let rows = (0..9000).map(
        |id| json!({ "id": id, "label": format!("{id:>56}"), "share": f64::from(id) / 8.0, "kept": true }),
    );
    let criteria = (0..128).map(|number| number * 70).map(|id| {
        json!({ "id": format!("c{id}"), "description": "d", "type": "json_equals", "artifactId": "f0", "pointer": format!("/{id}/id"), "equals": id })
    });
    (
        deliver(
            root,
            &[Value::from_iter(rows).to_string().into()],
            criteria.collect(),
        ),
        words("jq empty f0"),
    )
}

fn tree(root: &Path) -> (String, Vec<String>) {
    source_tree(root, 50_000);
    ("check".into(), hashing_all())
}

fn hashing_all() -> Vec<String> {
    let script = "find src -type f -print0 | xargs -0 openssl dgst -sha256";
    ["sh", "-c", script].map(str::to_owned).into()
}

fn write_tests(root: &Path, file: usize, count: usize) {
    let test = |number| {
        format!(
            "def test_{number}():\n    shelf = Shelf({file})\n    assert shelf.at({number})\n\n"
        )
    };
    fs::write(
        root.join(format!("src/tests/test_{file}.py")),
        String::from_iter((0..count).map(test)),
    )
    .unwrap();
}

/// 10,000 source files, and 2,000 of tests.
fn suite_started_again(root: &Path) -> (String, Vec<String>) {
    source_tree(root, 10_000);
    fs::create_dir(root.join("src/tests")).unwrap();
    (0..2000).for_each(|file| write_tests(root, file, 50));
    let task = "{schemaVersion: 2, taskId: t, criteria: [{id: s, type: suite}]}";
    fs::write(root.join("handoff.yaml"), task).unwrap();
    time(&[vec![binary()], words("start --force")].concat());
    ("start --force".into(), hashing_all())
}

fn suite_grown(root: &Path) -> (String, Vec<String>) {
    suite_started_again(root);
    (0..10).for_each(|file| write_tests(root, file, 60));
    ("check".into(), hashing_all())
}

/// Beside what people would use instead: a list of digests, which misses a file that was added.
fn listed_tree(root: &Path) -> (String, Vec<String>) {
    source_tree(root, 50_000);
    let list = "find src -type f -print0 | xargs -0 sha256sum > sums.log";
    time(&["sh", "-c", list].map(str::to_owned));
    ("check".into(), words("sha256sum -c --quiet sums.log"))
}

/// With its start record and one receipt. Most files have a few KiB.
fn source_tree(root: &Path, files: usize) {
    let mut random = fastrand::Rng::with_seed(1);
    for number in 0..files {
        let folder = root.join(format!("src/{}/{}", number % 50, number % (files / 20)));
        fs::create_dir_all(&folder).unwrap();
        fs::write(
            folder.join(format!("{number}.py")),
            vec![number as u8; 2_f64.powf(random.f64() * 7.0 + 8.0) as usize],
        )
        .unwrap();
    }
    let criteria = json!([{ "id": "c", "type": "changes", "allow": ["/src/"] }, { "id": "r", "type": "run", "command": ["true"] }]);
    let task = json!({ "schemaVersion": 2, "taskId": "t", "criteria": criteria, "ignore": ["*.log", "/kib", "/stdin"] });
    write(&root.join("handoff.yaml"), task.to_string().as_bytes());
    for arguments in ["start", "run -- true"] {
        time(&[vec![binary()], words(arguments)].concat());
    }
}

fn hand_over(folder: &Path, number: usize) {
    let mut envelope: Value =
        include_str!("../../docs/examples/hand-off/scout-report.envelope.json")
            .parse()
            .unwrap();
    let name = format!("{number}.md");
    let payload = format!("finding {number}\n").repeat(170);
    let digest = write(&folder.join(&name), payload.as_bytes());
    envelope["message_id"] = format!("00000000-0000-7000-8000-{number:012}").into();
    envelope["integrity"]["value"] = digest.as_str().into();
    for (field, value) in [
        ("path", json!(name)),
        ("sha256", json!(digest)),
        ("size_bytes", json!(payload.len())),
    ] {
        envelope["artifact"][field] = value;
    }
    write(
        &folder.join(format!("{number}.envelope.json")),
        format!("{envelope:#}").as_bytes(),
    );
}

fn incoming(root: &Path) -> (String, Vec<String>) {
    hand_over(root, 0);
    ("incoming --block 0.md".into(), words("sha256sum 0.md"))
}

fn audit(root: &Path) -> (String, Vec<String>) {
    for number in 0..10_000 {
        let folder = root.join((number % 100).to_string());
        fs::create_dir_all(&folder).unwrap();
        hand_over(&folder, number);
    }
    (
        "audit .".into(),
        ["sh", "-c", "find . -type f -print0 | xargs -0 sha256sum"]
            .map(str::to_owned)
            .into(),
    )
}

/// As a shell expands `*.envelope.json`.
fn audit_named(root: &Path) -> (String, Vec<String>) {
    for number in 0..4000 {
        hand_over(root, number);
    }
    let envelopes = Vec::from_iter((0..4000).map(|number| format!("{number}.envelope.json")));
    let payloads = (0..4000).map(|number| format!("{number}.md"));
    (
        format!("audit {}", envelopes.join(" ")),
        words("sha256sum")
            .into_iter()
            .chain(envelopes)
            .chain(payloads)
            .collect(),
    )
}

/// The most line ends that the search for a CRLF conversion can meet.
fn changed_lines(root: &Path) -> (String, Vec<String>) {
    hand_over(root, 0);
    fs::write(root.join("0.md"), vec![b'\n'; 256 << 20]).unwrap();
    ("incoming 0.md".into(), words("openssl dgst -sha256 0.md"))
}

/// 32 receipts of 1 MiB, each with an unknown field and nearly 50,000 values in one-key objects,
/// which cost the most to hold.
fn worst(root: &Path) -> String {
    let chain = (0..28).fold(json!(0), |inner, _| json!({ "k": inner }));
    let mut receipt = json!({ "stray": 0, "result": { "k": vec![chain; 1720] } })
        .to_string()
        .into_bytes();
    receipt.resize(1 << 20, b' ');
    let criteria = (0..32).map(|number| {
        let file = |offset| format!("f{}", (number + offset) % 32);
        json!({
            "id": format!("c{number}"), "description": "d", "type": "tool_receipt", "tool": "t", "toolVersion": "1",
            "invocationId": "i", "receiptArtifactId": file(0), "inputArtifactId": file(1),
            "outputArtifactIds": [file(2)], "assertions": [{ "pointer": "/result/k", "equals": 0 }],
        })
    });
    deliver(root, &vec![receipt; 32], criteria.collect())
}

/// Runs a command in the working directory, and gives its milliseconds.
fn time(line: &[String]) -> f64 {
    time_to_exit(line, 0)
}

fn time_to_exit(line: &[String], code: i32) -> f64 {
    time_command(command(line), code)
}

fn command(line: &[String]) -> Command {
    let mut command = Command::new(&line[0]);
    // Cargo's library path would slow the loading of every program.
    command
        .args(&line[1..])
        .env_remove("LD_LIBRARY_PATH")
        .stdin(File::open("stdin").unwrap())
        .stdout(Stdio::null())
        .stderr(Stdio::null());
    command
}

fn time_command(mut command: Command, code: i32) -> f64 {
    let start = Instant::now();
    assert!(
        command
            .status()
            .is_ok_and(|status| status.code() == Some(code)),
        "{command:?} failed"
    );
    start.elapsed().as_secs_f64() * 1000.0
}

/// The peak resident size of one run.
fn mib(line: Vec<String>, code: i32) -> f64 {
    time_to_exit(&[words("time -q -f %M -o kib"), line].concat(), code);
    fs::read_to_string("kib")
        .unwrap()
        .trim()
        .parse::<f64>()
        .unwrap()
        / 1024.0
}

fn median(values: impl Iterator<Item = f64>) -> f64 {
    let mut values: Vec<_> = values.collect();
    values.sort_by(f64::total_cmp);
    values[values.len() / 2]
}

fn main() -> ExitCode {
    // `cargo test --all-targets` runs this too, on a debug build.
    if !std::env::args().any(|argument| argument == "--bench") {
        return ExitCode::SUCCESS;
    }
    install();
    let mut met = results::measure(7);
    met &= gate::measure();
    met &= openapi::measure();
    met &= repository::measure(50_000, 9);
    for Workload {
        name,
        prepare,
        rounds,
        most_ratio,
        most_mib,
    } in WORKLOADS
    {
        let folder = tempfile::tempdir().unwrap();
        std::env::set_current_dir(&folder).unwrap();
        File::create("stdin").unwrap();
        let (arguments, baseline) = prepare(&std::env::current_dir().unwrap());
        install();
        let ours = [vec![binary()], words(&arguments)].concat();
        // In turn, so that both meet the same noise. The first pair warms the caches.
        let pairs: Vec<_> = (0..=rounds)
            .map(|_| (time(&ours), time(&baseline)))
            .collect();
        let ms = median(pairs[1..].iter().map(|pair| pair.0));
        let ratio = median(pairs[1..].iter().map(|(ours, theirs)| ours / theirs));
        let mib = mib(ours, 0);
        println!(
            "{name:<36} {ms:>7.2} ms  {ratio:.2}x (at most {most_ratio})  {mib:.0} MiB (at most \
             {most_mib})"
        );
        met &= ratio <= most_ratio && mib <= most_mib;
    }
    let folder = tempfile::tempdir().unwrap();
    std::env::set_current_dir(&folder).unwrap();
    let mib = mib(
        [
            vec![binary()],
            words(&worst(&std::env::current_dir().unwrap())),
        ]
        .concat(),
        1,
    );
    println!(
        "{:<36} {mib:.0} MiB (under {WORST_MIB})",
        "the worst legal task"
    );
    ExitCode::from(u8::from(!met || mib >= WORST_MIB))
}
