//! MCP code in languages that are not audited.

use std::collections::BTreeMap;

use rayon::prelude::*;

use super::shell;
use crate::load::names::McpNames;
use crate::load::subject::Sign;
use crate::load::workspace::Workspace;
use crate::model::{Gap, GapKind, Language};
use crate::project::{self, OtherFile};

/// A gap for each manifest that names an MCP library. Of the source files under no such manifest, the first of each
/// language that speaks MCP stands for the rest.
pub fn other_languages(workspace: &Workspace, names: &McpNames) -> Vec<Gap> {
    let gap = |file: &OtherFile, sign: &str| {
        let reason = format!("{sign}, but {} code is not read", file.what);
        Gap::new(GapKind::OtherLanguage, &file.path.shown, reason)
    };
    let (mut gaps, mut named_folders) = (Vec::new(), Vec::new());
    for manifest in workspace.project.foreign_manifests.iter().filter(|file| workspace.includes(file.scope)) {
        match project::read_text(&manifest.path) {
            Ok(text) => {
                let Some(library) = library_in(text.lines(), names) else { continue };
                gaps.push(gap(manifest, &format!("it uses {library}")));
                // Gradle's version catalog lies in `gradle/`.
                let mut folders = manifest.path.absolute.ancestors().skip(1);
                named_folders.extend(folders.find(|folder| !folder.ends_with("gradle")));
            }
            Err(reason) => gaps.push(Gap::new(GapKind::PartlyRead, &manifest.path.shown, reason)),
        }
    }
    let is_named = |file: &OtherFile| named_folders.iter().any(|folder| file.path.absolute.starts_with(folder));
    let mut by_language = BTreeMap::<_, Vec<_>>::new();
    for file in workspace.project.foreign_sources.iter().filter(|it| workspace.includes(it.scope) && !is_named(it)) {
        by_language.entry(file.what).or_default().push(file);
    }
    for files in by_language.values() {
        gaps.extend(files.par_iter().find_map_first(|file| Some(gap(file, &sign_in(file, workspace, names)?))));
    }
    gaps
}

fn is_comment(line: &str) -> bool {
    ["#", "//", "/*", "*", "<!--", "--"].iter().any(|marker| line.trim_start().starts_with(marker))
}

/// The first name about MCP outside comments: `fast-mcp` in `gem "fast-mcp", "~> 1.5"`.
fn library_in<'t>(lines: impl Iterator<Item = &'t str>, names: &McpNames) -> Option<&'t str> {
    let is_name = |letter: char| letter.is_ascii_alphanumeric() || "./_-".contains(letter);
    let code = lines.filter(|line| !is_comment(line) && !line.trim_end().ends_with("// indirect"));
    let mut found = code.flat_map(|line| line.split(move |letter| !is_name(letter)));
    found.find(|name| names.is_about_mcp(name) && !names.is_prose(name)).map(|name| name.trim_matches('/'))
}

fn sign_in(file: &OtherFile, workspace: &Workspace, names: &McpNames) -> Option<String> {
    const IMPORTS: [&str; 6] = ["import ", "using ", "global using ", "use ", "require ", "require("];
    let text = project::read_text(&file.path).ok()?;
    // The wire strings are the same in every language, and no other spells an import as Rust does.
    let keywords = workspace.subject.keywords(Language::Rust);
    let speaks = |text: &str| keywords.find(text) == Some(Sign::Sure);
    if file.what == project::SHELL {
        // `*tools/list*)` is a pattern here, and no comment.
        let code = text.lines().filter(|line| !line.trim_start().starts_with('#'));
        let is_server = speaks(&text) && code.clone().any(speaks) && shell::serves(code, speaks);
        return is_server.then(|| "it answers MCP requests".to_owned());
    }
    if speaks(&text) && text.lines().any(|line| !is_comment(line) && speaks(line)) {
        return Some("it speaks MCP".to_owned());
    }
    let imports = text.lines().filter(|line| IMPORTS.iter().any(|word| line.starts_with(word)));
    library_in(imports, names).map(|library| format!("it uses {library}"))
}
