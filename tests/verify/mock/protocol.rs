//! The mock's JSON-RPC side, which both transports share.

use std::io;
use std::sync::atomic::{AtomicBool, Ordering};

use serde_json::{Value, json};

use super::Fault::*;
use super::flood;
use super::tools::{self, Carts};
use super::{Journal, Link, MODERN, Mock, Request};

const PAGE_SIZE: usize = 4;

pub enum Reply {
    Result(Value),
    /// With its HTTP status.
    Error(u16, Value),
    /// The request stays open.
    Nothing,
}

pub fn error(status: u16, code: i64, message: &str) -> Reply {
    Reply::Error(status, json!({ "code": code, "message": message }))
}

fn unsupported(requested: &Value) -> Reply {
    let data = json!({ "supported": [MODERN], "requested": requested });
    Reply::Error(400, json!({ "code": -32022, "message": "Unsupported protocol version", "data": data }))
}

pub struct Server {
    pub mock: Mock,
    pub journal: Journal,
    carts: Carts,
    has_served_modern: AtomicBool,
}

impl Server {
    pub fn new(mock: Mock, journal: Journal) -> Self {
        Self { mock, journal, carts: Carts::default(), has_served_modern: AtomicBool::new(false) }
    }

    /// An error means that the connection is to be dropped.
    pub fn answer(&self, request: &Request, is_modern: bool, link: &mut dyn Link) -> io::Result<Reply> {
        if self.mock.has(Silent) {
            return Ok(Reply::Nothing);
        }
        if self.mock.has(Garbage) {
            link.send(if self.mock.has(Quotes) { &self.mock.text } else { "Server listening" })?;
        }
        if is_modern { self.modern(request, link) } else { self.legacy(request, link) }
    }

