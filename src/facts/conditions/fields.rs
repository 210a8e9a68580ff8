//! Collects the names of the fields that some values have, through spreads, constants, helpers and later assignments.
//!
//! ```text
//! meta = {**DEFAULTS, VERSION_KEY: "2026-07-28"}       the fields of `DEFAULTS`, and what `VERSION_KEY` spells
//! add_client(meta)                                     and those that this function writes
//! ```
//!
//! It looks only below the keys that it is given, such as `params` and `_meta`. A value's *depth* is 0 at the top, 1 below
//! the first of them, and so on. It errs towards finding a field, and notes where it meets a value that it cannot read.

use rustc_hash::FxHashSet;

use super::branches::is_for_other_methods;
use super::frames::{Frames, Place};
use super::omitted::Omitted;
use crate::analysis::{Passing, Value, field_read};
use crate::catalog::Catalog;
use crate::catalog::words::{has_word, is_capitals, letters};
use crate::facts::code::Code;
use crate::syntax::{Kind, Node, Slot};

/// How many steps the walk for one message may take.
pub const MAX_STEPS: usize = 20_000;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Step {
    /// What the expression is made of.
    Read,
    /// The same, for an object that need not be data, as an HTTP client with default headers.
    ReadOptions,
    /// What is written through the expression.
    Changes,
    /// The same, for an object that is no data. `client.headers.update(..)` counts, and `client.post(..)` does not.
    Settings,
}

