//! One pass over the trees that finds where the access paths of all rows lead.

use rustc_hash::FxHashMap;

use super::code::Code;
use super::hit::Hit;
use super::literals::{LiteralUse, Literals};
use super::shapes::is_pattern;
use super::symbols::QualifiedName;
use super::values;
use crate::analysis::{Setting, Symbol};
use crate::catalog::words::Words;
use crate::catalog::{Catalog, Condition, PathId, Position, ReferenceKind, ValueTest, Via, last_name};
use crate::syntax::{Kind, Node, Slot};

/// A place that a row's path leads to. Its conditions are still to be checked.
pub struct Candidate<'a> {
    pub hit: Hit<'a>,
    /// The call that it is given to, if it is a literal.
    pub call: Option<Node<'a>>,
}

/// A node's own name, and the name that it was imported by if that is another.
type Names<'a> = (&'a str, Option<&'a str>);

struct Search<'s, 'p, 'a> {
    code: Code<'p, 'a>,
    literals: &'s Literals<'p, 'a>,
    found: Vec<Vec<Candidate<'a>>>,
    /// For each name that `mentions` let through.
    word_paths: FxHashMap<Names<'a>, Vec<PathId>>,
    /// For each name that was met, whether a path may lead to it by its spelling. Few do.
    mentions: FxHashMap<&'a str, bool>,
}

/// By the id of the row.
pub fn candidates<'p, 'a>(code: Code<'p, 'a>, literals: &Literals<'p, 'a>) -> Vec<Vec<Candidate<'a>>> {
    let found = code.catalog.rows.iter().map(|_| Vec::new()).collect();
    let mut search = Search { code, literals, found, word_paths: FxHashMap::default(), mentions: FxHashMap::default() };
    for node in code.program.nodes() {
        if node.kind().is_function() {
            search.by_override(node);
        }
        for symbol in code.program.symbols(node.named_type()) {
            search.by_symbol(node, symbol);
        }
        let may_be_mentioned = search.may_be_mentioned(node);
        if may_be_mentioned {
            search.by_name(node);
        }
        search.by_literal(node);
        if may_be_mentioned {
            search.by_word(node);
        }
    }
    search.found
}

impl<'a> Search<'_, '_, 'a> {
    /// Adds a hit, or one for each of the arguments that its path goes on to.
    fn add(&mut self, id: PathId, hit: Hit<'a>, call: Option<Node<'a>>) {
        let (row, path) = self.code.catalog.path(id);
        if path.arguments.is_empty() {
            return self.found[row.id].push(Candidate { hit, call });
        }
        // `event_store=None` gives no argument, unless the row has its own test for the value.
        let has_test = row.when.iter().any(|condition| matches!(condition, Condition::Value { argument: None, .. }));
        for argument in &path.arguments {
            for Setting { site, value } in values::settings(self.code.program, hit.node, argument) {
                if has_test || values::test_value(self.code, value, &ValueTest::Set).is_some() {
                    let hit = Hit { node: site, extent: value, value: Some(value), ..hit.clone() };
                    self.found[row.id].push(Candidate { hit, call });
                }
            }
        }
    }

    /// For a path that needs no symbol. An SDK's row holds wherever that SDK is imported.
    fn add_unresolved(&mut self, id: PathId, mut hit: Hit<'a>, call: Option<Node<'a>>) {
        let Code { catalog, members, .. } = self.code;
        if let Some(sdk) = catalog.path(id).0.sdk {
            let mut packages = members.sdks_at(hit.node).iter().filter(|&&package| catalog.applies(sdk, package));
            // What is stale is so in the SDK itself, and not in a wrapper of it.
            let is_stale = catalog.path(id).0.is_stale();
            let Some(&package) = packages.find(|&&package| !is_stale || catalog.package(package).sdk == sdk) else {
                return;
            };
            (hit.package, hit.via) = (Some(package), Via::Api);
        }
        self.add(id, hit, call);
    }

