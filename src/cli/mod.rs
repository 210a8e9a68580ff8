//! Runs the command that was asked for, and turns its outcome into an exit status.

mod args;
mod completions;
mod config;
mod error;
mod fix;
mod gate;
mod output;
mod progress;
mod reports;
mod selection;

use std::io::{self, Write};
use std::process::ExitCode;

use clap::{ColorChoice, Parser};

use crate::audit::{self};
use crate::model::Audit;
use crate::report::{self, escape};
use crate::rules::Catalog;
use args::{Check, Cli, Command, Inventory};
use error::Error;
use output::Destination;
use selection::Plan;

enum Outcome {
    Passed,
    /// A finding is at or above `--fail-on`.
    Failed,
    /// A file was skipped under `--strict`.
    Incomplete,
}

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
    let catalog = Catalog::builtin();
    let look = Destination::Stdout.look(color);
    let text = match command {
        Command::Check(arguments) => return check(arguments, catalog, color),
        Command::Inventory(arguments) => return inventory(arguments, catalog, color),
        Command::Completions { shell } => completions::script(shell, catalog),
        Command::Fix(arguments) => return arguments.run(look),
        Command::Rules => report::rule_list(catalog, look),
        Command::Explain { rule: id } => {
            let rule = catalog.rule(&id).ok_or_else(|| Error::unknown_rule(&id, catalog))?;
            report::explain(rule, catalog, look)
        }
    };
    Destination::Stdout.write(&text)?;
    Ok(Outcome::Passed)
}

fn check(arguments: Check, catalog: &Catalog, color: ColorChoice) -> Result<Outcome, Error> {
    let Check { selection, reports, gate } = arguments;
    let reports = reports.plan()?;
    let plan = selection.plan()?;
    let mut audit = audit(&plan)?;
    let outcome = gate.judge(&mut audit, &plan)?;
    warn(&audit);
    reports.write(color, |format, look| report::render(format, &audit, catalog, look))?;
    Ok(outcome)
}

fn inventory(arguments: Inventory, catalog: &Catalog, color: ColorChoice) -> Result<Outcome, Error> {
    let reports = arguments.reports.plan()?;
    let audit = audit(&arguments.selection.plan()?)?;
    warn(&audit);
    reports.write(color, |format, look| report::render_inventory(format, &audit, catalog, look))?;
    Ok(Outcome::Passed)
}

fn audit(plan: &Plan) -> Result<Audit, Error> {
    progress::showing(&plan.options.progress, || audit::run(&plan.options)).map_err(Error::Audit)
}

/// Says on standard error what the audit did not cover.
fn warn(audit: &Audit) {
    for (lead, gaps) in [("skipped ", &audit.skipped), ("did not audit ", &audit.not_audited), ("", &audit.warnings)] {
        for gap in gaps {
            tell(&format!("warning: {lead}{}: {}", gap.path, gap.reason));
        }
    }
}

/// One line on standard error. Unlike `eprintln!`, it does not panic when that is closed.
fn tell(message: &str) {
    let _ = writeln!(io::stderr(), "{}", escape::line(message));
}
