//! Gives a type to receivers of unknown kind that take calls which only an SDK's objects have.

use rustc_hash::FxHashMap;

use super::members::Members;
use super::symbols::Symbols;
use crate::analysis::{Program, Value};
use crate::catalog::Catalog;
use crate::syntax::{Kind, Node, Slot};

/// Whether nothing is known of a value, or only an interface that the project declares.
fn is_unknown<'a>(program: &Program<'a>, receiver: Node<'a>) -> bool {
    let has_code = |class: Node| class.children().any(|member| member.child(Slot::Body).is_some());
    program.values(receiver).all(|value| match value {
        Value::Object(object) => object.kind() == Kind::List || object.kind() == Kind::Class && !has_code(object),
        _ => false,
    })
}

pub fn guess_receivers(program: &mut Program, symbols: &mut Symbols, catalog: &Catalog, members: &Members) {
    // rmcp gives `()` the methods of a client's handler.
    let unit_type = |node: Node| {
        let is_unit = node.kind() == Kind::List && node.slot() == Slot::Object && node.children().next().is_none();
        let mut packages = members.sdks_at(node).iter().filter(|_| is_unit);
        packages.find_map(|&package| Some((package, catalog.lineage(package).find_map(|sdk| sdk.unit.as_ref())?)))
    };
    let receivers = program.calls().filter_map(Node::receiver);
    let units: Vec<_> = receivers.filter_map(|node| Some((node, unit_type(node)?))).collect();
    for (node, (package, name)) in units {
        program.assume(node, symbols.symbol(Some(package), format!("${name}"), false));
    }
    program.solve(symbols);

    let mut types = FxHashMap::default();
    for (member, packages) in members.sdks.iter().enumerate() {
        for &package in packages {
            for (name, methods) in catalog.lineage(package).flat_map(|sdk| &sdk.guess) {
                for method in methods {
                    types.entry((member, method.as_str())).or_insert((package, name));
                }
            }
        }
    }
    let mut guesses = Vec::new();
    for call in program.calls() {
        if let Some(receiver) = call.receiver()
            && let Some(&guess) = types.get(&(members.loaded.member_of(call), call.head_name()))
            && is_unknown(program, receiver)
            && program.callees(call).next().is_none()
        {
            guesses.push((receiver, guess));
        }
    }
    for (receiver, (package, name)) in guesses {
        program.assume_upstream(receiver, symbols.symbol(Some(package), format!("${name}"), true), false);
    }
    program.solve(symbols);
}
