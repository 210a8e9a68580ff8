//! The findings that stand outside source code: in manifests and in deployment files.

use super::analysis::Analysis;
use super::findings::Writer;
pub use super::location::place;
use super::sdks::UsedSdk;
use super::target_version::{self, Obstacle};
use super::{edits, legacy_leg};
use crate::analysis::Guards;
use crate::catalog::{Fact, FactKind};
use crate::model::{Finding, Generation, Place, Related, Relation, Suggestion};
use crate::project::{Dependency, StaleLock};

/// How many uses of the old API one finding lists.
const MAX_LEGACY_SYMBOLS: usize = 50;

pub fn findings<'a>(analysis: &Analysis<'_, 'a>, writer: &Writer<'_, 'a>, guards: &mut Guards<'_, 'a>) -> Vec<Finding> {
    let mut found = Vec::new();
    for sdk in analysis.sdks.own() {
        let mut faults = sdk.faults();
        if faults.is_empty() && sdk.generation != Generation::Legacy && refresh_advice(sdk).is_some() {
            faults.push(FactKind::Manifest.of("stale-lock"));
        }
        for fault in faults {
            let is_legacy = fault == FactKind::Manifest.of("legacy");
            let is_kept = is_legacy && legacy_leg::is_superseded(analysis, sdk, guards);
            let fault = match (is_kept, sdk.import) {
                (true, Some(_)) => FactKind::Manifest.of("legacy-beside-modern"),
                (true, None) => FactKind::Manifest.of("legacy-and-unused"),
                (false, None) if is_legacy => FactKind::Manifest.of("legacy-and-unread"),
                (false, _) => fault,
            };
            let Some(mut finding) = of_sdk(analysis, writer, sdk, fault) else { continue };
            if is_kept && let Some(entry) = legacy_leg::modern_entry_point(analysis, sdk) {
                finding.related.push(writer.related(entry, Relation::Twin, "the modern path"));
            }
            found.push(finding);
        }
    }
    found.extend(analysis.sdks.own().find_map(|sdk| old_runtime(analysis, writer, sdk)));
    if let Some(case) = analysis.context.catalog.case_for(Fact::AFFINITY)
        && ["http", "sse"].iter().any(|transport| analysis.own_hits(FactKind::Serves.of(transport)).next().is_some())
    {
        let keywords = analysis.context.deployment_keywords().iter();
        for keyword in keywords.filter(|keyword| keyword.place.file.starts_with(&analysis.package.repository)) {
            let finding = writer.plain(case, None, keyword.place.clone(), keyword.text.to_lowercase());
            found.push(Finding { message: finding.message.replace("{name}", &keyword.text), ..finding });
        }
    }
    found
}

/// `"node": ">=18"` beside an SDK that needs Node 20.
fn old_runtime(analysis: &Analysis, writer: &Writer, sdk: &UsedSdk) -> Option<Finding> {
    let Obstacle { place, reason, .. } = target_version::old_runtime(analysis, sdk)?;
    let case = analysis.context.catalog.case_for(FactKind::Manifest.of("old-runtime"))?;
    let plain = writer.plain(case, Some(sdk.id), place?, "runtime".to_owned());
    let suggestion =
        Suggestion { summary: analysis.context.catalog.plan.raise_runtime.clone(), ..Suggestion::default() };
    Some(Finding {
        message: plain.message.replace("{name}", sdk.name()).replace("{reason}", &reason),
        suggestion,
        ..plain
    })
}

/// At the line of the package's own manifest, or else at the first import.
pub fn of_sdk<'a>(
    analysis: &Analysis<'_, 'a>,
    writer: &Writer<'_, 'a>,
    sdk: &UsedSdk<'_, 'a>,
    fault: Fact,
) -> Option<Finding> {
    let in_manifest = sdk.dependency.and_then(|dependency| place(dependency.location.as_ref()?));
    let (in_manifest, in_sibling) = if sdk.is_declared_by_sibling { (None, in_manifest) } else { (in_manifest, None) };
    let at = in_manifest.or_else(|| sdk.import.map(|import| writer.place(import)))?;
    let case = analysis.context.catalog.case_for(fault)?;
    // A workspace's root may bear the name of a member, and must not take over the fingerprint of that one's finding.
    let anchor = format!("{}{}", sdk.package.name, if sdk.is_inherited { " inherited" } else { "" });
    let mut finding = writer.plain(case, Some(sdk.id), at, anchor);
    let (advises, refreshes) = (finding.message.contains("{upgrade}"), finding.message.contains("{refresh}"));
    finding.message = finding
        .message
        .replace("{name}", sdk.name())
        .replace("{version}", sdk.package.modern_from.as_deref().unwrap_or_default())
        .replace("{base}", sdk.package.base().map_or("", String::as_str))
        .replace("{refresh}", &refresh_advice(sdk).unwrap_or_default())
        .replace("{upgrade}", &advice(analysis, sdk))
        .trim_end()
        .to_owned();
    // The rule's example of an upgrade would mislead: the manifest is right.
    if let Some(summary) = refresh_advice(sdk).filter(|_| refreshes) {
        finding.suggestion = Suggestion { summary, ..Suggestion::default() };
    }
    finding.related.extend(legacy_symbols(analysis, writer, sdk));
    if let Some(place) = in_sibling {
        let label = "the package gets the SDK through this dependency".to_owned();
        finding.related.push(Related { place, label, kind: Relation::Evidence });
    }
    if advises {
        finding.related.extend(obstacles(analysis, sdk));
    }
    finding.edits.extend(edits::cap(case, sdk, analysis));
    Some(finding)
}

