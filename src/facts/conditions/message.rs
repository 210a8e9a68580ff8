//! Follows a hit forward into the message that it becomes part of, up to the calls that send it.
//!
//! ```text
//! request("tools/call", params)            the hit is a method's name
//! body = {"method": method, ...}           it is in this record, under `method`
//! post(url, json=body, headers=headers)    and is sent together with these headers
//! ```
//!
//! Each message is followed by itself, so what a shared helper adds counts for all, and what one caller adds for no other.

use rustc_hash::FxHashSet;

use super::branches::{is_for_other_methods, may_follow};
use super::fields::{Fields, MAX_STEPS, declared_by};
use super::frames::Place;
use crate::analysis::field_read;
use crate::catalog::words::letters;
use crate::facts::code::Code;
use crate::facts::hit::Hit;
use crate::syntax::{Kind, Node, Slot};

/// An expression that holds the hit's value.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Holder<'a> {
    place: Place<'a>,
    /// False once the value is a field or an item of something else.
    is_whole: bool,
}

impl<'a> Holder<'a> {
    fn at(self, node: Node<'a>) -> Self {
        Self { place: self.place.at(node), ..self }
    }
}

pub struct Message<'c, 'p, 'a> {
    code: Code<'p, 'a>,
    method: Option<&'static str>,
    pending: Vec<Holder<'a>>,
    seen: FxHashSet<Holder<'a>>,
    pub fields: Fields<'c, 'p, 'a>,
    /// The keys that the hit's own value is put under, in [`letters`].
    keys: FxHashSet<String>,
    /// Whether that value is returned to a framework, or to whoever imports the code.
    pub is_returned: bool,
    /// Whether it gets to code that may add to it and cannot be followed, as the reader of a queue.
    pub escapes: bool,
    /// The calls of libraries that it is given to.
    pub sinks: Vec<Node<'a>>,
}

impl<'c, 'p, 'a> Message<'c, 'p, 'a> {
    /// `under` are the keys below which fields are collected. A hit at a key stands for the record that has it.
    pub fn of(code: Code<'p, 'a>, hit: &Hit<'a>, under: &'c [String]) -> Self {
        let mut message = Self::without_fields(code, hit, under);
        message.fields.solve();
        message
    }

    /// Only where the message goes, which is far less work than what it has.
    pub fn without_fields(code: Code<'p, 'a>, hit: &Hit<'a>, under: &'c [String]) -> Self {
        let method = code.catalog.methods.named(&hit.detail);
        let start = match hit.node.kind() {
            Kind::Entry => hit.node.parent(),
            _ if hit.node.slot() == Slot::Target => hit.node.child(Slot::Object),
            _ => hit.node.parent_as(Slot::Callee),
        };
        let node = start.unwrap_or(hit.node);
        let is_record = start.is_some()
            || matches!(node.kind(), Kind::Record)
            || hit.positions.is_none() && node.kind() == Kind::Call;
        let place = Place { node, depth: if is_record { under.len() } else { 0 }, stack: None };
        let mut message = Self {
            code,
            method,
            pending: Vec::new(),
            seen: FxHashSet::default(),
            fields: Fields::new(code, under, method, place.depth),
            keys: FxHashSet::default(),
            is_returned: false,
            escapes: false,
            sinks: Vec::new(),
        };
        let holder = Holder { place, is_whole: true };
        match node.kind() {
            Kind::Call if is_record => {
                message.fields.add_library_call(place, None);
                message.push(holder);
            }
            Kind::Record => {
                message.fields.add_record(place, None);
                message.push(holder);
            }
            _ if is_record => message.store_in(holder),
            _ => message.push(holder),
        }
        message.solve();
        message
    }

    pub fn is_under(&self, key: &str) -> bool {
        self.keys.contains(&letters(key))
    }

    fn push(&mut self, holder: Holder<'a>) {
        if self.seen.insert(holder) {
            self.pending.push(holder);
        }
    }

    fn solve(&mut self) {
        while let Some(holder) = self.pending.pop() {
            if self.seen.len() > MAX_STEPS {
                self.code.program.note_bound(true);
                self.escapes = true;
                break;
            }
            if !self.method.is_some_and(|method| is_for_other_methods(self.code, holder.place.node, method)) {
                self.fields.add_changes(holder.place);
                self.step(holder);
            }
        }
    }

