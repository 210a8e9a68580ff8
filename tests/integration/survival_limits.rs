//! A file past a limit is refused by name and cause, and the rest is audited.

use crate::common::{Sandbox, findings, report};

/// For each extension, an import that gets a file parsed, and a line with a finding.
fn language(extension: &str) -> (&'static str, &'static str) {
    match extension {
        "ts" => ("import '@modelcontextprotocol/sdk/types.js';\n", "send({ method: 'logging/setLevel' });\n"),
        "py" => ("import mcp\n", "send({'method': 'logging/setLevel'})\n"),
        _ => ("use rmcp::model;\n", "fn f() { send(json!({ \"method\": \"logging/setLevel\" })); }\n"),
    }
}

/// Why the code was refused, if it was.
fn refusal(extension: &str, code: &str) -> Option<String> {
    let (import, finding) = language(extension);
    let (shape, good) = (format!("shape.{extension}"), format!("good.{extension}"));
    let sandbox = Sandbox::new(&[(&shape, &format!("{import}{code}\n")), (&good, &format!("{import}{finding}"))]);
    let report = report(sandbox.path(), &[]);
    assert!(findings(&report).contains(&format!("{good}:2 logging-set-level")), "{report}");
    let skipped = report["skipped"].get(0)?;
    assert_eq!(skipped["path"], shape);
    Some(skipped["reason"].as_str().unwrap().to_owned())
}

/// The text before, opening, inside, closing and after each level.
type Shape = [&'static str; 5];

fn nest([before, open, inside, close, after]: Shape, depth: usize) -> String {
    [before, &open.repeat(depth), inside, &close.repeat(depth), after].concat()
}

#[test]
fn scripts_nest_up_to_the_limit() {
    for extension in ["ts", "py"] {
        for shape in [["x = ", "[", "", "]", ""], ["x = ", "a + ", "a", "", ""], ["x = a", ".m", "", "", ""]] {
            assert_eq!(refusal(extension, &nest(shape, 980)), None);
            assert!(refusal(extension, &nest(shape, 10_000)).unwrap().contains("nested too deeply"));
        }
    }
}

#[test]
fn rust_never_overflows_the_stack() {
    // Each with a depth that just gets it to the parser.
    for (shape, depth) in [
        (["type T = ", "A<", "B", ">", ";"], 1_330),
        (["", "mod a {", "", "}", ""], 1_330),
        (["fn f() ", "{", "", "}", ""], 3_990),
        (["fn f() {", "(", "", ")", "}"], 3_990),
        (["fn f() {", "|| ", "1", "", "}"], 1_990),
        (["type T = ", "& ", "T", "", ";"], 3_990),
        (["type T = ", "(", "T", ")", ";"], 3_990),
        (["fn f() {", "a = ", "1", "", "}"], 1_990),
        (["fn f() {", "!", "a", "", "}"], 3_990),
        (["m!", "(", "", ")", ";"], 3_990),
        (["fn f() { a", ".m()", "", "", "}"], 1_330),
        (["fn f() {", "a + ", "a", "", "}"], 1_990),
        (["fn f() {", "if a {} else ", "{}", "", "}"], 990),
    ] {
        assert!(refusal("rs", &nest(shape, depth)).is_none_or(|reason| reason.contains("nested too deeply")));
        assert!(refusal("rs", &nest(shape, 5 * depth)).unwrap().contains("nested too deeply"), "{shape:?}");
    }
}

#[test]
fn python_indents_up_to_the_limit() {
    for indent in [" ", " \\\n"] {
        let code = |depth: usize| {
            let blocks: String = (0..depth).map(|level| format!("{}if x:\n", indent.repeat(level))).collect();
            format!("{blocks}{}'text'", indent.repeat(depth))
        };
        assert_eq!(refusal("py", &code(245)), None);
        assert!(refusal("py", &code(600)).unwrap().contains("levels of indentation"));
    }
}

#[test]
fn a_large_file_is_refused() {
    assert!(refusal("py", &"x = 1\n".repeat(1 << 20)).unwrap().contains("over the limit of 4 MiB"));
}

#[test]
fn a_dense_file_is_refused() {
    assert!(refusal("rs", &format!("const X: [u8] = [{}];", "1,".repeat(510_000))).unwrap().contains("memory"));
    // A slow machine reaches the deadline first.
    assert!(refusal("ts", &"a<".repeat(2_000_000)).unwrap().starts_with("parsing it"));
}

#[cfg(target_os = "linux")]
#[test]
fn many_threads_fit_in_two_gigabytes_of_address_space() {
    let (import, finding) = language("py");
    let sandbox = Sandbox::new(&[("a.py", &format!("{import}{finding}"))]);
    let output = std::process::Command::new("sh")
        .args(["-c", "ulimit -v 2097152 && exec \"$0\" check", env!("CARGO_BIN_EXE_mcp-migration-audit")])
        .current_dir(sandbox.path())
        .env("RAYON_NUM_THREADS", "64")
        .output()
        .unwrap();
    assert!(String::from_utf8_lossy(&output.stdout).contains("logging-set-level"), "{output:?}");
}
