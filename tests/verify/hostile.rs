//! A server's text that tries to be markup or a command stays text, in every format.

use libtest_mimic::Trial;
use pulldown_cmark::{Event, Options, Parser, Tag, TagEnd};
use serde_json::Value;

use crate::mock::Fault::{self, *};
use crate::mock::Mock;
use crate::rig::{Rig, Wire, assert_has};

pub const TEXT: &str = "EVIL|`</script><img src=x>`` [a](b) \x1b[2J\u{9b}\u{202e} ##[error]\n::error::a\r\n```\n# EVIL\n\
                        ![c](https://evil.invalid/d) <https://evil.invalid> **EVIL**";

pub fn trials() -> Vec<Trial> {
    trials![nothing_drives_a_terminal_or_a_runner, markdown_gains_no_markup, json_keeps_the_exact_text]
}

#[track_caller]
pub fn assert_inert(output: &str) {
    let is_active = |character: char| character.is_control() && character != '\n' || character == '\u{202e}';
    assert!(!output.contains(is_active) && !output.contains("##["), "{output:?}");
    assert!(!output.lines().any(|line| line.trim_start().starts_with("::")), "{output}");
}

/// The text as a server's name, a tool's name, an error, a tool's result, garbage, and the last words of a crash.
fn outputs(format: &str) -> Vec<String> {
    let output = |(wire, faults): (Wire, &[Fault])| {
        let rig = Rig::new(wire, Mock { text: TEXT.to_owned(), ..Mock::with(faults) });
        rig.folder.write("calls.toml", "[[call]]\ntool = 'fail'");
        let run = rig.run(&["--format", format, "--calls", "calls.toml"]);
        assert_eq!((run.status, run.stderr.as_str()), (1, ""));
        assert_has(&run.stdout, "EVIL");
        run.stdout
    };
    let servers: [(_, &[_]); 3] = [
        (Wire::Stdio, &[Quotes, BrokenList, Garbage]),
        (Wire::Json, &[Quotes, BrokenList]),
        (Wire::Stdio, &[Quotes, Crashes]),
    ];
    servers.map(output).to_vec()
}

fn nothing_drives_a_terminal_or_a_runner() {
    for format in ["text", "markdown", "json"] {
        outputs(format).iter().for_each(|output| assert_inert(output));
    }
}

fn markdown_gains_no_markup() {
    for output in outputs("markdown") {
        let mut in_block = false;
        for event in Parser::new_ext(&output, Options::ENABLE_TABLES) {
            match event {
                Event::Html(html) | Event::InlineHtml(html) => panic!("{html}"),
                Event::Start(Tag::Link { dest_url, .. } | Tag::Image { dest_url, .. }) => {
                    assert!(dest_url.starts_with("https://modelcontextprotocol.io/"), "{dest_url}");
                }
                Event::Start(Tag::CodeBlock(_)) => in_block = true,
                Event::End(TagEnd::CodeBlock) => in_block = false,
                // Outside code, GitHub would make a link of a bare URL.
                Event::Text(text) => assert!(in_block || !text.to_lowercase().contains("evil"), "{text}"),
                _ => {}
            }
        }
    }
}

fn json_keeps_the_exact_text() {
    let report: Value = serde_json::from_str(&outputs("json")[0]).unwrap();
    let old = &report["observed"]["legacy"];
    assert_eq!([&old["server_info"]["name"], &old["calls"][0]["value"]["content"][0]["text"]], [TEXT; 2]);
}
