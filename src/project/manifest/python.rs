//! `pyproject.toml` and the headers of scripts (PEP 723), together with a Python package's other manifests.

use rustc_hash::FxHashSet;

use super::declaration::{Declaration, Role};
use super::{pep508, pip, setuptools};
use crate::model::{Language, Scope};
use crate::project::dependency::{Dependency, Source};
use crate::project::document::{self, Document, Node};
use crate::project::folders::{join, name_of, parent_of};
use crate::project::package::Package;
use crate::project::read::opens_with;
use crate::project::specifier::normalise;
use crate::project::store::Reader;

const SCRIPT_HEADER: &str = "# /// script";

pub fn describe(reader: &mut Reader, package: &mut Package) {
    let name = package.manifests.iter().filter(|file| !file.shown.ends_with(".txt")).find_map(|file| {
        let manifest = reader.document(&file.absolute)?;
        let name = match name_of(&file.absolute) {
            "setup.cfg" => setuptools::name_in_cfg(&manifest),
            "setup.py" => setuptools::name_in_script(&manifest),
            _ => manifest.root["project"]["name"].text().or(manifest.root["tool"]["poetry"]["name"].text()),
        };
        name.map(str::to_owned)
    });
    if let Some(name) = name {
        package.name = name;
    }
}

pub fn declarations(reader: &mut Reader, package: &Package) -> Vec<Declaration> {
    let root = &package.root.absolute;
    let mut found = vec![];
    for file in &package.manifests {
        let Some(manifest) = reader.document(&file.absolute) else { continue };
        let dependencies = match name_of(&file.absolute) {
            "pyproject.toml" => {
                for file in manifest.root["tool"]["setuptools"]["dynamic"]["dependencies"]["file"].texts() {
                    found.extend(pip::declarations(reader, &join(root, file)));
                }
                declared_in_pyproject(&manifest)
            }
            "setup.cfg" => setuptools::declared_in_cfg(&manifest),
            "setup.py" => setuptools::declared_in_script(&manifest).unwrap_or_else(|reason| {
                // A computed list is nearly always read from the requirements file.
                if !package.manifests.iter().any(|file| file.shown.ends_with(".txt")) {
                    reader.warn(file, reason);
                }
                vec![]
            }),
            _ => {
                found.extend(pip::declarations(reader, &file.absolute));
                continue;
            }
        };
        found.extend(dependencies.into_iter().map(|dependency| Role::Requirement.of(dependency)));
    }

    // The members of a uv workspace share one environment, and the root's sources.
    for folder in reader.folders().upward(root).skip(1).filter(|_| !package.manifests.is_empty()) {
        if let Some(above) = reader.document(&folder.join("pyproject.toml"))
            && above.root["tool"]["uv"].has("workspace")
        {
            redirect(&above, found.iter_mut().map(|declaration| &mut declaration.dependency));
            let role = Role::WorkspaceRoot(folder.to_owned());
            found.extend(declared_in_pyproject(&above).into_iter().map(|dependency| role.clone().of(dependency)));
            break;
        }
    }
    found.extend(declared_in_scripts(reader, package));
    found
}

fn declared_in_pyproject(manifest: &Document) -> Vec<Dependency> {
    let (root, tool) = (&manifest.root, &manifest.root["tool"]);
    let poetry = &tool["poetry"];
    let mut found = pep508::in_list(manifest, &root["project"]["dependencies"], false);
    found.extend(poetry_table(manifest, &poetry["dependencies"], false));
    for (extra, list) in root["project"]["optional-dependencies"].entries() {
        found.extend(pep508::in_list(manifest, list, pep508::is_for_development(extra)));
    }
    let groups = root["dependency-groups"].entries().chain(tool["pdm"]["dev-dependencies"].entries());
    for list in groups.map(|(_, list)| list).chain([&tool["uv"]["dev-dependencies"]]) {
        found.extend(pep508::in_list(manifest, list, true));
    }
    found.extend(poetry_table(manifest, &poetry["dev-dependencies"], true));
    for (name, group) in poetry["group"].entries() {
        found.extend(poetry_table(manifest, &group["dependencies"], name != "main"));
    }
    redirect(manifest, found.iter_mut());
    found
}

