//! Follows an enum through a function that maps it to strings, so that a call does not have them all:
//!
//! ```text
//! fn as_str(&self) -> &str { match self { Method::List => "tools/list", Method::Ping => "ping" } }
//! Method::Ping.as_str()      is "ping" alone
//! ```
//!
//! Such a function is a *selector*. Each member of the enum carries the arm that it selects, and a call takes the
//! strings of the arms that reach it.

use rustc_hash::FxHashSet;

use super::edges::{Edge, Flow};
use super::library::Libraries;
use super::program::{Deferred, Program};
use super::sets::{Packed, SetId};
use crate::syntax::{Kind, Node, Slot};

/// What an arm gives: its expression, or what it returns.
fn arm_result(arm: Node) -> Option<Node> {
    let mut result = arm.child(Slot::Body)?;
    while matches!(result.kind(), Kind::Block | Kind::Suite | Kind::Return) {
        result = result.children().last()?;
    }
    Some(result)
}

/// The members that an arm names: `Method::A` and `Method::B` for `Method::A | Method::B(_)`.
fn named_members(arm: Node) -> Vec<Node> {
    let (mut patterns, mut members): (Vec<_>, _) = (arm.all(Slot::Target).collect(), Vec::new());
    while let Some(pattern) = patterns.pop() {
        match pattern.kind() {
            Kind::Or => patterns.extend(pattern.children()),
            Kind::Call | Kind::Record => patterns.extend(pattern.child(Slot::Callee)),
            Kind::Member | Kind::Name => members.push(pattern),
            _ => {}
        }
    }
    members
}

impl<'a> Program<'a> {
    /// Notes a function if it is a selector: its body is a `match` from members to strings.
    pub(super) fn find_selector(&mut self, function: Node<'a>, libraries: &impl Libraries) {
        let Some(mut choice) = function.child(Slot::Body) else { return };
        while matches!(choice.kind(), Kind::Block | Kind::Suite | Kind::Return) {
            let mut statements = choice.children();
            let (Some(only), None) = (statements.next(), statements.next()) else { return };
            choice = only;
        }
        if choice.kind() != Kind::Match || function.kind() != Kind::Function {
            return;
        }
        let is_constant = |result: Node| match result.kind() {
            Kind::Name | Kind::Member => result.name().starts_with(char::is_uppercase),
            _ => result.subtree().take(4).any(|part| part.kind() == Kind::String && libraries.is_notable(part.name())),
        };
        let member = choice.all(Slot::Item).flat_map(named_members).find(|member| member.kind() == Kind::Member);
        if let Some(member) = member.filter(|_| choice.all(Slot::Item).filter_map(arm_result).any(is_constant)) {
            self.selectors.insert(SetId::of(function), choice);
            self.connect_children(member, Slot::Object, Edge::Enumerate(SetId::of(choice)));
        }
    }

    /// Gives each member of an enum the arms of a `match` that name it, or else the arms that name no member.
    pub(super) fn mark_members(&mut self, enumeration: Node<'a>, choice: Node<'a>) {
        let mut named = FxHashSet::default();
        let mut defaults = Vec::new();
        for arm in choice.all(Slot::Item) {
            let members = named_members(arm);
            if members.iter().all(|member| member.name() == "_") {
                defaults.push(arm);
            }
            for member in members {
                self.mark_member(enumeration, member.name(), arm);
                if arm.child(Slot::Condition).is_none() {
                    named.insert(member.name());
                }
            }
        }
        let members = enumeration.children().filter(|member| member.kind() == Kind::Binding);
        for member in members.filter_map(|it| it.child(Slot::Target)).filter(|it| !named.contains(it.name())) {
            for &arm in &defaults {
                self.mark_member(enumeration, member.name(), arm);
            }
        }
    }

    fn mark_member(&mut self, enumeration: Node<'a>, name: &'a str, arm: Node<'a>) {
        if self.scopes.declaration(enumeration, name).is_some() {
            let member = self.graph.field(enumeration, name);
            self.graph.add(member, Packed::Arm(arm.id() as u32));
        }
    }

    pub(super) fn call_selector(&mut self, call: Node<'a>, function: Node<'a>, choice: Node<'a>) {
        let subject = match choice.child(Slot::Value) {
            Some(this) if this.kind() == Kind::This && call.passes_receiver_to(function) => call.positional().next(),
            Some(this) if this.kind() == Kind::This => call.receiver(),
            Some(name) if name.kind() == Kind::Name => {
                let parameter = self.scopes.lookup(name).and_then(|(_, declared)| declared.parent());
                let bound = self.invocations.between(call, function).flat_map(|it| self.bind_arguments(it));
                let mut arguments = bound.map(|(argument, _)| argument);
                arguments.find(|argument| Some(argument.target) == parameter).map(|argument| argument.value)
            }
            _ => None,
        };
        let subject = subject.or(choice.child(Slot::Value)).unwrap_or(choice);
        self.graph.connect(SetId::of(subject), Edge::Select { call: SetId::of(call), choice: SetId::of(choice) });
        self.deferred.push(Deferred::Selection { call, choice, subject });
    }

    pub(super) fn select_arm(&mut self, call: SetId, choice: SetId, arm: Node<'a>) {
        if arm.parent().map(SetId::of) != Some(choice) {
            return;
        }
        let returns = arm.subtree().filter(|node| node.kind() == Kind::Return && node.function() == arm.function());
        for result in arm.all(Slot::Body).chain(returns.filter_map(|it| it.child(Slot::Value))) {
            self.graph.flow(SetId::of(result), Flow::Literal, call);
        }
    }

    /// Where no member is seen to reach a selector, as when it is parsed from input, any arm may run.
    pub(super) fn select_any_arm(&mut self, call: Node<'a>, choice: Node<'a>, subject: Node<'a>) {
        let is_selected = |arm: Node| self.graph.contains(SetId::of(subject), Packed::Arm(arm.id() as u32));
        if !choice.all(Slot::Item).any(is_selected) {
            for arm in choice.all(Slot::Item) {
                self.select_arm(SetId::of(call), SetId::of(choice), arm);
            }
        }
    }
}
