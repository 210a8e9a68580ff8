//! Which code cannot run for one message: the other branches of a dispatch, and what is done for other methods.

use crate::facts::code::Code;
use crate::syntax::{Comparison, Kind, Node, Slot};

/// Whether `later` may run after `earlier` has, in one call of their function.
///
/// ```text
/// if a: result = {}              earlier
/// else: result["ttlMs"] = 0      cannot follow
/// ```
pub fn may_follow<'a>(earlier: Node<'a>, later: Node<'a>) -> bool {
    if earlier.function() != later.function() || earlier.function().is_none() {
        return true;
    }
    let Some(side) = earlier.upward().take_while(|outer| !outer.contains(later)).last() else { return false };
    let is_alternative = side.kind() == Kind::Arm || side.slot() == Slot::Then;
    let leaves = |block: Node| {
        matches!(block.kind(), Kind::Block | Kind::Suite | Kind::Arm)
            && block.children().any(|statement| matches!(statement.kind(), Kind::Return | Kind::Exit))
    };
    later > earlier && !is_alternative && !earlier.upward().take_while(|&outer| side.contains(outer)).any(leaves)
}

/// Whether a node stands under a test for methods that leaves this one out, as `if (method === "tools/call")` does
/// with `resources/read`.
pub fn is_for_other_methods<'a>(code: Code<'_, 'a>, node: Node<'a>, method: &str) -> bool {
    node.upward().take_while(|inner| !inner.kind().is_function()).any(|inner| {
        let Some(outer) = inner.parent() else { return false };
        let tested = match (outer.kind(), inner.slot()) {
            (Kind::Branch, Slot::Then) => outer.child(Slot::Condition).and_then(|test| passing(code, test)),
            (Kind::And, _) => inner.earlier().find_map(|test| passing(code, test)),
            // An arm before it may fall through.
            (Kind::Arm, Slot::Body) if outer.earlier().next().is_none_or(|arm| !falls_through(arm)) => {
                all_of(outer.all(Slot::Target).map(|pattern| named(code, pattern)))
            }
            _ => None,
        };
        tested.is_some_and(|methods| !methods.contains(&method))
    })
}

fn falls_through(arm: Node) -> bool {
    arm.kind() == Kind::Arm && arm.child(Slot::Body).is_none_or(|body| body.text().trim().is_empty())
}

/// The only methods for which a test is true, if that is known.
fn passing<'a>(code: Code<'_, 'a>, test: Node<'a>) -> Option<Vec<&'static str>> {
    match test.kind() {
        Kind::Compare(Comparison::Equal | Comparison::In) => test.children().find_map(|side| named(code, side)),
        Kind::Call if code.catalog.idioms.membership.has_method(test) => named(code, test.receiver()?),
        Kind::And => test.children().find_map(|part| passing(code, part)),
        Kind::Or => all_of(test.children().map(|part| passing(code, part))),
        _ => None,
    }
}

/// The methods that a string, a constant or a list of them spells. A variable that is passed in spells none.
fn named<'a>(code: Code<'_, 'a>, value: Node<'a>) -> Option<Vec<&'static str>> {
    let program = code.program;
    if program.upstream(value).iter().any(|node| node.kind() == Kind::Parameter) {
        return None;
    }
    let items = program.sources(value).into_iter().flat_map(|source| match source.kind() {
        Kind::List => source.children().flat_map(|item| program.sources(item)).collect(),
        _ => vec![source],
    });
    all_of(items.map(|item| Some(vec![code.catalog.methods.named(item.name())?])))
}

fn all_of(parts: impl Iterator<Item = Option<Vec<&'static str>>>) -> Option<Vec<&'static str>> {
    let methods = parts.collect::<Option<Vec<_>>>()?.concat();
    (!methods.is_empty()).then_some(methods)
}
