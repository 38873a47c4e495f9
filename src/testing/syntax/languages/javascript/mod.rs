//! JavaScript and TypeScript, with JSX.

mod declaration;
mod modules;
mod outline;
mod running;
mod shapes;

use std::borrow::Cow;
use std::path::Path;
use std::sync::LazyLock;

use regex::{Captures, Regex};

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
    for_parser,
    atoms: &["string", "regex"],
    punctuated: &["array", "array_pattern"],
    form: shapes::form,
    rewrite: shapes::rewrite,
    outline: outline::outline,
    running: running::running,
    hook: |_| None,
    resolve,
    is_seen_by: |_, _| false,
    is_shared: |_| false,
    parents: |_| Vec::new(),
    marks_test_code: false,
    has_block_scope: true,
    signs_of_tests: &["test(", "describe("],
    separator: " > ",
    calls: Calls {
        asserting: &[
            "ok",
            "equal",
            "deepEqual",
            "strictEqual",
            "deepStrictEqual",
            "t.is",
            "t.same",
            "t.true",
            "t.false",
        ],
        iterating: &[],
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

/// The grammar lacks `f<typeof import('a')>()`, which is how vitest's mocks are typed, and
/// `export type *`.
fn for_parser(text: &str) -> Cow<'_, str> {
    static GAP: LazyLock<Result<Regex, regex::Error>> = LazyLock::new(|| {
        Regex::new(r#"(typeof )import\(['"][-@./0-9A-Z_a-z:~]+['"]\)|(export )type \*"#)
    });
    let filled = |gap: &Captures<'_>| match gap.get(1) {
        Some(keyword) => format!("typeof {}", "_".repeat(gap[0].len() - keyword.len())),
        None => "export      *".into(),
    };
    match GAP.as_ref() {
        Ok(gap) => gap.replace_all(text, filled),
        Err(_) => text.into(),
    }
}

fn resolve(importer: &str, source: &str) -> Vec<String> {
    let alias = source.strip_prefix("@/").or(source.strip_prefix("~/"));
    let paths = match alias {
        // As a rule, such an alias stands for a project's directory or its `src`.
        Some(below) => {
            let tops = [""]
                .into_iter()
                .chain(tree_path::directories_above(importer));
            let tops = tops.flat_map(|top| [top.to_owned(), tree_path::join(top, "src")]);
            Vec::from_iter(tops.map(|top| Path::new(&top).join(below)))
                .into_iter()
                .rev()
                .collect()
        }
        None if source.starts_with('.') => {
            vec![Path::new(tree_path::parent(importer)).join(source)]
        }
        None => Vec::new(),
    };
    let paths = paths.iter().map(|path| fs::normalise(path));
    paths
        .flat_map(|path| files_for(&path.to_string_lossy()))
        .collect()
}

fn files_for(path: &str) -> Vec<String> {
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
