//! Reads the `mcp-migration-audit: ignore[...]` comments of a text. A pure function of that text.

use std::ops::Range;

pub const MARKER: &str = "mcp-migration-audit:";

/// How a kind of file writes comments.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Style {
    /// TypeScript, JavaScript and Rust.
    Slashes,
    /// Python.
    Hash,
    /// Manifests and deployment files.
    Either,
}

impl Style {
    fn openers(self) -> &'static [&'static str] {
        match self {
            Self::Slashes => &["///", "//!", "//", "{/*", "/**", "/*"],
            Self::Hash => &["#"],
            Self::Either => &["#", "//", "/*"],
        }
    }

    /// Whether a line holds nothing but white space or a comment.
    fn is_idle(self, line: &str) -> bool {
        let line = line.trim();
        let continues_block = self != Self::Hash && (line == "*" || line.starts_with("* ") || line.starts_with("*/"));
        if continues_block || self != Self::Hash && line.trim_start_matches('{').starts_with("/*") {
            return line.split_once("*/").is_none_or(|(_, after)| matches!(after.trim(), "" | "}"));
        }
        line.is_empty() || self.openers().iter().any(|opener| line.starts_with(opener))
    }

    /// Whether a comment opens at the end of `before`, which is the start of a line.
    fn opens_after(self, before: &str) -> bool {
        let before = before.trim();
        self.openers().iter().any(|opener| before.ends_with(opener)) || self != Self::Hash && before == "*"
    }
}

#[derive(Debug, PartialEq, Eq)]
pub struct Directive<'t> {
    /// The byte at which its marker starts.
    pub offset: usize,
    /// From 1.
    pub line: usize,
    pub extent: Extent,
    /// Empty if it is malformed.
    pub rules: Vec<&'t str>,
}

/// What a directive covers. `ignore[...]` covers its own line, or the next line of code if it stands alone.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Extent {
    Line(usize),
    File,
}

/// The directives in order. For [`Style::Slashes`], only a parser can tell which of them stand in a string.
pub fn parse(text: &str, style: Style) -> Vec<Directive<'_>> {
    if !text.contains(MARKER) {
        return Vec::new();
    }
    let strings = if style == Style::Slashes { Vec::new() } else { quoted(text, style) };
    let (mut directives, mut start) = (Vec::<Directive>::new(), 0);
    // The directives from this one on stand above a line that is yet to come.
    let mut waiting = 0;
    for (line, content) in (1..).zip(text.split_inclusive('\n')) {
        let mut previous = 0;
        for (at, _) in content.match_indices(MARKER) {
            let (before, after) = (&content[previous..at], &content[at + MARKER.len()..]);
            previous = at;
            let body = after.find(MARKER).map_or(after, |next| &after[..next]);
            if style.opens_after(before)
                && !is_within(&strings, start + at)
                && let Some((extent, rules)) = read_body(body, line)
            {
                directives.push(Directive { offset: start + at, line, extent, rules });
            }
        }
        if !style.is_idle(content) {
            for directive in directives[waiting..].iter_mut().filter(|it| it.extent != Extent::File) {
                directive.extent = Extent::Line(line);
            }
            waiting = directives.len();
        }
        start += content.len();
    }
    directives
}

/// The strings of one line of TypeScript. A tree lacks some, such as literal types.
pub fn quoted_on_line(line: &str) -> Vec<Range<usize>> {
    quoted(line, Style::Either)
}

/// Reads what follows the marker: ` ignore[ping, roots] why` gives the rules `ping` and `roots`, and the misspelt
/// ` disable[ping]` a directive with none. `None` for prose that merely opens with the tool's name.
fn read_body(body: &str, line: usize) -> Option<(Extent, Vec<&str>)> {
    let body = body.trim_start();
    let (verb, rest) = body.split_at(body.find(|it: char| it == '[' || it.is_whitespace()).unwrap_or(body.len()));
    let list = rest.trim_start().strip_prefix('[').and_then(|rest| rest.split_once(']')).map(|(list, _)| list);
    let rules = || list.unwrap_or_default().split(',').map(str::trim).filter(|rule| !rule.is_empty()).collect();
    match verb {
        "ignore" => Some((Extent::Line(line), rules())),
        "ignore-file" => Some((Extent::File, rules())),
        _ if list.is_some() || verb.starts_with("ignore") || verb.starts_with("disable") => {
            Some((Extent::Line(line), Vec::new()))
        }
        _ => None,
    }
}

