//! Keyword scans of the files that are not parsed: deployment files and tests.

use std::ops::Range;

use rayon::iter::Either;
use rayon::prelude::*;

use crate::catalog::{Catalog, DeploymentKeyword};
use crate::model::{Lines, Place, Related, Relation};
use crate::project::{self, FilePath, Package, Project, Scope, Skipped};

/// How far from a setting its parent key and its own block are looked for.
const NEARBY_LINES: usize = 50;

/// A keyword of a rule in a deployment file.
pub struct Keyword {
    pub place: Place,
    pub text: String,
}

pub struct Scan {
    pub keywords: Vec<Keyword>,
    pub unread: Vec<Skipped>,
}

/// A line in lower case, without its comment.
fn code_of(line: &str) -> String {
    let code = line.split('#').next().filter(|code| !code.trim_start().starts_with("//"));
    code.unwrap_or_default().trim_end().to_ascii_lowercase()
}

fn indent(line: &str) -> usize {
    line.len() - line.trim_start_matches([' ', '\t', '-']).len()
}

/// Whether a word names a setting, as in `ip_hash;`, `sessionAffinity: ClientIP`, `--session-affinity` or
/// `attributes: stickiness.enabled=true`. In `name: Test sticky sessions` it is prose.
fn is_setting(code: &str, word: &Range<usize>) -> bool {
    let is_name = |letter: char| letter.is_alphanumeric() || letter == '_';
    let is_key = |letter: char| is_name(letter) || "./-".contains(letter);
    if code[..word.start].ends_with(is_name) || code[word.end..].starts_with(is_name) {
        return false;
    }
    let (before, after) = (code[..word.start].trim_end_matches(is_key), code[word.end..].trim_start_matches(is_key));
    let key = &code[before.len()..code.len() - after.len()];
    let opens_statement =
        before.trim_end_matches([' ', '\t', '-', '"', '\'', '[']).chars().last().is_none_or(|it| "{;".contains(it));
    let is_assigned = after.trim_start_matches(['"', '\'', ' ']).starts_with([':', '=']);
    // A line of prose may begin with the word too. A directive is short, or has the punctuation of code.
    let is_directive = opens_statement
        && (after.split_whitespace().count() < 4 || after.contains([';', '{']) || key.contains(['-', '_']));
    is_assigned || is_directive || key.starts_with("--") && !key.starts_with("--no-") || key.ends_with(".enabled")
}

/// Where a keyword stands on the line `at`, if that line turns the setting on.
fn find_on_line(lines: &[String], at: usize, keyword: &DeploymentKeyword) -> Option<Range<usize>> {
    let code = &lines[at];
    let mut words = keyword
        .settings
        .iter()
        .flat_map(|word| code.match_indices(word).map(|(start, word)| start..start + word.len()));
    let word = words.find(|word| is_setting(code, word))?;
    let has = |line: &str, parts: &[String]| parts.iter().any(|part| line.contains(part));
    let below = || lines[at + 1..].iter().take(NEARBY_LINES).filter(|line| !line.is_empty());
    let block = || below().take_while(|line| indent(line) > indent(code));
    let parent =
        lines[..at].iter().rev().take(NEARBY_LINES).find(|line| !line.is_empty() && indent(line) < indent(code));
    let is_on = keyword.on.is_empty() || block().chain(parent).chain([code]).any(|line| has(line, &keyword.on));
    // A block may be turned off by a line inside it, and a schema only describes its setting.
    let is_disabled = |line: &String| line.contains("enabled") && line.contains("false");
    // CloudFormation writes `Key: stickiness.enabled`, and `Value: "false"` below it.
    let is_false_below = code.ends_with(".enabled") && below().next().is_some_and(|line| line.contains("false"));
    let is_off = has(&code[word.end..], &keyword.off)
        || is_false_below
        || lines[at + 1..].iter().take(3).chain(block()).any(is_disabled)
        || block().any(|line| line.trim_start().starts_with("description:") || line.trim() == "type: string");
    (is_on && !is_off).then_some(word)
}

pub fn scan(project: &Project, catalog: &'static Catalog) -> Scan {
    let in_file = |file: &FilePath| {
        let text = project::read_text(file).map_err(|reason| Skipped { path: file.shown.clone(), reason })?;
        let (lower, lines) = (text.to_ascii_lowercase(), Lines::new(file, &text));
        let present: Vec<_> = catalog
            .affinity
            .iter()
            .filter(|keyword| keyword.settings.iter().any(|word| lower.contains(word)))
            .collect();
        if present.is_empty() {
            return Ok(Vec::new());
        }
        let code: Vec<_> = text.split_inclusive('\n').map(code_of).collect();
        let (mut found, mut start) = (Vec::new(), 0);
        for (at, line) in text.split_inclusive('\n').enumerate() {
            if let Some(word) = present.iter().find_map(|keyword| find_on_line(&code, at, keyword)) {
                found.push(Keyword {
                    text: line[word.clone()].to_owned(),
                    place: lines.place(start + word.start..start + word.end),
                });
            }
            start += line.len();
        }
        Ok(found)
    };
    let (unread, found): (_, Vec<_>) = project.deployment_files.par_iter().map(in_file).partition_map(Either::from);
    Scan { keywords: found.into_iter().flatten().collect(), unread }
}

/// The first mention of each word in each of a package's test files.
pub fn in_tests(package: &Package, words: &[String]) -> Vec<Related> {
    let mut found = Vec::new();
    for file in package.files.iter().filter(|file| file.scope == Scope::Test && !words.is_empty()) {
        let Ok(text) = project::read(&file.path) else { continue };
        for (word, start) in words.iter().filter_map(|word| Some((word, text.find(word)?))) {
            let place = Lines::new(&file.path, &text).place(start..start + word.len());
            found.push(Related { place, label: format!("a test names `{word}`"), kind: Relation::Evidence });
        }
    }
    // Tests of the modern version come first, as `words` has it.
    found.sort_by_key(|related| words.iter().position(|word| related.label.contains(word)));
    found
}
