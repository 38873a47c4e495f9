//! Interferes with a file between the steps of its read.

use std::fs::{self, File};
use std::os::unix::fs::symlink;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use super::*;

const FILE: &str = "root/sub/a.txt";

fn delivery() -> (tempfile::TempDir, PathBuf) {
    let directory = tempfile::tempdir().unwrap();
    let base = directory.path().canonicalize().unwrap();
    fs::create_dir_all(base.join("root/sub")).unwrap();
    for name in [FILE, "root/first", "root/last"] {
        fs::write(base.join(name), "abc").unwrap();
        // The clock may not tick between now and a rewrite.
        File::open(base.join(name))
            .unwrap()
            .set_modified(SystemTime::UNIX_EPOCH)
            .unwrap();
    }
    (directory, base)
}

/// Moves `name` away and lets `replace` put something in its place.
fn swap(base: &Path, name: &str, replace: impl Fn(&Path, &Path)) {
    fs::rename(base.join(name), base.join("moved")).unwrap();
    replace(&base.join("moved"), &base.join(name));
}

type Interference = (&'static str, fn(&Path), Code);

const INTERFERENCES: &[Interference] = &[
    (
        "change",
        |base| fs::write(base.join(FILE), "abd").unwrap(),
        Code::ArtifactChanged,
    ),
    (
        "grow",
        |base| fs::write(base.join(FILE), "abcd").unwrap(),
        Code::ArtifactChanged,
    ),
    (
        "truncate",
        |base| fs::write(base.join(FILE), "a").unwrap(),
        Code::ArtifactChanged,
    ),
    (
        "remove",
        |base| fs::remove_file(base.join(FILE)).unwrap(),
        Code::ArtifactChanged,
    ),
    (
        "hard link",
        |base| fs::hard_link(base.join(FILE), base.join("twin")).unwrap(),
        Code::ArtifactChanged,
    ),
    (
        "swap for a copy",
        |base| swap(base, FILE, |_, to| fs::write(to, "abc").unwrap()),
        Code::ArtifactChanged,
    ),
    (
        "swap for a link",
        |base| swap(base, FILE, |from, to| symlink(from, to).unwrap()),
        Code::ArtifactChanged,
    ),
    (
        "swap for a FIFO",
        |base| {
            swap(base, FILE, |_, to| {
                assert!(
                    std::process::Command::new("mkfifo")
                        .arg(to)
                        .status()
                        .unwrap()
                        .success()
                )
            })
        },
        Code::ArtifactChanged,
    ),
    (
        "swap the parent",
        |base| swap(base, "root/sub", |_, to| fs::create_dir(to).unwrap()),
        Code::ScopeChanged,
    ),
    (
        "link the parent",
        |base| swap(base, "root/sub", |from, to| symlink(from, to).unwrap()),
        Code::ScopeChanged,
    ),
    (
        "link the root",
        |base| swap(base, "root", |from, to| symlink(from, to).unwrap()),
        Code::ScopeChanged,
    ),
];

#[test]
fn interference_at_any_step_of_a_read_is_noticed() {
    for (name, interfere, code) in INTERFERENCES {
        for step in ["inspected", "opened", "read"] {
            let (_directory, base) = delivery();
            let path = base.join("root");
            let root = ConfinedRoot::open(&path).unwrap().unwrap();
            let after = |done| {
                if done == step {
                    interfere(&base);
                }
            };
            let found = root.inspect("sub/a.txt").unwrap();
            after("inspected");
            let digest = found.open().and_then(|file| {
                after("opened");
                file.measure(Keep::Nothing, |_| after("read"))
            });
            let error = digest.expect_err(&format!("{name} once {step}"));
            assert_eq!(unusable(&error).code, *code, "{name} once {step}");
        }
    }
}

#[test]
fn a_block_found_while_hashing_drops_later_results() {
    let (_directory, base) = delivery();
    let entry = |path: &str| Artifact {
        id: Id(path.into()),
        path: path.to_owned().into(),
        bytes: 3,
        sha256: "ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad"
            .to_owned()
            .into(),
    };
    let manifest = ["first", "sub/a.txt", "last"].map(entry);
    let path = base.join("root");
    let root = ConfinedRoot::open(&path).unwrap().unwrap();
    let opened = open(&root, &manifest);
    fs::write(base.join(FILE), "abd").unwrap();
    let checked = hash(&manifest, &opened, &[]);
    let codes: Vec<_> = checked
        .iter()
        .map(|artifact| artifact.failure().map(|failure| failure.code()))
        .collect();
    assert_eq!(codes, [None, Some(Code::ArtifactChanged)]);
    assert!(checked[1].actual().is_none());
}

#[test]
fn a_replaced_root_fails_its_last_check() {
    let (_directory, base) = delivery();
    let path = base.join("root");
    let root = ConfinedRoot::open(&path).unwrap().unwrap();
    assert!(root.confirm().is_ok());
    swap(&base, "root", |_, to| fs::create_dir(to).unwrap());
    assert!(matches!(
        root.confirm(),
        Err(crate::os::fs::Error::DirectoryChanged)
    ));
}
