//! Audits each package of a program: its findings, and the report that opens them.

use std::path::Path;

use rustc_hash::{FxHashMap, FxHashSet};

use super::analysis::Analysis;
use super::checklist::{self, Facts, MAX_EVIDENCE};
use super::context::Context;
use super::exposure::EntryPoints;
use super::findings::Writer;
use super::solved::Solved;
use super::verdict::step_after_era;
use super::{
    codemod_markers, companions, deployment, edits, fingerprint, legacy_roles, manifest_findings, plan, sdks,
    undeclared, upgrade,
};
use crate::analysis::Guards;
use crate::catalog::{FactKind, ItemSpec};
use crate::facts;
use crate::load::{Loaded, Member, Sign, Source};
use crate::model::{Audit, Coverage, Finding, Gap, GapKind, PackageReport, Related, Relation};
use crate::model::{Era, FirstStepKind, Lines, Severity, Transport};
use crate::policy::{Filtered, Level, PackagePolicy, Suppressions, filter};
use crate::project::{self, FilePath, Package, Scope, Skipped};

/// The audit of each member of a program that is reported on, and the suppression comments that it met. `gaps` are
/// those of the run that lie outside source files.
pub fn audit_all(context: &Context, loaded: &Loaded, gaps: &[Gap]) -> Vec<(Audit, Suppressions)> {
    let reported = loaded.members.iter().enumerate().filter(|(_, member)| member.is_reported);
    let requires_sdk = |member: &Member| member.is_reported && !sdks::required(context, member.package).is_empty();
    if loaded.sources.is_empty() && !loaded.members.iter().any(requires_sdk) {
        return reported.map(|(_, member)| what_was_read(context, member, &[])).collect();
    }
    let solved = Solved::new(context, loaded);
    let mut guards = facts::guards(&solved.program, &solved.store);
    let entry_points = EntryPoints::new(loaded, &solved);
    let audit_of =
        |(position, _)| audit(&Analysis::new(context, loaded, &solved, position), &mut guards, &entry_points, gaps);
    let mut audits: Vec<_> = reported.map(audit_of).collect();
    // These are about the program as a whole.
    if let Some((first, _)) = audits.first_mut() {
        first.reached.extend(&solved.reached);
        first.explanation = solved.explanation.clone();
    }
    audits
}

fn is_whole(package: &Package) -> bool {
    package.manifest_requested || package.files.iter().all(|file| file.requested)
}

/// An audit without findings or a verdict. `own` are the member's parsed files.
fn what_was_read(context: &Context, member: &Member, own: &[Source]) -> (Audit, Suppressions) {
    let (package, reading) = (member.package, &member.reading);
    let dependencies = context.workspace.dependencies(package);
    let unread = GapKind::Skipped.of(&reading.skipped).chain(GapKind::PartlyRead.of(&dependencies.warnings));
    let audit = Audit {
        files_read: reading.files_read,
        test_files_left_out: reading.test_files_left_out,
        gaps: unread.chain(reading.gaps.iter().cloned()).collect(),
        coverage: coverage(context, package, own, &reading.skipped, is_whole(package)),
        ..Audit::default()
    };
    let mut suppressions = Suppressions::default();
    for source in own {
        suppressions.read_source(source, package.language, context.workspace.options.include_tests);
    }
    if !own.is_empty() {
        let declarations = dependencies.found.iter().filter_map(|dependency| Some(&dependency.location.as_ref()?.file));
        for manifest in package.manifests.iter().chain(declarations) {
            suppressions.read_manifest(manifest);
        }
    }
    (audit, suppressions)
}

