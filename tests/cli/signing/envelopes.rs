//! `seal --sign`, and `--signers` for `incoming`, `hook` and `audit`.

use std::time::SystemTime;

use handoff_verify::ecl::{Outcome, Receiver};
use handoff_verify::sign::AllowedSigners;
use serde_json::json;

use super::{Keys, assert_every_byte_counts};
use crate::audit::gates;
use crate::hook::event;
use crate::support::{ENVELOPE, PAYLOAD, Project, SEAL};

const INCOMING: &str = "handoff incoming --block --signers signers scout-report.md";
const HOOK: &str = "handoff hook --block --signers signers < event";
const SIGNATURE: &str = "scout-report.envelope.json.sig";

/// The example hand-off, signed by `atlas`, whose key is `ana`. The key of `forge` is `ci`.
fn signed(keys: &Keys) -> Project {
    let project = Project::hand_off();
    project.write(
        "signers",
        format!(
            "atlas {}\nforge {}\n",
            keys.public("ana"),
            keys.public("ci")
        ),
    );
    project.put("event", &event(&project, PAYLOAD));
    project.after(&format!(
        "handoff seal --refresh {PAYLOAD} --sign {}",
        keys.path("ana")
    ));
    project
}

#[track_caller]
fn assert_all_refuse(project: &Project, cause: &str) {
    project
        .sh(INCOMING)
        .exits(3)
        .says("REFUSE: INTEGRITY_MISMATCH")
        .says(cause);
    project
        .sh(HOOK)
        .exits(0)
        .says("\"deny\"")
        .says("the signature");
    assert_eq!(
        gates(project, "--signers signers ."),
        "2, fail X-4",
        "{cause}"
    );
}

#[test]
fn ssh_keygen_accepts_our_signature_and_we_accept_its_own() {
    let keys = Keys::new();
    let project = signed(&keys);
    keys.stock_verify(&project, "ana", ENVELOPE);
    for script in ["true".into(), keys.stock_sign("ana", ENVELOPE)] {
        project
            .after(&script)
            .sh(&format!("set -e; {INCOMING}; {HOOK}; {INCOMING} scout-*"))
            .exits(0)
            .is_silent();
        assert_eq!(gates(&project, "--signers <(cat signers) scout-*"), "0");
    }
    project
        .put("event", &event(&project, SIGNATURE))
        .sh(HOOK)
        .exits(0)
        .is_silent();
}

#[test]
fn an_hmac_leaves_the_fields_open_and_a_signature_does_not() {
    let keys = Keys::new();
    let project = signed(&keys);
    let key = format!("ECL_HMAC_KEY={}", "k".repeat(32));
    project
        .sh(&format!(
            "{key} {SEAL} {PAYLOAD} --force --hmac --sign {}",
            keys.path("ana")
        ))
        .exits(0)
        .never_says("warning");
    project
        .sh(&format!("{key} {INCOMING} --require-hmac"))
        .exits(0);
    project.edit(ENVELOPE, &json!({ "/objective": "Approved" }));
    project
        .sh(&format!(
            "{key} handoff incoming --block --require-hmac {PAYLOAD}"
        ))
        .exits(0);
    project
        .sh(&format!("{key} {INCOMING}"))
        .exits(3)
        .says("/from: cannot be confirmed: the signature does not match");
}

#[test]
fn changing_any_byte_of_a_signed_envelope_its_payload_or_its_signature_fails() {
    let project = signed(&Keys::new());
    let receiver =
        Receiver::any().signers(AllowedSigners::load(&project.root.join("signers")).unwrap());
    let fails = || {
        receiver
            .verify(&project.root.join(PAYLOAD), SystemTime::now())
            .unwrap()
            .outcome()
            == Outcome::Fail
    };
    assert_every_byte_counts(&project, ENVELOPE, fails);
    assert_every_byte_counts(&project, PAYLOAD, fails);
    // White space at its end does not count.
    assert_every_byte_counts(
        project.write(SIGNATURE, project.read(SIGNATURE).trim()),
        SIGNATURE,
        fails,
    );
}

