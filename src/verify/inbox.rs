//! Sorts what arrives while one reply is awaited: the reply, pushed requests, notifications and garbage.

use std::borrow::Cow;
use std::sync::LazyLock;

use regex::bytes::{Captures, Regex};
use serde_json::Value;

use super::exchange::{Head, Loss, Reply};
use super::limits::{MIB, QUESTIONS, STREAM_BYTES, STREAM_MESSAGES};
use super::request::{Awaits, Request};
use super::results::problem;
use super::transport::Event;
use crate::model::{CheckStatus, Problem};

pub enum Step {
    Wait,
    /// The server pushed this request, and waits for the answer.
    Answer(Value),
    /// A reply that is not to this request. It stands, unless the right one follows at once.
    Stray(Reply),
    Done(Reply),
}

pub struct Inbox<'a> {
    request: &'a Request,
    /// What was sent earlier and needs no reply: a subscription's id, or null for a notification.
    unanswered: &'a mut Vec<Value>,
    pub head: Option<Head>,
    pub pushed: Vec<Value>,
    /// For the check `messages`.
    pub problems: Vec<Problem>,
    pub size: usize,
    count: usize,
}

fn broken(cause: String) -> Reply {
    Reply::Lost(Loss::Broken(cause))
}

/// JavaScript writes `"\ud83d"` for an emoji that `slice` cut in half. That is JSON, and no Rust string.
fn without_lone_surrogates(json: &[u8]) -> Cow<'_, [u8]> {
    static ESCAPE: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"(?i-u)\\\\|\\ud[89ab]\w\w\\ud[c-f]\w\w|(\\ud[89a-f]\w\w)").expect("the pattern is valid")
    });
    ESCAPE.replace_all(
        json,
        |found: &Captures| if found.get(1).is_some() { br"\ufffd".to_vec() } else { found[0].to_vec() },
    )
}

/// A request, a notification or a reply, if only roughly. A line of a JSON log is none.
fn parse(bytes: &[u8]) -> Option<Value> {
    let message: Value = serde_json::from_slice(&without_lone_surrogates(bytes)).ok()?;
    let is_rpc = message.get("jsonrpc").or(message.get("id")).is_some();
    (is_rpc && (message["method"].is_string() || message.get("result").or(message.get("error")).is_some()))
        .then_some(message)
}

/// Why a strict client would drop a message.
fn flaw(message: &Value) -> Option<&'static str> {
    if message["jsonrpc"] != "2.0" {
        Some("A message lacks `\"jsonrpc\": \"2.0\"`.")
    } else if message.get("result").and(message.get("error")).is_some() {
        Some("A reply has both `result` and `error`.")
    } else {
        None
    }
}

impl<'a> Inbox<'a> {
    pub fn new(request: &'a Request, unanswered: &'a mut Vec<Value>) -> Self {
        Self { request, unanswered, head: None, pushed: Vec::new(), problems: Vec::new(), size: 0, count: 0 }
    }

    fn report(&mut self, status: CheckStatus, detail: &str, text: impl FnOnce() -> String) {
        if self.problems.iter().all(|earlier| earlier.detail != detail) {
            self.problems.push(Problem { reply: Some(text()), ..problem(status, detail.to_owned()) });
        }
    }

    fn is_http_error(&self) -> bool {
        self.head.as_ref().is_some_and(|head| head.status >= 400)
    }

    pub fn take(&mut self, event: Event) -> Step {
        match event {
            Event::Lost(loss) => Step::Done(Reply::Lost(loss)),
            Event::Head(head) => {
                self.head = Some(head);
                if self.request.awaits == Awaits::Status { Step::Done(Reply::Text(String::new())) } else { Step::Wait }
            }
            Event::Body(bytes) => Step::Done(self.body(&bytes)),
            Event::Message(bytes) => self.line(&bytes),
        }
    }

    fn body(&mut self, bytes: &[u8]) -> Reply {
        self.size += bytes.len();
        let text = || String::from_utf8_lossy(bytes).into_owned();
        let Some(message) = parse(bytes) else { return Reply::Text(text()) };
        let content_type = self.head.as_ref().and_then(|head| head.headers.get("content-type")?.to_str().ok());
        let is_json = content_type.is_some_and(|kind| kind.to_ascii_lowercase().starts_with("application/json"));
        if !is_json && !self.is_http_error() {
            self.report(CheckStatus::Fail, "A reply's `Content-Type` is not `application/json`.", text);
        }
        match self.message(message) {
            Step::Done(reply) | Step::Stray(reply) => reply,
            Step::Wait | Step::Answer(_) => Reply::Text(text()),
        }
    }

    fn line(&mut self, bytes: &[u8]) -> Step {
        (self.size, self.count) = (self.size + bytes.len(), self.count + 1);
        if self.size > STREAM_BYTES || self.count > STREAM_MESSAGES {
            let limit = format!("{} MiB or {STREAM_MESSAGES} messages", STREAM_BYTES / MIB);
            return Step::Done(broken(format!("what came before it is over the limit of {limit}")));
        }
        if let Some(message) = parse(bytes) {
            return self.message(message);
        }
        if !bytes.trim_ascii().is_empty() {
            let place =
                if self.head.is_some() { "An event of the stream" } else { "A line on standard output (stdout)" };
            let detail = format!("{place} is no JSON-RPC message.");
            self.report(CheckStatus::Fail, &detail, || String::from_utf8_lossy(bytes).into_owned());
        }
        Step::Wait
    }

    fn message(&mut self, message: Value) -> Step {
        // An old SDK refuses a request before it has read the id, and makes one up.
        if self.is_http_error() && message["error"].is_object() {
            return Step::Done(Reply::Message(message));
        }
        if let Some(flaw) = flaw(&message) {
            self.report(CheckStatus::Fail, flaw, || message.to_string());
        }
        match message["method"].as_str() {
            None => self.reply(message),
            Some(_) if self.pushed.len() == QUESTIONS => {
                Step::Done(broken(format!("the server pushed more than the limit of {QUESTIONS} requests")))
            }
            Some(_) if message.get("id").is_some() => {
                self.pushed.push(message.clone());
                Step::Answer(message)
            }
            // On stdio a log message may be about anything.
            Some(method) if self.request.awaits == Awaits::Subscription && method != "notifications/message" => {
                Step::Done(Reply::Message(message))
            }
            Some(_) => Step::Wait,
        }
    }

    fn reply(&mut self, message: Value) -> Step {
        let (id, wanted) = (&message["id"], &self.request.body["id"]);
        if id == wanted && !wanted.is_null() {
            return Step::Done(Reply::Message(message));
        }
        if let Some(position) = self.unanswered.iter().position(|earlier| earlier == id) {
            if self.unanswered.remove(position).is_null() {
                self.report(CheckStatus::Note, "A notification was answered.", || message.to_string());
            }
            return Step::Wait;
        }
        // JSON-RPC gives a null id to the error for a request that could not be read.
        if id.is_null() && message["error"].is_object() {
            return Step::Stray(Reply::Message(message));
        }
        self.report(CheckStatus::Fail, "A reply has an id that no open request has.", || message.to_string());
        Step::Stray(broken(format!("the server answered with the wrong id, {id} for {wanted}")))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn half_an_emoji_is_still_a_message() {
        let message = parse(br#"{"id":1,"result":"\ud83d \uD83D\uDE00 \\ud83d"}"#).unwrap();
        assert_eq!(message["result"], "\u{fffd} \u{1f600} \\ud83d");
    }
}
