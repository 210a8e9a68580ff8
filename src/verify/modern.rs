//! Meets a server as a 2026-07-28 client: discovery, the lists, a subscription and the probes.

use std::collections::BTreeSet;

use serde_json::{Value, json};

use super::client::{Client, Stop};
use super::exchange::Exchange;
use super::lists::{self, Listing};
use super::peer::Peer;
use super::probes;
use super::request::{Awaits, DISCOVER, Request};
use super::spec::SPEC;
use crate::model::{CheckStatus, Era, Observation, TARGET};

/// Fills `seen` if the server speaks 2026-07-28. Returns the exchange of discovery, or the one that was forbidden.
pub fn open(client: &mut Client, seen: &mut Observation) -> Result<Exchange, Stop> {
    let peer = Peer::new(Era::Modern);
    let discovery = peer.ask(client, DISCOVER, json!({}))?;
    let Some(result) = discovery.result().filter(|result| flaw(result).is_none()) else { return Ok(discovery) };
    *seen = Observation {
        protocol_version: Some(TARGET.to_owned()),
        server_info: result["_meta"]["io.modelcontextprotocol/serverInfo"].clone(),
        instructions: result["instructions"].clone(),
        capabilities: result["capabilities"].clone(),
        ..Observation::default()
    };
    client.results.pass("discovery", format!("It supports {}.", result["supportedVersions"]));
    if !seen.server_info["name"].is_string() {
        let detail = "The result does not name the server in `_meta`, as `io.modelcontextprotocol/serverInfo`.";
        client.results.add("discovery", discovery.note(detail.to_owned()));
    }
    lists::check_cacheable(&mut client.results, &discovery, result);
    Ok(lists::read_all(client, &peer, seen)?.unwrap_or(discovery))
}

fn flaw(result: &Value) -> Option<&'static str> {
    if !result["supportedVersions"].as_array().is_some_and(|versions| versions.iter().any(|it| it == TARGET)) {
        Some("has no 2026-07-28 in `supportedVersions`")
    } else if !result["capabilities"].is_object() {
        Some("has no `capabilities`")
    } else {
        None
    }
}

/// Why an exchange that `open` returned does not let a client in.
pub fn why_not(opening: &Exchange) -> String {
    match opening.result().and_then(flaw) {
        Some(flaw) => format!("The result of `{DISCOVER}` {flaw}."),
        None => opening.sentence(),
    }
}

/// Ends on a second connection, which is left open for the calls.
pub fn examine(client: &mut Client, seen: &Observation) -> Result<(), Stop> {
    listen(client, &seen.capabilities)?;
    probes::send(client, &seen.capabilities, false)?;
    probes::send(client, &seen.capabilities, true)?;
    list_again(client, seen)
}

fn listen(client: &mut Client, capabilities: &Value) -> Result<(), Stop> {
    let promises = |capability: &Value| capability["listChanged"] == true || capability["subscribe"] == true;
    let changing: Vec<_> = SPEC.lists.iter().filter(|list| promises(&capabilities[&list.capability])).collect();
    if changing.is_empty() {
        client.results.skip("listen", "The server declares neither `listChanged` nor `subscribe`.");
        return Ok(());
    }
    let mut wanted = json!({});
    for list in changing {
        wanted[format!("{}ListChanged", list.capability)] = json!(true);
    }
    let request = Request::modern("subscriptions/listen", json!({ "notifications": wanted }));
    let exchange = client.exchange(Request { awaits: Awaits::Subscription, ..request })?;
    let first = exchange.message();
    let id = &first["params"]["_meta"]["io.modelcontextprotocol/subscriptionId"];
    if first["method"] != "notifications/subscriptions/acknowledged" {
        client.results.add("listen", exchange.failure(format!("{} It was not acknowledged.", exchange.sentence())));
    } else if *id != exchange.request.body["id"] {
        let detail = "The acknowledgement does not have the request's id as its `subscriptionId`.";
        client.results.add("listen", exchange.failure(detail.to_owned()));
    }
    client.results.pass("listen", "The first message was the acknowledgement.");
    if first["method"].is_string() { client.cancel(&exchange) } else { Ok(()) }
}

/// No discovery has succeeded on this connection: a client may skip it.
fn list_again(client: &mut Client, seen: &Observation) -> Result<(), Stop> {
    let tools = SPEC.tools();
    let Some(first) = seen.lists.get(&tools.field).filter(|_| tools.is_declared(&seen.capabilities)) else {
        client.results.skip("stable-lists", "No list of tools was read.");
        return Ok(());
    };
    let names = |entries: &[Value]| entries.iter().map(|entry| tools.name(entry).to_owned()).collect::<Vec<_>>();
    let problem = match lists::read(client, &Peer::new(Era::Modern), tools)? {
        Listing::Forbidden(exchange) => exchange.failure(exchange.sentence()),
        Listing::Failed(mut problem) => {
            problem.detail.push_str(" That was on a second connection, without a discovery before it.");
            problem
        }
        Listing::Read(second) => {
            let (first, second) = (names(first), names(&second));
            let sets = [&first, &second].map(|names| names.iter().collect::<BTreeSet<_>>());
            let odd: Vec<_> = sets[0].symmetric_difference(&sets[1]).map(|name| format!("`{name}`")).collect();
            let (status, detail) = match odd.is_empty() {
                true if first == second => {
                    client.results.pass("stable-lists", "The same tools came, in the same order.");
                    return Ok(());
                }
                true => {
                    (CheckStatus::Note, "The same tools came in another order, which defeats prompt caches.".to_owned())
                }
                false => (CheckStatus::Fail, format!("Only one of two connections was offered {}.", odd.join(", "))),
            };
            super::results::problem(status, detail)
        }
    };
    client.results.add("stable-lists", problem);
    Ok(())
}
