//! The look-alikes that hold for the leads of every rule.

use super::code::Code;
use super::logs::is_logged;
use crate::analysis::Value;
use crate::syntax::{Node, Slot};

/// Whether a name is another library's, as a chat API's `createMessage`, or stands in a log line.
pub fn is_look_alike<'a>(code: Code<'_, 'a>, node: Node<'a>) -> bool {
    let mut values = code.program.values(node.child(Slot::Callee).unwrap_or(node)).peekable();
    values.peek().is_some() && values.all(|value| value == Value::Foreign) || is_logged(code, node)
}
