//! Meets a server as an old client: the handshake and the lists.

use serde_json::json;

use super::client::{Client, Stop};
use super::exchange::Exchange;
use super::lists;
use super::peer::{Peer, legacy_version};
use super::request::METHOD_NOT_FOUND;
use crate::model::{Era, Observation, Problem, TARGET};

const INTERNAL_ERROR: i64 = -32603;

/// Fills `seen` if the server shakes hands. Returns the exchange of `initialize`, or the one that was forbidden.
pub fn open(client: &mut Client, seen: &mut Observation) -> Result<Exchange, Stop> {
    let mut peer = Peer::new(Era::Legacy);
    let handshake = peer.shake_hands(client, json!({}))?;
    let mut forbidden = None;
    if let Some((version, result)) = legacy_version(&handshake).zip(handshake.result()) {
        *seen = Observation {
            protocol_version: Some(version.to_owned()),
            server_info: result["serverInfo"].clone(),
            instructions: result["instructions"].clone(),
            capabilities: result["capabilities"].clone(),
            ..Observation::default()
        };
        if !seen.capabilities.is_object() || !seen.server_info["name"].is_string() {
            let detail = "The result of `initialize` lacks `capabilities` or `serverInfo`, so old clients reject it.";
            client.results.add("fallback", handshake.failure(detail.to_owned()));
        }
        forbidden = lists::read_all(client, &peer, seen)?;
    }
    peer.leave(client)?;
    Ok(forbidden.unwrap_or(handshake))
}

/// For a server that speaks 2026-07-28 and did not shake hands: a note if it refused, and a failure if it is broken.
pub fn judge_refusal(handshake: &Exchange) -> Problem {
    let got = handshake.sentence();
    if let Some(result) = handshake.result() {
        let version = &result["protocolVersion"];
        return handshake
            .failure(format!("`initialize` answers with the version {version}, which no old client accepts."));
    }
    // A route that knows no `initialize` answers 404. A legacy route that lost its handler answers 200.
    if handshake.code() == Some(METHOD_NOT_FOUND) && handshake.status() == Some(200) {
        let cause =
            "The old route is there and no longer knows the handshake, as when a factory returns a shared server.";
        return handshake.failure(format!("{got} {cause}"));
    }
    if handshake.is_breakdown() || handshake.is_forbidden() || handshake.code() == Some(INTERNAL_ERROR) {
        return handshake.failure(got);
    }
    let names_versions = handshake.message()["error"].to_string().contains(TARGET);
    let hint = if names_versions { "" } else { " The error should name the versions that it supports." };
    handshake.note(format!("The server speaks only 2026-07-28, so no old client can connect. {got}{hint}"))
}
