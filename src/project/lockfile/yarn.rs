//! `yarn.lock`: YAML since Yarn 2, and before that a format of its own with the same content.

use super::index::{Lockfile, Release};
use crate::project::dependency::Source;
use crate::project::document;
use crate::project::specifier::{npm_source, split_name};

#[derive(Default)]
struct Block<'a> {
    /// Such as `name@^1.0.0, name@^1.2.0`.
    selectors: &'a str,
    version: Option<&'a str>,
    needs: Vec<&'a str>,
}

pub fn parse(text: &str) -> Result<Lockfile, String> {
    let mut lockfile = Lockfile::default();
    if text.lines().any(|line| line.starts_with("__metadata:")) {
        for (selectors, node) in document::yaml(text)?.entries().filter(|(key, _)| *key != "__metadata") {
            add(
                &mut lockfile,
                &Block { selectors, version: node["version"].text(), needs: node["dependencies"].keys().collect() },
            );
        }
    } else {
        for block in &classic_blocks(text)? {
            add(&mut lockfile, block);
        }
    }
    Ok(lockfile)
}

fn classic_blocks(text: &str) -> Result<Vec<Block<'_>>, String> {
    let mut blocks: Vec<Block> = vec![];
    for (number, line) in (1..).zip(text.lines().map(str::trim_end)) {
        if line.is_empty() || line.starts_with('#') {
            continue;
        }
        match (line.strip_prefix("  "), blocks.last_mut(), line.strip_suffix(':')) {
            (Some(field), Some(block), _) => {
                if let Some(version) = field.strip_prefix("version ") {
                    block.version = Some(version.trim_matches('"'));
                } else if let Some((name, _)) = field.strip_prefix("  ").and_then(|need| need.split_once(' ')) {
                    block.needs.push(name.trim_matches('"'));
                }
            }
            (None, _, Some(selectors)) => blocks.push(Block { selectors, ..Block::default() }),
            _ => return Err(format!("invalid Yarn lockfile on line {number}: expected a package's name and range")),
        }
    }
    Ok(blocks)
}

fn add(lockfile: &mut Lockfile, block: &Block) {
    for selector in block.selectors.split(", ") {
        let (key, range) = split_name(selector.trim_matches('"'));
        if let Some(folder) = range.strip_prefix("workspace:") {
            lockfile.add_member(if folder == "." { "" } else { folder });
        }
        let (name, source) = match range.strip_prefix("npm:").map(split_name) {
            Some((aliased, range)) => (if range.is_empty() { key } else { aliased }, Source::Registry),
            None => (key, npm_source(range)),
        };
        let release = Release::new(block.version, source);
        lockfile.pin(&format!("@{}", range.trim_start_matches("npm:")), key, release.clone());
        lockfile.add(name, release, &block.needs);
    }
}
