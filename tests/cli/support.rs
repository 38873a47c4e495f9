//! A temporary project, and shell commands run in it.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use serde_json::{Value, json};
use sha2::{Digest, Sha256};

pub const BINARY: &str = env!("CARGO_BIN_EXE_handoff");
pub const CHECKOUT: &str = env!("CARGO_MANIFEST_DIR");

/// Commands and names that go with the examples.
pub const VERIFY: &str = "handoff verify --artifact-root \"$PWD\" --input-json task.json";
pub const SEAL: &str = "handoff seal --from atlas@1.5.0 --to apivr@3.1.0 --objective Test";
pub const PAYLOAD: &str = "scout-report.md";
pub const ENVELOPE: &str = "scout-report.envelope.json";
pub const TRACE: &str = ".eidolons/.trace/019b7a10-5c2e-7d41-9a30-6f1e2b8c4d00.jsonl";

pub struct Project {
    pub root: PathBuf,
    _folder: tempfile::TempDir,
}

#[derive(Debug)]
pub struct Ran {
    pub script: String,
    pub code: Option<i32>,
    pub out: String,
    pub err: String,
}

impl Project {
    pub fn new() -> Self {
        let folder = tempfile::tempdir().unwrap();
        // On macOS the directory lies behind a symlink.
        Self {
            root: folder.path().canonicalize().unwrap(),
            _folder: folder,
        }
    }

    /// A copy of a directory of the checkout.
    pub fn copy_of(folder: &str) -> Self {
        let project = Self::new();
        project
            .sh(&format!(
                "cp -R \"$CHECKOUT/{folder}/.\" . && rm -rf .eidolons"
            ))
            .exits(0);
        project
    }

    pub fn delivery() -> Self {
        Self::copy_of("docs/examples/delivery")
    }

    pub fn hand_off() -> Self {
        Self::copy_of("docs/examples/hand-off")
    }

    pub fn write(&self, name: &str, bytes: impl AsRef<[u8]>) -> &Self {
        let path = self.root.join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, bytes).unwrap();
        self
    }

    pub fn put(&self, name: &str, value: &Value) -> &Self {
        self.write(name, format!("{value:#}\n"))
    }

    pub fn read(&self, name: &str) -> String {
        fs::read_to_string(self.root.join(name)).unwrap()
    }

    pub fn json(&self, name: &str) -> Value {
        serde_json::from_str(&self.read(name)).unwrap()
    }

    pub fn has(&self, name: &str) -> bool {
        self.root.join(name).symlink_metadata().is_ok()
    }

    /// Sets the values at the pointers that are the keys of `edits`. `"<gone>"` removes one.
    pub fn edit(&self, name: &str, edits: &Value) -> &Self {
        self.put(name, &edited(self.json(name), edits))
    }

    /// Bash in the project, with `handoff` on its path and no variable of ours set.
    pub fn command(&self, script: &str) -> Command {
        let path = format!(
            "{}:{}",
            Path::new(BINARY).parent().unwrap().display(),
            std::env::var("PATH").unwrap()
        );
        let mut command = Command::new("bash");
        command
            .args(["--norc", "-c", script])
            .current_dir(&self.root)
            .stdin(Stdio::null());
        command
            .env_clear()
            .env("PATH", path)
            .env("CHECKOUT", CHECKOUT);
        command
    }

    /// The same, with what `cargo` needs to find its toolchain.
    pub fn sh_with_cargo(&self, script: &str) -> Ran {
        let mut command = self.command(script);
        for name in ["HOME", "CARGO_HOME", "RUSTUP_HOME", "RUSTUP_TOOLCHAIN"] {
            if let Some(value) = std::env::var_os(name) {
                command.env(name, value);
            }
        }
        Ran::of(script, &mut command)
    }

    pub fn sh(&self, script: &str) -> Ran {
        Ran::of(script, &mut self.command(script))
    }

    /// Brings the task's manifest up to date with the files.
    pub fn refresh(&self) -> &Self {
        self.sh("handoff task --artifact-root . --refresh task.json")
            .exits(0);
        self
    }

    /// Flips one bit of a file, or gives an empty one a byte.
    pub fn corrupt(&self, name: &str, random: &mut fastrand::Rng) {
        let mut bytes = fs::read(self.root.join(name)).unwrap();
        match bytes.len() {
            0 => bytes.push(0),
            length => bytes[random.usize(..length)] ^= 1 << random.u8(..8),
        }
        self.write(name, bytes);
    }
}

