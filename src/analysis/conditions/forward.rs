//! From a test to the code that it selects.
//!
//! ```text
//! if (req.method !== "GET") return refuse(res);
//! stream(req, res);                                  selected by the test's being false
//! ```

use rustc_hash::FxHashSet;

use super::exits::exits;
use crate::analysis::program::Program;
use crate::syntax::{Comparison, Kind, Node, Slot};

/// That a test has an outcome.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Assumption<'a> {
    test: Node<'a>,
    outcome: bool,
    /// False if it has that outcome for other reasons too, as `a || b` has for `a`.
    is_only_reason: bool,
}

impl<'a> Program<'a> {
    /// The code that runs when the operands of a comparison or a membership test are alike, in source order.
    pub fn selected_by(&self, test: Node<'a>) -> Vec<Node<'a>> {
        let outcome = !matches!(test.kind(), Kind::Compare(Comparison::NotEqual | Comparison::NotIn));
        self.run_if(test, outcome)
    }

    /// The code that runs when a test has an outcome, in source order.
    pub fn run_if(&self, test: Node<'a>, outcome: bool) -> Vec<Node<'a>> {
        self.code_under_all(test, outcome, |_| true)
    }

    /// Of that code, what runs for no other reason: not the body of `if (test || other)`.
    pub fn run_only_if(&self, test: Node<'a>, outcome: bool) -> Vec<Node<'a>> {
        self.code_under_all(test, outcome, |assumption| assumption.is_only_reason)
    }

    fn code_under_all(&self, test: Node<'a>, outcome: bool, counts: impl Fn(Assumption) -> bool) -> Vec<Node<'a>> {
        let (mut pending, mut seen) = (vec![Assumption { test, outcome, is_only_reason: true }], FxHashSet::default());
        let mut selected = Vec::new();
        while let Some(assumption) = pending.pop() {
            if counts(assumption) && seen.insert(assumption) {
                selected.extend(code_under(assumption));
                pending.extend(self.consequences(assumption));
            }
        }
        selected.sort();
        selected.dedup();
        selected
    }

    /// The larger tests, the flags and the calls of a predicate whose outcome follows.
    fn consequences(&self, assumption: Assumption<'a>) -> Vec<Assumption<'a>> {
        let Assumption { test, outcome, is_only_reason } = assumption;
        let Some(outer) = test.parent() else { return Vec::new() };
        let same = |test: Node<'a>| Assumption { test, ..assumption };
        let of_calls = |function: Node<'a>| self.callers(function).iter().copied().map(same).collect();
        match (outer.kind(), test.slot()) {
            (Kind::Not, _) => vec![Assumption { outcome: !outcome, ..same(outer) }],
            (Kind::And | Kind::Or, _) => {
                let is_narrowed = outcome == (outer.kind() == Kind::And);
                vec![Assumption { is_only_reason: is_only_reason && is_narrowed, ..same(outer) }]
            }
            (Kind::Cast | Kind::Block, Slot::Value) => vec![same(outer)],
            (Kind::Binding | Kind::Assign, Slot::Value) => {
                let flag = outer.child(Slot::Target).and_then(|name| self.declaration(name));
                flag.map_or(Vec::new(), |flag| self.uses(flag).iter().copied().map(same).collect())
            }
            (Kind::Return, Slot::Value) => outer.function().map_or(Vec::new(), of_calls),
            (Kind::Function, Slot::Body) => of_calls(outer),
            _ => Vec::new(),
        }
    }
}

/// The code that the test itself stands before.
fn code_under(Assumption { test, outcome, is_only_reason }: Assumption) -> Vec<Node> {
    let Some(outer) = test.parent_as(Slot::Condition) else { return Vec::new() };
    if outer.kind() == Kind::Arm {
        return Vec::from_iter(outer.child(Slot::Body).filter(|_| outcome));
    }
    let (own, other) = if outcome { (Slot::Then, Slot::Else) } else { (Slot::Else, Slot::Then) };
    let mut code = Vec::from_iter(outer.child(own));
    // After `if (verb !== "GET" && verb !== "POST") return;` the rest is for both verbs, and selected by neither.
    if is_only_reason && outer.child(other).is_some_and(exits) && outer == outer.statement() {
        code.extend(outer.later());
    }
    code
}
