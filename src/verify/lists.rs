//! Reads a server's lists page by page, and checks the fields that 2026-07-28 adds to results.

use std::collections::BTreeSet;

use serde_json::{Value, json};

use super::client::{Client, Stop};
use super::exchange::Exchange;
use super::limits::{MIB, PAGES, STREAM_BYTES};
use super::peer::Peer;
use super::request::METHOD_NOT_FOUND;
use super::results::Results;
use super::spec::{ListSpec, SPEC};
use crate::model::wording::count;
use crate::model::{Era, Observation, Problem};

pub enum Listing {
    Read(Vec<Value>),
    Failed(Problem),
    /// The server wants other credentials.
    Forbidden(Box<Exchange>),
}

fn check_id(peer: &Peer) -> &'static str {
    if peer.era == Era::Modern { "lists" } else { "fallback" }
}

pub fn read(client: &mut Client, peer: &Peer, list: &ListSpec) -> Result<Listing, Stop> {
    let (method, mut entries, mut size) = (&list.method, Vec::new(), 0);
    let (mut params, mut cursors, mut scope) = (json!({}), BTreeSet::new(), None);
    loop {
        let page = peer.ask(client, method, params)?;
        let failed = |detail: String| Ok(Listing::Failed(page.failure(detail)));
        let Some(result) = page.result() else {
            return match page.code() {
                Some(METHOD_NOT_FOUND) if list.optional => Ok(Listing::Read(entries)),
                _ if page.is_forbidden() => Ok(Listing::Forbidden(Box::new(page))),
                _ => failed(page.sentence()),
            };
        };
        if peer.era == Era::Modern {
            check_cacheable(&mut client.results, &page, result);
            if *scope.get_or_insert_with(|| result["cacheScope"].clone()) != result["cacheScope"] {
                let detail = format!("The pages of `{method}` differ in `cacheScope`.");
                client.results.add("result-fields", page.failure(detail));
            }
        }
        let Some(more) = result[&list.field].as_array() else {
            return failed(format!("The result of `{method}` has no array `{}`.", list.field));
        };
        if more.iter().any(|entry| !entry[&list.key].is_string()) {
            return failed(format!("A {} of `{method}` has no `{}`.", list.noun, list.key));
        }
        let lacking = more.iter().find_map(|entry| Some((entry, list.requires.iter().find(|it| entry[it].is_null())?)));
        if let Some((entry, field)) = lacking {
            let detail =
                format!("The {} `{}` has no `{field}`, so clients reject the list.", list.noun, list.name(entry));
            client.results.add(check_id(peer), page.failure(detail));
        }
        // An empty cursor is a cursor. Old servers that meant "no more" by it have now sent a page again.
        if peer.era == Era::Legacy && result["nextCursor"] == "" && cursors.contains("") {
            return Ok(Listing::Read(entries));
        }
        entries.extend_from_slice(more);
        size += page.size;
        let Some(cursor) = result["nextCursor"].as_str() else { return Ok(Listing::Read(entries)) };
        if !cursors.insert(cursor.to_owned()) {
            return failed(format!("The pages of `{method}` never end: a cursor came twice."));
        }
        if cursors.len() >= PAGES || size > STREAM_BYTES {
            // As costly as a timeout, so it counts as one.
            client.lost_replies += 1;
            return failed(format!("`{method}` is over the limit of {PAGES} pages or {} MiB.", STREAM_BYTES / MIB));
        }
        params = json!({ "cursor": cursor });
    }
}

/// Reads every declared list into `seen`. Returns the exchange that was forbidden, if one was.
pub fn read_all(client: &mut Client, peer: &Peer, seen: &mut Observation) -> Result<Option<Exchange>, Stop> {
    let (id, mut counts) = (check_id(peer), Vec::new());
    for list in &SPEC.lists {
        // A lost reply has taken a legacy session with it.
        if !client.is_connected() && peer.era == Era::Legacy {
            break;
        }
        let is_declared = list.is_declared(&seen.capabilities);
        match if is_declared { read(client, peer, list)? } else { Listing::Read(Vec::new()) } {
            Listing::Read(entries) => {
                if !entries.is_empty() {
                    counts.push(count(entries.len(), &list.noun));
                }
                seen.lists.insert(list.field.clone(), entries);
            }
            Listing::Failed(problem) => client.results.add(id, problem),
            Listing::Forbidden(exchange) => return Ok(Some(*exchange)),
        }
    }
    let listed = if counts.is_empty() { "nothing".to_owned() } else { counts.join(", ") };
    client.results.pass(id, format!("It offers {listed}."));
    Ok(None)
}

/// For the result of discovery or of a list.
pub fn check_cacheable(results: &mut Results, exchange: &Exchange, result: &Value) {
    let fields = [
        ("resultType", result["resultType"] == "complete"),
        ("ttlMs", result["ttlMs"].as_f64().is_some_and(|ttl| ttl >= 0.0 && ttl.fract() == 0.0)),
        ("cacheScope", result["cacheScope"] == "public" || result["cacheScope"] == "private"),
    ];
    let wrong = fields.iter().filter(|(_, is_right)| !is_right).map(|(name, _)| match result.get(name) {
        Some(value) => format!("has `{name}: {value}`"),
        None => format!("lacks `{name}`"),
    });
    let wrong: Vec<_> = wrong.collect();
    results.pass("result-fields", "Every result has them.");
    if !wrong.is_empty() {
        let detail = format!("The result of `{}` {}.", exchange.request.method(), wrong.join(" and "));
        results.add("result-fields", exchange.failure(detail));
    }
}
