//! The files that a package's manifests and launch files name as what it runs or offers.

use std::path::{Path, PathBuf};

use crate::model::Language;
use crate::project::document::{Document, Node};
use crate::project::folders::{join, name_of};
use crate::project::package::Package;
use crate::project::read::read_text_at;
use crate::project::store::Reader;

/// Files that say how a program is started, for a container, a platform or an MCP host.
#[rustfmt::skip]
const LAUNCH_FILES: &[&str] = &[
    "Dockerfile", "Containerfile", "Procfile", "wrangler.toml", "wrangler.json", "wrangler.jsonc", "smithery.yaml",
    "manifest.json", "fastmcp.json", "mcp.json", ".mcp.json",
];

/// The paths need not exist.
pub fn find(reader: &mut Reader, package: &Package) -> Vec<PathBuf> {
    let root = &package.root.absolute;
    let mut found = package.entry.clone();
    found.extend(package.exports.iter().map(|(_, file)| join(root, file)));
    for file in package.manifests.iter().filter(|file| !file.shown.ends_with(".txt")) {
        let Some(manifest) = reader.document(&file.absolute) else { continue };
        match name_of(&file.absolute) {
            "package.json" => found.extend(in_package_json(root, &manifest.root)),
            "Cargo.toml" => {
                let paths = manifest.root["bin"].items().iter().filter_map(|bin| bin["path"].text());
                found.extend(paths.chain(["src/main.rs"]).map(|path| join(root, path)));
            }
            "pyproject.toml" => found.extend(in_pyproject(root, &manifest)),
            _ => found.extend(in_command(root, &manifest.text)),
        }
    }
    for name in LAUNCH_FILES.iter().filter(|_| package.language != Language::Rust) {
        let text = read_text_at(&root.join(name)).unwrap_or_default();
        // An image may copy and run its tooling while it is built.
        let is_launch = |line: &&str| {
            !matches!(*name, "Dockerfile" | "Containerfile")
                || line.starts_with("CMD")
                || line.starts_with("ENTRYPOINT")
        };
        found.extend(text.lines().filter(is_launch).flat_map(|line| in_command(root, line)));
    }
    found
}

fn in_package_json(root: &Path, manifest: &Node) -> Vec<PathBuf> {
    let bins = manifest["bin"].text().into_iter().chain(manifest["bin"].entries().filter_map(|(_, bin)| bin.text()));
    let starts =
        manifest["scripts"].entries().filter(|(name, _)| matches!(name.split(':').next(), Some("start" | "serve")));
    let started = starts.filter_map(|(_, command)| command.text()).flat_map(|command| in_command(root, command));
    bins.map(|bin| join(root, bin)).chain(started).collect()
}

fn in_pyproject(root: &Path, manifest: &Document) -> Vec<PathBuf> {
    let (project, tool) = (&manifest.root["project"], &manifest.root["tool"]);
    let groups = project["entry-points"].entries().chain(tool["poetry"]["plugins"].entries()).map(|(_, group)| group);
    let tables = groups.chain([&project["scripts"], &project["gui-scripts"], &tool["poetry"]["scripts"]]);
    let references = tables.flat_map(Node::entries).filter_map(|(_, reference)| reference.text());
    let modules = references.flat_map(|reference| module_files(root, reference));
    modules.chain(tool["setuptools"]["script-files"].texts().map(|path| join(root, path))).collect()
}

/// The files in `node tools/serve.js`, `python -m shop.serve` and `uvicorn shop.serve:app`.
fn in_command(root: &Path, command: &str) -> Vec<PathBuf> {
    let is_name = |letter: char| letter.is_alphanumeric() || "._-/:".contains(letter);
    let (mut found, mut previous) = (Vec::new(), "");
    for word in command.split(|letter| !is_name(letter)).filter(|word| !word.is_empty()) {
        let path = word.split(':').next().unwrap_or_default();
        if path.contains(['/', '.']) {
            // `${__dirname}/serve.js` starts at the package.
            found.push(join(root, path.trim_start_matches('/')));
        }
        if previous == "-m" || word.trim_end_matches(':').contains(':') {
            found.extend(module_files(root, word));
        }
        previous = word;
    }
    found
}

/// Where the module of `shop.serve:main` may lie.
fn module_files(root: &Path, reference: &str) -> Vec<PathBuf> {
    let stem = reference.split(':').next().unwrap_or_default().trim().replace('.', "/");
    let ends = [".py", "/__init__.py", "/__main__.py"];
    ["./", "src/"].iter().flat_map(|folder| ends.map(|end| join(root, &format!("{folder}{stem}{end}")))).collect()
}
