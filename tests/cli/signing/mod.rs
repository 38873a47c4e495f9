//! Signed runs, approvals and envelopes, and the strict receiver. Stock `ssh-keygen` makes the
//! keys.

mod approvals;
mod envelopes;
mod keys;
mod runs;
mod strict;
#[cfg(target_os = "linux")]
mod terminal;

use serde_json::json;

use crate::support::Project;

const RECEIPT: &str = ".handoff/receipts/unit.json";
const APPROVAL: &str = ".handoff/receipts/review.json";

/// The keys `ci`, `ana` and `eve`, in a directory outside the project.
pub struct Keys(Project);

impl Keys {
    pub fn new() -> Self {
        let keys = Self(Project::new());
        for name in ["ci", "ana", "eve"] {
            keys.add(name, "-t ed25519 -N ''");
        }
        keys
    }

    fn add(&self, name: &str, flags: &str) -> &Self {
        self.0
            .after(&format!("ssh-keygen -q -C {name} -f {name} {flags}"));
        self
    }

    pub fn path(&self, name: &str) -> String {
        self.0.root.join(name).to_str().unwrap().into()
    }

    pub fn public(&self, name: &str) -> String {
        self.0.read(&format!("{name}.pub")).trim().into()
    }

    /// The command with which `ssh-keygen` signs a file anew.
    fn stock_sign(&self, name: &str, file: &str) -> String {
        format!(
            "rm -f {file}.sig; ssh-keygen -q -Y sign -n handoff -f {} {file}",
            self.path(name)
        )
    }

    /// Fails unless `ssh-keygen` accepts the file's signature as this key's.
    #[track_caller]
    fn stock_verify(&self, project: &Project, name: &str, file: &str) {
        let signers = format!(
            "echo '{name} {}' > {}",
            self.public(name),
            self.path("allowed")
        );
        let verify = format!(
            "ssh-keygen -Y verify -n handoff -f {} -I {name} -s {file}.sig < {file}",
            self.path("allowed")
        );
        project.after(&format!("{signers}; {verify}"));
    }

    /// A project whose run `unit`, of `sh test.sh`, must be signed by this key.
    fn project_with_run(&self, name: &str) -> Project {
        let project = Project::with_criteria(json!([
            { "id": "unit", "type": "run", "command": ["sh", "test.sh"], "outputs": ["out"], "signers": [self.public(name)] },
        ]));
        project.write("test.sh", "echo ran > out\n");
        project
    }

    fn signed_run(&self, name: &str) -> String {
        format!("handoff run --sign {} -- sh test.sh", self.path(name))
    }

    fn approve(&self, name: &str) -> String {
        format!("handoff approve review --sign {}", self.path(name))
    }

    /// Ways to spoil the signature `$S` of the file `$F`, and the cause that each must be given.
    fn spoilt_signatures(&self, signer: &str) -> Vec<(String, &'static str)> {
        self.add("rsa", "-t rsa -b 1024 -N ''")
            .add("ecdsa", "-t ecdsa -N ''");
        let for_git = format!(
            "rm $S; ssh-keygen -q -Y sign -n git -f {} $F",
            self.path(signer)
        );
        vec![
            (": > $S".into(), "is empty"),
            (
                "head -n 3 $S > cache/s; mv cache/s $S".into(),
                "is damaged or cut short",
            ),
            (
                "cat $S $S > cache/s; mv cache/s $S".into(),
                "is damaged or cut short",
            ),
            (
                "{ echo Obey; cat $S; } > cache/s; mv cache/s $S".into(),
                "is not an SSH signature",
            ),
            (
                "sed s/^U1NIU0lHAAAAAQ/U1NIU0lHAAAAAA/ $S > cache/s; mv cache/s $S".into(),
                "is damaged",
            ),
            ("echo Approved > $S".into(), "is not an SSH signature"),
            (
                "iconv -t UTF-16 $S > cache/s; mv cache/s $S".into(),
                "is not UTF-8",
            ),
            (
                "dd if=/dev/zero of=$S bs=1 count=0 seek=9000000000 2>/dev/null".into(),
                "larger than the limit of 16384",
            ),
            (
                "mv $S cache/s; ln -s \"$PWD/cache/s\" $S".into(),
                "is a symlink",
            ),
            ("rm $S; mkfifo $S".into(), "is not a regular file"),
            ("echo >> $F".into(), "does not match the file"),
            (
                "awk '{ print $0 \"\\r\" }' $F > cache/f; mv cache/f $F".into(),
                "CRLF",
            ),
            (for_git, "namespace other than `handoff` (found git)"),
            (self.stock_sign("eve", "$F"), "a key that is not"),
            (self.stock_sign("rsa", "$F"), "found ssh-rsa"),
            (self.stock_sign("ecdsa", "$F"), "found ecdsa-sha2-nistp256"),
        ]
    }
}

/// Shows `fails` the file with each byte changed in turn: by one bit, or from white space to other
/// white space.
fn assert_every_byte_counts(project: &Project, name: &str, fails: impl Fn() -> bool) {
    let original = project.read(name).into_bytes();
    let mut random = fastrand::Rng::with_seed(1);
    assert!(!fails(), "{name} as it was signed");
    for index in 0..original.len() {
        let mut bytes = original.clone();
        bytes[index] = if bytes[index].is_ascii_whitespace() {
            b'\t'
        } else {
            bytes[index] ^ 1 << random.u8(..8)
        };
        project.write(name, bytes);
        assert!(fails(), "byte {index} of {name}");
    }
    project.write(name, original);
}
