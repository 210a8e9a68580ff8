//! Which words of the models a node spells: as a literal, as a constant, or as a setting with a default.

use rustc_hash::FxHashMap;

use super::literals::{LiteralUse, Literals, WordUse};
use crate::catalog::Position;
use crate::syntax::{Kind, Node, Slot};

impl<'a> Literals<'_, 'a> {
    /// The words of the models that a literal or a constant spells, in lower case, each with how it is used here.
    #[inline]
    pub fn words_at(&self, node: Node<'a>) -> &[WordUse<'a>] {
        if !self.may_spell(node) {
            return &[];
        }
        self.spelled.get_or_init(|| self.find_all_words()).get(&node).map_or(&[], Vec::as_slice)
    }

    #[inline(always)]
    fn may_spell(&self, node: Node<'a>) -> bool {
        // `const { "mcp-method": method } = headers` has no node for its key.
        if node.kind() == Kind::Entry {
            return node.child(Slot::Target).is_some() && node.name().contains('-');
        }
        self.program.has_symbol_or_text(node)
            && matches!(node.kind(), Kind::Name | Kind::Member | Kind::String | Kind::Number)
    }

    fn find_all_words(&self) -> FxHashMap<Node<'a>, Vec<WordUse<'a>>> {
        let all = self.program.nodes().filter(|&node| self.may_spell(node)).map(|node| (node, self.find_words(node)));
        all.filter(|(_, words)| !words.is_empty()).collect()
    }

    fn find_words(&self, node: Node<'a>) -> Vec<WordUse<'a>> {
        if node.kind() == Kind::Entry {
            let word = Some(node.name().to_lowercase()).filter(|it| self.catalog.vocabulary.literals.contains_key(it));
            let usage = LiteralUse { positions: vec![Position::Read], ..LiteralUse::at(node) };
            return Vec::from_iter(word.map(|word| (word, usage)));
        }
        let is_constant = matches!(node.kind(), Kind::Name | Kind::Member);
        let (program, vocabulary) = (self.program, &self.catalog.vocabulary);
        let texts = program.constants(node).map(Node::name).chain(self.sdk_constants(node));
        let mut words: Vec<_> = texts.flat_map(|text| vocabulary.words_of(text)).collect();
        if is_constant && !words.is_empty() && !self.names_constant(node) {
            words.clear();
        }
        // The name of a header may be a setting with a default: `headers[config.sessionHeader]`.
        // A helper's parameter is none, since its other callers give it names that are not followed.
        let is_parameter =
            || program.declaration(node).and_then(Node::parent).is_some_and(|it| it.kind() == Kind::Parameter);
        if words.is_empty()
            && let [only] = program.strings(node)[..]
            && self.catalog.methods.named(only).is_none()
            && !is_parameter()
        {
            let is_key = self.of(node).positions.iter().any(|it| matches!(it, Position::Read | Position::Written));
            if is_key {
                words = vocabulary.words_of(only);
            }
        }
        if words.is_empty() {
            return Vec::new();
        }
        let whole = self.of(node);
        // A part of a string counts wherever the string is used, but not in prose.
        let parts_count = !whole.positions.is_empty() || whole.call.is_none() && !is_constant;
        let with_use = |(word, inner): (String, Option<Position>)| match inner {
            Some(inner) if parts_count => (word, LiteralUse { positions: vec![inner], ..whole.clone() }),
            _ => (word, whole.clone()),
        };
        words.into_iter().map(with_use).collect()
    }

    /// The strings that an SDK's constant stands for, as `HEADER_SESSION_ID` does for `Mcp-Session-Id`.
    fn sdk_constants(&self, name: Node<'a>) -> impl Iterator<Item = &'a str> {
        let names = self.program.symbols(name).map(|symbol| self.symbols.name_of(symbol));
        names.flat_map(|name| {
            let constants = self.catalog.vocabulary.constants.get(&name.path);
            let own =
                constants.filter(|(sdk, _)| name.package.is_some_and(|package| self.catalog.applies(*sdk, package)));
            own.map(|(_, text)| text.as_str())
        })
    }

    /// Whether a name is read, and stands for literals alone.
    fn names_constant(&self, name: Node<'a>) -> bool {
        let is_assigned = name.parent_as(Slot::Target).is_some_and(|owner| owner.kind() == Kind::Assign);
        !is_assigned && !name.is_in_import() && self.program.is_constant(name)
    }
}