/// What to do about a legacy SDK in this package: the range to require, and whatever stands in its way.
pub fn advice(analysis: &Analysis, sdk: &UsedSdk) -> String {
    if sdk.is_held_by_stale_lock() {
        return refresh_advice(sdk).unwrap_or_default();
    }
    let is_written_for_modern =
        sdk.legacy_symbols.is_empty() && analysis.own_hits(Fact::MODERN_SYMBOL).any(|hit| hit.package == Some(sdk.id));
    let mut sentences = Vec::new();
    match (target_version::find(analysis, sdk), sdk.package.upgrade.as_deref()) {
        (None, upgrade) => sentences.extend(upgrade.map(str::to_owned)),
        (Some(target), upgrade) => {
            // A prerelease may have the new API and the old protocol, and then no code needs to change.
            let is_prerelease = is_written_for_modern && sdk.package.base().is_none();
            let upgrade = upgrade.filter(|_| !is_prerelease).unwrap_or("Upgrade it to `{range}`.");
            // With `openai-agents>=0.20` and `mcp<2`, only the second must change.
            let own = sdk.dependency.zip(sdk.package.modern_from.as_ref());
            let is_new_enough = own.and_then(|(dependency, from)| dependency.is_at_least(from)) == Some(true);
            if !is_new_enough || sdk.package.decided_by.is_none() || target.blockers.is_empty() {
                sentences.push(upgrade.replace("{range}", &target.range));
            }
            sentences.extend(target.obstacles().map(|obstacle| obstacle.reason.clone()));
            sentences.extend(target.runtime_note);
        }
    }
    if let Some(limit) = other_limit(sdk) {
        let name = limit.file.file_name().unwrap_or_default().to_string_lossy();
        sentences.push(format!("Line {} of `{name}` holds it back, so change that.", limit.line));
    }
    sentences.extend(refresh_advice(sdk));
    sentences.join(" ")
}

fn refresh_advice(sdk: &UsedSdk) -> Option<String> {
    stale_lock_advice(sdk.dependency.filter(|_| !sdk.is_declared_by_sibling)?)
}

pub fn stale_lock_advice(dependency: &Dependency) -> Option<String> {
    let StaleLock { file, command } = dependency.stale_lock.as_ref()?;
    let name = file.absolute.file_name()?.to_string_lossy();
    let fault = match &dependency.locked {
        Some(version) => format!("has {version}, which does not satisfy the manifest"),
        None => "lacks this package".to_owned(),
    };
    Some(format!("`{name}` is stale: it {fault}. Run `{command}`."))
}

/// An entry beside the SDK's own requirement that keeps it old, as in a constraints file.
fn other_limit(sdk: &UsedSdk) -> Option<Place> {
    place(sdk.dependency?.held_below_by(sdk.package.modern_from.as_ref()?)?)
}

/// The other entries of the manifests that must change with this one, or that limit its upgrade.
fn obstacles(analysis: &Analysis, sdk: &UsedSdk) -> Vec<Related> {
    let evidence = |place, label| Related { place, label, kind: Relation::Evidence };
    let mut related = Vec::new();
    if let Some(place) = other_limit(sdk) {
        related.push(evidence(place, "this holds the version back".to_owned()));
    }
    for Obstacle { place, reason, .. } in target_version::find(analysis, sdk).iter().flat_map(|it| it.obstacles()) {
        related.extend(place.clone().map(|place| evidence(place, reason.clone())));
    }
    related
}

/// What the upgrade will break, in the order of the files. A sibling's uses stand in where the package has none.
fn legacy_symbols<'a>(analysis: &Analysis<'_, 'a>, writer: &Writer<'_, 'a>, sdk: &UsedSdk<'_, 'a>) -> Vec<Related> {
    let mut symbols: Vec<_> = sdk.legacy_symbols.iter().filter(|&&node| analysis.member.owns(node)).collect();
    if symbols.is_empty() {
        symbols.extend(sdk.legacy_symbols.first());
    }
    let label = "only the old versions have this";
    let mut related: Vec<_> =
        symbols.into_iter().map(|&node| writer.related(node, Relation::Evidence, label)).collect();
    related.sort_by(|a, b| (&a.place.path, a.place.bytes.start).cmp(&(&b.place.path, b.place.bytes.start)));
    related.dedup_by(|a, b| a.place.path == b.place.path && a.place.bytes.start == b.place.bytes.start);
    related.truncate(MAX_LEGACY_SYMBOLS);
    related
}
