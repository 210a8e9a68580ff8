//! Audits every package under the paths that were asked for, and joins the results.

use std::cmp::Reverse;
use std::collections::BTreeSet;
use std::fmt;
use std::path::Path;
use std::sync::atomic::{AtomicUsize, Ordering};

use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::context::Context;
use super::watch::Watch;
use super::{fingerprint, package};
use crate::catalog::{self, Catalog};
use crate::load::{Group, McpNames};
use crate::model::{Audit, GapKind};
use crate::policy::{Policy, Suppressions};
use crate::project::{self, Project, Skipped, Walk};
use crate::{load, syntax};

/// Each thread reserves a large stack and may parse a large file, so their number sets the worst case for memory.
const MAX_THREADS: usize = (512 << 20) / syntax::STACK_BYTES;

#[derive(Debug, Default)]
pub struct Options {
    pub walk: Walk,
    pub include_tests: bool,
    /// Parse every file, and not only those that the keyword scan and imports lead to.
    pub parse_everything: bool,
    /// Work out the port of each package. It concerns every file, tests too.
    pub is_upgrade: bool,
    /// Port even if new clients would then meet breaking findings.
    pub allows_breaking: bool,
    pub policy: Policy,
    /// The line to explain.
    pub watch: Option<Watch>,
    pub progress: Progress,
}

/// How far a run has come. Another thread may watch it.
#[derive(Debug, Default)]
pub struct Progress {
    done: AtomicUsize,
    total: AtomicUsize,
}

impl Progress {
    /// The files that are audited, and how many there are. Both are 0 while the paths are still being walked.
    pub fn files(&self) -> (usize, usize) {
        (self.done.load(Ordering::Relaxed), self.total.load(Ordering::Relaxed))
    }
}

#[derive(Debug)]
pub enum Error {
    Project(project::Error),
    Threads(rayon::ThreadPoolBuildError),
    NoSource { skipped: Vec<Skipped>, test_files: usize, not_audited: Vec<Skipped> },
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Project(error) => error.fmt(f),
            Self::Threads(cause) => write!(f, "cannot start threads: {cause}. Try again with RAYON_NUM_THREADS=1."),
            Self::NoSource { skipped, test_files, not_audited } => {
                write!(f, "found no Rust, TypeScript, JavaScript or Python source that could be read.")?;
                for Skipped { path, reason } in skipped.iter().chain(not_audited).take(3) {
                    write!(f, " {path}: {reason}.")?;
                }
                match test_files {
                    0 => write!(
                        f,
                        " Check the path. What is ignored, or built into a folder like `dist`, is read only if you name it."
                    ),
                    _ => write!(f, " Tests and examples are left out unless you give --include-tests."),
                }
            }
        }
    }
}

pub fn run(options: &Options) -> Result<Audit, Error> {
    let asked = std::env::var("RAYON_NUM_THREADS").ok().and_then(|count| count.parse().ok());
    let count = asked.or_else(|| std::thread::available_parallelism().ok()).map_or(1, usize::from).min(MAX_THREADS);
    let threads = rayon::ThreadPoolBuilder::new().num_threads(count).stack_size(syntax::STACK_BYTES).build();
    threads.map_err(Error::Threads)?.install(|| audit(options))
}

