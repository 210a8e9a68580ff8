//! One index for every lockfile format: which releases it holds, what each needs, and who gets which.

mod bun;
mod cargo;
mod npm;
mod pnpm;
mod python;
mod yarn;

use std::path::Path;
use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::folders::with_slashes;
use super::store::Reader;
use super::{Dependency, Language, Source, manifest, version};

type Parser = fn(&str) -> Result<Lockfile, String>;

/// Where a folder has several, the first counts: a stray `package-lock.json` is the usual leftover.
const FORMATS: &[(&str, Language, Parser)] = &[
    ("pnpm-lock.yaml", Language::TypeScript, pnpm::parse),
    ("bun.lock", Language::TypeScript, bun::parse),
    ("yarn.lock", Language::TypeScript, yarn::parse),
    ("npm-shrinkwrap.json", Language::TypeScript, npm::parse),
    ("package-lock.json", Language::TypeScript, npm::parse),
    ("uv.lock", Language::Python, python::parse),
    ("poetry.lock", Language::Python, python::parse),
    ("pdm.lock", Language::Python, python::parse),
    ("Cargo.lock", Language::Rust, cargo::parse),
];

pub fn is_lockfile(name: &str) -> bool {
    FORMATS.iter().any(|(known, ..)| *known == name)
}

pub fn parse(name: &str, text: &str) -> Result<Lockfile, String> {
    let (_, _, parse) = FORMATS.iter().find(|(known, ..)| *known == name).ok_or("not a known kind of lockfile")?;
    parse(text)
}

#[derive(Debug, Default)]
pub struct Lockfile {
    entries: Vec<Entry>,
    positions: FxHashMap<String, usize>,
    /// The packages that it was written for: folders for JavaScript, names otherwise. `None` if the format does not say.
    members: Option<FxHashSet<String>>,
    /// What a name resolves to for one member, or in Yarn for one range.
    pins: FxHashMap<(String, String), Vec<Release>>,
}

/// All the releases of one name.
#[derive(Debug, Default)]
struct Entry {
    name: String,
    releases: Vec<Release>,
    needs: Vec<usize>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Release {
    pub version: Option<String>,
    pub source: Source,
}

impl Release {
    fn new(version: Option<&str>, source: Source) -> Self {
        Self { version: version.map(str::to_owned), source }
    }

    /// JavaScript lockfiles write a version or a location in the same place.
    fn from_reference(reference: &str) -> Self {
        let source = manifest::source_of(reference);
        Self::new((source == Source::Registry).then_some(reference), source)
    }
}

impl Lockfile {
    fn position(&mut self, name: &str) -> usize {
        self.positions.get(name).copied().unwrap_or_else(|| {
            self.positions.insert(name.to_owned(), self.entries.len());
            self.entries.push(Entry { name: name.to_owned(), ..Entry::default() });
            self.entries.len() - 1
        })
    }

    fn add(&mut self, name: &str, release: Release, needs: impl IntoIterator<Item = impl AsRef<str>>) {
        let needs: Vec<_> = needs.into_iter().map(|need| self.position(need.as_ref())).collect();
        let position = self.position(name);
        let entry = &mut self.entries[position];
        entry.needs.extend(needs);
        if !entry.releases.contains(&release) {
            entry.releases.push(release);
        }
    }

    fn add_member(&mut self, member: &str) {
        self.members.get_or_insert_default().insert(member.to_owned());
    }

    fn pin(&mut self, holder: &str, name: &str, release: Release) {
        self.pins.entry((holder.to_owned(), name.to_owned())).or_default().push(release);
    }
}

/// A lockfile as one package sees it.
pub struct Lock {
    file: Arc<Lockfile>,
    member: String,
    is_beside_manifest: bool,
}

/// The nearest lockfile that covers the package called `name` in `root`.
pub fn find(reader: &mut Reader, language: Language, root: &Path, name: &str) -> Option<Lock> {
    reader.folders().upward(root).find_map(|folder| {
        let mut formats = FORMATS.iter().filter(|format| format.1 == language);
        let file = formats.find_map(|(name, ..)| reader.lockfile(&folder.join(name)))?;
        let member = match language {
            Language::TypeScript => with_slashes(root.strip_prefix(folder).ok()?),
            Language::Python => manifest::normalise(name),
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
