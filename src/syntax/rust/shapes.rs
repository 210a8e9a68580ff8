//! Questions about Rust's patterns, struct literals and attributes, asked of the lowered tree.

use proc_macro2::{TokenStream, TokenTree};

use super::salvage::is_punct;
use crate::project::Language;
use crate::syntax::tree::{Comparison, Kind, Node, Slot};
use crate::syntax::trivia;

impl<'a> Node<'a> {
    pub fn is_rust(self) -> bool {
        self.language() == Language::Rust
    }

    /// The code after this node, from its first token on.
    pub fn rest_of_file(self) -> &'a str {
        trivia::skip(&self.root().text()[self.span().end..])
    }

    /// The code before this node, or before its name if it is an item, up to its last token.
    pub fn code_before(self) -> &'a str {
        let start = if self.kind() == Kind::Class { self.focus().start } else { self.span().start };
        without_last_comments(&self.root().text()[..start])
    }

    /// The `A` of `impl From<B> for A`, for the `Self` of a struct literal in there. Otherwise the node itself.
    #[inline]
    pub fn named_type(self) -> Self {
        if self.kind() != Kind::This || self.built_record().is_none() {
            return self;
        }
        self.class().and_then(|block| block.child(Slot::Target)).unwrap_or(self)
    }

    /// The struct literal or pattern `A { .. }`, for its `A`.
    pub fn built_record(self) -> Option<Self> {
        self.parent_as(Slot::Callee).filter(|outer| outer.kind() == Kind::Record)
    }

    pub fn is_in_pattern(self) -> bool {
        self.whole_pattern().is_some()
    }

    fn whole_pattern(self) -> Option<Self> {
        let nests =
            |outer: Self| matches!(outer.kind(), Kind::Call | Kind::Record | Kind::Entry | Kind::List | Kind::Or);
        let whole = self.upward().find(|inner| !inner.parent().is_some_and(nests))?;
        match (whole.slot(), whole.parent()?.kind()) {
            (Slot::Target, Kind::Arm | Kind::Binding | Kind::Parameter) => Some(whole),
            // `matches!(value, pattern)`
            (Slot::Right, Kind::Compare(Comparison::In)) => Some(whole),
            _ => None,
        }
    }

    /// Whether a struct literal or a pattern names all fields, with no `..`.
    pub fn is_closed(self) -> bool {
        let last = self.children().last().map_or(self.span().start, |last| last.span().end);
        let rest = self.root().text().get(last..self.span().end - 1).unwrap_or_default();
        self.children().all(|item| item.kind() != Kind::Spread) && !trivia::words(rest).any(|word| word.ends_with(".."))
    }

    /// Whether this is the first variant of its enum in a `match` where no arm would take a new one.
    ///
    /// ```text
    /// match a { Some(Kind::A) => .., Some(Kind::B) => .., None => .. }      true of `Kind::A`
    /// match a { Some(Kind::A) => .., Some(_) => .., None => .. }            false
    /// ```
    pub fn opens_exhaustive_match(self) -> bool {
        let own = self.parent_as(Slot::Callee).unwrap_or(self);
        let Some(whole) = own.whole_pattern() else { return false };
        let Some(choice) = whole.parent().filter(|arm| arm.kind() == Kind::Arm).and_then(Self::parent) else {
            return false;
        };
        let mut way: Vec<_> = own.upward().take_while(|&outer| whole.contains(outer)).collect();
        way.reverse();
        let arms = || choice.all(Slot::Item);
        let owner = |variant: Self| variant.child(Slot::Object).map(Self::name);
        let mut parts = arms().flat_map(|arm| arm.all(Slot::Target)).flat_map(Self::subtree);
        let mut unguarded =
            arms().filter(|arm| arm.child(Slot::Condition).is_none()).flat_map(|arm| arm.all(Slot::Target));
        let is_first = owner(self).is_none() || parts.find(|&part| owner(part) == owner(self)) == Some(self);
        is_first && !unguarded.any(|it| takes_any(it, &way))
    }

    /// The value that a variant in a pattern is matched against.
    pub fn matched_value(self) -> Option<Self> {
        let owner = self.whole_pattern()?.parent()?;
        match owner.kind() {
            Kind::Arm => owner.parent()?.child(Slot::Value),
            _ => owner.child(Slot::Value).or_else(|| owner.child(Slot::Left)),
        }
    }

    /// The patterns of the `match`, `let` or `matches!` that takes this value.
    pub fn matching_patterns(self) -> Vec<Self> {
        match (self.slot(), self.parent()) {
            (Slot::Value, Some(choice)) if choice.kind() == Kind::Match => {
                choice.all(Slot::Item).flat_map(|arm| arm.all(Slot::Target)).collect()
            }
            (Slot::Value, Some(binding)) if binding.kind() == Kind::Binding => binding.all(Slot::Target).collect(),
            (Slot::Left, Some(test)) if test.kind() == Kind::Compare(Comparison::In) => test.all(Slot::Right).collect(),
            _ => Vec::new(),
        }
    }

    /// Whether a value is reached through `Deref`, as in `&*a` or `a.deref()`.
    pub fn is_dereferenced(self) -> bool {
        self.code_before().ends_with('*') || self.head_name().starts_with("deref")
    }

    /// Whether the name that a pattern declares has this before it, as `mut` or `ref`.
    pub fn has_modifier(self, word: &str) -> bool {
        let before = self.code_before();
        let earlier = without_last_comments(before.strip_suffix("mut").unwrap_or(before));
        self.kind() == Kind::Declare && (before.ends_with(word) || earlier.ends_with(word))
    }

    /// The names of the arguments of this attribute: `a` and `b` for `#[attribute(a = 1, b(c))]`.
    pub fn argument_names(self) -> Vec<String> {
        let after = self.rest_of_file();
        // The attribute ends at the first `]` up to which the brackets and quotes are balanced.
        let list = after.match_indices(']').find_map(|(end, _)| after[..end].parse::<TokenStream>().ok());
        let mut names = Vec::new();
        if let Some(TokenTree::Group(list)) = list.into_iter().flatten().next() {
            let tokens: Vec<_> = list.stream().into_iter().collect();
            names.extend(tokens.split(|token| is_punct(token, ",")).filter_map(<[_]>::first).map(TokenTree::to_string));
        }
        proc_macro2::extra::invalidate_current_thread_spans();
        names
    }

    /// Whether it is evaluated at compile time: in a `const`, a `static` or a `const fn`, and in no closure there.
    pub fn is_constant(self) -> bool {
        let header =
            |function: Self| self.root().text()[..function.focus().start].rsplit('\n').next().unwrap_or_default();
        let mut around = self.upward().skip(1);
        match around.find(|it| {
            it.kind().is_function()
                || it.kind() == Kind::Binding && !it.text().starts_with("let") && it.child(Slot::Type).is_some()
        }) {
            Some(function) if function.kind().is_function() => {
                !function.name().is_empty() && header(function).contains("const ")
            }
            _ => true,
        }
    }

    /// Whether a type is an enum or a unit struct.
    pub fn has_no_fields(self) -> bool {
        self.code_before().ends_with("enum") || trivia::skip(&self.root().text()[self.focus().end..]).starts_with(';')
    }

    /// Whether the attributes before an item have this text, outside their comments.
    pub fn has_in_attributes(self, text: &str) -> bool {
        let start = self.earlier().next().map_or(0, |earlier| earlier.span().end);
        trivia::words(self.root().text().get(start..self.focus().start).unwrap_or_default())
            .any(|word| word.contains(text))
    }
}

