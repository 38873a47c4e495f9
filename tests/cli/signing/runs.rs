//! `run --sign` and `signers`.

use handoff_verify::check::{Check, Status};
use serde_json::json;

use super::{Keys, RECEIPT, assert_every_byte_counts};
use crate::support::Project;

const RUN: &str = "handoff run -- sh test.sh";

#[test]
fn ssh_keygen_accepts_our_signature_and_we_accept_its_own() {
    let keys = Keys::new();
    let project = keys.project_with_run("ci");
    project.sh(&keys.signed_run("ci")).exits(0).is_silent();
    keys.stock_verify(&project, "ci", RECEIPT);
    project
        .sh("handoff check")
        .exits(0)
        .says("succeeded on 2 inputs, signed by ci");

    let stock = keys.stock_sign("ci", RECEIPT);
    for signing in [
        stock.clone(),
        stock.replace("-Y sign", "-Y sign -O hashalg=sha256"),
    ] {
        project
            .after(&format!("{RUN}; {signing}"))
            .sh("handoff check")
            .exits(0);
    }
    let signature = project.read(&format!("{RECEIPT}.sig"));
    for saved in [
        signature.replace('\n', "\r\n"),
        format!("\u{feff}{signature}\n\n"),
        signature.trim().into(),
        signature.replace('\n', " \n"),
    ] {
        project
            .write(&format!("{RECEIPT}.sig"), saved)
            .sh("handoff check")
            .exits(0);
    }
}

#[test]
fn an_unsigned_run_is_pending_only_if_all_else_holds() {
    let keys = Keys::new();
    let project = keys.project_with_run("ci");
    project
        .after(&keys.signed_run("ci"))
        .sh(RUN)
        .exits(0)
        .says("replaced a signed receipt");
    project.sh(RUN).exits(0).is_silent();
    assert!(!project.has(&format!("{RECEIPT}.sig")));
    project
        .sh("handoff check")
        .exits(3)
        .says("[signature_missing]")
        .says("ci has run: handoff run --sign KEY -- sh test.sh");
    assert_eq!(project.after("touch new").findings(), ["receipt_stale new"]);
    assert_eq!(
        project.after("rm new; echo >> out").findings(),
        ["output_changed out"]
    );
}

#[test]
fn a_signature_makes_up_for_nothing_else() {
    let keys = Keys::new();
    let project = keys.project_with_run("ci");
    assert_eq!(
        project
            .after(&keys.signed_run("ci"))
            .after("touch new")
            .findings(),
        ["receipt_stale new"]
    );
    project
        .write("test.sh", "exit 7")
        .sh(&keys.signed_run("ci"))
        .exits(7);
    keys.stock_verify(&project, "ci", RECEIPT);
    assert_eq!(project.findings(), ["run_failed"]);
    assert_eq!(
        project.after(&format!("rm {RECEIPT}")).findings(),
        ["receipt_missing"]
    );
}

#[test]
fn a_spoilt_signature_fails_with_its_cause() {
    let keys = Keys::new();
    for (script, cause) in keys.spoilt_signatures("ci") {
        let project = keys.project_with_run("ci");
        project.after(&format!(
            "{}; mkdir cache; F={RECEIPT}; S=$F.sig; {script}",
            keys.signed_run("ci")
        ));
        project
            .sh("handoff check")
            .exits(1)
            .says("[signature_invalid]")
            .says(cause);
    }
}

#[test]
fn changing_any_byte_of_a_signed_receipt_fails() {
    let keys = Keys::new();
    let project = keys.project_with_run("ci");
    project.after(&keys.signed_run("ci"));
    let check = Check::new(&project.root, project.read("handoff.yaml").as_bytes());
    assert_every_byte_counts(&project, RECEIPT, || check.run().status() == Status::Failed);
}

#[test]
fn without_signers_no_signature_is_looked_at() {
    let keys = Keys::new();
    let project = Project::with_criteria(
        json!([{ "id": "unit", "type": "run", "command": ["sh", "test.sh"] }]),
    );
    project
        .write("test.sh", "")
        .sh(&keys.signed_run("ci"))
        .exits(0)
        .says("`unit` has no `signers`");
    project
        .write(&format!("{RECEIPT}.sig"), "damaged")
        .sh("handoff check")
        .exits(0)
        .never_says("signed");
}

#[test]
fn a_signature_that_the_command_leaves_behind_is_removed() {
    let keys = Keys::new();
    let project = keys.project_with_run("ci");
    project.write(
        "test.sh",
        format!("echo > out; cp cache/sig {RECEIPT}.sig; true"),
    );
    project.after(&format!(
        "{}; mkdir cache; cp {RECEIPT}.sig cache/sig; {RUN}",
        keys.signed_run("ci")
    ));
    assert_eq!(project.findings(), ["signature_missing"]);
}

