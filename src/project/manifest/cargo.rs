//! `Cargo.toml`, with what it inherits from its workspace.

use super::declaration::{Declaration, Role};
use crate::model::Language;
use crate::project::dependency::{Dependency, Source};
use crate::project::document::{Document, Node};
use crate::project::folders::join;
use crate::project::package::Package;
use crate::project::store::Reader;

const SECTIONS: [&str; 4] = ["dependencies", "dev-dependencies", "dev_dependencies", "build-dependencies"];

pub fn describe(reader: &mut Reader, package: &mut Package) {
    let Some(manifest) = package.manifests.first().and_then(|file| reader.document(&file.absolute)) else { return };
    let Some(name) = manifest.root["package"]["name"].text() else { return };
    let library = &manifest.root["lib"];
    package.name = name.to_owned();
    package.import_name = Some(library["name"].text().unwrap_or(name).replace('-', "_"));
    package.entry = vec![join(&package.root.absolute, library["path"].text().unwrap_or("src/lib.rs"))];
}

pub fn declarations(reader: &mut Reader, package: &Package) -> Vec<Declaration> {
    let Some(own) = package.manifests.first().and_then(|file| reader.document(&file.absolute)) else { return vec![] };
    let start = join(&package.root.absolute, own.root["package"]["workspace"].text().unwrap_or_default());
    let workspace = reader.folders().upward(&start).find_map(|folder| {
        reader.document(&folder.join("Cargo.toml")).filter(|manifest| manifest.root.has("workspace"))
    });
    let workspace = workspace.as_ref().unwrap_or(&own);

    let mut found = vec![];
    for section in SECTIONS {
        for holder in std::iter::once(&own.root).chain(own.root["target"].entries().map(|(_, target)| target)) {
            for (key, node) in holder[section].entries() {
                let dependency =
                    Dependency { dev: section != "dependencies", ..dependency(&own, workspace, key, node) };
                found.push(Role::Requirement.of(dependency));
            }
        }
    }
    found
}

fn dependency(own: &Document, workspace: &Document, key: &str, node: &Node) -> Dependency {
    let (document, definition) = if node["workspace"].is_true() {
        (workspace, workspace.root["workspace"]["dependencies"].get(key))
    } else {
        (own, Some(node))
    };
    let name = definition.and_then(|definition| definition["package"].text()).unwrap_or(key);
    let mut dependency = Dependency {
        import_name: key.replace('-', "_"),
        location: Some(own.entry_location(node)),
        ..Dependency::new(Language::Rust, name)
    };
    // The package's own features can turn on the dependency's, as `key/feature` or `key?/feature`.
    let forwarded = own.root["features"]
        .entries()
        .flat_map(|(_, enables)| enables.texts())
        .filter_map(|enabled| enabled.strip_prefix(key)?.trim_start_matches('?').strip_prefix('/'));
    let listed = definition.into_iter().chain([node]).flat_map(|node| node["features"].texts());
    dependency.features = listed.chain(forwarded).map(str::to_owned).collect();

    let Some(definition) = definition else {
        // The workspace is not here. An empty requirement would claim that any version will do.
        dependency.declared = Some("workspace".to_owned());
        return dependency;
    };
    let version = definition.get("version").unwrap_or(definition);
    dependency.declared = Some(version.text().unwrap_or_default().to_owned());
    dependency.requirement = version.text().and_then(|text| document.location_of(version, text));
    let patch = workspace.root["patch"]["crates-io"]
        .entries()
        .find(|(key, patch)| patch["package"].text().unwrap_or(key) == name);
    dependency.source = source(definition).or_else(|| source(patch?.1)).unwrap_or(Source::Registry);
    dependency
}

fn source(definition: &Node) -> Option<Source> {
    [("path", Source::Path), ("git", Source::Git)]
        .into_iter()
        .find(|(key, _)| definition.has(key))
        .map(|(_, source)| source)
}
