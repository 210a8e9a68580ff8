//! Widens a test for one value into a test for either of two.

use std::ops::Range;

use super::splice::{Splice, around, is_repeatable, line_break};
use crate::project::Language;
use crate::syntax::tree::{Comparison, Kind, Node, Slot};

/// Lets the arm, comparison or searched list that `value` stands in also take `other`, which is source text.
pub fn also_accept(language: Language, value: Node, other: &str, repeatable: &[String]) -> Option<Splice> {
    let outer = value.parent()?;
    let after_value = |text| Some(Splice::insert(value.span().end, text));
    let (before, after) = around(value);
    if language == Language::TypeScript && value.slot() == Slot::Target && outer.kind() == Kind::Arm {
        let before = before.trim_end().strip_suffix("case").filter(|_| after.starts_with(':'))?;
        return after_value(format!(":{}case {other}", line_break(before).as_deref().unwrap_or(" ")));
    }
    if language != Language::TypeScript && is_in_pattern(language, value) {
        // `@` and `&` bind tighter than `|`.
        return after_value(format!(" | {other}")).filter(|_| !before.trim_end().ends_with(['@', '&']));
    }
    if outer.kind() == Kind::List {
        let is_searched = outer.slot() == Slot::Object || outer.parent_as(Slot::Right).is_some_and(is_membership);
        let is_bare = outer.span().start + 1 == value.span().start || before.trim_end().ends_with([',', '[', '{']);
        let ends_item = after.trim_start().starts_with([',', ']', ')', '}']);
        return after_value(format!(", {other}")).filter(|_| is_searched && is_bare && ends_item);
    }
    // Rust compares `Some(code)`.
    let side = value.parent_as(Slot::Argument).filter(|_| language == Language::Rust).unwrap_or(value);
    let test = side.parent()?;
    let is_equal = match test.kind() {
        Kind::Compare(Comparison::Equal) => true,
        Kind::Compare(Comparison::NotEqual) => false,
        _ => return None,
    };
    match language {
        Language::Python => as_membership(test, value, other, is_equal),
        _ if test.children().all(|side| is_repeatable(side, repeatable)) => {
            repeated(language, test, value, other, is_equal)
        }
        _ => None,
    }
}

fn is_membership(test: Node) -> bool {
    matches!(test.kind(), Kind::Compare(Comparison::In | Comparison::NotIn))
}

fn is_in_pattern(language: Language, value: Node) -> bool {
    let nests = |outer: Node| matches!(outer.kind(), Kind::Or | Kind::List | Kind::Call | Kind::Record | Kind::Entry);
    let whole = value.upward().find(|node| !node.parent().is_some_and(nests)).unwrap_or(value);
    let is_in_matches = language == Language::Rust && whole.parent_as(Slot::Right).is_some_and(is_membership);
    is_in_matches || whole.parent_as(Slot::Target).is_some_and(|outer| outer.kind() == Kind::Arm)
}

/// Python's `a == b` as `a in (b, c)`, which binds alike and evaluates `a` once.
fn as_membership(test: Node, value: Node, other: &str, is_equal: bool) -> Option<Splice> {
    let (left, right) = (test.child(Slot::Left)?, test.child(Slot::Right)?);
    let operator = test.root().text()[left.span().end..right.span().start].trim_matches(' ');
    if !matches!(operator, "==" | "!=") || test.span() != (left.span().start..right.span().end) {
        return None;
    }
    let subject = if left == value { right } else { left };
    let operator = if is_equal { "in" } else { "not in" };
    Some(Splice { bytes: test.span(), text: format!("{} {operator} ({}, {other})", subject.text(), value.text()) })
}

/// `a == b` as `a == b || a == c`, and `a != b` as `a != b && a != c`.
fn repeated(language: Language, test: Node, value: Node, other: &str, is_equal: bool) -> Option<Splice> {
    let bytes = if language == Language::Rust { rust_extent(test)? } else { test.span() };
    let file = test.root().text();
    let second = [&file[bytes.start..value.span().start], other, &file[value.span().end..bytes.end]].concat();
    let both = format!("{} {} {second}", &file[bytes.clone()], if is_equal { "||" } else { "&&" });
    let is_enclosed = file[..bytes.start].ends_with('(') && file[bytes.end..].starts_with(')');
    if is_enclosed || takes_logic(test, is_equal) {
        return Some(Splice { bytes, text: both });
    }
    // Without semicolons, a line that opens with a parenthesis calls the line above.
    let opens_statement = language == Language::TypeScript && test.statement().span().start == bytes.start;
    (!opens_statement).then(|| Splice { bytes, text: format!("({both})") })
}

/// Whether `||`, or else `&&`, can stand in a test's place without parentheses.
fn takes_logic(test: Node, is_or: bool) -> bool {
    test.parent().is_some_and(|outer| match outer.kind() {
        Kind::And => !is_or,
        // `??` may not be mixed with either.
        Kind::Or => outer.text().contains("||") && !outer.text().contains("??"),
        Kind::Branch | Kind::Return | Kind::Binding | Kind::Assign | Kind::Entry | Kind::Function | Kind::Block => true,
        _ => matches!(test.slot(), Slot::Argument | Slot::Condition | Slot::Body),
    })
}

/// All of a Rust comparison. Its node leaves out the `*`, `&`, `?`, casts and parentheses at either end.
fn rust_extent(test: Node) -> Option<Range<usize>> {
    let (before, after) = around(test);
    let before = before.trim_end_matches('*');
    let after = after.lines().map(str::trim_start).find(|line| !line.is_empty() && !line.starts_with("//"))?;
    let mut depth = 0_usize;
    for letter in test.text().chars() {
        depth = if letter == ')' { depth.checked_sub(1)? } else { depth + usize::from(letter == '(') };
    }
    let starts = before.ends_with([' ', '\t', '\n', '(']) && !before.trim_end().ends_with(['*', '-']);
    let ends = [")", "{", "}", "&&", "||", ";", ",", "=>"].iter().any(|token| after.starts_with(token));
    (depth == 0 && starts && ends).then(|| before.len()..test.span().end)
}
