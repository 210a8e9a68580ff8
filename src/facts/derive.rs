//! The facts that no model yields: the engine derives them, each when a row first asks for it.

use super::code::Code;
use super::hit::Hit;
use super::sources::{self, Tainted};
use super::state::{factory, keyed, process};
use super::store::Store;
use super::{routes, wrappers};
use crate::catalog::{Fact, FactKind};

pub fn hits<'a>(fact: Fact, code: Code<'_, 'a>, store: &Store<'a>, tainted: Option<&Tainted<'a>>) -> Vec<Hit<'a>> {
    let of = |fact| store.hits(fact).collect::<Vec<_>>();
    let findings = of(FactKind::Finds.of(fact.subject));
    match (fact.kind, fact.subject) {
        (FactKind::Routes, _) => routes::for_get(code, &of(Fact::GET_METHOD)),
        (FactKind::KeyedBy, type_name) => keyed::containers(code, type_name, tainted),
        (FactKind::Reads, _) => tainted.map_or(Vec::new(), |tainted| sources::reads(code, tainted)),
        (FactKind::Holds, type_name) => keyed::of_values(code, type_name),
        (FactKind::Keeps, "per-process") => process::state(code, &of(Fact::HANDLER)),
        (FactKind::Keeps, "per-factory") => factory::state(code, &of(Fact::FACTORY), &of(Fact::HANDLER)),
        (FactKind::Keeps, _) => factory::connected_state(code, &of(Fact::SESSION_CONNECTED), &of(Fact::HANDLER)),
        _ if findings.is_empty() => Vec::new(),
        (FactKind::Calls, _) => wrappers::callers(code, &findings, 0),
        (FactKind::Reaches, _) => wrappers::callers(code, &findings, usize::MAX),
        (FactKind::RegisteredBy, _) => wrappers::delegates(code, &findings).registered,
        (FactKind::CalledBy, _) => wrappers::delegates(code, &findings).called,
        _ => Vec::new(),
    }
}
