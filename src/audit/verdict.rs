//! Concludes a package's roles, transports and eras from its facts.

use std::collections::{BTreeMap, BTreeSet};

use super::sdks::Sdks;
use super::usage::Usage;
use crate::catalog::{Catalog, Fact, FactKind, PackageId};
use crate::facts::{Hit, Store, Versions};
use crate::load::Member;
use crate::model::{Confidence, Era, Generation, Role, Severity, Transport};
use crate::model::{Finding, FirstStep, FirstStepKind};

#[derive(Debug)]
pub struct RoleVerdict {
    pub era: Era,
    /// The SDK packages that play the role. Empty if it is hand-written.
    pub packages: Vec<PackageId>,
}

#[derive(Debug, Default)]
pub struct Verdict {
    pub roles: BTreeMap<Role, RoleVerdict>,
    pub transports: BTreeSet<Transport>,
}

/// `serves http` for a server, and `opens http` for a client.
pub fn transport_fact(role: Role, transport: Transport) -> Fact {
    match role {
        Role::Server => FactKind::Serves.of(transport.id()),
        Role::Client => FactKind::Opens.of(transport.id()),
    }
}

fn joined(eras: impl IntoIterator<Item = Era>) -> Era {
    eras.into_iter().fold(Era::Unknown, |sum, era| match (sum, era) {
        (Era::Unknown, one) | (one, Era::Unknown) => one,
        _ if sum == era => sum,
        _ => Era::Dual,
    })
}

impl Verdict {
    /// From the member's own code, and from the code of its siblings that it runs.
    pub fn new<'a>(store: &Store<'a>, sdks: &Sdks, member: &Member, usage: &Usage<'a>) -> Self {
        let is_run = |node| member.owns(node) || usage.covers(node);
        let untried: Vec<_> = store.hits(Fact::MISSED_FALLBACK).flat_map(|hit| &hit.further).copied().collect();
        let mut verdict = Self::default();
        for role in [Role::Server, Role::Client] {
            let run = |fact| store.hits(fact).filter(|hit| is_run(hit.node)).collect::<Vec<_>>();
            let mut signs = run(FactKind::Plays.of(role.id()));
            // A hand-written server stays one, even if it also starts a sibling's.
            if signs.iter().any(|hit| member.owns(hit.node)) {
                signs.retain(|hit| member.owns(hit.node));
            }
            // A guess may stand for a role, but never outweighs an SDK that is seen to play it.
            let surest = signs.iter().map(|hit| hit.confidence).min().unwrap_or(Confidence::High);
            signs.retain(|hit| hit.confidence == surest);
            let packages: Vec<_> =
                signs.iter().filter_map(|hit| hit.package).collect::<BTreeSet<_>>().into_iter().collect();
            let eras = [Era::Legacy, Era::Modern, Era::Dual];
            let entries = eras
                .into_iter()
                .flat_map(|era| run(FactKind::EntryPoint.of(era.id())).into_iter().map(move |hit| (hit, era)));
            let entries: Vec<_> =
                entries.filter(|(hit, _)| hit.role == Some(role) && !untried.contains(&hit.node)).collect();
            if !signs.is_empty() {
                verdict.roles.insert(role, RoleVerdict { era: era_of(role, &packages, &entries, sdks), packages });
            }
        }
        for transport in [Transport::Stdio, Transport::Http, Transport::Sse] {
            let mut signs = verdict.roles.keys().flat_map(|&role| store.hits(transport_fact(role, transport)));
            verdict.transports.extend(signs.any(|hit| is_run(hit.node)).then_some(transport));
        }
        verdict
    }

    /// Gives a role to a package that has findings or an SDK, but starts neither a server nor a client. If its findings
    /// show no role, it is a server unless all of its SDKs are for clients.
    pub fn assume(&mut self, role: Option<Role>, mut packages: Vec<PackageId>, sdks: &Sdks) {
        if packages.iter().any(|&id| !sdks.is_only_declared(id)) {
            packages.retain(|&id| !sdks.is_only_declared(id));
        }
        let is_for_clients = |&id: &PackageId| Catalog::builtin().package(id).only_for == Some(Role::Client);
        let is_client = !packages.is_empty() && packages.iter().all(is_for_clients);
        let role = role.unwrap_or(if is_client { Role::Client } else { Role::Server });
        self.roles.insert(role, RoleVerdict { era: era_of(role, &packages, &[], sdks), packages });
    }

    /// What conditions may ask for: `dual-server`, `hand-written-client`, `modern-sdk`.
    pub fn facts(&self, sdks: &Sdks) -> Vec<Fact> {
        let of_role = |(role, verdict): (&Role, &RoleVerdict)| {
            let author = if verdict.packages.is_empty() { "hand-written" } else { "sdk" };
            [verdict.era.id(), author].map(|quality| format!("{quality}-{}", role.id()))
        };
        let is_modern = sdks.imported.iter().any(|sdk| sdk.generation == Generation::Modern);
        let mut names: Vec<_> = self.roles.iter().flat_map(of_role).collect();
        if is_modern {
            names.push("modern-sdk".to_owned());
        }
        let known = FactKind::Package.subjects().unwrap_or_default().iter();
        known.filter(|known| names.iter().any(|name| name == *known)).map(|name| FactKind::Package.of(name)).collect()
    }

    pub fn any_era(&self, eras: &[Era]) -> bool {
        self.roles.values().any(|role| eras.contains(&role.era))
    }

    pub fn notes(&self, sdks: &Sdks, catalog: &Catalog) -> Vec<String> {
        let (wording, mut notes) = (&catalog.verdict, Vec::new());
        let is_played = |id| self.roles.values().any(|role| role.packages.contains(&id));
        for sdk in sdks.own().filter(|sdk| sdk.holder.is_none_or(|wrapper| !wrapper.is_judged)) {
            let note = match (sdk.generation, &sdk.package.modern_from) {
                (Generation::Legacy, _) if sdk.import.is_none() && !is_played(sdk.id) => None,
                (Generation::Legacy, _) if sdk.package.upgrade.is_some() => {
                    catalog.sdks[sdk.package.sdk].legacy_note.clone()
                }
                (Generation::Unknown, _) if sdk.package.era_unknown.is_some() => sdk.package.era_unknown.clone(),
                (Generation::Unknown, Some(version)) if sdk.package.upgrade.is_some() => {
                    let text = if sdk.is_unreleased() { &wording.unreleased_version } else { &wording.unknown_version };
                    let decider = sdk
                        .package
                        .decided_by
                        .as_ref()
                        .and_then(|name| catalog.packages.iter().find(|it| it.name == *name));
                    let version = decider.and_then(|decider| decider.modern_from.as_ref()).unwrap_or(version);
                    Some(text.replace("{name}", &decider.unwrap_or(sdk.package).name).replace("{version}", version))
                }
                _ => None,
            };
            notes.extend(note.filter(|note| !notes.contains(note)));
        }
        for (role, verdict) in self.roles.iter().filter(|(_, verdict)| verdict.era == Era::Unknown) {
            if verdict.packages.iter().all(|&package| sdks.generation(package) == Generation::Modern) {
                notes.push(wording.no_entry_point.replace("{role}", role.id()));
            }
        }
        notes
    }
}

