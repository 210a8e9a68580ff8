//! Audits one package: its findings, and the report that opens them.

use super::analysis::Analysis;
use super::checklist::{self, Facts, MAX_EVIDENCE};
use super::findings::{self, Writer};
use super::load::{Loaded, Loader};
use super::workspace::Workspace;
use super::{Audit, Finding, PackageReport, Relation, deployment, edits, outside};
use crate::project::{Package, Skipped};
use crate::rules::{ItemSpec, Transport};

const CUT_SHORT: &str = "its code is too entangled to follow every value, so some uses may be missing";

/// The audit of one package alone.
pub fn audit<'w>(workspace: &Workspace<'w>, package: &'w Package) -> Audit {
    let dependencies =
        workspace.project.dependencies(package, &|name| workspace.catalog.is_sdk(package.language, name));
    let Loaded { sources, files_read, test_files_left_out, skipped, mut warnings } =
        Loader { workspace, package, dependencies: &dependencies.found }.load();
    warnings.extend(dependencies.warnings);
    let mut audit = Audit { files_read, test_files_left_out, skipped, warnings, ..Audit::default() };
    if sources.is_empty() {
        return audit;
    }
    let analysis = Analysis::new(workspace, package, &sources, &dependencies.found);
    audit.reached.extend(&analysis.matches.reached);
    if analysis.verdict.roles.is_empty() {
        return audit;
    }
    if analysis.program.was_cut_short() {
        audit.warnings.push(Skipped { path: package.root.shown.clone(), reason: CUT_SHORT.to_owned() });
    }
    let writer = Writer::new(package, &sources, &analysis.verdict);
    let mut guards = findings::guards(&analysis.program, &analysis.matches);
    let in_code = analysis.rule_hits().map(|hit| edits::attach(writer.finding(hit, &mut guards), hit, &analysis));
    audit.findings = in_code.chain(outside::findings(&analysis, &writer)).collect();
    audit.findings.sort_by(|a, b| a.position().cmp(&b.position()));
    audit.findings.dedup_by(|a, b| a.position() == b.position());
    audit.reached.extend(audit.findings.iter().map(|finding| finding.matcher));
    // The checklist is about the whole package, and the findings about the paths that were asked for.
    audit.packages.push(report(&analysis, &writer, &audit.findings, !audit.skipped.is_empty()));
    let is_whole = package.manifest_requested || package.files.iter().all(|file| file.requested);
    audit.findings.retain(|finding| workspace.file(&finding.place.file).map_or(is_whole, |(_, file)| file.requested));
    audit
}

fn report<'a>(
    analysis: &Analysis<'_, 'a>,
    writer: &Writer<'_, 'a>,
    findings: &[Finding],
    has_skipped: bool,
) -> PackageReport {
    let Analysis { package, sdks, verdict, .. } = analysis;
    let catalog = analysis.workspace.catalog;
    let evidence = |spec: &ItemSpec| {
        let hits = spec.evidence.iter().flat_map(|signal| analysis.own_hits(signal));
        let signals = hits.map(|hit| writer.related(hit.node, Relation::Evidence, &writer.message(hit, "`{name}`")));
        signals.chain(deployment::in_tests(package, &spec.test_words)).take(MAX_EVIDENCE).collect()
    };
    let gap = (has_skipped || analysis.is_partial()).then_some(&*catalog.verdict.partly_read);
    let facts = Facts { verdict, findings, has: &|signal| analysis.has(signal), evidence: &evidence, gap };
    let mut transports = verdict.transports.clone();
    transports.extend(analysis.has("sse-transport").then_some(Transport::Sse));
    let upgrades = sdks.own().filter(|sdk| !sdk.faults().is_empty()).filter_map(|sdk| sdk.package.upgrade.as_deref());
    PackageReport {
        id: writer.package_id.clone(),
        name: package.name.clone(),
        language: package.language,
        path: package.root.shown.clone(),
        eras: verdict.roles.iter().map(|(&role, verdict)| (role, verdict.era)).collect(),
        transports: transports.into_iter().collect(),
        sdks: sdks.own().map(|sdk| sdk.report()).collect(),
        first_step: verdict.first_step(findings, &upgrades.collect::<Vec<_>>().join(" "), catalog),
        notes: verdict.notes(sdks, catalog),
        state: analysis.rule_hits().filter_map(|hit| writer.state(hit)).collect(),
        checklist: checklist::items(&facts, catalog),
    }
}
