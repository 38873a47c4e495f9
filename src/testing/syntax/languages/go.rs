//! Go: the functions that `go test` runs, and the package that they share.

use std::sync::LazyLock;

use crate::os::fs::tree_path;
use crate::testing::syntax::language::{Calls, Context, Grammar, Language};
use crate::testing::syntax::names;
use crate::testing::syntax::node::{Form, Node, Span};
use crate::testing::syntax::outline::{
    Effect, Import, Item, Mark, MarkKind, Outline, ROOT, Role, Taken,
};
use crate::testing::syntax::running::{Allowance, Leeway, Running, Standing};
use crate::testing::syntax::strings;

static GRAMMAR: LazyLock<Grammar> = LazyLock::new(|| tree_sitter_go::LANGUAGE.into());

pub static GO: Language = Language {
    extensions: &["go"],
    grammar: |_| &GRAMMAR,
    declares_other_encoding: |_| false,
    for_parser: |text| text.into(),
    atoms: &["interpreted_string_literal", "raw_string_literal"],
    punctuated: &[],
    form,
    rewrite,
    outline,
    running,
    hook,
    resolve: |_, _| Vec::new(),
    is_seen_by: |path, viewer| {
        path.ends_with("_test.go") && tree_path::parent(path) == tree_path::parent(viewer)
    },
    is_shared: |item| item.as_import().is_none() && item.as_effect() != Some(Effect::Skip),
    parents: |_| Vec::new(),
    marks_test_code: false,
    has_block_scope: true,
    signs_of_tests: &["func Test"],
    separator: ".",
    calls: Calls {
        // Those of testify's suites, and the tests and groups of Ginkgo.
        asserting: &[
            "Equal", "NotEqual", "Nil", "NotNil", "NoError", "True", "False", "Len", "Empty",
            "NotEmpty", "Contains", "It", "Describe", "Context", "When",
        ],
        iterating: &[],
        skipping: &["Skip", "Skipf", "SkipNow", "Exit", "Goexit"],
        patching: &["Setenv", "Unsetenv", "Chdir", "flag.Set", "delete", "clear"],
    },
};

/// A file whose name ends in one of these is built only there.
const PLATFORMS: &str = "aix android darwin dragonfly freebsd hurd illumos ios js linux nacl \
    netbsd openbsd plan9 solaris wasip1 windows zos 386 amd64 amd64p32 arm armbe arm64 arm64be \
    loong64 mips mipsle mips64 mips64le mips64p32 mips64p32le ppc ppc64 ppc64le riscv riscv64 \
    s390 s390x sparc sparc64 wasm";

fn form(kind: &str) -> Form {
    match kind {
        "identifier" | "type_identifier" | "package_identifier" | "true" | "false" | "nil" => {
            Form::Name
        }
        "field_identifier" => Form::Label,
        "block" => Form::Block,
        "literal_value" | "expression_list" => Form::List,
        "call_expression" => Form::Call,
        "selector_expression" | "qualified_type" => Form::Member,
        "short_var_declaration"
        | "range_clause"
        | "var_declaration"
        | "var_spec_list"
        | "var_spec"
        | "const_declaration"
        | "const_spec"
        | "type_declaration"
        | "type_spec"
        | "type_alias" => Form::Binding,
        "assignment_statement" | "inc_statement" | "dec_statement" => Form::Assignment,
        "func_literal" | "function_declaration" | "method_declaration" => Form::Function,
        "for_statement" => Form::Loop,
        "if_statement" => Form::Branch,
        "return_statement" | "break_statement" | "continue_statement" | "goto_statement" => {
            Form::Jump
        }
        _ => Form::Other,
    }
}