    fn add_resolved(&mut self, id: PathId, node: Node<'a>, name: &QualifiedName) {
        let catalog = self.code.catalog;
        if catalog.path(id).0.sdk.is_some_and(|sdk| !name.package.is_some_and(|it| catalog.applies(sdk, it))) {
            return;
        }
        let hit = Hit {
            package: name.package,
            via: Via::Api,
            confidence: name.confidence(),
            value: node.parent_as(Slot::Target).and_then(|assignment| assignment.child(Slot::Value)),
            extent: node.parent_as(Slot::Decorator).unwrap_or(node),
            ..Hit::new(node)
        };
        let is_use = catalog.path(id).1.kind == ReferenceKind::Use;
        match is_use.then(|| self.literals.of_type_test(node)).flatten() {
            Some(test) => self.add(id, Hit { extent: test.extent, further: test.further, ..hit }, None),
            None => self.add(id, hit, None),
        }
    }

    fn by_override(&mut self, node: Node<'a>) {
        let Code { program, symbols, catalog, .. } = self.code;
        let Some(class) = node.parent().filter(|outer| outer.kind().is_class()) else {
            return;
        };
        for base in program.inherited(class).into_iter().map(|symbol| symbols.name_of(symbol)) {
            for &id in catalog.vocabulary.symbols.get(&format!("{}.{}", base.path, node.name())) {
                if catalog.path(id).1.kind == ReferenceKind::Defines {
                    self.add_resolved(id, node, base);
                }
            }
        }
    }

    fn by_symbol(&mut self, node: Node<'a>, symbol: Symbol) {
        let Code { symbols, catalog, .. } = self.code;
        let name = symbols.name_of(symbol);
        for &id in catalog.vocabulary.symbols.get(&name.path) {
            if let Some(at) = self.reference(node, catalog.path(id).1.kind, symbol) {
                self.add_resolved(id, at, name);
            }
        }
        if matches!(node.kind(), Kind::Import | Kind::Root | Kind::Member) && !name.is_on_type() {
            for &id in &catalog.vocabulary.imports {
                let path = catalog.path(id).1;
                let holds = match name.path.strip_prefix(&path.name) {
                    Some(rest) if !rest.is_empty() && !rest.starts_with('.') => false,
                    Some(rest) if path.kind == ReferenceKind::Module => {
                        node.kind() == Kind::Import || rest.is_empty() && node.name() == last_name(&path.name)
                    }
                    rest => rest.is_some() && is_import(node),
                };
                if holds {
                    self.add_resolved(id, node, name);
                }
            }
        }
    }

