//! Edits each input schema in a copy of the crate, and checks that the copy no longer compiles.
//!
//! That is what keeps a new field or criterion from being accepted and then ignored. The test takes
//! minutes, so it runs only with `cargo test --test schema_edits -- --ignored`.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use serde_json::{Value, json};

const INPUT_SCHEMAS: [&str; 8] = [
    "task",
    "task-2",
    "receipt",
    "record",
    "envelope",
    "contract",
    "baseline",
    "diff-baseline",
];

/// A copy of the crate with a target directory of its own, which is kept so that the next run is
/// quicker.
struct CrateCopy {
    root: PathBuf,
}

impl CrateCopy {
    fn new() -> Self {
        let root = Path::new(env!("CARGO_TARGET_TMPDIR")).join("schema-edits");
        fs::create_dir_all(&root).unwrap();
        for name in [
            "Cargo.toml",
            "Cargo.lock",
            "build.rs",
            "schemas",
            "src",
            "tests",
        ] {
            let original = Path::new(env!("CARGO_MANIFEST_DIR")).join(name);
            assert!(
                Command::new("rm")
                    .arg("-rf")
                    .arg(root.join(name))
                    .status()
                    .unwrap()
                    .success()
            );
            assert!(
                Command::new("cp")
                    .arg("-R")
                    .arg(original)
                    .arg(&root)
                    .status()
                    .unwrap()
                    .success()
            );
        }
        Self { root }
    }

    /// Returns the compiler's errors, one on each line.
    fn errors(&self) -> String {
        let output = Command::new(env!("CARGO"))
            .args([
                "check",
                "--lib",
                "--locked",
                "--quiet",
                "--message-format=short",
                "--target-dir=target",
            ])
            .current_dir(&self.root)
            .output()
            .unwrap();
        if output.status.success() {
            String::new()
        } else {
            String::from_utf8(output.stderr).unwrap()
        }
    }
}

/// Adds an optional field to each closed object, and returns the names of the new fields.
fn add_fields(schema: &mut Value) -> Vec<String> {
    let mut objects = vec![("root".to_owned(), String::new())];
    for name in schema["$defs"].as_object().unwrap().keys() {
        objects.push((name.to_lowercase(), format!("/$defs/{name}")));
    }
    let mut fields = Vec::new();
    for (name, pointer) in objects {
        let object = schema.pointer_mut(&pointer).unwrap();
        if object["additionalProperties"] == false {
            let field = format!("new_in_{name}");
            object["properties"][&field] =
                json!({ "description": "A new field.", "type": "string" });
            fields.push(field);
        }
    }
    fields
}

fn add_criterion(schema: &mut Value) {
    let mut criterion = json!({
        "description": "A new criterion.",
        "type": "object",
        "additionalProperties": false,
        "required": ["id", "type"],
        "properties": { "type": { "description": "The kind of criterion.", "const": "novel" } },
    });
    criterion["properties"]["id"] =
        json!({ "description": "Its name.", "$ref": "common.schema.json#/$defs/id" });
    schema["$defs"]["novel"] = criterion;
    schema["$defs"]["criterion"]["oneOf"]
        .as_array_mut()
        .unwrap()
        .push(json!({ "$ref": "#/$defs/novel" }));
}

#[test]
#[ignore = "slow: it compiles the crate once for each schema"]
fn a_new_field_or_criterion_fails_the_build_until_it_is_handled() {
    let copy = CrateCopy::new();
    assert_eq!(
        copy.errors(),
        "",
        "the copy must compile before it is edited"
    );

    let mut unnoticed = Vec::new();
    for name in INPUT_SCHEMAS {
        let path = copy.root.join(format!("schemas/{name}.schema.json"));
        let original = fs::read_to_string(&path).unwrap();
        let mut schema: Value = original.parse().unwrap();
        let fields = add_fields(&mut schema);
        assert!(!fields.is_empty(), "{name}");
        let has_criteria = schema["$defs"].get("criterion").is_some();
        if has_criteria {
            add_criterion(&mut schema);
        }
        fs::write(&path, schema.to_string()).unwrap();
        let errors = copy.errors();
        fs::write(&path, original).unwrap();

        // Only a pattern counts. An error in a constructor would show that the field is written,
        // not that it is read.
        let reports = |code, subject: &str| {
            errors
                .lines()
                .any(|line| line.contains(code) && line.contains(subject))
        };
        for field in fields {
            if !reports("E0027", &format!("`{field}`")) {
                unnoticed.push(format!("{name}: {field}"));
            }
        }
        if has_criteria && !reports("E0004", "Novel") {
            unnoticed.push(format!("{name}: a new criterion"));
        }
        // Shown only if the test fails.
        eprintln!("{name}:\n{errors}");
    }
    assert!(
        unnoticed.is_empty(),
        "no pattern covers these: {unnoticed:#?}"
    );
}
