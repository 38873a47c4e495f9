//! JavaScript and TypeScript, with JSX.

mod outline;
mod shapes;

use std::path::Path;
use std::sync::LazyLock;

use crate::os::fs::{self, tree_path};
use crate::testing::syntax::language::{Calls, Grammar, Language};

/// It reads JavaScript too.
static TSX: LazyLock<Grammar> = LazyLock::new(|| tree_sitter_typescript::LANGUAGE_TSX.into());

/// Without JSX, `<T>` may start a cast or a generic function.
static TYPESCRIPT: LazyLock<Grammar> =
    LazyLock::new(|| tree_sitter_typescript::LANGUAGE_TYPESCRIPT.into());

const EXTENSIONS: &[&str] = &["js", "ts", "tsx", "jsx", "mjs", "cjs", "mts", "cts"];

pub static JAVASCRIPT: Language = Language {
    extensions: EXTENSIONS,
    grammar: |path| {
        if path.ends_with("ts") {
            &TYPESCRIPT
        } else {
            &TSX
        }
    },
    declares_other_encoding: |_| false,
    atoms: &["string", "regex"],
    punctuated: &["array", "array_pattern"],
    form: shapes::form,
    rewrite: shapes::rewrite,
    outline: outline::outline,
    resolve,
    is_seen_by: |_, _| false,
    is_shared: |_| false,
    parents: |_| Vec::new(),
    marks_test_code: false,
    has_block_scope: true,
    signs_of_tests: &["test(", "describe("],
    separator: " > ",
    calls: Calls {
        skipping: &[
            "skip",
            "todo",
            "pending",
            "process.exit",
            "process.reallyExit",
        ],
        patching: &[
            "jest.mock",
            "vi.mock",
            "doMock",
            "setMock",
            "unstable_mockModule",
            "mock.module",
            "mock.method",
            "spyOn",
            "stub",
            "sinon.replace",
            "replaceProperty",
            "stubGlobal",
            "stubEnv",
            "useFakeTimers",
            "mockImplementation",
            "mockImplementationOnce",
            "mockReturnValue",
            "mockReturnValueOnce",
            "mockResolvedValue",
            "expect.extend",
            "addEqualityTesters",
            "Object.assign",
            "defineProperty",
            "setPrototypeOf",
            "Reflect.set",
            "eval",
            "process.on",
            "process.once",
        ],
    },
};

fn resolve(importer: &str, source: &str) -> Vec<String> {
    if !source.starts_with('.') {
        return Vec::new();
    }
    let path = fs::normalise(&Path::new(tree_path::parent(importer)).join(source));
    let path = path.to_string_lossy();
    let path = if path == "." { "" } else { &path };
    // TypeScript imports a file by the name that it has once it is compiled.
    let stem = path.strip_suffix(".js").unwrap_or(path);
    let files = EXTENSIONS
        .iter()
        .map(|extension| format!("{stem}.{extension}"));
    let indexes = EXTENSIONS
        .iter()
        .map(|extension| tree_path::join(path, &format!("index.{extension}")));
    [path.to_owned()]
        .into_iter()
        .chain(files)
        .chain(indexes)
        .collect()
}
