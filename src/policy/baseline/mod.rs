//! The findings that a team has accepted for now, so that only new ones fail.

mod migration;
mod pairing;
mod stored;

use std::collections::BTreeMap;
use std::path::{Component, Path, PathBuf};

use rustc_hash::FxHashMap;

use crate::catalog::{Catalog, Fact};
use crate::model::{Audit, Coverage, Exposure, Finding, is_gone};
use crate::project::{FilePath, Scope, Skipped};
use migration::Progress;
use pairing::EntryState;
use stored::Entry;

pub struct Baseline {
    file: FilePath,
    entries: Vec<Entry>,
}

/// A baseline, held against an audit.
struct Comparison {
    /// The audit's findings as entries, then those that the policy filtered.
    found: Vec<Entry>,
    /// Whether each of `found` has an entry.
    is_known: Vec<bool>,
    /// Whether each of `found` was accepted while no modern peer could reach it, and one now can.
    went_live: Vec<bool>,
    /// The entries whose findings were sought and are gone.
    stale: Vec<Entry>,
    /// The entries that this run cannot speak for, such as those of `b/` after `check a/`.
    unsought: Vec<Entry>,
}

impl Baseline {
    /// The folder of `file` must be free of links and `..`, as those of audited files are.
    pub fn empty(file: FilePath) -> Self {
        Self { file, entries: Vec::new() }
    }

    pub fn parse(file: FilePath, text: &str) -> Result<Self, String> {
        Ok(Self { file, entries: stored::parse(text)? })
    }

    pub fn render(&self) -> String {
        stored::render(&self.entries)
    }

    pub fn entry_count(&self) -> usize {
        self.entries.len()
    }

    /// Marks the findings that have an entry, and warns of the entries that have no finding.
    pub fn apply(&self, audit: &mut Audit) {
        let Comparison { is_known, went_live, stale, .. } = self.compare(audit);
        for (at, finding) in audit.findings.iter_mut().enumerate() {
            finding.baselined = is_known[at] && !went_live[at];
            if went_live[at] {
                finding.consequence.push_str(" The baseline accepted it only while no 2026-07-28 peer could reach it.");
            }
        }
        let mut by_file = BTreeMap::<&str, Vec<&str>>::new();
        for entry in &stale {
            by_file.entry(&entry.path).or_default().push(&entry.rule);
        }
        for (path, mut rules) in by_file {
            let (count, matches) = match rules.len() {
                1 => ("1 entry".to_owned(), "matches"),
                many => (format!("{many} entries"), "match"),
            };
            rules.sort_unstable();
            rules.dedup();
            let (rules, shown) = (rules.join(", "), &self.file.shown);
            let reason = format!("{count} for {path} no longer {matches} ({rules}); run with --write-baseline {shown}");
            audit.warnings.push(Skipped { path: shown.clone(), reason });
        }
        audit.warnings.sort();
    }

    /// Accepts every finding of the audit, drops the stale entries, and keeps the rest.
    pub fn update(&mut self, audit: &mut Audit) {
        let Comparison { found, is_known, unsought, .. } = self.compare(audit);
        let accepted = found.into_iter().enumerate().filter(|&(at, _)| at < audit.findings.len() || is_known[at]);
        self.entries = accepted.map(|(_, entry)| entry).chain(unsought).collect();
        self.entries.sort();
        for finding in &mut audit.findings {
            finding.baselined = true;
        }
    }

