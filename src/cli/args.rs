//! The command line, as clap reads it.

use std::path::PathBuf;

use clap::{Args, ColorChoice, Parser, Subcommand};

use super::gate::Gate;
use super::selection::Selection;
use crate::report::Format;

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
    /// Print the edits that are surely safe as a diff, or apply them
    #[command(after_help = super::fix::EXIT_STATUS)]
    Fix(super::fix::Fix),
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
    #[command(flatten)]
    pub selection: Selection,

    /// The form of the report
    #[arg(long, default_value = "text")]
    pub format: Format,

    /// Write the report to FILE, not to standard output
    #[arg(long, short, value_name = "FILE")]
    pub output: Option<PathBuf>,

    #[command(flatten)]
    pub gate: Gate,
}

#[cfg(test)]
mod tests {
    use clap::CommandFactory;

    use super::*;

    #[test]
    fn the_definition_is_consistent() {
        Cli::command().debug_assert();
    }
}
