//! Seeded properties of the whole audit, over changed copies of the projects under `fixtures/`.
//!
//! `PROPERTY_SEEDS=2..50 cargo test properties` tries other seeds. A copy on which a property fails is kept.

mod damage;
mod exceptions;
mod invariants;
mod layout;
mod names;
mod random;
mod source;

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;
use std::{env, fs, panic};

use tempfile::TempDir;
use walkdir::WalkDir;

use super::fixtures;
use mcp_migration_audit::audit::{Options, run};
use mcp_migration_audit::model::{Audit, Place};
use mcp_migration_audit::project::{self, FilePath, Walk};
use random::Random;
use source::{Change, Source};

/// How many findings there are of each `file rule=severity`.
type Tally = BTreeMap<String, usize>;

struct Fixture {
    /// Its path below `fixtures/`.
    name: String,
    files: Vec<(PathBuf, String)>,
    tally: Tally,
}

static FIXTURES: LazyLock<Vec<Fixture>> =
    LazyLock::new(|| fixtures::projects().iter().map(|(group, folder)| Fixture::read(group, folder)).collect());

impl Fixture {
    fn read(group: &str, folder: &Path) -> Self {
        let entries = WalkDir::new(folder).sort_by_file_name().into_iter().map(Result::unwrap);
        let files = entries.filter(|entry| entry.file_type().is_file()).map(|file| {
            (file.path().strip_prefix(folder).unwrap().to_owned(), fs::read_to_string(file.path()).unwrap())
        });
        let name = format!("{group}/{}", folder.file_name().unwrap().display());
        let fixture = Self { name, files: files.collect(), tally: Tally::new() };
        Self { tally: tally(fixture.copy(|_, text| text.into()).path()), ..fixture }
    }

    fn copy(&self, mut change: impl FnMut(&Path, &str) -> Vec<u8>) -> TempDir {
        let copy = tempfile::Builder::new().prefix("audit").tempdir().unwrap();
        for (path, text) in &self.files {
            let file = copy.path().join(path);
            fs::create_dir_all(file.parent().unwrap()).unwrap();
            fs::write(file, change(path, text)).unwrap();
        }
        copy
    }
}

fn seeds() -> Range<u64> {
    let parse = |seeds: &str| seeds.split_once("..").and_then(|(from, to)| Some(from.parse().ok()?..to.parse().ok()?));
    env::var("PROPERTY_SEEDS").map_or(1..2, |seeds| parse(&seeds).expect("PROPERTY_SEEDS is a range, such as 2..50"))
}

/// Every audit here is also a test of its ranges. It is empty if no source could be read.
fn audit(folder: &Path) -> Audit {
    let walk = Walk { paths: vec![folder.to_owned()], ..Walk::default() };
    let audit = run(&Options { walk, include_tests: true, ..Options::default() }).unwrap_or_default();
    for finding in &audit.findings {
        assert_inside_its_file(&finding.place);
        finding.related.iter().for_each(|related| assert_inside_its_file(&related.place));
        finding.edits.iter().for_each(|edit| assert_inside_its_file(&edit.place));
    }
    let items = audit.packages.iter().flat_map(|package| &package.checklist);
    items.flat_map(|item| &item.evidence).for_each(|evidence| assert_inside_its_file(&evidence.place));
    audit
}

fn assert_inside_its_file(place: &Place) {
    let file = FilePath { shown: place.path.clone(), absolute: place.file.clone() };
    let Ok(text) = project::read_text(&file) else { panic!("cannot read the file of {place:?}") };
    assert!(text.get(place.bytes.clone()).is_some(), "{place:?}");
    let position = |at: usize| {
        (text[..at].matches('\n').count() + 1, text[..at].chars().rev().take_while(|&it| it != '\n').count() + 1)
    };
    assert_eq!(position(place.bytes.start), (place.line, place.column), "{place:?}");
    assert_eq!(position(place.bytes.end), (place.end_line, place.end_column), "{place:?}");
    assert!(place.excerpt.text.get(place.excerpt.highlight.clone()).is_some(), "{place:?}");
}