    fn compare(&self, audit: &Audit) -> Comparison {
        let coverage = &audit.coverage;
        let packages: FxHashMap<_, _> = audit.packages.iter().map(|package| (&package.id, package)).collect();
        let findings: Vec<_> = audit.findings.iter().chain(&coverage.filtered).collect();
        let mut found: Vec<_> = findings.iter().map(|it| self.entry(it, coverage)).collect();
        let roots = coverage.roots.iter().map(|(id, root)| (self.relative(root), packages[id])).collect();

        let mut states: Vec<_> = self.entries.iter().map(|entry| self.state(entry, coverage)).collect();
        let mut pairs = pairing::pair(&found, &self.entries, &states);
        let progress = Progress::new(&self.entries, &states, &found, &pairs, &roots);
        if progress.has_ported() {
            for (state, entry) in states.iter_mut().zip(&self.entries) {
                state.is_ported = progress.is_ported(entry);
            }
            pairs = pairing::pair(&found, &self.entries, &states);
            for (entry, pair) in found.iter().zip(&mut pairs) {
                *pair = pair.or_else(|| progress.predecessor(entry));
            }
        }

        let mut is_paired = vec![false; self.entries.len()];
        for &at in pairs.iter().flatten() {
            is_paired[at] = true;
        }
        let unpaired = |was_sought: bool| {
            let positions = (0..is_paired.len()).filter(|&at| !is_paired[at] && states[at].was_sought == was_sought);
            positions.map(|at| self.entries[at].clone()).collect()
        };
        let mut went_live = vec![false; findings.len()];
        for (at, finding) in findings.iter().enumerate() {
            let Some(entry) = pairs[at].map(|pair| &self.entries[pair]) else { continue };
            went_live[at] = progress.went_live(finding, entry);
            // `check lib` does not see the application that starts the library's server.
            if finding.exposure.is_none() && entry.dormant == Some(true) {
                found[at].dormant = entry.dormant;
            }
        }
        let is_known = pairs.iter().map(Option::is_some).collect();
        Comparison { is_known, went_live, stale: unpaired(true), unsought: unpaired(false), found }
    }

    fn entry(&self, finding: &Finding, coverage: &Coverage) -> Entry {
        let place = &finding.place;
        let code = coverage.shapes.get(&(place.file.clone(), place.bytes.start)).cloned();
        let root = coverage.roots.get(&finding.package).filter(|_| code.is_none());
        Entry {
            path: self.relative(&place.file),
            rule: finding.rule.clone(),
            anchor: finding.anchor.clone(),
            dormant: code.is_some().then(|| finding.exposure == Some(Exposure::Dormant)),
            legacy_only: finding.exposure == Some(Exposure::LegacyOnly),
            code,
            package: root.map(|root| self.relative(root)),
            severity: finding.severity,
            test: finding.scope == Scope::Test,
        }
    }

    fn state(&self, entry: &Entry, coverage: &Coverage) -> EntryState {
        let file = self.absolute(&entry.path);
        let saw_file = coverage.files.contains(&file) || coverage.misses(&file);
        let was_sought = match entry.package.as_deref().map(|root| self.absolute(root)) {
            // A manifest counts with its package, wherever it lies. A deployment file must be asked for too.
            Some(root) => {
                (coverage.whole_packages.contains(&root) || coverage.misses(&root))
                    && (saw_file || !is_about_deployment(&entry.rule))
            }
            None => saw_file && (coverage.includes_tests || !entry.test),
        };
        EntryState { was_sought, is_deleted: is_gone(&file), is_ported: false }
    }

    fn folder(&self) -> &Path {
        self.file.absolute.parent().unwrap_or(&self.file.absolute)
    }

    fn relative(&self, path: &Path) -> String {
        let mut bases = self.folder().ancestors().enumerate();
        // On another Windows drive, the path stays absolute.
        let (climb, rest) = bases.find_map(|(up, base)| Some((up, path.strip_prefix(base).ok()?))).unwrap_or((0, path));
        let joined = "../".repeat(climb) + &rest.to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/");
        if joined.is_empty() { ".".to_owned() } else { joined.trim_end_matches('/').to_owned() }
    }

    fn absolute(&self, relative: &str) -> PathBuf {
        let mut path = self.folder().to_owned();
        for component in Path::new(relative).components() {
            match component {
                Component::CurDir => {}
                Component::ParentDir => _ = path.pop(),
                other => path.push(other),
            }
        }
        path
    }
}

fn is_about_deployment(rule: &str) -> bool {
    Catalog::builtin().case_for(Fact::AFFINITY).is_some_and(|case| case.rule() == Some(rule))
}
