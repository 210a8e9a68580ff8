//! The language of a script that has no extension.

use std::fs::File;
use std::io::Read;
use std::path::Path;

use crate::model::Language;

/// As much of a first line as Linux reads.
const LINE_BYTES: u64 = 256;

pub enum Interpreter {
    Of(Language),
    Shell,
}

/// Python for a file that opens with `#!/usr/bin/env python3`.
pub fn interpreter(path: &Path) -> Option<Interpreter> {
    // Opening a pipe blocks.
    if !path.is_file() {
        return None;
    }
    let mut head = Vec::new();
    File::open(path).ok()?.take(LINE_BYTES).read_to_end(&mut head).ok()?;
    let (head, _, _) = encoding_rs::UTF_8.decode(&head);
    let words = head.strip_prefix("#!")?.split(['\n', '\r']).next()?.split_whitespace();
    words.filter_map(|word| word.rsplit('/').next()).find_map(|program| {
        match program.trim_end_matches(|letter: char| letter.is_ascii_digit() || letter == '.') {
            "python" | "pypy" | "uv" | "pipx" => Some(Interpreter::Of(Language::Python)),
            "node" | "nodejs" | "bun" | "deno" | "tsx" | "ts-node" | "zx" => {
                Some(Interpreter::Of(Language::TypeScript))
            }
            "sh" | "bash" | "dash" | "ksh" | "zsh" | "fish" | "pwsh" => Some(Interpreter::Shell),
            _ => None,
        }
    })
}
