//! Finds the lockfile that covers a package, and the releases that it locks for that package.

use std::path::Path;
use std::sync::Arc;

use super::dependency::Dependency;
use super::folders::with_slashes;
use super::lockfile::{self, Lockfile, Release};
use super::specifier::normalise;
use super::store::Reader;
use super::version;
use crate::model::Language;

/// A lockfile as one package sees it.
pub struct Lock {
    file: Arc<Lockfile>,
    member: String,
    is_beside_manifest: bool,
}

/// The nearest lockfile that covers the package called `name` in `root`.
pub fn find(reader: &mut Reader, language: Language, root: &Path, name: &str) -> Option<Lock> {
    reader.folders().upward(root).find_map(|folder| {
        let file = lockfile::names(language).find_map(|name| reader.lockfile(&folder.join(name)))?;
        let member = match language {
            Language::TypeScript => with_slashes(root.strip_prefix(folder).ok()?),
            Language::Python => normalise(name),
            Language::Rust => name.to_owned(),
        };
        let is_beside_manifest = folder == root;
        let covers = is_beside_manifest || file.members.as_ref().is_none_or(|members| members.contains(&member));
        covers.then_some(Lock { file, member, is_beside_manifest })
    })
}

impl Lock {
    pub fn release(&self, dependency: &Dependency) -> Option<&Release> {
        let Dependency { language, name, declared, .. } = dependency;
        let pin = |holder: &str, name: &str| self.file.pins.get(&(holder.to_owned(), name.to_owned()));
        let pinned = if *language == Language::TypeScript {
            // Node looks in the member's `node_modules`, then in each one above it.
            let folders = Path::new(&self.member).ancestors().map(with_slashes);
            let ranges = declared.iter().flat_map(|range| [format!("@{range}"), format!("@{name}@{range}")]);
            ranges.chain(folders).find_map(|holder| pin(&holder, &dependency.import_name))
        } else {
            pin(&self.member, name)
        };
        let releases = pinned.or_else(|| Some(&self.file.entries[*self.file.positions.get(name)?].releases))?;
        // A lockfile beside the manifest is the package's own even if it is out of date. One above may be another's.
        if let [only] = &releases[..]
            && (pinned.is_some() || self.is_beside_manifest || self.file.members.is_some() || declared.is_none())
        {
            return Some(only);
        }
        let versions: Vec<_> = releases.iter().map(|release| release.version.as_deref().unwrap_or_default()).collect();
        releases.get(version::best_match(*language, declared.as_deref()?, &versions)?)
    }

    /// The `wanted` names that `direct` dependencies lead to, each with whether only development does. In a
    /// workspace, this keeps one member's dependencies from being put down to all the others.
    pub fn reachable<'a>(
        &self,
        direct: impl Iterator<Item = &'a Dependency> + Clone,
        wanted: &dyn Fn(&str) -> bool,
    ) -> Vec<(&str, bool)> {
        let Lockfile { entries, positions, members, .. } = &*self.file;
        let starts = |dev: bool| -> Vec<usize> {
            let direct = direct.clone().filter(|dependency| dependency.dev == dev);
            direct.filter_map(|dependency| positions.get(&dependency.name).copied()).collect()
        };
        let is_sole_member = self.is_beside_manifest && members.as_ref().is_none_or(|members| members.len() <= 1);
        let remainder = if is_sole_member { (0..entries.len()).collect() } else { vec![] };

        let mut seen = vec![false; entries.len()];
        let mut found = vec![];
        for (mut pending, dev) in [(starts(false), false), (starts(true), true), (remainder, false)] {
            while let Some(position) = pending.pop() {
                if !std::mem::replace(&mut seen[position], true) {
                    let entry = &entries[position];
                    pending.extend(&entry.needs);
                    if !entry.releases.is_empty() && entry.name != self.member && wanted(&entry.name) {
                        found.push((entry.name.as_str(), dev));
                    }
                }
            }
        }
        found
    }
}
