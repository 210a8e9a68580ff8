//! How each language gets from an import's specifier to a file.

use std::path::{Component, Path, PathBuf};

use crate::project::{Language, Package, RemoteModule};

/// The specifier by which a file names itself.
pub(super) const THIS_MODULE: &str = "::self";
pub(super) const PARENT_MODULE: &str = "::super";
pub(super) const CRATE_ROOT: &str = "::crate";
/// Before the name of `mod name;`.
pub(super) const CHILD_MODULE: &str = "::mod::";

const SCRIPT_EXTENSIONS: [&str; 8] = ["ts", "tsx", "js", "mjs", "cjs", "mts", "cts", "jsx"];

/// Whether the specifier can only mean a file of the project.
pub fn is_relative_import(specifier: &str) -> bool {
    specifier.starts_with(['.', '#', '~', ':']) || specifier.starts_with("@/")
}

/// The dotted path inside `library` that the specifier names: empty for the library itself.
pub fn library_path(specifier: &str, library: &str) -> Option<String> {
    let bare = RemoteModule::parse(specifier).map(|module| format!("{}/{}", module.name, module.path));
    let rest = bare.as_deref().unwrap_or(specifier).strip_prefix(library)?;
    let inner = if rest.is_empty() { rest } else { rest.strip_prefix(['/', '.'])? };
    Some(inner.strip_suffix(".js").unwrap_or(inner).replace('/', "."))
}

/// The files that an import may mean, the likeliest first. `siblings` finds a workspace package by its import name.
pub fn import_candidates<'p>(
    package: &'p Package,
    importer: &Path,
    specifier: &str,
    siblings: &dyn Fn(&str) -> Option<&'p Package>,
    exists: &dyn Fn(&Path) -> bool,
) -> Box<dyn Iterator<Item = PathBuf>> {
    let folder = importer.parent().unwrap_or(importer);
    let paths = match package.language {
        _ if specifier == THIS_MODULE => vec![importer.to_owned()],
        // A stem has 17 spellings, and mostly one of the first is the file.
        Language::TypeScript => {
            return Box::new(script_stems(package, folder, specifier, siblings).into_iter().flat_map(script_spellings));
        }
        Language::Python => python_candidates(package, folder, specifier, siblings, exists),
        Language::Rust => rust_candidates(package, importer, specifier, siblings),
    };
    Box::new(paths.into_iter())
}

/// A second file that the import may mean: the root of a crate's modules is its library, or the binary beside that.
pub fn alternative_import(specifier: &str, found: &Path) -> Option<PathBuf> {
    let is_root = [CRATE_ROOT, PARENT_MODULE].contains(&specifier) && found.ends_with("lib.rs");
    is_root.then(|| found.with_file_name("main.rs"))
}

fn normalised(path: &Path) -> PathBuf {
    let mut clean = PathBuf::new();
    for component in path.components() {
        match component {
            Component::ParentDir => drop(clean.pop()),
            Component::CurDir => {}
            other => clean.push(other),
        }
    }
    clean
}

fn script_stems<'p>(
    package: &'p Package,
    folder: &Path,
    specifier: &str,
    siblings: &dyn Fn(&str) -> Option<&'p Package>,
) -> Vec<PathBuf> {
    let mut stems = Vec::new();
    if specifier.starts_with('.') {
        stems.push(folder.join(specifier));
    } else {
        let aliased = |(prefix, to): &(String, PathBuf)| Some(to.join(specifier.strip_prefix(prefix.as_str())?));
        stems.extend(package.aliases.iter().filter_map(aliased));
        let name_parts = if specifier.starts_with('@') { 2 } else { 1 };
        let (name, inner) = match specifier.match_indices('/').nth(name_parts - 1) {
            Some((at, _)) => (&specifier[..at], &specifier[at + 1..]),
            None => (specifier, ""),
        };
        if let Some(sibling) = siblings(name) {
            stems.extend(sibling_stems(sibling, inner));
        }
    }
    stems
}