fn poetry_table<'a>(manifest: &'a Document, table: &'a Node, dev: bool) -> impl Iterator<Item = Dependency> + 'a {
    table.entries().filter(|(name, _)| *name != "python").map(move |(name, node)| {
        let definition = first_alternative(node);
        let version = definition.get("version").unwrap_or(definition);
        Dependency {
            declared: Some(version.text().unwrap_or_default().to_owned()),
            source: source(definition),
            dev,
            features: definition["extras"].texts().map(normalise).collect(),
            location: Some(manifest.entry_location(node)),
            requirement: version.text().and_then(|text| manifest.location_of(version, text)),
            ..Dependency::new(Language::Python, &normalise(name))
        }
    })
}

/// Poetry and uv allow a list of definitions, each for some environments.
fn first_alternative(node: &Node) -> &Node {
    node.items().first().unwrap_or(node)
}

/// Applies `[tool.uv.sources]`.
fn redirect<'a>(manifest: &Document, dependencies: impl Iterator<Item = &'a mut Dependency>) {
    let sources = &manifest.root["tool"]["uv"]["sources"];
    for dependency in dependencies.filter(|dependency| dependency.source == Source::Registry) {
        let is_same = |key: &str| key.len() == dependency.name.len() && normalise(key) == dependency.name;
        if let Some((_, node)) = sources.entries().find(|(key, _)| is_same(key)) {
            dependency.source = source(first_alternative(node));
        }
    }
}

fn source(definition: &Node) -> Source {
    if definition.has("git") || definition.has("url") {
        Source::Git
    } else if definition.has("path") || definition["workspace"].is_true() {
        Source::Path
    } else {
        Source::Registry
    }
}

fn declared_in_scripts(reader: &mut Reader, package: &Package) -> Vec<Declaration> {
    // Modules of an importable package are most of the files, and are not run as scripts.
    let paths = package.files.iter().map(|file| &file.path.absolute);
    let importable: FxHashSet<_> =
        paths.filter(|path| path.ends_with("__init__.py")).map(|path| parent_of(path)).collect();
    let mut found = vec![];
    for file in &package.files {
        let path = &file.path.absolute;
        if !package.manifests.is_empty() && importable.contains(parent_of(path)) || !opens_with(path, &[SCRIPT_HEADER])
        {
            continue;
        }
        let Some(script) = reader.document(path) else { continue };
        match document::toml(&uncommented_header(&script.text)) {
            Ok(root) => {
                let header = Document { file: script.file.clone(), text: script.text.clone(), root };
                let mut listed = pep508::in_list(&header, &header.root["dependencies"], file.scope == Scope::Test);
                redirect(&header, listed.iter_mut());
                found.extend(listed.into_iter().map(|dependency| Role::Script.of(dependency)));
            }
            Err(reason) => reader.warn(&file.path, format!("its script header is {reason}")),
        }
    }
    found
}

/// The header's TOML, with all else blanked so that offsets and line numbers hold.
fn uncommented_header(text: &str) -> String {
    let mut toml = String::new();
    let mut inside = false;
    for line in text.split_inclusive('\n') {
        if !inside {
            inside = line.trim_end() == SCRIPT_HEADER;
            toml.extend(line.bytes().map(|byte| if byte == b'\n' { '\n' } else { ' ' }));
        } else if line.trim_end() == "# ///" {
            return toml;
        } else if let Some(content) = line.strip_prefix('#') {
            toml.extend([" ", content]);
        } else {
            break;
        }
    }
    // A block that is never closed is an ordinary comment.
    String::new()
}
