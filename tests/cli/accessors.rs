//! Each of the library's accessors gives what the JSON of its report has.

use std::time::SystemTime;

use handoff_verify::check::Check;
use handoff_verify::delivery;
use handoff_verify::ecl::audit::Audit;
use handoff_verify::ecl::{Code, Receiver};
use handoff_verify::sign::AllowedSigners;
use serde_json::{Value, json};

use crate::support::{ENVELOPE, PAYLOAD, Project, sha256};

#[test]
fn a_check_report_gives_its_task_its_criteria_and_its_errors() {
    let project = Project::copy_of("docs/examples/bug-fix");
    let task = project.read("handoff.yaml");
    let report = Check::new(&project.root, task.as_bytes()).run();
    assert_eq!(report.task_id(), Some("cap-backoff"));
    assert_eq!(report.task_sha256(), Some(&*sha256(&task)));
    assert_eq!(report.criteria()[0].id(), "scope");

    // A task that was cut off at the limit has no digest.
    let limit = 1 << 20;
    for (size, has_digest) in [(1, true), (limit, true), (limit + 1, false)] {
        let report = Check::new(&project.root, "#".repeat(size).as_bytes()).run();
        assert_eq!(report.task_sha256().is_some(), has_digest, "{size}");
        assert_eq!((report.task_id(), report.errors().len()), (None, 1));
    }
}

#[test]
fn a_delivery_report_gives_its_results() {
    let project = Project::delivery();
    let report = delivery::verify(&project.root, project.read("task.json").as_bytes());
    let printed = json!(report);
    let column = |list: &str, field: &str| {
        let rows = printed[list].as_array().unwrap();
        Value::from_iter(rows.iter().map(|row| row[field].clone()))
    };
    assert_eq!(json!(report.task_id()), printed["taskId"]);
    assert_eq!(
        json!(report.next_actions()),
        printed["handoff"]["nextActions"]
    );
    let sizes = report.artifacts().iter().map(|row| row.actual_bytes());
    assert_eq!(
        Value::from_iter(sizes),
        column("artifactRefs", "actualBytes")
    );
    let criteria = report.criteria();
    assert_eq!(
        Value::from_iter(criteria.iter().map(|row| row.id())),
        column("criterionResults", "id")
    );
    assert_eq!(
        Value::from_iter(criteria.iter().map(|row| row.artifact_ids())),
        column("criterionResults", "evidenceArtifactIds")
    );
    let task = project.json("task.json");
    for (index, kind) in column("criterionResults", "type")
        .as_array()
        .unwrap()
        .iter()
        .enumerate()
    {
        assert_eq!(*kind, task["criteria"][index]["type"]);
    }
}

#[test]
fn a_verdict_gives_its_codes_its_causes_and_why_it_was_not_traced() {
    let project = Project::hand_off();
    let verify = |receiver: Receiver| {
        let verdict = receiver.verify(&project.root.join(PAYLOAD), SystemTime::now());
        verdict.unwrap()
    };
    project
        .edit(ENVELOPE, &json!({ "/context_delta/tokens_used": 4001 }))
        .write(".eidolons", "");
    let verdict = verify(Receiver::any().trace_under(&project.root));
    assert_eq!(verdict.failure_code(), None);
    assert_eq!(verdict.advisory_codes(), [Code::ContextOverBudget]);

    assert!(verdict.trace_error().unwrap().contains(".eidolons"));

    project.edit(ENVELOPE, &json!({ "/objective": 1 }));
    let verdict = verify(Receiver::any());
    assert_eq!(verdict.failure_code(), Some(Code::SchemaInvalid));
    let (pointer, message) = verdict.causes().next().unwrap();
    assert_eq!(pointer, Some("/objective"));
    assert!(message.contains("string"), "{message}");
}

#[test]
fn logging_a_receiver_or_a_verdict_shows_no_key_and_no_payload() {
    let project = Project::hand_off();
    let receiver = Receiver::any().key(b"k").keep_payload_up_to(1000);
    assert!(format!("{receiver:?}").contains("HmacKey(..)"));
    let verdict = receiver.verify(&project.root.join(PAYLOAD), SystemTime::now());
    let size = project.read(PAYLOAD).len();
    assert!(format!("{:?}", verdict.unwrap()).contains(&format!("Some({size} bytes)")));
}

#[test]
fn allowed_signers_verify_one_agent_and_one_text() {
    let project = Project::copy_of("tests/released/0.2.0/hand-off");
    let envelope = project.read("report.envelope.json");
    let signature = project.read("report.envelope.json.sig");
    let line = project.read("signers").replacen("atlas", "a*,!ana", 1);
    let signers = AllowedSigners::parse(line.as_bytes()).unwrap();
    let passes = |agent, text: &str| {
        let verified = signers.verify(agent, text.as_bytes(), signature.as_bytes());
        verified.is_ok()
    };
    assert!(passes("atlas", &envelope));
    assert!(!passes("ana", &envelope) && !passes("atlas", "Another text"));
}

#[test]
fn allowed_signers_have_a_limit_and_list_fifty_faults() {
    let line = Project::copy_of("tests/released/0.2.0/hand-off").read("signers");
    let padded = |size: usize| format!("{line}#{}", "x".repeat(size - line.len() - 1));
    assert!(AllowedSigners::parse(padded(1 << 20).as_bytes()).is_ok());
    assert!(AllowedSigners::parse(padded((1 << 20) + 1).as_bytes()).is_err());

    let error = AllowedSigners::parse("name\n".repeat(60).as_bytes()).unwrap_err();
    assert_eq!(error.to_string().matches("has no public key").count(), 50);
}

#[test]
fn an_audit_report_gives_its_count_and_each_result() {
    let project = Project::hand_off();
    project
        .after(&format!("cp {ENVELOPE} copy.envelope.json"))
        .edit(ENVELOPE, &json!({ "/objective": 1 }));
    let report = Audit::new(&project.root).run(&["."]).unwrap();
    assert_eq!(report.envelopes(), 2);
    let mut results = report.results().iter();
    let result = results
        .find(|result| result.pointer() == "/objective")
        .unwrap();
    assert!(result.path().ends_with(ENVELOPE));
    assert_eq!(result.reason(), "must be of type string (found 1)");
    assert_eq!(result.help(), Some("change its type"));
}
