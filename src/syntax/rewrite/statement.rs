//! Adds a Python statement after another.

use super::splice::{Splice, around, first_line, is_repeatable, line_break};
use crate::syntax::tree::{Kind, Node, Slot};

/// Follows a call, awaited on lines of its own, with an awaited call of `callee` that has the same arguments.
pub fn follow_with_call(call: Node, callee: &str, repeatable: &[String]) -> Option<Splice> {
    call.parent_as(Slot::Statement).filter(|outer| outer.kind() == Kind::Suite)?;
    let (before, after) = around(call);
    let before = before.trim_end_matches(' ').strip_suffix("await")?;
    let rest_of_line = first_line(after);
    let ends_line = rest_of_line.trim().is_empty() || rest_of_line.trim_start().starts_with('#');
    let is_continued = before.trim_end().ends_with(['\\', '(']);
    let arguments = &call.root().text()[call.child(Slot::Callee)?.span().end..call.span().end];
    let can_repeat = call.all(Slot::Argument).all(|argument| is_repeatable(argument, repeatable));
    if !ends_line || is_continued || !can_repeat || !arguments.starts_with('(') || arguments.contains("await") {
        return None;
    }
    let statement = format!("{}await {callee}{arguments}", line_break(before)?);
    Some(Splice::insert(call.span().end + rest_of_line.len(), statement))
}
