//! Follows a legacy call with its modern counterpart.

use rustc_hash::FxHashMap;

use super::mentions::mentions;
use crate::audit::analysis::Analysis;
use crate::catalog::AddCall;
use crate::facts::Hit;
use crate::syntax::rewrite::{self, Splice};
use crate::syntax::{Kind, Node, Slot};

/// For each function and case, whether all its calls there can have a counterpart.
pub type Paired<'a> = FxHashMap<(Node<'a>, usize), bool>;

/// Each call is checked against its whole function, so a vast one is left to be edited by hand.
const MAX_FUNCTION_NODES: usize = 5_000;

/// One counterpart makes every such finding of its function `compat`, so either all get theirs or none does.
pub fn add_counterpart<'a>(
    spec: &AddCall,
    hit: &Hit<'a>,
    analysis: &Analysis<'_, 'a>,
    paired: &mut Paired<'a>,
) -> Option<Splice> {
    let function = hit.node.function().filter(|function| function.ids().len() <= MAX_FUNCTION_NODES)?;
    let case = hit.outcome.row?;
    let all_can =
        || analysis.store.within(case.yields[0], function).all(|call| counterpart(spec, call, analysis).is_some());
    paired.entry((function, case.id)).or_insert_with(all_can).then(|| counterpart(spec, hit.node, analysis))?
}

fn counterpart<'a>(spec: &AddCall, call: Node<'a>, analysis: &Analysis<'_, 'a>) -> Option<Splice> {
    let (method, function) = (spec.to.get(call.head_name())?, call.function()?);
    // A notice to any other session is one of many, and listeners must hear it once.
    let owner = |part: &Node<'a>| part.child(Slot::Object).filter(|_| part.kind() == Kind::Member);
    let context = std::iter::successors(call.receiver(), owner).last().filter(|it| it.kind() == Kind::Name)?;
    let declares = |node: &Node| node.kind() == Kind::Declare && node.name() == context.name();
    let [declared] = function.subtree().filter(declares).collect::<Vec<_>>()[..] else { return None };
    let annotation = declared.parent().filter(|outer| outer.kind() == Kind::Parameter)?.child(Slot::Type)?;
    let class = annotation.child(Slot::Object).filter(|_| annotation.kind() == Kind::Index).unwrap_or(annotation);
    let mut conditions = function.subtree().filter(|node| matches!(node.slot(), Slot::Condition | Slot::Each));
    let is_for_some = conditions.any(|test| test < call && mentions(test, &spec.unless_tested));
    if is_for_some || spec.on.iter().all(|&fact| analysis.store.at(fact, class).is_none()) {
        return None;
    }
    rewrite::follow_with_call(call, &format!("{}.{method}", context.name()), &spec.repeatable)
}
