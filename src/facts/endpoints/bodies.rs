//! Finds the calls that are handed a request whose body has been read.
//!
//! ```text
//! await request.json();          handler.fetch(request)
//! for await (const c of req) ... serve(req, res)
//! req.on("data", keep);          serve(req, res)
//! ```

use super::passing::Targets;
use super::ways::{Way, Ways};
use crate::analysis::{Following, Taint, exits};
use crate::facts::code::Code;
use crate::facts::hit::Hit;
use crate::facts::store::Store;
use crate::syntax::{Kind, Node, Slot};

/// Those of `takers` whose first argument is such a request.
pub fn drained<'a>(code: Code<'_, 'a>, store: &Store<'a>, takers: &[&Hit<'a>]) -> Vec<Hit<'a>> {
    let mut ways = Ways::new(code, store);
    let mut found = Vec::new();
    for &taker in takers {
        let Some(request) = taker.node.positional().next().map(variable_of) else { continue };
        let origins = code.tracker.origins(request);
        let parameters = origins.into_iter().filter(|it| it.parent().is_some_and(|it| it.kind() == Kind::Parameter));
        let taint = code.tracker.follow(parameters, Following::Value);
        // `request = new Request(url, { body })` is another one.
        if !is_original(&taint, request) {
            continue;
        }
        let readers = Targets::new(code, taint.nodes().filter(|&it| is_original(&taint, it) && reads_body(code, it)));
        if ways.to(taker.node).iter().any(|way| !readers.on(way, |site| is_turned_aside(way, site)).is_empty()) {
            found.push(taker.clone());
        }
    }
    found
}

/// The `c` of `c.req.raw`.
fn variable_of(value: Node) -> Node {
    std::iter::successors(Some(value), |it| it.child(Slot::Object)).last().unwrap_or(value)
}

/// Whether a node is the request itself, and no clone.
fn is_original<'a>(taint: &Taint<'a>, node: Node<'a>) -> bool {
    taint.distance(node).is_some() && taint.flow_to(node).iter().all(|step| step.kind() != Kind::Call)
}

fn reads_body<'a>(code: Code<'_, 'a>, request: Node<'a>) -> bool {
    let readers = &code.catalog.spellings.body_readers;
    let whole = std::iter::successors(Some(request), |it| it.parent_as(Slot::Object)).last().unwrap_or(request);
    match (whole.slot(), whole.parent()) {
        (Slot::Each, _) => whole == request,
        // `text(req)`
        (Slot::Argument, Some(call)) => whole == request && call.receiver().is_none() && readers.has(call.head_name()),
        (Slot::Callee, Some(call)) => match call.positional().next() {
            Some(event) => event.kind() == Kind::String && event.name() == "data" && call.positional().count() == 2,
            None => readers.has(whole.name()),
        },
        _ => false,
    }
}

/// Whether a place is in a branch that answers the request itself.
fn is_turned_aside<'a>(way: &Way<'a>, site: Node<'a>) -> bool {
    let is_side = |it: &Node| matches!(it.slot(), Slot::Then | Slot::Else) || it.kind() == Kind::Arm;
    site.function().is_some_and(|function| way.trail.contains(&function))
        && site.upward().take_while(|it| !way.trail.contains(it)).filter(is_side).any(exits)
}