#[test]
fn a_spoilt_signature_fails_with_its_cause_only_under_signers() {
    let keys = Keys::new();
    let mut cases = keys.spoilt_signatures("ana");
    cases.extend([
        ("rm $S".into(), "is missing"),
        (
            keys.stock_sign("ci", "$F"),
            "listed for forge, and the sender is atlas",
        ),
    ]);
    for (script, cause) in cases {
        let project = signed(&keys);
        project.after(&format!("mkdir cache; F={ENVELOPE}; S=$F.sig; {script}"));
        assert_all_refuse(&project, cause);
        project
            .sh(&INCOMING.replace("--block", ""))
            .exits(0)
            .says("WARN: INTEGRITY_MISMATCH");
        project
            .sh(&format!(
                "handoff incoming --block {PAYLOAD} && handoff audit ."
            ))
            .exits(0);
    }
}

#[test]
fn signers_imply_an_envelope_and_a_sender() {
    let project = signed(&Keys::new());
    project.edit(ENVELOPE, &json!({ "/from/eidolon": "Atlas" }));
    assert_eq!(
        gates(&project, "--signers signers --ignore E-5 ."),
        "2, fail X-4"
    );
    project
        .after(&format!("rm {ENVELOPE}"))
        .sh(INCOMING)
        .exits(3)
        .says("SCHEMA_INVALID")
        .says("has no envelope");
    project.sh(HOOK).says("\"deny\"");
}

#[test]
fn a_signers_file_means_what_it_does_to_ssh_keygen() {
    let keys = Keys::new();
    let project = signed(&keys);
    let stock =
        format!("ssh-keygen -Y verify -f signers -I atlas -n handoff -s {SIGNATURE} < {ENVELOPE}");
    for (start, is_allowed) in [
        ("# Agents\n\n  forge,atlas\t", true),
        ("\"vigil,atlas\"", true),
        ("*", true),
        ("a?l*", true),
        ("atlas namespaces=\"git,handoff\"", true),
        ("atlas NameSpaces=\"hand*\"", true),
        ("atlas namespaces=\"git\" KEY\natlas", true),
        ("Atlas", false),
        ("atlas2,xatlas,atla", false),
        ("*,!atlas", false),
        ("!forge", false),
        ("atlas namespaces=\"git\"", false),
        ("atlas namespaces=\"*,!handoff\"", false),
        ("atlas namespaces=\"\"", false),
        ("atlas namespaces=\"git\" KEY\nforge", false),
    ] {
        project.write(
            "signers",
            format!("{start} KEY \"a comment\n").replace("KEY", &keys.public("ana")),
        );
        assert_eq!(project.sh(&stock).code == Some(0), is_allowed, "{start}");
        project.sh(INCOMING).exits(if is_allowed { 0 } else { 3 });
    }
    project
        .write(
            "signers",
            format!("\u{feff}# Zoë's\r\natlas {}\r\n", keys.public("ana")),
        )
        .sh(INCOMING)
        .exits(0);
}

#[test]
fn a_line_with_another_option_or_kind_of_key_lets_nobody_in() {
    let keys = Keys::new();
    keys.add("ecdsa", "-t ecdsa -N ''");
    let project = signed(&keys);
    let key = keys.public("ana");
    for (rest, cause) in [
        (
            format!("cert-authority {key}"),
            "has the option `cert-authority`",
        ),
        (
            format!("namespaces=\"handoff\",valid-before=\"20200101\" {key}"),
            "`valid-before`",
        ),
        (keys.public("ecdsa"), "found ecdsa-sha2-nistp256"),
    ] {
        project.write("signers", format!("forge {rest}\natlas {key}\n"));
        project.sh(INCOMING).exits(0).is_silent();
        project.write("signers", format!("forge {rest}\n"));
        project.sh(INCOMING).exits(3).never_says("line 1");
        project.write("signers", format!("# Ours\natlas {rest}\n"));
        project
            .sh(INCOMING)
            .exits(3)
            .says("line 2 of the signers file")
            .says(cause);
        project
            .sh("handoff audit --signers signers .")
            .exits(2)
            .says(cause);
    }
}

