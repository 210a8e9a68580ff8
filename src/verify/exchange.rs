//! One request with what came back, and how a report words it.

use std::time::Duration;

use serde_json::Value;

use super::request::{Request, SESSION_HEADER};
use crate::model::{CheckStatus, Problem, Transport};

/// The response headers that a report shows.
const SHOWN_HEADERS: [&str; 3] = [SESSION_HEADER, "WWW-Authenticate", "Access-Control-Allow-Headers"];

#[derive(Clone, Debug)]
pub struct Head {
    pub status: u16,
    pub headers: ureq::http::HeaderMap,
}

#[derive(Clone, Debug)]
pub enum Reply {
    Message(Value),
    /// An HTTP body that is no JSON-RPC reply. Empty if there is none, or it was not read.
    Text(String),
    Lost(Loss),
}

/// Why no reply came.
#[derive(Clone, Debug)]
pub enum Loss {
    Timeout(Duration),
    /// With how it ended, as `exit status: 1`.
    Exited(String),
    /// No HTTP connection could be made.
    Unreachable(String),
    /// The rest of a sentence that starts "no reply:", as `the stream ended`.
    Broken(String),
}

#[derive(Clone, Debug)]
pub struct Exchange {
    pub transport: Transport,
    pub request: Request,
    pub head: Option<Head>,
    pub reply: Reply,
    /// The requests that the server pushed meanwhile.
    pub pushed: Vec<Value>,
    /// How many bytes arrived.
    pub size: usize,
    /// The end of standard error, if the reply was lost.
    pub stderr: Option<String>,
}

impl Exchange {
    pub fn message(&self) -> &Value {
        match &self.reply {
            Reply::Message(message) => message,
            _ => &Value::Null,
        }
    }

    /// A client takes no result from an HTTP error.
    pub fn result(&self) -> Option<&Value> {
        let is_success = self.status().is_none_or(|status| (200..300).contains(&status));
        self.message().get("result").filter(|result| result.is_object() && is_success)
    }

    pub fn code(&self) -> Option<i64> {
        self.message()["error"]["code"].as_i64()
    }

    pub fn status(&self) -> Option<u16> {
        self.head.as_ref().map(|head| head.status)
    }

    /// All values of a response header, joined by commas.
    pub fn header(&self, name: &str) -> Option<String> {
        let values = self.head.as_ref()?.headers.get_all(name).iter();
        let values: Vec<_> = values.map(|value| String::from_utf8_lossy(value.as_bytes())).collect();
        (!values.is_empty()).then(|| values.join(", "))
    }

    pub fn is_lost(&self) -> bool {
        matches!(self.reply, Reply::Lost(_))
    }

    pub fn is_forbidden(&self) -> bool {
        matches!(self.status(), Some(401 | 403))
    }

    /// Whether the server broke down, as opposed to refusing.
    pub fn is_breakdown(&self) -> bool {
        self.is_lost() || self.status().is_some_and(|status| status >= 500)
    }

    /// What follows "got" in a sentence: `error -32601 with status 404`.
    pub fn outcome(&self) -> String {
        let kind = match (&self.reply, self.code()) {
            (Reply::Lost(Loss::Timeout(wait)), _) => return format!("no reply within {} s", wait.as_secs_f64()),
            (Reply::Lost(Loss::Exited(how)), _) => return format!("no reply: the server crashed or exited ({how})"),
            (Reply::Lost(Loss::Unreachable(cause) | Loss::Broken(cause)), _) => return format!("no reply: {cause}"),
            (Reply::Text(_), _) => return format!("status {}", self.status().unwrap_or_default()),
            (_, Some(code)) => format!("error {code}"),
            _ if self.message()["result"].is_object() => "a result".to_owned(),
            _ if self.message()["method"].is_string() => "a notification".to_owned(),
            _ => "a malformed reply".to_owned(),
        };
        self.status().map_or_else(|| kind.clone(), |status| format!("{kind} with status {status}"))
    }

    /// `` `tools/list` got error -32601. ``
    pub fn sentence(&self) -> String {
        format!("`{}` got {}.", self.request.method(), self.outcome())
    }

    pub fn problem(&self, status: CheckStatus, detail: String) -> Problem {
        let mut request = Vec::new();
        if self.transport == Transport::Http {
            request.push(self.request.envelope());
        }
        if !self.request.body.is_null() {
            request.push(self.request.body.to_string());
        }
        let mut reply: Vec<_> = self.status().iter().map(u16::to_string).collect();
        reply.extend(SHOWN_HEADERS.iter().filter_map(|name| Some(format!("({name}: {})", self.header(name)?))));
        reply.push(match &self.reply {
            Reply::Message(message) => message.to_string(),
            Reply::Text(text) => text.trim().to_owned(),
            Reply::Lost(_) => self.outcome(),
        });
        let (request, reply) = (request.join(" "), reply.join(" ").trim_end().to_owned());
        Problem { status, detail, request: Some(request), reply: Some(reply), stderr: self.stderr.clone() }
    }

    pub fn failure(&self, detail: String) -> Problem {
        self.problem(CheckStatus::Fail, detail)
    }

    pub fn note(&self, detail: String) -> Problem {
        self.problem(CheckStatus::Note, detail)
    }
}
