//! What to audit: the arguments that every auditing command shares.

use std::path::PathBuf;

use clap::Args;

use super::error::Error;
use crate::audit::Options;
use crate::project::Walk;

#[derive(Debug, Args)]
pub struct Selection {
    /// Files and folders to audit
    #[arg(value_name = "PATH", default_value = ".")]
    paths: Vec<PathBuf>,

    /// Also report on tests, examples and benchmarks
    #[arg(long)]
    include_tests: bool,

    /// Parse every file, to show that the keyword scan costs no finding
    #[arg(long, hide = true)]
    no_prefilter: bool,
}

/// The arguments, worked out.
#[derive(Debug)]
pub struct Plan {
    pub options: Options,
}

impl Selection {
    pub fn plan(self) -> Result<Plan, Error> {
        let Self { paths, include_tests, no_prefilter: parse_everything } = self;
        let walk = Walk { paths, ..Walk::default() };
        Ok(Plan { options: Options { walk, include_tests, parse_everything, ..Options::default() } })
    }
}
