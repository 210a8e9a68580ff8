//! Why a command could not do its work: exit status 2.

use std::path::PathBuf;
use std::{fmt, io};

use crate::audit;
use crate::catalog::Catalog;
use crate::policy::nearest;

#[derive(Debug)]
pub enum Error {
    /// The line that `why` is asked about does not exist.
    Why(String),
    /// Nothing was verified.
    Verify(String),
    Audit(audit::Error),
    Fix(crate::fix::Error),
    /// A mistake in a configuration file or a flag.
    Config {
        place: String,
        message: String,
    },
    /// The configurations of the audited paths differ in this key.
    Disagreement(&'static str),
    MissingBaseline(PathBuf),
    ReadBaseline {
        path: String,
        cause: String,
    },
    WriteBaseline {
        path: PathBuf,
        cause: io::Error,
    },
    UnknownRule {
        id: String,
        nearest: Option<String>,
    },
    WriteFile {
        path: PathBuf,
        cause: io::Error,
    },
    WriteStdout(io::Error),
    Output(OutputError),
}

impl Error {
    pub fn unknown_rule(id: &str, catalog: &Catalog) -> Self {
        let nearest = nearest(id, catalog.rules.iter().map(|rule| rule.id.as_str()));
        Self::UnknownRule { id: id.to_owned(), nearest: nearest.map(str::to_owned) }
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Why(message) | Self::Verify(message) => f.write_str(message),
            Self::Audit(error) => error.fmt(f),
            Self::Fix(error) => error.fmt(f),
            Self::Config { place, message } => write!(f, "{place}: {message}"),
            Self::Disagreement(key) => {
                write!(
                    f,
                    "the configurations of these paths differ in `{key}`. Give --{key}, or check them one by one."
                )
            }
            Self::MissingBaseline(path) => {
                write!(f, "the baseline {0} does not exist. Create it with --write-baseline {0}.", path.display())
            }
            Self::ReadBaseline { path, cause } => {
                write!(f, "cannot use {path}: {cause}. Restore it, or delete it and run with --write-baseline.")
            }
            Self::WriteBaseline { path, cause } => {
                write!(f, "cannot write the baseline {}: {cause}.", path.display())?;
                write!(f, " Give --write-baseline a file in a folder that exists and that you can write to.")
            }
            Self::UnknownRule { id, nearest } => {
                write!(f, "there is no rule `{id}`.")?;
                if let Some(nearest) = nearest {
                    write!(f, " The nearest is `{nearest}`.")?;
                }
                write!(f, " `{} rules` lists them all.", env!("CARGO_PKG_NAME"))
            }
            Self::WriteFile { path, cause } => {
                let next = match cause.kind() {
                    io::ErrorKind::NotFound => "Create its folder, or give --output another file.",
                    io::ErrorKind::IsADirectory => "Give --output the name of a file.",
                    _ => "Give --output a file in a folder that you can write to.",
                };
                write!(f, "cannot write the report to {}: {cause}. {next}", path.display())
            }
            Self::WriteStdout(cause) => write!(f, "cannot write to standard output: {cause}. Check where it leads."),
            Self::Output(failure) => failure.fmt(f),
        }
    }
}

#[derive(Debug)]
pub enum OutputError {
    /// Two reports were sent to one file, or else both to standard output.
    Shared(Option<PathBuf>),
    NoRoom {
        path: PathBuf,
        cause: io::Error,
    },
    /// The file of a `--report`.
    Further {
        path: PathBuf,
        cause: io::Error,
    },
}

impl fmt::Display for OutputError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (path, cause, next) = match self {
            Self::Shared(None) => {
                return write!(f, "two reports would go to standard output. Give one of them a file.");
            }
            Self::Shared(Some(path)) => {
                return write!(f, "two reports would go to {}. Give each its own file.", path.display());
            }
            Self::NoRoom { path, cause } => (path, cause, "Free some space, or write to another disk."),
            Self::Further { path, cause } => (path, cause, "Give --report a file in a folder that you can write to."),
        };
        write!(f, "cannot write {}: {cause}. {next}", path.display())
    }
}
