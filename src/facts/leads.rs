//! The look-alikes that hold for the leads of every rule.

use super::code::Code;
use super::logs::is_logged;
use crate::analysis::Value;
use crate::syntax::{Node, Slot};

/// Whether a name is another library's, as a chat API's `createMessage`, or stands in a log line.
/// A library that is given an SDK's object may well use it: `bridge::request_sampling(&ctx)`.
pub fn is_look_alike<'a>(code: Code<'_, 'a>, node: Node<'a>) -> bool {
    let mut values = code.program.values(node.child(Slot::Callee).unwrap_or(node)).peekable();
    let is_given_sdk = node.all(Slot::Argument).any(|argument| code.program.symbols(argument).next().is_some());
    values.peek().is_some() && values.all(|value| value == Value::Foreign) && !is_given_sdk || is_logged(code, node)
}
