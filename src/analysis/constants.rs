//! Which notable strings and numbers a node may be. [`Libraries::is_notable`] says which are followed at all.

use super::edges::Flow;
use super::library::Libraries;
use super::program::Program;
use super::sets::{Packed, SetId, ValueKind};
use crate::syntax::{Kind, Node};

impl<'a> Program<'a> {
    /// The notable literals that a node may be: through constants, calls, returns, fields, enums and literal types.
    ///
    /// A literal type has no name, so take the text from [`Self::strings`].
    #[inline]
    pub fn texts(&self, node: Node<'a>) -> impl Iterator<Item = Node<'a>> {
        self.graph.values_if_holding(node, &[ValueKind::Text]).filter_map(|value| match value {
            Packed::Text(id) | Packed::PassedText(id) => Some(self.node(id)),
            _ => None,
        })
    }

    /// Whether a node has any of [`Self::symbols`] or [`Self::texts`].
    #[inline]
    pub fn has_symbol_or_text(&self, node: Node<'a>) -> bool {
        self.graph.values_if_holding(node, &[ValueKind::Library, ValueKind::Text]).next().is_some()
    }

    /// The text of each of [`Self::texts`], sorted and without repeats.
    pub fn strings(&self, node: Node<'a>) -> Vec<&'a str> {
        let mut strings: Vec<_> = self.texts(node).map(|text| text.literal_type().unwrap_or(text.name())).collect();
        strings.sort_unstable();
        strings.dedup();
        strings
    }

    /// Those of [`Self::texts`] that a node is itself, or names as a constant.
    pub fn constants(&self, node: Node<'a>) -> impl Iterator<Item = Node<'a>> {
        self.graph.values_if_holding(node, &[ValueKind::Text]).filter_map(|value| match value {
            Packed::Text(id) => Some(self.node(id)),
            _ => None,
        })
    }

    /// `method: "ping" | "tools/list"` gives both strings to the set of `method`.
    pub(super) fn add_literal_types(&mut self, annotated: Node<'a>, to: SetId, libraries: &impl Libraries) {
        for literal in annotated.literal_type_nodes() {
            if literal.literal_type().is_some_and(|text| libraries.is_notable(text)) && literal.kind() != Kind::String {
                self.graph.add(to, Packed::PassedText(literal.id() as u32));
            } else if libraries.is_notable(literal.name()) {
                self.graph.flow(SetId::of(literal), Flow::Literal, to);
            }
        }
    }
}
