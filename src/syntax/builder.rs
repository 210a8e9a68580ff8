//! Builds a tree, top down.

use std::ops::Range;

use super::aliases;
use super::refusal::Refusal;
use super::tree::{Attribute, Data, Flag, Kind, Slot, Tree};
use crate::project::Language;

/// The deepest tree that is accepted, so that later stages may recurse. Real code stays below 100.
pub const MAX_DEPTH: usize = 1_000;

/// Where a node's name comes from.
#[derive(Clone)]
pub enum Label<'s> {
    None,
    /// These bytes of the source.
    At(Range<usize>),
    /// A name that the source implies without spelling it.
    MadeUp(&'s str),
}

pub struct Builder {
    tree: Tree,
    text_length: usize,
    open: Vec<u32>,
    too_deep: bool,
    next_flags: u8,
}

fn narrow(range: Range<usize>) -> Range<u32> {
    // Files past the size cap are refused before they get here.
    range.start as u32..range.end as u32
}

impl Builder {
    pub fn new(text: &str) -> Self {
        let tree = Tree {
            text: String::new(),
            test_ranges: Vec::new(),
            test_imports: Vec::new(),
            lost_from: None,
            errors: 0,
            made_up_names: String::new(),
            language: Language::TypeScript,
            // Real code has a node for every dozen bytes.
            nodes: Vec::with_capacity(text.len() / 10),
            aliases: Vec::new(),
            attributes: Vec::new(),
            file: 0,
            first_id: 0,
        };
        let mut builder = Self { tree, text_length: text.len(), open: Vec::new(), too_deep: false, next_flags: 0 };
        builder.open(Kind::Module, Slot::Statement, 0..text.len(), Label::None);
        builder
    }

    pub fn tree(&mut self) -> &mut Tree {
        &mut self.tree
    }

    /// Notes that code may be missing from the tree at this offset.
    pub fn lose(&mut self, offset: usize) {
        self.tree.lost_from = Some(self.tree.lost_from.map_or(offset, |earlier| earlier.min(offset)));
    }

    /// Sets a flag on the node that is opened next. Its descendants inherit [`Flag::Unfingerprinted`].
    pub fn flag_next(&mut self, flag: Flag) {
        self.next_flags |= flag.bit();
    }

    /// Puts an attribute on the open node, which must have no children yet.
    pub fn attribute(&mut self, attribute: Attribute) {
        self.tree.attributes.push((self.open.last().copied().unwrap_or(0), attribute));
    }

    /// Starts a node. Its span grows to cover its children, so an empty one is fine where the parser gives none.
    pub fn open(&mut self, kind: Kind, slot: Slot, span: Range<usize>, label: Label) {
        let name = match label {
            Label::None => 0..0,
            Label::At(range) => range,
            Label::MadeUp(name) => {
                let start = self.text_length + self.tree.made_up_names.len();
                self.tree.made_up_names.push_str(name);
                start..start + name.len()
            }
        };
        let index = self.tree.nodes.len() as u32;
        let parent = self.open.last().copied().unwrap_or(0);
        let inherited = self.tree.nodes.get(parent as usize).map_or(0, |it| it.flags & Flag::Unfingerprinted.bit());
        self.tree.nodes.push(Data {
            kind,
            slot,
            flags: std::mem::take(&mut self.next_flags) | inherited,
            span: narrow(span),
            name: narrow(name),
            parent,
            end: index + 1,
            child_slots: 0,
        });
        self.tree.nodes[parent as usize].child_slots |= slot.bit();
        self.open.push(index);
        self.too_deep |= self.open.len() > MAX_DEPTH;
    }

    pub fn close(&mut self) {
        let Some(index) = self.open.pop() else { return };
        let end = self.tree.nodes.len() as u32;
        let node = &mut self.tree.nodes[index as usize];
        node.end = end;
        let (span, parent) = (node.span.clone(), node.parent);
        let outer = &mut self.tree.nodes[parent as usize].span;
        if outer.start == outer.end {
            *outer = span;
        } else if !span.is_empty() {
            *outer = outer.start.min(span.start)..outer.end.max(span.end);
        }
    }

    pub fn leaf(&mut self, kind: Kind, slot: Slot, span: Range<usize>, label: Label) {
        self.open(kind, slot, span, label);
        self.close();
    }

    /// A leaf whose name is its own text.
    pub fn word(&mut self, kind: Kind, slot: Slot, span: Range<usize>) {
        self.leaf(kind, slot, span.clone(), Label::At(span));
    }

    /// A number with a sign, which may stand apart from its digits.
    pub fn signed(&mut self, slot: Slot, span: Range<usize>, sign: &str, digits: &str) {
        if span.len() == sign.len() + digits.len() {
            self.word(Kind::Number, slot, span);
        } else {
            self.leaf(Kind::Number, slot, span, Label::MadeUp(&[sign, digits].concat()));
        }
    }

    pub fn finish(mut self, language: Language, text: String) -> Result<Tree, Refusal> {
        if self.too_deep {
            return Err(Refusal::TooDeep);
        }
        self.close();
        self.tree.nodes.shrink_to_fit();
        let line_start = |at: usize| text[..text.floor_char_boundary(at)].rfind('\n').map_or(0, |end| end + 1);
        let lost_from = self.tree.lost_from.map(line_start);
        let mut tree = Tree { text, language, lost_from, ..self.tree };
        tree.aliases = aliases::find(tree.root());
        Ok(tree)
    }
}
