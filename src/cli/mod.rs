//! Runs the command that was asked for, and turns its outcome into an exit status.

mod args;
mod completions;
mod config;
mod error;
mod fix;
mod gate;
mod inventory;
mod outcome;
mod output;
mod progress;
mod reports;
mod selection;
mod stderr;
mod upgrade;
mod verified;
mod verify;
mod why;

use std::process::ExitCode;

use clap::{ColorChoice, Parser};

use crate::catalog::Catalog;
use crate::report::{self, Detail};
use args::{Check, Cli, Command};
use error::Error;
use outcome::Outcome;
use output::Destination;
use stderr::{tell, warn};

pub fn main() -> ExitCode {
    match run(Cli::parse()) {
        Ok(Outcome::Passed) => ExitCode::SUCCESS,
        Ok(Outcome::Failed) => ExitCode::from(1),
        Ok(Outcome::Incomplete) => ExitCode::from(2),
        Err(error) => {
            tell(&format!("error: {error}"));
            ExitCode::from(2)
        }
    }
}

fn run(Cli { command, color }: Cli) -> Result<Outcome, Error> {
    // The rules take a while to load. `verify` has no use for them, and an audit loads them beside its walk.
    let catalog = Catalog::builtin;
    let look = Destination::Stdout.look(color);
    let text = match command {
        Command::Check(arguments) => return check(arguments, color),
        Command::Inventory(arguments) => return arguments.run(color),
        Command::Completions { shell } => completions::script(shell, catalog()),
        Command::Fix(arguments) => return arguments.run(look),
        Command::Verify(arguments) => return arguments.run(color),
        Command::Why(arguments) => arguments.run()?,
        Command::Rules => report::rule_list(catalog(), look),
        Command::Explain { rule: id, language } => {
            let rule = catalog().rule(&id).ok_or_else(|| Error::unknown_rule(&id, catalog()))?;
            report::explain(rule, language.as_deref(), catalog(), look)
        }
    };
    Destination::Stdout.write(&text)?;
    Ok(Outcome::Passed)
}

fn check(arguments: Check, color: ColorChoice) -> Result<Outcome, Error> {
    let Check { selection, reports, full, gate, verified } = arguments;
    let reports = reports.plan()?;
    let plan = selection.plan()?;
    let mut audit = verified.audit(&plan)?;
    let catalog = Catalog::builtin();
    let outcome = gate.decide(&mut audit, &plan)?;
    warn(&audit);
    let detail = if full { Detail::Full } else { Detail::Short };
    reports.write(color, |format, look| report::render(format, &audit, catalog, look, detail))?;
    Ok(outcome)
}
