//! The checklist of a short report: the six steps once for all packages, with only what is open.

use std::collections::BTreeSet;

use super::groups::listed_under;
use super::phrases;
use crate::catalog::{Catalog, ItemSpec};
use crate::model::wording::list;
use crate::model::{Audit, Item, PackageReport, Related, Status, Transport};

pub struct Checklist<'a> {
    pub steps: Vec<OpenStep<'a>>,
    /// A sentence on the other steps.
    pub closed: Option<String>,
}

#[derive(Default)]
pub struct OpenStep<'a> {
    /// As `Step 5. Run both versions`.
    pub title: String,
    /// The items that have findings in the report.
    with_findings: BTreeSet<&'a str>,
    unchecked: BTreeSet<&'a str>,
    pub questions: Vec<Question<'a>>,
}

/// An item that is open for one reason, in one or more packages.
pub struct Question<'a> {
    pub item: &'a Item,
    /// Whether the reason is the usual instruction, which needs no question before it.
    is_plain: bool,
    packages: Vec<&'a PackageReport>,
    /// The places to look at, for each package that has some.
    pub evidence: Vec<Vec<&'a Related>>,
}

impl<'a> Checklist<'a> {
    pub fn of(audit: &'a Audit, catalog: &'a Catalog) -> Self {
        let reported: BTreeSet<_> = audit.findings.iter().map(|it| (&*it.package, listed_under(it))).collect();
        let (mut steps, mut closed) = (Vec::new(), Vec::new());
        for specs in catalog.items.chunk_by(|one, next| one.step() == next.step()) {
            let number = specs[0].step();
            let title = format!("Step {number}. {}", phrases::step_title(catalog, number));
            let mut step = OpenStep { title, ..OpenStep::default() };
            for spec in specs {
                for package in &audit.packages {
                    step.add(spec, package, reported.contains(&(&*package.id, &*spec.id)));
                }
            }
            match step.summary().is_empty() && step.questions.is_empty() {
                true => closed.push(number.to_string()),
                false => steps.push(step),
            }
        }
        let closed = match closed.len() {
            0 => None,
            1 => Some(format!("Nothing is open in step {}.", closed[0])),
            _ => Some(format!("Nothing is open in steps {}.", list(&closed))),
        };
        Self { steps, closed }
    }
}

impl<'a> OpenStep<'a> {
    fn add(&mut self, spec: &'a ItemSpec, package: &'a PackageReport, has_findings: bool) {
        let Some(item) = package.checklist.iter().find(|item| item.id == spec.id) else { return };
        let is_plain = item.reason == spec.manual || Some(&item.reason) == spec.manual_on_stdio.as_ref();
        match item.status {
            Status::Clear | Status::NotApplicable | Status::Confirmed => {}
            Status::Manual if is_plain && spec.is_about_hosting && package.transports == [Transport::Stdio] => {}
            Status::Manual if item.is_unchecked => _ = self.unchecked.insert(&item.id),
            Status::Action if has_findings && !package.has_failed_verify() => _ = self.with_findings.insert(&item.id),
            Status::Action | Status::Manual => {
                let is_same = |other: &Question| other.item.id == item.id && other.item.reason == item.reason;
                let position = self.questions.iter().position(is_same).unwrap_or_else(|| {
                    self.questions.push(Question { item, is_plain, packages: Vec::new(), evidence: Vec::new() });
                    self.questions.len() - 1
                });
                let question = &mut self.questions[position];
                question.packages.push(package);
                // Where no source code could answer the item, its evidence is only background.
                if spec.clear.is_some() && !item.evidence.is_empty() {
                    question.evidence.push(item.evidence.iter().collect());
                }
            }
        }
    }

    /// What stands beside the title, as `Findings above: 1.1 and 1.3.` Empty if there are only questions.
    pub fn summary(&self) -> String {
        let mut sentences = Vec::new();
        if !self.with_findings.is_empty() {
            sentences.push(format!("Findings above: {}.", list(&Vec::from_iter(&self.with_findings))));
        }
        if !self.unchecked.is_empty() {
            let ids = list(&Vec::from_iter(&self.unchecked));
            sentences.push(format!("Not settled, since code was unread or findings were set aside: {ids}."));
        }
        sentences.join(" ")
    }
}

impl Question<'_> {
    /// What to do, and for which of the audit's packages if not for all.
    pub fn text(&self, audit: &Audit) -> String {
        let Item { question, reason, .. } = self.item;
        let text = if self.is_plain { reason.clone() } else { format!("{question} {reason}") };
        phrases::for_packages(&text, &self.packages, &Vec::from_iter(&audit.packages))
    }
}
