//! Gives a finding the edits that mend it, where that is surely safe. `docs/fix.md` lists the conditions.

mod codes;
mod headers;
mod notices;
mod requirement;

pub use requirement::cap;

use super::analysis::Analysis;
use super::place::Lines;
use super::{Edit, Finding, fingerprint};
use crate::project::{FilePath, Language};
use crate::rules::{Confidence, EditSpec, Hit, Severity};
use crate::syntax::Node;
use crate::syntax::rewrite::Splice;

/// The file that an edit was made for, as the audit read it.
#[derive(Clone, Debug, Default)]
pub struct Basis {
    /// `None` for a manifest that is not code.
    pub language: Option<Language>,
    digest: String,
}

impl Basis {
    /// `text` is decoded, so it has no byte order mark.
    pub fn is_of(&self, text: &str) -> bool {
        self.digest == fingerprint::digest(&[text])
    }
}

fn placed(file: &FilePath, text: &str, language: Option<Language>, splices: Vec<Splice>) -> Vec<Edit> {
    let (lines, basis) = (Lines::new(file, text), Basis { language, digest: fingerprint::digest(&[text]) });
    let edit = |Splice { bytes, text }| Edit { place: lines.place(bytes), replacement: text, basis: basis.clone() };
    splices.into_iter().map(edit).collect()
}

/// Whether code has one of these lower-case words in it.
fn mentions(code: Node, words: &[String]) -> bool {
    let text = code.text().to_lowercase();
    words.iter().any(|word| text.contains(word))
}

/// All edits of one finding are in one file, which need not be the finding's own.
pub fn attach<'a>(finding: Finding, hit: &Hit<'a>, analysis: &Analysis<'_, 'a>) -> Finding {
    let is_sure = finding.confidence == Confidence::High && finding.severity < Severity::Compat;
    let in_place = |splice| (hit.node, vec![splice]);
    let found = hit.matcher.edit.as_ref().filter(|_| is_sure).and_then(|spec| match spec {
        EditSpec::AddHeaders(spec) => headers::add(spec, hit, analysis),
        EditSpec::SendCode(spec) => codes::send(spec, hit.node, analysis).map(in_place),
        EditSpec::AcceptCode(spec) => codes::accept(spec, hit.node, analysis).map(in_place),
        EditSpec::AddCall(spec) => notices::add_twin(spec, hit, analysis).map(in_place),
        EditSpec::CapBelow(_) => None,
    });
    let Some((node, splices)) = found else { return finding };
    let source = &analysis.sources[node.file()];
    Finding { edits: placed(&source.file.path, &source.tree.text, Some(analysis.package.language), splices), ..finding }
}