/// What to do first in a package whose eras are known and that has no breaking finding.
pub fn step_after_era<'f>(findings: impl Iterator<Item = &'f Finding>, catalog: &Catalog) -> FirstStep {
    let open = findings.filter(|finding| finding.is_unreplaced || finding.severity == Severity::Deprecated);
    let wording = &catalog.verdict;
    let Some(first) = open.min_by_key(|finding| (!finding.is_unreplaced, &finding.item)) else {
        return FirstStepKind::Nothing.with_text(&wording.nothing_to_do);
    };
    let (kind, text) = match first.is_unreplaced {
        true => (FirstStepKind::Work, &wording.only_unreplaced),
        false => (FirstStepKind::Deprecated, &wording.only_deprecated),
    };
    kind.with_text(text.replace("{item}", &first.item).replace("{rule}", &first.rule))
}

fn era_of(role: Role, packages: &[PackageId], entries: &[(&Hit, Era)], sdks: &Sdks) -> Era {
    if packages.is_empty() {
        return joined(entries.iter().filter(|(hit, _)| hit.package.is_none()).map(|&(_, era)| era));
    }
    let has = |generation| packages.iter().any(|&package| sdks.generation(package) == generation);
    let by_entry = entries.iter().filter_map(|&(hit, era)| match sdks.generation(hit.package?) {
        Generation::Modern => Some(era),
        Generation::Legacy => Some(Era::Legacy),
        // What speaks only legacy on a modern SDK does so on any.
        Generation::Unknown => Some(era).filter(|&era| era == Era::Legacy),
    });
    let by_entry = joined(by_entry);
    let is_open = entries.iter().any(|&(hit, era)| {
        era != Era::Legacy && hit.package.is_some_and(|it| sdks.generation(it) == Generation::Unknown)
    });
    let era = match by_entry {
        Era::Legacy if is_open && !has(Generation::Legacy) => Era::Unknown,
        Era::Unknown if has(Generation::Legacy) => Era::Legacy,
        era => era,
    };
    // A client may shake hands through its SDK and write its 2026-07-28 requests by hand. A server on an old SDK has
    // refused such a request before any code of its own sees it.
    let is_modern_by_hand = entries.iter().any(|&(hit, era)| hit.package.is_none() && era == Era::Modern);
    let may_bypass_sdk = role == Role::Client || !has(Generation::Legacy);
    if era == Era::Legacy && is_modern_by_hand && may_bypass_sdk { Era::Dual } else { era }
}
