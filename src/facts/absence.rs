//! Finds the code that fails when a value is missing, whatever it wants the value for.
//!
//! ```text
//! log(ctx.sessionId!.slice(0, 8))        headers["mcp-session-id"]        headers.get(name).unwrap()
//! ```

use std::collections::BTreeSet;

use super::code::Code;
use crate::analysis::{Following, Guards, Signs};
use crate::syntax::{Kind, Node, Slot};

/// The places that throw if `read` finds nothing. `tests` are the other reads of the same value, which may guard them.
pub fn failures<'a>(code: Code<'_, 'a>, read: Node<'a>, tests: &BTreeSet<Node<'a>>) -> Vec<Node<'a>> {
    let has_default = read.positional().nth(1).is_some_and(|default| default.kind() != Kind::Null);
    if has_default && code.catalog.idioms.lookups.has_method(read) {
        return Vec::new();
    }
    let taint = code.tracker.follow([read], Following::Derived);
    let tests = tests.iter().copied().chain(taint.nodes()).collect();
    let mut presence = Guards::new(code.program, Signs { tests, ..Signs::default() });
    let demands = taint.nodes().filter(|&node| is_demanded(code, node) || node == read && read.throws_without_key());
    let mut may_be_missing = |node: Node<'a>| {
        let way = taint.flow_to(node);
        way.iter().all(|&step| presence.of(step).is_none()) && !is_filled_in(code, &way)
    };
    demands.filter(|&node| may_be_missing(node)).collect()
}

fn is_demanded(code: Code, value: Node) -> bool {
    let method = value.parent_as(Slot::Object).filter(|member| member.slot() == Slot::Callee);
    let measure = value.parent_as(Slot::Argument).filter(|call| code.catalog.spellings.sizes.has_call(*call));
    value.throws_if_null()
        || measure.is_some()
        || method.is_some_and(|method| code.catalog.idioms.demands.has(method.name()))
}

/// Whether what comes out at the end of a way is there even if the value at its start is not.
fn is_filled_in<'a>(code: Code<'_, 'a>, way: &[Node<'a>]) -> bool {
    let idioms = &code.catalog.idioms;
    way.iter().zip(way.iter().skip(1)).any(|(&from, &to)| match to.kind() {
        // `id ?? "none"`
        Kind::Or => from.later().any(|other| other.kind() != Kind::Null),
        Kind::Template => true,
        Kind::Call if to.receiver() == Some(from) => {
            idioms.defaults.has_method(to) || idioms.lazy_defaults.has_method(to)
        }
        // `String(id)`
        Kind::Call => to.all(Slot::Argument).any(|it| it.unnamed() == from) && code.program.targets(to).is_empty(),
        // `Some(id) => ...`
        Kind::Declare => to.slot() == Slot::Argument,
        // The closure of `id.map(|id| ...)` runs only with a value, and its result is missing as `id` is.
        Kind::Parameter => {
            let mapping = from.parent_as(Slot::Object).and_then(Node::parent);
            mapping.is_some_and(|call| !way.contains(&call)) || to.child(Slot::Value).is_some()
        }
        Kind::Name => is_set_between(code, from, to),
        _ => false,
    })
}

/// Whether a variable may get another value before it is read, as by `if id is None: id = "-"`.
fn is_set_between<'a>(code: Code<'_, 'a>, earlier: Node<'a>, read: Node<'a>) -> bool {
    let is_between = |value: &Node<'a>| earlier.statement().ids().end <= value.id() && *value < read;
    code.program.definitions(read).iter().any(is_between)
}
