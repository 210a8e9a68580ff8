//! Which SDK packages the code uses, and whether their versions can speak 2026-07-28.

use crate::catalog::{Catalog, Fact, FactKind, PackageId, SdkPackage};
use crate::facts::{Store, Versions};
use crate::model::Generation;
use crate::model::SdkUse;
use crate::project::{Dependency, Source};
use crate::syntax::{Kind, Node};

#[derive(Clone)]
pub struct UsedSdk<'d, 'a> {
    pub id: PackageId,
    pub package: &'static SdkPackage,
    pub dependency: Option<&'d Dependency>,
    /// Whether `dependency` stands in a sibling's manifest.
    pub is_declared_by_sibling: bool,
    /// The first import of it in the package's own files, or of the sibling through which the package uses it.
    pub import: Option<Node<'a>>,
    /// Whether only a sibling imports it.
    pub is_inherited: bool,
    /// A name that only its legacy versions have.
    pub legacy_symbol: Option<Node<'a>>,
    pub generation: Generation,
    /// Whether a wrapper's version decides this one's.
    pub is_held: bool,
}

#[derive(Default)]
pub struct Sdks<'d, 'a> {
    /// By the package's own files, or by those that they import.
    pub imported: Vec<UsedSdk<'d, 'a>>,
    /// Only by the packages that import this one, and may hand it their objects.
    pub handed: Vec<UsedSdk<'d, 'a>>,
}

fn by_version(dependency: &Dependency, modern_from: &str) -> Option<Generation> {
    let by_bounds = || match (dependency.admits_below(modern_from)?, dependency.admits_at_least(modern_from)?) {
        (true, true) => None,
        (_, is_modern) => Some(is_modern),
    };
    let is_modern = dependency.locked_at_least(modern_from).or_else(by_bounds)?;
    Some(if is_modern { Generation::Modern } else { Generation::Legacy })
}

