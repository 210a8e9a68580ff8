//! Gives an origin to receivers of unknown kind that take calls which only an SDK's objects have.

use rustc_hash::FxHashMap;

use super::{Catalog, Members, Symbols};
use crate::analysis::{Program, Value};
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
    let mut origins = FxHashMap::default();
    for (member, &package) in members.sdks.iter().enumerate().flat_map(|(at, sdks)| sdks.iter().map(move |it| (at, it)))
    {
        for (origin, methods) in catalog.lineage(package).flat_map(|sdk| &sdk.guess) {
            for method in methods {
                origins.entry((member, method.as_str())).or_insert((package, origin));
            }
        }
    }
    let unit = members
        .sdks
        .iter()
        .flatten()
        .find_map(|&package| Some((package, catalog.lineage(package).find_map(|sdk| sdk.unit.as_ref())?)));
    if let Some((package, origin)) = unit {
        let is_unit =
            |node: &Node| node.kind() == Kind::List && node.slot() == Slot::Object && node.children().next().is_none();
        let units: Vec<_> =
            program.nodes().filter(is_unit).filter(|&node| members.sdks_at(node).contains(&package)).collect();
        units
            .into_iter()
            .for_each(|node| program.assume(node, symbols.symbol(Some(package), format!("${origin}"), false)));
        program.solve(symbols);
    }
    let calls = program.calls();
    let guess =
        |call| Some((Node::receiver(call)?, origins.get(&(members.loaded.member_of(call), call.head_name()))?, call));
    let guesses: Vec<_> = calls
        .filter_map(guess)
        .filter(|&(receiver, _, call)| is_unknown(program, receiver) && program.callees(call).next().is_none())
        .collect();
    for (receiver, &(package, origin), _) in guesses {
        program.assume_upstream(receiver, symbols.symbol(Some(package), format!("${origin}"), true), false);
    }
    program.solve(symbols);
}
