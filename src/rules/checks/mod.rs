//! The named checks: what a matcher cannot say as data. Their names and wording still come from `rules/`.

mod factory;
mod headers;
mod keyed;
mod process;
mod routes;
mod state;
mod wrappers;
mod writes;

pub use writes::write_at;

use super::conditions::Settled;
use super::search::Search;
use super::{Check, Hit, Matcher};

pub fn run<'a>(matcher: &'static Matcher, search: &Search<'_, 'a>, settled: &Settled<'a>) -> Vec<Hit<'a>> {
    let Some(check) = matcher.check else { return Vec::new() };
    let hits_of = |name: &str| settled.get(name).into_iter().flat_map(|hits| hits.values()).collect::<Vec<_>>();
    if !matcher.of.is_empty() && hits_of(&matcher.of).is_empty() {
        return Vec::new();
    }
    match check {
        Check::KeyedContainer => keyed::containers(matcher, search),
        Check::HoldingContainer => keyed::of_values(matcher, search),
        Check::ConnectedState => factory::connected_state(matcher, search, &hits_of(&matcher.of), &hits_of("handler")),
        Check::FactoryState => factory::state(matcher, search, &hits_of(&matcher.of), &hits_of("handler")),
        Check::ProcessState => process::state(matcher, search, &hits_of(&matcher.of)),
        Check::GetRoute => routes::for_get(matcher, search, &hits_of("get-method")),
        Check::HeaderList => headers::incomplete(matcher, search, &hits_of(&matcher.of)),
        Check::Wrapper => wrappers::calls(matcher, search, &hits_of(&matcher.name)),
        Check::Delegate => wrappers::delegates(matcher, search, &hits_of(&matcher.name)),
        Check::LegacySdk | Check::UnboundedSdk | Check::UnboundedLockedSdk | Check::DeploymentKeyword => Vec::new(),
    }
}
