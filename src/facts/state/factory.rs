//! Finds the state that a per-session factory makes, and that each 2026-07-28 request therefore gets anew.

use rustc_hash::FxHashSet;

use super::holders::{all_writes, annotation, by_holder, hit, is_refilled};
use super::objects::changed_fields;
use super::writes::Write;
use crate::analysis::{Holder, Setting};
use crate::catalog::words::has_word;
use crate::facts::code::Code;
use crate::facts::hit::Hit;
use crate::syntax::{Kind, Node, Slot};

/// What the factories that an SDK is given make, and code that runs later changes.
pub fn state<'a>(code: Code<'_, 'a>, factories: &[&Hit<'a>], handlers: &[&Hit<'a>]) -> Vec<Hit<'a>> {
    let given = factories.iter().filter_map(|factory| factory.value);
    let starts = given.flat_map(|given| code.program.functions(given)).collect();
    Factory::new(code, starts, handlers).map_or_else(Vec::new, |factory| factory.changed(factories, |_| true))
}

/// The same where the project is its own factory: it makes a server each time that it connects one.
pub fn connected_state<'a>(code: Code<'_, 'a>, connections: &[&Hit<'a>], handlers: &[&Hit<'a>]) -> Vec<Hit<'a>> {
    let program = code.program;
    let makers = |connection: &&Hit<'a>| {
        let (server, around) = connection.node.receiver().zip(connection.node.function())?;
        let called = program.reached_from([around]);
        let made = program.sources(server).into_iter().filter(|source| source.kind() == Kind::Call);
        Some(made.filter_map(Node::function).filter(move |maker| called.contains(maker)))
    };
    let starts = connections.iter().filter_map(makers).flatten().collect();
    let Some(factory) = Factory::new(code, starts, handlers) else { return Vec::new() };
    // The other closures that such code makes only tend the connection.
    factory.changed(connections, |write| factory.is_by_handler(write))
}

struct Factory<'f, 'a> {
    code: Code<'f, 'a>,
    starts: Vec<Node<'a>>,
    handlers: &'f [&'f Hit<'a>],
    /// The starts, and the functions that they call.
    making: FxHashSet<Node<'a>>,
    /// The handlers, and the functions that they call.
    handling: FxHashSet<Node<'a>>,
}

impl<'f, 'a> Factory<'f, 'a> {
    fn new(code: Code<'f, 'a>, starts: Vec<Node<'a>>, handlers: &'f [&'f Hit<'a>]) -> Option<Self> {
        starts.first()?;
        let mut making: FxHashSet<_> = starts.iter().copied().collect();
        let mut pending = starts.clone();
        while let Some(function) = pending.pop() {
            let calls =
                function.subtree().filter(|node| node.kind() == Kind::Call && node.function() == Some(function));
            let callees = calls.flat_map(|call| code.program.callees(call));
            pending.extend(callees.filter(|&callee| callee.kind().is_function() && making.insert(callee)));
        }
        let handling = code.program.reached_from(handlers.iter().map(|handler| handler.extent));
        Some(Self { code, starts, handlers, making, handling })
    }

