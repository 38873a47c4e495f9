//! Checks the rules in docs/architecture.md about which file may use what.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::Path;

use syn::visit::{self, Visit};

/// Each module may use only the rows below its own.
const LAYERS: &[&[&str]] = &[
    &["cli"],
    &["host", "validate"],
    &["check"],
    &["delivery", "ecl", "schema_diff"],
    &["wire", "codegen", "sign"],
    &["json_schema"],
    &["document", "glob"],
    &["diagnostic"],
    &["os"],
];

/// A path of names, such as `["ecl", "seal", "draft"]`.
type Names = Vec<String>;

/// What a source file mentions, outside its tests and its attributes.
#[derive(Default)]
struct Mentions {
    paths: Vec<Names>,
    /// The path behind each name that a `use` brings in.
    imports: BTreeMap<String, Names>,
    strings: Vec<String>,
}

impl Mentions {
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
        path.push(name.to_string());
        self.imports.insert(alias.to_string(), path.clone());
        self.paths.push(path);
    }
}

impl Visit<'_> for Mentions {
    fn visit_item_use(&mut self, item: &syn::ItemUse) {
        self.add_use(Names::new(), &item.tree);
    }

    fn visit_path(&mut self, path: &syn::Path) {
        if path.segments.len() > 1 {
            self.paths.push(
                path.segments
                    .iter()
                    .map(|segment| segment.ident.to_string())
                    .collect(),
            );
        }
        visit::visit_path(self, path);
    }

    fn visit_lit_str(&mut self, literal: &syn::LitStr) {
        self.strings.push(literal.value());
    }

    fn visit_macro(&mut self, call: &syn::Macro) {
        self.strings.push(call.tokens.to_string());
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
            if stem == "tests" || (stem == "main" && parent.is_empty()) {
                continue;
            }
            let mut module = parent.to_vec();
            if stem != "mod" && stem != "lib" {
                module.push(stem.to_owned());
            }
            if path.is_dir() {
                self.add_folder(&path, &module);
            } else if path.extension().is_some_and(|extension| extension == "rs") {
                let mut mentions = Mentions::default();
                mentions.visit_file(&syn::parse_file(&fs::read_to_string(&path).unwrap()).unwrap());
                self.0.insert(module, mentions);
            }
        }
    }

    /// Returns the module that defines what `path` names in the module `from`. A re-export is
    /// followed.
    fn resolve(&self, from: &Names, path: &[String]) -> Names {
        let mut module = from.clone();
        for (index, name) in path.iter().enumerate() {
            let child = [module.as_slice(), std::slice::from_ref(name)].concat();
            if name == "crate" {
                module.clear();
            } else if name == "super" {
                module.pop();
            } else if self.0.contains_key(&child) {
                module = child;
            } else if index > 0 && name != "self" && self.0[&module].imports.contains_key(name) {
                return self.resolve(&module, &self.0[&module].imports[name]);
            } else {
                break;
            }
        }
        module
    }

    /// Lists each file with each other file that it uses.
    fn uses(&self) -> BTreeSet<(Names, Names)> {
        let mut pairs = BTreeSet::new();
        for (module, mentions) in &self.0 {
            for path in &mentions.paths {
                let used = self.resolve(module, path);
                if used != *module {
                    pairs.insert((module.clone(), used));
                }
            }
        }
        pairs
    }
}

#[test]
fn no_two_files_import_each_other() {
    let uses = Crate::read().uses();
    let mut cycles = Vec::new();
    for (user, used) in &uses {
        if user < used && uses.contains(&(used.clone(), user.clone())) {
            cycles.push(format!("{} and {}", user.join("::"), used.join("::")));
        }
    }
    assert!(cycles.is_empty(), "{cycles:#?}");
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
    for (user, used) in Crate::read().uses() {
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
    let writers = [
        "check::report::shell",
        "check::init::project",
        "host::install",
    ];
    let setting = regex::Regex::new(r"[ `(\x22]--[a-z]|ECL_[A-Z_]*KEY|HANDOFF_[A-Z]").unwrap();
    let mut found = Vec::new();
    for (module, mentions) in Crate::read().0 {
        let name = module.join("::");
        if name.starts_with("cli") || writers.contains(&name.as_str()) {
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