fn without_last_comments(mut code: &str) -> &str {
    loop {
        code = code.trim_end();
        let line = code.rfind('\n').map_or(0, |end| end + 1);
        let mut slashes = code[line..].match_indices("//").map(|(at, _)| line + at);
        let is_in_string = |at: usize| code[line..at].matches('"').count() % 2 == 1;
        let block = code.strip_suffix("*/").and_then(|inside| inside.rfind("/*"));
        match block.or_else(|| slashes.find(|&at| !is_in_string(at))) {
            Some(start) => code = &code[..start],
            None => return code,
        }
    }
}

/// Whether a pattern has a wildcard or a variable at the end of `way`, which leads down through another pattern.
fn takes_any(pattern: Node, way: &[Node]) -> bool {
    fn parts(pattern: Node<'_>) -> impl Iterator<Item = Node<'_>> {
        pattern.children().filter(|part| part.slot() != Slot::Callee)
    }
    match (pattern.kind(), way) {
        (Kind::Declare | Kind::Other, _) => true,
        // The name of `name @ Kind::A` takes no more than its pattern does.
        (Kind::Or, _) => pattern.children().any(|case| case.kind() != Kind::Declare && takes_any(case, way)),
        (_, [outer, rest @ ..]) if outer.kind() == Kind::Or => takes_any(pattern, rest),
        (_, [outer, inner, ..]) if pattern.head_name() == outer.head_name() => {
            let counterpart = match inner.kind() {
                Kind::Entry => parts(pattern).find(|entry| entry.name() == inner.name()),
                _ => parts(pattern).zip(parts(*outer)).find(|(_, part)| part.id() == inner.id()).map(|(own, _)| own),
            };
            counterpart.is_none_or(|part| takes_any(part, &way[1..]))
        }
        _ => false,
    }
}