impl<'d, 'a> Sdks<'d, 'a> {
    pub fn new(
        imported: &[(PackageId, Option<Node<'a>>)],
        dependencies: &[(&'d Dependency, bool)],
        store: &Store<'a>,
        is_visible: &dyn Fn(Node) -> bool,
    ) -> Self {
        let catalog = Catalog::builtin();
        let declaration = |name: &str| dependencies.iter().copied().find(|(dependency, _)| dependency.name == name);
        let declared = |name: &str| declaration(name).map(|(dependency, _)| dependency);
        let hits = |fact| store.hits(fact).filter(|hit| is_visible(hit.node));
        let used = |&(id, import): &(PackageId, Option<Node<'a>>)| {
            let package = catalog.package(id);
            let symbol = |fact| hits(fact).find(|hit| hit.package == Some(id)).map(|hit| hit.node);
            let dependency =
                declared(&package.name).or_else(|| package.also_named.iter().find_map(|name| declared(name)));
            // Code that tries the imports of both generations runs on either.
            let is_tried = |node: Node| node.upward().any(|outer| outer.kind() == Kind::Try) && node.is_in_import();
            let tries_both = symbol(Fact::MODERN_SYMBOL).is_some()
                && [Fact::LEGACY_SYMBOL, Fact::MODERN_SYMBOL]
                    .iter()
                    .any(|&fact| hits(fact).any(|hit| is_tried(hit.node)));
            let legacy_symbol = symbol(Fact::LEGACY_SYMBOL).filter(|_| !tries_both);
            // Code for the old base SDK is code for the old wrapper, and a cap on the base holds the wrapper back.
            let base = catalog.package_ids().find(|&base| Some(&catalog.package(base).name) == package.holds.as_ref());
            let capped =
                |base| by_version(declared(&catalog.package(base).name)?, catalog.package(base).modern_from.as_ref()?);
            let is_capped = base.and_then(capped) == Some(Generation::Legacy);
            let of_base =
                hits(Fact::LEGACY_SYMBOL).find(|hit| base.is_some() && hit.package == base).map(|hit| hit.node);
            let legacy_symbol = legacy_symbol.or(of_base.filter(|_| !tries_both)).filter(|_| !is_capped);
            let needed = &package.modern_features;
            let lacks_feature =
                !needed.is_empty() && dependency.is_some_and(|it| needed.iter().all(|one| !it.features.contains(one)));
            let own = match &package.modern_from {
                Some(version) if legacy_symbol.is_none() && !lacks_feature && !is_capped => {
                    dependency.and_then(|it| by_version(it, version))
                }
                _ => Some(Generation::Legacy),
            };
            let decider = package.decided_by.as_ref().filter(|_| own != Some(Generation::Legacy));
            let generation = match decider
                .and_then(|name| catalog.packages.iter().find(|it| it.name == *name && it.modern_from.is_some()))
            {
                Some(decider) => declared(&decider.name)
                    .zip(decider.modern_from.as_ref())
                    .and_then(|(it, from)| by_version(it, from)),
                None => own.or_else(|| symbol(Fact::MODERN_SYMBOL).filter(|_| !tries_both).map(|_| Generation::Modern)),
            };
            let generation = generation.unwrap_or(Generation::Unknown);
            let is_declared_by_sibling =
                dependency.and_then(|it| declaration(&it.name)).is_some_and(|(_, is_own)| !is_own);
            UsedSdk {
                is_inherited: false,
                id,
                package,
                dependency,
                is_declared_by_sibling,
                import,
                legacy_symbol,
                generation,
                is_held: false,
            }
        };
        let mut used: Vec<_> = imported.iter().map(used).collect();
        // A wrapper holds its base back whether or not the code imports it.
        let holder = |id| {
            let package: &SdkPackage = catalog.package(id);
            let by_manifest = || {
                let dependency = declared(&package.name).filter(|dependency| !dependency.dev)?;
                package.modern_from.as_ref().map_or(Some(Generation::Legacy), |version| by_version(dependency, version))
            };
            let generation = used.iter().find(|sdk| sdk.id == id).map(|sdk| sdk.generation).or_else(by_manifest)?;
            Some((package.holds.as_ref()?, generation)).filter(|_| generation != Generation::Unknown)
        };
        let holders: Vec<_> = catalog.package_ids().filter_map(holder).collect();
        for (name, generation) in holders {
            for base in used.iter_mut().filter(|base| base.package.name == *name) {
                base.is_held = generation == Generation::Legacy;
                if base.generation == Generation::Unknown {
                    base.generation = generation;
                }
            }
        }
        Self { imported: used, handed: Vec::new() }
    }

    pub fn get(&self, id: PackageId) -> Option<&UsedSdk<'d, 'a>> {
        self.imported.iter().chain(&self.handed).find(|sdk| sdk.id == id)
    }

    /// Makes an SDK that only a sibling imports the package's own.
    pub fn inherit(&mut self, id: PackageId, import_of_sibling: impl FnOnce() -> Option<Node<'a>>) {
        if let Some(sdk) = self.imported.iter_mut().find(|sdk| sdk.id == id && sdk.import.is_none()) {
            (sdk.import, sdk.is_inherited) = (import_of_sibling(), true);
        }
    }

    /// Those that the package's own files import, or use through a sibling.
    pub fn own(&self) -> impl Iterator<Item = &UsedSdk<'d, 'a>> {
        self.imported.iter().filter(|sdk| sdk.import.is_some())
    }
}

impl UsedSdk<'_, '_> {
    /// What is wrong with its requirement.
    pub fn faults(&self) -> Vec<Fact> {
        if self.generation != Generation::Legacy || self.package.upgrade.is_none() {
            return Vec::new();
        }
        let dependency = self.dependency.filter(|dependency| dependency.declared.is_some());
        let admits_next =
            dependency.zip(self.package.modern_from.as_ref()).and_then(|(it, version)| it.admits_at_least(version));
        let is_open = self.legacy_symbol.is_some() && admits_next == Some(true);
        let is_locked =
            dependency.zip(self.package.modern_from.as_ref()).and_then(|(it, version)| it.locked_at_least(version))
                == Some(false);
        match (is_open, is_locked) {
            // The wrapper's own finding says it.
            _ if self.is_held && (dependency.is_none() || admits_next == Some(true)) => Vec::new(),
            // The range is for the sibling to narrow.
            _ if self.is_declared_by_sibling => vec![FactKind::Manifest.of("legacy")],
            (true, false) => vec![FactKind::Manifest.of("unbounded")],
            (true, true) => vec![FactKind::Manifest.of("unbounded-but-locked"), FactKind::Manifest.of("legacy")],
            (false, _) => vec![FactKind::Manifest.of("legacy")],
        }
    }

    pub fn is_unreleased(&self) -> bool {
        self.dependency.is_some_and(|dependency| dependency.source != Source::Registry)
    }

    pub fn report(&self) -> SdkUse {
        SdkUse {
            name: self.dependency.map_or(&self.package.name, |dependency| &dependency.name).clone(),
            declared: self.dependency.and_then(|dependency| dependency.declared.clone()),
            locked: self.dependency.and_then(|dependency| dependency.locked.clone()),
        }
    }
}

impl Versions for Sdks<'_, '_> {
    fn generation(&self, package: PackageId) -> Generation {
        self.get(package).map_or(Generation::Unknown, |sdk| sdk.generation)
    }

    fn is_below(&self, package: PackageId, version: &str) -> bool {
        let dependency = self.get(package).and_then(|sdk| sdk.dependency);
        dependency.and_then(|dependency| by_version(dependency, version)) == Some(Generation::Legacy)
    }
}
