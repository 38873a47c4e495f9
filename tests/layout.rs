//! Checks the rules in docs/architecture.md about which file may use what.

use std::collections::{BTreeMap, BTreeSet, VecDeque};
use std::fs;
use std::path::Path;

use syn::punctuated::Punctuated;
use syn::visit::{self, Visit};

/// Each module may use only the rows below its own.
const LAYERS: &[&[&str]] = &[
    &["cli"],
    &["host", "validate"],
    &["check"],
    &["delivery", "ecl", "schema_diff"],
    &["testing"],
    &["wire", "codegen", "sign"],
    &["json_schema", "git"],
    &["document", "glob"],
    &["diagnostic"],
    &["os"],
];

/// A path of names, such as `["ecl", "seal", "draft"]`.
type Names = Vec<String>;

/// Each file with the files that it uses.
type Graph = BTreeMap<Names, BTreeSet<Names>>;

/// What a source file mentions, outside its tests and its attributes.
#[derive(Default)]
struct Mentions {
    /// A re-export is not among them, since it only lends a name to the file's users.
    paths: Vec<Names>,
    /// The path behind each name that a `use` brings in.
    imports: BTreeMap<String, Names>,
    strings: Vec<String>,
}

impl Mentions {
    fn of(source: &str) -> Self {
        let mut mentions = Self::default();
        mentions.visit_file(&syn::parse_file(source).unwrap());
        mentions
    }

    fn add_use(&mut self, mut path: Names, tree: &syn::UseTree) {
        let (name, alias) = match tree {
            syn::UseTree::Path(step) => {
                path.push(step.ident.to_string());
                return self.add_use(path, &step.tree);
            }
            syn::UseTree::Group(group) => {
                for item in &group.items {
                    self.add_use(path.clone(), item);
                }
                return;
            }
            syn::UseTree::Glob(_) => return self.paths.push(path),
            syn::UseTree::Name(leaf) => (&leaf.ident, &leaf.ident),
            syn::UseTree::Rename(leaf) => (&leaf.ident, &leaf.rename),
        };
        if name != "self" {
            path.push(name.to_string());
        }
        let alias = if alias == "self" {
            path.last().unwrap().clone()
        } else {
            alias.to_string()
        };
        self.imports.insert(alias, path.clone());
        self.paths.push(path);
    }
}

impl Visit<'_> for Mentions {
    fn visit_item_use(&mut self, item: &syn::ItemUse) {
        let before = self.paths.len();
        self.add_use(Names::new(), &item.tree);
        if !matches!(item.vis, syn::Visibility::Inherited) {
            self.paths.truncate(before);
        }
    }

    fn visit_path(&mut self, path: &syn::Path) {
        let names = path.segments.iter().map(|step| step.ident.to_string());
        self.paths.push(names.collect());
        visit::visit_path(self, path);
    }

    fn visit_lit_str(&mut self, literal: &syn::LitStr) {
        self.strings.push(literal.value());
    }

    fn visit_macro(&mut self, call: &syn::Macro) {
        self.strings.push(call.tokens.to_string());
        let arguments =
            call.parse_body_with(Punctuated::<syn::Expr, syn::Token![,]>::parse_terminated);
        for argument in arguments.iter().flatten() {
            self.visit_expr(argument);
        }
    }

    fn visit_item_mod(&mut self, module: &syn::ItemMod) {
        if module.ident != "tests" {
            visit::visit_item_mod(self, module);
        }
    }

    fn visit_attribute(&mut self, _: &syn::Attribute) {}
}

/// The files of `src/`, by the path of their module.
struct Crate(BTreeMap<Names, Mentions>);

impl Crate {
    fn read() -> Self {
        let mut files = Self(BTreeMap::new());
        files.add_folder(&Path::new(env!("CARGO_MANIFEST_DIR")).join("src"), &[]);
        assert!(files.0.len() > 100);
        files
    }

    fn add_folder(&mut self, folder: &Path, parent: &[String]) {
        for entry in fs::read_dir(folder).unwrap() {
            let path = entry.unwrap().path();
            let stem = path.file_stem().unwrap().to_str().unwrap();
            let is_unit_test = stem == "tests" && !folder.ends_with("criteria");
            if is_unit_test || (stem == "main" && parent.is_empty()) {
                continue;
            }
            let mut module = parent.to_vec();
            if stem != "mod" && stem != "lib" {
                module.push(stem.to_owned());
            }
            if path.is_dir() {
                self.add_folder(&path, &module);
            } else if path.extension().is_some_and(|extension| extension == "rs") {
                self.0
                    .insert(module, Mentions::of(&fs::read_to_string(&path).unwrap()));
            }
        }
    }

