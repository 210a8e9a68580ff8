//! What a package depends on: its manifests' declarations, joined with its lockfile.

use rustc_hash::FxHashMap;

use super::lockfile::{self, Lock};
use super::manifest::{self, Declaration, Role};
use super::{Language, Location, Package, Project, Skipped, version};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Source {
    Registry,
    /// A repository, or an archive at a URL.
    Git,
    /// A folder or file, such as another package of the workspace.
    Path,
}

#[derive(Clone, Debug)]
pub struct Dependency {
    pub language: Language,
    /// Its name in the registry, normalised.
    pub name: String,
    /// Its npm alias, or its name in Rust code. Otherwise `name`.
    pub import_name: String,
    /// The requirement as written, empty for a bare name. `None` if only the lockfile has it.
    pub declared: Option<String>,
    pub locked: Option<String>,
    pub source: Source,
    /// Whether only development and tests need it.
    pub dev: bool,
    /// Whether only the root of the workspace declares it. Every member can import it, but not every member does.
    pub from_workspace_root: bool,
    /// Cargo features, or Python extras.
    pub features: Vec<String>,
    /// The manifest's entry, on one line.
    pub location: Option<Location>,
    /// The text of `declared`, which may be in the workspace's manifest. For a bare Python name, where it would go.
    pub requirement: Option<Location>,
    pub has_lockfile: bool,
}

impl Dependency {
    pub(super) fn new(language: Language, name: &str) -> Self {
        Self {
            language,
            name: name.to_owned(),
            import_name: if language == Language::Rust { name.replace('-', "_") } else { name.to_owned() },
            declared: None,
            locked: None,
            source: Source::Registry,
            dev: false,
            from_workspace_root: false,
            features: vec![],
            location: None,
            requirement: None,
            has_lockfile: false,
        }
    }

    /// Whether the declared range admits `version`, a prerelease of it, or anything later.
    pub fn admits_at_least(&self, version: &str) -> Option<bool> {
        Some(version::reach(self.language, self.released(&self.declared)?, version)?.at_least)
    }

    /// Whether the declared range admits anything earlier than `version` and its prereleases.
    pub fn admits_below(&self, version: &str) -> Option<bool> {
        Some(version::reach(self.language, self.released(&self.declared)?, version)?.below)
    }

    pub fn locked_at_least(&self, version: &str) -> Option<bool> {
        version::at_least(self.language, self.released(&self.locked)?, version)
    }

    /// A checkout's version number says little about its code.
    fn released<'a>(&self, text: &'a Option<String>) -> Option<&'a str> {
        text.as_deref().filter(|_| self.source == Source::Registry)
    }
}

#[derive(Debug, Default)]
pub struct Dependencies {
    /// Sorted by name. One for each name that code can import, and one more for each script that declares its own.
    pub found: Vec<Dependency>,
    /// Manifests and lockfiles that could not be understood. Packages that share such a file each name it.
    pub warnings: Vec<Skipped>,
}

impl Project {
    /// The dependencies of `package` whose normalised registry name is `wanted`.
    pub fn dependencies(&self, package: &Package, wanted: &dyn Fn(&str) -> bool) -> Dependencies {
        let mut reader = self.store.reader();
        let declarations = manifest::declarations(&mut reader, package);
        let own_lock = lockfile::find(&mut reader, package.language, &package.root.absolute, &package.name);

        let mut found = merge(declarations.iter().filter(|declaration| wanted(&declaration.dependency.name)));
        for Declaration { dependency, role } in &mut found {
            match role {
                Role::Script => {}
                Role::WorkspaceRoot(root) => {
                    dependency.from_workspace_root = true;
                    apply(lockfile::find(&mut reader, package.language, root, "").as_ref(), dependency);
                }
                _ => apply(own_lock.as_ref(), dependency),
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
                    apply(Some(lock), &mut dependency);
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

fn apply(lock: Option<&Lock>, dependency: &mut Dependency) {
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
