//! Sends the probes of `rules/verify/checks.toml`, and compares each reply with the required one.

use serde_json::{Value, json};

use super::client::{Client, Stop};
use super::exchange::Exchange;
use super::pointer;
use super::request::{DISCOVER, METHOD_NOT_FOUND, Request, VERSION_HEADER, VERSION_KEY};
use super::spec::{Probe, SPEC};
use crate::model::{Problem, Transport};

/// Sends the probes that must open a connection, or else all the others.
pub fn send(client: &mut Client, capabilities: &Value, first: bool) -> Result<(), Stop> {
    for check in SPEC.checks_on(client.server.transport()) {
        for probe in check.probes.iter().filter(|probe| probe.first == first) {
            let missing = probe.needs.as_ref().filter(|name| capabilities[name].is_null());
            if let Some(name) = missing {
                client.results.skip(&check.id, &format!("The server declares no {name}."));
                if !probe.if_known {
                    continue;
                }
            }
            if first {
                client.disconnect()?;
            } else if !client.is_connected() {
                // On stdio, an SDK takes a process's era from its first requests.
                client.exchange(request(&Probe::default(), capabilities))?;
            }
            let exchange = client.exchange(request(probe, capabilities))?;
            if missing.is_some() && exchange.code() == Some(METHOD_NOT_FOUND) {
                continue;
            }
            let detail = format!("{} got {}.", probe.what, exchange.outcome());
            let may_be_legacy = exchange.transport == Transport::Stdio && !exchange.is_breakdown();
            match (judge(probe, &exchange, &detail), probe.lenient_if_dual.as_ref().filter(|_| may_be_legacy)) {
                (Some(problem), Some(reason)) => client.results.add_unless_dual(&check.id, problem, reason),
                (Some(problem), None) => client.results.add(&check.id, problem),
                (None, _) => client.results.pass(&check.id, detail),
            }
        }
    }
    Ok(())
}

fn request(probe: &Probe, capabilities: &Value) -> Request {
    let method = probe.method.as_deref().or(SPEC.first_list(capabilities)).unwrap_or(DISCOVER);
    let mut request = Request::modern(method, json!(probe.params));
    if let Some(version) = &probe.version {
        request.body["params"]["_meta"][VERSION_KEY] = json!(version);
        request = request.with(VERSION_HEADER, version);
    }
    for omitted in &probe.omit {
        pointer::remove(&mut request.body["params"], omitted);
    }
    probe.headers.iter().fold(request, |request, (name, value)| request.with(name, value))
}

fn judge(probe: &Probe, exchange: &Exchange, got: &str) -> Option<Problem> {
    let has_reply = if probe.code.is_some() { exchange.code() == probe.code } else { exchange.result().is_some() };
    let has_status = probe.status.zip(exchange.status()).is_none_or(|(required, status)| required == status);
    if has_reply && has_status {
        let key = probe.data.iter().find(|key| exchange.message()["error"]["data"][key].is_null())?;
        return Some(exchange.failure(format!("{got} It lacks `data.{key}`.")));
    }
    Some(match &probe.lenient {
        Some(reason) if !exchange.is_breakdown() => exchange.note(format!("{got} {reason}")),
        _ => exchange.failure(got.to_owned()),
    })
}