    fn changed(&self, makers: &[&Hit<'a>], counts: impl Fn(&Write) -> bool) -> Vec<Hit<'a>> {
        let code = self.code;
        let later = all_writes(code).filter(|write| !self.is_made(write.site) && counts(write));
        let locked = self.classes_in_fresh_cells();
        let is_lost = |(holder, writes): &(Holder<'a>, Vec<Write<'a>>)| match holder.owner.kind().is_class() {
            true if self.is_fresh_cell(*holder) => true,
            true => locked.contains(&holder.owner) && writes.iter().any(|write| self.is_by_handler(write)),
            false => self.is_fresh_local(*holder, writes) && !is_latch(*holder, writes),
        };
        let mut lost: Vec<_> = by_holder(code, later).into_iter().filter(is_lost).collect();
        let known: FxHashSet<_> = lost.iter().flat_map(|(_, writes)| writes).map(|write| write.site).collect();
        let fields = changed_fields(code, &self.making, self.handlers).into_iter();
        lost.extend(fields.filter(|(_, writes)| writes.iter().all(|write| !known.contains(&write.site))));
        let package = makers.first().and_then(|signal| signal.package);
        let needed = lost.into_iter().filter(|&(holder, _)| !is_refilled(code, holder));
        needed.map(|(holder, writes)| Hit { package, ..hit(code, holder.declared, "", &writes) }).collect()
    }

    fn is_by_handler(&self, write: &Write) -> bool {
        write.site.function().is_some_and(|function| self.handling.contains(&function))
    }

    fn is_made(&self, node: Node<'a>) -> bool {
        node.function().is_some_and(|function| self.making.contains(&function))
    }

    /// Whether a variable belongs to the factory, or to a function that it calls to register the tools that change it.
    fn is_fresh_local(&self, Holder { declared, .. }: Holder<'a>, writes: &[Write<'a>]) -> bool {
        let is_in_own_tool = |function: Node<'a>, write: &Write<'a>| {
            let mut own = self.handlers.iter().filter(|handler| function.contains(handler.extent));
            own.any(|handler| handler.extent.contains(write.site) && !handler.extent.contains(declared))
        };
        let is_factory = |function| self.makes_server(function) || writes.iter().any(|it| is_in_own_tool(function, it));
        declared.kind() == Kind::Declare
            && declared.statement().kind() == Kind::Binding
            && declared.function().is_some_and(|function| self.making.contains(&function) && is_factory(function))
    }

    /// Whether a field can be changed through a shared reference, and the factory gives it a new value.
    fn is_fresh_cell(&self, field: Holder<'a>) -> bool {
        let Code { program, catalog, .. } = self.code;
        let names_cell = |it: &Node| it.subtree().any(|part| has_word(part.head_name(), &catalog.spellings.cell_types));
        // The type may be an alias.
        let is_cell = |whole: Node<'a>| program.upstream(whole).iter().filter(|it| it.is_in_type()).any(names_cell);
        if !annotation(field.declared).is_some_and(is_cell) {
            return false;
        }
        let values: Vec<_> = program.settings(field).into_iter().filter(|setting| self.is_made(setting.site)).collect();
        let is_defaulted = |call: Node<'a>| {
            call.head_name() == "default"
                && call.receiver().is_some_and(|class| program.objects(class).any(|it| it == field.owner))
        };
        // `None` holds no cell yet, and the one that comes later may be shared.
        let is_new = |Setting { value, .. }: &Setting<'a>| {
            value.kind() != Kind::Null && program.sources(*value).into_iter().all(|source| self.is_made(source))
        };
        match values.is_empty() {
            true => self.making.iter().flat_map(|function| function.subtree()).any(is_defaulted),
            false => values.iter().any(is_new),
        }
    }

    /// The `Inner` of each fresh `Mutex<Inner>`, whose plain fields change under the lock.
    fn classes_in_fresh_cells(&self) -> FxHashSet<Node<'a>> {
        let program = self.code.program;
        let classes = program.nodes().filter(|node| node.kind() == Kind::Class);
        let fields = classes.flat_map(|owner| {
            owner.children().filter_map(move |field| Some(Holder { declared: field.child(Slot::Target)?, owner }))
        });
        let cells = fields.filter(|&field| self.is_fresh_cell(field) && !is_refilled(self.code, field));
        // The items of a collection may be made elsewhere, and the collection's own writes are reported.
        let catalog = self.code.catalog;
        let is_collection =
            |part: Node| catalog.spellings.list_types.has(part.name()) || catalog.idioms.map_types.has(part.name());
        let single =
            cells.filter_map(|field| annotation(field.declared)).filter(|whole| !whole.subtree().any(is_collection));
        single.flat_map(|whole| program.objects(whole)).collect()
    }

    /// Whether a function is a factory, or returns what one returns.
    fn makes_server(&self, function: Node<'a>) -> bool {
        let results = |function: Node<'a>| self.code.program.results(function).collect::<Vec<_>>();
        let own = results(function);
        self.starts.iter().any(|&start| start == function || results(start).iter().any(|symbol| own.contains(symbol)))
    }
}

/// Whether a variable only lets one function do something once.
fn is_latch(variable: Holder, writes: &[Write]) -> bool {
    let function = writes.first().and_then(|write| write.site.function());
    let mut mentions =
        variable.owner.subtree().filter(|node| node.kind() == Kind::Name && node.name() == variable.declared.name());
    writes.iter().all(|write| write.value.is_some_and(|value| value.kind() == Kind::True))
        && mentions.all(|mention| mention.function() == function)
}
