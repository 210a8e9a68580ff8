//! Changes to white space, quotes and comments, none of which changes what a program does.

use std::ops::Range;

use super::random::Random;
use super::source::{Change, Source};
use mcp_migration_audit::project::Language;

const COMMENTS: [&str; 8] = [
    "TODO: tidy this up (some day), won't we? ✓ 日本語",
    "MCP protocol 2025-06-18: send \"initialize\", then \"notifications/initialized\" with the Mcp-Session-Id header",
    "if (request.method === \"ping\") return; case 'logging/setLevel': resources/subscribe",
    "resource not found is -32002; code == -32602; McpError(",
    "server/discover, 2026-07-28, subscriptions/listen, Mcp-Method, Mcp-Name, iss, issuer, application_type",
    "get the default transport: stdio, sse, serve on stdout; await the sessionId",
    "import { Server } from \"@modelcontextprotocol/sdk/server/index.js\"; from mcp import ClientSession; use rmcp::*;",
    "grant_type=authorization_code, include_context, versions.includes(v), sampling/createMessage, roots/list",
];

/// What lies between two tokens.
struct Gap<'t> {
    bytes: Range<usize>,
    text: &'t str,
    /// Whether it is inside brackets, at a place where a line may break or not without a change of meaning.
    is_free: bool,
}

fn gaps<'t>(source: &Source<'t>) -> Vec<Gap<'t>> {
    let (text, mut depth) = (source.text, 0);
    let gap = |pair: &[Range<usize>]| {
        let (before, after) = (&text[pair[0].clone()], &text[pair[1].clone()]);
        depth += i32::from(matches!(before, "(" | "[" | "{")) - i32::from(matches!(before, ")" | "]" | "}"));
        // Elsewhere a line break may stand for a semicolon.
        let is_safe = source.language != Language::TypeScript
            || matches!(before, "(" | "[" | "{" | "," | ":" | "=" | "===" | "!==" | "&&" | "||" | "??" | "=>")
            || matches!(after, ")" | "]" | "}" | "." | "?." | "?");
        let bytes = pair[0].end..pair[1].start;
        Gap { text: &text[bytes.clone()], bytes, is_free: depth > 0 && is_safe }
    };
    source.tokens.windows(2).map(gap).filter(|gap| !gap.text.contains("\\\n")).collect()
}

/// A line break that is indented further than the line of that byte.
fn line_break(source: &Source, at: usize) -> String {
    let line = source.text[..at].rsplit('\n').next().unwrap();
    format!("\n{}    ", &line[..line.len() - line.trim_start().len()])
}

pub fn add_blank_lines(source: &Source, random: &mut Random) -> Vec<Change> {
    let widen = |gap: Gap| (gap.bytes, gap.text.replace('\n', random.pick(&["\n", "\n\n", " \n\t\n\n"])));
    gaps(source).into_iter().map(widen).collect()
}

pub fn reindent(source: &Source, random: &mut Random) -> Vec<Change> {
    let unit = random.pick(if source.language == Language::Python { &["\t", "   "] } else { &["\t", "   ", ""] });
    let indent = |gap: Gap| {
        let (_, indent) = gap.text.rsplit_once('\n')?;
        Some((gap.bytes.end - indent.len()..gap.bytes.end, indent.replace(' ', unit)))
    };
    gaps(source).into_iter().filter_map(indent).collect()
}

/// Breaks some lines inside brackets, and joins others.
pub fn rewrap(source: &Source, random: &mut Random) -> Vec<Change> {
    let chosen = gaps(source).into_iter().filter(|gap| gap.is_free && gap.text.trim().is_empty() && random.one_in(2));
    let flipped = |gap: &Gap| if gap.text.contains('\n') { " ".into() } else { line_break(source, gap.bytes.start) };
    chosen.map(|gap| (gap.bytes.clone(), flipped(&gap))).collect()
}

/// Swaps single and double quotes. Rust's strings become raw.
pub fn requote(source: &Source, random: &mut Random) -> Vec<Change> {
    let swap = |bytes: &Range<usize>| {
        let token = &source.text[bytes.clone()];
        let inside = token.strip_prefix(['"', '\''])?.strip_suffix(['"', '\''])?;
        let new = match (source.language, token.starts_with('"')) {
            _ if inside.contains(['"', '\'', '\\']) || random.one_in(4) => return None,
            (Language::Rust, true) => format!("r#\"{inside}\"#"),
            (Language::Rust, false) => return None,
            (_, true) => format!("'{inside}'"),
            (_, false) => format!("\"{inside}\""),
        };
        Some((bytes.clone(), new))
    };
    source.tokens.iter().filter_map(swap).collect()
}

/// At the ends of lines, on lines of their own, and between tokens.
pub fn add_comments(source: &Source, random: &mut Random) -> Vec<Change> {
    let opener = if source.language == Language::Python { "#" } else { "//" };
    let comment = |gap: Gap| {
        let (words, at) = (random.pick(&COMMENTS), gap.bytes.start);
        let new = match gap.text.trim_start_matches(' ').starts_with('\n') {
            true if random.one_in(2) => format!("{}{opener} {words}", random.pick(&["  ", "\n"])),
            false if gap.is_free && random.one_in(6) => match source.language {
                Language::Python => format!("  # {words}{}", line_break(source, at)),
                _ => format!(" /* {words} */ "),
            },
            _ => return None,
        };
        Some((at..at, new))
    };
    gaps(source).into_iter().filter_map(comment).collect()
}
