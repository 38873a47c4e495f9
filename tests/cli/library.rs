//! The library gives what the commands give, and keeps its released signatures.

use std::path::Path;
use std::time::SystemTime;

use handoff_verify::delivery::{self, ArtifactStatus, CriterionStatus};
use handoff_verify::ecl::audit::{Audit, Gate, Severity};
use handoff_verify::ecl::{self, Message, Outcome, Performative, Receiver, Sender};
use handoff_verify::schema::{Compatibility, Diff};
use serde_json::{json, to_value};

use crate::support::{ENVELOPE, PAYLOAD, Project, VERIFY, sha256};

fn sender() -> Sender {
    Sender::named("atlas@1.5.0").unwrap()
}

fn message() -> Message {
    Message::new("apivr@3.1.0", "Test").unwrap()
}

/// Every released item is used here with its types written out, and its enums are matched without a
/// wildcard.
#[test]
fn a_program_can_name_the_types_of_reports_verdicts_and_errors() {
    use delivery::{Report, Status};
    use ecl::{Contracts, Error, Verdict};

    let verify: fn(&Path, &[u8]) -> Report = delivery::verify;
    let report = verify(Path::new("/"), b"{}");
    let exit_code: u8 = match report.status() {
        Status::Completed | Status::Partial => 0,
        status @ Status::Blocked => status.exit_code(),
    };

    let failures: Vec<(Option<&str>, delivery::Code)> = report.failures().collect();
    let next_actions: &[String] = report.next_actions();
    assert_eq!(
        (exit_code, report.stop_code(), failures[0].1),
        (
            2,
            delivery::Code::InvalidInput,
            delivery::Code::InvalidInput
        )
    );
    assert!(!next_actions.is_empty());

    let project = Project::hand_off();
    let absent: Result<Contracts, Error> = Contracts::load(&project.root.join("absent"));
    let error: Box<dyn std::error::Error + Send + Sync> = absent.unwrap_err().into();
    assert!(error.to_string().contains("absent"));

    let named: Result<Receiver, Error> = Receiver::named("apivr@3.1.0");
    let receiver = named
        .unwrap()
        .contracts(Contracts::built_in())
        .key(b"k")
        .require_envelope()
        .require_hmac();
    let verdict: Result<Verdict, Error> = receiver
        .trace_under(&project.root)
        .verify(&project.root.join(PAYLOAD), SystemTime::now());
    let verdict = verdict.unwrap();
    match verdict.outcome() {
        Outcome::Fail => {}
        Outcome::Pass | Outcome::Skipped => panic!("the example has no HMAC"),
    }
    assert!(verdict.advisory_codes().is_empty());
    let causes: Vec<(Option<&str>, &str)> = verdict.causes().collect();
    let trace_error: Option<String> = verdict.trace_error();
    assert_eq!(
        (verdict.failure_code(), causes.len(), trace_error),
        (Some(ecl::Code::IntegrityMismatch), 1, None)
    );
}

#[test]
fn a_delivery_has_a_typed_result_for_each_artifact_and_criterion() {
    let project = Project::delivery();
    let changed = project.read("orders.csv").replace('1', "2");
    project.write("orders.csv", &changed);
    let report = delivery::verify(&project.root, project.read("task.json").as_bytes());
    assert_eq!(
        to_value(&report).unwrap(),
        project.sh(VERIFY).exits(1).json()
    );
    assert_eq!(report.stop_code(), delivery::Code::VerificationIncomplete);

    for artifact in report.artifacts() {
        let is_changed = artifact.path() == "orders.csv";
        assert_eq!(artifact.status() == ArtifactStatus::Verified, !is_changed);
        assert_eq!(
            artifact.code(),
            is_changed.then_some(delivery::Code::Sha256Mismatch)
        );
        assert_eq!(
            artifact.actual_sha256().unwrap(),
            sha256(project.read(artifact.path()))
        );
    }
    let failed = Vec::from_iter(
        report
            .criteria()
            .iter()
            .filter(|result| result.status() != CriterionStatus::Passed),
    );
    assert!(!failed.is_empty() && failed.len() < report.criteria().len());
    for criterion in failed {
        assert_eq!(criterion.code(), Some(delivery::Code::ArtifactNotVerified));
    }
}

#[test]
fn a_payload_is_kept_only_if_it_passes_and_fits() {
    let project = Project::new();
    let path = project.root.join("a.md");
    let kept = |receiver: Receiver| {
        let verdict = receiver.verify(&path, SystemTime::now()).unwrap();
        (
            verdict.outcome(),
            verdict.payload_bytes().map(<[u8]>::to_vec),
        )
    };
    for size in [0, 1, 3_000_000] {
        let payload = Vec::from_iter((0..size).map(|index| (index % 251) as u8));
        project
            .write("a.md", &payload)
            .sh("rm -f a.envelope.json")
            .exits(0);
        assert_eq!(
            kept(Receiver::any().keep_payload_up_to(size)),
            (Outcome::Skipped, None)
        );

        sender().seal(&path, &message(), SystemTime::now()).unwrap();
        assert!(kept(Receiver::any().keep_payload_up_to(size)) == (Outcome::Pass, Some(payload)));
        assert_eq!(kept(Receiver::any()), (Outcome::Pass, None));
        if size > 0 {
            assert_eq!(
                kept(Receiver::any().keep_payload_up_to(size - 1)),
                (Outcome::Pass, None)
            );
        }
        // The digest matches here, and a later check fails.
        project.edit("a.envelope.json", &json!({ "/performative": "DELEGATE" }));
        assert_eq!(
            kept(Receiver::any().keep_payload_up_to(size)),
            (Outcome::Fail, None)
        );
    }
}

