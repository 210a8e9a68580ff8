//! `why FILE:LINE`.

use std::path::PathBuf;

use clap::Args;

use super::error::Error;
use crate::audit::{self, Options, Watch};
use crate::model::FilePath;
use crate::project::{self, Walk};
use crate::report;

#[derive(Debug, Args)]
pub struct Why {
    /// The line to explain, as src/server.ts:12
    #[arg(value_name = "FILE:LINE", value_parser = parse_place)]
    place: (PathBuf, usize),

    /// Read tests and examples too
    #[arg(long)]
    include_tests: bool,
}

/// A column may follow, as it does in the reports.
fn parse_place(written: &str) -> Result<(PathBuf, usize), String> {
    let split = |text: &'_ str| {
        let (before, number) = text.rsplit_once(':')?;
        Some((before.to_owned(), number.parse::<usize>().ok()?))
    };
    let place = split(written).map(|(before, last)| split(&before).unwrap_or((before, last)));
    let (file, line) =
        place.filter(|&(_, line)| line > 0).ok_or("expected a file and a line from 1, as in src/server.ts:12")?;
    Ok((file.into(), line))
}

impl Why {
    pub fn run(self) -> Result<String, Error> {
        let (path, line) = self.place;
        let fault = |reason: String| Error::Why(format!("cannot explain {}:{line}: {reason}", path.display()));
        let file = path.canonicalize().map_err(|cause| fault(format!("{cause}. Check the path.")))?;
        if file.is_dir() {
            return Err(fault("it is a folder. Name a file in it.".to_owned()));
        }
        let shown = FilePath { shown: path.display().to_string(), absolute: file.clone() };
        let count = project::read_text(&shown).map_err(|reason| fault(format!("{reason}.")))?.lines().count();
        if line > count {
            return Err(fault(format!("the file ends at line {count}.")));
        }
        let options = Options {
            walk: Walk { paths: vec![path.clone()], ..Walk::default() },
            include_tests: self.include_tests,
            watch: Some(Watch { file, line }),
            ..Options::default()
        };
        let audit = audit::run(&options).map_err(Error::Audit)?;
        Ok(audit.explanation.as_ref().map_or_else(|| NOT_PARSED.to_owned(), report::explanation))
    }
}

const NOT_PARSED: &str =
    "The file is not parsed: it imports no SDK, has no MCP wire string, and no import joins it to a file that does.\n";