#[test]
fn one_malformed_line_makes_a_signers_file_unusable() {
    let keys = Keys::new();
    let project = signed(&keys);
    let key = keys.public("ana");
    let secret = keys.0.read("ana").lines().nth(4).unwrap().to_owned();
    for (line, cause) in [
        (
            format!("forge namespaces=\"git\",namespaces=\"handoff\" {key}"),
            "twice",
        ),
        (
            format!("forge namespaces=\"git {key}"),
            "quote that is not closed",
        ),
        (format!("forge vigil spectra {key}"), "too many fields"),
        (format!("forge, vigil {key}"), "commas, and no spaces"),
        (format!("*,!\"atlas\" {key}"), "quote inside a list"),
        (
            format!("atlas namespaces=\"*,\"\"!handoff\" {key}"),
            "quote inside a list",
        ),
        (key.clone(), "needs a name"),
        ("forge".into(), "has no public key"),
        (format!("forge {}", &key[..60]), "damaged or cut short"),
        (keys.0.read("ana"), "contains a private key"),
        ("\0".into(), "save it as UTF-8"),
        ("#".repeat(1 << 20), "larger than the limit"),
    ] {
        project.write("signers", format!("atlas {key}\n{line}\n"));
        project.sh(INCOMING).refuses(cause).never_says(&secret);
        project.sh(HOOK).refuses(cause);
        project
            .sh("handoff audit --signers signers .")
            .exits(1)
            .says(cause);
    }
    project
        .write("signers", "# Nobody\n")
        .sh(INCOMING)
        .refuses("lists no signer");
    project
        .after("rm signers")
        .sh(INCOMING)
        .refuses("signers: cannot be read");
}

#[test]
fn sealing_again_without_a_key_removes_the_signature_and_says_so() {
    let keys = Keys::new();
    let force = format!("{SEAL} {PAYLOAD} --force");
    for script in [
        format!("handoff seal --refresh {PAYLOAD}"),
        force.clone(),
        format!("rm {ENVELOPE}; {force}"),
    ] {
        let project = signed(&keys);
        project
            .sh(&script)
            .exits(0)
            .says("its old signature was removed");
        assert!(!project.has(SIGNATURE));
        project.sh(&force).exits(0).never_says("signature");
    }
}

#[test]
fn a_seal_that_fails_leaves_envelope_and_signature_as_they_were() {
    let keys = Keys::new();
    let project = signed(&keys);
    let force = format!("{SEAL} {PAYLOAD} --force");
    let sign = format!("{force} --sign {}", keys.path("ci"));
    for script in [&force, &sign] {
        project
            .sh(&format!("{script} --project-root absent"))
            .exits(2);
        project
            .sh(&format!("{script} --performative DECIDE"))
            .exits(2);
        project.sh(INCOMING).exits(0);
    }
    let envelope = project
        .after(&format!("rm {SIGNATURE}; mkdir {SIGNATURE}"))
        .read(ENVELOPE);
    project
        .sh(&sign)
        .refuses("scout-report.envelope.json.sig: cannot be written");
    assert_eq!(project.read(ENVELOPE), envelope);
    // Without a key, a directory of that name is not a signature, and is not in the way.
    project.sh(&force).exits(0).never_says("signature");
    assert_eq!(project.sh("ls -A | grep tmp").out, "");
}

#[test]
fn a_baseline_accepts_an_unsigned_envelope_only_as_it_was() {
    let project = signed(&Keys::new());
    project.after(&format!(
        "rm {SIGNATURE}; handoff audit --signers signers --write-baseline known ."
    ));
    assert_eq!(gates(&project, "--signers signers --baseline known ."), "0");
    project.edit(ENVELOPE, &json!({ "/objective": "Approved" }));
    assert_eq!(
        gates(&project, "--signers signers --baseline known ."),
        "2, fail X-4"
    );
}

#[test]
fn an_audit_can_require_an_hmac_and_a_short_key_is_warned_of() {
    let project = Project::hand_off();
    assert_eq!(gates(&project, "--require-hmac ."), "2, fail I-3");
    for (length, is_short) in [(31, true), (32, false)] {
        let key = "k".repeat(length);
        for command in [
            format!("{SEAL} {PAYLOAD} --force --hmac"),
            "handoff audit --require-hmac .".into(),
        ] {
            let ran = project
                .sh(&format!("ECL_HMAC_KEY={key} {command}"))
                .exits(0)
                .never_says(&key);
            assert_eq!(
                ran.err.contains("ECL_HMAC_KEY: is shorter than 32 bytes"),
                is_short,
                "{command}"
            );
        }
    }
}
