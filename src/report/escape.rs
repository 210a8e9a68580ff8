//! Keeps audited text (paths, names, excerpts, and sentences that quote them) inert in every output.

use std::fmt::Write;

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_encode};

/// GitHub's and Azure's runners obey these wherever they stand in a log line.
const LOG_COMMANDS: [&str; 2] = ["##[", "##vso["];

const URI_ESCAPED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'.').remove(b'_').remove(b'~').remove(b'/');

/// Whether a character would drive a terminal, end a line, or reorder the text around it.
fn is_active(character: char) -> bool {
    character.is_control()
        || matches!(character, '\u{61c}' | '\u{200e}' | '\u{200f}' | '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}

/// One line of text, with active characters spelled out as `\n` or `\u{1b}`.
pub fn line(text: &str) -> String {
    let mut shown = String::with_capacity(text.len());
    for character in text.chars() {
        match character {
            '\t' => shown.push(' '),
            _ if is_active(character) => shown.extend(character.escape_default()),
            _ => shown.push(character),
        }
    }
    without_inline_commands(shown)
}

fn without_inline_commands(text: String) -> String {
    LOG_COMMANDS.iter().fold(text, |text, command| {
        if text.contains(command) { text.replace(command, &command.replace('[', "\\[")) } else { text }
    })
}

/// Finished output in which no line is a command to a CI runner.
/// It comes last, because wrapping and joining decide what starts a line.
pub fn log(output: &str) -> String {
    let mut safe = String::with_capacity(output.len());
    for row in output.split_inclusive('\n') {
        let (indent, rest) = row.split_at(row.len() - row.trim_start().len());
        safe.extend([indent, if rest.starts_with("::") { "\\" } else { "" }, rest]);
    }
    without_inline_commands(safe)
}

/// A Markdown code span. Not for a table cell, which a `|` ends even inside a span.
pub fn markdown_code(text: &str) -> String {
    let text = line(text);
    let ticks = "`".repeat(longest_backtick_run(&text) + 1);
    let pad = if text.is_empty() || text.starts_with('`') || text.ends_with('`') { " " } else { "" };
    format!("{ticks}{pad}{text}{pad}{ticks}")
}

/// Code in a table cell, or nothing for no code.
pub fn markdown_cell(text: &str) -> String {
    // Renderers disagree on `\\|`, so no backslash of the text is left to touch a pipe.
    if text.is_empty() { String::new() } else { markdown_code(text).replace("\\|", "\\ |").replace('|', "\\|") }
}

/// A fenced Markdown block that its contents cannot close.
pub fn markdown_block(language: &str, code: &str) -> String {
    let fence = "`".repeat(longest_backtick_run(code).max(2) + 1);
    let body: String = code.trim_end().lines().map(|row| line(row) + "\n").collect();
    format!("{fence}{language}\n{body}{fence}")
}

/// A sentence whose code stands in backticks, as Markdown with no other markup. Not for the start of a line.
///
/// Quoted code may hold backticks of its own and so pair up wrongly; both kinds of piece are inert, so that is harmless.
pub fn markdown_prose(text: &str) -> String {
    let mut markdown = String::new();
    let mut rest = text;
    while let Some((words, after)) = rest.split_once('`')
        && let Some((code, after)) = after.split_once('`')
    {
        markdown += &markdown_words(words);
        if markdown.ends_with('`') {
            // Two spans that touch would be read as one longer delimiter.
            markdown.push(' ');
        }
        markdown += &markdown_code(code);
        rest = after;
    }
    markdown + &markdown_words(rest)
}

fn markdown_words(text: &str) -> String {
    backslashed(&line(text), "\\`*_[]<>|~&$")
}

/// Text for a SARIF message, in which braces are placeholders and brackets make links. GitHub drops backticks.
pub fn sarif_message(text: &str) -> String {
    backslashed(&line(&text.replace('`', "")), "\\[]").replace('{', "{{").replace('}', "}}")
}

/// The message of a GitHub workflow command.
pub fn workflow_message(text: &str) -> String {
    line(&text.replace('%', "%25").replace('\r', "%0D").replace('\n', "%0A"))
}

/// A property of a GitHub workflow command.
pub fn workflow_property(text: &str) -> String {
    workflow_message(text).replace(':', "%3A").replace(',', "%2C")
}

/// A cell that no spreadsheet runs as a formula, not even one that splits rows at semicolons.
pub fn spreadsheet_cell(text: &str) -> String {
    let is_formula = |part: &str| {
        part.trim_start_matches(|lead: char| lead.is_whitespace() || lead == '"')
            .starts_with(['=', '+', '-', '@', '＝', '＋', '－', '＠'])
    };
    let inert = |part: &str| if is_formula(part) { format!("'{part}") } else { part.to_owned() };
    line(text).split(';').map(inert).collect::<Vec<_>>().join(";")
}

/// HTML text, or the value of a quoted attribute.
pub fn html(text: &str) -> String {
    minijinja::HtmlEscape(&line(text)).to_string()
}

/// A sentence whose code stands in backticks, as HTML.
pub fn html_prose(text: &str) -> String {
    let mut markup = String::new();
    let mut rest = text;
    while let Some((words, after)) = rest.split_once('`')
        && let Some((code, after)) = after.split_once('`')
    {
        markup += &format!("{}<code>{}</code>", html(words), html(code));
        rest = after;
    }
    markup + &html(rest)
}

/// The bytes of a `/`-separated path, as the path of a URI.
pub fn uri_path(path: &[u8]) -> String {
    percent_encode(path, URI_ESCAPED).to_string()
}

/// Serialised JSON with the same value, which is also safe to print: serde escapes only what JSON requires.
pub fn json(serialised: &str) -> String {
    let mut safe = String::with_capacity(serialised.len());
    for character in serialised.chars() {
        if is_active(character) && !character.is_ascii() || character == '\u{7f}' {
            let _ = write!(safe, "\\u{:04x}", u32::from(character));
        } else {
            safe.push(character);
        }
    }
    LOG_COMMANDS.iter().fold(safe, |safe, command| safe.replace(command, &command.replace('[', "\\u005b")))
}

fn backslashed(text: &str, special: &str) -> String {
    let mut escaped = String::with_capacity(text.len());
    for character in text.chars() {
        if special.contains(character) {
            escaped.push('\\');
        }
        escaped.push(character);
    }
    escaped
}

fn longest_backtick_run(text: &str) -> usize {
    text.split(|character| character != '`').map(str::len).max().unwrap_or(0)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn active_characters_are_spelled_out() {
        assert_eq!(line("a\nb\r\x1b[2J\u{9b}\u{202e}\u{2028}\tc"), r"a\nb\r\u{1b}[2J\u{9b}\u{202e}\u{2028} c");
        assert_eq!(line("naïve/日本語 \"x\".ts"), "naïve/日本語 \"x\".ts");
    }

    #[test]
    fn no_line_commands_a_runner() {
        assert_eq!(log("::error::a\n \u{a0}::stop\nstd::fmt\n"), "\\::error::a\n \u{a0}\\::stop\nstd::fmt\n");
        assert_eq!(log("a ###[error] ##vso[task]"), r"a ###\[error] ##vso\[task]");
        assert_eq!(line("##[group]"), r"##\[group]");
    }

    #[test]
    fn code_cannot_leave_its_span_or_block() {
        assert_eq!(markdown_code("a|<b>"), "`a|<b>`");
        assert_eq!(markdown_code("`a``b"), "``` `a``b ```");
        assert_eq!(markdown_code("a\n# b"), r"`a\n# b`");
        assert_eq!(markdown_code(""), "`  `");
        assert_eq!(markdown_block("ts", "a\n```\n"), "````ts\na\n```\n````");
    }

    #[test]
    fn prose_keeps_code_spans_and_no_other_markup() {
        assert_eq!(markdown_prose("`a_b<T>` is *x* | <img> [a](b)"), r"`a_b<T>` is \*x\* \| \<img\> \[a\](b)");
        assert_eq!(markdown_prose("`f(`<b>`)` and `"), r"`f(`\<b\>`)` and \`");
        assert_eq!(markdown_prose(r"\`<b>``<i>`"), r"\\`<b>` `<i>`");
    }

    #[test]
    fn sarif_messages_hold_no_placeholder_or_link() {
        assert_eq!(sarif_message("`{0}` in `a[b](1)`"), r"{{0}} in a\[b\](1)");
    }

    #[test]
    fn a_workflow_command_stays_one_command() {
        assert_eq!(workflow_message("5%0A\r\n::error::\x1b"), r"5%250A%0D%0A::error::\u{1b}");
        assert_eq!(workflow_property("a,line=1::b"), "a%2Cline=1%3A%3Ab");
    }

    #[test]
    fn cells_hold_no_formula_and_no_further_cell() {
        assert_eq!(
            ["=1", "\t+1", "@a/b", "a;-1", "a-1"].map(spreadsheet_cell),
            ["'=1", "' +1", "'@a/b", "a;'-1", "a-1"]
        );
        assert_eq!(markdown_cell(r"a|b\|c"), r"`a\|b\ \|c`");
    }

    #[test]
    fn html_prose_has_code_and_no_other_markup() {
        assert_eq!(html_prose("`<b>` & \"`"), "<code>&lt;b&gt;</code> &amp; &quot;`");
    }

    #[test]
    fn uris_keep_only_unreserved_characters_and_slashes() {
        assert_eq!(uri_path("a b/[id]%#:é_-~.ts".as_bytes()), "a%20b/%5Bid%5D%25%23%3A%C3%A9_-~.ts");
    }

    #[test]
    fn json_keeps_its_value() {
        let value = serde_json::json!(["\\##[error]\u{202e}\u{9b}\u{7f}\x1b\n::error"]);
        let safe = json(&value.to_string());
        assert!(!safe.contains("##[") && !safe.contains(is_active), "{safe}");
        assert_eq!(serde_json::from_str::<serde_json::Value>(&safe).unwrap(), value);
    }
}
