//! The import aliases of `tsconfig.json` and `jsconfig.json`.

use std::cmp::Reverse;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use crate::project::document::{Document, Node};
use crate::project::folders::{join, parent_of};
use crate::project::store::Reader;

pub fn aliases(reader: &mut Reader, root: &Path) -> Vec<(String, PathBuf)> {
    let configs = configs(reader, root);
    let base = option(&configs, "baseUrl").and_then(|(folder, base)| Some(join(folder, base.text()?)));
    let before_wildcard = |pattern: &str| pattern.split('*').next().unwrap_or_default().to_owned();
    let mut aliases = vec![];
    if let Some((folder, paths)) = option(&configs, "paths") {
        for (pattern, targets) in paths.entries() {
            for target in targets.texts() {
                let target = match target.strip_prefix("${configDir}/") {
                    Some(inside) => join(root, &before_wildcard(inside)),
                    None => join(base.as_deref().unwrap_or(folder), &before_wildcard(target)),
                };
                aliases.push((before_wildcard(pattern), target));
            }
        }
    }
    if let Some(base) = base {
        aliases.push((String::new(), base));
    }
    aliases.sort_by_key(|(prefix, _)| Reverse(prefix.len()));
    aliases
}

/// The package's configuration and the files that it `extends`, each before those that it overrides. One that is
/// named as a package, such as `@tsconfig/node22`, knows nothing of this project's folders.
pub fn configs(reader: &mut Reader, root: &Path) -> Vec<Arc<Document>> {
    let own = ["tsconfig.json", "jsconfig.json"].iter().find_map(|name| reader.document(&root.join(name)));
    let mut pending = Vec::from_iter(own);
    let mut found: Vec<Arc<Document>> = vec![];
    while let Some(config) = pending.pop() {
        if found.iter().any(|seen| Arc::ptr_eq(seen, &config)) {
            continue;
        }
        let extends = &config.root["extends"];
        for name in extends.texts().chain(extends.text()).filter(|name| name.starts_with('.')) {
            let path = join(parent_of(&config.file.absolute), name);
            let path = if name.ends_with(".json") { path } else { path.with_added_extension("json") };
            pending.extend(reader.document(&path));
        }
        found.push(config);
    }
    found
}

/// A compiler option, with the folder of the file that sets it.
fn option<'a>(configs: &'a [Arc<Document>], key: &str) -> Option<(&'a Path, &'a Node)> {
    configs.iter().find_map(|it| Some((parent_of(&it.file.absolute), it.root["compilerOptions"].get(key)?)))
}
