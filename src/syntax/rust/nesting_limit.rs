//! Refuses token streams that would overflow the stack in syn, which has no recursion limit.

use proc_macro2::{Delimiter, TokenStream, TokenTree, token_stream};

use crate::syntax::refusal::Refusal;

/// syn uses at most 5.3 KB of stack for each level that [`check`] counts. Real files stay near 1,000.
const NESTING_LIMIT: usize = 4_000;
/// syn takes some 250 bytes for each.
const MAX_TOKENS: usize = 1_000_000;

/// The tokens of one group. They fall into runs, each of which syn may parse as one recursion.
struct Level {
    tokens: token_stream::IntoIter,
    deepest_run: usize,
    run_tokens: usize,
    run_deepest_group: usize,
    /// After `<` or `|`, a comma may stand inside generics or closure parameters, and does not end the run.
    run_spans_commas: bool,
    after_braces: bool,
    after_equals: bool,
}

impl Level {
    fn new(tokens: TokenStream) -> Self {
        Self {
            tokens: tokens.into_iter(),
            deepest_run: 0,
            run_tokens: 0,
            run_deepest_group: 0,
            run_spans_commas: false,
            after_braces: false,
            after_equals: false,
        }
    }

    fn end_run(&mut self) {
        self.deepest_run = self.deepest_run.max(self.run_tokens + self.run_deepest_group);
        (self.run_tokens, self.run_deepest_group, self.run_spans_commas) = (0, 0, false);
    }

    fn count(&mut self, token: &TokenTree) {
        let punctuation = if let TokenTree::Punct(punct) = token { punct.as_char() } else { ' ' };
        let starts_item = |token: &TokenTree| {
            let keywords = ["fn", "pub", "impl", "struct", "enum", "mod", "trait"];
            matches!(token, TokenTree::Ident(word) if keywords.iter().any(|keyword| word == keyword))
        };
        if self.after_braces && (punctuation == '#' || starts_item(token)) {
            self.end_run();
        }
        self.run_tokens += 1;
        match punctuation {
            ';' => self.end_run(),
            '>' if self.after_equals => self.end_run(),
            ',' if !self.run_spans_commas => self.end_run(),
            '<' | '|' => self.run_spans_commas = true,
            _ => {}
        }
        self.after_equals = punctuation == '=';
        self.after_braces = matches!(token, TokenTree::Group(group) if group.delimiter() == Delimiter::Brace);
    }
}

/// Bounds the depth of syn's recursion without parsing. Any token may open a level, as each `!` does in `!!!a`. So a
/// run is as deep as its tokens plus its deepest group, and a group is as deep as its deepest run.
pub fn check(tokens: &TokenStream) -> Result<(), Refusal> {
    let mut tokens_left = MAX_TOKENS;
    let mut levels = vec![Level::new(tokens.clone())];
    while let Some(level) = levels.last_mut() {
        if let Some(token) = level.tokens.next() {
            tokens_left = tokens_left.checked_sub(1).ok_or(Refusal::TooDense)?;
            level.count(&token);
            if let TokenTree::Group(group) = token {
                levels.push(Level::new(group.stream()));
            }
            continue;
        }
        level.end_run();
        let depth = level.deepest_run;
        if depth > NESTING_LIMIT {
            return Err(Refusal::TooDeep);
        }
        levels.pop();
        if let Some(outer) = levels.last_mut() {
            outer.run_deepest_group = outer.run_deepest_group.max(depth);
        }
    }
    Ok(())
}
