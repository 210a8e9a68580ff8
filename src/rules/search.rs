//! One pass over the trees that finds the candidates of every matcher.

use super::pattern::last_name;
use super::position::{Position, Positions, Standing};
use super::symbols::Meaning;
use super::vocabulary::Touch;
use super::{Catalog, Confidence, Hit, Matcher, Members, PackageId, Symbols, values, words};
use crate::analysis::{Program, Symbol};
use crate::project::Language;
use crate::syntax::{Kind, Node, Slot, squeezed};

/// A candidate, with where it stands if it is a literal.
pub type Candidate<'a> = (Hit<'a>, Option<Standing<'a>>);

pub struct Search<'p, 'a> {
    pub program: &'p Program<'a>,
    pub symbols: &'p Symbols,
    pub catalog: &'static Catalog,
    pub language: Language,
    pub members: &'p Members<'a>,
}

impl<'a> Search<'_, 'a> {
    /// By matcher id.
    pub fn run(&self) -> Vec<Vec<Candidate<'a>>> {
        let positions = Positions::new(self.program, self.catalog);
        let mut found = vec![Vec::new(); self.catalog.matchers.len()];
        let mut add = |hit: Hit<'a>, standing: Option<Standing<'a>>| {
            let narrowed = values::narrow(self.program, self.symbols, hit)
                .into_iter()
                .filter(|hit| is_in_context(hit, &positions));
            narrowed.for_each(|hit| found[hit.matcher.id].push((hit, standing.clone())));
        };
        for node in self.program.nodes() {
            self.by_symbol(node, &mut |hit| add(hit, None));
            self.by_name(node, &mut |hit| add(hit, None));
            if matches!(node.kind(), Kind::String | Kind::Number | Kind::Name | Kind::Member) {
                self.by_text(node, &positions, &mut add);
            }
        }
        found
    }

    pub fn is_for(&self, matcher: &Matcher, package: PackageId) -> bool {
        self.catalog.lineage(package).any(|sdk| matcher.sdk.contains(&sdk.id))
    }

    /// A hit for a matcher that needs no symbol, if the package has the language and the SDK that it is for.
    pub fn unresolved(&self, node: Node<'a>, matcher: &'static Matcher) -> Option<Hit<'a>> {
        let package = self.members.sdks_at(node).iter().copied().find(|&package| self.is_for(matcher, package));
        let speaks = matcher.language.is_empty() || matcher.language.contains(&self.language);
        (speaks && (matcher.sdk.is_empty() || package.is_some())).then(|| Hit { package, ..Hit::new(node, matcher) })
    }

    fn resolved(&self, node: Node<'a>, id: usize, meaning: &Meaning) -> Option<Hit<'a>> {
        let matcher = &self.catalog.matchers[id];
        let mut hit = Hit { package: meaning.package, ..Hit::new(node, matcher) };
        if meaning.guessed {
            hit.confidence = Confidence::Medium;
        }
        hit.value = node.parent_as(Slot::Target).and_then(|assignment| assignment.child(Slot::Value));
        hit.extent = node.parent_as(Slot::Decorator).unwrap_or(node);
        (matcher.sdk.is_empty() || meaning.package.is_some_and(|package| self.is_for(matcher, package))).then_some(hit)
    }

    fn by_symbol(&self, node: Node<'a>, add: &mut dyn FnMut(Hit<'a>)) {
        let vocabulary = &self.catalog.vocabulary;
        if let Some(class) = node.parent().filter(|outer| outer.kind().is_class() && node.kind().is_function()) {
            for meaning in self.program.inherited(class).into_iter().map(|symbol| self.symbols.meaning(symbol)) {
                let path = format!("{}.{}", meaning.path, node.name());
                let defined = vocabulary.symbols.get(&path).filter(|(touch, _)| *touch == Touch::Define);
                defined.filter_map(|&(_, id)| self.resolved(node, id, meaning)).for_each(&mut *add);
            }
        }
        for (symbol, meaning) in self.program.symbols(node).map(|symbol| (symbol, self.symbols.meaning(symbol))) {
            for &(touch, id) in vocabulary.symbols.get(&meaning.path) {
                self.touched(node, touch, symbol)
                    .and_then(|at| self.resolved(at, id, meaning))
                    .into_iter()
                    .for_each(&mut *add);
            }
            if matches!(node.kind(), Kind::Import | Kind::Root | Kind::Member) && is_import(node) {
                let is_below = |module: &str| {
                    meaning.path.strip_prefix(module).is_some_and(|rest| rest.is_empty() || rest.starts_with('.'))
                };
                let imported = vocabulary.imports.iter().filter(|(module, _)| is_below(module));
                imported.filter_map(|&(_, id)| self.resolved(node, id, meaning)).for_each(&mut *add);
            }
        }
    }

    /// The node to report, if this one touches its symbol in that way.
    fn touched(&self, node: Node<'a>, touch: Touch, symbol: Symbol) -> Option<Node<'a>> {
        let meaning = self.symbols.meaning(symbol);
        let spelled = match node.kind() {
            Kind::Index | Kind::Call => {
                let key = node.child(Slot::Key).or_else(|| node.positional().next());
                key.filter(|key| matches!(key.kind(), Kind::String | Kind::Number)).map_or("", Node::name)
            }
            _ => node.name(),
        };
        // A variable or a field that merely holds the value is no further use of it, even under the same name.
        let names_it = match node.kind() {
            Kind::Name => !meaning.is_on_origin() && self.program.is_imported(node),
            _ if meaning.is_on_origin() && self.is_second_hand(node, symbol) => false,
            Kind::Entry | Kind::Index | Kind::Call => meaning.is_on_origin() && spelled == last_name(&meaning.path),
            Kind::Member => spelled == last_name(&meaning.path),
            _ => false,
        };
        let is_base = node.slot() == Slot::Base;
        match touch {
            Touch::Call if node.slot() == Slot::Decorator && node.kind() != Kind::Call => Some(node),
            Touch::Call => node.parent_as(Slot::Callee).filter(|&call| !is_pattern(call)),
            Touch::Use => (names_it && !is_base && !node.is_in_type() && !is_import(node)).then_some(node),
            Touch::Annotation => (names_it && node.is_in_type()).then_some(node),
            Touch::Extend => is_base.then_some(node),
            Touch::Define => None,
        }
    }

    /// Whether a member of an SDK's object was stored by the project, and is not read off such an object here.
    fn is_second_hand(&self, node: Node<'a>, symbol: Symbol) -> bool {
        let object = node.child(Slot::Object).or_else(|| node.receiver()).or_else(|| node.parent());
        let owner = self.symbols.meaning(symbol).path.rsplit_once('.').map_or("", |(owner, _)| owner);
        let mut origins = object.into_iter().flat_map(|object| self.program.symbols(object));
        self.program.is_handed(node, symbol) && !origins.any(|origin| self.symbols.meaning(origin).path == owner)
    }

    fn by_name(&self, node: Node<'a>, add: &mut dyn FnMut(Hit<'a>)) {
        let (vocabulary, matchers) = (&self.catalog.vocabulary, &self.catalog.matchers);
        let given = |owner: Node<'a>| owner.child(Slot::Value);
        let (name, value) = match node.kind() {
            Kind::Index => (node.child(Slot::Key).map_or("", Node::name), node.parent_as(Slot::Target).and_then(given)),
            Kind::Member | Kind::Declare => (node.name(), node.parent_as(Slot::Target).and_then(given)),
            Kind::Entry => (node.name(), given(node)),
            Kind::Function | Kind::Getter if node.slot() == Slot::Statement => (node.name(), Some(node)),
            Kind::Name => (node.head_name(), None),
            _ => return,
        };
        if let Some(ids) = vocabulary.keys.get(name).filter(|_| value.is_some() && !node.is_in_import()) {
            let hits = ids.iter().filter_map(|&id| self.unresolved(node, &matchers[id]));
            hits.for_each(|hit| add(Hit { value, extent: value.unwrap_or(node), ..hit }));
        }
        if let Some(ids) = vocabulary.words.get(name).filter(|_| matches!(node.kind(), Kind::Name | Kind::Member)) {
            let qualified = format!("{}.{name}", node.child(Slot::Object).map_or("", Node::head_name));
            let is_spelled = |matcher: &&Matcher| matcher.word.iter().any(|word| word == name || *word == qualified);
            let spelled = ids.iter().map(|&id| &matchers[id]).filter(is_spelled).filter(|_| !node.is_in_import());
            let call = node.parent_as(Slot::Callee).unwrap_or(node);
            // A constant that names a header stands before the header's value.
            let value = node.later().next().filter(|_| matches!(node.slot(), Slot::Argument | Slot::Item));
            spelled.filter_map(|matcher| self.unresolved(call, matcher)).for_each(|hit| add(Hit { value, ..hit }));
        }
    }

    /// Whether a name is read, and stands for literals alone.
    fn names_constant(&self, name: Node<'a>) -> bool {
        let is_assigned = name.parent_as(Slot::Target).is_some_and(|owner| owner.kind() == Kind::Assign);
        !is_assigned && !name.is_in_import() && self.program.is_constant(name)
    }

    fn by_text(
        &self,
        node: Node<'a>,
        positions: &Positions<'_, 'a>,
        add: &mut dyn FnMut(Hit<'a>, Option<Standing<'a>>),
    ) {
        let is_constant = matches!(node.kind(), Kind::Name | Kind::Member);
        let mut standing = None;
        let own = self.program.constants(node).map(Node::name);
        for (word, inner) in own.flat_map(words::of_literal) {
            let Some(ids) = self.catalog.vocabulary.texts.get(&*word) else { continue };
            if is_constant && standing.is_none() && !self.names_constant(node) {
                return;
            }
            let mut standing = standing.get_or_insert_with(|| positions.of(node)).clone();
            // A part of a string counts wherever the string is used, but not in prose.
            if let Some(inner) =
                inner.filter(|_| !standing.positions.is_empty() || standing.call.is_none() && !is_constant)
            {
                standing.positions = vec![inner];
            }
            for matcher in ids.iter().map(|&id| &self.catalog.matchers[id]) {
                let stands =
                    matcher.at.is_empty() || matcher.at.iter().any(|wanted| standing.positions.contains(wanted));
                if let Some(hit) = self.unresolved(node, matcher).filter(|_| stands) {
                    add(
                        Hit { extent: standing.extent, value: standing.value, detail: word.to_string(), ..hit },
                        Some(standing.clone()),
                    );
                }
            }
        }
    }
}

