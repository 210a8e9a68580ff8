//! However an ordinary file is saved or spaced, it has the same findings on the same lines.

use crate::common::{Sandbox, findings, report};

/// Lines 1 and 3 are comments that may be replaced. No wire string helps these past the keyword scan.
const SAMPLES: [(&str, &str, &str); 3] = [
    (
        "a.ts",
        "//",
        "// one\nimport { Client } from '@modelcontextprotocol/sdk/client/index.js';\n// three\n\
         function f(c: Client) {\n  c.ping();\n}\n",
    ),
    ("a.py", "#", "# one\nfrom mcp import ClientSession\n# three\ndef f(c: ClientSession):\n  c.send_ping()\n"),
    (
        "a.rs",
        "//",
        "// one\nuse rmcp::model::ClientRequest;\n// three\nfn f() {\n  send(ClientRequest::PingRequest(x));\n}\n",
    ),
];

fn audit(name: &str, bytes: &[u8]) -> Vec<String> {
    let sandbox = Sandbox::new(&[]);
    sandbox.write(name, bytes);
    findings(&report(sandbox.path(), &[]))
}

#[test]
fn the_forms_in_which_files_are_saved() {
    for (name, marker, text) in SAMPLES {
        let expected = audit(name, text.as_bytes());
        assert!(expected.contains(&format!("{name}:5 ping")), "{expected:?}");
        let marked = format!("\u{feff}{text}");
        let (before, after) = text.split_once("three").unwrap();
        let commented = |bytes: &[u8]| [before.as_bytes(), bytes, after.as_bytes()].concat();
        let forms: [(&str, Vec<u8>); 14] = [
            ("BOM", marked.clone().into()),
            ("CRLF", text.replace('\n', "\r\n").into()),
            ("CR", text.replace('\n', "\r").into()),
            ("UTF-16LE", marked.encode_utf16().flat_map(u16::to_le_bytes).collect()),
            ("UTF-16BE", marked.encode_utf16().flat_map(u16::to_be_bytes).collect()),
            ("Latin-1", commented(b"caf\xe9")),
            ("GBK", commented(b"\xd6\xd0\xce\xc4\x95\x5c")),
            ("CJK and emoji", commented("漢字 😀".as_bytes())),
            ("tabs", text.replace(' ', "\t").into()),
            ("spaces", text.replace(' ', "  ").into()),
            ("shebang", text.replace(&format!("{marker} one"), "#!/usr/bin/env run").into()),
            ("error before", text.replace(&format!("{marker} three"), "x = = 1;").into()),
            ("error after", format!("{text}broken(1, [\n").into()),
            ("merge markers", format!("{text}<<<<<<< HEAD\na();\n=======\nb();\n>>>>>>> other\n").into()),
        ];
        for (form, bytes) in forms {
            assert_eq!(audit(name, &bytes), expected, "{form}");
        }
    }
}

#[test]
fn a_syntax_error_is_a_warning_with_its_line_and_leaves_no_item_clear() {
    for (name, marker, text) in SAMPLES {
        let sandbox = Sandbox::new(&[(name, &text.replace(&format!("{marker} three"), "x = = 1;"))]);
        let report = report(sandbox.path(), &[]);
        assert_eq!(report["warnings"][0]["path"], name);
        assert!(report["warnings"][0]["reason"].as_str().unwrap().contains("near line 3"), "{}", report["warnings"]);
        assert!(report["packages"][0]["checklist"].as_array().unwrap().iter().all(|item| item["status"] != "clear"));
    }
}

#[test]
fn an_import_with_no_break_spaces_is_not_passed_in_silence() {
    let (name, _, text) = SAMPLES[1];
    let sandbox = Sandbox::new(&[(name, &text.replace("from mcp import ", "from\u{a0}mcp\u{a0}import\u{a0}"))]);
    let report = report(sandbox.path(), &[]);
    assert!(report["warnings"][0]["reason"].as_str().unwrap().contains("near line 2"), "{}", report["warnings"]);
}

#[test]
fn columns_count_characters() {
    let sandbox = Sandbox::new(&[("a.ts", &SAMPLES[0].2.replace("  c.ping", "\t/*漢😀*/c.ping"))]);
    let report = report(sandbox.path(), &["--select", "ping"]);
    assert_eq!(report["findings"][0]["column"], 10);
}

#[test]
fn no_spelling_of_an_import_hides_a_file() {
    for import in ["import os, mcp", "import\tmcp", "import os as o,mcp", "import \\\n  mcp"] {
        let found = audit("a.py", format!("{import}\nmcp.ClientSession().send_ping()\n").as_bytes());
        assert!(found.iter().any(|finding| finding.ends_with(" ping")), "{import}");
    }
    for import in
        ["from\tb\timport\tC", "from b import(C)", "from b import*", "from b \\\n  import C", "x; from b import C"]
    {
        // Only its import ties this file to the SDK.
        let user = format!("{import}\ndef f(): pass\nC(sampling_callback=f)\n");
        let sandbox = Sandbox::new(&[("b.py", "from mcp import ClientSession as C\n"), ("a.py", &user)]);
        assert!(findings(&report(sandbox.path(), &[])).iter().any(|found| found.starts_with("a.py")), "{import}");
    }
}
