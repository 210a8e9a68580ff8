//! Says what an import means: a file of the workspace, a module of an SDK, or something else.

use std::path::Path;

use rustc_hash::FxHashSet;

use super::workspace::Workspace;
use crate::project::{Dependency, Language, Package, Source, SourceFile};
use crate::syntax::{self, InlineTests, Kind};

#[derive(Clone, Debug)]
pub enum Target<'w> {
    File(&'w Package, &'w SourceFile),
    /// An SDK's id, and the dotted path of the module.
    Sdk(usize, String),
    Foreign,
    Unknown,
}

pub struct Imports<'l, 'w> {
    workspace: &'l Workspace<'w>,
    /// Each way to name a module of an SDK, with the module's own name. A manifest may rename it.
    modules: Vec<(&'l str, &'l str, usize)>,
    /// The Python SDKs that the package depends on. Python's search path can only be guessed, and a package that
    /// installs `mcp` does not mean its own `app/mcp/types.py` by `mcp.types`.
    never_shadowed: Vec<usize>,
    /// The entries of the package's import map that lead into an SDK.
    mapped: Vec<(String, String)>,
}

impl<'l, 'w> Imports<'l, 'w> {
    /// `dependencies` are the package's SDK dependencies.
    pub fn new(workspace: &'l Workspace<'w>, package: &Package, dependencies: &'l [Dependency]) -> Self {
        let (mut modules, mut never_shadowed) = (Vec::new(), Vec::new());
        for sdk in workspace.subject.sdks(package.language) {
            let id_of = |dependency: &Dependency| if dependency.is_old_copy { sdk.old_copy_id } else { sdk.id };
            let is_renamed = |it: &&Dependency| it.import_name != it.name && !sdk.modules.contains(&it.import_name);
            let copies = dependencies.iter().filter(|it| it.name == sdk.name);
            if sdk.ambiguous_import && copies.clone().all(|it| it.source == Source::Path) {
                continue;
            }
            let id = copies.clone().find(|it| !is_renamed(it)).map_or(sdk.id, id_of);
            modules.extend(sdk.modules.iter().map(|module| (&**module, &**module, id)));
            modules.extend(copies.filter(is_renamed).map(|it| (&*it.import_name, &*sdk.modules[0], id_of(it))));
            if package.language == Language::Python && dependencies.iter().any(|it| it.name == sdk.name) {
                never_shadowed.push(sdk.id);
            }
        }
        let is_sdk = |url: &str| modules.iter().any(|(_, module, _)| syntax::library_path(url, module).is_some());
        let mapped = package.import_map.iter().filter(|(_, url)| is_sdk(url)).cloned().collect();
        Self { workspace, modules, never_shadowed, mapped }
    }

    /// The names that the manifest gives to SDKs in place of their own.
    pub fn renames(&self) -> impl Iterator<Item = &str> {
        let renamed = self.modules.iter().filter(|(spelled, module, _)| spelled != module);
        renamed.map(|&(spelled, ..)| spelled).chain(self.mapped.iter().map(|(key, _)| &**key))
    }

    pub fn target(&self, owner: &'w Package, importer: &'w SourceFile, specifier: &str) -> Target<'w> {
        let (workspace, path) = (self.workspace, &importer.path.absolute);
        let sdk = self.sdk(specifier);
        if let Some(Target::Sdk(id, module)) = &sdk
            && self.never_shadowed.contains(id)
        {
            return Target::Sdk(*id, module.clone());
        }
        // A copy of an SDK in the workspace is still that SDK.
        let siblings = |name: &str| workspace.sibling(owner, name).filter(|_| sdk.is_none());
        let exists = |path: &_| workspace.file(path).is_some();
        let candidates = syntax::import_candidates(owner, path, specifier, &siblings, &exists);
        let is_relative = syntax::is_relative_import(specifier);
        let mut files = candidates.filter(|candidate| is_relative || candidate != path);
        let top = specifier.split(['.', '/', ':']).next().unwrap_or_default();
        let is_neutral = || workspace.subject.is_neutral(top) || siblings(top).is_some();
        match (files.find_map(|candidate| workspace.file(&candidate)), sdk.clone()) {
            (Some((package, file)), _) => Target::File(package, file),
            (None, Some(sdk)) => sdk,
            _ if is_relative || is_neutral() => Target::Unknown,
            _ => self.in_installed_sibling(owner, importer, specifier).unwrap_or(Target::Foreign),
        }
    }

    /// A Python import names no package: `shop.carts` may be a module of any sibling that is installed with `owner`.
    fn in_installed_sibling(&self, owner: &'w Package, importer: &SourceFile, specifier: &str) -> Option<Target<'w>> {
        if owner.language != Language::Python {
            return None;
        }
        let (workspace, path) = (self.workspace, &importer.path.absolute);
        let exists = |path: &_| workspace.file(path).is_some();
        workspace.installed_siblings(owner).find_map(|sibling| {
            let candidates = syntax::import_candidates(owner, path, specifier, &|_| Some(sibling), &exists);
            let mut files = candidates.filter_map(|candidate| workspace.file(&candidate));
            files
                .find(|(package, _)| std::ptr::eq(*package, sibling))
                .map(|(package, file)| Target::File(package, file))
        })
    }

    fn sdk(&self, specifier: &str) -> Option<Target<'w>> {
        // An import map may name a part of a package: `"server/": "npm:/@shop/kit@1/server/"`.
        let through_map = |(key, url): &(String, String)| {
            let rest = specifier.strip_prefix(key).filter(|rest| rest.is_empty() || key.ends_with('/'))?;
            self.sdk_module(&format!("{url}{rest}"))
        };
        self.sdk_module(specifier).or_else(|| self.mapped.iter().find_map(through_map))
    }

    fn sdk_module(&self, specifier: &str) -> Option<Target<'w>> {
        self.modules.iter().find_map(|&(spelled, module, id)| {
            let inner = syntax::library_path(specifier, spelled)?;
            Some(Target::Sdk(id, if inner.is_empty() { module.to_owned() } else { format!("{module}.{inner}") }))
        })
    }
}

/// The specifiers that a file really imports. Skimming also finds those in comments and strings.
pub(super) fn confirmed_imports(language: Language, path: &Path, text: &str) -> FxHashSet<String> {
    // The tree has no node for `import "./tools.js"`, which binds no name.
    let is_bare =
        |line: &&str| line.strip_prefix("import").is_some_and(|rest| rest.trim_start().starts_with(['"', '\'']));
    let bare = syntax::skim_imports(language, &text.lines().filter(is_bare).collect::<Vec<_>>().join("\n"));
    let mut found: FxHashSet<_> = bare.lines().map(str::to_owned).collect();
    if let Ok(tree) = syntax::parse(language, path, text.to_owned(), InlineTests::Drop) {
        let imports = tree.root().subtree().filter(|node| matches!(node.kind(), Kind::Import | Kind::Submodule));
        found.extend(imports.map(|import| import.name().to_owned()));
    }
    found
}
