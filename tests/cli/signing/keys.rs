//! Private keys, as `run`, `approve`, `seal` and the library read them.

use handoff_verify::sign::SigningKey;
use serde_json::json;

use super::{Keys, RECEIPT};
use crate::support::SEAL;

#[test]
fn an_unusable_key_is_refused_by_its_cause_before_anything_changes() {
    let keys = Keys::new();
    keys.add("rsa", "-t rsa -b 1024 -N ''")
        .add("old", "-t rsa -b 1024 -m PEM -N ''")
        .add("ecdsa", "-t ecdsa -N secret");
    keys.0.after(
        ": > empty; head -n 5 ci > cut; tr '\\n' ' ' < ci > joined; iconv -t UTF-16 ci > wide; \
         echo hi > text",
    );
    keys.add("des", "-t ed25519 -N secret -a 1 -Z 3des-cbc")
        .0
        .after("ssh-keygen -q -s ana -I ci ci.pub");
    let secret = keys.0.read("ci").lines().nth(4).unwrap().to_owned();
    let project = keys.project_with_run("ci");
    project.edit(
        "handoff.yaml",
        &json!({ "/criteria/-": { "id": "review", "type": "approval", "signers": [keys.public("ci")] } }),
    );
    project.write("a.md", "a").after(&format!(
        "{SEAL} a.md --sign {}; {}; {}",
        keys.path("ci"),
        keys.signed_run("ci"),
        keys.approve("ci")
    ));
    let files = "find . -type f -exec ls -il {} + -exec cat {} +";
    let before = project.sh(files).out;

    for (key, cause) in [
        ("$K/ci.pub", "is a public key"),
        ("$K/rsa", "found ssh-rsa"),
        ("$K/ecdsa", "found ecdsa-sha2-nistp256"),
        ("$K/old", "is an RSA key"),
        ("$K/empty", "is empty"),
        ("$K/cut", "is a damaged private key"),
        ("$K/joined", "with its line breaks"),
        ("$K/wide", "save it as UTF-8"),
        ("$K/text", "is not an OpenSSH private key"),
        ("$K/absent", "No such file"),
        ("/dev/zero", "larger than the limit of 65536 bytes"),
        ("$K/ci-cert.pub", "is a certificate"),
        ("$K/des", "is locked with 3DES"),
        ("\"$(cat $K/ci)\"", "key itself"),
        ("\"$(sed '1d;$d' $K/ci)\"", "may be the key itself"),
    ] {
        for (command, exit) in [
            (format!("handoff run --sign {key} -- sh test.sh"), 125),
            (format!("handoff approve review --sign={key}"), 2),
            (format!("{SEAL} a.md --force --sign {key}"), 2),
        ] {
            project
                .sh(&format!("K={}; {command}", keys.path("")))
                .exits(exit)
                .says(cause)
                .never_says(&secret);
        }
    }
    project
        .sh(&keys.signed_run("eve"))
        .exits(125)
        .says("is not among the `signers` of `unit`")
        .says("use the key of ci");
    for misplaced in [
        "approve review ",
        "seal a.md --hmac ",
        "incoming a.md --signers ",
        "incoming a.md --signers=",
    ] {
        project
            .sh(&format!(
                "handoff {misplaced}\"$(cat {})\"",
                keys.path("ci")
            ))
            .refuses("private key")
            .never_says(&secret);
    }
    assert_eq!(project.sh(files).out, before);
}

#[test]
fn a_key_is_read_as_editors_and_secret_stores_save_it() {
    let keys = Keys::new();
    let project = keys.project_with_run("ci");
    let key = keys.0.read("ci");
    for saved in [
        key.replace('\n', "\r\n"),
        format!("\u{feff}{key}"),
        format!("\n{key}\n\n"),
        key.trim().into(),
        key.replace('\n', " \n  "),
    ] {
        keys.0.write("saved", saved);
        project
            .after(&keys.signed_run("saved"))
            .sh("handoff check")
            .exits(0);
    }
}

#[test]
fn the_library_unlocks_a_key_and_signs_a_file() {
    let keys = Keys::new();
    keys.add("locked", "-t ed25519 -N 'sésame ouvre' -a 1");
    let bytes = keys.0.read("locked").into_bytes();
    let error = |passphrase| {
        SigningKey::from_openssh(&bytes, passphrase)
            .unwrap_err()
            .to_string()
    };
    assert_eq!(
        error(None),
        "private key: has a passphrase, and none was given"
    );
    assert_eq!(
        error(Some(b"guess")),
        "private key: cannot be unlocked: wrong passphrase"
    );

    let key = SigningKey::from_openssh(&bytes, Some("sésame ouvre".as_bytes())).unwrap();
    assert_eq!(
        format!("{} locked", key.public_key()),
        keys.public("locked")
    );
    let fingerprint = keys.0.sh("ssh-keygen -l -f locked.pub | cut -d' ' -f2").out;
    assert_eq!(
        format!("{key:?}"),
        format!("SigningKey({})", fingerprint.trim())
    );

    let project = keys.project_with_run("locked");
    project.after("handoff run -- sh test.sh");
    key.sign_file(&project.root.join(RECEIPT)).unwrap();
    keys.stock_verify(&project, "locked", RECEIPT);
    project.sh("handoff check").exits(0);
}

#[test]
fn a_private_key_may_be_padded_up_to_the_limit_of_its_parser() {
    let key = Keys::new().0.read("ci");
    for (excess, is_read) in [(0, true), (1, false), (2, false)] {
        let padded = key.clone() + &"\n".repeat((64 << 10) + excess - key.len());
        let read = handoff_verify::sign::SigningKey::from_openssh(padded.as_bytes(), None);
        assert_eq!(read.is_ok(), is_read, "{excess}");
    }
}