    fn step(&mut self, holder: Holder<'a>) {
        let node = holder.place.node;
        let Some(outer) = node.parent() else { return };
        match (outer.kind(), node.slot()) {
            _ if outer.kind() == Kind::Record || is_union(outer) => {
                self.fields.add_record(holder.place.at(outer), Some(node));
                self.push(holder.at(outer));
            }
            (Kind::Or | Kind::And | Kind::Template, _)
            | (Kind::Cast | Kind::Block | Kind::Spread, Slot::Value)
            | (Kind::Branch, Slot::Then | Slot::Else)
            | (Kind::Arm, Slot::Body)
            | (Kind::Match, Slot::Item) => self.push(holder.at(outer)),
            (Kind::List, _) => self.push(Holder { is_whole: false, ..holder.at(outer) }),
            (Kind::Entry, Slot::Value) => self.entry(holder, outer),
            (Kind::Binding | Kind::Match, Slot::Value) => {
                for declared in declared_by(outer) {
                    self.assign(holder, declared);
                }
            }
            (Kind::Assign, Slot::Value) => self.assignment(holder, outer),
            (Kind::Return | Kind::Yield, Slot::Value) => self.leave(holder, outer.function()),
            (Kind::Function | Kind::Getter, Slot::Body) => self.leave(holder, Some(outer)),
            (Kind::Member | Kind::Index, Slot::Object) => self.access(holder, outer),
            (Kind::Call, Slot::Argument) => self.argument(holder, outer),
            _ => {}
        }
    }

