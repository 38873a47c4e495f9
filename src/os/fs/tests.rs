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
#[derive(Clone)]
struct NoLogs;

impl Filter for NoLogs {
    type Mark = ();
    type Error = TreeError;

    fn directory(&self, path: &str) -> Option<Self> {
        self.leaf(path).map(|()| Self)
    }

    fn leaf(&self, path: &str) -> Option<()> {
        (!path.ends_with(".log")).then_some(())
    }
}

fn survey(dir: &Dir, limits: TreeLimits) -> Result<Vec<String>, TreeError> {
    let leaves = Survey::new(dir, "", NoLogs, limits)?.leaves;
    Ok(leaves.into_iter().map(|leaf| leaf.path).collect())
}

fn states(dir: &Dir, paths: &[String]) -> Vec<Option<EntryState>> {
    let paths = Vec::from_iter(paths.iter().map(String::as_str));
    visit(dir, &paths, |dir, name, _| dir.state_of(name, None, |_| {})).unwrap()
}

fn plain_file(content: &[u8]) -> Option<EntryState> {
    Some(EntryState::File {
        sha256: Sha256::of(content),
        is_executable: false,
    })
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
        let outcome = format!("{:?}", survey(&dir, LIMITS).map(drop));
        assert!(outcome.contains(refusal), "{added:?}: {outcome}");
    }
}

#[test]
fn a_listed_path_is_hashed_as_it_is_by_then_and_never_through_a_symlink() {
    for (script, expected) in [
        ("touch sub/new", plain_file(b"abc")),
        (
            "printf x > sub/copy; mv sub/copy sub/file",
            plain_file(b"x"),
        ),
        ("rm sub/file", None),
        ("rm sub/file; mkdir sub/file", None),
        ("rm -r sub", None),
        ("mv sub old; ln -s old sub", None),
    ] {
        let (directory, dir) = directory_with(b"abc");
        let paths = survey(&dir, LIMITS).unwrap();
        let mut shell = std::process::Command::new("sh");
        assert!(
            shell
                .args(["-c", script])
                .current_dir(&directory)
                .status()
                .unwrap()
                .success()
        );
        assert_eq!(
            states(&dir, &paths),
            [plain_file(b"abc"), expected],
            "{script}"
        );
    }
}

#[test]
fn a_file_is_read_again_after_a_change_and_is_changing_if_that_goes_on() {
    for (writes, expected) in [(2, plain_file(b"xx")), (3, Some(EntryState::Changing))] {
        let (directory, dir) = directory_with(b"");
        let mut written = 0;
        let grow = |content: Content<'_>| {
            if matches!(content, Content::Begins { .. }) && written < writes {
                written += 1;
                fs::write(directory.path().join("file"), "x".repeat(written)).unwrap();
            }
        };
        assert_eq!(dir.state_of("file".as_ref(), None, grow).ok(), expected);
    }
}

#[test]
fn any_name_is_spelt_without_loss_and_unlike_any_other() {
    let mut random = fastrand::Rng::with_seed(1);
    for _ in 0..5000 {
        let byte = |_| random.choice(*b"ae9\\\xc3\xa9\xe9\xff").unwrap();
        let name = Vec::from_iter((0..5).map(byte));
        assert_eq!(spelling::bytes(&spelling::of(&name)), name);
    }
    assert_eq!(spelling::for_people(&spelling::of(b"caf\xe9")), r"caf\xe9");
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
        assert_eq!(survey(&dir, limits).is_ok(), fits, "{path_bytes}");
    }
}

#[test]
fn a_batch_that_spans_directories_reads_each_file_from_its_own() {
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
    let paths = survey(&dir, limits).unwrap();
    let expected = Vec::from_iter(paths.iter().map(|path| plain_file(path.as_bytes())));
    assert_eq!((paths.len(), states(&dir, &paths)), (600, expected));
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