/// Whether one of the ranges, which are sorted and apart, holds a byte.
fn is_within(ranges: &[Range<usize>], offset: usize) -> bool {
    ranges.get(ranges.partition_point(|range| range.end <= offset)).is_some_and(|range| range.contains(&offset))
}

/// The strings that no tree has: docstrings, and those of files that are not parsed.
fn quoted(text: &str, style: Style) -> Vec<Range<usize>> {
    let (bytes, mut found, mut at) = (text.as_bytes(), Vec::new(), 0);
    while at < bytes.len() {
        let rest = &bytes[at..];
        // As in `key: it's`, where YAML has no string.
        let is_apostrophe = style == Style::Either && at > 0 && bytes[at - 1].is_ascii_alphanumeric();
        if rest[0] == b'#' || style == Style::Either && rest.starts_with(b"//") {
            at += rest.iter().position(|&byte| byte == b'\n').unwrap_or(rest.len());
        } else if rest[0] == b'"' || rest[0] == b'\'' && !is_apostrophe {
            let length = string_length(rest, rest[0] == b'"' || style == Style::Hash);
            found.push(at..at + length);
            at += length;
        } else {
            at += 1;
        }
    }
    found
}

/// Of the string that opens `bytes`. Unless its quotes are tripled, it ends with its line at the latest.
fn string_length(bytes: &[u8], has_escapes: bool) -> usize {
    let quote = if bytes.starts_with(&[bytes[0]; 3]) { &bytes[..3] } else { &bytes[..1] };
    let mut at = quote.len();
    while at < bytes.len() && (quote.len() == 3 || bytes[at] != b'\n') {
        if bytes[at..].starts_with(quote) {
            return at + quote.len();
        }
        at += if has_escapes && bytes[at] == b'\\' { 2 } else { 1 };
    }
    at.min(bytes.len())
}

#[cfg(test)]
mod tests {
    use super::*;

    /// `@` stands for the marker.
    fn read(text: &str, style: Style) -> Vec<String> {
        let text = text.replace('@', MARKER);
        parse(&text, style).iter().map(|it| format!("{:?} {}", it.extent, it.rules.join("+"))).collect()
    }

    #[test]
    fn reaches_its_own_line_or_the_next_with_code() {
        let text = "a(); // @ ignore[x, y] why\r\n// @ ignore[z]\r\n// more\r\n\r\n*b = 1;\r\n/* @ ignore[w] */ c();";
        assert_eq!(read(text, Style::Slashes), ["Line(1) x+y", "Line(5) z", "Line(6) w"]);
        assert_eq!(read("/**\n * @ ignore[x]\n */\na();", Style::Slashes), ["Line(4) x"]);
        assert_eq!(read("a()  # noqa # @ ignore-file[x]", Style::Hash), ["File x"]);
    }

    #[test]
    fn a_malformed_one_has_no_rules_and_prose_is_none() {
        for text in ["# @ ignore", "# @ ignore[]", "# @ ignore[x", "# @ ingore[x]", "# @ disable x"] {
            assert_eq!(read(text, Style::Hash), ["Line(1) "], "{text}");
        }
        assert!(read("# @ run it in CI\n# write `@ ignore[x]`\n@ ignore[x]", Style::Hash).is_empty());
    }

    #[test]
    fn strings_hold_none() {
        assert!(read("'''\n# @ ignore[x]\n'''\na = \"\\\" # @ ignore[x]\"", Style::Hash).is_empty());
        assert_eq!(read("a = '# @ ignore[x]'\nb: it's # @ ignore[y] it's so", Style::Either), ["Line(2) y"]);
    }

    #[test]
    fn every_prefix_of_a_text_is_read() {
        let text = "é'''\\é''' \"\\\n/* @ignore[é,] */ # @@ ignore-file [a\n//@".replace('@', MARKER);
        for (end, _) in text.char_indices() {
            for style in [Style::Slashes, Style::Hash, Style::Either] {
                assert!(parse(&text[..end], style).iter().all(|it| text[it.offset..].starts_with(MARKER)));
            }
        }
    }
}
