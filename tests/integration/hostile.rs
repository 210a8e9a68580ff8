//! File names, package names and source text that try to be markup or commands stay text, in every format.
#![cfg(unix)]

use std::sync::LazyLock;

use crate::common::{FORMATS, Sandbox, run};
use pulldown_cmark::{Event, Options, Parser, Tag};
use serde_json::{Value, json};

const TEXT: &str = "=cmd|`</script><img src=x>`` [a](b) \\| \x1b[2J\u{202e} ##[error] %0A;=cmd,\"";

fn name() -> String {
    format!("{TEXT}\n::error::a\r\n# b")
}

fn file() -> String {
    format!("::error::{}.ts", name())
}

/// Each command and format, with what it printed.
static OUTPUTS: LazyLock<Vec<(&str, &str, String)>> = LazyLock::new(|| {
    let key = json!(TEXT).to_string().replace("\\u001b", "\x1b");
    let source = format!(
        "import {{ StreamableHTTPServerTransport }} from '@modelcontextprotocol/sdk/server/streamableHttp.js';\n\
         const transport = new StreamableHTTPServerTransport({{}});\n\
         const carts: Record<string, {key}> = {{}};\n\
         carts[transport.sessionId] = {key};\n{}",
        format!("use(transport.sessionId); // {TEXT}\n").repeat(12),
    );
    let manifest = json!({ "name": name(), "dependencies": { "@modelcontextprotocol/sdk": name() } });
    let project = Sandbox::new(&[(".git/HEAD", ""), ("package.json", &manifest.to_string()), (&file(), &source)]);
    // Too deep to parse, so that a warning names it too.
    project.write(format!("{}.rs", name()), format!("use rmcp::model; fn a() {{ {}b }}", "!".repeat(10_000)));
    let printed = |command, format| {
        let done = run(project.path(), &[command, "--format", format]);
        assert!(
            done.status < 2 && done.stdout.contains("cmd") && done.stderr.contains("cmd"),
            "{command} {format}: {}",
            done.stderr
        );
        [(command, format, done.stdout), (command, "standard error", done.stderr)]
    };
    let pairs = FORMATS.iter().flat_map(|&(command, formats)| formats.iter().map(move |&format| (command, format)));
    pairs.flat_map(|(command, format)| printed(command, format)).collect()
});

fn outputs(wanted: &str) -> impl Iterator<Item = &'static str> {
    OUTPUTS.iter().filter(move |(_, format, _)| *format == wanted).map(|(_, _, output)| output.as_str())
}

#[test]
fn nothing_drives_a_terminal_or_a_runner() {
    for (command, format, output) in OUTPUTS.iter() {
        let is_active = |character: char| character.is_control() && character != '\n' || character == '\u{202e}';
        assert!(!output.contains(is_active) && !output.contains("##["), "{command} {format}");
        for line in output.lines().filter(|line| line.trim_start().starts_with("::")) {
            assert!(*format == "github" && line.contains(" file="), "{command} {format}: {line}");
        }
    }
}

#[test]
fn annotations_have_only_their_own_properties() {
    let output = outputs("github").next().unwrap();
    assert!(output.contains("file=%3A%3Aerror%3A%3A=cmd") && output.contains("%250A"));
    for annotation in output.lines().filter_map(|line| line.strip_prefix("::")) {
        let properties = annotation.split_once(' ').unwrap().1.split_once("::").unwrap().0;
        let names: Vec<_> = properties.split(',').map(|property| property.split_once('=').unwrap().0).collect();
        // A gap has no line.
        let place = if properties.contains("title=A gap") { &[][..] } else { &["line", "endLine", "col", "endColumn"] };
        assert_eq!(names, [&["file"], place, &["title"]].concat());
    }
}

#[test]
fn markdown_gains_no_markup() {
    for output in outputs("markdown") {
        let mut in_cell = false;
        for event in Parser::new_ext(output, Options::ENABLE_TABLES) {
            match event {
                Event::Html(html) | Event::InlineHtml(html) => panic!("{html}"),
                Event::Start(Tag::Link { dest_url, .. }) => assert!(dest_url.starts_with("https://"), "{dest_url}"),
                Event::Start(Tag::TableCell) => in_cell = true,
                Event::End(pulldown_cmark::TagEnd::TableCell) => in_cell = false,
                // A span that a `|` had split would come out as text.
                Event::Text(text) => assert!(!(in_cell && text.contains("cmd")), "{text}"),
                _ => {}
            }
        }
        assert!(!output.contains("\n# b"));
    }
}

#[test]
fn html_gains_no_element() {
    for output in outputs("html") {
        assert!(output.contains("&lt;img src=x&gt;") && !output.contains("<img"));
        assert_eq!(output.matches("</script>").count(), 1);
    }
}

#[test]
fn no_cell_is_a_formula() {
    let output = outputs("csv").next().unwrap();
    // The header, the package and the gap.
    assert_eq!(output.lines().count(), 3);
    for delimiter in *b",;" {
        let mut reader = csv::ReaderBuilder::new().delimiter(delimiter).flexible(true).from_reader(output.as_bytes());
        for row in reader.records().map(Result::unwrap) {
            assert!(row.iter().all(|cell| !cell.trim_start().starts_with(['=', '+', '-', '@'])), "{row:?}");
        }
    }
}

#[test]
fn json_keeps_the_exact_text() {
    let parsed = |format| outputs(format).map(|output| serde_json::from_str::<Value>(output).unwrap());
    assert!(parsed("json").all(|report| report["packages"][0]["name"] == name()));
    assert_eq!(parsed("gitlab").next().unwrap()[0]["location"]["path"], file());
    let sarif = parsed("sarif").next().unwrap();
    let uri = &sarif["runs"][0]["results"][0]["locations"][0]["physicalLocation"]["artifactLocation"]["uri"];
    assert_eq!(percent_encoding::percent_decode_str(uri.as_str().unwrap()).decode_utf8().unwrap(), file());
}
