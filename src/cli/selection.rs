//! What to audit: the arguments that every auditing command shares, laid over the configuration.

use std::collections::BTreeSet;
use std::path::PathBuf;

use clap::{Args, ValueEnum};

use super::config::{self, GateConfig};
use super::error::Error;
use super::progress;
use crate::audit::{self, Options};
use crate::catalog::Catalog;
use crate::model::{Audit, Confidence};
use crate::policy::{Policy, nearest};
use crate::project::{Exclude, Walk};

#[derive(Debug, Args)]
pub struct Selection {
    /// Files and folders to audit
    #[arg(value_name = "PATH", default_value = ".")]
    paths: Vec<PathBuf>,

    /// Read this configuration, not the mcp-migration-audit.toml in or above PATH
    #[arg(long, value_name = "FILE")]
    config: Option<PathBuf>,

    /// Report only these rules; an item (2.1) or a step (2) stands for its rules
    #[arg(long, value_name = "RULE,...", value_delimiter = ',')]
    select: Vec<String>,

    /// Do not report these rules, items or steps
    #[arg(long, value_name = "RULE,...", value_delimiter = ',')]
    ignore: Vec<String>,

    /// Leave out the paths that match, as a line of .gitignore would; repeatable
    #[arg(long, value_name = "PATTERN")]
    exclude: Vec<String>,

    /// Report only findings of at least this confidence [default: medium]
    #[arg(long, value_name = "LEVEL")]
    min_confidence: Option<MinConfidence>,

    /// Also report on tests, examples and benchmarks
    #[arg(long)]
    include_tests: bool,

    /// Parse every file, to show that the keyword scan costs no finding
    #[arg(long, hide = true)]
    no_prefilter: bool,
}

#[derive(Clone, Copy, Debug, ValueEnum)]
enum MinConfidence {
    High,
    Medium,
}

/// The arguments, worked out.
#[derive(Debug)]
pub struct Plan {
    pub options: Options,
    /// One for each configuration file, and the default if some path has none.
    pub gates: Vec<GateConfig>,
}

impl Plan {
    pub fn audit(&self) -> Result<Audit, Error> {
        progress::showing(&self.options.progress, || audit::run(&self.options)).map_err(Error::Audit)
    }
}

impl Selection {
    pub fn plan(self) -> Result<Plan, Error> {
        let mut options = Options {
            walk: Walk { paths: self.paths.clone(), excludes: self.excludes() },
            include_tests: self.include_tests,
            parse_everything: self.no_prefilter,
            policy: self.policy()?,
            ..Options::default()
        };
        let files: BTreeSet<_> =
            self.paths.iter().map(|path| self.config.clone().or_else(|| config::find(path))).collect();
        let mut gates = Vec::new();
        for file in files {
            let Some(mut config) = file.map(|file| config::load(&file)).transpose()? else {
                gates.push(GateConfig::default());
                continue;
            };
            if self.config.is_some() {
                // One that was asked for governs every path, wherever it lies.
                config.settings.folder.clear();
            }
            options.walk.excludes.push(config.exclude);
            options.include_tests |= config.include_tests;
            options.policy.settings.push(config.settings);
            gates.push(config.gate);
        }
        Ok(Plan { options, gates })
    }

    fn policy(&self) -> Result<Policy, Error> {
        let min_confidence = self.min_confidence.map(|least| match least {
            MinConfidence::High => Confidence::High,
            MinConfidence::Medium => Confidence::Medium,
        });
        let (select, ignore) = (rules("--select", &self.select)?, rules("--ignore", &self.ignore)?);
        Ok(Policy { select, ignore, min_confidence, settings: Vec::new() })
    }

    /// Patterns start from the working directory, and from each audited folder outside it.
    fn excludes(&self) -> Vec<Exclude> {
        if self.exclude.is_empty() {
            return Vec::new();
        }
        let Ok(working) = std::fs::canonicalize(".") else { return Vec::new() };
        let audited = self.paths.iter().filter_map(|path| path.canonicalize().ok());
        let outside = audited.filter(|path| path.is_dir() && !path.starts_with(&working));
        let anchored = |glob: &String| glob.strip_prefix("./").map_or(glob.clone(), |rest| format!("/{rest}"));
        let globs: Vec<_> = self.exclude.iter().map(anchored).collect();
        let folders = outside.chain([working.clone()]);
        folders.map(|folder| Exclude { folder, globs: globs.clone() }).collect()
    }
}

/// The ids of the rules that some names stand for: `ping` for itself, `2.1` for that item's rules, `2` for that step's.
fn rules(flag: &str, names: &[String]) -> Result<BTreeSet<String>, Error> {
    let mut ids = BTreeSet::new();
    for name in names.iter().map(|name| name.trim()) {
        let (catalog, step) = (Catalog::builtin(), format!("{name}."));
        let named = catalog.rules.iter().filter(|it| it.id == name || it.item == name || it.item.starts_with(&step));
        let named: Vec<_> = named.map(|rule| rule.id.clone()).collect();
        if named.is_empty() {
            let message = if name.starts_with(|first: char| first.is_ascii_digit()) {
                let meant = nearest(name, catalog.rules.iter().map(|rule| &*rule.item));
                format!("`{name}` is no item or step that has rules. The nearest is `{}`.", meant.unwrap_or_default())
            } else {
                Error::unknown_rule(name, catalog).to_string()
            };
            return Err(Error::Config { place: flag.to_owned(), message });
        }
        ids.extend(named);
    }
    Ok(ids)
}
