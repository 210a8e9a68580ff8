//! `package-lock.json`. It is the bulkiest format, so only the fields that matter are kept.

use std::collections::BTreeMap;

use serde::Deserialize;
use serde::de::IgnoredAny;

use super::index::{Lockfile, Release};
use crate::project::dependency::Source;
use crate::project::specifier::split_name;

type Names = BTreeMap<String, IgnoredAny>;

#[derive(Default, Deserialize)]
#[serde(default)]
struct File {
    packages: BTreeMap<String, Installed>,
    /// All that version 1 has.
    dependencies: BTreeMap<String, Nested>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Installed {
    /// Given for an alias.
    name: Option<String>,
    version: Option<String>,
    resolved: Option<serde_json::Value>,
    link: bool,
    dependencies: Names,
    optional_dependencies: Names,
    peer_dependencies: Names,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Nested {
    version: String,
    requires: Names,
    dependencies: BTreeMap<String, Nested>,
}

pub fn parse(text: &str) -> Result<Lockfile, String> {
    let file: File = serde_json::from_str(text).map_err(|error| format!("invalid JSON: {error}"))?;
    let mut lockfile = Lockfile::default();
    lockfile.add_member("");
    if file.packages.is_empty() {
        add_nested(&mut lockfile, &file.dependencies, true);
    }
    for (path, installed) in &file.packages {
        let Some((holder, key)) = path.rsplit_once("node_modules/") else {
            lockfile.add_member(path);
            continue;
        };
        let resolved = installed.resolved.as_ref().and_then(|resolved| resolved.as_str()).unwrap_or_default();
        let source = if installed.link || resolved.starts_with("file:") {
            Source::Path
        } else if resolved.starts_with("git") {
            Source::Git
        } else {
            Source::Registry
        };
        let target = file.packages.get(resolved).filter(|_| installed.link).unwrap_or(installed);
        let release = Release::new(target.version.as_deref(), source);
        if !holder.contains("node_modules/") {
            lockfile.pin(holder.trim_end_matches('/'), key, release.clone());
        }
        let needs = [&target.dependencies, &target.optional_dependencies, &target.peer_dependencies];
        lockfile.add(installed.name.as_deref().unwrap_or(key), release, needs.into_iter().flat_map(Names::keys));
    }
    Ok(lockfile)
}

fn add_nested(lockfile: &mut Lockfile, dependencies: &BTreeMap<String, Nested>, at_top: bool) {
    for (key, nested) in dependencies {
        let (name, reference) = nested.version.strip_prefix("npm:").map_or((&**key, &*nested.version), split_name);
        if at_top {
            lockfile.pin("", key, Release::from_reference(reference));
        }
        lockfile.add(name, Release::from_reference(reference), nested.requires.keys());
        add_nested(lockfile, &nested.dependencies, false);
    }
}
