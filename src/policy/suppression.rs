//! Holds findings against suppression comments, and reports the comments that did nothing.

use std::collections::BTreeMap;
use std::ops::Range;
use std::path::{Path, PathBuf};

use rustc_hash::{FxHashMap, FxHashSet};

use super::directive::{self, Directive, Extent, Style};
use super::nearest::nearest;
use crate::catalog::Catalog;
use crate::load::Source;
use crate::model::Finding;
use crate::project::{self, FilePath, Language, Skipped};
use crate::syntax::{Kind, Node, Tree};

/// The comments of some files, by absolute path.
#[derive(Default)]
pub struct Suppressions(FxHashMap<PathBuf, Comments>);

#[derive(Default)]
struct Comments {
    shown: String,
    /// A line, an extent and a rule for each rule of each comment. A malformed comment has the empty rule.
    written: Vec<(usize, Extent, String)>,
    /// Whether each has suppressed a finding.
    used: FxHashMap<(Extent, String), bool>,
    /// Whether this run reports every finding that the file can have. Only then is an idle comment known to be unused.
    is_fully_audited: bool,
    is_manifest: bool,
}

impl Suppressions {
    pub fn read_source(&mut self, source: &Source, language: Language, include_tests: bool) {
        let tree = &source.tree;
        let style = if language == Language::Python { Style::Hash } else { Style::Slashes };
        let mut directives: BTreeMap<_, _> =
            directive::parse(&tree.text, style).into_iter().map(|it| (it.offset, it)).collect();
        if !directives.is_empty() {
            for range in inert_ranges(tree, language, include_tests).into_iter().filter(|range| !range.is_empty()) {
                let inside: Vec<_> = directives.range(range).map(|(&offset, _)| offset).collect();
                for offset in inside {
                    directives.remove(&offset);
                }
            }
        }
        self.add(&source.file.path, directives.into_values(), source.file.requested && tree.lost_from.is_none());
    }

    /// Reads a manifest or a deployment file, unless it was read already.
    pub fn read_other(&mut self, file: &FilePath) {
        if !self.0.contains_key(&file.absolute) {
            let text = project::read_text(file).unwrap_or_default();
            self.add(file, directive::parse(&text, Style::Either).into_iter(), false);
        }
    }

    pub fn read_manifest(&mut self, file: &FilePath) {
        self.read_other(file);
        self.0.entry(file.absolute.clone()).and_modify(|comments| comments.is_manifest = true);
    }

    pub fn mark_audited_manifests(&mut self, is_fully_audited: impl Fn(&Path) -> bool) {
        for (path, comments) in self.0.iter_mut().filter(|(_, comments)| comments.is_manifest) {
            comments.is_fully_audited = is_fully_audited(path);
        }
    }

    pub fn mark_audited_deployment_file(&mut self, file: &FilePath) {
        self.read_other(file);
        self.0.entry(file.absolute.clone()).and_modify(|comments| comments.is_fully_audited = true);
    }

    fn add<'t>(&mut self, file: &FilePath, directives: impl Iterator<Item = Directive<'t>>, is_fully_audited: bool) {
        let mut comments = Comments { shown: file.shown.clone(), is_fully_audited, ..Comments::default() };
        for Directive { line, extent, rules, .. } in directives {
            for rule in if rules.is_empty() { vec![""] } else { rules } {
                comments.written.push((line, extent, rule.to_owned()));
                comments.used.insert((extent, rule.to_owned()), false);
            }
        }
        self.0.insert(file.absolute.clone(), comments);
    }

    /// Whether a comment suppresses the finding. Every comment that does then counts as used.
    pub fn claim(&mut self, finding: &Finding) -> bool {
        let Some(comments) = self.0.get_mut(&finding.place.file) else { return false };
        let mut is_claimed = false;
        for extent in [Extent::Line(finding.place.line), Extent::File] {
            if let Some(used) = comments.used.get_mut(&(extent, finding.rule.clone())) {
                (*used, is_claimed) = (true, true);
            }
        }
        is_claimed
    }

    /// Packages may share a manifest or a deployment file, and one use is enough.
    pub fn merge(&mut self, other: Self) {
        for (file, theirs) in other.0 {
            let ours = self.0.entry(file).or_default();
            (ours.shown, ours.written) = (theirs.shown, theirs.written);
            ours.is_fully_audited |= theirs.is_fully_audited;
            ours.is_manifest |= theirs.is_manifest;
            for (key, used) in theirs.used {
                *ours.used.entry(key).or_default() |= used;
            }
        }
    }

    /// In no particular order.
    pub fn warnings(&self, catalog: &Catalog) -> Vec<Skipped> {
        let ids: FxHashSet<_> = catalog.rules.iter().map(|rule| &*rule.id).collect();
        let mut warnings = Vec::new();
        for comments in self.0.values().filter(|comments| comments.is_fully_audited) {
            for (line, extent, rule) in &comments.written {
                let fault = if rule.is_empty() {
                    format!(
                        "is malformed; write `{} ignore[RULE, ...] reason`, or `ignore-file[...]`",
                        directive::MARKER
                    )
                } else if !ids.contains(&**rule) {
                    let meant = nearest(rule, catalog.rules.iter().map(|rule| &*rule.id)).unwrap_or_default();
                    format!("names `{rule}`, which is no rule; the nearest is `{meant}`")
                } else if comments.used[&(*extent, rule.clone())] {
                    continue;
                } else {
                    format!("suppresses nothing for `{rule}`; remove it, or move it to the line of the finding")
                };
                let reason = format!("the suppression comment on line {line} {fault}");
                warnings.push(Skipped { path: comments.shown.clone(), reason });
            }
        }
        warnings
    }
}

/// Where a marker is no directive: in a string, as in `help = "// mcp-migration-audit: ignore[ping]"`, and in tests that
/// are left out.
fn inert_ranges(tree: &Tree, language: Language, include_tests: bool) -> Vec<Range<usize>> {
    // Other templates are joined from parts, between which a comment may stand.
    let is_string =
        |node: &Node| node.kind() == Kind::String || node.kind() == Kind::Template && is_one_template(node.text());
    let mut ranges: Vec<_> = tree.root().subtree().filter(is_string).map(Node::span).collect();
    if language == Language::TypeScript {
        ranges.extend(quoted_beside_markers(&tree.text));
    }
    if !include_tests {
        ranges.extend_from_slice(&tree.test_ranges);
    }
    ranges
}

fn is_one_template(code: &str) -> bool {
    code.starts_with('`') && code.ends_with('`')
}

fn quoted_beside_markers(text: &str) -> Vec<Range<usize>> {
    let (mut found, mut start) = (Vec::new(), 0);
    for line in text.split_inclusive('\n') {
        if line.contains(directive::MARKER) {
            found.extend(directive::quoted_on_line(line).into_iter().map(|it| start + it.start..start + it.end));
        }
        start += line.len();
    }
    found
}
