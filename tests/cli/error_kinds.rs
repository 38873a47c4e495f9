//! A program can tell the library's errors apart without reading their text.

use std::path::Path;
use std::time::SystemTime;

use handoff_verify::check::Check;
use handoff_verify::ecl::audit::Audit;
use handoff_verify::ecl::{Contracts, Message, Receiver, Sender};
use handoff_verify::schema::Diff;
use handoff_verify::sign::{AllowedSigners, SigningKey};
use handoff_verify::{Error, ErrorKind};

use crate::support::{ENVELOPE, PAYLOAD, Project};

fn kind<T>(result: Result<T, Error>) -> Option<ErrorKind> {
    result.err().map(|error| error.kind())
}

#[test]
fn each_cause_has_its_kind() {
    let project = Project::hand_off();
    project.after("ssh-keygen -q -t ed25519 -N secret -f locked; ln -s locked link.md");
    let path = |name: &str| project.root.join(name);
    let now = SystemTime::now();
    let sender = || Sender::named("atlas@1.5.0").unwrap();
    let message = Message::new("apivr@3.1.0", "Test").unwrap();
    let seal = |name| kind(sender().seal(&path(name), &message, now));
    let compare = |old: &str| kind(Diff::new().compare(old.as_bytes(), b"{}"));
    let locked = project.read("locked");
    let unlock = |passphrase| kind(SigningKey::from_openssh(locked.as_bytes(), passphrase));
    let approval = serde_json::json!({ "id": "r", "type": "approval", "signers": [project.read("locked.pub").trim()] });
    let task = project.set_criteria([approval].into()).read("handoff.yaml");
    let signers = format!("ana {}", project.read("locked.pub"));
    let signers = AllowedSigners::parse(signers.as_bytes()).unwrap();

    let found = [
        (kind(Receiver::named("apivr")), ErrorKind::InvalidArgument),
        (
            kind(Audit::new(".").exclude(&["["])),
            ErrorKind::InvalidArgument,
        ),
        (seal(ENVELOPE), ErrorKind::InvalidArgument),
        (compare("{"), ErrorKind::InvalidDocument),
        (compare(r#"{"type": 1}"#), ErrorKind::InvalidDocument),
        (
            kind(Check::new(".", b"{}").review("r")),
            ErrorKind::InvalidDocument,
        ),
        (kind(sender().key(b"")), ErrorKind::InvalidKey),
        (
            kind(SigningKey::from_openssh(b"text", None)),
            ErrorKind::InvalidKey,
        ),
        (unlock(None), ErrorKind::Passphrase),
        (unlock(Some(b"wrong")), ErrorKind::Passphrase),
        (
            kind(signers.verify("ana", b"", b"text")),
            ErrorKind::InvalidSignature,
        ),
        (compare(&"[".repeat(200)), ErrorKind::LimitExceeded),
        (compare(&" ".repeat(5 << 20)), ErrorKind::LimitExceeded),
        (kind(Contracts::load(&path("absent"))), ErrorKind::NotFound),
        (
            kind(Receiver::any().verify(&path("absent"), now)),
            ErrorKind::NotFound,
        ),
        (
            kind(sender().refresh(&path("locked.pub"), now)),
            ErrorKind::NotFound,
        ),
        (
            kind(Check::new(path("absent"), task.as_bytes()).review("r")),
            ErrorKind::NotFound,
        ),
        (seal("absent"), ErrorKind::NotFound),
        (seal(PAYLOAD), ErrorKind::AlreadyExists),
        (seal("link.md"), ErrorKind::Io),
    ];
    for (row, (found, expected)) in found.into_iter().enumerate() {
        assert_eq!(found, Some(expected), "row {row}");
    }
}

#[test]
fn an_edited_task_is_a_change() {
    let project = Project::new();
    project.after("ssh-keygen -q -t ed25519 -N '' -f key");
    let signer = project.read("key.pub");
    project
        .set_criteria(
            serde_json::json!([{ "id": "r", "type": "approval", "signers": [signer.trim()] }]),
        )
        .after("handoff start");
    let edited = project.read("handoff.yaml") + "\n";
    let review = Check::new(&project.root, edited.as_bytes()).review("r");
    assert_eq!(kind(review), Some(ErrorKind::Changed));
}

#[test]
fn an_error_has_a_path_only_if_it_is_about_a_file() {
    let absent = Path::new("/dev/null/absent");
    assert_eq!(Contracts::load(absent).unwrap_err().path(), Some(absent));
    assert_eq!(Receiver::named("apivr").unwrap_err().path(), None);
}
