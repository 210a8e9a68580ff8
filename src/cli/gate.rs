//! Decides whether an audit passes.

use clap::{Args, ValueEnum};

use super::Outcome;
use super::error::Error;
use super::selection::Plan;
use crate::audit::Audit;
use crate::rules::Severity;

#[derive(Debug, Args)]
pub struct Gate {
    /// Exit with 1 for a finding of this severity or a worse one
    #[arg(long, value_name = "SEVERITY", default_value = "breaking")]
    fail_on: FailOn,
}

impl Gate {
    /// Comes before the reports are written, since it may mark findings.
    pub fn judge(&self, audit: &mut Audit, _plan: &Plan) -> Result<Outcome, Error> {
        let failed = audit.findings.iter().any(|finding| !finding.baselined && self.fail_on.includes(finding.severity));
        Ok(if failed { Outcome::Failed } else { Outcome::Passed })
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, ValueEnum)]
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
