//! Lowers what can be made of tokens that do not parse: the body of a macro, or a file with a syntax error.

use proc_macro2::{Delimiter, Group, Ident, Punct, Spacing, Span, TokenStream, TokenTree};
use syn::parse::Parser;
use syn::{Block, Expr, Lit};

use super::lowering::Rust;
use crate::syntax::tree::{Kind, Slot};

/// Stands in for a body that does not parse, so that the item around it does.
pub const UNPARSED: &str = "__unparsed";

/// Each level parses its tokens again, so the depth is bounded.
const MAX_SALVAGES: usize = 24;

pub fn is_punct(token: &TokenTree, characters: &str) -> bool {
    matches!(token, TokenTree::Punct(punct) if characters.contains(punct.as_char()))
}

fn braced(token: &TokenTree) -> Option<&Group> {
    if let TokenTree::Group(group) = token {
        Some(group).filter(|group| group.delimiter() == Delimiter::Brace)
    } else {
        None
    }
}

fn stream(tokens: &[TokenTree]) -> TokenStream {
    tokens.iter().cloned().collect()
}

/// How many tokens the first statement or item has. Braces end `fn a() { }`, but not `use a::{b, c};`,
/// `let A { b } = c;` or `A { b }.c();`.
fn statement_length(tokens: &[TokenTree]) -> usize {
    let is_at = |at: usize, characters| tokens.get(at).is_some_and(|token| is_punct(token, characters));
    let continues = |at: usize| is_at(at, ";.?") || (is_at(at, "=") && !is_at(at + 1, ">="));
    let is_last = |&at: &usize| is_at(at, ";") || (braced(&tokens[at]).is_some() && !continues(at + 1));
    (0..tokens.len()).find(is_last).map_or(tokens.len(), |last| last + 1)
}

/// `header { body }` as `header { __unparsed! { body } }`.
fn with_opaque_body(tokens: &[TokenTree]) -> Option<TokenStream> {
    let (tokens, semicolon) = tokens.split_at(tokens.len() - usize::from(is_punct(tokens.last()?, ";")));
    let (body, header) = tokens.split_last()?;
    let name = Ident::new(UNPARSED, Span::call_site());
    let call = [name.into(), Punct::new('!', Spacing::Alone).into(), TokenTree::from(braced(body)?.clone())];
    let mut wrapped = Group::new(Delimiter::Brace, stream(&call));
    wrapped.set_span(body.span());
    Some(header.iter().cloned().chain([wrapped.into()]).chain(semicolon.iter().cloned()).collect())
}

impl Rust<'_> {
    /// Lowers what can be made of the tokens: as statements, else statement by statement, else as expressions.
    pub(super) fn salvage(&mut self, tokens: TokenStream, slot: Slot) {
        if self.salvages == MAX_SALVAGES {
            return self.lose(&tokens);
        }
        self.salvages += 1;
        if !self.try_statements(tokens.clone()) {
            let tokens: Vec<TokenTree> = tokens.into_iter().collect();
            let mut rest = &tokens[..];
            while !rest.is_empty() {
                let (statement, later) = rest.split_at(statement_length(rest));
                self.salvage_statement(statement, slot);
                rest = later;
            }
        }
        self.salvages -= 1;
    }

    /// Syntax that syn accepts and gives no tree for, such as `become f()` or `macro m() { }`. A declaration
    /// without a body or a value, such as `const A: B;`, holds no code.
    pub(super) fn verbatim(&mut self, tokens: &TokenStream) {
        let list: Vec<TokenTree> = tokens.clone().into_iter().collect();
        let is_declaration = list.last().is_none_or(|last| is_punct(last, ";"));
        if !is_declaration || list.iter().any(|token| is_punct(token, "=")) {
            self.lose(tokens);
        }
    }

    fn lose(&mut self, tokens: &TokenStream) {
        if let Some(first) = tokens.clone().into_iter().next() {
            self.out.lose(self.at(first.span()).start);
        }
    }

    fn salvage_statement(&mut self, tokens: &[TokenTree], slot: Slot) {
        // Stray tokens before a good statement, such as a merge marker, stand on lines of their own.
        let starts_line = |&at: &usize| at == 0 || tokens[at - 1].span().end().line < tokens[at].span().start().line;
        for start in (0..tokens.len()).filter(starts_line).take(4) {
            let rest = &tokens[start..];
            if self.try_statements(stream(rest)) || with_opaque_body(rest).is_some_and(|item| self.try_statements(item))
            {
                return self.salvage_expressions(&tokens[..start], slot);
            }
        }
        self.salvage_expressions(tokens, slot);
    }

    fn salvage_expressions(&mut self, tokens: &[TokenTree], slot: Slot) {
        let mut start = 0;
        for at in 0..=tokens.len() {
            let is_arrow =
                at > 0 && tokens.get(at).is_some_and(|token| is_punct(token, ">")) && is_punct(&tokens[at - 1], "=");
            if is_arrow || tokens.get(at).is_none_or(|token| is_punct(token, ",;")) {
                self.loose(&tokens[start..(at - usize::from(is_arrow)).max(start)], slot);
                start = at + 1;
            }
        }
    }

    fn try_statements(&mut self, tokens: TokenStream) -> bool {
        Block::parse_within.parse2(tokens).map(|statements| self.statements(&statements)).is_ok()
    }

    /// One expression if the tokens are one, and otherwise the literals and groups among them.
    pub(super) fn loose(&mut self, tokens: &[TokenTree], slot: Slot) {
        if let Ok(expr) = syn::parse2::<Expr>(stream(tokens)) {
            return self.expr(&expr, slot);
        }
        if let [TokenTree::Ident(name), colon, rest @ ..] = tokens
            && is_punct(colon, ":")
            && let Ok(ty) = syn::parse2::<syn::Type>(stream(rest))
        {
            // A parameter in a macro that defines a function.
            return self.node(Kind::Binding, Slot::Statement, |this| {
                this.word(Kind::Declare, Slot::Target, name.span());
                this.ty(&ty, Slot::Type);
            });
        }
        for token in tokens {
            match token {
                TokenTree::Group(group) => self.salvage(group.stream(), Slot::Item),
                TokenTree::Literal(literal) => self.literal(&Lit::new(literal.clone()), Slot::Item),
                _ => {}
            }
        }
    }
}
