//! Finds the methods that code sends and handles by their names.
//!
//! A method's name is a value. It counts where it is spelled, or else where a constant, a call or a class stands for it:
//!
//! ```text
//! send({ method: "ping" })      request("ping")           case "ping":            isinstance(message, Ping)
//! send({ method: PING })        send(Ping())              { ping: onPing }        method == Method::Ping.as_str()
//! ```

use std::cell::OnceCell;

use rustc_hash::FxHashMap;

use super::code::Code;
use super::conditions::function_around;
use super::discriminants;
use super::hit::Hit;
use super::literals::{LiteralUse, Literals};
use super::shapes::result_of;
use super::store::Store;
use crate::analysis::{Following, Taint, field_read};
use crate::catalog::words::Words;
use crate::catalog::{Fact, FactKind, Position, Via};
use crate::syntax::{Kind, Node, Slot};

struct Messages<'s, 'p, 'a> {
    code: Code<'p, 'a>,
    literals: &'s Literals<'p, 'a>,
    store: &'s Store<'a>,
    /// The literals that get into the `method` of a message through calls or fields, each with its use there.
    sent: FxHashMap<Node<'a>, LiteralUse<'a>>,
    /// What is read from the `method` of a message.
    read: OnceCell<Taint<'a>>,
    found: Vec<(Fact, Hit<'a>)>,
}

pub fn find<'p, 'a>(code: Code<'p, 'a>, literals: &Literals<'p, 'a>, store: &Store<'a>) -> Vec<(Fact, Hit<'a>)> {
    let sent = sent_literals(code, literals);
    let mut messages = Messages { code, literals, store, sent, read: OnceCell::new(), found: Vec::new() };
    // `by_result` and `by_literal` find nothing at a node that has neither.
    let may_name_one = |node: &Node<'a>| node.kind() == Kind::Entry || code.program.has_symbol_or_text(*node);
    for node in code.program.nodes().filter(may_name_one) {
        match node.kind() {
            Kind::Call => messages.by_result(node),
            Kind::Entry => messages.by_key(node),
            _ => messages.by_literal(node),
        }
    }
    for (node, method, usage) in discriminants::uses(code, literals) {
        messages.add(node, method, &usage);
    }
    messages.found
}

fn sent_literals<'a>(code: Code<'_, 'a>, literals: &Literals<'_, 'a>) -> FxHashMap<Node<'a>, LiteralUse<'a>> {
    let program = code.program;
    let sites = program.nodes().filter(|node| matches!(node.kind(), Kind::Entry | Kind::Assign));
    let mut sent = FxHashMap::default();
    for value in sites.filter_map(|site| site.child(Slot::Value)) {
        // A constant, and a call with one result, count where they stand.
        let is_spelled = || program.constants(value).next().is_some() || single_result(code, value).is_some();
        if program.texts(value).next().is_none() || is_spelled() {
            continue;
        }
        let usage = literals.of(value);
        if usage.positions.contains(&Position::Field) {
            sent.extend(program.texts(value).map(|text| (text, usage.clone())));
        }
    }
    sent
}

/// The method that a call of the project's own code always returns: `level_method()`, `Method::Ping.as_str()`.
fn single_result<'a>(code: Code<'_, 'a>, call: Node<'a>) -> Option<&'static str> {
    let program = code.program;
    let texts = || program.texts(call).filter(|_| call.kind() == Kind::Call);
    let is_returned = |text: Node<'a>| program.targets(call).iter().any(|function| function.contains(text));
    if texts().next().is_none() || !texts().all(is_returned) {
        return None;
    }
    let [only] = program.strings(call)[..] else { return None };
    code.catalog.methods.named(only)
}

impl<'a> Messages<'_, '_, 'a> {
    fn by_literal(&mut self, node: Node<'a>) {
        for (word, usage) in self.literals.words_at(node) {
            let Some(method) = self.code.catalog.methods.named(word) else { continue };
            let mut usage = usage.clone();
            let is_passed_on = usage
                .positions
                .iter()
                .all(|it| !matches!(it, Position::Tested | Position::Registered | Position::Field));
            // A string that is given to an error or a log line has a call and no position.
            let is_prose = usage.call.is_some() && usage.positions.is_empty();
            let is_followed = node.kind() == Kind::String && !is_prose || usage.positions.contains(&Position::Argument);
            let sink = self.code.program.constants(node).find_map(|text| self.sent.get(&text));
            if let Some(sink) = sink.filter(|_| is_passed_on && is_followed && !self.is_declaration(node, &usage)) {
                usage.positions.push(Position::Field);
                usage.call = sink.call.filter(|&call| self.store.at(Fact::CARRIER, call).is_some()).or(usage.call);
            }
            self.add_if_mcp(node, method, &usage);
        }
    }

    /// Whether a literal is the value of a constant or of a field of a class, which count where they are used.
    fn is_declaration(&self, literal: Node<'a>, usage: &LiteralUse<'a>) -> bool {
        literal.function().is_none() && usage.call.is_none()
    }

    fn by_result(&mut self, call: Node<'a>) {
        if let Some(method) = single_result(self.code, call) {
            self.add_if_mcp(call, method, &self.literals.of(call));
        }
    }

