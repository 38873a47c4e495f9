//! The edges of a read.

use std::fs::{self, File};

use super::*;

const CHUNK: usize = 64 << 10;

fn folder_with(bytes: &[u8]) -> (tempfile::TempDir, Dir) {
    let folder = tempfile::tempdir().unwrap();
    fs::create_dir(folder.path().join("sub")).unwrap();
    for name in ["file", "sub/file"] {
        fs::write(folder.path().join(name), bytes).unwrap();
    }
    let dir = Dir::following_links(folder.path()).unwrap();
    (folder, dir)
}

#[test]
fn a_file_is_read_whole_at_any_size_up_to_its_limit() {
    for size in [0, 1, CHUNK - 1, CHUNK, CHUNK + 1, 3 * CHUNK] {
        let bytes = Vec::from_iter((0..size).map(|index| (index % 251) as u8));
        let (_folder, dir) = folder_with(&bytes);
        let open = |limit: usize| dir.open_regular("file".as_ref(), limit as u64);
        assert!(open(size).unwrap().bytes().unwrap() == bytes, "{size}");
        assert!(
            size == 0 || matches!(open(size / 2), Err(Error::TooLarge { .. })),
            "{size}"
        );
    }
}

#[test]
fn a_read_stops_at_once_when_the_size_moves() {
    for new_size in [0, CHUNK + 1, 100 * CHUNK] {
        let (folder, dir) = folder_with(&[1; 2 * CHUNK]);
        let writer = File::options()
            .write(true)
            .open(folder.path().join("file"))
            .unwrap();
        let (mut seen, mut calls) = (0, 0);
        let read = dir
            .open_regular("file".as_ref(), u64::MAX)
            .unwrap()
            .stream(|chunk| {
                (seen, calls) = (seen + chunk.len(), calls + 1);
                assert!(seen <= 2 * CHUNK && calls <= 2, "{new_size}");
                writer.set_len(new_size as u64).unwrap();
            });
        assert!(matches!(read, Err(Error::Changed)), "{new_size}");
    }
}

/// Files in /proc have the size 0, and contents.
#[cfg(target_os = "linux")]
#[test]
fn a_file_that_is_longer_than_it_says_is_not_taken_for_empty() {
    let file = Dir::following_links("/proc".as_ref())
        .unwrap()
        .open_regular("uptime".as_ref(), 0)
        .unwrap();
    assert!(matches!(file.bytes(), Err(Error::Changed)));
}

#[test]
fn a_read_that_fails_is_not_retried() {
    let (folder, _) = folder_with(b"abc");
    let unreadable = File::options()
        .write(true)
        .open(folder.path().join("file"))
        .unwrap();
    let stat = Stat::of(&unreadable).unwrap();
    assert!(matches!(
        OpenFile::new(unreadable, stat).unwrap().bytes(),
        Err(Error::Other(_))
    ));
}

#[test]
fn a_name_cannot_leave_its_directory() {
    let (_folder, dir) = folder_with(b"");
    for name in ["..", "sub/", "sub/file", "/", "file\0"] {
        assert!(
            matches!(dir.inspect(name.as_ref()), Err(Error::Missing)),
            "{name}"
        );
        assert!(
            matches!(dir.child(name.as_ref()), Err(Error::Missing)),
            "{name}"
        );
    }
}

const LIMITS: TreeLimits = TreeLimits {
    entries: 3,
    levels: 2,
    path_bytes: 30,
};

/// Takes all but the names that end in `.log`.
fn survey(dir: &Dir) -> Result<Survey<'_>, TreeError> {
    Survey::new(dir, "", &|path, _| !path.ends_with(".log"), LIMITS)
}

#[test]
fn a_tree_is_taken_at_each_limit_and_refused_past_it() {
    for (added, refusal) in [
        (&["third", "a.log", "sub/deep/"][..], "Ok"),
        (&["third", "fourth"], "TooManyEntries"),
        (&["a/", "b/", "c/"], "TooManyEntries"),
        (&["sub/a/b/"], "TooDeep"),
        (&["fifteen-letters"], "Ok"),
        (&["sixteen-letters!"], "PathsTooLong"),
    ] {
        let (folder, dir) = folder_with(b"");
        for name in added {
            let path = folder.path().join(name);
            if name.ends_with('/') {
                fs::create_dir_all(path)
            } else {
                fs::write(path, "")
            }
            .unwrap();
        }
        let outcome = format!("{:?}", survey(&dir).map(drop));
        assert!(outcome.contains(refusal), "{added:?}: {outcome}");
    }
}

#[test]
fn a_change_between_the_listing_and_the_hashing_is_noticed() {
    for (script, is_change) in [
        ("true", false),
        ("touch sub/a.log", false),
        ("touch sub/new", true),
        ("mkdir new", true),
        ("rm sub/file", true),
        ("cp file sub/copy; mv sub/copy sub/file", true),
        ("rm sub/file; mkdir sub/file", true),
        ("mv sub old.log; cp -R old.log sub", true),
        ("mv sub old.log; ln -s old.log sub", true),
    ] {
        let (folder, dir) = folder_with(b"abc");
        let shell = |script| {
            std::process::Command::new("sh")
                .args(["-c", script])
                .current_dir(&folder)
                .status()
        };
        // The clock may not tick between now and the change.
        assert!(shell("touch -t 200101010000 . sub").unwrap().success());
        let survey = survey(&dir).unwrap();
        assert!(shell(script).unwrap().success());
        match survey.hash(None) {
            Err(TreeError::Unusable {
                error: Error::Changed,
                ..
            }) if is_change => {}
            Ok(entries) if !is_change => assert_eq!(entries.len(), 2),
            other => panic!("{script}: {other:?}"),
        }
    }
}

#[test]
fn once_the_clock_has_been_waited_for_a_write_moves_the_ctime() {
    let (folder, dir) = folder_with(b"abc");
    let ctime_now = || {
        staged::Temporary::new(dir.duplicate().unwrap())
            .unwrap()
            .stat()
            .unwrap()
            .ctime
    };
    for _ in 0..20 {
        fs::write(folder.path().join("file"), "abc").unwrap();
        let before = dir.inspect("file".as_ref()).unwrap();
        dir.wait_for_clock([before].into_iter()).unwrap();
        assert!(ctime_now() > before.ctime);
    }
    assert_eq!(Listing::of(folder.path()).unwrap().files, ["file"]);
}
