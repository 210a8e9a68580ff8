//! How a command that did its work ends, and what makes it fail.

use clap::ValueEnum;
use serde::Deserialize;

use crate::model::Severity;

pub enum Outcome {
    Passed,
    /// A finding is at or above `--fail-on`.
    Failed,
    /// A file was skipped under `--strict`, or there is a gap under `--fail-on-gaps`.
    Incomplete,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, ValueEnum, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum FailOn {
    Breaking,
    Deprecated,
    Compat,
    Advice,
    Never,
}

impl FailOn {
    pub fn includes(self, severity: Severity) -> bool {
        let mildest = match self {
            Self::Breaking => Severity::Breaking,
            Self::Deprecated => Severity::Deprecated,
            Self::Compat => Severity::Compat,
            Self::Advice => Severity::Advice,
            Self::Never => return false,
        };
        severity <= mildest
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_threshold_includes_what_is_worse() {
        let included = |threshold: FailOn| Severity::ALL.map(|severity| threshold.includes(severity));
        assert_eq!(included(FailOn::Breaking), [true, false, false, false]);
        assert_eq!(included(FailOn::Compat), [true, true, true, false]);
        assert_eq!(included(FailOn::Never), [false; 4]);
    }
}
