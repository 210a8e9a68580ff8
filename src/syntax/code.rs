//! Source text as rules compare it: without comments or layout, and with import aliases spelled out.

use std::ops::Range;

use super::tree::{Kind, Node};
use crate::project::Language;

/// How many bytes of source are read for each byte of code that is wanted.
const SLACK: usize = 16;

/// Keeps white space only where it parts two words, or stands between a word and either end, and there as one space.
pub fn squeezed(text: &str) -> String {
    let is_word = |letter: Option<char>| letter.is_none_or(|it| it.is_alphanumeric() || it == '_');
    let (mut kept, mut letters) = (String::new(), text.chars().peekable());
    while let Some(letter) = letters.next() {
        let next = letters.peek().copied();
        if !letter.is_whitespace() {
            kept.push(letter);
        } else if is_word(kept.chars().next_back()) && is_word(next) {
            kept.push(' ');
        }
    }
    kept
}

impl Node<'_> {
    pub fn code(self) -> String {
        code_in(self.root(), self.span(), self.subtree())
    }

    /// With up to `reach` bytes of its statement's code on either side.
    pub fn code_around(self, reach: usize) -> String {
        let (statement, span, text) = (self.statement(), self.span(), self.root().text());
        let (ids, bounds) = (statement.ids(), statement.span());
        let ids = ids.start.max(self.id().saturating_sub(reach))..ids.end.min(self.ids().end + reach);
        let nodes = || ids.clone().map(|id| self.by_id(id));
        // Reading starts at a node, so never inside a comment.
        let earliest = span.start.saturating_sub(SLACK * reach).max(bounds.start);
        let starts = nodes().map(|node| node.span().start).filter(|&start| start >= earliest);
        let start = starts.min().unwrap_or(span.start).min(span.start);
        let end = text.floor_char_boundary(bounds.end.min(span.end + SLACK * reach)).max(span.end);
        let [before, after] = [start..span.start, span.end..end].map(|bytes| code_in(self.root(), bytes, nodes()));
        let before = &before[before.floor_char_boundary(before.len().saturating_sub(reach))..];
        squeezed(&[before, &self.code(), &after[..after.floor_char_boundary(reach)]].concat())
    }
}

/// `nodes` are those that may lie among the bytes. They tell the strings, in which no comment opens.
fn code_in<'a>(root: Node<'a>, bytes: Range<usize>, nodes: impl Iterator<Item = Node<'a>>) -> String {
    let spelled = |node: Node<'a>| match node.kind() {
        Kind::String => Some((node.span(), node.text())),
        Kind::Name if node.head_name() != node.name() => Some((node.span(), node.head_name())),
        _ => None,
    };
    let mut parts: Vec<_> = nodes.filter_map(spelled).collect();
    parts.sort_by_key(|(span, _)| span.start);
    let (mut code, mut at) = (String::new(), bytes.start);
    for (span, part) in parts.into_iter().chain([(bytes.end..bytes.end, "")]) {
        if at <= span.start && span.end <= bytes.end {
            push_uncommented(&mut code, root.text().get(at..span.start).unwrap_or_default(), root.language());
            code.push_str(part);
            at = span.end;
        }
    }
    squeezed(&code)
}

fn push_uncommented(code: &mut String, mut text: &str, language: Language) {
    while let Some(at) = text.find(if language == Language::Python { '#' } else { '/' }) {
        let (before, rest) = text.split_at(at);
        let (kept, after) = match super::trivia::skip(rest) {
            _ if language == Language::Python => (" ", rest.split_once('\n').map_or("", |(_, after)| after)),
            after if after.len() < rest.len() => (" ", after),
            _ => rest.split_at(1),
        };
        code.extend([before, kept]);
        text = after;
    }
    code.push_str(text);
}
