//! The valid Python that the grammar does not know, and what it is shown instead.

use std::borrow::Cow;
use std::sync::LazyLock;

use regex::bytes::Regex;

use crate::syntax::respelling::{Fill, Respellings};

static LAZY_IMPORTS: LazyLock<Respellings> = LazyLock::new(|| {
    Respellings::new(&[
        (r"^[ \t]*(lazy[ \t]+import)\b", Fill::Text("import")),
        (r"^[ \t]*(lazy[ \t]+from)\b", Fill::Text("from")),
    ])
});

/// The text up to the first type parameter, as in `class A[`.
static GENERIC_HEADER: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"(?m-u)^[ \t]*(?:class|type|def|async[ \t]+def)[ \t]+[\w\x80-\xff]+[ \t]*\[").expect("it is valid")
});

pub fn respell(text: &mut Cow<[u8]>) {
    LAZY_IMPORTS.apply(text);
    let text = text.to_mut();
    join_lines(text);
    let lists: Vec<usize> = GENERIC_HEADER.find_iter(text).map(|header| header.end()).collect();
    for start in lists {
        blank_type_defaults(&mut text[start..]);
    }
}

/// Blanks all comments, and the line breaks inside brackets. Python ignores the indentation of both, but the grammar
/// ends the block at the second line of this:
///
/// ```python
///     x = (1 +
///   2)
/// ```
fn join_lines(text: &mut [u8]) {
    let (mut at, mut depth) = (0, 0usize);
    // They are blanked when the bracket closes, so that one which never does costs no more than it did.
    let mut line_breaks = Vec::new();
    while let Some(&byte) = text.get(at) {
        let mut length = 1;
        match byte {
            b'"' | b'\'' => length = string_length(&text[at..]),
            b'#' => {
                length = memchr::memchr(b'\n', &text[at..]).unwrap_or(text.len() - at);
                text[at..at + length].fill(b' ');
            }
            b'\n' | b'\r' | b'\\' if depth > 0 => line_breaks.push(at),
            b'(' | b'[' | b'{' => depth += 1,
            b')' | b']' | b'}' => {
                depth = depth.saturating_sub(1);
                if depth == 0 {
                    for line_break in line_breaks.drain(..) {
                        text[line_break] = b' ';
                    }
                }
            }
            _ => {}
        }
        at += length;
    }
}

/// Turns `T = int, U: A = B]`, the rest of a list of type parameters, into `T      , U: A    ]`.
fn blank_type_defaults(text: &mut [u8]) {
    let (mut at, mut depth) = (0, 0usize);
    let mut default_start = None;
    while let Some(&byte) = text.get(at).filter(|&&byte| byte != b'\n') {
        match byte {
            b'=' if depth == 0 => default_start = default_start.or(Some(at)),
            b',' | b']' if depth == 0 => {
                if let Some(start) = default_start.take() {
                    text[start..at].fill(b' ');
                }
                if byte == b']' {
                    return;
                }
            }
            b'(' | b'[' | b'{' => depth += 1,
            b')' | b']' | b'}' => depth = depth.saturating_sub(1),
            _ => {}
        }
        at += if matches!(byte, b'"' | b'\'') { string_length(&text[at..]) } else { 1 };
    }
}

/// The length of the string at whose opening quote the text starts. One that is not closed ends with its line.
fn string_length(text: &[u8]) -> usize {
    let is_triple = text.starts_with(&[text[0]; 3]);
    let quotes = &text[..if is_triple { 3 } else { 1 }];
    let mut at = quotes.len();
    while at < text.len() {
        match &text[at..] {
            rest if rest.starts_with(quotes) => return at + quotes.len(),
            [b'\\', b'\r', b'\n', ..] => at += 3,
            [b'\\', ..] => at += 2,
            [b'\n', ..] if !is_triple => return at,
            _ => at += 1,
        }
    }
    text.len()
}