fn audit(options: &Options) -> Result<Audit, Error> {
    let names = catalog::builtin_table::<McpNames>("gaps/names.toml");
    let (project, catalog) = rayon::join(|| project::discover(&options.walk), Catalog::builtin);
    let mut project = project.map_err(Error::Project)?;
    let glances = load::assign_scopes(&mut project, catalog, &names);
    let loading = load::Options {
        include_tests: options.include_tests || options.is_upgrade,
        parse_everything: options.parse_everything || options.is_upgrade,
    };
    let mut context = Context::new(&project, loading, &options.policy, options.watch.as_ref());
    context.is_upgrade = options.is_upgrade;
    context.allows_breaking = options.allows_breaking;
    options.progress.total.store(project.packages.iter().map(|package| package.files.len()).sum(), Ordering::Relaxed);
    let gaps = load::gaps(&context.workspace, &names);
    let outcomes = largest_first(load::groups(&context.workspace, &names, &glances), |group| {
        let file_count = group.packages().map(|package| package.files.len()).sum();
        let outcomes = package::audit_all(&context, &load::load(&context.workspace, group), &gaps);
        options.progress.done.fetch_add(file_count, Ordering::Relaxed);
        outcomes
    });
    let mut audit = Audit {
        gaps,
        repository: project.packages.first().map(|it| project::outermost(&it.repository).into()).unwrap_or_default(),
        ..Audit::default()
    };
    audit.coverage.asked = options.walk.paths.iter().filter_map(|path| path.canonicalize().ok()).collect();
    audit.coverage.includes_tests = options.include_tests;
    let mut suppressions = Suppressions::default();
    for (outcome, comments) in outcomes.into_iter().flatten() {
        suppressions.merge(comments);
        audit.coverage.merge(outcome.coverage);
        audit.suppressed += outcome.suppressed;
        audit.files_read += outcome.files_read;
        audit.test_files_left_out += outcome.test_files_left_out;
        audit.packages.extend(outcome.packages);
        audit.findings.extend(outcome.findings);
        audit.gaps.extend(outcome.gaps);
        audit.ports.extend(outcome.ports);
        audit.warnings.extend(outcome.warnings);
        audit.reached.extend(outcome.reached);
        audit.explanation = audit.explanation.or(outcome.explanation);
    }
    audit.gaps.extend(GapKind::PartlyRead.of(context.unread_deployment_files()));
    list_gaps(&mut audit);
    if audit.files_read == 0 {
        let Audit { skipped, warnings, test_files_left_out: test_files, not_audited, .. } = audit;
        let skipped = [skipped, warnings].concat();
        return Err(Error::NoSource { skipped, test_files, not_audited });
    }
    cover_shared_files(&project, &mut audit, &mut suppressions);
    audit.warnings.extend(suppressions.warnings(context.catalog));
    audit.warnings.sort();
    audit.warnings.dedup();
    audit.packages.sort_by(|a, b| (&a.path, a.language).cmp(&(&b.path, b.language)));
    audit.ports.sort_by(|a, b| a.path.cmp(&b.path));
    // Packages may share a finding in a manifest. Their order decides which of them keeps its first fingerprint.
    let order: FxHashMap<_, _> = audit.packages.iter().map(|package| &package.id).zip(0..).collect();
    audit.findings.sort_by(|a, b| (a.position(), order[&a.package]).cmp(&(b.position(), order[&b.package])));
    fingerprint::make_unique(&mut audit.findings);
    Ok(audit)
}

/// Works on the groups in parallel, and gives the results in their order. Each is solved on one thread, so a large one
/// that started last would leave the other threads idle.
fn largest_first<'w, T: Send>(groups: Vec<Group<'w>>, work: impl Fn(Group<'w>) -> T + Sync) -> Vec<T> {
    let mut queue: Vec<_> = groups.into_iter().enumerate().collect();
    queue.sort_by_key(|(_, group)| Reverse(group.bytes));
    let mut results: Vec<_> = queue.into_iter().par_bridge().map(|(position, group)| (position, work(group))).collect();
    results.sort_by_key(|&(position, _)| position);
    results.into_iter().map(|(_, result)| result).collect()
}

/// Puts each gap under `skipped`, `not_audited` or `warnings` as well.
fn list_gaps(audit: &mut Audit) {
    audit.gaps.sort();
    audit.gaps.dedup();
    for gap in &audit.gaps {
        let list = match gap.kind {
            GapKind::Skipped => &mut audit.skipped,
            GapKind::OtherLanguage => &mut audit.not_audited,
            _ => &mut audit.warnings,
        };
        list.push(gap.entry());
    }
}

/// A comment in a manifest or a deployment file is unused only if every package that may need it was audited.
fn cover_shared_files(project: &Project, audit: &mut Audit, suppressions: &mut Suppressions) {
    let coverage = &mut audit.coverage;
    coverage.files.extend(project.deployment_files.iter().map(|file| file.absolute.clone()));
    suppressions.mark_audited_manifests(|manifest| manifest.parent().is_some_and(|folder| coverage.was_asked(folder)));
    let repositories: BTreeSet<&Path> = project.packages.iter().map(|package| &*package.repository).collect();
    if !audit.packages.is_empty() && repositories.iter().all(|repository| coverage.was_asked(repository)) {
        project.deployment_files.iter().for_each(|file| suppressions.mark_audited_deployment_file(file));
    }
}
