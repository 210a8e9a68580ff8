//! How far a value that comes with a request, such as a header, is checked.
//!
//! ```text
//! if (decode(req.get("Mcp-Name")) !== params.name) refuse()      compared
//! if (!req.get("Mcp-Name")) refuse()                             ignored: any name will do
//! schema.validate(req.get("Mcp-Name"), body)                     unknown
//! ```

use super::code::Code;
use super::hit::Hit;
use super::literals::Literals;
use super::logs::is_logged;
use super::lookups::Lookups;
use crate::analysis::{Following, Taint};
use crate::catalog::words::is_capitals;
use crate::syntax::{Comparison, Kind, Node, Slot};

/// Of several uses, the greatest counts.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Check {
    /// It is at most logged, or required to be there.
    Ignored,
    Unknown,
    /// It is compared with a value that is no constant, and more than a log line depends on that.
    Compared,
}

/// A hit at a literal stands for the value that is looked up under it, and one at a name for that name's own.
pub fn of<'p, 'a>(code: Code<'p, 'a>, literals: &Literals<'p, 'a>, hit: &Hit<'a>) -> Check {
    let lookups = match hit.positions {
        Some(_) => Lookups::of(code, literals, hit.node),
        None => Lookups { values: [hit.node].into(), ..Lookups::default() },
    };
    if lookups.is_empty() {
        return if is_logged(code, hit.node) { Check::Ignored } else { Check::Unknown };
    }
    let uses = Uses { code, taint: code.tracker.follow(lookups.values, Following::Derived) };
    let is_own = |&node: &Node<'a>| uses.taint.flow_to(node).iter().all(|step| !lookups.other_calls.contains(step));
    uses.taint.holders().filter(is_own).map(|node| uses.at(node)).max().unwrap_or(Check::Ignored)
}

struct Uses<'p, 'a> {
    code: Code<'p, 'a>,
    taint: Taint<'a>,
}