    /// The HTTP status and the text of a reply.
    pub fn encode(&self, request: &Request, reply: Reply) -> Option<(u16, String)> {
        let (status, field, value) = match reply {
            Reply::Result(result) => (200, "result", result),
            Reply::Error(status, error) => (if self.mock.has(AlwaysOk) { 200 } else { status }, "error", error),
            Reply::Nothing => return None,
        };
        let id = &request.body["id"];
        let id = if self.mock.has(WrongId) { json!(id.to_string()) } else { id.clone() };
        let version = if self.mock.has(NoJsonRpcField) { "" } else { r#""jsonrpc":"2.0","# };
        let padding = flood::padding(&self.mock, request);
        Some((status, format!(r#"{{{version}{padding}"id":{id},"{field}":{value}}}"#)))
    }

    fn words<'a>(&'a self, usual: &'a str) -> &'a str {
        if self.mock.has(Quotes) { &self.mock.text } else { usual }
    }

    fn introduction(&self) -> (Value, Value) {
        let tools = json!({ "listChanged": !self.mock.has(NoChangeNotices) });
        let capabilities = json!({ "tools": tools, "prompts": {}, "resources": {} });
        let result = json!({ "capabilities": capabilities, "instructions": self.words("Open a cart first.") });
        (result, json!({ "name": self.words("shop"), "version": "1.0.0" }))
    }

    fn legacy(&self, request: &Request, link: &mut dyn Link) -> io::Result<Reply> {
        let has = |fault| self.mock.has(fault);
        Ok(match request.method() {
            _ if has(ModernOnly) => unsupported(&request.params()["protocolVersion"]),
            _ if has(SharedServer) && self.has_served_modern.load(Ordering::SeqCst) => {
                error(200, -32601, "Method not found")
            }
            "server/discover" if has(IgnoresDiscovery) => Reply::Nothing,
            "initialize" => {
                let (mut result, info) = self.introduction();
                result["protocolVersion"] = json!(if has(ModernHandshake) { MODERN } else { "2025-11-25" });
                result["serverInfo"] = info;
                Reply::Result(result)
            }
            "tools/call" => Reply::Result(tools::call(&self.mock, &self.carts, request.params(), false, link)?),
            _ => self.page(request, false).map_or_else(|| error(200, -32601, "Method not found"), Reply::Result),
        })
    }

    fn refusal(&self, request: &Request) -> Option<Reply> {
        let has = |fault| self.mock.has(fault);
        if request.params()["_meta"].is_null() && has(BareRequestIsLegacy) {
            return None;
        }
        let lacks = |key| request.params()["_meta"][format!("io.modelcontextprotocol/{key}")].is_null();
        if (lacks("protocolVersion") || lacks("clientCapabilities")) && !has(OptionalMeta)
            || lacks("clientInfo") && has(NeedsClientInfo)
        {
            return Some(error(400, -32602, "Incomplete _meta"));
        }
        let version = request.version().filter(|version| *version != MODERN && !has(AnyVersion))?;
        Some(if has(NoVersionData) { error(400, -32022, "Unsupported") } else { unsupported(&json!(version)) })
    }

    fn modern(&self, request: &Request, link: &mut dyn Link) -> io::Result<Reply> {
        let has = |fault| self.mock.has(fault);
        if let Some(refusal) = self.refusal(request) {
            return Ok(refusal);
        }
        self.has_served_modern.store(true, Ordering::SeqCst);
        if request.method() == "prompts/list" {
            flood::pour(&self.mock, link)?;
        }
        Ok(match request.method() {
            "server/discover" => {
                let (mut result, info) = self.introduction();
                result["supportedVersions"] = json!([if has(OtherVersions) { "2027-01-01" } else { MODERN }]);
                if !has(Nameless) {
                    result["_meta"] = json!({ "io.modelcontextprotocol/serverInfo": info });
                }
                Reply::Result(cacheable(result))
            }
            "ping" if has(KeepsPing) => Reply::Result(json!({ "resultType": "complete" })),
            "resources/read" => error(200, if has(OldNotFoundCode) { -32002 } else { -32602 }, "No such resource"),
            "subscriptions/listen" if !has(NoListen) => {
                let id = if has(WrongSubscriptionId) { json!("other") } else { request.body["id"].clone() };
                let params = json!({ "_meta": { "io.modelcontextprotocol/subscriptionId": id } });
                let method = "notifications/subscriptions/acknowledged";
                link.send(&json!({ "jsonrpc": "2.0", "method": method, "params": params }).to_string())?;
                Reply::Nothing
            }
            "tools/call" => {
                let mut result = tools::call(&self.mock, &self.carts, request.params(), true, link)?;
                if result["resultType"].is_null() && !has(NoCallResultType) {
                    result["resultType"] = json!("complete");
                }
                Reply::Result(result)
            }
            method if method.ends_with("/list") && has(DropsLists) => return Err(io::ErrorKind::Other.into()),
            "prompts/list" if has(BrokenList) => error(200, -32603, self.words("Internal error")),
            _ => match self.page(request, true) {
                Some(page) => Reply::Result(self.modern_page(request, page)),
                None => error(404, -32601, "Method not found"),
            },
        })
    }

    /// A cursor is the number of entries before its page.
    fn page(&self, request: &Request, is_modern: bool) -> Option<Value> {
        let (field, entries) = match request.method() {
            "tools/list" => ("tools", tools::list(&self.mock, &self.journal, is_modern)),
            "prompts/list" => ("prompts", vec![json!({ "name": "greet", "description": self.words("Greets.") })]),
            "resources/list" => ("resources", vec![json!({ "name": "stock", "uri": "shop://stock" })]),
            "resources/templates/list" => ("resourceTemplates", Vec::new()),
            _ => return None,
        };
        let start = offset(request);
        let mut page = json!({ field: entries.iter().skip(start).take(PAGE_SIZE).collect::<Vec<_>>() });
        if start + PAGE_SIZE < entries.len() {
            page["nextCursor"] = json!((start + PAGE_SIZE).to_string());
        }
        Some(page)
    }

    fn modern_page(&self, request: &Request, page: Value) -> Value {
        let mut page = cacheable(page);
        let next = json!((offset(request) + 1).to_string());
        for fault in &self.mock.faults {
            match (fault, request.method()) {
                (NoCacheHints, "tools/list") => {
                    page.as_object_mut().unwrap().retain(|key, _| key != "ttlMs" && key != "cacheScope");
                }
                (NegativeTtl, "tools/list") => page["ttlMs"] = json!(-1),
                (MixedCacheScope, "tools/list") if offset(request) > 0 => page["cacheScope"] = json!("public"),
                (RepeatedCursor, "prompts/list") => page["nextCursor"] = json!("1"),
                (EndlessPages | EndlessLargePages, "prompts/list") => page["nextCursor"] = next.clone(),
                _ => {}
            }
        }
        page
    }
}

fn offset(request: &Request) -> usize {
    request.params()["cursor"].as_str().map_or(0, |cursor| cursor.parse().unwrap())
}

fn cacheable(mut result: Value) -> Value {
    result["resultType"] = json!("complete");
    result["ttlMs"] = json!(0);
    result["cacheScope"] = json!("private");
    result
}
