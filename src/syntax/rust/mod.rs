//! Lowers Rust.

mod blanking;
mod expressions;
mod items;
mod lowering;
mod macros;
mod nesting_limit;
mod patterns;
mod salvage;
mod shapes;

use std::ops::Range;
use std::str::FromStr;

use proc_macro2::TokenStream;

use self::lowering::Rust;
use super::builder::{Builder, Label};
use super::imports::PARENT_MODULE;
use super::refusal::Refusal;
use super::tree::{InlineTests, Kind, Slot};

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
    // `super` is a member of every module, so that `super::super` finds the grandparent.
    lowering.node(Kind::Use, Slot::Statement, |this| {
        this.out.leaf(Kind::Declare, Slot::Target, 0..0, Label::MadeUp("super"));
        this.out.leaf(Kind::Submodule, Slot::Value, 0..0, Label::MadeUp(PARENT_MODULE));
    });
    let lowered = lowering.file(start_of_code(text));
    // Each thread would otherwise keep every file that it has lexed.
    proc_macro2::extra::invalidate_current_thread_spans();
    lowered.map(|()| lowering.out)
}

/// Where the code starts: after a `#!` line, and after the manifest that a Cargo script has between two `---` lines.
fn start_of_code(text: &str) -> usize {
    let has_shebang = text.starts_with("#!") && !text.starts_with("#![");
    let start = if has_shebang { text.find('\n').unwrap_or(text.len()) } else { 0 };
    let rest = text[start..].trim_start();
    let fence = &rest[..rest.len() - rest.trim_start_matches('-').len()];
    if fence.len() >= 3
        && let Some((_, code)) = rest.split_once(&format!("\n{fence}"))
    {
        return text.len() - code.len();
    }
    start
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
                    self.out.lose(to - self.text[from..to].trim_start().len());
                }
                from = to;
            }
        }
        Ok(())
    }

    /// Lowers these bytes, and says whether they could be lexed.
    fn part(&mut self, bytes: Range<usize>) -> Result<bool, Refusal> {
        self.offset = bytes.start;
        let shown = blanking::code_only(&self.text[bytes.clone()], self.tests);
        let mut end = 0;
        let line_start = |line: &str| {
            end += line.len();
            line.is_ascii().then_some(end - line.len())
        };
        self.ascii_lines = shown.split_inclusive('\n').map(line_start).collect();
        let last_token = bytes.start + self.text[bytes].trim_end().len();
        let Ok(tokens) = TokenStream::from_str(&shown) else { return Ok(false) };
        nesting_limit::check(&tokens)?;
        match syn::parse2::<syn::File>(tokens) {
            Ok(file) if self.leaves_out(&file.attrs, 0..self.text.len()) => {}
            Ok(file) => {
                for item in &file.items {
                    self.item(item);
                }
            }
            Err(error) => {
                self.out.tree().errors = 1;
                let place = self.at(error.span());
                // An error at the end of the input has no span.
                self.out.lose(if place.is_empty() { last_token } else { place.start });
                // Lexed again, since syn would have had to copy every token of every file for these to be kept.
                self.salvage(TokenStream::from_str(&shown).unwrap_or_default(), Slot::Statement);
            }
        }
        Ok(true)
    }
}
