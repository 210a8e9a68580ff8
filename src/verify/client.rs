//! Sends one request at a time, and waits for its reply within the timeout and the limits.

use std::io;
use std::time::{Duration, Instant};

use serde_json::{Value, json};

use super::control::Control;
use super::exchange::{Exchange, Loss, Reply};
use super::inbox::{Inbox, Step};
use super::limits::LOST_REPLIES;
use super::request::{Awaits, METHOD_NOT_FOUND, Request, SESSION_HEADER};
use super::results::{Results, problem};
use super::server::Server;
use super::transport::{Connection, Http, Stdio};
use crate::model::{CheckStatus, Transport};

/// How often a wait looks for Ctrl-C.
const TICK: Duration = Duration::from_millis(20);
/// How long the right reply may take after a stray one.
const AFTER_STRAY: Duration = Duration::from_secs(1);
/// How long a process may take to exit once its input is closed.
const EXIT_PATIENCE: Duration = Duration::from_secs(3);

/// Why no further request is sent.
pub enum Stop {
    Interrupted,
    /// Too many replies were lost in this era.
    Unresponsive,
    CannotStart(io::Error),
    /// There is no MCP endpoint at the URL.
    Unreachable(String),
}

/// Gives the message that answers a pushed request.
pub type Responder<'r> = &'r mut dyn FnMut(&Value) -> Request;

pub struct Client<'a> {
    pub server: &'a Server,
    pub results: Results,
    pub lost_replies: usize,
    timeout: Duration,
    control: &'a Control,
    connection: Option<Box<dyn Connection>>,
    last_id: u64,
    unanswered: Vec<Value>,
    /// Whether a process has outlived its input. The next ones are then not waited for.
    lingers: bool,
}

/// The answer of a client that offers nothing.
pub fn refusal(pushed: &Value) -> Request {
    Request::one_way(
        json!({ "id": pushed["id"], "error": { "code": METHOD_NOT_FOUND, "message": "Method not found" } }),
    )
}

impl<'a> Client<'a> {
    pub fn new(server: &'a Server, timeout: Duration, control: &'a Control) -> Self {
        let (results, unanswered) = (Results::default(), Vec::new());
        Self {
            server,
            results,
            lost_replies: 0,
            timeout,
            control,
            connection: None,
            last_id: 0,
            unanswered,
            lingers: false,
        }
    }

    pub fn is_connected(&self) -> bool {
        self.connection.is_some()
    }

    /// Says that checks were left out, so that a run with any left out never passes.
    pub fn gave_up(&mut self) {
        let detail = format!("After {LOST_REPLIES} requests that got no whole reply, some checks were left out.");
        self.results.add("responds", problem(CheckStatus::Fail, detail));
    }

    pub fn exchange(&mut self, request: Request) -> Result<Exchange, Stop> {
        self.exchange_answering(request, &mut refusal)
    }

    /// Connects if need be. A lost reply ends the connection, so that no late one is taken for the next.
    pub fn exchange_answering(&mut self, mut request: Request, responder: Responder) -> Result<Exchange, Stop> {
        if self.lost_replies >= LOST_REPLIES {
            return Err(Stop::Unresponsive);
        }
        if request.awaits != Awaits::Status && !request.body.is_null() {
            self.last_id += 1;
            request.body["id"] = self.last_id.into();
        }
        self.control.set_activity(request.method());
        let mut connection = match self.connection.take() {
            Some(connection) => connection,
            None => self.connect()?,
        };
        connection.send(&request);
        let mut exchange = self.wait(&mut *connection, request, self.timeout, responder)?;
        if exchange.is_lost() {
            self.lost_replies += 1;
            exchange.stderr = connection.stderr();
        } else {
            self.connection = Some(connection);
        }
        if exchange.request.is_modern() {
            self.check_stateless(&exchange);
        }
        Ok(exchange)
    }

    /// Sends a notification. On HTTP it waits for the status, so that the next request comes after it.
    pub fn notify(&mut self, request: Request) -> Result<Option<Exchange>, Stop> {
        if self.server.transport() == Transport::Http {
            return self.exchange(request).map(Some);
        }
        self.unanswered.push(Value::Null);
        if let Some(connection) = &mut self.connection {
            connection.send(&request);
        }
        Ok(None)
    }

    /// Opens a stream whose messages arrive beside those of later requests.
    pub fn open_stream(&mut self, request: &Request) {
        if let Some(connection) = &mut self.connection {
            connection.open_stream(request);
        }
    }

