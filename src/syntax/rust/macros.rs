//! Lowers macro bodies, and whatever else syn leaves as tokens or cannot parse.

use proc_macro2::{Delimiter, Group, Ident, Punct, Spacing, Span, TokenStream, TokenTree};
use syn::parse::{ParseStream, Parser};
use syn::punctuated::Punctuated;
use syn::{Block, Expr, Lit, Macro, Pat, Token};

use super::Rust;
use crate::syntax::builder::Label;
use crate::syntax::tree::{Comparison, Kind, Slot};

/// Stands in for a body that does not parse, so that the item around it does.
const UNPARSED: &str = "__unparsed";

/// Each level parses its tokens again, so the depth is bounded.
const MAX_SALVAGES: usize = 24;

fn is_punct(token: &TokenTree, characters: &str) -> bool {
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

/// `header { body }` as `header { __unparsed! { body } }`.
fn with_opaque_body(tokens: &[TokenTree]) -> Option<TokenStream> {
    let (body, header) = tokens.split_last()?;
    let name = Ident::new(UNPARSED, Span::call_site());
    let call = [name.into(), Punct::new('!', Spacing::Alone).into(), TokenTree::from(braced(body)?.clone())];
    let mut wrapped = Group::new(Delimiter::Brace, stream(&call));
    wrapped.set_span(body.span());
    Some(header.iter().cloned().chain([wrapped.into()]).collect())
}

impl Rust<'_> {
    pub(super) fn macro_call(&mut self, call: &Macro, slot: Slot) {
        let name = call.path.segments.last().map(|last| last.ident.to_string()).unwrap_or_default();
        let brackets = call.delimiter.span().join();
        match name.as_str() {
            UNPARSED => return self.salvage(call.tokens.clone(), Slot::Statement),
            "json" | "object" => return self.json(&call.tokens.clone().into_iter().collect::<Vec<_>>(), slot),
            "matches" if self.matches(call, slot).is_ok() => return,
            _ => {}
        }
        let arguments = call.parse_body_with(Punctuated::<Expr, Token![,]>::parse_terminated);
        match (name.as_str(), arguments) {
            ("vec", Ok(items)) => self.list(slot, brackets, &items),
            ("format" | "concat", Ok(parts)) => self.spanning(Kind::Template, slot, brackets, |this| {
                this.exprs(&parts, Slot::Item);
                if let Some(Expr::Lit(format)) = parts.first() {
                    this.captures(format.lit.span());
                }
            }),
            (_, arguments) => {
                let exits = matches!(name.as_str(), "bail" | "panic" | "unreachable");
                self.spanning(if exits { Kind::Exit } else { Kind::Call }, slot, brackets, |this| {
                    this.path(&call.path, Slot::Callee);
                    match arguments {
                        Ok(arguments) => this.exprs(&arguments, Slot::Argument),
                        Err(_) => {
                            this.node(Kind::Block, Slot::Body, |this| this.salvage(call.tokens.clone(), Slot::Item))
                        }
                    }
                });
            }
        }
    }

    /// The names that a format string captures, as `{id}`.
    fn captures(&mut self, format: Span) {
        let bytes = self.at(format);
        let text = self.text.get(bytes.clone()).unwrap_or_default();
        for (brace, _) in text.match_indices('{') {
            let rest = &text[brace + 1..];
            let length = rest.find(|c: char| !c.is_alphanumeric() && c != '_').unwrap_or(0);
            if length > 0 && rest[length..].starts_with(['}', ':']) {
                let start = bytes.start + brace + 1;
                self.out.word(Kind::Name, Slot::Item, start..start + length);
            }
        }
    }

    /// `matches!(value, A | B)` is `value in (A, B)`.
    fn matches(&mut self, call: &Macro, slot: Slot) -> syn::Result<()> {
        let (value, pattern, guard) = call.parse_body_with(|input: ParseStream| {
            let (value, _): (Expr, Token![,]) = (input.parse()?, input.parse()?);
            let pattern = Pat::parse_multi_with_leading_vert(input)?;
            let guard =
                if input.parse::<Option<Token![if]>>()?.is_some() { Some(input.parse::<Expr>()?) } else { None };
            input.parse::<Option<Token![,]>>()?;
            Ok((value, pattern, guard))
        })?;
        self.spanning(Kind::Compare(Comparison::In), slot, call.delimiter.span().join(), |this| {
            this.expr(&value, Slot::Left);
            this.pattern(&pattern, Slot::Right);
            this.exprs(&guard, Slot::Condition);
        });
        Ok(())
    }

    fn json(&mut self, tokens: &[TokenTree], slot: Slot) {
        match tokens {
            [] => {}
            [TokenTree::Ident(word)] if word == "null" => self.spanning(Kind::Null, slot, word.span(), |_| {}),
            [TokenTree::Group(group)] if group.delimiter() != Delimiter::Parenthesis => {
                let is_object = group.delimiter() == Delimiter::Brace;
                let inside: Vec<TokenTree> = group.stream().into_iter().collect();
                self.spanning(if is_object { Kind::Record } else { Kind::List }, slot, group.span(), |this| {
                    for item in inside.split(|token| is_punct(token, ",")).filter(|item| !item.is_empty()) {
                        if is_object { this.json_entry(item) } else { this.json(item, Slot::Item) }
                    }
                });
            }
            _ => self.loose(tokens, slot),
        }
    }

    fn json_entry(&mut self, tokens: &[TokenTree]) {
        let is_colon = |at: usize| tokens.get(at).is_some_and(|token| is_punct(token, ":"));
        let Some(colon) = (1..tokens.len()).find(|&at| is_colon(at) && !is_colon(at - 1) && !is_colon(at + 1)) else {
            return self.loose(tokens, Slot::Item);
        };
        let key = &tokens[0];
        let label = if matches!(key, TokenTree::Literal(_)) { self.unquoted(key.span()) } else { Label::None };
        self.out.open(Kind::Entry, Slot::Item, self.at(key.span()), label);
        self.loose(&tokens[..colon], Slot::Key);
        self.json(&tokens[colon + 1..], Slot::Value);
        self.out.close();
    }

    /// Lowers what can be made of the tokens: as statements, else statement by statement, else as expressions.
    pub(super) fn salvage(&mut self, tokens: TokenStream, slot: Slot) {
        if self.salvages == MAX_SALVAGES {
            let start = tokens.into_iter().next().map(|first| self.at(first.span()).start);
            self.out.tree().lost_from = self.out.tree().lost_from.or(start);
            return;
        }
        self.salvages += 1;
        if !self.try_statements(tokens.clone()) {
            let tokens: Vec<TokenTree> = tokens.into_iter().collect();
            for statement in tokens.split_inclusive(|token| is_punct(token, ";") || braced(token).is_some()) {
                self.salvage_statement(statement, slot);
            }
        }
        self.salvages -= 1;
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
    fn loose(&mut self, tokens: &[TokenTree], slot: Slot) {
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
