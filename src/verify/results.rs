//! Collects what each check found, and gives it its status.

use std::collections::BTreeMap;

use super::secrets::Secrets;
use super::spec::{CheckSpec, SPEC};
use crate::model::wording::excerpt;
use crate::model::{Check, CheckStatus, Era, Problem, Transport};

const MAX_PROBLEMS: usize = 50;
/// Of a sentence, a request or a reply in a report.
const MAX_CHARACTERS: usize = 2000;

#[derive(Default)]
struct Entry {
    passed: Option<String>,
    skipped: Option<String>,
    problems: Vec<Problem>,
    /// Failures that are notes if the server turns out to be dual, each with the reason.
    unless_dual: Vec<(Problem, &'static str)>,
}

#[derive(Default)]
pub struct Results(BTreeMap<&'static str, Entry>);

/// A problem that belongs to no single request.
pub fn problem(status: CheckStatus, detail: String) -> Problem {
    Problem { status, detail, request: None, reply: None, stderr: None }
}

impl Results {
    fn entry(&mut self, id: &'static str) -> &mut Entry {
        debug_assert!(SPEC.checks.iter().any(|check| check.id == id), "there is no check {id}");
        self.0.entry(id).or_default()
    }

    /// Says that the check was made. A problem outweighs this, whenever it is added.
    pub fn pass(&mut self, id: &'static str, detail: impl Into<String>) {
        self.entry(id).passed = Some(detail.into());
    }

    /// Says why the check may not have been made. The first reason stands, and anything else outweighs it.
    pub fn skip(&mut self, id: &'static str, reason: &str) {
        self.entry(id).skipped.get_or_insert_with(|| reason.to_owned());
    }

    pub fn add(&mut self, id: &'static str, problem: Problem) {
        let problems = &mut self.entry(id).problems;
        let alike = problems.iter().filter(|earlier| earlier.status == problem.status);
        if alike.clone().all(|earlier| earlier.detail != problem.detail) {
            match alike.count() {
                ..MAX_PROBLEMS => problems.push(problem),
                MAX_PROBLEMS => problems.push(self::problem(problem.status, "More are not listed.".to_owned())),
                _ => {}
            }
        }
    }

    pub fn add_unless_dual(&mut self, id: &'static str, problem: Problem, reason: &'static str) {
        self.entry(id).unless_dual.push((problem, reason));
    }

    /// Comes once the era is known.
    pub fn resolve(&mut self, era: Era) {
        for entry in self.0.values_mut() {
            for (mut problem, reason) in entry.unless_dual.drain(..) {
                if era == Era::Dual {
                    (problem.status, problem.detail) = (CheckStatus::Note, format!("{} {reason}", problem.detail));
                }
                entry.problems.push(problem);
            }
        }
    }

    /// `unreached` is why a check has no entry.
    pub fn finish(
        mut self,
        transport: Transport,
        unreached: &str,
        allowed: &[String],
        secrets: &Secrets,
    ) -> Vec<Check> {
        // Credentials go first, since a cut could leave half of one.
        let shown = |text: &mut String| *text = excerpt(&secrets.redact(text), 0, MAX_CHARACTERS);
        let check = |spec: &CheckSpec| {
            let Entry { passed, skipped, mut problems, .. } = self.0.remove(spec.id.as_str()).unwrap_or_default();
            problems.sort_by_key(|problem| problem.status);
            for Problem { detail, request, reply, .. } in &mut problems {
                [Some(detail), request.as_mut(), reply.as_mut()].into_iter().flatten().for_each(shown);
            }
            let (status, mut detail) = match (problems.first(), passed) {
                (Some(worst), _) => {
                    let alike = problems.iter().filter(|problem| problem.status == worst.status);
                    let sentences: Vec<_> = alike.map(|problem| problem.detail.as_str()).collect();
                    let stderr = problems.iter().find_map(|problem| problem.stderr.as_ref());
                    let said = stderr.map(|text| format!(" Its standard error ends: {text}")).unwrap_or_default();
                    (worst.status, sentences.join(" ") + &said)
                }
                (None, Some(passed)) => (CheckStatus::Pass, passed),
                (None, None) => (CheckStatus::Skipped, skipped.unwrap_or_else(|| unreached.to_owned())),
            };
            if problems.is_empty() {
                shown(&mut detail);
            }
            let allowed = status == CheckStatus::Fail && allowed.contains(&spec.id);
            let advice = |text: &str| (!problems.is_empty()).then(|| text.to_owned());
            Check {
                id: spec.id.clone(),
                item: spec.item.clone(),
                title: spec.title.clone(),
                status: if allowed { CheckStatus::Note } else { status },
                detail,
                allowed,
                required: advice(&spec.required),
                fix: advice(&spec.fix),
                link: advice(&format!("{}{}", SPEC.specification, spec.page)),
                problems,
            }
        };
        SPEC.checks_on(transport).map(check).collect()
    }
}
