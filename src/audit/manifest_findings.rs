//! The findings that stand outside source code: in manifests and in deployment files.

use super::analysis::Analysis;
use super::edits;
use super::findings::Writer;
use super::sdks::UsedSdk;
use crate::catalog::{Fact, FactKind};
use crate::model::{Finding, Lines, Place, Related, Relation};
use crate::project::{self, Location};

pub fn findings<'a>(analysis: &Analysis<'_, 'a>, writer: &Writer<'_, 'a>) -> Vec<Finding> {
    let faults = analysis.sdks.own().flat_map(|sdk| sdk.faults().into_iter().map(move |fault| (sdk, fault)));
    let mut found: Vec<_> = faults.filter_map(|(sdk, fault)| of_sdk(analysis, writer, sdk, fault)).collect();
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

pub fn place(location: &Location) -> Option<Place> {
    Some(Lines::new(&location.file, &project::read_text(&location.file).ok()?).place(location.range.clone()))
}

/// At the line of the package's own manifest, or else at the first import.
fn of_sdk<'a>(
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
    finding.message = finding
        .message
        .replace("{name}", &sdk.package.name)
        .replace("{version}", sdk.package.modern_from.as_deref().unwrap_or_default())
        .replace("{upgrade}", sdk.package.upgrade.as_deref().unwrap_or_default());
    let symbol =
        sdk.legacy_symbol.map(|symbol| writer.related(symbol, Relation::Evidence, "only the old versions have this"));
    finding.related.extend(symbol);
    if let Some(place) = in_sibling {
        let label = "the package gets the SDK through this dependency".to_owned();
        finding.related.push(Related { place, label, kind: Relation::Evidence });
    }
    finding.edits.extend(edits::cap(case, sdk, analysis));
    Some(finding)
}