#[test]
fn a_sender_refuses_what_it_should_not_write_and_names_no_flag() {
    let project = Project::hand_off();
    let path = project.root.join(PAYLOAD);
    let before = project.read(ENVELOPE);
    let now = SystemTime::now();
    let forbidden = message().performative(Performative::Delegate);
    for (result, reason) in [
        (sender().seal(&path, &message(), now), "exists"),
        (
            sender().replace_existing().seal(&path, &forbidden, now),
            "DELEGATE",
        ),
        (
            Sender::named("forge@1.0.0").unwrap().refresh(&path, now),
            "another sender",
        ),
        (sender().key(b"k").unwrap().refresh(&path, now), "HMAC"),
        (
            sender().seal(&project.root.join("absent.md"), &message(), now),
            "absent.md",
        ),
    ] {
        let error = result.unwrap_err().to_string();
        assert!(
            error.contains(reason) && !error.contains("--") && !error.contains("ECL_"),
            "{error}"
        );
        assert_eq!(project.read(ENVELOPE), before);
    }
    assert!(sender().key(b"").is_err() && Sender::named("atlas").is_err());
}

#[test]
fn a_sender_warns_of_a_short_key_and_an_error_prints_as_text() {
    let project = Project::hand_off();
    let path = project.root.join(PAYLOAD);
    for (length, is_short) in [(31, true), (32, false)] {
        let sender = sender()
            .replace_existing()
            .key(&vec![b'k'; length])
            .unwrap();
        let sealed = sender.seal(&path, &message(), SystemTime::now()).unwrap();
        let warns = sealed
            .warnings()
            .iter()
            .any(|warning| warning.contains("shorter than 32 bytes"));
        assert_eq!(warns, is_short);
    }
    let error = Sender::named("atlas").unwrap_err();
    assert_eq!(format!("{error:?}"), error.to_string());
}

#[test]
fn a_reply_continues_the_thread_and_passes_the_commands() {
    let project = Project::hand_off();
    project.write("more.md", "More");
    let reply = message()
        .reply_to(&project.root.join(ENVELOPE))
        .unwrap()
        .assumption("The tests pass");
    let sealed = sender().trace_under(&project.root).seal(
        &project.root.join("more.md"),
        &reply,
        SystemTime::now(),
    );
    assert_eq!(
        sealed.unwrap().path(),
        project.root.join("more.envelope.json")
    );
    let parent = project.json(ENVELOPE);
    let child = project.json("more.envelope.json");
    assert_eq!(
        (&child["parent_id"], &child["thread_id"]),
        (&parent["message_id"], &parent["thread_id"])
    );
    assert_eq!(child["assumptions"], json!(["The tests pass"]));
    project
        .sh("handoff incoming --block more.md && handoff audit .")
        .exits(0);
}

#[test]
fn an_audit_reports_what_the_command_does_and_can_leave_findings_out() {
    let project = Project::hand_off();
    project.write(PAYLOAD, project.read(PAYLOAD).to_uppercase());
    let run = |audit: Audit| audit.run(&[&project.root]).unwrap();
    let audit = || Audit::new(&project.root);
    sender()
        .seal(
            &project.write("other.md", "1").root.join("other.md"),
            &message(),
            SystemTime::now(),
        )
        .unwrap();

    let report = run(audit());
    let printed = project
        .sh("handoff audit --format json \"$PWD\"")
        .exits(2)
        .json();
    assert_eq!(to_value(&report).unwrap(), printed);
    let result = &report.results()[0];
    assert_eq!(
        (result.gate(), result.severity(), report.exit_code()),
        (Gate::I3, Severity::Fail, 2)
    );

    project.sh("handoff audit --write-baseline known.json .");
    for quiet in [
        audit().ignore(Gate::I3),
        audit().exclude(&["scout-*"]).unwrap(),
        audit().baseline("known.json"),
    ] {
        assert_eq!(run(quiet).exit_code(), 0);
    }
    // The working directory is the checkout, which has an intact hand-off.
    assert_eq!(audit().run(&["."]).unwrap().exit_code(), 2);
    assert!(audit().run(&["docs"]).is_err());
    assert!(
        audit()
            .run(&[""; 0])
            .unwrap_err()
            .to_string()
            .contains("no path")
    );
}

#[test]
fn a_diff_of_files_follows_references_and_takes_options() {
    let project = Project::new();
    for (folder, properties) in [
        ("old", json!({})),
        ("new", json!({ "b": { "type": "integer" } })),
    ] {
        project.put(&format!("{folder}/a.json"), &json!({ "$ref": "part.json" }));
        project.put(
            &format!("{folder}/part.json"),
            &json!({ "properties": properties }),
        );
    }
    let old = project.root.join("old/a.json");
    let new = project.root.join("new/a.json");
    let report = Diff::new().compare_paths(&old, &new).unwrap();
    let printed = project
        .sh("handoff schema diff --format json \"$PWD\"/{old,new}/a.json")
        .exits(1)
        .json();
    // The command adds the name of its flag to a hint.
    let printed = printed.to_string().replace(" (--allow-new-properties)", "");
    assert_eq!(to_value(&report).unwrap().to_string(), printed);
    assert!(
        report.backward().changes()[0]
            .file()
            .ends_with("new/part.json")
    );

    let lenient = Diff::new()
        .allow_new_properties()
        .compare_paths(&old, &new)
        .unwrap();
    assert_eq!(lenient.backward().verdict(), Compatibility::Compatible);
    // Bytes have no directory, so a reference to a file is an error, whatever the working directory
    // has.
    assert!(
        Diff::new()
            .compare(br#"{"$ref": "schemas/task.schema.json"}"#, b"{}")
            .is_err()
    );
}