pub struct Fields<'c, 'p, 'a> {
    code: Code<'p, 'a>,
    under: &'c [String],
    /// The method of the message, if it is known.
    method: Option<&'static str>,
    pub frames: Frames<'a>,
    /// Whether what a caller leaves out is heeded. It is not in the walks that find that out.
    heeds_omissions: bool,
    pending: Vec<(Step, Place<'a>)>,
    seen: FxHashSet<(Step, Place<'a>)>,
    /// In [`letters`].
    names: FxHashSet<String>,
    /// The greatest depth at which the code spells a value out.
    deepest: usize,
    /// The greatest depth of a value that could not be read.
    deepest_unknown: Option<usize>,
    /// The calls of libraries that built the objects which were read for their options.
    pub builders: Vec<Node<'a>>,
}

impl<'c, 'p, 'a> Fields<'c, 'p, 'a> {
    pub fn new(code: Code<'p, 'a>, under: &'c [String], method: Option<&'static str>, deepest: usize) -> Self {
        Self {
            code,
            under,
            method,
            deepest,
            frames: Frames::default(),
            heeds_omissions: true,
            pending: Vec::new(),
            seen: FxHashSet::default(),
            names: FxHashSet::default(),
            deepest_unknown: None,
            builders: Vec::new(),
        }
    }

    /// `ttlMs` is also in `ttl_ms` and in `with_ttl_ms`.
    pub fn has(&self, field: &str) -> bool {
        let field = letters(field);
        self.names.iter().any(|name| name.contains(&field))
    }

    /// Whether there can be no other fields. In `{**params, "_meta": META}` only `META` has to be known.
    pub fn is_complete(&self) -> bool {
        self.deepest_unknown.is_none_or(|depth| depth < self.deepest)
    }

    /// Asks a question about what the callers that this walk came through leave out.
    fn omits(&self, question: impl FnOnce(Omitted<'_, 'p, 'a>) -> bool) -> bool {
        let may_have = &|value, field: &str| self.may_have(value, field);
        self.heeds_omissions
            && question(Omitted { code: self.code, method: self.method, frames: &self.frames, may_have })
    }

    /// Whether a value that this walk has come to may have a field.
    fn may_have(&self, value: Place<'a>, field: &str) -> bool {
        let frames = self.frames.clone();
        let mut own = Fields { frames, heeds_omissions: false, ..Fields::new(self.code, &[], self.method, 0) };
        own.add_value(Place { depth: 0, ..value });
        own.solve();
        own.has(field) || !own.is_complete()
    }

    /// The depth of what is below a key, if the key is one to look below.
    pub fn depth_below(&self, key: &str) -> Option<usize> {
        let key = letters(key);
        self.under.iter().position(|own| letters(own) == key).map(|position| position + 1)
    }

    pub fn add_value(&mut self, place: Place<'a>) {
        self.push(Step::Read, place);
    }

    pub fn add_changes(&mut self, place: Place<'a>) {
        self.push(Step::Changes, place);
    }

    /// Notes that the code spells out a value at this depth.
    pub fn reach(&mut self, depth: usize) {
        self.deepest = self.deepest.max(depth);
    }

    /// Takes the steps that are pending.
    pub fn solve(&mut self) {
        while let Some((step, place)) = self.pending.pop() {
            if self.seen.len() > MAX_STEPS {
                self.code.program.note_bound(true);
                return self.unknown(self.under.len());
            }
            if self.method.is_some_and(|method| is_for_other_methods(self.code, place.node, method))
                || self.omits(|omitted| omitted.is_skipped(place))
            {
                continue;
            }
            match step {
                Step::Changes | Step::Settings => self.changes(step, place),
                _ => self.read(step, place),
            }
        }
    }

    fn push(&mut self, step: Step, place: Place<'a>) {
        if self.seen.insert((step, place)) {
            self.pending.push((step, place));
        }
    }

    fn unknown(&mut self, depth: usize) {
        self.deepest_unknown = self.deepest_unknown.max(Some(depth));
    }

    fn unreadable(&mut self, step: Step, place: Place<'a>) {
        if step == Step::Read {
            self.unknown(place.depth);
        }
    }

    fn read(&mut self, step: Step, place: Place<'a>) {
        let node = place.node;
        match node.kind() {
            Kind::Null | Kind::True | Kind::False | Kind::Number | Kind::Return | Kind::Exit => {}
            Kind::String => drop(self.names.insert(letters(node.name()))),
            Kind::Record => self.add_record(place, None),
            Kind::Entry => self.entry(place),
            Kind::Name | Kind::Member | Kind::Index => self.variable(step, place),
            Kind::Parameter => self.parameter(step, place),
            Kind::Call => self.call(step, place),
            // `[("Accept", accept)]` is a list of pairs.
            Kind::List if node.slot() == Slot::Item && node.children().count() == 2 => {
                let parts: Vec<_> = node.children().collect();
                self.keyed(place.at(parts[0]), Some(parts[1]));
            }
            Kind::List | Kind::Or | Kind::Template | Kind::Spread | Kind::Cast | Kind::Block | Kind::Suite => {
                for part in node.children().filter(|part| matches!(part.slot(), Slot::Item | Slot::Value)) {
                    self.push(step, place.at(part));
                }
            }
            Kind::And | Kind::Branch | Kind::Match => {
                for value in self.code.program.definitions(node) {
                    self.push(step, place.at(value));
                }
            }
            _ => self.unreadable(step, place),
        }
    }

    /// Adds the items of a record but one, and the fields that its class declares.
    pub fn add_record(&mut self, record: Place<'a>, except: Option<Node<'a>>) {
        self.add_class(record.node);
        for item in record.node.children().filter(|&item| item.slot() != Slot::Callee && Some(item) != except) {
            self.add_value(record.at(item));
        }
    }

    /// A field may have a default, or another name on the wire: `#[serde(rename = "ttlMs")]`, `Field(alias="ttlMs")`.
    fn add_class(&mut self, made: Node<'a>) {
        let program = self.code.program;
        let named = made.all(Slot::Callee).flat_map(|callee| std::iter::once(callee).chain(callee.child(Slot::Object)));
        let classes = named.flat_map(|name| program.objects(name)).filter(|class| class.kind() == Kind::Class);
        for class in classes.flat_map(|class| program.lineage(class)) {
            self.names.extend(class.attributes().map(|attribute| letters(&attribute.value)));
            let is_unset = |field: &Node| {
                let name = field.child(Slot::Target).map_or("", Node::name);
                let given = made.children().find(|entry| entry.kind() == Kind::Entry && entry.name() == name);
                given.map(Node::unnamed).or(field.child(Slot::Value)).is_some_and(|value| value.kind() == Kind::Null)
            };
            for field in class.children().filter(|member| member.kind() == Kind::Binding && !is_unset(member)) {
                let parts = field.subtree().filter(|part| matches!(part.kind(), Kind::Declare | Kind::String));
                self.names.extend(parts.map(|part| letters(part.name())));
            }
        }
    }

    /// Whether an entry gives its value's fields to the struct around it, as `#[serde(flatten)]` has it.
    pub fn is_flattened(&self, entry: Node<'a>) -> bool {
        let callee = entry.parent().and_then(|record| record.child(Slot::Callee));
        let mut fields = callee.into_iter().flat_map(|name| self.code.program.objects(name)).flat_map(Node::children);
        fields.any(|field| {
            field.child(Slot::Target).is_some_and(|name| name.name() == entry.name())
                && field.attributes().any(|attribute| attribute.key == "flatten")
        })
    }

    fn entry(&mut self, place: Place<'a>) {
        let (entry, value) = (place.node, place.node.child(Slot::Value));
        match entry.child(Slot::Key) {
            _ if self.is_flattened(entry) => self.add_value(place.at(entry.unnamed())),
            Some(key) if entry.name().is_empty() => self.keyed(place.at(key), value),
            _ => self.field(entry.name(), place, value),
        }
    }

    fn field(&mut self, name: &str, place: Place<'a>, value: Option<Node<'a>>) {
        let is_left_out = |value| self.omits(|omitted| omitted.is_absent(place.at(value)));
        if value.is_some_and(|value| value.kind() == Kind::Null || is_left_out(value)) {
            return;
        }
        self.names.insert(letters(name));
        if let Some((depth, node)) = self.depth_below(name).zip(value) {
            self.reach(depth);
            self.add_value(Place { node, depth, ..place });
        }
    }

    /// A field whose key is an expression.
    fn keyed(&mut self, key: Place<'a>, value: Option<Node<'a>>) {
        for source in self.code.program.sources(key.node) {
            match self.spelling(source) {
                Some(name) => self.field(&name, key, value),
                None => self.unknown(key.depth),
            }
        }
    }

    /// The text of `"a"`, of `f"{PREFIX}/a"`, and the known start of `"Mcp-Param-" + name`.
    fn spelling(&self, key: Node<'a>) -> Option<String> {
        let text = |part: Node<'a>| match self.code.program.sources(part)[..] {
            [only] if only.kind() == Kind::String => Some(only.name()),
            _ => None,
        };
        match key.kind() {
            Kind::String => Some(key.name().to_owned()),
            // `format!("{PREFIX}/a")` has its parts in another order.
            Kind::Template if key.children().any(|part| part.name().contains('{')) => None,
            Kind::Template => Some(key.children().map_while(text).collect::<String>()).filter(|it| !it.is_empty()),
            // A library's constant is named after what it spells, unless it abbreviates a key of this record.
            Kind::Name | Kind::Member | Kind::Root if is_capitals(key.name()) => {
                let keys: Vec<_> = self.under.iter().map(|own| letters(own)).collect();
                (!has_word(key.name(), &keys)).then(|| key.name().to_owned())
            }
            _ => None,
        }
    }

    fn variable(&mut self, step: Step, place: Place<'a>) {
        let (program, node) = (self.code.program, place.node);
        let changes = if step == Step::Read { Step::Changes } else { Step::Settings };
        let declared = program.declaration(node);
        for &other in declared.map_or(&[][..], |declared| program.uses(declared)) {
            self.push(changes, place.at(other));
        }
        // `this.headers` is changed in the other methods of its class.
        if let Some(class) = node.class().filter(|_| declared.is_none() && node.kind() == Kind::Member) {
            for other in class.subtree().filter(|other| other.kind() == Kind::Member && other.name() == node.name()) {
                self.push(changes, place.at(other));
            }
        }
        let parameter = declared.and_then(Node::parent).filter(|owner| owner.kind() == Kind::Parameter);
        let Some(parameter) = parameter else {
            let definitions = program.definitions(node);
            if definitions.is_empty() {
                self.unreadable(step, place);
            }
            for value in definitions {
                self.push(step, place.at(value));
            }
            return;
        };
        self.push(step, place.at(parameter));
        // `params = {**params, "_meta": META}`
        let body = parameter.parent();
        for value in program.definitions(node) {
            let is_assigned = value.parent().is_some_and(|owner| matches!(owner.kind(), Kind::Assign | Kind::Binding));
            if is_assigned && body.is_some_and(|body| body.contains(value)) {
                self.push(step, place.at(value));
            }
        }
    }

    fn parameter(&mut self, step: Step, place: Place<'a>) {
        let (program, parameter) = (self.code.program, place.node);
        let Some(function) = parameter.parent() else { return };
        let calls: Vec<_> = match self.frames.of(function, place.stack) {
            Some(frame) => vec![(frame.call, frame.caller)],
            None => program.callers(function).iter().map(|&call| (call, None)).collect(),
        };
        if calls.is_empty() {
            self.unreadable(step, place);
        }
        for (call, stack) in calls {
            for argument in program.arguments(call).into_iter().filter(|argument| argument.target == parameter) {
                let named = argument.value.parent().filter(|entry| entry.kind() == Kind::Entry);
                match (argument.passing, named) {
                    (Passing::IntoRest, Some(node)) => self.push(step, Place { node, stack, ..place }),
                    (Passing::Whole, _) => self.push(step, Place { node: argument.value, stack, ..place }),
                    _ => self.unreadable(step, place),
                }
            }
        }
        if let Some(default) = parameter.child(Slot::Value) {
            self.push(step, place.at(default));
        }
    }

    fn call(&mut self, step: Step, place: Place<'a>) {
        let (program, idioms, call) = (self.code.program, &self.code.catalog.idioms, place.node);
        let targets = program.targets(call);
        if !program.constructed(call).is_empty() {
            self.add_class(call);
            for argument in call.all(Slot::Argument) {
                self.push(Step::ReadOptions, place.at(argument));
            }
            // A constructor or a method of the class may set any field.
            if !targets.is_empty() {
                self.unreadable(step, place);
            }
            return;
        }
        for &function in &targets {
            let stack = self.frames.enter(call, function, place.stack);
            let returns = function.subtree().filter(|it| it.kind() == Kind::Return && it.function() == Some(function));
            for node in returns.filter_map(|exit| exit.child(Slot::Value)).chain(function.child(Slot::Body)) {
                self.push(step, Place { node, stack, ..place });
            }
        }
        if !targets.is_empty() {
            return;
        }
        let is_constructor = call.is_named_like_class() || matches!(call.head_name(), "new" | "default");
        let converts = call.positional().next().is_some_and(|first| program.objects(first).next().is_some());
        if is_constructor || converts || idioms.record_makers.has_call(call) || idioms.wrappers.has_call(call) {
            for argument in call.all(Slot::Argument) {
                self.push(step, place.at(argument));
            }
        } else if let Some(receiver) =
            call.receiver().filter(|_| idioms.same.has_method(call) || idioms.defaults.has_method(call))
        {
            self.push(step, place.at(receiver));
            self.add_arguments(place, None);
        } else {
            self.unreadable(step, place);
            self.add_library_call(place, None);
        }
    }

    /// Adds what a call of a library is given beside one argument, and the options of the object that it is called on.
    pub fn add_library_call(&mut self, call: Place<'a>, except: Option<Node<'a>>) {
        self.builders.push(call.node);
        self.add_class(call.node);
        self.add_arguments(call, except);
        if let Some(receiver) = call.node.receiver() {
            self.push(Step::ReadOptions, call.at(receiver));
        }
    }

    /// `.header("Mcp-Name", name)`, `.headers(map)`, `.with_ttl_ms(0)`, `.update(other)`, `post(url, headers=map)`.
    fn add_arguments(&mut self, place: Place<'a>, except: Option<Node<'a>>) {
        let (catalog, call) = (self.code.catalog, place.node);
        let (name, positional) = (call.head_name(), call.positional().collect::<Vec<_>>());
        match positional[..] {
            [key, value] if self.sets_fields(call) && !catalog.idioms.merges.has_call(call) => {
                return self.keyed(place.at(key), Some(value));
            }
            [value] if Some(value) != except => self.field(name, place, Some(value)),
            _ => {}
        }
        let merges = catalog.idioms.merges.has_call(call) || catalog.spellings.mutators.has(name);
        for argument in call.all(Slot::Argument).filter(|&argument| Some(argument) != except) {
            // The options of `post(url, body, options)` follow what it sends.
            let is_data = merges || argument.kind() == Kind::Spread || except.is_some_and(|sent| argument > sent);
            self.push(if is_data { Step::Read } else { Step::ReadOptions }, place.at(argument));
        }
    }

    fn changes(&mut self, step: Step, place: Place<'a>) {
        let (program, idioms, node) = (self.code.program, &self.code.catalog.idioms, place.node);
        let Some(outer) = node.parent() else { return };
        match (outer.kind(), node.slot()) {
            (Kind::Member | Kind::Index, Slot::Object) => self.access(step, place.at(outer)),
            // `meta |= other`
            (Kind::Assign, Slot::Target) if outer.is_compound() => {
                if let Some(value) = outer.child(Slot::Value) {
                    self.add_value(place.at(value));
                }
            }
            (Kind::Binding | Kind::Match, Slot::Value) => {
                for alias in declared_by(outer).flat_map(|declared| program.uses(declared)) {
                    self.push(step, place.at(*alias));
                }
            }
            (Kind::Cast, Slot::Value) => self.push(step, place.at(outer)),
            (Kind::Call, Slot::Argument) if idioms.merges.has_call(outer) => {
                if !idioms.merges.has_method(outer) && outer.positional().next() == Some(node) {
                    self.add_arguments(place.at(outer), Some(node));
                }
            }
            _ => {
                for alias in self.parameter_uses(place) {
                    self.push(step, alias);
                }
            }
        }
    }

    /// `value.key = 1`, `value["_meta"]["key"] = 1` or `value.set("key", 1)`, from the first step after `value`.
    fn access(&mut self, step: Step, place: Place<'a>) {
        let (program, access) = (self.code.program, place.node);
        if let Some(assignment) = access.parent_as(Slot::Target) {
            let value = assignment.child(Slot::Value);
            return match access.child(Slot::Key) {
                Some(key) => self.keyed(place.at(key), value),
                None => self.field(access.name(), place, value),
            };
        }
        // `value["a"], value["b"] = 1, 2`
        if access.parent().is_some_and(|list| list.kind() == Kind::List && list.slot() == Slot::Target) {
            return self.field(access.child(Slot::Key).unwrap_or(access).name(), place, None);
        }
        let call = access.parent_as(Slot::Callee);
        if step == Step::Settings && call.is_some_and(|call| !self.sets_fields(call)) {
            return;
        }
        if let Some(call) = call {
            let idioms = &self.code.catalog.idioms;
            let only_reads = idioms.lookups.has_method(call) && !idioms.keyed_writes.has_method(call);
            if !only_reads && !idioms.membership.has_method(call) {
                self.add_arguments(place.at(call), None);
            }
            // `value.as_object_mut().map(|fields| ..)`, and a method of the value's own class.
            for function in call.positional().flat_map(|argument| program.functions(argument)) {
                for &alias in function.child(Slot::Parameter).map_or(&[][..], |first| program.uses(first)) {
                    self.push(step, place.at(alias));
                }
            }
            for this in program.targets(call).into_iter().flat_map(Node::subtree).filter(|it| it.kind() == Kind::This) {
                self.push(step, place.at(this));
            }
        }
        let node = call.unwrap_or(access);
        match field_read(program, node).map(|(key, _)| self.depth_below(key)) {
            Some(Some(depth)) => self.push(step, Place { node, depth, ..place }),
            _ if step == Step::Settings => self.push(step, place.at(node)),
            None if call.is_some() => self.push(step, place.at(node)),
            _ => {}
        }
    }

    /// `set("a", 1)`, `update(other)`, `add_header("a", 1)`, `putheader("a", 1)`.
    fn sets_fields(&self, call: Node<'a>) -> bool {
        let Catalog { idioms, spellings, .. } = self.code.catalog;
        let name = call.head_name();
        [&idioms.keyed_writes, &idioms.unkeyed_writes, &idioms.merges].iter().any(|names| names.has(name))
            || spellings.getter_words.iter().any(|word| letters(name).contains(word))
    }

    /// The uses of the parameters that an argument fills.
    pub fn parameter_uses(&mut self, argument: Place<'a>) -> Vec<Place<'a>> {
        let program = self.code.program;
        let Some(call) = argument.node.passed_to() else { return Vec::new() };
        let mut uses = Vec::new();
        for bound in program.arguments(call).into_iter().filter(|bound| bound.value == argument.node) {
            let Some(function) = bound.target.parent().filter(|owner| owner.kind().is_function()) else { continue };
            let stack = self.frames.enter(call, function, argument.stack);
            let names = declared_by(bound.target).flat_map(|declared| program.uses(declared));
            uses.extend(names.map(|&node| Place { node, stack, ..argument }));
        }
        uses
    }

    /// Whether an expression is something of a library that no model describes, and so knows nothing of MCP.
    pub fn is_foreign(&self, node: Node<'a>) -> bool {
        self.code.program.values(node).any(|value| value == Value::Foreign)
    }
}

/// The names that a binding, a parameter or the arms of a `match` give to a value or its parts.
pub fn declared_by(owner: Node<'_>) -> impl Iterator<Item = Node<'_>> {
    let owners = std::iter::once(owner).chain(owner.all(Slot::Item));
    owners.flat_map(|it| it.all(Slot::Target)).flat_map(Node::subtree).filter(|part| part.kind() == Kind::Declare)
}
