//! Finds the code that offers a modern server again through an old copy of its SDK.
//!
//! ```text
//! impl rmcp::ServerHandler for Shop { .. }         StreamableHttpService::new(..)     for every client
//! impl rmcp_old::ServerHandler for Shop { .. }     SseServer::new(..)                 for legacy clients
//! ```
//!
//! A handler that only the old copy knows is a second server that was left behind.

use rustc_hash::FxHashSet;

use super::sdks::Sdks;
use crate::analysis::{Guards, Program, Signs};
use crate::catalog::{Catalog, FactKind};
use crate::facts::{Hit, Store, Versions};
use crate::load::Member;
use crate::model::{Generation, Role, Transport};
use crate::syntax::{Kind, Node, Slot};

/// The old copy's handlers and its HTTP transports. Empty unless the modern copy serves the same handlers over HTTP.
pub struct OldCopyLeg<'p, 'a> {
    program: &'p Program<'a>,
    code: Vec<Node<'a>>,
}

impl<'p, 'a> OldCopyLeg<'p, 'a> {
    pub fn new(program: &'p Program<'a>, store: &Store<'a>, member: &Member, sdks: &Sdks) -> Self {
        Self { program, code: code_of_leg(program, store, member, sdks) }
    }

    /// The part of the leg that holds a node, or from which alone the node is called.
    pub fn around(&self, node: Node<'a>) -> Option<Node<'a>> {
        if self.code.is_empty() {
            return None;
        }
        if self.code.contains(&node) {
            return Some(node);
        }
        let handlers = self.code.iter().map(|&code| (code, code)).collect();
        Guards::new(self.program, Signs { handlers, ..Signs::default() }).of(node)
    }
}

fn code_of_leg<'a>(program: &Program<'a>, store: &Store<'a>, member: &Member, sdks: &Sdks) -> Vec<Node<'a>> {
    let is_old = |hit: &&Hit| hit.package.is_some_and(|id| Catalog::builtin().is_old_copy(id));
    let is_modern = |hit: &&Hit| hit.package.is_some_and(|id| sdks.generation(id) == Generation::Modern);
    let own = |fact| store.hits(fact).filter(|hit| member.owns(hit.node));
    let plays = || own(FactKind::Plays.of(Role::Server.id()));
    let serves = |transport: Transport| own(FactKind::Serves.of(transport.id()));
    let blocks: Vec<_> = plays().filter(is_old).filter_map(block_around).collect();
    // A process has one stdio, so a modern peer may meet the old copy there.
    if blocks.is_empty()
        || !serves(Transport::Http).any(|hit| is_modern(&hit))
        || serves(Transport::Stdio).any(|hit| is_old(&hit))
    {
        return Vec::new();
    }
    let handlers = |block: Node<'a>| block.all(Slot::Target).flat_map(|target| program.objects(target));
    let modern_blocks: FxHashSet<_> = plays().filter(is_modern).filter_map(block_around).collect();
    let modern: FxHashSet<_> = modern_blocks.iter().copied().flat_map(handlers).collect();
    // `struct OldShop(Shop)` adapts the modern handler.
    let is_offered = |handler: Node<'a>| {
        let mut held = handler.subtree().flat_map(|part| program.objects(part));
        modern.contains(&handler) || held.any(|it| modern.contains(&it))
    };
    if !blocks.iter().all(|&block| handlers(block).any(is_offered)) {
        return Vec::new();
    }
    let uses = plays().chain(serves(Transport::Http)).chain(serves(Transport::Sse)).filter(is_old);
    uses.map(|hit| hit.node).chain(blocks.into_iter().filter(|block| !modern_blocks.contains(block))).collect()
}

fn block_around<'a>(hit: &Hit<'a>) -> Option<Node<'a>> {
    hit.node.upward().find(|outer| outer.kind() == Kind::Impl)
}
