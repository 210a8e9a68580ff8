//! The messages that are sent, written by hand: an SDK would hide the faults that are looked for.

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use serde_json::{Value, json};
use url::Url;

use super::spec::SPEC;
use crate::model::TARGET;

pub const DISCOVER: &str = "server/discover";
pub const VERSION_KEY: &str = "io.modelcontextprotocol/protocolVersion";
pub const CAPABILITIES_KEY: &str = "io.modelcontextprotocol/clientCapabilities";
pub const VERSION_HEADER: &str = "MCP-Protocol-Version";
pub const SESSION_HEADER: &str = "Mcp-Session-Id";
pub const METHOD_NOT_FOUND: i64 = -32601;

/// What ends the wait after a message is sent.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Awaits {
    Reply,
    /// The first notification of a subscription, or else the reply.
    Subscription,
    /// The status and headers on HTTP, and nothing on stdio.
    Status,
}

/// Which of the user's headers go with a request.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Credentials {
    Given,
    None,
    /// The same names with false values.
    Wrong,
}

#[derive(Clone, Debug)]
pub struct Request {
    /// Null for a request that is only HTTP. The client adds the id.
    pub body: Value,
    pub awaits: Awaits,
    pub verb: &'static str,
    /// Another place at the endpoint's origin.
    pub url: Option<Url>,
    pub headers: Vec<(String, String)>,
    pub credentials: Credentials,
}

fn client_info() -> Value {
    json!({ "name": env!("CARGO_PKG_NAME"), "version": env!("CARGO_PKG_VERSION") })
}

impl Request {
    pub fn bare(verb: &'static str) -> Self {
        let (awaits, credentials) = (Awaits::Status, Credentials::Given);
        Self { body: Value::Null, awaits, verb, url: None, headers: Vec::new(), credentials }
    }

    /// A notification, or the answer to a pushed request.
    pub fn one_way(mut body: Value) -> Self {
        body["jsonrpc"] = json!("2.0");
        Self { body, ..Self::bare("POST") }
    }

    /// `params` is an object.
    pub fn legacy(method: &str, params: Value) -> Self {
        Self { awaits: Awaits::Reply, ..Self::one_way(json!({ "method": method, "params": params })) }
    }

    pub fn initialize(capabilities: Value) -> Self {
        let version = &SPEC.legacy_version;
        let params = json!({ "protocolVersion": version, "capabilities": capabilities, "clientInfo": client_info() });
        Self::legacy("initialize", params)
    }

    pub fn modern(method: &str, mut params: Value) -> Self {
        let name = params["name"].as_str().or(params["uri"].as_str()).map(header_value);
        params["_meta"] =
            json!({ VERSION_KEY: TARGET, CAPABILITIES_KEY: {}, "io.modelcontextprotocol/clientInfo": client_info() });
        let request = Self::legacy(method, params).with(VERSION_HEADER, TARGET).with("Mcp-Method", method);
        request.with("Mcp-Name", &name.unwrap_or_default())
    }

    /// Sets a header. An empty value removes it.
    pub fn with(mut self, name: &str, value: &str) -> Self {
        self.headers.retain(|(earlier, _)| !earlier.eq_ignore_ascii_case(name));
        if !value.is_empty() {
            self.headers.push((name.to_owned(), value.to_owned()));
        }
        self
    }

    pub fn method(&self) -> &str {
        self.body["method"].as_str().unwrap_or(self.verb)
    }

    pub fn is_modern(&self) -> bool {
        self.body["params"]["_meta"][VERSION_KEY] == TARGET
    }

    /// The HTTP side, as a report shows it: `POST (Mcp-Method: tools/list)`. The user's headers are not among these.
    pub fn envelope(&self) -> String {
        let mut parts: Vec<_> = self.headers.iter().map(|(name, value)| format!("{name}: {value}")).collect();
        match self.credentials {
            Credentials::Given => {}
            Credentials::None => parts.push("no credentials".to_owned()),
            Credentials::Wrong => parts.push("wrong credentials".to_owned()),
        }
        let path = self.url.as_ref().map(|url| format!(" {}", url.path())).unwrap_or_default();
        let parts = if parts.is_empty() { String::new() } else { format!(" ({})", parts.join(", ")) };
        format!("{}{path}{parts}", self.verb)
    }
}

/// A value as `Mcp-Name` and `Mcp-Param-*` carry it: `größe` becomes `=?base64?Z3LDtsOfZQ==?=`.
pub fn header_value(text: &str) -> String {
    let is_plain = text.bytes().all(|byte| matches!(byte, b' '..=b'~')) && text.trim() == text;
    let looks_encoded = text.starts_with("=?base64?") && text.ends_with("?=");
    if is_plain && !looks_encoded { text.to_owned() } else { format!("=?base64?{}?=", STANDARD.encode(text)) }
}
