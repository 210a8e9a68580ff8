//! Audits every package under the paths that were asked for, and joins the results.

use std::fmt;
use std::sync::atomic::{AtomicUsize, Ordering};

use rayon::prelude::*;

use super::workspace::Workspace;
use super::{Audit, deployment, fingerprint, package};
use crate::project::{self, Skipped, Walk};
use crate::syntax;

#[derive(Debug, Default)]
pub struct Options {
    pub walk: Walk,
    pub include_tests: bool,
    /// Parse every file, and not only those that the keyword scan and imports lead to.
    pub parse_everything: bool,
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
                    0 => write!(f, " Check the path, and what is ignored or excluded there."),
                    _ => write!(f, " Tests and examples are left out unless you give --include-tests."),
                }
            }
        }
    }
}

pub fn run(options: &Options) -> Result<Audit, Error> {
    let threads = rayon::ThreadPoolBuilder::new().stack_size(syntax::STACK_BYTES).build().map_err(Error::Threads)?;
    threads.install(|| audit(options))
}

fn audit(options: &Options) -> Result<Audit, Error> {
    let project = project::discover(&options.walk).map_err(Error::Project)?;
    let workspace = Workspace::new(&project, options);
    options.progress.total.store(project.packages.iter().map(|package| package.files.len()).sum(), Ordering::Relaxed);
    let outcomes = project.packages.par_iter().with_max_len(1).map(|package| {
        let outcome = package::audit(&workspace, package);
        options.progress.done.fetch_add(package.files.len(), Ordering::Relaxed);
        outcome
    });
    let outcomes: Vec<_> = outcomes.collect();
    let mut audit = Audit {
        skipped: project.skipped.clone(),
        not_audited: deployment::foreign_packages(&project),
        repository: project.packages.first().map(|first| first.repository.clone()).unwrap_or_default(),
        ..Audit::default()
    };
    for outcome in outcomes {
        audit.files_read += outcome.files_read;
        audit.test_files_left_out += outcome.test_files_left_out;
        audit.packages.extend(outcome.packages);
        audit.findings.extend(outcome.findings);
        audit.skipped.extend(outcome.skipped);
        audit.warnings.extend(outcome.warnings);
        audit.reached.extend(outcome.reached);
    }
    if audit.files_read == 0 {
        let Audit { skipped, test_files_left_out: test_files, not_audited, .. } = audit;
        return Err(Error::NoSource { skipped, test_files, not_audited });
    }
    for gaps in [&mut audit.skipped, &mut audit.warnings] {
        gaps.sort();
        gaps.dedup();
    }
    audit.findings.sort_by(|a, b| a.position().cmp(&b.position()));
    fingerprint::make_unique(&mut audit.findings);
    Ok(audit)
}
