//! What a package depends on: its manifests' declarations, joined with its lockfile.

use rustc_hash::FxHashMap;

use super::dependency::{Dependency, Source};
use super::discover::Project;
use super::lock::{self, Lock};
use super::manifest::{self, Declaration, Role};
use super::package::Package;
use crate::model::{Language, Skipped};

#[derive(Debug, Default)]
pub struct Dependencies {
    /// Sorted by name. One for each name that code can import, and one more for each script that declares its own.
    pub found: Vec<Dependency>,
    /// Manifests and lockfiles that could not be understood. Packages that share such a file each name it.
    pub warnings: Vec<Skipped>,
}

impl Project {
    /// Those of [`Self::dependencies`] that a manifest declares, without what the lockfile says.
    pub fn declared(&self, package: &Package, wanted: &dyn Fn(&str) -> bool) -> Vec<Dependency> {
        let declarations = manifest::declarations(&mut self.store.reader(), package);
        let found = merge(declarations.iter().filter(|declaration| wanted(&declaration.dependency.name)));
        let with_origin = |Declaration { dependency, role }| Dependency {
            from_workspace_root: matches!(role, Role::WorkspaceRoot(_)),
            ..dependency
        };
        found.into_iter().map(with_origin).collect()
    }

    /// The dependencies of `package` whose normalised registry name is `wanted`.
    pub fn dependencies(&self, package: &Package, wanted: &dyn Fn(&str) -> bool) -> Dependencies {
        let mut reader = self.store.reader();
        let declarations = manifest::declarations(&mut reader, package);
        let own_lock = lock::find(&mut reader, package.language, &package.root.absolute, &package.name);

        let mut found = merge(declarations.iter().filter(|declaration| wanted(&declaration.dependency.name)));
        for Declaration { dependency, role } in &mut found {
            match role {
                Role::Script => {}
                Role::WorkspaceRoot(root) => {
                    dependency.from_workspace_root = true;
                    apply_lock(lock::find(&mut reader, package.language, root, "").as_ref(), dependency);
                }
                _ => apply_lock(own_lock.as_ref(), dependency),
            }
        }
        let mut found: Vec<_> = found.into_iter().map(|declaration| declaration.dependency).collect();

        if let Some(lock) = &own_lock {
            let own = declarations
                .iter()
                .filter(|declaration| matches!(declaration.role, Role::Requirement | Role::Installed));
            for (name, dev) in lock.reachable(own.map(|declaration| &declaration.dependency), wanted) {
                if found.iter().all(|dependency| dependency.name != name) {
                    let mut dependency = Dependency { dev, ..Dependency::new(package.language, name) };
                    apply_lock(Some(lock), &mut dependency);
                    found.push(dependency);
                }
            }
        }
        found.sort_by(|a, b| a.name.cmp(&b.name));
        reader.warnings.sort();
        reader.warnings.dedup();
        Dependencies { found, warnings: reader.warnings }
    }
}

/// Of several declarations of one name, the first that production needs speaks for all.
fn merge<'a>(declarations: impl Iterator<Item = &'a Declaration>) -> Vec<Declaration> {
    let mut declarations: Vec<_> = declarations.collect();
    declarations.sort_by_key(|declaration| {
        let role = &declaration.role;
        (*role == Role::Constraint, matches!(role, Role::WorkspaceRoot(_)), declaration.dependency.dev)
    });
    let (mut merged, mut scripts) = (Vec::<Declaration>::new(), vec![]);
    let mut positions = FxHashMap::<&str, usize>::default();
    for declaration in declarations {
        let Declaration { dependency: other, role } = declaration;
        if *role == Role::Script {
            scripts.push(declaration.clone());
        } else if let Some(&position) = positions.get(&*other.import_name) {
            let first = &mut merged[position].dependency;
            if first.dev == other.dev {
                first.features.extend_from_slice(&other.features);
            }
            // The output of `pip freeze` and `pip-compile` serves as a lockfile.
            if matches!(role, Role::Installed | Role::Constraint) && first.locked.is_none() {
                first.locked = exact_pin(other).map(str::to_owned);
                first.has_lockfile = first.locked.is_some();
            }
        } else if *role != Role::Constraint {
            positions.insert(&other.import_name, merged.len());
            merged.push(declaration.clone());
        }
    }
    merged.append(&mut scripts);
    for Declaration { dependency, .. } in &mut merged {
        dependency.features.sort();
        dependency.features.dedup();
    }
    merged
}

fn exact_pin(dependency: &Dependency) -> Option<&str> {
    dependency
        .declared
        .as_deref()?
        .strip_prefix("==")
        .map(str::trim)
        .filter(|version| !version.contains(['*', ',', '=']))
}

fn apply_lock(lock: Option<&Lock>, dependency: &mut Dependency) {
    let Some(lock) = lock else { return };
    dependency.has_lockfile = true;
    let Some(release) = lock.release(dependency) else { return };
    dependency.locked = release.version.clone();
    // To npm and uv a plain range may mean a member of the workspace. Cargo's manifests always say so themselves.
    let manifest_decides = dependency.language == Language::Rust && dependency.declared.is_some();
    if dependency.source == Source::Registry && !manifest_decides {
        dependency.source = release.source;
    }
}
