//! How a calls file is read: its encodings, and its mistakes.

use libtest_mimic::Trial;

use crate::rig::{Rig, Wire, assert_has, assert_refused};

pub fn trials() -> Vec<Trial> {
    trials![a_mistake_names_its_line_and_starts_no_server, a_missing_file_is_named, windows_encodings_are_read]
}

fn a_mistake_names_its_line_and_starts_no_server() {
    // Each follows a correct call on the lines 1 and 2.
    let mistakes = [
        ("[[call]]\ntool = 'echo", 4, "string"),
        ("[[call]]\ntool = 'echo'\nargumnets = {}", 5, "argumnets"),
        ("[[calls]]\ntool = 'echo'", 3, "calls"),
        ("[[call]]\narguments = {}", 3, "tool"),
        ("[[call]]\ntool = 'echo'\narguments = [1]", 5, "expected a map"),
        ("[[call]]\ntool = 'echo'\nexpect = { contain = 'a' }", 5, "contain"),
        ("[[call]]\ntool = 'echo'\nanswers = { elicitation = 'yes' }", 5, "decline"),
        ("[[call]]\ntool = 'echo'\nsave = { id = 'content.id' }", 3, "`content.id` is no JSON pointer"),
        ("[[call]]\ntool = 'echo'\nignore = ['id']", 3, "`id` is no JSON pointer"),
        ("[[call]]\ntool = 'echo'\narguments = { a = ['${cart}'] }", 3, "no earlier call saves `cart`"),
        ("[[call]]\ntool = 'echo'\narguments = { a = '${id}' }\nsave = { id = '/a' }", 3, "saves `id`"),
        ("[[call]]\ntool = 'echo'\nexpect = { contains = '${cart}' }", 3, "saves `cart`"),
        ("[[call]]\ntool = 'ask'\nanswers = { sampling = '${cart}' }", 3, "saves `cart`"),
    ];
    let files = mistakes.map(|(text, line, words)| (format!("[[call]]\ntool = 'echo'\n{text}\n"), line, words));
    let rig = Rig::with(Wire::Stdio, &[]);
    for (text, line, words) in files.into_iter().chain([("# [[call]]\n".to_owned(), 1, "no `[[call]]`")]) {
        for text in [text.clone(), format!("\u{feff}{}", text.replace('\n', "\r\n"))] {
            rig.folder.write("calls.toml", &text);
            let run = rig.run(&["--calls", "calls.toml"]);
            assert_eq!(run.status, 2, "{text}");
            assert_refused(&run, words);
            assert_has(&run.stderr, &format!("calls.toml:{line}:"));
        }
    }
    assert!(rig.requests().is_empty());
}

fn a_missing_file_is_named() {
    assert_refused(&Rig::with(Wire::Stdio, &[]).run(&["--calls", "absent.toml"]), "absent.toml");
}

/// PowerShell 5 writes UTF-16 for `verify --print-calls > calls.toml`.
fn windows_encodings_are_read() {
    let text = "\u{feff}[[call]]\r\ntool = 'echo'\r\narguments = { city = 'Köln' }\r\n";
    let utf16 = |bytes: fn(u16) -> [u8; 2]| text.encode_utf16().flat_map(bytes).collect::<Vec<_>>();
    for bytes in [text.as_bytes().to_vec(), utf16(u16::to_le_bytes), utf16(u16::to_be_bytes)] {
        let rig = Rig::with(Wire::Json, &[]);
        rig.folder.write("calls.toml", bytes);
        rig.verify(&["--calls", "calls.toml"]).assert_failures(&[]);
        assert_eq!(rig.requests_for("tools/call")[0].params()["arguments"]["city"], "Köln");
    }
}