fn audit<'a>(
    analysis: &Analysis<'_, 'a>,
    guards: &mut Guards<'_, 'a>,
    entry_points: &EntryPoints<'_, 'a>,
    gaps: &[Gap],
) -> (Audit, Suppressions) {
    let Analysis { context, member, package, .. } = *analysis;
    let (mut audit, mut suppressions) = what_was_read(context, member, &analysis.sources[member.own.clone()]);
    if analysis.verdict.roles.is_empty() {
        return (audit, suppressions);
    }
    audit.gaps.extend(cut_short(analysis).map(|reason| Gap::new(GapKind::Bound, &package.root.shown, reason)));
    let is_whole = is_whole(package);
    let writer = Writer::new(analysis);
    let imported = imported_findings(analysis, &writer, guards);
    let mut editor = edits::Editor::new(analysis);
    let in_code = analysis.rule_hits().map(|hit| {
        let mut finding = editor.attach(writer.finding(hit, guards), hit);
        finding.exposure = entry_points.exposure(hit.node, finding.role);
        let key = (finding.place.file.clone(), finding.place.bytes.start);
        audit.coverage.shapes.entry(key).or_insert_with(|| fingerprint::shape(hit.node));
        finding
    });
    let mut found: Vec<_> = in_code.collect();
    found.extend(manifest_findings::findings(analysis, &writer, guards));
    found.extend(companions::findings(analysis, &writer));
    found.extend(undeclared::findings(analysis, &writer));
    found.extend(codemod_markers::findings(analysis, &writer));
    found.extend(legacy_roles::findings(analysis, &writer, &found));
    found.sort_by(|a, b| a.position().cmp(&b.position()));
    found.dedup_by(|a, b| a.position() == b.position());
    audit.reached.extend(found.iter().map(|finding| finding.row));
    for Finding { place, .. } in &found {
        suppressions.read_other(&FilePath { shown: place.path.clone(), absolute: place.file.clone() });
    }
    let policy = context.policy.of(&package.root.absolute);
    let mut filtered = filter(found, &policy, &mut suppressions);
    // The checklist is about the whole package, and the findings about the paths that were asked for.
    let gaps: Vec<_> = gaps.iter().filter(|gap| lies_in(context, gap, package)).chain(&audit.gaps).cloned().collect();
    if context.is_upgrade {
        audit.ports.push(upgrade::port(analysis, &writer, &filtered, &gaps));
    }
    audit.packages.push(report(analysis, &writer, &filtered, &policy, &imported, gaps));
    let names_mcp_source = !is_whole && names_mcp_source(analysis);
    let deployment_files = &context.workspace.project.deployment_files;
    let was_asked = |path: &Path| match context.workspace.file(path) {
        Some((_, file)) => file.requested,
        None => is_whole || names_mcp_source && deployment_files.iter().all(|file| file.absolute != path),
    };
    for findings in [&mut filtered.standing, &mut filtered.suppressed, &mut filtered.filtered] {
        findings.retain(|finding| was_asked(&finding.place.file));
    }
    audit.coverage.roots.insert(writer.package_id.clone(), package.root.absolute.clone());
    (audit.findings, audit.suppressed) = (filtered.standing, filtered.suppressed.len());
    audit.coverage.filtered = filtered.filtered;
    (audit, suppressions)
}

/// Code in another language is a package of its own, wherever it lies.
fn lies_in(context: &Context, gap: &Gap, package: &Package) -> bool {
    let around = context.workspace.package_around(package.language, &context.workspace.project.absolute(&gap.path));
    gap.kind != GapKind::OtherLanguage && around.is_some_and(|around| std::ptr::eq(around, package))
}

/// Whether some of the package's MCP code was asked for. `check src` then reports on its manifest too.
fn names_mcp_source(analysis: &Analysis) -> bool {
    let keywords = analysis.context.catalog.keywords(analysis.package.language);
    let mut own = analysis.sources[analysis.member.own.clone()].iter();
    own.any(|source| source.file.requested && keywords.find(&source.tree.text) == Some(Sign::Sure))
        || analysis.rule_hits().any(|hit| analysis.sources[hit.node.file()].file.requested)
}

/// By checklist item, the first findings in the files that a package imports from its siblings.
type ImportedFindings = FxHashMap<String, Vec<Related>>;

/// Such a finding belongs to the sibling, but the item is not clear for the package either.
fn imported_findings<'a>(
    analysis: &Analysis<'_, 'a>,
    writer: &Writer<'_, 'a>,
    guards: &mut Guards<'_, 'a>,
) -> ImportedFindings {
    let mut found = ImportedFindings::default();
    for rule in &analysis.context.catalog.rules {
        let findings = analysis.imported_hits(&rule.id).map(|hit| writer.finding(hit, guards));
        for finding in findings.filter(|finding| finding.severity <= Severity::Deprecated).take(MAX_EVIDENCE) {
            let label = format!("`{}` in a package that this one imports", finding.rule);
            found.entry(finding.item).or_default().push(Related {
                place: finding.place,
                label,
                kind: Relation::Evidence,
            });
        }
    }
    found
}

/// The scripts that are left out as tooling and speak MCP, each with its text.
fn mcp_tooling<'a>(analysis: &Analysis<'_, 'a>) -> Vec<(&'a FilePath, String)> {
    let keywords = analysis.context.catalog.keywords(analysis.package.language);
    let read = analysis.package.tooling.iter().filter_map(|file| Some((file, project::read(file).ok()?)));
    read.filter(|(_, text)| keywords.find(text) == Some(Sign::Sure)).collect()
}

/// In each script, the first of an item's words, in any letter case.
fn tooling_leads(tooling: &[(&FilePath, String)], spec: &ItemSpec) -> Vec<Related> {
    let lead = |(file, text): &(&FilePath, String)| {
        let lower = text.to_ascii_lowercase();
        let (word, start) = spec.tooling_words.iter().find_map(|word| Some((word, lower.find(word)?)))?;
        let place = Lines::new(file, text).place(start..start + word.len());
        Some(Related { place, label: "a script that is left out as tooling".to_owned(), kind: Relation::Evidence })
    };
    tooling.iter().filter_map(lead).collect()
}

/// What a bound on the analysis may have cost.
fn cut_short(analysis: &Analysis) -> Option<String> {
    let rules: Vec<_> = analysis.cut_short.iter().map(|rule| format!("`{rule}`")).collect();
    let lost = match analysis.program.was_cut_short() {
        true => "uses".to_owned(),
        false if rules.is_empty() => return None,
        false => format!("findings of {}", rules.join(" and ")),
    };
    Some(format!("its code is too entangled to follow every value, so some {lost} may be missing"))
}

