//! What each language does with a value or a key that is not there.

use super::tree::{Kind, Node, Slot};
use crate::project::Language;

impl Node<'_> {
    /// Whether the code around an expression throws if that is null: `id.length`, `id[:8]`, and Python's `"a" + id`.
    /// `id?.length` does not, and Rust has no null.
    pub fn throws_if_null(self) -> bool {
        let Some(outer) = self.parent().filter(|_| self.language() != Language::Rust) else { return false };
        match outer.kind() {
            Kind::Member | Kind::Index if self.slot() == Slot::Object => !outer.is_in_optional_chain(),
            Kind::Template if self.language() == Language::Python => {
                let first = outer.children().next().filter(|first| first.span().start == outer.span().start);
                first.is_some_and(|first| first.following_token().starts_with('+'))
            }
            _ => false,
        }
    }

    /// Whether it is a subscript that throws if the key is missing. JavaScript's gives `undefined`.
    pub fn throws_without_key(self) -> bool {
        self.kind() == Kind::Index && matches!(self.language(), Language::Python | Language::Rust)
    }

    /// Whether a `?.` comes at this step of `a?.b().c`, or before it.
    fn is_in_optional_chain(self) -> bool {
        let inner = |step: &Self| step.child(Slot::Object).or_else(|| step.child(Slot::Callee));
        std::iter::successors(inner(&self), inner).any(|step| step.following_token().starts_with("?."))
    }
}

impl<'a> Node<'a> {
    /// The text from the next token on, past the `)` and the `!` that the tree has no node for.
    fn following_token(self) -> &'a str {
        let rest = self.root().text().get(self.span().end..).unwrap_or_default();
        rest.trim_start_matches(|it: char| it.is_whitespace() || it == ')' || it == '!')
    }
}
