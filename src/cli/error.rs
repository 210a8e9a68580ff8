//! Why a command could not do its work: exit status 2.

use std::path::PathBuf;
use std::{fmt, io};

use crate::audit;
use crate::rules::Catalog;

#[derive(Debug)]
pub enum Error {
    Audit(audit::Error),
    Fix(crate::fix::Error),
    UnknownRule { id: String, nearest: Option<String> },
    WriteFile { path: PathBuf, cause: io::Error },
    WriteStdout(io::Error),
    Output(super::output::Failure),
}

impl Error {
    pub fn unknown_rule(id: &str, catalog: &Catalog) -> Self {
        let nearest = nearest(id, catalog.rules.iter().map(|rule| rule.id.as_str()));
        Self::UnknownRule { id: id.to_owned(), nearest: nearest.map(str::to_owned) }
    }
}

/// The name most like what was typed. One that contains it wins, as `resource-subscribe` for `subscribe`.
fn nearest<'a>(typed: &str, names: impl Iterator<Item = &'a str>) -> Option<&'a str> {
    let typed = typed.to_lowercase();
    let likeness = |name: &str| {
        f64::from(name.contains(&typed)) + strsim::sorensen_dice(&typed, name) + strsim::jaro(&typed, name)
    };
    names.max_by(|one, other| likeness(one).total_cmp(&likeness(other)))
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Audit(error) => error.fmt(f),
            Self::Fix(error) => error.fmt(f),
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn finds_the_name_that_was_meant() {
        let names = ["sampling", "ping", "session-id", "session-state", "resource-subscribe", "logging-set-level"];
        for (typed, meant) in [
            ("smapling", "sampling"),
            ("subscribe", "resource-subscribe"),
            ("Mcp-Session-Id", "session-id"),
            ("logging/setLevel", "logging-set-level"),
        ] {
            assert_eq!(nearest(typed, names.into_iter()), Some(meant));
        }
    }
}
