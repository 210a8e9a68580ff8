//! pip's requirements files, and those that they include.

use std::path::Path;

use rustc_hash::FxHashSet;

use super::declaration::{Declaration, Role};
use super::pep508;
use crate::project::dependency::Dependency;
use crate::project::document::Document;
use crate::project::folders::{join, name_of, parent_of};
use crate::project::store::Reader;

pub fn declarations(reader: &mut Reader, path: &Path) -> Vec<Declaration> {
    let dev = pep508::is_for_development(name_of(path));
    let role = if name_of(path).starts_with("constraints") { Role::Constraint } else { Role::Installed };
    let mut found = vec![];
    let mut seen = FxHashSet::from_iter([path.to_owned()]);
    let mut pending = vec![(path.to_owned(), role)];
    while let Some((path, role)) = pending.pop() {
        let Some(document) = reader.document(&path) else { continue };
        for (number, line) in (1..).zip(document.text.lines()) {
            let line = without_comment(line).trim_end_matches('\\').trim();
            let constraints = option(line, "-c", "--constraint");
            if let Some(name) = constraints.or(option(line, "-r", "--requirement")) {
                let included = join(parent_of(&path), name);
                if !included.exists() {
                    reader.warn(&document.file, format!("line {number} includes {name}, which is not a file here"));
                } else if seen.insert(included.clone()) {
                    pending.push((included, if constraints.is_some() { Role::Constraint } else { role.clone() }));
                }
            } else {
                let line = option(line, "-e", "--editable").unwrap_or(line);
                found.extend(requirement(&document, line, dev).map(|dependency| role.clone().of(dependency)));
            }
        }
    }
    found
}

fn requirement(document: &Document, line: &str, dev: bool) -> Option<Dependency> {
    // Options such as `--hash` follow the requirement.
    let line = line.split(" --").next()?;
    pep508::in_text(document, line, dev).or_else(|| {
        let (url, egg) = line.split_once("#egg=")?;
        let named = pep508::in_text(document, egg.split('&').next()?, dev)?;
        let location = pep508::range_in(document, line).map(|range| document.location(range));
        Some(Dependency {
            declared: Some(url.to_owned()),
            source: pep508::source_of(url),
            location,
            requirement: None,
            ..named
        })
    })
}

pub fn option<'a>(line: &'a str, short: &str, long: &str) -> Option<&'a str> {
    line.strip_prefix(long).or(line.strip_prefix(short)).map(|value| value.trim_start_matches([' ', '\t', '=']))
}

/// A `#` within a word belongs to a URL.
pub fn without_comment(line: &str) -> &str {
    let comment = line.match_indices('#').find(|(at, _)| *at == 0 || line[..*at].ends_with([' ', '\t']));
    comment.map_or(line, |(at, _)| &line[..at])
}
