//! Completion scripts for shells.

use clap::CommandFactory;
use clap::builder::PossibleValuesParser;
use clap_complete::Shell;

use super::args::Cli;
use crate::catalog::Catalog;

pub fn script(shell: Shell, catalog: &'static Catalog) -> String {
    // Only here: the parser takes any word, so that a misspelt rule is answered with the nearest.
    let rules = PossibleValuesParser::new(catalog.rules.iter().map(|rule| rule.id.as_str()));
    let mut command =
        Cli::command().mut_subcommand("explain", |explain| explain.mut_arg("rule", |rule| rule.value_parser(rules)));
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut command, env!("CARGO_PKG_NAME"), &mut script);
    String::from_utf8_lossy(&script).into_owned()
}