impl<'a> Uses<'_, 'a> {
    /// What the code around one holder of the value does with it. Where it only passes it on, the next holder tells.
    fn at(&self, node: Node<'a>) -> Check {
        let is_declared = matches!(node.kind(), Kind::Declare | Kind::Parameter | Kind::Entry | Kind::Function);
        let Some(outer) = node.parent().filter(|_| !is_declared) else { return Check::Ignored };
        // A record may be compared by another of its fields.
        let is_value = self.taint.distance(node).is_some();
        if let Some((test, other)) = self.comparison(node).filter(|_| is_value || node.kind() == Kind::List) {
            return self.compared(test, other);
        }
        let is_harmless =
            is_logged(self.code, node) && !self.is_in_test(node) || is_value && self.passes_on(node, outer);
        if is_harmless { Check::Ignored } else { Check::Unknown }
    }

    /// `assert(matches(name))` is no log line.
    fn is_in_test(&self, node: Node<'a>) -> bool {
        node.statement().subtree().any(|part| matches!(part.kind(), Kind::Compare(_)))
    }

    /// The test and the other side of `a == b`, `a.eq(b)` or `compare_digest(a, b)`.
    fn comparison(&self, side: Node<'a>) -> Option<(Node<'a>, Node<'a>)> {
        let outer = side.parent()?;
        if matches!(outer.kind(), Kind::Compare(Comparison::Equal | Comparison::NotEqual))
            || matches!(outer.kind(), Kind::Compare(Comparison::In | Comparison::NotIn))
                && outer.child(Slot::Right).is_some_and(|list| list.kind() == Kind::List)
        {
            return Some((outer, outer.children().find(|&other| other != side)?));
        }
        let call = side.parent_as(Slot::Argument).or_else(|| side.method_call())?;
        let is_library = self.code.program.targets(call).is_empty();
        let other = call.positional().chain(call.receiver()).find(|&other| other != side)?;
        (is_library && self.code.catalog.spellings.comparisons.has_call(call)).then_some((call, other))
    }

    fn compared(&self, test: Node<'a>, other: Node<'a>) -> Check {
        let parts = if other.kind() == Kind::List { other.children().collect() } else { vec![other] };
        let is_nothing = |it: &Node| it.kind() == Kind::Null || it.kind() == Kind::String && it.name().is_empty();
        if parts.iter().all(is_nothing) || self.only_warns(test) {
            Check::Ignored
        } else if parts.iter().all(|&part| self.is_constant(part)) {
            Check::Unknown
        } else {
            Check::Compared
        }
    }

    /// `"search"`, `Some("search")` and `SEARCH`.
    fn is_constant(&self, value: Node<'a>) -> bool {
        match value.kind() {
            Kind::String | Kind::Null => true,
            Kind::Name | Kind::Member => is_capitals(value.name()),
            Kind::Call if self.code.catalog.idioms.wrappers.has_call(value) => {
                value.positional().all(|inner| self.is_constant(inner))
            }
            _ => false,
        }
    }

    /// `if (name !== params.name) log.warn(..)`, and nothing else.
    fn only_warns(&self, test: Node<'a>) -> bool {
        let Code { program, catalog, .. } = self.code;
        let is_operator = |outer: &Node| matches!(outer.kind(), Kind::Not | Kind::And | Kind::Or);
        let whole = test.upward().skip(1).take_while(is_operator).last().unwrap_or(test);
        let branch = whole.parent_as(Slot::Condition).filter(|it| it.child(Slot::Else).is_none());
        let Some(body) = branch.and_then(|branch| branch.child(Slot::Then)) else { return false };
        // `error(res, 400)` and `res.error(400)` may well refuse.
        let is_log_line = |call: Node<'a>| {
            let is_given = |object| program.upstream(object).iter().any(|it| it.kind() == Kind::Parameter);
            call.kind() == Kind::Call
                && catalog.spellings.prose_calls.has_call(call)
                && !catalog.idioms.is_about_failure(call)
                && program.targets(call).is_empty()
                && !call.receiver().is_some_and(|object| object.kind() == Kind::This || is_given(object))
        };
        match body.kind() {
            Kind::Block | Kind::Suite => body.children().next().is_some() && body.children().all(is_log_line),
            _ => is_log_line(body),
        }
    }

    /// Whether what stands around the value is followed further, or only asks if the value is there.
    fn passes_on(&self, node: Node<'a>, outer: Node<'a>) -> bool {
        let Code { program, catalog, .. } = self.code;
        let idioms = &catalog.idioms;
        let is_followed = |next: Node<'a>| self.taint.distance(next).is_some();
        let is_local = |target: Node<'a>| program.declaration(target).is_some_and(|it| it.function().is_some());
        match (outer.kind(), node.slot()) {
            (Kind::Not | Kind::And, _) | (Kind::Branch, Slot::Condition) => true,
            (Kind::Block | Kind::Suite, Slot::Statement) => true,
            (Kind::Binding, Slot::Value) => outer.all(Slot::Target).all(only_names),
            (Kind::Assign, Slot::Value) => outer.all(Slot::Target).all(is_local),
            (Kind::Match, Slot::Value) => outer.all(Slot::Item).flat_map(|arm| arm.all(Slot::Target)).all(only_names),
            (Kind::Arm, Slot::Body) => true,
            (Kind::Return | Kind::Function, _) => {
                let function = outer.upward().find(|it| it.kind().is_function());
                let is_mapper = |function: Node<'a>| function.parent_as(Slot::Argument).is_some_and(is_followed);
                function.is_some_and(|function| !program.callers(function).is_empty() || is_mapper(function))
            }
            (Kind::Member, Slot::Object) => outer.parent_as(Slot::Callee).is_some_and(|call| {
                // The closure of `name.filter(|it| ..)` is given the value, and is not followed.
                let is_plain = call.positional().flat_map(|it| program.functions(it)).all(takes_nothing);
                idioms.presence_tests.has_method(call)
                    || idioms.absence_tests.has_method(call)
                    || catalog.spellings.emptiness_tests.has_method(call)
                    || idioms.mappers.has_method(call) && (!is_plain || is_followed(call))
                    || (idioms.same.has_method(call) || idioms.defaults.has_method(call)) && is_plain
            }),
            (Kind::Call, Slot::Argument) => {
                !program.targets(outer).is_empty()
                    || idioms.truth_calls.has_call(outer)
                    || idioms.wrappers.has_call(outer) && is_followed(outer)
            }
            (Kind::Or | Kind::Cast | Kind::Block | Kind::Branch | Kind::Template, _) => is_followed(outer),
            _ => false,
        }
    }
}

/// Whether a pattern takes any value that is there, as `Some(name)` does and `Some("search")` does not.
fn only_names(pattern: Node) -> bool {
    pattern.subtree().all(|part| match part.kind() {
        Kind::String | Kind::Record | Kind::List => false,
        Kind::Name | Kind::Member | Kind::Root => part.slot() == Slot::Callee,
        _ => true,
    })
}

fn takes_nothing(function: Node) -> bool {
    function.child(Slot::Parameter).is_none()
}
