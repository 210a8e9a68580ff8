//! Checks and applies the edits that findings carry. Knows nothing of rules.

mod change;
mod diff;
mod refusal;
mod reparse;
mod write;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::{fmt, io, panic, thread};

pub use change::Change;
pub use refusal::{Cause, Refusal};

use crate::model::Finding;
use crate::syntax;

/// What `fix` would do. Nothing is written until [`Change::write`].
#[derive(Debug, Default)]
pub struct Plan {
    /// One a file, sorted by path.
    pub changes: Vec<Change>,
    pub refusals: Vec<Refusal>,
}

#[derive(Debug)]
pub enum Error {
    Thread(io::Error),
    /// This many files could not be written. Each has been named.
    Unwritten(usize),
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Thread(cause) => write!(f, "cannot start a thread: {cause}. Free some memory and try again."),
            Self::Unwritten(files) => {
                write!(f, "{files} of the files could not be written. See above for why, then run `fix --write` again.")
            }
        }
    }
}

/// Only files under the `audited` paths are changed.
pub fn plan(findings: &[Finding], audited: &[PathBuf]) -> Result<Plan, Error> {
    thread::scope(|scope| {
        let parser = thread::Builder::new().stack_size(syntax::STACK_BYTES);
        let planning = parser.spawn_scoped(scope, || plan_files(findings, audited)).map_err(Error::Thread)?;
        Ok(planning.join().unwrap_or_else(|cause| panic::resume_unwind(cause)))
    })
}

fn plan_files(findings: &[Finding], audited: &[PathBuf]) -> Plan {
    let roots: Vec<_> = audited.iter().filter_map(|path| root(path)).collect();
    // By real path, since two links may lead to one file.
    let mut by_file = BTreeMap::<PathBuf, Vec<&Finding>>::new();
    for finding in findings {
        let Some(file) = finding.edits.first().map(|edit| &edit.place.file) else { continue };
        by_file.entry(file.canonicalize().unwrap_or_else(|_| file.clone())).or_default().push(finding);
    }
    let mut plan = Plan::default();
    for (file, findings) in by_file {
        let place = &findings[0].edits[0].place;
        let change = if roots.iter().any(|root| file.starts_with(root)) {
            Change::new(file, &findings)
        } else if file == place.file {
            Err(Cause::Outside)
        } else {
            Err(Cause::BehindLink)
        };
        match change {
            Ok(change) => plan.changes.push(change),
            Err(cause) => plan.refusals.push(Refusal { path: place.path.clone(), cause }),
        }
    }
    plan
}

/// The real path of what was asked for. A link to a file, as a commit hook may name, does not vouch for its target.
fn root(path: &Path) -> Option<PathBuf> {
    path.canonicalize().ok().filter(|real| real.is_dir() || !path.is_symlink())
}