/// Whether what looks like a call takes a value apart.
fn is_pattern(call: Node) -> bool {
    let nests =
        |inner: &Node| inner.parent().is_some_and(|outer| matches!(outer.kind(), Kind::Call | Kind::Or | Kind::List));
    let whole = call.upward().take(8).find(|inner| !nests(inner)).unwrap_or(call);
    let owner = whole.parent().map(Node::kind);
    whole.slot() == Slot::Target && matches!(owner, Some(Kind::Arm | Kind::Binding))
}

/// Whether a node is part of an import, `require` included.
fn is_import(node: Node) -> bool {
    let is_required =
        |object: Node| object.kind() == Kind::Or && object.children().any(|part| part.kind() == Kind::Import);
    node.kind() == Kind::Import
        || node.is_in_import()
        || node.slot() == Slot::Value && node.child(Slot::Object).is_some_and(is_required)
}

/// Whether the names and the text around a hit are those that its matcher asks for.
fn is_in_context<'a>(hit: &Hit<'a>, positions: &Positions<'_, 'a>) -> bool {
    let (Matcher { under, near, .. }, node) = (hit.matcher, hit.node);
    let has_any = |text: String, parts: &[String]| parts.iter().any(|part| text.contains(part));
    let owner = || match (node.kind(), node.parent()) {
        (Kind::Entry, Some(holder)) if holder.kind() == Kind::Call => holder.head_name().to_lowercase(),
        (Kind::Entry, Some(record)) => {
            format!("{} {}", record.head_name().to_lowercase(), positions.owner_name(record))
        }
        (Kind::Member | Kind::Index, _) if node.slot() == Slot::Target && hit.detail.is_empty() => {
            let object = node.child(Slot::Object).unwrap_or(node);
            object.child(Slot::Key).unwrap_or(object).name().to_lowercase()
        }
        (Kind::Declare, _) => String::new(),
        _ => positions.owner_name(node),
    };
    let is_near = |code: String| near.iter().any(|part| code.contains(&squeezed(part)));
    (under.is_empty() || has_any(owner(), under)) && (near.is_empty() || is_near(nearby(node)))
}

/// In lower case, the code of the statement around a node, or of the part of it that is close.
pub fn nearby(node: Node) -> String {
    const REACH: usize = 160;
    node.code_around(REACH).to_lowercase()
}

pub fn is_sent(standing: &Standing) -> bool {
    standing.positions.contains(&Position::Field)
}
