//! The facts that no model yields: the engine derives them, each when a row first asks for it.

use super::code::Code;
use super::endpoints::{bodies, preceding, routing};
use super::handlers::Handlers;
use super::hit::Hit;
use super::sources::{self, Tainted};
use super::state::{factory, handles, keyed, legacy, process, shared};
use super::store::Store;
use super::{eras, fallbacks, idle, routes, wrappers};
use crate::catalog::{Fact, FactKind};

pub fn hits<'a>(fact: Fact, code: Code<'_, 'a>, store: &Store<'a>, tainted: Option<&Tainted<'a>>) -> Vec<Hit<'a>> {
    let of = |fact| store.hits(fact).collect::<Vec<_>>();
    let findings = of(FactKind::Finds.of(fact.subject));
    let marked = of(FactKind::Marks.of(fact.subject));
    let handlers = || Handlers::new(code, &of(Fact::HANDLER));
    match (fact.kind, fact.subject) {
        (FactKind::Routes, "GET") => routes::for_get(code, &of(Fact::GET_METHOD)),
        (FactKind::Routes, "by-test") => routing::find(code, store).tests,
        (FactKind::Routes, "only-legacy") => routing::find(code, store).unreached,
        (FactKind::Routes, _) => routing::find(code, store).routes,
        (FactKind::Fallback, "taken") => fallbacks::taken(code, store),
        (FactKind::Fallback, _) => fallbacks::missed(code, store),
        (FactKind::Loses, _) => tainted.map_or(Vec::new(), |tainted| sources::losses(code, tainted)),
        (FactKind::KeyedBy, type_name) => keyed::containers(code, type_name, tainted),
        (FactKind::Reads, _) => tainted.map_or(Vec::new(), |tainted| sources::reads(code, tainted)),
        (FactKind::Holds, type_name) => keyed::of_values(code, type_name),
        (FactKind::Keeps, "per-process") => process::state(code, &of(Fact::HANDLER)),
        (FactKind::Keeps, "per-factory") => factory::state(code, &of(Fact::FACTORY), &of(Fact::HANDLER)),
        (FactKind::Keeps, "shared-server") => {
            shared::servers(code, &of(Fact::FRESH_FACTORY), &of(FactKind::Plays.of("server")))
        }
        (FactKind::Keeps, "for-legacy") => legacy::state(code, &mut eras::guards(code.program, store), &handlers()),
        (FactKind::Keeps, "guessable-keys") => {
            handles::guessable(code, &handlers(), &of(Fact::WEAK_VALUE), &of(Fact::STRONG_VALUE))
        }
        (FactKind::Keeps, _) => factory::connected_state(code, &of(Fact::SESSION_CONNECTED), &of(Fact::HANDLER)),
        (kind, _) if kind.is_about_mark() && marked.is_empty() => Vec::new(),
        (FactKind::LegacyOnly, _) => eras::legacy_only(code, store, &marked),
        (FactKind::Follows, _) => preceding::follows(code, store, &marked),
        (FactKind::Skips, _) => preceding::skips(code, store, &marked),
        (FactKind::Drained, _) => bodies::drained(code, store, &marked),
        (FactKind::Idle, _) => idle::find(code, store, &marked),
        (FactKind::RunByHandler, _) => {
            let handlers = handlers();
            marked.into_iter().filter(|hit| handlers.run(hit.node)).cloned().collect()
        }
        _ if findings.is_empty() => Vec::new(),
        (FactKind::Calls, _) => wrappers::callers(code, &findings, 0),
        (FactKind::Reaches, _) => wrappers::callers(code, &findings, usize::MAX),
        (FactKind::RegisteredBy, _) => wrappers::delegates(code, &findings).registered,
        (FactKind::CalledBy, _) => wrappers::delegates(code, &findings).called,
        _ => Vec::new(),
    }
}
