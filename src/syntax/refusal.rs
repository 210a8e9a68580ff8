//! Why a file is not parsed, and the limits that the messages name.

use std::fmt;
use std::time::Duration;

/// Some inputs take the grammars quadratic time. The largest real files take under a second.
pub const DEADLINE: Duration = Duration::from_secs(5);

/// With more indents than this the Python grammar's scanner can overrun its buffer and abort the process.
pub const MAX_INDENTS: usize = 250;

/// Why a file was not parsed. A syntax error is no reason: what surrounds it is still lowered.
#[derive(Debug, PartialEq, Eq)]
pub enum Refusal {
    TooDeep,
    ManyIndents,
    TooSlow,
    TooDense,
}

impl fmt::Display for Refusal {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::TooDeep => write!(f, "its code is nested too deeply to parse safely"),
            Self::ManyIndents => write!(f, "it has more than {MAX_INDENTS} levels of indentation"),
            Self::TooDense => write!(f, "parsing it would take too much memory; split it or exclude it"),
            Self::TooSlow => write!(f, "parsing it took more than {} seconds", DEADLINE.as_secs()),
        }
    }
}
