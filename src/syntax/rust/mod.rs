//! Lowers Rust.

mod expressions;
mod items;
mod macros;
mod patterns;
mod weight;

use std::ops::Range;
use std::str::FromStr;

use proc_macro2::{LineColumn, Span, TokenStream};

use super::builder::{Builder, Label};
use super::imports::PARENT_MODULE;
use super::tree::{Kind, Slot};
use super::{InlineTests, Refusal};

pub fn lower(text: &str, tests: InlineTests) -> Result<Builder, Refusal> {
    let mut lowering = Rust {
        text,
        out: Builder::new(text),
        offset: 0,
        ascii_lines: Vec::new(),
        tests,
        inline_modules: 0,
        salvages: 0,
    };
    let has_shebang = text.starts_with("#!") && !text.starts_with("#![");
    let start = if has_shebang { text.find('\n').unwrap_or(text.len()) } else { 0 };
    // `super` is a member of every module, so that `super::super` finds the grandparent.
    lowering.node(Kind::Use, Slot::Statement, |this| {
        this.out.leaf(Kind::Declare, Slot::Target, 0..0, Label::MadeUp("super"));
        this.out.leaf(Kind::Submodule, Slot::Value, 0..0, Label::MadeUp(PARENT_MODULE));
    });
    let lowered = lowering.file(start);
    // Each thread would otherwise keep every file that it has lexed.
    proc_macro2::extra::invalidate_current_thread_spans();
    lowered.map(|()| lowering.out)
}

struct Rust<'t> {
    text: &'t str,
    out: Builder,
    /// Where in the text the tokens being lowered start.
    offset: usize,
    /// Where each line of those tokens starts, if its columns are bytes.
    ascii_lines: Vec<Option<usize>>,
    tests: InlineTests,
    /// How many `mod name { .. }` are open.
    inline_modules: usize,
    /// How many token streams that did not parse are open.
    salvages: usize,
}

impl Rust<'_> {
    fn file(&mut self, start: usize) -> Result<(), Refusal> {
        if self.part(start..self.text.len())? {
            return Ok(());
        }
        // An unclosed bracket or string: lex one top-level item at a time, and lose only the broken ones.
        self.out.tree().errors = 1;
        let (mut from, mut to) = (start, start);
        for line in self.text[start..].split_inclusive('\n') {
            to += line.len();
            let ends_item = !line.starts_with([' ', '\t', '/']) && line.trim_end().ends_with([';', '}']);
            if ends_item || to == self.text.len() {
                if !self.part(from..to)? {
                    self.out.tree().lost_from.get_or_insert(from);
                }
                from = to;
            }
        }
        Ok(())
    }

    /// Lowers these bytes, and says whether they could be lexed.
    fn part(&mut self, bytes: Range<usize>) -> Result<bool, Refusal> {
        self.offset = bytes.start;
        let mut end = 0;
        let line_start = |line: &str| {
            end += line.len();
            line.is_ascii().then_some(end - line.len())
        };
        self.ascii_lines = self.text[bytes.clone()].split_inclusive('\n').map(line_start).collect();
        let Ok(tokens) = TokenStream::from_str(&self.text[bytes]) else { return Ok(false) };
        let tokens = if self.tests == InlineTests::Drop { items::without_test_bodies(tokens) } else { tokens };
        weight::check(&tokens)?;
        match syn::parse2::<syn::File>(tokens.clone()) {
            Ok(file) if self.leaves_out(&file.attrs, 0..self.text.len()) => {}
            Ok(file) => file.items.iter().for_each(|item| self.item(item)),
            Err(_) => {
                self.out.tree().errors = 1;
                self.salvage(tokens, Slot::Statement);
            }
        }
        Ok(true)
    }

    fn at(&self, span: Span) -> Range<usize> {
        // `byte_range` keeps a map of characters to bytes, which costs a fifth of the lowering.
        let offset = |at: LineColumn| Some(self.ascii_lines.get(at.line.checked_sub(1)?).copied()?? + at.column);
        let bytes =
            offset(span.start()).zip(offset(span.end())).map_or_else(|| span.byte_range(), |(start, end)| start..end);
        if bytes.is_empty() { 0..0 } else { bytes.start + self.offset..bytes.end + self.offset }
    }

    /// Adds a node whose span is that of its children.
    fn node(&mut self, kind: Kind, slot: Slot, children: impl FnOnce(&mut Self)) {
        self.spanning(kind, slot, Span::call_site(), children);
    }

    /// Adds a node that covers `span` and its children.
    fn spanning(&mut self, kind: Kind, slot: Slot, span: Span, children: impl FnOnce(&mut Self)) {
        self.out.open(kind, slot, self.at(span), Label::None);
        children(self);
        self.out.close();
    }

    /// Adds a node whose name is the text at `name`.
    fn named(&mut self, kind: Kind, slot: Slot, name: Span, children: impl FnOnce(&mut Self)) {
        let name = self.at(name);
        self.out.open(kind, slot, name.clone(), Label::At(name));
        children(self);
        self.out.close();
    }

    fn word(&mut self, kind: Kind, slot: Slot, span: Span) {
        self.out.word(kind, slot, self.at(span));
    }
}
