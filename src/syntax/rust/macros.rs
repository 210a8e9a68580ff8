//! Lowers macro calls: `json!`, `matches!`, `format!` and `vec!` by their meaning, and any other as a call.

use proc_macro2::{Delimiter, Span, TokenTree};
use syn::parse::ParseStream;
use syn::punctuated::Punctuated;
use syn::{Expr, Macro, Pat, Token};

use super::lowering::Rust;
use super::salvage::{UNPARSED, is_punct};
use crate::syntax::builder::Label;
use crate::syntax::tree::{Comparison, Kind, Slot};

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
}
