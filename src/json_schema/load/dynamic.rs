//! Finds every subschema that a `$dynamicRef` or a `$recursiveRef` can lead to.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};

use super::draft::written_subschemas;
use super::limits::MAX_VISITS;
use super::references::{Access, Place, SchemaFiles};

/// For each name, the dynamic anchor of the outermost resource that was entered and has one.
type AnchorScope = BTreeMap<String, Place>;

/// The possible targets of each subschema that has a dynamic reference.
type Targets = HashMap<Place, BTreeSet<Place>>;

pub struct DynamicTargets {
    /// When validation starts at the root.
    from_root: Targets,
    /// When it starts at the root or at any definition.
    from_anywhere: Targets,
}

/// The one subschema that a reference can lead to.
pub struct Target {
    pub place: Place,
    /// Whether it can lead to another if validation starts at a definition.
    pub depends_on_root: bool,
}

impl DynamicTargets {
    pub fn new(files: &mut SchemaFiles, access: Access<'_>, entry: &Place) -> Self {
        Self {
            from_root: targets(files, access, entry, false),
            from_anywhere: targets(files, access, entry, true),
        }
    }

    pub fn only_target(&self, from: &Place) -> Option<Target> {
        let all = self.from_anywhere.get(from)?;
        let possible = self.from_root.get(from).unwrap_or(all);
        if possible.len() > 1 {
            return None;
        }
        let place = possible.first()?.clone();
        Some(Target {
            place,
            depends_on_root: all.len() > 1,
        })
    }
}

/// Follows every path from `entry`. If there are too many, no reference gets a target.
fn targets(
    files: &mut SchemaFiles,
    access: Access<'_>,
    entry: &Place,
    enters_definitions: bool,
) -> Targets {
    let mut targets = Targets::new();
    let mut seen = HashSet::new();
    let mut pending = vec![(entry.clone(), AnchorScope::new())];
    while let Some((place, mut scope)) = pending.pop() {
        enter(files, &place, &mut scope);
        if !seen.insert((place.clone(), scope.clone())) {
            continue;
        }
        if seen.len() * (1 + scope.len()) > MAX_VISITS {
            return Targets::new();
        }
        let Some(node) = files.get(&place) else {
            continue;
        };
        for pointer in written_subschemas(node, &place.pointer) {
            let steps = pointer.get(place.pointer.len()..).unwrap_or_default();
            let is_definition = steps.starts_with("/$defs/") || steps.starts_with("/definitions/");
            if enters_definitions || !is_definition {
                pending.push((
                    Place {
                        file: place.file,
                        pointer,
                    },
                    scope.clone(),
                ));
            }
        }
        if let Some(target) = referent(files, access, &place, "$ref") {
            pending.push((target, scope.clone()));
        }
        if let Some(target) = dynamic_referent(files, access, &place, &scope) {
            targets.entry(place).or_default().insert(target.clone());
            pending.push((target, scope));
        }
    }
    targets
}

fn enter(files: &SchemaFiles, place: &Place, scope: &mut AnchorScope) {
    let file = &files.files[place.file];
    let resource = file.resource_at(&place.pointer);
    for anchor in file
        .anchors
        .iter()
        .filter(|anchor| anchor.is_dynamic && anchor.resource == resource)
    {
        scope
            .entry(anchor.name.clone())
            .or_insert(Place::new(place.file, anchor.at.clone()));
    }
}

/// Resolves a reference. One that leads nowhere is skipped here, and reported by the bundler.
fn referent(
    files: &mut SchemaFiles,
    access: Access<'_>,
    place: &Place,
    keyword: &str,
) -> Option<Place> {
    let reference = files.get(place)?[keyword].as_str()?.to_owned();
    files.resolve(access, place, keyword, &reference).ok()
}

/// Resolves a dynamic reference. It acts as a plain one unless the subschema that it names has a
/// dynamic anchor with the name in its fragment.
fn dynamic_referent(
    files: &mut SchemaFiles,
    access: Access<'_>,
    place: &Place,
    scope: &AnchorScope,
) -> Option<Place> {
    let keyword = files.draft_at(place).dynamic_keyword()?;
    let named = referent(files, access, place, keyword)?;
    let reference = files.get(place)?[keyword].as_str()?;
    let name = reference
        .split_once('#')
        .map_or("", |(_, fragment)| fragment);
    let mut anchors = files.files[named.file].anchors.iter();
    let is_dynamic = anchors
        .any(|anchor| anchor.is_dynamic && anchor.name == name && anchor.at == named.pointer);
    match scope.get(name) {
        Some(outermost) if is_dynamic => Some(outermost.clone()),
        _ => Some(named),
    }
}