    /// Ends a request that is still open. On HTTP, closing its stream has done that.
    pub fn cancel(&mut self, exchange: &Exchange) -> Result<(), Stop> {
        if self.server.transport() == Transport::Stdio {
            let id = &exchange.request.body["id"];
            self.unanswered.push(id.clone());
            self.notify(Request::one_way(
                json!({ "method": "notifications/cancelled", "params": { "requestId": id } }),
            ))?;
        }
        Ok(())
    }

    /// Closes a process's input, reads its last output, and checks that it exits.
    pub fn disconnect(&mut self) -> Result<(), Stop> {
        let Some(mut connection) = self.connection.take() else { return Ok(()) };
        if self.server.transport() == Transport::Http {
            return Ok(());
        }
        connection.close_input();
        let patience = if self.lingers { TICK * 5 } else { EXIT_PATIENCE.min(self.timeout) };
        let ending = self.wait(&mut *connection, Request::bare("EOF"), patience, &mut refusal)?;
        if let Reply::Lost(Loss::Exited(_)) = ending.reply {
            self.results.pass("stdin-close", "It exited.");
        } else if !self.lingers {
            self.lingers = true;
            let detail =
                format!("It had not exited {} s after its input closed, and was killed.", patience.as_secs_f64());
            self.results.add("stdin-close", problem(CheckStatus::Note, detail));
        }
        Ok(())
    }

    fn connect(&mut self) -> Result<Box<dyn Connection>, Stop> {
        self.unanswered.clear();
        Ok(match self.server {
            Server::Stdio(program) => Box::new(Stdio::start(program).map_err(Stop::CannotStart)?),
            Server::Http(endpoint) => Box::new(Http::new(endpoint)),
        })
    }

    fn wait(
        &mut self,
        connection: &mut dyn Connection,
        request: Request,
        timeout: Duration,
        responder: Responder,
    ) -> Result<Exchange, Stop> {
        let mut inbox = Inbox::new(&request, &mut self.unanswered);
        let (mut deadline, mut stray) = (Instant::now() + timeout, None);
        let reply = loop {
            if self.control.is_interrupted() {
                return Err(Stop::Interrupted);
            }
            if Instant::now() >= deadline {
                break stray.unwrap_or(Reply::Lost(Loss::Timeout(timeout)));
            }
            match connection.receive(TICK).map_or(Step::Wait, |event| inbox.take(event)) {
                Step::Wait => {}
                Step::Answer(pushed) => connection.send_beside(&responder(&pushed)),
                Step::Stray(reply) => (deadline, stray) = (deadline.min(Instant::now() + AFTER_STRAY), Some(reply)),
                // A stream that ends after a stray reply says no more than that reply.
                Step::Done(lost @ Reply::Lost(Loss::Broken(_))) => break stray.unwrap_or(lost),
                Step::Done(reply) => break reply,
            }
        };
        let Inbox { head, pushed, problems, size, .. } = inbox;
        for problem in problems {
            self.results.add("messages", problem);
        }
        if let Reply::Message(_) = reply {
            self.results.pass("messages", "Nothing else came.");
            // An answer to an earlier notification would have come before this reply.
            self.unanswered.retain(|id| !id.is_null());
        }
        Ok(Exchange { transport: self.server.transport(), request, head, reply, pushed, size, stderr: None })
    }

    /// What holds for every 2026-07-28 request that is served. An old server may serve one too, without `resultType`.
    fn check_stateless(&mut self, exchange: &Exchange) {
        let is_served = exchange.result().is_some_and(|result| result.get("resultType").is_some());
        let method = exchange.request.method();
        if is_served && exchange.header(SESSION_HEADER).is_some() {
            let detail = "The reply to a 2026-07-28 request has an `Mcp-Session-Id`.".to_owned();
            self.results.add("session-header", exchange.failure(detail));
        }
        for pushed in exchange.pushed.iter().filter(|_| is_served || method == "tools/call") {
            let during = exchange.request.body["params"]["name"].as_str().unwrap_or(method);
            let detail =
                format!("During `{during}` the server pushed `{}`.", pushed["method"].as_str().unwrap_or_default());
            let mut problem = exchange.failure(detail);
            problem.reply = Some(pushed.to_string());
            self.results.add("pushed-requests", problem);
        }
    }
}