    /// A table may leave out the quotes: `{ ping: onPing, "tools/list": onList }`.
    fn by_key(&mut self, entry: Node<'a>) {
        let handler = entry.child(Slot::Value).filter(|&value| self.code.program.functions(value).next().is_some());
        let Some(handler) = handler else { return };
        let Some(method) = self.code.catalog.methods.named(entry.name()) else { return };
        let has_marker = |table: Node<'a>| {
            table
                .children()
                .filter_map(|it| it.child(Slot::Key))
                .any(|key| self.store.at(Fact::MCP_MARKER, key).is_some())
        };
        if entry.child(Slot::Key).is_none() && entry.parent().is_some_and(has_marker) {
            self.add(entry, method, &LiteralUse { positions: vec![Position::Registered], ..LiteralUse::at(handler) });
        }
    }

    fn add_if_mcp(&mut self, node: Node<'a>, method: &'static str, usage: &LiteralUse<'a>) {
        let is_carried = usage.call.is_some_and(|call| self.store.at(Fact::CARRIER, call).is_some());
        if is_carried
            || !self.code.catalog.methods.is_shared(method)
            || self.has_mcp_context(node, usage) && self.stands_as_method(node, usage)
        {
            self.add(node, method, usage);
        }
    }

    fn add(&mut self, node: Node<'a>, method: &'static str, usage: &LiteralUse<'a>) {
        let mut hit = usage.hit(node, method);
        if let Some(carrier) = usage.call.and_then(|call| self.store.at(Fact::CARRIER, call)) {
            (hit.package, hit.via) = (carrier.package, Via::Carrier);
        }
        // `case "ping": return "lifecycle"` sorts methods, and answers none.
        let result = result_of(usage.extent);
        let is_label =
            result != node && usage.further.is_empty() && result.kind() == Kind::String && !result.text().contains('{');
        for position in &usage.positions {
            let fact = match position {
                Position::Tested if is_label => continue,
                Position::Tested | Position::Registered => FactKind::Handles.of(method),
                Position::Field | Position::Argument => FactKind::Sends.of(method),
                _ => continue,
            };
            self.found.push((fact, Hit { role: self.code.catalog.methods.role(fact), ..hit.clone() }));
        }
    }

    fn speaks_only_mcp(&self, area: Node<'a>) -> bool {
        self.store.has_within(Fact::MCP_MARKER, area) && !self.store.has_within(Fact::OTHER_PROTOCOL_MARKER, area)
    }

    /// `"initialize"` and `"ping"` are also LSP methods. Accept one only if its file has an MCP-only string such as
    /// `"tools/list"`, if every caller's file does, or if it is compared with a method that was read in such a file.
    fn has_mcp_context(&self, node: Node<'a>, usage: &LiteralUse<'a>) -> bool {
        let (function, file) = (function_around(node), node.root());
        if self.store.has_within(Fact::OTHER_PROTOCOL_MARKER, file) {
            return self.speaks_only_mcp(function);
        }
        let callers = self.code.program.references(function);
        let is_asked_by_mcp =
            || !callers.is_empty() && callers.iter().all(|caller| self.speaks_only_mcp(caller.root()));
        self.speaks_only_mcp(file) || usage.subject.is_some_and(|subject| is_asked_by_mcp() || self.is_read(subject))
    }

    /// Whether a value flows from the `method` of a message, in a file that speaks MCP.
    fn is_read(&self, value: Node<'a>) -> bool {
        let Code { program, tracker, catalog, .. } = self.code;
        let taint = self.read.get_or_init(|| {
            let is_method = |node: &Node<'a>| {
                field_read(program, *node).is_some_and(|(name, _)| catalog.idioms.method_keys.has(name))
            };
            let reads = program.nodes().filter(is_method).filter(|read| self.speaks_only_mcp(read.root()));
            tracker.follow(reads, Following::Value)
        });
        taint.distance_as_key(value).is_some()
    }

    /// Whether it stands where a method's name does, and not a tool's, an event's or a command's.
    fn stands_as_method(&self, node: Node<'a>, usage: &LiteralUse<'a>) -> bool {
        if usage.positions.contains(&Position::Field) || self.has_alike_marker(node) {
            return true;
        }
        // What a caller outside the program passes has only its name to go by.
        let says_method = |name: &str| Words::of(name).have("method*");
        match (usage.subject, usage.call) {
            (Some(subject), _) => {
                let sources = self.code.program.sources(subject).into_iter().chain([subject]);
                sources.flat_map(Node::subtree).any(|part| says_method(part.name())) || self.is_read(subject)
            }
            (None, _) if usage.positions.contains(&Position::Argument) => usage.positions.contains(&Position::Sent),
            (None, call) => call.is_some_and(|call| says_method(call.head_name())),
        }
    }

    /// Whether an MCP-only string stands as this one does: in the same `match` or table, in a call of the same
    /// function, or in a comparison with the same operand.
    fn has_alike_marker(&self, node: Node<'a>) -> bool {
        let holder = |node: Node<'a>| {
            node.upward().skip(1).find(|outer| match outer.kind() {
                Kind::Call => !self.code.catalog.idioms.wrappers.has_call(*outer),
                kind => matches!(kind, Kind::Match | Kind::Record | Kind::List | Kind::Compare(_)),
            })
        };
        let operand = |test: Node<'a>| test.children().find(|side| side.kind() != Kind::String).map(Node::text);
        let Some(own) = holder(node) else { return false };
        let area = if matches!(own.kind(), Kind::Call | Kind::Compare(_)) { node.root() } else { own };
        self.store.within(Fact::MCP_MARKER, area).filter_map(holder).any(|theirs| match own.kind() {
            Kind::Call => theirs.kind() == Kind::Call && own.head_name() == theirs.head_name(),
            Kind::Compare(_) => matches!(theirs.kind(), Kind::Compare(_)) && operand(own) == operand(theirs),
            _ => own == theirs,
        })
    }
}
