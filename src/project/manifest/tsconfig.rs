//! The import aliases of `tsconfig.json` and `jsconfig.json`.

use std::cmp::Reverse;
use std::path::{Path, PathBuf};

use crate::project::folders::join;
use crate::project::store::Reader;

pub fn aliases(reader: &mut Reader, root: &Path) -> Vec<(String, PathBuf)> {
    let Some(config) = ["tsconfig.json", "jsconfig.json"].iter().find_map(|name| reader.document(&root.join(name)))
    else {
        return vec![];
    };
    let options = &config.root["compilerOptions"];
    let base = options["baseUrl"].text().map(|base| join(root, base));
    let before_wildcard = |pattern: &str| pattern.split('*').next().unwrap_or_default().to_owned();
    let mut aliases = vec![];
    for (pattern, targets) in options["paths"].entries() {
        for target in targets.texts() {
            aliases.push((before_wildcard(pattern), join(base.as_deref().unwrap_or(root), &before_wildcard(target))));
        }
    }
    aliases.extend(base.map(|base| (String::new(), base)));
    aliases.sort_by_key(|(prefix, _)| Reverse(prefix.len()));
    aliases
}
