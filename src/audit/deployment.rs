//! Keyword scans of the files that are not parsed: deployment files and tests.

use std::ops::Range;

use rayon::iter::Either;
use rayon::prelude::*;

use crate::catalog::{Catalog, DeploymentKeyword};
use crate::model::{Lines, Place, Related, Relation};
use crate::project::{self, FilePath, Package, Project, Scope, Skipped};

/// A keyword of a rule in a deployment file.
pub struct Keyword {
    pub place: Place,
    pub text: String,
}

pub struct Scan {
    pub keywords: Vec<Keyword>,
    pub unread: Vec<Skipped>,
}

/// Where on a line a keyword stands, unless the line turns the setting off. Comments are left aside.
fn find_on_line(line: &str, keyword: &DeploymentKeyword) -> Option<Range<usize>> {
    let code = line.split('#').next()?.to_ascii_lowercase();
    let has = |parts: &[String]| parts.iter().any(|part| code.contains(part));
    if code.trim_start().starts_with("//") || has(&keyword.off) || !keyword.on.is_empty() && !has(&keyword.on) {
        return None;
    }
    let is_name = |letter: char| letter.is_alphanumeric() || letter == '_';
    let mut found =
        keyword.settings.iter().flat_map(|word| code.match_indices(word).map(|(at, word)| at..at + word.len()));
    found.find(|word| !code[..word.start].ends_with(is_name) && !code[word.end..].starts_with(is_name))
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
        let (mut found, mut start) = (Vec::new(), 0);
        let mut rest = text.split_inclusive('\n').filter(|_| !present.is_empty());
        while let Some(line) = rest.next() {
            let hit = present.iter().find_map(|keyword| find_on_line(line, keyword));
            // A block may be turned off by a line inside it.
            let is_disabled = |line: &str| line.contains("enabled") && line.contains("false");
            if let Some(word) = hit.filter(|_| !rest.clone().take(3).any(is_disabled)) {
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