fn rewrite(node: Node, ancestors: &[&str]) -> Option<Node> {
    let span = node.span;
    Some(match node.kind {
        // Only its block can tell whether a comment is the output of an example.
        "comment"
            if matches!(
                ancestors,
                [_, "function_declaration", "block"]
                    | [_, "function_declaration", "block", "statement_list"]
            ) =>
        {
            node
        }
        "function_declaration" if !node.name().starts_with("Example") => node.replacing(|part| {
            (part.field == "body").then(|| part.without(|statement| statement.kind == "comment"))
        }),
        "comment" if is_directive(node.text()) => node.into_kind("directive"),
        "comment" | "empty_statement" => return None,
        "block" => block(&node),
        "expression_statement" if node.words() == "t.Helper" => return None,
        "expression_statement"
        | "parenthesized_expression"
        | "expression_list"
        | "literal_element" => node.unwrapped(),
        "interpreted_string_literal" => strings::join(
            [strings::escaped(strings::inside(node.text(), '"'), span)],
            span,
        ),
        "raw_string_literal" => strings::join(
            [strings::raw(strings::inside(node.text(), '`'), span)],
            span,
        ),
        "interface_type" if node.children().len() == 1 => {
            Node::leaf("type_identifier", Form::Name, "any", span)
        }
        "keyed_element" => node.replacing(|part| {
            (part.field == "key" && part.form == Form::Name)
                .then(|| part.clone().into_form(Form::Label))
        }),
        _ => node,
    })
}

fn is_directive(comment: &str) -> bool {
    let starts = [
        "//go:build",
        "// +build",
        "//go:embed",
        "//go:debug",
        "//go:linkname",
    ];
    starts.iter().any(|start| comment.starts_with(start))
}

/// Flattens the list of statements, and keeps the comments from an `Output:` on.
fn block(node: &Node) -> Node {
    let is_output = |comment: &Node| {
        let text = comment.text().trim_start_matches(['/', '*']).trim_start();
        let text = text.to_ascii_lowercase();
        text.starts_with("output:") || text.starts_with("unordered output:")
    };
    let statements = node.children().iter().flat_map(|child| match child.kind {
        "statement_list" => child.children(),
        _ => std::slice::from_ref(child),
    });
    let mut has_output = false;
    let kept = statements.filter(|statement| {
        has_output |= statement.kind == "comment" && is_output(statement);
        statement.kind != "comment" || has_output
    });
    node.with_children(Vec::from_iter(kept.cloned()))
}

fn outline(outline: &mut Outline, root: &Node, context: &Context<'_>) {
    outline.groups[ROOT].marks.extend(platform_of(context.path));
    let mut embeds = Vec::new();
    for declaration in root.children() {
        match declaration.kind {
            "package_clause" => {}
            "directive" if declaration.text().starts_with("//go:embed") => {
                embeds.push(declaration.clone());
            }
            "directive" => {
                let is_tag = declaration.text().contains("build");
                let effect = if is_tag { Effect::Skip } else { Effect::Hook };
                let name = declaration.text().split(' ').find(|word| word.len() > 2);
                outline.add(
                    ROOT,
                    Item::effect(effect, name.unwrap_or_default(), declaration),
                );
            }
            "import_declaration" => {
                let specs = declaration.walk().filter(|node| node.kind == "import_spec");
                specs.for_each(|spec| outline.add(ROOT, import(spec)));
            }
            "function_declaration" | "method_declaration" => {
                function(declaration)
                    .into_iter()
                    .for_each(|item| outline.add(ROOT, item));
            }
            // A constant's value may depend on its place among the others.
            _ if declaration.walk().any(|node| node.kind == "iota") || !embeds.is_empty() => {
                embeds.push(declaration.clone());
                let code = Node::around("declaration", Form::Binding, std::mem::take(&mut embeds));
                outline.add(ROOT, variables(&code));
            }
            _ => {
                let is_spec = |node: &Node| node.child("name").is_some();
                let specs = declaration
                    .walk_where(|node| !is_spec(node))
                    .filter(|node| is_spec(node));
                specs.for_each(|spec| outline.add(ROOT, variables(spec)));
            }
        }
    }
}

fn platform_of(path: &str) -> Option<Mark> {
    let stem = tree_path::name(path).strip_suffix("_test.go")?;
    let (_, last) = stem.rsplit_once('_')?;
    let platform = PLATFORMS.split(' ').find(|platform| *platform == last)?;
    let code = Node::leaf("platform", Form::Other, platform, Span::NOWHERE);
    Some(Mark::new(code, MarkKind::Skip))
}

fn variables(code: &Node) -> Item {
    let declared = names::declared_by(code);
    // `var _ = f()` is the one way to write a statement outside a function.
    let call = code.value().filter(|value| {
        declared == ["_"] && value.form == Form::Call && code.child("type").is_none()
    });
    if let Some(call) = call {
        return match call
            .child("arguments")
            .map(Node::children)
            .unwrap_or_default()
        {
            [title, .., last] if title.form == Form::Text && last.form == Form::Function => {
                Item::test(&title.words(), code, vec![call.clone()], Vec::new())
            }
            _ => Item::effect(Effect::Patch, &call.dotted(), call),
        };
    }
    Item::helper(declared.first().copied().unwrap_or_default(), code).defining(declared)
}

