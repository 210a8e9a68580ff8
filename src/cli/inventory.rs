//! The `inventory` command: an audit, and a dry run of `fix --upgrade` to size each package's work.

use clap::{Args, ColorChoice};

use super::error::Error;
use super::outcome::Outcome;
use super::reports::ReportArgs;
use super::selection::{Plan, Selection};
use super::stderr::warn;
use super::verified::Verified;
use crate::catalog::Catalog;
use crate::fix::{self, Unit};
use crate::model::{Audit, Phase};
use crate::report::{self, InventoryFormat};

#[derive(Debug, Args)]
pub struct Inventory {
    #[command(flatten)]
    selection: Selection,

    #[command(flatten)]
    reports: ReportArgs<InventoryFormat>,

    #[command(flatten)]
    verified: Verified,
}

impl Inventory {
    pub(super) fn run(self, color: ColorChoice) -> Result<Outcome, Error> {
        let reports = self.reports.plan()?;
        let plan = self.selection.plan()?;
        let audit = self.verified.audit(&plan)?;
        let catalog = Catalog::builtin();
        let units = try_ports(plan, &audit)?;
        let findings = audit.findings_by_package();
        let efforts = audit.packages.iter().map(|package| {
            let own = findings.get(&*package.id).map_or(&[][..], Vec::as_slice);
            fix::effort(package, own, &units, &catalog.plan)
        });
        let efforts: Vec<_> = efforts.collect();
        warn(&audit);
        reports.write(color, |format, look| report::render_inventory(format, &audit, &efforts, catalog, look))?;
        Ok(Outcome::Passed)
    }
}

/// A port reads every file, tests too, so it takes an audit of its own.
fn try_ports(mut plan: Plan, audit: &Audit) -> Result<Vec<Unit>, Error> {
    let mut tasks = audit.packages.iter().flat_map(|package| &package.plan.tasks);
    if !tasks.any(|task| matches!(task.phase, Phase::Upgrade | Phase::EntryPoint)) {
        return Ok(Vec::new());
    }
    plan.options.allows_breaking = true;
    plan.options.is_upgrade = true;
    plan.options.progress = Default::default();
    fix::plan_upgrade(plan.audit()?.ports, &plan.options.walk.paths).map_err(Error::Fix)
}