fn script_spellings(stem: PathBuf) -> impl Iterator<Item = PathBuf> {
    let stem = normalised(&stem);
    // TypeScript imports `./a.js` for the source file `a.ts`.
    let has_extension = stem.extension().is_some_and(|found| SCRIPT_EXTENSIONS.iter().any(|known| found == *known));
    let bare = if has_extension { stem.with_extension("") } else { stem.clone() };
    let with_extensions = |bare: PathBuf| SCRIPT_EXTENSIONS.iter().map(move |it| bare.with_added_extension(it));
    let index = stem.join("index");
    std::iter::once(stem).chain(with_extensions(bare)).chain(with_extensions(index))
}

/// What `@shop/common/INNER` may mean in that package, the likeliest first.
fn sibling_stems(sibling: &Package, inner: &str) -> Vec<PathBuf> {
    let root = &sibling.root.absolute;
    let exported = |(subpath, file): &(String, String)| match subpath.split_once('*') {
        Some((before, after)) => Some(root.join(file.replace('*', inner.strip_prefix(before)?.strip_suffix(after)?))),
        None => (subpath == inner).then(|| root.join(file)),
    };
    let mut named =
        if inner.is_empty() { sibling.entry.clone() } else { sibling.exports.iter().filter_map(exported).collect() };
    named.extend([root.join("src").join(inner), root.join(inner)]);
    named.into_iter().flat_map(|file| with_sources(root, normalised(&file))).collect()
}

/// A file, then the sources that it may be built from: `src/esm/a`, `esm/a`, `src/a` and `a` for `dist/esm/a`.
fn with_sources(root: &Path, file: PathBuf) -> Vec<PathBuf> {
    const OUTPUT_FOLDERS: [&str; 6] = ["dist", "build", "lib", "out", "esm", "cjs"];
    let mut sources = vec![file.clone()];
    let mut rest = file.strip_prefix(root).unwrap_or(&file);
    while let Some(below) = OUTPUT_FOLDERS.iter().find_map(|folder| rest.strip_prefix(folder).ok()) {
        sources.extend([root.join("src").join(below), root.join(below)]);
        rest = below;
    }
    sources
}

fn python_candidates<'p>(
    package: &'p Package,
    folder: &Path,
    specifier: &str,
    siblings: &dyn Fn(&str) -> Option<&'p Package>,
    exists: &dyn Fn(&Path) -> bool,
) -> Vec<PathBuf> {
    let dotted = specifier.trim_start_matches('.');
    let roots: Vec<PathBuf> = match specifier.len() - dotted.len() {
        0 => {
            let top = dotted.split('.').next().unwrap_or_default();
            let above = folder.ancestors().take_while(|above| above.starts_with(&package.root.absolute));
            let script_folders = above.filter(|above| !exists(&above.join("__init__.py"))).map(Path::to_owned);
            let packages = std::iter::once(package).chain(siblings(top)).map(|package| &package.root.absolute);
            // The audited folder may itself be the importable package.
            let outside = package.root.absolute.parent().filter(|_| package.root.absolute.ends_with(top));
            let roots = packages.flat_map(|root| [root.clone(), root.join("src")]);
            script_folders.chain(roots).chain(outside.map(Path::to_owned)).collect()
        }
        dots => folder.ancestors().nth(dots - 1).map(Path::to_owned).into_iter().collect(),
    };
    let spellings = |root: PathBuf| {
        let stem = root.join(dotted.replace('.', "/"));
        let file = (!dotted.is_empty()).then(|| stem.with_extension("py"));
        std::iter::once(stem.join("__init__.py")).chain(file)
    };
    roots.into_iter().flat_map(spellings).collect()
}