fn import(spec: &Node) -> Item {
    let source = spec.child("path").map(Node::words).unwrap_or_default();
    let is_version = |step: &str| {
        let number = step.strip_prefix('v');
        number.is_some_and(|number| number.parse::<u32>().is_ok())
    };
    let steps = Vec::from_iter(source.split('/').filter(|step| !is_version(step)));
    let last = steps
        .last()
        .and_then(|last| last.split('.').next())
        .unwrap_or_default();
    let (name, taken) = match spec.child("name").map(Node::words).as_deref() {
        Some("_" | ".") => (String::new(), Taken::Everything),
        alias => (alias.unwrap_or(last).into(), Taken::Member(last.into())),
    };
    // A package may move, as long as it keeps its host and its owner.
    let is_hosted = steps.first().is_some_and(|first| first.contains('.'));
    let module = steps.iter().take(if is_hosted { 2 } else { 1 });
    let import = Import::new(&source, &String::from_iter(module.copied()), taken);
    Item::import(&name, import, spec)
}

/// Returns None for a benchmark, which `go test` does not run.
fn function(declaration: &Node) -> Option<Item> {
    let name = declaration.name();
    let has_prefix = |prefix: &str| {
        let rest = name.strip_prefix(prefix);
        rest.is_some_and(|rest| !rest.starts_with(char::is_lowercase))
    };
    let receiver = declaration.child("receiver");
    let owner =
        receiver.and_then(|receiver| receiver.walk().find(|node| node.kind == "type_identifier"));
    let owner = owner.map(Node::text);
    let full_name = owner.map_or(name.into(), |owner| format!("{owner}.{name}"));

    if owner.is_none() && matches!(name, "TestMain" | "init") {
        return Some(Item::effect(Effect::Hook, name, declaration));
    } else if has_prefix("Benchmark") {
        return None;
    } else if ["Test", "Fuzz", "Example"].into_iter().any(has_prefix) {
        let parts = declaration.without(|part| part.field == "name");
        return Some(Item::test(
            &full_name,
            declaration,
            parts.children().into(),
            Vec::new(),
        ));
    }
    let role = Role::Helper {
        owner: owner.map(Into::into),
    };
    let helper = Item::new(role, &full_name, declaration);
    Some(match owner {
        None => helper.defining([name]),
        // An exported method may satisfy an interface, and so acts wherever its type is used.
        Some(owner) if name.starts_with(char::is_uppercase) => {
            helper.defining([names::member(name), owner.into()])
        }
        Some(_) => helper.defining([names::member(name)]),
    })
}

/// The methods of a suite and the tests of Ginkgo run as parts of some other test.
fn running(outline: &Outline, test: &Item) -> Running {
    let has_output = || test.code.walk().any(|node| node.kind == "comment");
    let is_run = test.whole.kind == "function_declaration"
        && (!test.name.starts_with("Example") || has_output());
    // A call such as `testenv.NeedsNetwork(t)`.
    let is_guard = |call: &Node| match call.chain().as_slice() {
        [package, function] if !matches!(package.label, "assert" | "require") => {
            function.arguments.is_some_and(|given| given.words() == "t")
        }
        _ => false,
    };
    let has_guard = test
        .code
        .walk()
        .any(|node| node.form == Form::Call && is_guard(node));
    Running {
        standing: if is_run {
            Standing::Run
        } else {
            Standing::Unknown
        },
        ..Running::plain(outline, test)
    }
    .with_at_least(if has_guard {
        Leeway::Skip
    } else {
        Leeway::None
    })
}

/// `TestMain` is a condition only if it may leave with no failure.
fn hook(hook: &Item) -> Option<Allowance> {
    let leaves = |node: &Node| node.kind == "return_statement" || node.words() == "os.Exit0";
    let mut branches = hook.code.walk().filter(|node| node.form == Form::Branch);
    (hook.name == "TestMain").then(|| match branches.any(|branch| branch.walk().any(leaves)) {
        true => Allowance::for_all(Leeway::AbsenceOfItsFile),
        false => Allowance::default(),
    })
}
