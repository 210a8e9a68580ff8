//! Which reports a run writes, and where: `--format`, `--output` and `--report`.

use std::path::PathBuf;

use clap::{Args, ColorChoice, ValueEnum};

use super::error::{Error, OutputError};
use super::output::Destination;
use crate::report::Look;

#[derive(Debug, Args)]
pub struct ReportArgs<F: ValueEnum + Send + Sync + 'static> {
    /// The form of the report
    #[arg(long, value_enum, default_value = "text")]
    format: F,

    /// Write the report to FILE, not to standard output
    #[arg(long, short, value_name = "FILE")]
    output: Option<PathBuf>,

    /// Write a further report from the same run; may be repeated
    #[arg(long, value_name = "FORMAT=FILE", value_parser = format_and_file::<F>)]
    report: Vec<(F, PathBuf)>,
}

fn format_and_file<F: ValueEnum>(argument: &str) -> Result<(F, PathBuf), String> {
    let (format, file) = argument
        .split_once('=')
        .filter(|(_, file)| !file.is_empty())
        .ok_or("give a format and a file, as in json=audit.json")?;
    let format = F::from_str(format, false).map_err(|_| {
        let known = F::value_variants().iter().filter_map(F::to_possible_value);
        format!("the formats are {}", known.map(|value| value.get_name().to_owned()).collect::<Vec<_>>().join(", "))
    })?;
    Ok((format, file.into()))
}

/// The report of `--format`, then those of `--report`. No two share a destination.
pub struct Reports<F>(Vec<(F, Destination)>);

impl<F: ValueEnum + Send + Sync> ReportArgs<F> {
    pub fn plan(self) -> Result<Reports<F>, Error> {
        let mut reports = vec![(self.format, Destination::new(self.output))];
        for (format, file) in self.report {
            let destination = Destination::new(Some(file));
            if reports.iter().any(|(_, earlier)| earlier.is_same(&destination)) {
                let file = match destination {
                    Destination::Stdout => None,
                    Destination::File(path) => Some(path),
                };
                return Err(Error::Output(OutputError::Shared(file)));
            }
            reports.push((format, destination));
        }
        Ok(Reports(reports))
    }
}

impl<F> Reports<F> {
    /// One that cannot be written does not cost the others.
    pub fn write(self, color: ColorChoice, render: impl Fn(F, Look) -> String) -> Result<(), Error> {
        let mut outcome = Ok(());
        for (position, (format, destination)) in self.0.into_iter().enumerate() {
            let written = destination.write(&render(format, destination.look(color))).map_err(|error| match error {
                Error::WriteFile { path, cause } if position > 0 => Error::Output(OutputError::Further { path, cause }),
                error => error,
            });
            outcome = outcome.and(written);
        }
        outcome
    }
}
