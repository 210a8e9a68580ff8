//! Finds where a handler or a router is called, or given to code that will call it.
//!
//! ```text
//! serve(req, res)     handler.fetch(request)     this.serve(req, res)     app.use("/mcp", router)
//! ```

use crate::analysis::Taint;
use crate::facts::code::Code;
use crate::syntax::{Kind, Node, Slot};

/// Those among the places that the value with this taint gets to, in source order.
pub fn serving_uses<'a>(code: Code<'_, 'a>, taint: &Taint<'a>) -> Vec<Node<'a>> {
    let names = &code.catalog.spellings;
    let serves = |read: &Node<'a>| {
        // `handler.fetch` serves requests, and `handler.notify` does not.
        let is_part = read.child(Slot::Object).is_some_and(|owner| taint.distance(owner).is_some());
        if is_part && !names.serving_methods.has(read.name()) {
            return false;
        }
        let method = read.parent_as(Slot::Object).filter(|method| names.serving_methods.has(method.name()));
        let value = read.parent_as(Slot::Value).filter(|it| it.kind() == Kind::Entry).unwrap_or(*read);
        match value.parent_as(Slot::Argument) {
            // The taint follows it into the project's own function, unless that is a wrapper.
            Some(call) => code.program.callees(call).next().is_none() || call.slot() == Slot::Argument,
            None => is_called(method.unwrap_or(*read)),
        }
    };
    let mut uses: Vec<_> = taint.nodes().filter(serves).chain(called_fields(code, taint)).collect();
    uses.sort();
    uses.dedup();
    uses
}

fn is_called(callee: Node) -> bool {
    callee.parent_as(Slot::Callee).is_some_and(|call| call.child(Slot::Argument).is_some())
}

/// To the taint, `this.serve(req)` is a method call and no read of a field.
fn called_fields<'a>(code: Code<'_, 'a>, taint: &Taint<'a>) -> Vec<Node<'a>> {
    let owners = taint.nodes().filter_map(|value| value.parent_as(Slot::Value));
    let fields: Vec<_> = owners.map(|owner| owner.child(Slot::Target).unwrap_or(owner).name()).collect();
    let calls = code.program.calls().filter(|call| call.receiver().is_some() && fields.contains(&call.head_name()));
    let callees = calls.filter_map(|call| call.child(Slot::Callee));
    callees.filter(|&it| code.program.sources(it).iter().any(|&source| taint.distance(source).is_some())).collect()
}