    /// Returns the module that `path` leads to from the module `from`, and the rest of the path.
    /// Imports and re-exports are followed.
    fn resolve(&self, from: &Names, path: &[String]) -> (Names, Names) {
        let mut module = from.clone();
        for (index, name) in path.iter().enumerate() {
            let child = [module.as_slice(), std::slice::from_ref(name)].concat();
            let import = self.0[&module].imports.get(name);
            // `pub use task::task` gives a function the name of its module.
            let is_reexported_item = index + 1 == path.len() && import.is_some() && module != *from;
            if name == "crate" {
                module.clear();
            } else if name == "super" {
                module.pop();
            } else if self.0.contains_key(&child) && !is_reexported_item {
                module = child;
            } else if let Some(import) =
                import.filter(|import| import[0] != *name || is_reexported_item)
            {
                return self.resolve(&module, &[import, &path[index + 1..]].concat());
            } else if name != "self" {
                return (module, path[index..].into());
            }
        }
        (module, Names::new())
    }

    fn graph(&self) -> Graph {
        let mut graph = Graph::new();
        for (module, mentions) in &self.0 {
            let resolved = mentions.paths.iter().map(|path| self.resolve(module, path));
            // To name a module is not yet to use anything in it.
            let used = resolved.filter(|(used, item)| used != module && !item.is_empty());
            graph.insert(module.clone(), used.map(|(used, _)| used).collect());
        }
        graph
    }
}

/// Returns the shortest circle of imports through a file, if there is one.
fn cycle_through(graph: &Graph, start: &Names) -> Option<String> {
    let mut seen = BTreeSet::new();
    let mut pending = VecDeque::from([(start, start.join("::"))]);
    while let Some((file, route)) = pending.pop_front() {
        for used in &graph[file] {
            let route = format!("{route} -> {}", used.join("::"));
            if used == start {
                return Some(route);
            }
            if seen.insert(used) {
                pending.push_back((used, route));
            }
        }
    }
    None
}

fn cycles(files: &Crate) -> Vec<String> {
    let graph = files.graph();
    graph
        .keys()
        .filter_map(|file| cycle_through(&graph, file))
        .collect()
}

#[test]
fn no_files_import_each_other_in_a_circle() {
    let cycles = cycles(&Crate::read());
    assert!(cycles.is_empty(), "{cycles:#?}");
}

#[test]
fn a_long_circle_is_found_through_reexports_module_imports_and_macros() {
    let with = |last: &str| {
        let files = [
            ("", "pub use a::A;"),
            ("a", "use crate::b::B;"),
            ("b", "use super::c; fn f() { c::g() }"),
            ("c", "fn g() { println!(\"{}\", crate::d::NAME) }"),
            ("d", last),
        ];
        cycles(&Crate(
            files
                .map(|(name, text)| {
                    (
                        name.split_terminator(' ').map(Into::into).collect(),
                        Mentions::of(text),
                    )
                })
                .into(),
        ))
    };
    assert_eq!(with("use crate::A;")[0], "a -> b -> c -> d -> a");
    assert_eq!(with("pub const NAME: u8 = 0;"), [""; 0]);
}

#[test]
fn a_module_uses_only_the_layers_below_it() {
    let layer = |name: &str| {
        LAYERS
            .iter()
            .position(|row| row.contains(&name))
            .expect(name)
    };
    let mut upward = Vec::new();
    let graph = Crate::read().graph();
    let uses = graph
        .iter()
        .flat_map(|(user, all)| all.iter().map(move |used| (user, used)));
    for (user, used) in uses {
        if let (Some(from), Some(to)) = (user.first(), used.first())
            && from != to
            && layer(from) >= layer(to)
        {
            upward.push(format!("{} uses {}", user.join("::"), used.join("::")));
        }
    }
    assert!(upward.is_empty(), "{upward:#?}");
}

#[test]
fn only_os_uses_nix() {
    for (module, mentions) in Crate::read().0 {
        let uses_nix = mentions.paths.iter().any(|path| path[0] == "nix");
        assert!(!uses_nix || module[0] == "os", "{}", module.join("::"));
    }
}

#[test]
fn only_the_command_line_names_its_flags_and_variables() {
    // These write whole commands, for a person or a host to run.
    let writers = ["check::report::shell", "git::wording", "host::install"];
    let setting = regex::Regex::new(r"[ `(\x22]--[a-z]|ECL_[A-Z_]*KEY|HANDOFF_[A-Z]").unwrap();
    let mut found = Vec::new();
    for (module, mentions) in Crate::read().0 {
        let name = module.join("::");
        // The runners' files name the flags of other programs.
        if name.starts_with("cli")
            || name.starts_with("testing::runners")
            || name.starts_with("testing::discovery")
            || writers.contains(&name.as_str())
        {
            continue;
        }
        for text in mentions.strings {
            if setting.is_match(&format!(" {text}")) {
                found.push(format!("{name}: {text}"));
            }
        }
    }
    assert!(found.is_empty(), "{found:#?}");
}
