//! The look-alikes that hold for the leads of every rule.

use super::code::Code;
use super::hit::Hit;
use super::logs::is_logged;
use crate::analysis::Value;
use crate::syntax::{Kind, Slot};

/// Whether a name is another library's, as a chat API's `createMessage`, or stands in a log line.
pub fn is_look_alike<'a>(code: Code<'_, 'a>, hit: &Hit<'a>) -> bool {
    let name = hit.node.child(Slot::Callee).unwrap_or(hit.node);
    let is_foreign = || {
        let mut values = code.program.values(name).peekable();
        values.peek().is_some() && values.all(|value| value == Value::Foreign)
    };
    // What a library does with the session id is what `loses` is about.
    hit.package.is_none() && hit.detail.is_empty() && is_foreign()
        || hit.node.kind() != Kind::Call && is_logged(code, hit.node)
}
