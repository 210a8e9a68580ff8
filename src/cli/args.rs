//! The command line, as clap reads it.

use std::path::PathBuf;

use clap::{Args, ColorChoice, Parser, Subcommand, ValueEnum};

use crate::report::Format;
use crate::rules::Severity;

const EXIT_STATUS: &str = "Exit status:
  0  No finding at or above --fail-on
  1  There is one; the report is still written whole
  2  The audit did not happen, or its report could not be written";

#[derive(Debug, Parser)]
#[command(version, about, after_help = EXIT_STATUS, max_term_width = 100)]
pub struct Cli {
    #[command(subcommand)]
    pub command: Command,

    /// When to use colour; auto follows the terminal and NO_COLOR
    #[arg(long, global = true, value_name = "WHEN", default_value = "auto", display_order = 100)]
    pub color: ColorChoice,
}

#[derive(Debug, Subcommand)]
pub enum Command {
    /// Audit code: the findings, then the six-step checklist
    #[command(after_help = EXIT_STATUS)]
    Check(Check),
    /// List the rules
    Rules,
    /// Print one rule, with its fix for each language and SDK
    Explain {
        /// A rule's id, as `rules` lists it
        rule: String,
    },
}

#[derive(Debug, Args)]
pub struct Check {
    /// Files and folders to audit
    #[arg(value_name = "PATH", default_value = ".")]
    pub paths: Vec<PathBuf>,

    /// The form of the report
    #[arg(long, default_value = "text")]
    pub format: Format,

    /// Write the report to FILE, not to standard output
    #[arg(long, short, value_name = "FILE")]
    pub output: Option<PathBuf>,

    /// Exit with 1 for a finding of this severity or a worse one
    #[arg(long, value_name = "SEVERITY", default_value = "breaking")]
    pub fail_on: FailOn,

    /// Also report on tests, examples and benchmarks
    #[arg(long)]
    pub include_tests: bool,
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
    use clap::CommandFactory;

    use super::*;

    #[test]
    fn the_definition_is_consistent() {
        Cli::command().debug_assert();
    }

    #[test]
    fn a_threshold_includes_what_is_worse() {
        let included = |threshold: FailOn| Severity::ALL.map(|severity| threshold.includes(severity));
        assert_eq!(included(FailOn::Breaking), [true, false, false, false]);
        assert_eq!(included(FailOn::Compat), [true, true, true, false]);
        assert_eq!(included(FailOn::Never), [false; 4]);
    }
}
