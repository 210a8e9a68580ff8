//! Keeps the verdict and the exit status in step: a `legacy` role always has a `breaking` finding.
//!
//! The rules nearly always supply one. They do not for an application that starts a sibling's legacy server, or for a
//! hand-written stdio relay, which has no header to lack.

use super::analysis::Analysis;
use super::findings::Writer;
use super::manifest_findings;
use crate::catalog::FactKind;
use crate::load::Target;
use crate::model::{Era, Finding, Generation, Relation, Role, Severity};
use crate::syntax::{Kind, Node};

/// A finding for each legacy role that none of `found` explains.
pub fn findings<'a>(analysis: &Analysis<'_, 'a>, writer: &Writer<'_, 'a>, found: &[Finding]) -> Vec<Finding> {
    let is_explained = |role: Role| {
        found.iter().any(|finding| finding.severity == Severity::Breaking && finding.role.is_none_or(|it| it == role))
    };
    let legacy = analysis.verdict.roles.iter().filter(|(_, verdict)| verdict.era == Era::Legacy);
    let unexplained = legacy.map(|(&role, _)| role).filter(|&role| !is_explained(role));
    unexplained.filter_map(|role| of_sdk(analysis, writer, role).or_else(|| of_code(analysis, writer, role))).collect()
}

fn of_sdk<'a>(analysis: &Analysis<'_, 'a>, writer: &Writer<'_, 'a>, role: Role) -> Option<Finding> {
    let mut sdks = analysis.verdict.roles[&role].packages.iter().filter_map(|&id| analysis.sdks.get(id));
    let old = sdks.find(|sdk| sdk.generation == Generation::Legacy)?;
    manifest_findings::of_sdk(analysis, writer, old, FactKind::Manifest.of("legacy"))
}

/// At the package's own legacy entry point, or else at the nearest thing to one in its own files.
fn of_code<'a>(analysis: &Analysis<'_, 'a>, writer: &Writer<'_, 'a>, role: Role) -> Option<Finding> {
    let Analysis { member, store, .. } = *analysis;
    let entries = store.hits(FactKind::EntryPoint.of(Era::Legacy.id()));
    let entries: Vec<_> = entries.filter(|hit| hit.role == Some(role) && member.sees(hit.node)).collect();
    let own_entry = entries.iter().map(|hit| hit.node).find(|&node| member.owns(node));
    let at = own_entry
        .or_else(|| analysis.own_hits(FactKind::Plays.of(role.id())).next().map(|hit| hit.node))
        .or_else(|| import_of_sibling(analysis))?;
    let case = analysis.context.catalog.case_for(FactKind::Manifest.of("legacy-role"))?;
    let mut finding = writer.plain(case, None, writer.place(at), format!("legacy {}", role.id()));
    finding.role = Some(role);
    finding.message = finding.message.replace("{role}", role.id());
    if let Some(entry) = entries.first().filter(|_| own_entry.is_none()) {
        finding.related.push(writer.related(entry.node, Relation::Evidence, "it is started here"));
    }
    Some(finding)
}

fn import_of_sibling<'a>(analysis: &Analysis<'_, 'a>) -> Option<Node<'a>> {
    analysis.sources[analysis.member.own.clone()].iter().find_map(|source| {
        let mut imports = source.tree.root().subtree().filter(|node| matches!(node.kind(), Kind::Import | Kind::Root));
        imports.find(|import| {
            matches!(source.imports.get(import.name()), Some(&Target::File(owner, _)) if !std::ptr::eq(owner, analysis.package))
        })
    })
}