impl Ran {
    pub fn of(script: &str, command: &mut Command) -> Self {
        let output = command.output().unwrap();
        let text = |bytes| String::from_utf8(bytes).unwrap();
        Self {
            script: script.into(),
            code: output.status.code(),
            out: text(output.stdout),
            err: text(output.stderr),
        }
    }

    #[track_caller]
    pub fn exits(self, code: i32) -> Self {
        assert_eq!(
            self.code,
            Some(code),
            "{}\n{}{}",
            self.script,
            self.out,
            self.err
        );
        self
    }

    #[track_caller]
    pub fn says(self, text: &str) -> Self {
        assert!(
            self.all().contains(text),
            "{}\nshould say {text}\n{}",
            self.script,
            self.all()
        );
        self
    }

    #[track_caller]
    pub fn never_says(self, text: &str) -> Self {
        assert!(
            !self.all().contains(text),
            "{}\nshould not say {text}\n{}",
            self.script,
            self.all()
        );
        self
    }

    #[track_caller]
    pub fn is_silent(&self) {
        assert_eq!(self.all(), "", "{}", self.script);
    }

    /// Exit 2, the reason on stderr, and nothing on stdout.
    #[track_caller]
    pub fn refuses(self, reason: &str) -> Self {
        assert_eq!(self.out, "", "{}", self.script);
        self.exits(2).says(reason)
    }

    /// The one line of JSON on stdout.
    #[track_caller]
    pub fn json(&self) -> Value {
        assert_eq!(
            self.out.matches('\n').count(),
            1,
            "{}\n{}",
            self.script,
            self.all()
        );
        serde_json::from_str(&self.out).unwrap()
    }

    fn all(&self) -> String {
        format!("{}{}", self.out, self.err)
    }
}

pub fn edited(mut document: Value, edits: &Value) -> Value {
    for (pointer, value) in edits.as_object().unwrap() {
        let (parent, last) = pointer.rsplit_once('/').unwrap();
        match document
            .pointer_mut(parent)
            .unwrap_or_else(|| panic!("no {parent}"))
        {
            Value::Object(members) if value == "<gone>" => {
                members.shift_remove(last).unwrap();
            }
            Value::Array(items) if value == "<gone>" => {
                items.remove(last.parse().unwrap());
            }
            Value::Array(items) if last == "-" => items.push(value.clone()),
            Value::Array(items) => items[last.parse::<usize>().unwrap()] = value.clone(),
            object => object[last] = value.clone(),
        }
    }
    document
}

pub fn sha256(bytes: impl AsRef<[u8]>) -> String {
    data_encoding::HEXLOWER.encode(&Sha256::digest(bytes))
}

pub fn artifact(id: &str, path: &str, bytes: impl AsRef<[u8]>) -> Value {
    json!({ "id": id, "path": path, "bytes": bytes.as_ref().len(), "sha256": sha256(bytes) })
}

pub fn equals(id: &str, artifact: &str, pointer: &str, value: Value) -> Value {
    json!({ "id": id, "description": "d", "type": "json_equals", "artifactId": artifact, "pointer": pointer, "equals": value })
}

pub fn task(artifacts: Vec<Value>, criteria: Vec<Value>) -> Value {
    json!({ "schemaVersion": 1, "taskId": "t", "artifacts": artifacts, "criteria": criteria })
}

pub fn uuid(number: usize) -> String {
    format!("00000000-0000-7000-8000-{number:012}")
}

/// One field of each item of a list.
pub fn column<'a>(list: &'a Value, field: &str) -> Vec<&'a str> {
    list.as_array()
        .unwrap()
        .iter()
        .map(|item| item[field].as_str().unwrap_or("null"))
        .collect()
}