fn tally(folder: &Path) -> Tally {
    let (root, mut tally) = (folder.canonicalize().unwrap(), Tally::new());
    for finding in audit(folder).findings {
        let file = finding.place.file.strip_prefix(&root).unwrap().to_string_lossy().replace('\\', "/");
        *tally.entry(format!("{file} {}={}", finding.rule, finding.severity.id())).or_default() += 1;
    }
    tally
}

type Rewrite = fn(&Source, &mut Random) -> Vec<Change>;

/// Applies the rewrites, one after another, to every source file.
fn assert_same_findings(rewrites: &[Rewrite], exceptions: &[&str]) {
    let (mut faults, mut changed) = (Vec::new(), vec![BTreeSet::new(); rewrites.len()]);
    for (seed, fixture) in seeds().flat_map(|seed| FIXTURES.iter().map(move |fixture| (seed, fixture))) {
        let mut random = Random::new(seed, &fixture.name);
        let copy = fixture.copy(|path, text| {
            let mut text = text.to_owned();
            for (step, (rewrite, languages)) in rewrites.iter().zip(&mut changed).enumerate() {
                let Some(source) = Source::new(path, &text) else {
                    assert_eq!(step, 0, "seed {seed}: a rewrite broke {}:\n{text}", path.display());
                    break;
                };
                let new = source.changed(rewrite(&source, &mut random));
                languages.extend((new != text).then_some(source.language));
                text = new;
            }
            text.into()
        });
        let (before, after) = (&fixture.tally, tally(copy.path()));
        let difference = |key: &String| {
            let [was, is] = [before, &after].map(|tally| tally.get(key).copied().unwrap_or(0));
            let is_known =
                exceptions.iter().any(|known| format!("{} {key}", fixture.name).starts_with(&format!("{known}=")));
            (was != is && !is_known).then(|| format!("    {key}: {was} became {is}"))
        };
        let differences: BTreeSet<_> = before.keys().chain(after.keys()).filter_map(difference).collect();
        if !differences.is_empty() {
            faults.push(format!("seed {seed}: {}, kept in {}", fixture.name, copy.keep().display()));
            faults.extend(differences);
        }
    }
    assert!(faults.is_empty(), "\n{}\n", faults.join("\n"));
    assert!(changed.iter().all(|languages| languages.len() == 3), "a rewrite left a language alone: {changed:?}");
}

fn assert_survives(damage: fn(&mut Vec<u8>, &mut Random)) {
    for (seed, fixture) in seeds().flat_map(|seed| FIXTURES.iter().map(move |fixture| (seed, fixture))) {
        let mut random = Random::new(seed, &fixture.name);
        let copy = fixture.copy(|path, text| {
            let mut bytes = text.into();
            // Most rules need the manifest, so that is mostly spared.
            let is_manifest = path.extension().is_some_and(|it| it == "json" || it == "toml");
            if !is_manifest || random.one_in(4) {
                damage(&mut bytes, &mut random);
            }
            bytes
        });
        if panic::catch_unwind(|| audit(copy.path())).is_err() {
            panic!("seed {seed}: {}, kept in {}", fixture.name, copy.keep().display());
        }
    }
}

#[test]
fn reformatting_changes_no_finding() {
    assert_same_findings(&[layout::requote, layout::rewrap, layout::reindent, layout::add_blank_lines], &[]);
}

#[test]
fn comments_change_no_finding() {
    assert_same_findings(&[layout::add_comments], &[]);
}

#[test]
fn renaming_locals_changes_no_finding() {
    assert_same_findings(&[names::rename_locals], exceptions::LOCALS);
}

#[test]
fn aliasing_imports_changes_no_finding() {
    assert_same_findings(&[names::alias_imports], &[]);
}

#[test]
fn truncated_files_cause_no_panic() {
    assert_survives(damage::truncate);
}

#[test]
fn mutated_files_cause_no_panic() {
    assert_survives(damage::mutate);
}
