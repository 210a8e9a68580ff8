//! Tells an old SDK that is kept beside a modern one from an old SDK that keeps peers out.
//!
//! A server may give SDK 1 the requests that `isLegacyRequest` picks out, and SDK 2 the rest. It may also keep SDK 1 only
//! for its OAuth helpers or types. Neither stands in the way of a 2026-07-28 peer. Nor does an old `rmcp` that
//! offers the same server again: see `old_copy`.

use super::analysis::Analysis;
use super::sdks::UsedSdk;
use crate::analysis::Guards;
use crate::catalog::FactKind;
use crate::facts::Hit;
use crate::model::{Era, Generation, Role};
use crate::syntax::Node;

/// Whether no 2026-07-28 peer meets a legacy SDK, because other code does its job.
pub fn is_superseded<'a>(analysis: &Analysis<'_, 'a>, sdk: &UsedSdk, guards: &mut Guards<'_, 'a>) -> bool {
    let has_modern_sdk = analysis.sdks.own().any(|other| other.generation == Generation::Modern);
    // Hand-written legacy code has findings of its own, and no upgrade of an unused SDK would fix them.
    let is_unused = sdk.import.is_none() && (has_modern_sdk || analysis.verdict.any_era(&[Era::Legacy]));
    (is_unused || analysis.verdict.any_era(&[Era::Dual, Era::Modern]))
        && analysis.verdict.roles.iter().all(|(&role, verdict)| {
            let starts = starts(analysis, sdk, role);
            match verdict.era {
                Era::Dual | Era::Modern => starts
                    .into_iter()
                    .all(|start| guards.of(start).or_else(|| analysis.old_copy_leg.around(start)).is_some()),
                Era::Legacy | Era::Unknown => starts.is_empty() && !verdict.packages.contains(&sdk.id),
            }
        })
}

/// The first place that starts a server or a client for 2026-07-28.
pub fn modern_entry_point<'a>(analysis: &Analysis<'_, 'a>, old: &UsedSdk) -> Option<Node<'a>> {
    let mut hits =
        [Era::Dual, Era::Modern].into_iter().flat_map(|era| analysis.own_hits(FactKind::EntryPoint.of(era.id())));
    hits.find(|hit| hit.package != Some(old.id)).map(|hit| hit.node)
}

/// The places that put an SDK to work in a role. A server may be built anywhere if each `connect` is guarded, so its
/// constructor counts only where no entry point is known.
fn starts<'a>(analysis: &Analysis<'_, 'a>, sdk: &UsedSdk, role: Role) -> Vec<Node<'a>> {
    let seen = |fact| analysis.store.hits(fact).filter(|hit| analysis.member.sees(hit.node));
    let is_of_sdk = |hit: &&Hit| hit.package == Some(sdk.id);
    let entries = |era: Era| seen(FactKind::EntryPoint.of(era.id())).filter(move |hit| hit.role == Some(role));
    let built: Vec<_> = seen(FactKind::Plays.of(role.id())).filter(is_of_sdk).filter(|hit| builds(hit)).collect();
    let mut starts: Vec<_> =
        [Era::Legacy, Era::Dual, Era::Modern].into_iter().flat_map(entries).filter(is_of_sdk).collect();
    if starts.is_empty() {
        starts.extend(&built);
    }
    // Another SDK's entry point may be given the old server: `createMcpHandler(() => new OldServer())`.
    if !built.is_empty() {
        starts.extend(entries(Era::Legacy));
    }
    starts.into_iter().map(|hit| hit.node).collect()
}

/// True of `new McpServer()`, and false of the annotation `server: McpServer` and of `server.registerTool()`.
pub fn builds(hit: &Hit) -> bool {
    let is_method_call = hit.node.receiver().is_some() && hit.name().starts_with(char::is_lowercase);
    !hit.node.is_in_type() && !is_method_call
}