    /// The holder of a record that has this one under a key.
    fn wrapped(&mut self, holder: Holder<'a>, key: &str, node: Node<'a>) -> Holder<'a> {
        if holder.is_whole {
            self.keys.insert(letters(key));
        }
        let below = self.fields.depth_below(key);
        self.fields.reach(below.unwrap_or(0));
        Holder { place: Place { node, depth: below.map_or(0, |depth| depth - 1), ..holder.place }, is_whole: false }
    }

    fn entry(&mut self, holder: Holder<'a>, entry: Node<'a>) {
        let is_named_argument = entry.parent_as(Slot::Argument).is_some_and(|call| self.enter(holder, call));
        if self.fields.is_flattened(entry) {
            self.push(holder.at(entry));
        } else if !is_named_argument {
            let outer = self.wrapped(holder, entry.name(), entry);
            self.push(outer);
        }
    }

    fn assign(&mut self, holder: Holder<'a>, variable: Node<'a>) {
        let program = self.code.program;
        for &name in program.declaration(variable).map_or(&[][..], |declared| program.uses(declared)) {
            if may_follow(holder.place.node, name) {
                self.push(holder.at(name));
            }
        }
    }

    fn assignment(&mut self, holder: Holder<'a>, assignment: Node<'a>) {
        let Some(target) = assignment.child(Slot::Target) else { return };
        match target.child(Slot::Object) {
            Some(object) => self.store(holder, object, target.child(Slot::Key).unwrap_or(target).name()),
            None => self.assign(holder, target),
        }
    }

    /// `object[key] = value`. Under any other key than a message's it is only kept, as in `pending[id] = request`.
    fn store(&mut self, holder: Holder<'a>, object: Node<'a>, key: &str) {
        if self.fields.depth_below(key).is_some() || self.code.catalog.idioms.method_keys.has(key) {
            let outer = self.wrapped(holder, key, object);
            self.store_in(outer);
        }
    }

    /// Goes on from a variable that has been written through.
    fn store_in(&mut self, object: Holder<'a>) {
        self.fields.add_value(object.place);
        match self.code.program.declaration(object.place.node) {
            Some(declared) => self.assign(object, declared),
            None => self.escapes = true,
        }
    }

    fn leave(&mut self, holder: Holder<'a>, function: Option<Node<'a>>) {
        let (program, Some(function)) = (self.code.program, function) else { return };
        if let Some(frame) = self.fields.frames.of(function, holder.place.stack) {
            return self
                .push(Holder { place: Place { node: frame.call, stack: frame.caller, ..holder.place }, ..holder });
        }
        for &node in program.callers(function) {
            self.push(Holder { place: Place { node, stack: None, ..holder.place }, ..holder });
        }
        if !program.callers(function).is_empty() {
            return;
        }
        let is_own = |call: Node<'a>| !program.targets(call).is_empty() || program.functions(call).next().is_some();
        let mut names =
            program.references(function).iter().copied().chain(function.name().is_empty().then_some(function));
        let is_kept = names.any(|name| name.parent_as(Slot::Argument).is_none_or(is_own));
        match function.parent_as(Slot::Argument).filter(|&call| call != call.statement() || call.slot() == Slot::Value)
        {
            // `items.map(|item| json!({..}))`
            Some(call) if !is_kept => self.push(holder.at(call)),
            _ if is_kept || function.all(Slot::Decorator).any(is_own) => self.escapes = true,
            _ => self.is_returned |= holder.is_whole,
        }
    }

    fn access(&mut self, holder: Holder<'a>, access: Node<'a>) {
        let (program, idioms) = (self.code.program, &self.code.catalog.idioms);
        let Some(call) = access.parent_as(Slot::Callee) else {
            if idioms.same_fields.has(access.name()) {
                self.push(holder.at(access));
            }
            return;
        };
        if field_read(program, call).is_some() || idioms.membership.has_method(call) {
            return;
        }
        // `result.map(stamp)` and `result.then((value) => ..)`
        let given: Vec<_> = call.positional().flat_map(|argument| program.functions(argument)).collect();
        if idioms.mappers.has_method(call) && !given.is_empty() {
            for function in given {
                let stack = self.fields.frames.enter(call, function, holder.place.stack);
                let first = function.child(Slot::Parameter).into_iter().flat_map(declared_by);
                for &node in first.flat_map(|declared| program.uses(declared)) {
                    self.push(Holder { place: Place { node, stack, ..holder.place }, ..holder });
                }
            }
            return;
        }
        for function in program.targets(call) {
            let stack = self.fields.frames.enter(call, function, holder.place.stack);
            for node in function.subtree().filter(|node| node.kind() == Kind::This) {
                self.push(Holder { place: Place { node, stack, ..holder.place }, ..holder });
            }
        }
        self.sinks.push(call);
        if !idioms.untainted.has_method(call) {
            self.push(holder.at(call));
        }
    }

    /// Follows an argument into the project's functions that a call runs. False if there are none.
    fn enter(&mut self, holder: Holder<'a>, call: Node<'a>) -> bool {
        let program = self.code.program;
        if program.targets(call).is_empty() {
            return false;
        }
        for place in self.fields.parameter_uses(holder.place) {
            self.push(Holder { place, ..holder });
        }
        true
    }

    fn argument(&mut self, holder: Holder<'a>, call: Node<'a>) {
        let (program, catalog, node) = (self.code.program, self.code.catalog, holder.place.node);
        let idioms = &catalog.idioms;
        if self.enter(holder, call) || idioms.is_about_failure(call) {
            return;
        }
        // The constructor that a dataclass implies.
        if let Some(bound) = program.arguments(call).into_iter().find(|bound| bound.value == node)
            && !bound.target.name().starts_with(|first: char| first.is_ascii_digit())
            && bound.target.kind() == Kind::Declare
        {
            let outer = self.wrapped(holder, bound.target.name(), call);
            self.fields.add_record(outer.place, Some(node));
            return self.push(outer);
        }
        match (call.receiver(), call.positional().collect::<Vec<_>>().as_slice()) {
            (Some(object), &[key, value]) if idioms.keyed_writes.has_method(call) && value == node => {
                let name = program.sources(key).first().map_or("", |source| source.name());
                return self.store(holder, object, name);
            }
            (Some(object), _) if idioms.merges.has_method(call) => return self.store_in(holder.at(object)),
            (Some(_), [_]) if idioms.keyed_writes.has_method(call) || idioms.unkeyed_writes.has_method(call) => {
                self.escapes = true;
            }
            _ => self.escapes |= self.is_unresolved(call),
        }
        self.sinks.push(call);
        if catalog.spellings.prose_calls.has_call(call) {
            return;
        }
        self.fields.add_library_call(holder.place.at(call), Some(node));
        self.fields.add_changes(holder.place.at(call));
        if !idioms.untainted.has_call(call) {
            self.push(holder.at(call));
        }
    }

    /// Whether a call that leads nowhere may still run the project's code: `this.stamp(result)`, `onReply(result)`.
    fn is_unresolved(&self, call: Node<'a>) -> bool {
        let program = self.code.program;
        let Some(callee) = call.child(Slot::Callee) else { return false };
        let is_own = match call.receiver() {
            Some(receiver) => matches!(receiver.kind(), Kind::This | Kind::Super),
            None => program.declaration(callee).is_some_and(|declared| declared.kind() == Kind::Declare),
        };
        is_own && !self.fields.is_foreign(callee) && program.constructed(call).is_empty()
    }
}

/// Whether a node is Python's `a | b`, which has the fields of both, and not `a or b`.
fn is_union(node: Node) -> bool {
    let mut sides = node.children();
    let between =
        sides.next().zip(sides.next()).and_then(|(a, b)| node.root().text().get(a.span().end..b.span().start));
    node.kind() == Kind::Or && between.is_some_and(|operator| operator.matches('|').count() == 1)
}