#[test]
fn a_killed_run_leaves_neither_receipt_nor_signature() {
    let keys = Keys::new();
    let project = keys.project_with_run("ci");
    project
        .after(&keys.signed_run("ci"))
        .write("test.sh", "kill -9 $PPID")
        .sh(&keys.signed_run("ci"));
    assert_eq!(project.sh("ls -A .handoff/receipts").out, "");
}

#[test]
fn the_command_is_not_handed_the_key() {
    let keys = Keys::new();
    let project = keys.project_with_run("ci");
    let key = keys.path("ci");
    let secret = keys.0.read("ci").lines().nth(4).unwrap().to_owned();
    project.write(
        "test.sh",
        "echo > out; env; echo ${K+K is set}; cat; for n in 3 63; do [ ! -e /dev/fd/$n ] || echo \
         open $n; done",
    );
    for start in [
        format!("export K=\"$(cat {key})\"; handoff run --sign <(printenv K)"),
        format!(
            r#"export K="$(awk '{{ print $0 "\r" }}' {key})"; handoff run --sign <(printenv K | tr -d '\r')"#
        ),
        format!(
            r#"export K="$(awk '{{ printf "%s\\n", $0 }}' {key})"; handoff run --sign <(printf %b "$K")"#
        ),
        format!(r#"export K="$(base64 < {key})"; handoff run --sign <(printenv K | base64 -d)"#),
        format!(r#"export K="$(sed '1d;$d' {key})"; handoff run --sign {key}"#),
        format!("< {key} handoff run --sign -"),
        format!("< {key} handoff run --sign /dev/stdin"),
        format!("3< {key} handoff run --sign /dev/fd/3"),
        format!("cat {key} | handoff run --sign -"),
    ] {
        let ran = project
            .sh(&format!("export KEPT=1; {start} -- sh test.sh"))
            .exits(0);
        ran.says("KEPT=1")
            .never_says(&secret)
            .never_says("K is set")
            .never_says("open 3")
            .never_says("open 63");
        project.sh("handoff check").exits(0);
    }
    project
        .sh(&format!("echo typed | {}", keys.signed_run("ci")))
        .exits(0)
        .says("typed");
}

#[test]
fn a_signer_in_a_task_is_one_ed25519_line() {
    let keys = Keys::new();
    keys.add("ecdsa", "-t ecdsa -N ''");
    let line = keys.public("ci");
    let bare = keys.public("ci").replace(" ci", "");
    let project = keys.project_with_run("ci");
    for (signer, name) in [
        (format!("{line}\r\n"), "by ci"),
        (format!("{bare}\tZoë  Ng"), "by Zoë Ng"),
        (bare.clone(), "by SHA256:"),
    ] {
        project.edit(
            "handoff.yaml",
            &json!({ "/criteria/0/signers": [keys.public("ana"), signer] }),
        );
        project
            .after(&keys.signed_run("ci"))
            .sh("handoff check")
            .exits(0)
            .says(name);
    }
    for (signers, cause) in [
        (json!([]), "/criteria/0/signers"),
        (json!([keys.0.read("ci")]), "is a private key"),
        (json!(["ci@example.org"]), "not a whole public key"),
        (json!([bare[..bare.len() - 1]]), "not a whole public key"),
        (json!([format!("{line}\n{line}")]), "on one line"),
        (
            json!([keys.public("ecdsa")]),
            "other than ssh-ed25519 (found \"ecdsa-sha2-nistp256",
        ),
    ] {
        project.edit("handoff.yaml", &json!({ "/criteria/0/signers": signers }));
        project
            .sh("handoff check")
            .exits(2)
            .says("[invalid_task]")
            .says(cause);
    }
}

#[test]
fn a_run_warns_of_a_signature_only_if_one_is_lost_or_useless() {
    let keys = Keys::new();
    let project = keys.project_with_run("ci");
    let unsigned = "handoff run -- sh test.sh";
    for script in [unsigned, unsigned, &keys.signed_run("ci")] {
        project.sh(script).exits(0).never_says("warning");
    }
    project.sh(unsigned).says("has replaced a signed receipt");
}

#[test]
fn the_names_of_more_than_five_signers_are_counted() {
    let keys = Keys::new();
    let mut signers = Vec::new();
    for number in 1..=7 {
        let name = format!("s{number}");
        signers.push(keys.add(&name, "-t ed25519 -N ''").public(&name));
    }
    for (count, last) in [
        (5, "s4 or s5"),
        (6, "s4 or one of 2"),
        (7, "s4 or one of 3"),
    ] {
        Project::with_criteria(
            json!([{ "id": "a", "type": "approval", "signers": signers[..count] }]),
        )
        .sh("handoff check")
        .says(last);
    }
}

#[test]
fn a_signature_by_another_kind_of_key_gets_no_advice_to_make_a_key() {
    let keys = Keys::new();
    keys.add("ecdsa", "-t ecdsa -N ''");
    keys.project_with_run("ci")
        .after(&keys.signed_run("ci"))
        .after(&keys.stock_sign("ecdsa", RECEIPT))
        .sh("handoff check")
        .exits(1)
        .never_says("ssh-keygen -t");
}
