//! Reads a report of `verify` back, for `check --verified` and `verify --against`.

use std::path::{Path, PathBuf};

use clap::Args;
use serde_json::Value;

use super::config;
use super::error::Error;
use super::selection::Plan;
use super::stderr::tell;
use crate::audit;
use crate::catalog::Catalog;
use crate::model::{Audit, Verification};
use crate::report::SCHEMA_VERSION;

#[derive(Debug, Args)]
pub struct Verified {
    /// Take a JSON report of `verify` as evidence for a server's era and checklist; may be repeated
    #[arg(long, value_name = "[PACKAGE=]FILE")]
    verified: Vec<String>,
}

/// A report, with the package that it was given for.
struct Evidence {
    package: Option<String>,
    path: PathBuf,
    run: Verification,
}

impl Verified {
    /// Audits, and takes the reports as evidence. They are read first, so that a bad one fails at once.
    pub fn audit(&self, plan: &Plan) -> Result<Audit, Error> {
        let evidence = self.read()?;
        let mut audit = plan.audit()?;
        for evidence in &evidence {
            evidence.apply(&mut audit, Catalog::builtin())?;
        }
        Ok(audit)
    }

    fn read(&self) -> Result<Vec<Evidence>, Error> {
        let read = |written: &String| {
            let split = written.split_once('=').filter(|_| !Path::new(written).exists());
            let path = PathBuf::from(split.map_or(written.as_str(), |(_, file)| file));
            Ok(Evidence { package: split.map(|(package, _)| package.to_owned()), run: read_report(&path)?, path })
        };
        let mut evidence = self.verified.iter().map(read).collect::<Result<Vec<_>, _>>()?;
        // Of several runs of one package the last has the last word, which is the one that leaves most open.
        evidence.sort_by_key(|it| (it.run.era, it.run.transport));
        Ok(evidence)
    }
}

impl Evidence {
    fn apply(&self, audit: &mut Audit, catalog: &Catalog) -> Result<(), Error> {
        let place = self.path.display().to_string();
        if !self.run.has_passed() {
            tell(&format!("warning: {place} is of a run that failed. The exit status follows the findings alone."));
        }
        audit::apply_verified(audit, self.package.as_deref(), &self.run, catalog)
            .map_err(|message| Error::Config { place, message })
    }
}

pub fn read_report(path: &Path) -> Result<Verification, Error> {
    let (file, text) = config::read(path)?;
    parse(&text).map_err(|message| Error::Config { place: file.shown, message })
}

fn parse(text: &str) -> Result<Verification, String> {
    let foreign = |cause| format!("it is no JSON report of `verify`: {cause}. Write one with `verify --format json`.");
    let document: Value = serde_json::from_str(text).map_err(foreign)?;
    if let Some(version) = document["schema_version"].as_u64().filter(|&version| version > SCHEMA_VERSION.into()) {
        return Err(format!("its `schema_version` is {version}, which takes a newer {}.", env!("CARGO_PKG_NAME")));
    }
    let run: Verification = serde_json::from_value(document).map_err(foreign)?;
    match &run.incomplete {
        Some(_) => Err("its run was interrupted or not authorised. Run `verify` again.".to_owned()),
        None => Ok(run),
    }
}