    /// The node to report, if this one refers to its symbol in that way.
    fn reference(&self, node: Node<'a>, kind: ReferenceKind, symbol: Symbol) -> Option<Node<'a>> {
        let name = self.code.symbols.name_of(symbol);
        let spelled = match node.kind() {
            Kind::Index | Kind::Call => {
                let key = node.child(Slot::Key).or_else(|| node.positional().next());
                key.filter(|key| matches!(key.kind(), Kind::String | Kind::Number)).map_or("", Node::name)
            }
            _ => node.name(),
        };
        // A variable or a field that merely holds the value is no further use of it, even under the same name.
        let names_it = match node.kind() {
            Kind::Name => !name.is_on_type() && self.code.program.is_imported(node),
            _ if name.is_on_type() && self.is_second_hand(node, symbol) => false,
            Kind::Entry | Kind::Index | Kind::Call => name.is_on_type() && spelled == last_name(&name.path),
            Kind::Member => spelled == last_name(&name.path),
            _ => false,
        };
        let is_base = node.slot() == Slot::Base;
        match kind {
            ReferenceKind::Call if node.slot() == Slot::Decorator && node.kind() != Kind::Call => Some(node),
            ReferenceKind::Call => node.parent_as(Slot::Callee).filter(|&call| !is_pattern(call)),
            ReferenceKind::Use => (names_it && !is_base && !node.is_in_type() && !is_import(node)).then_some(node),
            ReferenceKind::Type => (names_it && node.is_in_type()).then_some(node),
            ReferenceKind::Extends => is_base.then_some(node),
            ReferenceKind::Spelled => (spelled == last_name(&name.path) && self.is_own_name(node)).then_some(node),
            ReferenceKind::Record => node.built_record().filter(|record| !record.is_in_pattern()),
            ReferenceKind::Pattern => node.built_record().filter(|record| record.is_in_pattern()),
            ReferenceKind::Match => node.opens_exhaustive_match().then_some(node),
            _ => None,
        }
    }

    /// Whether a name is the library's own, and not that of an alias, a variable or a field which holds its value.
    fn is_own_name(&self, node: Node<'a>) -> bool {
        let program = self.code.program;
        let is_field = || {
            let mut owners = node.all(Slot::Object).flat_map(|object| program.objects(object));
            owners.any(|owner| owner.kind() != Kind::Module)
        };
        matches!(node.kind(), Kind::Name | Kind::Root | Kind::Member)
            && program.declaration(node).is_none_or(|declared| declared.is_in_import() && !declared.is_import_alias())
            && !is_field()
    }

    /// Whether a member of an SDK's object was stored by the project, and is not read off such an object here.
    fn is_second_hand(&self, node: Node<'a>, symbol: Symbol) -> bool {
        let object = node.child(Slot::Object).or_else(|| node.receiver()).or_else(|| node.parent());
        let owner = self.code.symbols.name_of(symbol).path.rsplit_once('.').map_or("", |(owner, _)| owner);
        let mut types = object.into_iter().flat_map(|object| self.code.program.symbols(object));
        self.code.program.is_read_from_storage(node, symbol)
            && !types.any(|it| self.code.symbols.name_of(it).path == owner)
    }

    /// A quick test, which holds for every node that [`Self::by_name`] or [`Self::by_word`] would find.
    fn may_be_mentioned(&mut self, node: Node<'a>) -> bool {
        let name = match node.kind() {
            Kind::Index => node.child(Slot::Key).map_or("", Node::name),
            Kind::Name if node.is_alias_use() => return true,
            Kind::String if node.name().contains(' ') => return false,
            kind if has_words(kind) => node.name(),
            _ => return false,
        };
        let vocabulary = &self.code.catalog.vocabulary;
        if let Some(&known) = self.mentions.get(name) {
            return known;
        }
        let may_be = vocabulary.keys.contains_key(name)
            || vocabulary.bare_names.contains_key(name)
            || vocabulary.may_have_words(name);
        self.mentions.insert(name, may_be);
        may_be
    }

    /// Keep [`Self::may_be_mentioned`] in step with the kinds and names that this reads.
    fn by_name(&mut self, node: Node<'a>) {
        let catalog = self.code.catalog;
        let given = |owner: Node<'a>| owner.child(Slot::Value);
        let (name, value) = match node.kind() {
            Kind::Index => (node.child(Slot::Key).map_or("", Node::name), node.parent_as(Slot::Target).and_then(given)),
            Kind::Member | Kind::Declare => (node.name(), node.parent_as(Slot::Target).and_then(given)),
            Kind::Entry => (node.name(), given(node)),
            Kind::Function | Kind::Getter if node.slot() == Slot::Statement => (node.name(), Some(node)),
            Kind::Name => {
                let module = node.module_name().filter(|_| !catalog.vocabulary.bare_names.contains_key(node.name()));
                (module.unwrap_or(node.head_name()), None)
            }
            _ => return,
        };
        if let Some(ids) = catalog.vocabulary.keys.get(name).filter(|_| value.is_some() && !node.is_in_import()) {
            for &id in ids {
                self.add_unresolved(id, Hit { value, extent: value.unwrap_or(node), ..Hit::new(node) }, None);
            }
        }
        let is_read = || matches!(node.kind(), Kind::Name | Kind::Member) && !node.is_in_import();
        if let Some(ids) = catalog.vocabulary.bare_names.get(name).filter(|_| is_read()) {
            // After `from sqlite3 import connect`, the name is `sqlite3.connect`.
            let imported = self.code.program.declaration(node).filter(|it| it.is_in_import()).and_then(Node::parent);
            let object = node.member_object().or_else(|| imported?.child(Slot::Value)?.child(Slot::Object));
            let owners =
                [object.map(Node::head_name), object.and_then(Node::module_name), node.member_object().map(|_| "*")];
            let is_spelled = |path: &str| {
                let owner = path.strip_suffix(name).and_then(|rest| rest.strip_suffix('.'));
                path == name || owner.is_some() && owners.contains(&owner)
            };
            let call = node.parent_as(Slot::Callee).unwrap_or(node);
            // A constant that names a header stands before the header's value.
            let value = node.later().next().filter(|_| matches!(node.slot(), Slot::Argument | Slot::Item));
            let mut usage = None;
            for &id in ids.iter().filter(|&&id| is_spelled(&catalog.path(id).1.name)) {
                let usage = usage.get_or_insert_with(|| {
                    let tested = Some(self.literals.of(call)).filter(|it| it.positions.contains(&Position::Tested));
                    tested.unwrap_or_else(|| LiteralUse::at(call))
                });
                let (extent, further) = (usage.extent, usage.further.clone());
                self.add_unresolved(id, Hit { value, extent, further, ..Hit::new(call) }, None);
            }
        }
    }

    /// Likewise only for the nodes that [`Self::may_be_mentioned`] lets through.
    fn by_word(&mut self, node: Node<'a>) {
        if !has_words(node.kind()) {
            return;
        }
        // An alias has the words of the name that was imported, too.
        let imported =
            Some(node).filter(|it| it.kind() == Kind::Name).map(Node::head_name).filter(|&it| it != node.name());
        let (catalog, names) = (self.code.catalog, (node.name(), imported));
        let ids = self.word_paths.entry(names).or_insert_with(|| word_paths(catalog, names));
        if !ids.is_empty() && !node.is_in_import() {
            for id in ids.clone() {
                self.add_unresolved(id, Hit::new(node.parent_as(Slot::Callee).unwrap_or(node)), None);
            }
        }
    }

    fn by_literal(&mut self, node: Node<'a>) {
        for (word, usage) in self.literals.words_at(node) {
            for &id in &self.code.catalog.vocabulary.literals[word] {
                self.add_unresolved(id, usage.hit(node, word), usage.call);
            }
        }
    }
}

fn has_words(kind: Kind) -> bool {
    matches!(kind, Kind::Name | Kind::Member | Kind::Declare | Kind::Entry | Kind::String | Kind::Class)
        || kind.is_function()
}

/// The paths of the form `word a b` that lead to a name. A string with a space in it is prose.
fn word_paths(catalog: &Catalog, (own, imported): Names) -> Vec<PathId> {
    let names = std::iter::once(own).chain(imported);
    if own.contains(' ') || !names.clone().any(|name| catalog.vocabulary.may_have_words(name)) {
        return Vec::new();
    }
    let words: Vec<_> = names.map(Words::of).collect();
    let leads_there = |&id: &PathId| words.iter().any(|words| words.have(&catalog.path(id).1.name));
    catalog.vocabulary.words.iter().copied().filter(leads_there).collect()
}

/// Whether a node is part of an import, `require` included.
fn is_import(node: Node) -> bool {
    let is_required =
        |object: Node| object.kind() == Kind::Or && object.children().any(|part| part.kind() == Kind::Import);
    node.kind() == Kind::Import
        || node.is_in_import()
        || node.slot() == Slot::Value && node.child(Slot::Object).is_some_and(is_required)
}
