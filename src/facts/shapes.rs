//! Questions about the syntax around a node that need no resolved values.

use crate::analysis::Idioms;
use crate::syntax::{Kind, Node, Slot};

/// The largest expression that has the node's own value: `Some("a" | "b")`, `"a".into()`.
pub fn whole<'a>(idioms: &Idioms, node: Node<'a>) -> Node<'a> {
    let wider = |inner: &Node<'a>| {
        let outer = inner.parent()?;
        match (outer.kind(), inner.slot()) {
            (Kind::Or, _) | (Kind::Cast | Kind::Block, Slot::Value) | (Kind::Branch, Slot::Then | Slot::Else) => {
                Some(outer)
            }
            (Kind::Member, Slot::Object) if idioms.same.has(outer.name()) => {
                outer.parent_as(Slot::Callee).or(Some(outer))
            }
            (Kind::Call, Slot::Argument)
                if idioms.wrappers.has_call(outer) && outer.positional().take(2).count() == 1 =>
            {
                Some(outer)
            }
            _ => None,
        }
    };
    std::iter::successors(Some(node), wider).last().unwrap_or(node)
}

/// Whether what looks like a call takes a value apart, as in `Some(Request::Ping(_)) => ...`.
pub fn is_pattern(call: Node) -> bool {
    let nests =
        |inner: &Node| inner.parent().is_some_and(|outer| matches!(outer.kind(), Kind::Call | Kind::Or | Kind::List));
    let whole = call.upward().take(8).find(|inner| !nests(inner)).unwrap_or(call);
    let owner = whole.parent().map(Node::kind);
    whole.slot() == Slot::Target && matches!(owner, Some(Kind::Arm | Kind::Binding))
}

/// The one expression that an arm or a block amounts to, or else the code itself.
pub fn result_of(code: Node) -> Node {
    let mut result = code.child(Slot::Body).filter(|_| code.kind() == Kind::Arm).unwrap_or(code);
    while matches!(result.kind(), Kind::Block | Kind::Suite | Kind::Return) && result.children().count() == 1 {
        result = result.children().next().unwrap_or(result);
    }
    result
}

/// Whether a name is in the type of a parameter or of the result of a function with a body.
pub fn is_in_signature(node: Node) -> bool {
    let annotation = node.upward().find(|part| !matches!(part.slot(), Slot::Key | Slot::Item));
    let owner = annotation.and_then(|whole| whole.parent_as(Slot::Type));
    let function = owner.and_then(|owner| if owner.kind() == Kind::Parameter { owner.parent() } else { Some(owner) });
    function.is_some_and(|it| it.kind().is_function() && it.child(Slot::Body).is_some())
}

/// The whole pattern of the arm that a node is part of.
pub fn arm_pattern(part: Node) -> Option<Node> {
    let mut parts = part.upward().take_while(|it| {
        matches!(it.kind(), Kind::Entry | Kind::Record | Kind::Call | Kind::List | Kind::Or | Kind::Other)
    });
    parts.find(|part| part.parent_as(Slot::Target).is_some_and(|outer| outer.kind() == Kind::Arm))
}
