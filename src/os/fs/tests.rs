//! The edges of a read.

use std::fs::{self, File};

use super::*;

const CHUNK: usize = 64 << 10;

fn directory_with(bytes: &[u8]) -> (tempfile::TempDir, Dir) {
    let directory = tempfile::tempdir().unwrap();
    fs::create_dir(directory.path().join("sub")).unwrap();
    for name in ["file", "sub/file"] {
        fs::write(directory.path().join(name), bytes).unwrap();
    }
    let dir = Dir::following_links(directory.path()).unwrap();
    (directory, dir)
}

#[test]
fn a_file_is_read_whole_at_any_size_up_to_its_limit() {
    for size in [0, 1, CHUNK - 1, CHUNK, CHUNK + 1, 3 * CHUNK] {
        let bytes = Vec::from_iter((0..size).map(|index| (index % 251) as u8));
        let (_directory, dir) = directory_with(&bytes);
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
        let (directory, dir) = directory_with(&[1; 2 * CHUNK]);
        let writer = File::options()
            .write(true)
            .open(directory.path().join("file"))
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
    let (directory, _) = directory_with(b"abc");
    let unreadable = File::options()
        .write(true)
        .open(directory.path().join("file"))
        .unwrap();
    let stat = Stat::of(&unreadable).unwrap();
    assert!(matches!(
        OpenFile::new(unreadable, stat).unwrap().bytes(),
        Err(Error::Other(_))
    ));
}

#[test]
fn a_name_cannot_leave_its_directory() {
    let (_directory, dir) = directory_with(b"");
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
        let (directory, dir) = directory_with(b"");
        for name in added {
            let path = directory.path().join(name);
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
        let (directory, dir) = directory_with(b"abc");
        let shell = |script| {
            std::process::Command::new("sh")
                .args(["-c", script])
                .current_dir(&directory)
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
    let (directory, dir) = directory_with(b"abc");
    let ctime_now = || {
        staged::Temporary::new(dir.duplicate().unwrap())
            .unwrap()
            .stat()
            .unwrap()
            .ctime
    };
    for _ in 0..20 {
        fs::write(directory.path().join("file"), "abc").unwrap();
        let before = dir.inspect("file".as_ref()).unwrap();
        dir.wait_for_clock([before].into_iter()).unwrap();
        assert!(ctime_now() > before.ctime);
    }
    assert_eq!(Listing::of(directory.path()).unwrap().files, ["file"]);
}

#[test]
fn the_paths_of_a_tree_may_together_be_as_long_as_the_limit() {
    // `file`, `sub` and `sub/file` have 15 bytes.
    let (_directory, dir) = directory_with(b"");
    for (path_bytes, fits) in [(15, true), (14, false), (2, false)] {
        let limits = TreeLimits {
            path_bytes,
            ..LIMITS
        };
        let survey = Survey::new(&dir, "", &|_, _| true, limits);
        assert_eq!(survey.is_ok(), fits, "{path_bytes}");
    }
}

#[test]
fn a_batch_that_spans_directories_reads_each_file_from_its_own_and_counts_it() {
    let directory = tempfile::tempdir().unwrap();
    for number in 0..600 {
        let path = directory.path().join(number.to_string());
        fs::create_dir(&path).unwrap();
        fs::write(path.join("same"), format!("{number}/same")).unwrap();
    }
    let limits = TreeLimits {
        entries: 600,
        levels: 1,
        path_bytes: u64::MAX,
    };
    let dir = Dir::following_links(directory.path()).unwrap();
    let most = std::sync::Mutex::new((0, 0));
    let watcher = |progress: Progress| {
        let mut most = most.lock().unwrap();
        *most = (
            progress.entries_done.max(most.0),
            progress.bytes_done.max(most.1),
        );
    };
    let survey = Survey::new(&dir, "", &|_, _| true, limits).unwrap();
    let mut bytes = 0;
    for Entry { path, state } in survey.hash(Some(&watcher)).unwrap() {
        let expected = EntryState::File {
            sha256: Sha256::of(path.as_bytes()),
            is_executable: false,
        };
        assert_eq!(state, expected, "{path}");
        bytes += path.len() as u64;
    }
    assert_eq!(most.into_inner().unwrap(), (600, bytes));
}

#[test]
fn the_progress_of_one_file_includes_its_last_step() {
    let (_directory, dir) = directory_with(b"abc");
    let steps = std::sync::Mutex::new(Vec::new());
    let watcher = |progress: Progress| {
        let step = (progress.entries_done, progress.bytes_done);
        steps.lock().unwrap().push(step);
    };
    let survey = Survey::new(&dir, "sub", &|_, _| true, LIMITS).unwrap();
    survey.hash(Some(&watcher)).unwrap();
    assert_eq!(steps.into_inner().unwrap(), [(0, 3), (1, 3)]);
}

#[test]
fn a_dir_opens_no_file_that_became_a_symlink_or_changed_after_it_was_inspected() {
    let (directory, dir) = directory_with(b"abc");
    let path = |name: &str| directory.path().join(name);
    let inspected = dir.inspect("file".as_ref()).unwrap();
    // The link leads to the very file that was inspected, so only the flags can refuse it.
    std::os::unix::fs::symlink("file", path("link")).unwrap();
    assert!(matches!(
        dir.open("link".as_ref(), inspected),
        Err(Error::Changed)
    ));
    assert_eq!(dir.link_target("link".as_ref()).unwrap(), "file");

    fs::write(path("file"), "abcd").unwrap();
    assert!(matches!(
        dir.open("file".as_ref(), inspected),
        Err(Error::Changed)
    ));
    assert!(matches!(
        dir.child("file".as_ref()),
        Err(Error::NotDirectory)
    ));
}

#[test]
fn a_stream_goes_on_to_the_end_of_a_file_that_grows_after_a_whole_chunk() {
    let (directory, dir) = directory_with(&[1; CHUNK]);
    let path = directory.path().join("file");
    let file = dir.open_regular("file".as_ref(), u64::MAX).unwrap();
    let mut calls = 0;
    file.stream(|_| calls += 1).unwrap();
    // The second read finds that nothing follows.
    assert_eq!(calls, 2);
    let grow = |_: &[u8]| fs::write(&path, [1; CHUNK + 1]).unwrap();
    assert!(matches!(file.stream(grow), Err(Error::Changed)));
}

#[test]
fn a_measure_keeps_bytes_only_up_to_its_limit() {
    let (_directory, dir) = directory_with(b"abc");
    let file = dir.open_regular("file".as_ref(), 3).unwrap();
    assert_eq!(file.measure(Keep::UpTo(3)).unwrap().bytes.unwrap(), b"abc");
    assert_eq!(file.measure(Keep::UpTo(2)).unwrap().bytes, None);
}

#[test]
fn the_clock_is_waited_for_if_a_ctime_is_just_ahead() {
    let (_directory, dir) = directory_with(b"");
    let ctime_now = || {
        let file = staged::Temporary::new(dir.duplicate().unwrap()).unwrap();
        file.stat().unwrap().ctime
    };
    let mut stat = dir.inspect("file".as_ref()).unwrap();
    let (seconds, nanoseconds) = ctime_now();
    let ahead = nanoseconds + 50_000_001;
    stat.ctime = (seconds + ahead / 1_000_000_000, ahead % 1_000_000_000);
    dir.wait_for_clock([stat].into_iter()).unwrap();
    assert!(ctime_now() > stat.ctime);
}
