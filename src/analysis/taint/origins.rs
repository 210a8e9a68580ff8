//! Walks back from a value to the variables and fields that it was read from.
//!
//! ```text
//! const id = randomUUID(); sessions.set(id, state); res.setHeader("Mcp-Session-Id", id);
//! ```
//!
//! The header makes `id` a session id everywhere, and says nothing of the other callers of `randomUUID`.

use rustc_hash::FxHashSet;

use super::fields::field_read;
use super::locals::Assignments;
use crate::analysis::program::Program;
use crate::syntax::{Kind, Node, Slot};

/// The value itself, and the expressions that are assigned to what it reads.
pub fn of<'a>(program: &Program<'a>, assignments: &mut Assignments<'a>, value: Node<'a>) -> Vec<Node<'a>> {
    let (mut found, mut seen) = (vec![value], FxHashSet::from_iter([value]));
    let mut next = 0;
    while let Some(&node) = found.get(next) {
        let earlier = given_to(program, assignments, node);
        found.extend(earlier.into_iter().filter(|&node| seen.insert(node)));
        next += 1;
    }
    found
}

fn given_to<'a>(program: &Program<'a>, assignments: &mut Assignments<'a>, node: Node<'a>) -> Vec<Node<'a>> {
    let idioms = program.idioms;
    match node.kind() {
        Kind::Name => Vec::from_iter(program.declaration(node).filter(|declared| declared.kind() == Kind::Declare)),
        Kind::Declare => {
            let writes = assignments.of(program, node).iter();
            let is_whole =
                |write: &&Node| write.all(Slot::Target).all(|it| matches!(it.kind(), Kind::Name | Kind::Declare));
            let writes = writes.filter(is_whole).filter_map(|write| write.child(Slot::Value));
            let mut values: Vec<_> = writes.collect();
            // `if let Some(id) = minted`
            let wrapper = node.parent_as(Slot::Argument).filter(|pattern| idioms.wrappers.has_call(*pattern));
            let owner = wrapper.and_then(|pattern| pattern.parent_as(Slot::Target));
            values.extend(owner.and_then(|it| it.child(Slot::Value).or_else(|| it.parent()?.child(Slot::Value))));
            if let Some(parameter) = node.parent().filter(|outer| outer.kind() == Kind::Parameter) {
                let calls = parameter.parent().into_iter().flat_map(|function| program.callers(function));
                let arguments = calls.flat_map(|&call| program.arguments(call));
                values.extend(arguments.filter(|argument| argument.target == parameter).map(|argument| argument.value));
            }
            values
        }
        Kind::Member if idioms.same_fields.has(node.name()) => Vec::from_iter(node.child(Slot::Object)),
        Kind::Member | Kind::Index if field_read(program, node).is_some() => {
            let settings = program.own_holders(node).into_iter().flat_map(|holder| program.settings(holder));
            settings.map(|setting| setting.value).collect()
        }
        Kind::Call if idioms.same.has_method(node) || idioms.defaults.has_method(node) => {
            Vec::from_iter(node.receiver())
        }
        Kind::Call if idioms.wrappers.has_call(node) => Vec::from_iter(node.positional().next()),
        Kind::Or => node.children().collect(),
        Kind::Branch => node.children().filter(|side| side.slot() != Slot::Condition).collect(),
        Kind::Cast | Kind::Block => Vec::from_iter(node.child(Slot::Value)),
        _ => Vec::new(),
    }
}