fn coverage(context: &Context, package: &Package, sources: &[Source], skipped: &[Skipped], is_whole: bool) -> Coverage {
    // A file that was scanned and not parsed has no findings, which is a result too.
    let broken = sources.iter().filter(|source| source.tree.lost_from.is_some()).map(|source| &source.file.path.shown);
    let unread: FxHashSet<_> = skipped.iter().map(|gap| &gap.path).chain(broken).collect();
    let in_scope =
        package.files.iter().filter(|it| context.workspace.options.include_tests || it.scope == Scope::Source);
    let files = in_scope.filter(|file| !unread.contains(&file.path.shown));
    Coverage {
        files: files.filter(|file| file.requested).map(|file| file.path.absolute.clone()).collect(),
        whole_packages: is_whole.then(|| package.root.absolute.clone()).into_iter().collect(),
        ..Coverage::default()
    }
}

fn report<'a>(
    analysis: &Analysis<'_, 'a>,
    writer: &Writer<'_, 'a>,
    filtered: &Filtered,
    policy: &PackagePolicy,
    imported: &ImportedFindings,
    gaps: Vec<Gap>,
) -> PackageReport {
    let Analysis { member, package, sdks, verdict, .. } = *analysis;
    let catalog = analysis.context.catalog;
    // Beside a dual server a script may keep to the old way. Until then, it is part of what a migration must look at.
    let is_legacy = verdict.any_era(&[Era::Legacy]) && !analysis.context.workspace.options.include_tests;
    let tooling = if is_legacy { mcp_tooling(analysis) } else { Vec::new() };
    let evidence = |spec: &ItemSpec| {
        let hits = spec.leads.iter().chain(spec.evidence.iter()).flat_map(|&fact| analysis.own_hits(fact));
        let shown = hits.map(|hit| writer.related(hit.node, Relation::Evidence, &writer.message(hit, "`{name}`")));
        let in_siblings = imported.get(&spec.id).into_iter().flatten().cloned();
        shown
            .chain(tooling_leads(&tooling, spec))
            .chain(in_siblings)
            .chain(deployment::in_tests(package, &spec.test_words))
            .take(MAX_EVIDENCE)
            .collect()
    };
    let gap = |spec: &ItemSpec| {
        let wording = &catalog.verdict;
        let reasons = [
            (gaps.iter().any(|gap| gap.kind != GapKind::Bound), &wording.partly_read),
            (!gaps.is_empty(), &wording.partly_followed),
            (!tooling_leads(&tooling, spec).is_empty(), &wording.has_leads),
            (imported.contains_key(&spec.id), &wording.found_in_sibling),
        ];
        reasons.into_iter().find(|(holds, _)| *holds).map(|(_, reason)| reason.clone())
    };
    let mut own_files: Vec<_> = analysis.sources[member.own.clone()].iter().map(|source| &source.file.path).collect();
    // A package that only declares an SDK has no parsed file.
    if own_files.is_empty() {
        own_files.extend(&package.manifests);
    }
    let is_off = |rule: &str| own_files.iter().all(|file| policy.level(rule, &file.absolute) == Level::Off);
    let has = |fact| analysis.has(fact);
    let facts = Facts { verdict, filtered, policy, is_off: &is_off, has: &has, evidence: &evidence, gap: &gap };
    let mut transports = verdict.transports.clone();
    transports.extend(analysis.has(FactKind::Finds.of("sse-transport")).then_some(Transport::Sse));
    let transports = Vec::from_iter(transports);
    let (plan, first_step) = plan::of(analysis, &filtered.standing, &transports);
    let mut first_step = match first_step {
        Some(text) => FirstStepKind::Work.with_text(text),
        None if verdict.any_era(&[Era::Unknown]) => FirstStepKind::SettleEra.with_text(&catalog.verdict.unknown_era),
        None => step_after_era(filtered.standing.iter(), catalog),
    };
    if first_step.kind == FirstStepKind::Nothing
        && let Some(account) = filtered.account(|finding| finding.severity <= Severity::Deprecated)
    {
        first_step = FirstStepKind::Work.with_text(format!("Review what was set aside: {account}"));
    }
    let handed = sdks.handed.iter().filter(|sdk| verdict.roles.values().any(|role| role.packages.contains(&sdk.id)));
    PackageReport {
        id: writer.package_id.clone(),
        name: package.name.clone(),
        language: package.language,
        path: package.root.shown.clone(),
        eras: verdict.roles.iter().map(|(&role, verdict)| (role, verdict.era)).collect(),
        transports,
        sdks: sdks.own().chain(handed).map(|sdk| sdk.report()).collect(),
        first_step,
        notes: verdict.notes(sdks, catalog),
        state: analysis.rule_hits().filter_map(|hit| writer.state(hit)).collect(),
        checklist: checklist::items(&facts, catalog),
        gaps,
        plan,
        verified: Vec::new(),
    }
}
