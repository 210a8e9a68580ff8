//! Audits one package: its findings, and the report that opens them.

use rustc_hash::FxHashSet;

use super::analysis::Analysis;
use super::checklist::{self, Facts, MAX_EVIDENCE};
use super::context::Context;
use super::findings::{self, Writer};
use super::{deployment, edits, fingerprint, manifest_findings};
use crate::load::{Loaded, Loader, Source};
use crate::model::{Audit, Coverage, Finding, PackageReport, Relation};
use crate::policy::filter;
use crate::policy::{Filtered, Level, PackagePolicy, Suppressions};
use crate::project::{FilePath, Package, Scope, Skipped};
use crate::rules::{ItemSpec, Severity, Transport};

/// The audit of one package alone, and the suppression comments that it met.
pub fn audit<'w>(context: &Context<'w>, package: &'w Package) -> (Audit, Suppressions) {
    let dependencies =
        context.workspace.project.dependencies(package, &|name| context.catalog.is_sdk(package.language, name));
    let Loaded { sources, files_read, test_files_left_out, skipped, mut warnings } =
        Loader { workspace: &context.workspace, package, dependencies: &dependencies.found }.load();
    let has_gap = !skipped.is_empty() || !warnings.is_empty();
    warnings.extend(dependencies.warnings);
    let mut audit = Audit { files_read, test_files_left_out, skipped, warnings, ..Audit::default() };
    let is_whole = package.manifest_requested || package.files.iter().all(|file| file.requested);
    audit.coverage = coverage(context, package, &sources, &audit.skipped, is_whole);
    let mut suppressions = Suppressions::default();
    if sources.is_empty() {
        return (audit, suppressions);
    }
    for source in sources.iter().filter(|source| source.is_own) {
        suppressions.read_source(source, package.language, context.workspace.options.include_tests);
    }
    let declarations = dependencies.found.iter().filter_map(|dependency| Some(&dependency.location.as_ref()?.file));
    package.manifests.iter().chain(declarations).for_each(|manifest| suppressions.read_manifest(manifest));
    let analysis = Analysis::new(context, package, &sources, &dependencies.found);
    audit.reached.extend(&analysis.matches.reached);
    if analysis.verdict.roles.is_empty() {
        return (audit, suppressions);
    }
    let writer = Writer::new(&analysis);
    let mut guards = findings::guards(&analysis.program, &analysis.matches);
    let mut editor = edits::Editor::new(&analysis);
    let in_code = analysis.rule_hits().map(|hit| {
        let finding = editor.attach(writer.finding(hit, &mut guards), hit);
        let key = (finding.place.file.clone(), finding.place.bytes.start);
        audit.coverage.shapes.entry(key).or_insert_with(|| fingerprint::shape(hit.node));
        finding
    });
    let mut found: Vec<_> = in_code.chain(manifest_findings::findings(&analysis, &writer)).collect();
    found.sort_by(|a, b| a.position().cmp(&b.position()));
    found.dedup_by(|a, b| a.position() == b.position());
    audit.reached.extend(found.iter().map(|finding| finding.matcher));
    for Finding { place, .. } in &found {
        suppressions.read_other(&FilePath { shown: place.path.clone(), absolute: place.file.clone() });
    }
    let policy = context.policy.of(&package.root.absolute);
    let mut filtered = filter(found, &policy, &mut suppressions);
    // The checklist is about the whole package, and the findings about the paths that were asked for.
    audit.packages.push(report(&analysis, &writer, &filtered, &policy, has_gap));
    audit.warnings.extend(cut_short(&analysis).map(|reason| Skipped { path: package.root.shown.clone(), reason }));
    for findings in [&mut filtered.standing, &mut filtered.suppressed, &mut filtered.filtered] {
        findings
            .retain(|finding| context.workspace.file(&finding.place.file).map_or(is_whole, |(_, file)| file.requested));
    }
    audit.coverage.roots.insert(writer.package_id.clone(), package.root.absolute.clone());
    (audit.findings, audit.suppressed) = (filtered.standing, filtered.suppressed.len());
    audit.coverage.filtered = filtered.filtered;
    (audit, suppressions)
}

/// What a bound on the analysis may have cost.
fn cut_short(analysis: &Analysis) -> Option<String> {
    let rules: Vec<_> = analysis.matches.cut_short.iter().map(|rule| format!("`{rule}`")).collect();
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
    has_gap: bool,
) -> PackageReport {
    let Analysis { package, sdks, verdict, .. } = analysis;
    let catalog = analysis.context.catalog;
    let evidence = |spec: &ItemSpec| {
        let hits = spec.evidence.iter().flat_map(|signal| analysis.own_hits(signal));
        let signals = hits.map(|hit| writer.related(hit.node, Relation::Evidence, &writer.message(hit, "`{name}`")));
        signals.chain(deployment::in_tests(package, &spec.test_words)).take(MAX_EVIDENCE).collect()
    };
    let gap = |spec: &ItemSpec| {
        let mut rules = analysis.matches.cut_short.iter().filter_map(|rule| catalog.rule(rule));
        let was_cut_short = analysis.program.was_cut_short() || rules.any(|rule| rule.item == spec.id);
        let wording = &catalog.verdict;
        has_gap.then(|| wording.partly_read.clone()).or_else(|| was_cut_short.then(|| wording.partly_followed.clone()))
    };
    let own_files = || analysis.sources.iter().filter(|source| source.is_own).map(|source| &source.file.path.absolute);
    let is_off = |rule: &str| own_files().all(|file| policy.level(rule, file) == Level::Off);
    let has = |signal: &str| analysis.has(signal);
    let facts = Facts { verdict, filtered, policy, is_off: &is_off, has: &has, evidence: &evidence, gap: &gap };
    let mut transports = verdict.transports.clone();
    transports.extend(analysis.has("sse-transport").then_some(Transport::Sse));
    let upgrades = sdks.own().filter(|sdk| !sdk.faults().is_empty()).filter_map(|sdk| sdk.package.upgrade.as_deref());
    let mut first_step = verdict.first_step(&filtered.standing, &upgrades.collect::<Vec<_>>().join(" "), catalog);
    if first_step == catalog.verdict.nothing_to_do
        && let Some(account) = filtered.account(|finding| finding.severity <= Severity::Deprecated)
    {
        first_step = format!("Review what was set aside: {account}");
    }
    PackageReport {
        id: writer.package_id.clone(),
        name: package.name.clone(),
        language: package.language,
        path: package.root.shown.clone(),
        eras: verdict.roles.iter().map(|(&role, verdict)| (role, verdict.era)).collect(),
        transports: transports.into_iter().collect(),
        sdks: sdks.own().map(|sdk| sdk.report()).collect(),
        first_step,
        notes: verdict.notes(sdks, catalog),
        state: analysis.rule_hits().filter_map(|hit| writer.state(hit)).collect(),
        checklist: checklist::items(&facts, catalog),
    }
}
