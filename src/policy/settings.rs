//! What a team has decided: which rules count where and how much, and which items are signed off.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use ignore::gitignore::Gitignore;
use serde::Deserialize;

use crate::model::{Confidence, Severity};

#[derive(Debug, Default)]
pub struct Policy {
    /// Only these rules count, even where a configuration turns them off. Empty means all.
    pub select: BTreeSet<String>,
    pub ignore: BTreeSet<String>,
    /// Wins over that of a configuration.
    pub min_confidence: Option<Confidence>,
    /// One for each configuration file.
    pub settings: Vec<Settings>,
}

#[derive(Debug, Default)]
pub struct Settings {
    /// The folder that they govern. The empty path governs every folder.
    pub folder: PathBuf,
    pub min_confidence: Option<Confidence>,
    /// The last that names a rule and covers a file wins.
    pub levels: Vec<(Paths, BTreeMap<String, Level>)>,
    pub sign_offs: Vec<SignOff>,
}

#[derive(Debug)]
pub struct SignOff {
    pub item: String,
    pub note: String,
    /// The folders of the packages that it holds for.
    pub paths: Paths,
}

/// Patterns as in a `.gitignore` file. `None` covers every path.
#[derive(Debug)]
pub struct Paths(pub Option<Gitignore>);

impl Paths {
    fn cover(&self, path: &Path, is_folder: bool) -> bool {
        self.0.as_ref().is_none_or(|patterns| {
            let below = path.strip_prefix(patterns.path());
            below.is_ok_and(|below| patterns.matched_path_or_any_parents(below, is_folder).is_ignore())
        })
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Level {
    Off,
    /// Each finding keeps its own severity.
    On,
    Breaking,
    Deprecated,
    Compat,
    Advice,
}

impl Level {
    pub fn severity(self) -> Option<Severity> {
        match self {
            Self::Off | Self::On => None,
            Self::Breaking => Some(Severity::Breaking),
            Self::Deprecated => Some(Severity::Deprecated),
            Self::Compat => Some(Severity::Compat),
            Self::Advice => Some(Severity::Advice),
        }
    }
}

impl Policy {
    /// The policy for the package in this folder. The nearest configuration at or above it holds, or else one inside
    /// it, as `src/mcp-migration-audit.toml` is for `check src`.
    pub fn of<'p>(&'p self, root: &'p Path) -> PackagePolicy<'p> {
        let above = self.settings.iter().filter(|settings| root.starts_with(&settings.folder));
        let inside = || self.settings.iter().find(|settings| settings.folder.starts_with(root));
        let settings = above.max_by_key(|settings| &settings.folder).or_else(inside);
        PackagePolicy { policy: self, settings, root }
    }
}

pub struct PackagePolicy<'p> {
    policy: &'p Policy,
    settings: Option<&'p Settings>,
    root: &'p Path,
}

impl PackagePolicy<'_> {
    pub fn level(&self, rule: &str, file: &Path) -> Level {
        let Policy { select, ignore, .. } = self.policy;
        if ignore.contains(rule) || !select.is_empty() && !select.contains(rule) {
            return Level::Off;
        }
        let layers = self.settings.iter().flat_map(|settings| settings.levels.iter().rev());
        let mut levels = layers.filter_map(|(paths, rules)| rules.get(rule).filter(|_| paths.cover(file, false)));
        levels.find(|&&level| level != Level::Off || select.is_empty()).copied().unwrap_or(Level::On)
    }

    pub fn trusts(&self, confidence: Confidence) -> bool {
        let least = self.policy.min_confidence.or_else(|| self.settings?.min_confidence);
        least.is_none_or(|least| confidence <= least)
    }

    /// The note with which an item was signed off.
    pub fn sign_off(&self, item: &str) -> Option<&str> {
        let mut sign_offs = self.settings?.sign_offs.iter().rev();
        sign_offs.find(|it| it.item == item && it.paths.cover(self.root, true)).map(|it| &*it.note)
    }
}
