//! A source file as tokens, which come from the parsers and not from the lowerings under test.

use std::ops::Range;
use std::path::Path;

use proc_macro2::{Spacing, TokenStream, TokenTree};

use mcp_migration_audit::project::Language;
use mcp_migration_audit::syntax::{self, InlineTests, Tree};

pub type Change = (Range<usize>, String);

pub struct Source<'t> {
    pub language: Language,
    pub path: &'t Path,
    pub text: &'t str,
    /// Without comments. A string is one token, whatever it interpolates.
    pub tokens: Vec<Range<usize>>,
}

impl<'t> Source<'t> {
    /// `None` for a file that is not source code, or has a syntax error.
    pub fn new(path: &'t Path, text: &'t str) -> Option<Self> {
        let (language, tokens) = match path.extension()?.to_str()? {
            "ts" => (Language::TypeScript, leaves(tree_sitter_typescript::LANGUAGE_TYPESCRIPT.into(), text)?),
            "js" | "cjs" | "mjs" | "tsx" => {
                (Language::TypeScript, leaves(tree_sitter_typescript::LANGUAGE_TSX.into(), text)?)
            }
            "py" => (Language::Python, leaves(tree_sitter_python::LANGUAGE.into(), text)?),
            "rs" => (Language::Rust, rust_tokens(text)?),
            _ => return None,
        };
        Some(Self { language, path, text, tokens })
    }

    pub fn tree(&self) -> Tree {
        syntax::parse(self.language, self.path, self.text.to_owned(), InlineTests::Keep).unwrap()
    }

    pub fn changed(&self, mut changes: Vec<Change>) -> String {
        changes.sort_by_key(|(bytes, _)| (bytes.start, bytes.end));
        changes.dedup();
        let mut text = self.text.to_owned();
        changes.into_iter().rev().for_each(|(bytes, new)| text.replace_range(bytes, &new));
        text
    }
}

fn leaves(grammar: tree_sitter::Language, text: &str) -> Option<Vec<Range<usize>>> {
    let mut parser = tree_sitter::Parser::new();
    parser.set_language(&grammar).unwrap();
    let tree = parser.parse(text, None).filter(|tree| !tree.root_node().has_error())?;
    let (mut tokens, mut cursor) = (Vec::new(), tree.walk());
    loop {
        let node = cursor.node();
        let is_atom = matches!(node.kind(), "string" | "template_string" | "regex" | "jsx_element");
        if !is_atom && cursor.goto_first_child() {
            continue;
        }
        tokens.extend(Some(node.byte_range()).filter(|bytes| !bytes.is_empty() && !node.is_extra()));
        while !cursor.goto_next_sibling() {
            if !cursor.goto_parent() {
                return Some(tokens);
            }
        }
    }
}

fn rust_tokens(text: &str) -> Option<Vec<Range<usize>>> {
    fn flatten(stream: TokenStream, text: &str, tokens: &mut Vec<Range<usize>>) {
        let mut joins = false;
        for token in stream {
            let bytes = token.span().byte_range();
            match &token {
                // A doc comment is lexed as an attribute.
                _ if ["//", "/*"].iter().any(|opener| text[bytes.start..].starts_with(opener)) => {}
                TokenTree::Group(group) => {
                    tokens.push(group.span_open().byte_range());
                    flatten(group.stream(), text, tokens);
                    tokens.push(group.span_close().byte_range());
                }
                _ if joins => tokens.last_mut().unwrap().end = bytes.end,
                _ => tokens.push(bytes),
            }
            joins = matches!(token, TokenTree::Punct(punct) if punct.spacing() == Spacing::Joint);
        }
    }
    let mut tokens = Vec::new();
    flatten(text.parse().ok()?, text, &mut tokens);
    Some(tokens)
}