fn rust_candidates<'p>(
    package: &'p Package,
    importer: &Path,
    specifier: &str,
    siblings: &dyn Fn(&str) -> Option<&'p Package>,
) -> Vec<PathBuf> {
    let folder = importer.parent().unwrap_or(importer);
    let owns_folder = ["mod.rs", "lib.rs", "main.rs"].iter().any(|name| importer.ends_with(name));
    let is_target = ["bin", "examples", "tests", "benches"].iter().any(|name| folder.ends_with(name));
    let module_files = |folder: &Path| [folder.with_extension("rs"), folder.join("mod.rs")];
    let crate_roots = |folder: &Path| [folder.join("lib.rs"), folder.join("main.rs")];
    if let Some(name) = specifier.strip_prefix(CHILD_MODULE) {
        let below = if owns_folder { folder.to_owned() } else { importer.with_extension("") };
        return [module_files(&below.join(name)), module_files(&folder.join(name))].concat();
    }
    match specifier {
        CRATE_ROOT if is_target || importer.ends_with("main.rs") => vec![importer.to_owned()],
        CRATE_ROOT => {
            let above = folder.ancestors().take_while(|above| above.starts_with(&package.root.absolute));
            above.flat_map(crate_roots).chain(package.entry.iter().cloned()).collect()
        }
        PARENT_MODULE => {
            let above = if owns_folder { folder.parent().unwrap_or(folder) } else { folder };
            [module_files(above), crate_roots(above)].concat()
        }
        path if path.starts_with('.') => vec![normalised(&folder.join(path))],
        name => siblings(name)
            .into_iter()
            .flat_map(|sibling| sibling.entry.iter().cloned().chain([sibling.root.absolute.join("src/lib.rs")]))
            .collect(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::project::{Walk, discover};

    /// The likeliest of `files` that an import in the first of them means.
    fn target(files: &[&str], specifier: &str) -> Option<String> {
        let folder = tempfile::Builder::new().prefix("audit").tempdir().unwrap();
        let root = folder.path().canonicalize().unwrap();
        for file in files.iter().map(|file| root.join(file)) {
            std::fs::create_dir_all(file.parent().unwrap()).unwrap();
            std::fs::write(file, "").unwrap();
        }
        let mut project = discover(&Walk { paths: vec![root.clone()], ..Walk::default() }).unwrap();
        project.packages[0].aliases.push(("@/".to_owned(), root.join("src")));
        let (package, importer) = (&project.packages[0], root.join(files[0]));
        let siblings = |name: &str| ["@org/own", "own"].contains(&name).then_some(package);
        let candidates = import_candidates(package, &importer, specifier, &siblings, &Path::exists);
        let found = candidates.into_iter().find(|candidate| candidate.is_file())?;
        files.iter().find(|file| root.join(file) == found).map(|file| file.to_string())
    }

    fn assert_targets(files: &[&str], cases: &[(&str, &str)]) {
        for &(specifier, file) in cases {
            assert_eq!(target(files, specifier).unwrap_or_default(), file, "{specifier}");
        }
    }

    #[test]
    fn typescript_finds_sources_indexes_aliases_and_siblings() {
        let files = ["src/a/b.ts", "src/a/c.ts", "src/d/index.js", "src/e.f.ts"];
        assert_targets(&files, &[("./c.js", files[1]), ("../d", files[2]), ("../e.f", files[3]), ("c", "")]);
        assert_targets(&files, &[("@/a/c", files[1]), ("@org/own/d", files[2])]);
    }

    #[test]
    fn python_finds_relative_and_absolute_modules_but_no_neighbour_by_its_bare_name() {
        let files = ["src/a/b.py", "src/a/__init__.py", "src/a/c.py", "src/d.py"];
        assert_targets(&files, &[(".", files[1]), (".c", files[2]), ("..d", files[3]), ("a.c", files[2]), ("c", "")]);
    }

    #[test]
    fn rust_finds_children_parents_and_roots() {
        let files = ["src/a/b.rs", "src/a/b/c.rs", "src/a/mod.rs", "src/lib.rs"];
        assert_targets(&files, &[(THIS_MODULE, files[0]), ("::mod::c", files[1]), (PARENT_MODULE, files[2])]);
        assert_targets(&files, &[(CRATE_ROOT, files[3]), ("own", files[3]), ("serde", "")]);
        assert_eq!(alternative_import(CRATE_ROOT, Path::new("src/lib.rs")), Some("src/main.rs".into()));
    }

    #[test]
    fn a_library_path_is_dotted_and_needs_the_whole_name() {
        assert_eq!(library_path("@a/b/c/d.js", "@a/b").as_deref(), Some("c.d"));
        assert_eq!(library_path("npm:@a/b@1.2/c", "@a/b").as_deref(), Some("c"));
        assert_eq!(library_path("https://esm.sh/@a/b@1.2/c.js?dts", "@a/b").as_deref(), Some("c"));
        assert_eq!(library_path("a", "a").as_deref(), Some(""));
        assert_eq!(library_path("a_b.c", "a"), None);
    }
}
